//! Stands between a command and whoever reads its output: it masks secrets, and says when the
//! command went without one.

use std::sync::Arc;

use porthole_text::MaskStream;

use super::reads::Watched;
use super::secrets::{EnvFile, Secrets};

const MOST_NAMES: usize = 6;

pub(in crate::local) struct Screen {
    secrets: Arc<Secrets>,
    stream: MaskStream,
    withheld: Vec<Withheld>,
    /// The command runs a program that may load the files.
    may_load: bool,
    /// A job is told of while it runs, and any other command at its end.
    is_job: bool,
}

/// A file whose secrets the command does not get.
pub(super) struct Withheld {
    pub file: Arc<EnvFile>,
    pub shown: String,
    /// Absent where reads cannot be seen.
    pub stand_in: Option<Watched>,
    /// The output had the name of one of its secrets.
    pub is_mentioned: bool,
}

impl Screen {
    pub(super) fn new(
        secrets: Arc<Secrets>,
        withheld: Vec<Withheld>,
        may_load: bool,
        is_job: bool,
    ) -> Self {
        Self { secrets, stream: MaskStream::default(), withheld, may_load, is_job }
    }

    pub(in crate::local) fn pass(&mut self, text: &str) -> String {
        for withheld in self.withheld.iter_mut().filter(|it| !it.is_mentioned) {
            let mut names = withheld.file.redacted.withheld.iter();
            withheld.is_mentioned = names.any(|name| text.contains(name));
        }
        let masked = self.stream.push(text, &self.secrets.mask_of_known_files());
        if self.is_job && masked.ends_with('\n') { masked + &self.notice(false) } else { masked }
    }

    pub(in crate::local) fn finish(&mut self, failed: bool) -> String {
        let rest = self.stream.finish(&self.secrets.mask_of_known_files());
        match self.notice(failed) {
            notice if notice.is_empty() => rest,
            notice => format!("{rest}\n{notice}"),
        }
    }

    /// Names each file once.
    fn notice(&mut self, failed: bool) -> String {
        let may_load = self.may_load;
        let matters = |withheld: &mut Withheld| match &withheld.stand_in {
            Some(stand_in) => (may_load || withheld.is_mentioned) && stand_in.was_read(),
            None => may_load && failed || withheld.is_mentioned,
        };
        let files: Vec<String> = self.withheld.extract_if(.., matters).map(describe).collect();
        if files.is_empty() {
            return String::new();
        }
        format!(
            "[Secrets were withheld from this command: {}. If it needs their real values, run it \
             with secrets: true, which asks the user.]\n",
            files.join("; ")
        )
    }
}

fn describe(Withheld { file, shown, .. }: Withheld) -> String {
    let names = &file.redacted.withheld;
    let first = names[..names.len().min(MOST_NAMES)].join(", ");
    match names.len().saturating_sub(MOST_NAMES) {
        0 => format!("{first} in {shown}"),
        more => format!("{first} and {more} more in {shown}"),
    }
}
