//! Git and `gh` for the user. An agent can write most of the git folder, and the config of a
//! repository that it made, so neither may lead these programs to run or write anything else.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use async_trait::async_trait;
use bstr::ByteSlice;
use porthole_protocol::GitOperation;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::git::Git;
use super::hook_files::executables;
use super::signing::with_signing_variables;
use super::{GitFolders, Repository, Result, WorktreeError};
use crate::local::environment::Environment;
use crate::local::{LocalWorkspace, blocking};
use crate::{Checkout, Checkouts, FileStamp, GitOutput, GitRun};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const MAX_ERROR_BYTES: u64 = 64 << 10;

/// The entry in the git folder by which each operation is known. The first that exists counts.
const OPERATIONS: [(&str, GitOperation); 6] = [
    ("rebase-merge", GitOperation::Rebase),
    ("rebase-apply/applying", GitOperation::Am),
    ("rebase-apply", GitOperation::Rebase),
    ("MERGE_HEAD", GitOperation::Merge),
    ("CHERRY_PICK_HEAD", GitOperation::CherryPick),
    ("REVERT_HEAD", GitOperation::Revert),
];

/// Entries of a git folder in which git writes nothing under a name that can be foreseen.
const UNWRITTEN: [&str; 9] =
    ["annex", "config", "description", "hooks", "info", "lfs", "modules", "objects", "worktrees"];

#[async_trait]
impl Checkouts for LocalWorkspace {
    async fn checkout(&self) -> Result<Option<Checkout>> {
        let Some(repository) = Repository::around(&self.root).await? else { return Ok(None) };
        let GitFolders { top, own, .. } = &repository.git.folders;
        let folder = repository.hooks_folder().await?;
        let names = executables(&folder);
        let operation = OPERATIONS.into_iter().find(|(entry, _)| own.join(entry).exists());
        let parts = repository.prefix.iter().map(|part| format!("{}/", part.display()));
        Ok(Some(Checkout {
            top: top.clone(),
            prefix: parts.collect(),
            git_folder: own.clone(),
            is_private: repository.git.folders.source().is_some(),
            has_lfs: repository.git.has_lfs_objects(),
            operation: operation.map(|(_, operation)| operation),
            hooks: names.iter().map(|name| folder.join(name)).collect(),
            hooks_read: repository.read_by_hooks(&folder, &names),
        }))
    }

    async fn run_git(&self, run: GitRun) -> Result<GitOutput> {
        let folders = GitFolders::around(&self.root);
        let mut git =
            Git::new(folders.ok_or_else(|| WorktreeError::Gone(self.root.clone()))?).await?;
        if let Some(source) = git.folders.source() {
            git.lfs_storage = Some(source.common.join("lfs"));
        }
        if run.writes {
            let folders = git.folders.clone();
            blocking(move || refuse_symlinks(&folders)).await?;
        }
        git.require_own_filters(run.writes);
        if run.signs || run.network {
            git.disable_own_programs(&run).await?;
        }
        let program = if run.is_gh { "gh" } else { "git" };
        let mut command = if run.network || run.is_gh {
            git.online(program, &Environment::of_this_process(), &run.secret_variables)?
        } else if run.signs {
            with_signing_variables(git.call([])).into_command()
        } else {
            git.call([]).into_command()
        };
        command.env("GIT_EDITOR", "true").args(&run.arguments);
        output(command, &run.input).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => WorktreeError::NotInstalled(program.to_owned()),
            _ => WorktreeError::Failed { command: program.to_owned(), said: error.to_string() },
        })
    }

    async fn file_stamps(&self, paths: Vec<String>) -> Result<Vec<Option<FileStamp>>> {
        let root = self.root.clone();
        Ok(blocking(move || paths.iter().map(|path| stamp(&root.join(path))).collect()).await)
    }
}

fn stamp(path: &Path) -> Option<FileStamp> {
    let metadata = path.symlink_metadata().ok()?;
    let changed = metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000;
    Some(FileStamp { size: metadata.len(), changed })
}

