//! Running git to write. It runs outside the sandbox on files that an agent wrote, so it starts no
//! hook, no program that the repository's own config names, and nothing in a nested repository.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use bstr::ByteSlice;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::process::Command;

use super::{GitFolders, Result, WorktreeError, lfs};
use crate::local::git::run::{self, Setting};

const MAX_ERROR_BYTES: usize = 2000;

const INHERITED: [&str; 8] = [
    "EMAIL",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "TMPDIR",
];

const NO_MAINTENANCE: [(&str, &str); 2] = [("gc.auto", "0"), ("maintenance.auto", "false")];

#[derive(Clone)]
pub(super) struct Git {
    pub folders: GitFolders,
    pub settings: Vec<Setting>,
    /// The person's Git LFS store, for git in a repository that borrows from theirs. Git LFS would
    /// otherwise hard-link their objects into a folder that commands can write.
    pub lfs_storage: Option<PathBuf>,
}

impl Git {
    pub async fn new(folders: GitFolders) -> Result<Self> {
        let fixed = run::SETTINGS.into_iter().chain(NO_MAINTENANCE).chain(lfs::OFFLINE);
        let settings = fixed.map(|(key, value)| (key.into(), value)).collect();
        let mut git = Self { folders, settings, lfs_storage: None };
        let keys =
            git.call(["config", "--list", "--name-only", "--show-scope", "-z"]).bytes().await?;
        let keys: Vec<&[u8]> = keys.split_str("\0").collect();
        // The filters in the person's global config stay.
        let is_the_repositorys = |pair: &&[&[u8]]| matches!(pair[0], b"local" | b"worktree");
        let own = keys.chunks_exact(2).filter(is_the_repositorys);
        git.settings.extend(own.filter_map(|pair| disabled_setting(pair[1])));
        if keys.contains(&b"lfs.storage".as_slice()) {
            let storage = git.call(["config", "lfs.storage"]).line().await?;
            git.lfs_storage = Some(git.folders.common.join(storage));
        }
        Ok(git)
    }

    pub fn moved_to(&self, folders: GitFolders) -> Self {
        Self { folders, ..self.clone() }
    }

    /// Git in a repository that borrows this one's objects.
    pub fn borrower(&self, folders: GitFolders) -> Self {
        Self { lfs_storage: Some(self.lfs_folder()), ..self.moved_to(folders) }
    }

    pub fn call<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> GitCommand {
        let words: Vec<&str> = words.into_iter().collect();
        let mut command = run::command(&self.folders.top, &self.settings);
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        // Or a rewritten pointer file could lead git to another config.
        command.env("GIT_DIR", &self.folders.own).env("GIT_COMMON_DIR", &self.folders.common);
        if let Some(storage) = &self.lfs_storage {
            command.arg("-c").arg(format!("lfs.storage={}", storage.display()));
        }
        GitCommand::new("git", command, &words)
    }

    /// The hash that a name stands for.
    pub async fn find(&self, name: &str) -> Result<Option<String>> {
        self.call(["rev-parse", "--quiet", "--verify", "--end-of-options", name])
            .optional_line()
            .await
    }

