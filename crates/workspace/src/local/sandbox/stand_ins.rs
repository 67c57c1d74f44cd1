//! What a command sees in place of a file with secrets under bubblewrap.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::env_git::GitView;
use super::layout::Layout;
use super::secrets::{EnvFile, Share};
use crate::local::checkpoints::Store;
use crate::local::environment::Environment;

const CLOSED: &str = "# A rule keeps this file from commands.\n";
/// Git distrusts the times of a file that is as new as its index.
const SETTLED: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct StandIns {
    /// The file that is mounted over each path.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub variables: Vec<(String, String)>,
}

pub(super) fn make(
    layout: &Layout,
    store: &Store,
    environment: &Environment,
) -> io::Result<StandIns> {
    let git = GitView::of(layout)?;
    let mut stand_ins = StandIns::default();
    let mut git_settings = git.settings().to_vec();
    stand_ins.variables.extend(git.variable());
    if let Some(signer) = &layout.signer {
        let (name, value) = signer.variable;
        stand_ins.variables.push((name.to_owned(), value.to_owned()));
        stand_ins.files.extend(signer.files.clone());
        git_settings.push(signer.git_setting);
    }
    stand_ins.variables.extend(git_variables(&git_settings, environment));
    for (path, content) in git.files {
        stand_ins.files.insert(path, store.keep_as_file(&[], &content)?);
    }
    for (path, text) in &layout.settings {
        stand_ins.files.insert(path.clone(), store.keep_as_file(&[], text.as_bytes())?);
    }
    for (file, share) in &layout.env_files {
        if matches!(share, Share::Nothing | Share::Settings) {
            stand_ins.files.insert(file.path.clone(), of(file, *share, store)?);
        }
    }
    Ok(stand_ins)
}

/// The settings come after any that git gets this way already.
fn git_variables(settings: &[(&str, &str)], environment: &Environment) -> Vec<(String, String)> {
    if settings.is_empty() {
        return Vec::new();
    }
    let count = environment.text("GIT_CONFIG_COUNT").and_then(|it| it.parse().ok()).unwrap_or(0);
    let mut variables = vec![("GIT_CONFIG_COUNT".to_owned(), (count + settings.len()).to_string())];
    for ((key, value), number) in settings.iter().zip(count..) {
        variables.push((format!("GIT_CONFIG_KEY_{number}"), (*key).to_owned()));
        variables.push((format!("GIT_CONFIG_VALUE_{number}"), (*value).to_owned()));
    }
    variables
}

/// Each path has a file of its own, so that a card's reads are not taken for another's.
pub(super) fn of(file: &EnvFile, share: Share, store: &Store) -> io::Result<PathBuf> {
    let text = if share == Share::Settings { &file.redacted.text } else { CLOSED };
    let mut content = text.as_bytes().to_vec();
    // Git compares sizes first.
    content.resize(file.size.max(content.len()), b'\n');
    let path = store.keep_as_file(file.path.as_os_str().as_bytes(), &content)?;
    if path.metadata()?.modified()?.elapsed().is_ok_and(|age| age < SETTLED) {
        File::open(&path)?.set_modified(SystemTime::now() - SETTLED)?;
    }
    Ok(path)
}
