//! Stands between a command and whoever reads its output: it masks secrets, and says when the
//! command went without one.

use std::sync::Arc;

use porthole_text::MaskStream;

use super::credentials::{Confinement, CredentialGuard};
use super::reads::Watched;
use super::secrets::{EnvFile, Secrets, Share};
use super::{Sandbox, stand_ins};
use crate::local::checkpoints::Store;
use crate::{SandboxLimits, display_path};

const MAX_NAMES: usize = 6;
/// Signs of a missing login are looked for this far back from the end.
const SEARCHED_BYTES: usize = 8000;

pub(in crate::local) struct OutputFilter {
    secrets: Arc<Secrets>,
    stream: MaskStream,
    withheld: Vec<Withheld>,
    logins: Arc<CredentialGuard>,
    /// This is absent for a command that is not confined, and so lacks nothing.
    confinement: Option<Confinement>,
    line: String,
    last_output: String,
    /// A job is told of while it runs, and any other command at its end.
    is_job: bool,
}

/// A file whose secrets the command does not get.
struct Withheld {
    file: Arc<EnvFile>,
    shown: String,
    /// This is absent where reads cannot be seen.
    stand_in: Option<Watched>,
    /// The output had the name of one of its secrets.
    is_mentioned: bool,
}

impl OutputFilter {
    /// Call it just before the command starts, with the `limits` that it was confined to.
    pub(in crate::local) fn new(
        sandbox: &Sandbox,
        line: &str,
        limits: Option<&SandboxLimits>,
        is_job: bool,
    ) -> Self {
        let logins = Arc::clone(sandbox.logins());
        if limits.is_none() {
            sandbox.learn_secrets();
        }
        let lacks = |file: &Arc<EnvFile>| {
            !file.redacted.withheld.is_empty()
                && limits.is_some_and(|it| Share::of(&file.path, it) == Share::Settings)
        };
        let withheld = sandbox.secrets.files().into_iter().filter(lacks);
        Self {
            secrets: Arc::clone(&sandbox.secrets),
            stream: MaskStream::default(),
            withheld: withheld.map(|file| Withheld::watch(file, sandbox)).collect(),
            logins,
            confinement: limits.map(|limits| Confinement {
                limits: limits.clone(),
                context: Arc::clone(sandbox.context()),
            }),
            line: line.to_owned(),
            last_output: String::new(),
            is_job,
        }
    }

    pub(in crate::local) fn pass(&mut self, text: &str) -> String {
        for withheld in self.withheld.iter_mut().filter(|it| !it.is_mentioned) {
            let mut names = withheld.file.redacted.withheld.iter();
            withheld.is_mentioned = names.any(|name| text.contains(name));
        }
        self.last_output.push_str(text);
        let excess = self.last_output.len().saturating_sub(SEARCHED_BYTES);
        self.last_output.drain(..self.last_output.floor_char_boundary(excess));
        let masked = self.stream.push(text, &self.secrets.mask_of_known_files());
        if self.is_job && masked.ends_with('\n') { masked + &self.notice(false) } else { masked }
    }

    pub(in crate::local) fn finish(&mut self, failed: bool) -> String {
        let rest = self.stream.finish(&self.secrets.mask_of_known_files());
        let of_logins = |it| self.logins.notice(it, &self.line, &self.last_output, failed);
        let of_logins = self.confinement.as_ref().map(of_logins).unwrap_or_default();
        let notices = self.notice(failed) + &of_logins;
        if notices.is_empty() { rest } else { format!("{rest}\n{notices}") }
    }

    /// Names each file once.
    fn notice(&mut self, failed: bool) -> String {
        let may_load =
            self.confinement.as_ref().is_some_and(|it| it.limits.env_file_access.may_load);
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

impl Withheld {
    fn watch(file: Arc<EnvFile>, sandbox: &Sandbox) -> Self {
        let store = Store::new(&sandbox.options.checkpoint_folder);
        let stand_in = stand_ins::of(&file, Share::Settings, &store).ok();
        Self {
            shown: display_path(&sandbox.options.root, &file.path),
            stand_in: stand_in.and_then(|path| sandbox.reads.watch(&path)),
            is_mentioned: false,
            file,
        }
    }
}

fn describe(Withheld { file, shown, .. }: Withheld) -> String {
    let names = &file.redacted.withheld;
    let first = names[..names.len().min(MAX_NAMES)].join(", ");
    match names.len().saturating_sub(MAX_NAMES) {
        0 => format!("{first} in {shown}"),
        more => format!("{first} and {more} more in {shown}"),
    }
}