impl Git {
    /// The repository's own filters do not run. Reading goes on without them, and writing fails, so
    /// that no file is staged or checked out unfiltered.
    fn require_own_filters(&mut self, is_required: bool) {
        let disabled = self.settings.iter().filter(|(_, value)| value.is_empty());
        let filters: Vec<String> = disabled
            .filter_map(|(key, _)| Some(key.to_str()?.strip_prefix("filter.")?.rsplit_once('.')?.0))
            .map(|name| format!("filter.{name}.required"))
            .collect();
        let value = if is_required { "true" } else { "false" };
        self.settings.extend(filters.into_iter().map(|key| (key.into(), value)));
    }

    /// Refuses a run that needs a program which the repository's own config names.
    async fn disable_own_programs(&mut self, run: &GitRun) -> Result<()> {
        let listing = self.call(["config", "--list", "--show-scope", "-z"]).bytes().await?;
        let listing = listing.to_str_lossy();
        let fields: Vec<&str> = listing.split('\0').collect();
        let signs = self.call(["config", "--type=bool", "commit.gpgSign"]).optional_line().await?;
        for [scope, setting] in fields.as_chunks().0 {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
            if !matches!(*scope, "local" | "worktree") {
                continue;
            }
            if run.network && names_network_program(key, value) {
                return Err(WorktreeError::UntrustedProgram(key.to_owned()));
            }
            if key.starts_with("gpg.") && (key.ends_with("program") || key.ends_with("command")) {
                if run.signs && signs.as_deref() == Some("true") {
                    return Err(WorktreeError::UntrustedSigner(key.to_owned()));
                }
                self.settings.push((key.into(), "false"));
            }
        }
        Ok(())
    }
}

fn names_network_program(key: &str, value: &str) -> bool {
    let section = key.split('.').next().unwrap_or_default();
    match (section, key.rsplit('.').next().unwrap_or_default()) {
        // A plain word is one of git's installed helpers.
        ("credential", "helper") => {
            !value.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
        }
        ("core", "sshcommand" | "askpass" | "gitproxy" | "alternaterefscommand") => true,
        ("remote", "receivepack" | "uploadpack") => true,
        _ => false,
    }
}

/// Git follows a symlink when it writes its index, a reflog or `COMMIT_EDITMSG`.
fn refuse_symlinks(folders: &GitFolders) -> Result<()> {
    for folder in std::collections::BTreeSet::from([&folders.own, &folders.common]) {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).filter_entry(|entry| {
            entry.depth() != 1 || !UNWRITTEN.iter().any(|name| entry.file_name() == *name)
        });
        let link = walk.build().flatten().find(ignore::DirEntry::path_is_symlink);
        if let Some(link) = link {
            return Err(WorktreeError::LinkInGitFolder(PathBuf::from(link.path())));
        }
    }
    Ok(())
}

/// Ends a process group when it is dropped. After SIGTERM, git removes its lock files.
struct Terminator(Option<Pid>);

impl Drop for Terminator {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}

async fn output(mut command: Command, input: &[u8]) -> io::Result<GitOutput> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.process_group(0).kill_on_drop(false).spawn()?;
    let mut terminator = Terminator(child.id().and_then(|id| Pid::from_raw(id as i32)));
    let stdin = child.stdin.take();
    let feed = async move {
        // A program that stops reading says why as it exits.
        stdin?.write_all(input).await.ok()
    };
    let (_, stdout, stderr) = tokio::join!(
        feed,
        read_start(child.stdout.take(), MAX_OUTPUT_BYTES),
        read_start(child.stderr.take(), MAX_ERROR_BYTES),
    );
    let code = child.wait().await?.code();
    terminator.0 = None;
    let ((stdout, is_cut), (stderr, _)) = (stdout?, stderr?);
    Ok(GitOutput { code, stdout, is_cut, stderr: stderr.to_str_lossy().into_owned() })
}

/// Reads to the end, and keeps `limit` bytes. Also tells whether there were more.
async fn read_start(
    pipe: Option<impl AsyncRead + Unpin>,
    limit: u64,
) -> io::Result<(Vec<u8>, bool)> {
    let mut bytes = Vec::new();
    let Some(mut pipe) = pipe else { return Ok((bytes, false)) };
    (&mut pipe).take(limit).read_to_end(&mut bytes).await?;
    let rest = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await?;
    Ok((bytes, rest > 0))
}