    pub async fn branch(&self) -> Result<Option<String>> {
        let head = self.call(["symbolic-ref", "--quiet", "HEAD"]).optional_line().await?;
        Ok(head.and_then(|head| head.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    pub async fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        self.commit_call(tree, parents, message).await.line().await
    }

    /// In the person's name, or in Porthole's where git knows of none.
    pub async fn commit_call(&self, tree: &str, parents: &[&str], message: &str) -> GitCommand {
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        let mut commit = self.call(["commit-tree", tree].into_iter().chain(parents));
        for role in ["AUTHOR", "COMMITTER"] {
            if self.call(["var", &format!("GIT_{role}_IDENT")]).bytes().await.is_err() {
                commit = commit
                    .env(&format!("GIT_{role}_NAME"), "Porthole")
                    .env(&format!("GIT_{role}_EMAIL"), "porthole@localhost");
            }
        }
        commit.input(format!("{}\n", message.trim().replace('\0', "")))
    }
}

/// A filter that is marked as required then fails, so that nothing is committed unfiltered.
fn disabled_setting(key: &[u8]) -> Option<Setting> {
    if let Some(filter) = lfs::standard_filter(key) {
        return Some((OsStr::from_bytes(key).to_owned(), filter));
    }
    let value = match (key.split_once_str(".")?.0, key.rsplit_once_str(".")?.1) {
        (b"filter", b"clean" | b"smudge" | b"process") => "",
        // Its extensions and transfer agents.
        (b"lfs", b"clean" | b"smudge" | b"path") => "",
        (b"merge", b"driver") => "false",
        _ => return None,
    };
    Some((OsStr::from_bytes(key).to_owned(), value))
}

/// One run of a program.
pub(super) struct GitCommand {
    program: &'static str,
    name: String,
    command: Command,
    input: Vec<u8>,
}

impl GitCommand {
    pub fn new(program: &'static str, mut command: Command, words: &[&str]) -> Self {
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A killed git leaves its lock files behind.
        command.kill_on_drop(false);
        let name = format!("{program} {}", words.first().unwrap_or(&""));
        Self { program, name, command, input: Vec::new() }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.command.env(name, value.into());
        self
    }

    pub fn into_command(self) -> Command {
        self.command
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.output_with_exit_codes(&[0]).await?.stdout)
    }

    pub async fn line(self) -> Result<String> {
        Ok(self.bytes().await?.trim().to_str_lossy().into_owned())
    }

    /// For a question to which git says no by exiting with 1.
    pub async fn optional_line(self) -> Result<Option<String>> {
        let output = self.output_with_exit_codes(&[0, 1]).await?;
        Ok(output.status.success().then(|| output.stdout.trim().to_str_lossy().into_owned()))
    }

    pub async fn succeeds(self) -> Result<bool> {
        Ok(self.optional_line().await?.is_some())
    }

    pub async fn output_with_exit_codes(self, codes: &[i32]) -> Result<Output> {
        let Self { program, name, command, input } = self;
        check_exit(program, name, codes, output(command, &input).await)
    }

    /// For input and output of any size, which are passed on as they come.
    pub async fn piped(
        self,
        mut input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> Result<()> {
        let Self { program, name, mut command, .. } = self;
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => return check_exit(program, name, &[], Err(error)).map(drop),
        };
        let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
        // A program that stops reading says why as it exits.
        let feed = async move { tokio::io::copy(&mut input, &mut stdin?).await.ok() };
        let drain = async move { tokio::io::copy(&mut stdout?, &mut output).await.ok() };
        let (_, drained, ended) = tokio::join!(feed, drain, child.wait_with_output());
        drained.ok_or(WorktreeError::NotRead)?;
        check_exit(program, name, &[0], ended).map(drop)
    }
}

fn check_exit(
    program: &str,
    name: String,
    codes: &[i32],
    ended: io::Result<Output>,
) -> Result<Output> {
    let said = match ended {
        Ok(output) if output.status.code().is_some_and(|code| codes.contains(&code)) => {
            return Ok(output);
        }
        Ok(Output { stderr, status, .. }) if stderr.is_empty() => status.to_string(),
        Ok(Output { stderr, .. }) => {
            let end = &stderr[stderr.len().saturating_sub(MAX_ERROR_BYTES)..];
            end.trim().to_str_lossy().into_owned()
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(WorktreeError::NotInstalled(program.to_owned()));
        }
        Err(error) => error.to_string(),
    };
    Err(WorktreeError::Failed { command: name, said })
}

async fn output(mut command: Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command.spawn()?;
    let stdin = child.stdin.take();
    let feed = async move {
        if let Some(mut stdin) = stdin {
            // A program that stops reading says why as it exits.
            let _ = stdin.write_all(input).await;
        }
    };
    tokio::join!(feed, child.wait_with_output()).1
}
