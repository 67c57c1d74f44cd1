//! Read-only questions to git.

pub(super) mod run;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use porthole_text::{decode, is_binary};
use run::Git;

use super::resolve::Hidden;
use crate::{FileError, GitChange, GitFile, GitQuery};

/// Diff drivers are programs too, and a submodule has a config of its own.
const DIFF_OPTIONS: [&str; 5] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--submodule=short",
    "--ignore-submodules=dirty",
];

const LOG_FORMAT: &str = "--format=%h %as %an: %s";
const COMMIT_FORMAT: &str = "--format=commit %H%nAuthor: %an <%ae>%nDate: %ai%n%n%B";

/// The folder with the `.git` that `path` belongs to.
pub(super) fn top_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Reads `HEAD` itself, since this is asked at every start and git takes longer to load.
pub(super) fn branch(root: &Path) -> Option<String> {
    let line = |path: PathBuf| {
        let bytes = super::read::whole(&path, 4096).ok()?;
        Some(decode(&bytes).text.trim().to_owned())
    };
    let top = top_folder(root)?;
    // In a worktree, `.git` is a file that names the git folder.
    let linked = line(top.join(".git"));
    let folder = linked.as_ref().and_then(|link| link.strip_prefix("gitdir: ")).unwrap_or(".git");
    let head = line(top.join(folder).join("HEAD"))?;
    // A repository with reftables has only this placeholder there.
    head.strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
}

/// The part of a repository under one path.
pub(super) struct Repository<'a> {
    git: Git,
    top: &'a Path,
    path: &'a Path,
    hidden: &'a Hidden,
}

impl<'a> Repository<'a> {
    pub async fn around(path: &'a Path, hidden: &'a Hidden) -> Result<Self, FileError> {
        hidden.check(path)?;
        let outside = || FileError::Git(format!("{} is in no repository", path.display()));
        let top = top_folder(path).ok_or_else(outside)?;
        Ok(Self { git: Git::new(top.to_owned()).await?, top, path, hidden })
    }

    pub async fn files(&self, change: &GitChange) -> Result<Vec<GitFile>, FileError> {
        let options = ["--format=", "--raw", "--numstat", "--no-renames", "-z"];
        let mut files = self.parse_files(&self.diff(change, &options, &[]).await?);
        let to_worktree = |since: &Option<String>| since.as_ref().is_none_or(|r| !r.contains(".."));
        if matches!(change, GitChange::Since(since) if to_worktree(since)) {
            let names =
                self.on_paths(&["ls-files", "--others", "--exclude-standard", "-z"], &[]).await?;
            let paths = fields(&names).map(|name| self.absolute(name));
            files.extend(paths.map(|path| GitFile { path, status: '?', lines: None }));
        }
        Ok(files)
    }

    pub async fn answer(&self, query: &GitQuery) -> Result<String, FileError> {
        let output = match query {
            GitQuery::Patch { change, without } => {
                self.diff(change, &[COMMIT_FORMAT, "--patch"], without).await?
            }
            GitQuery::Log { revisions, count } => {
                let revisions = self.range(revisions.as_deref().unwrap_or("HEAD")).await?;
                let count = format!("--max-count={count}");
                let arguments = ["log", "--no-color", LOG_FORMAT, &count, &revisions];
                // With any path, even the top folder, git leaves out empty commits and merges.
                if self.path == self.top {
                    self.git.run(arguments.iter().chain(&["--"])).await?
                } else {
                    self.on_paths(&arguments, &[]).await?
                }
            }
            GitQuery::Blame { revision } => self.blame(revision.as_deref()).await?,
            GitQuery::Content { revision } => self.content(revision).await?,
        };
        Ok(decode(&output).text.into_owned())
    }

    async fn blame(&self, revision: Option<&str>) -> Result<Vec<u8>, FileError> {
        let options = ["blame", "--no-textconv", "--no-ignore-revs-file", "--date=short"];
        let mut arguments = options.map(OsString::from).to_vec();
        if let Some(revision) = revision {
            arguments.push(self.commit(revision).await?.into());
        }
        arguments.extend(["--".into(), self.prefixed("", self.path)]);
        self.git.run(arguments).await
    }

    async fn content(&self, revision: &str) -> Result<Vec<u8>, FileError> {
        let object = self.prefixed(&format!("{}:", self.commit(revision).await?), self.path);
        let content = self.git.run(["cat-file".into(), "blob".into(), object]).await?;
        if is_binary(&content) {
            return Err(FileError::Git(format!("{} was a binary file", self.path.display())));
        }
        Ok(content)
    }

    async fn diff(
        &self,
        change: &GitChange,
        options: &[&str],
        without: &[PathBuf],
    ) -> Result<Vec<u8>, FileError> {
        let (command, revisions): (&[&str], String) = match change {
            GitChange::Since(Some(revisions)) => (&["diff"], self.range(revisions).await?),
            GitChange::Since(None) => (&["diff"], self.head_or_nothing().await?),
            GitChange::Commit(revision) => (
                &["show", "--sparse", "--full-history", "--diff-merges=first-parent"],
                self.commit(revision).await?,
            ),
        };
        self.on_paths(&[command, &DIFF_OPTIONS, options, &[&revisions]].concat(), without).await
    }

    async fn on_paths(&self, words: &[&str], without: &[PathBuf]) -> Result<Vec<u8>, FileError> {
        let mut arguments: Vec<OsString> = words.iter().map(OsString::from).collect();
        arguments.extend(["--".into(), self.prefixed(":(literal)", self.path)]);
        let left_out =
            without.iter().chain(self.hidden.paths()).filter(|p| p.starts_with(self.top));
        arguments.extend(left_out.map(|path| self.prefixed(":(literal,exclude)", path)));
        self.git.run(arguments).await
    }

    /// Before the first commit, all is compared with the empty tree.
    async fn head_or_nothing(&self) -> Result<String, FileError> {
        if let Ok(head) = self.commit("HEAD").await {
            return Ok(head);
        }
        let empty = self.git.run(["hash-object", "-t", "tree", "--stdin"]).await?;
        Ok(empty.trim().to_str_lossy().into_owned())
    }

    async fn range(&self, revisions: &str) -> Result<String, FileError> {
        for dots in ["...", ".."] {
            if let Some((from, to)) = revisions.split_once(dots) {
                return Ok(format!("{}{dots}{}", self.commit(from).await?, self.commit(to).await?));
            }
        }
        self.commit(revisions).await
    }

    /// Only the hash goes on to git. The text itself could be an option, or name a file's content.
    async fn commit(&self, revision: &str) -> Result<String, FileError> {
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        let peeled = format!("{revision}^{{commit}}");
        let parsed = self.git.run(["rev-parse", "--verify", "--end-of-options", &peeled]).await;
        match parsed {
            // `HEAD:name^{commit}` would name a file that is called so.
            Ok(hash) if !revision.contains(':') => Ok(hash.trim().to_str_lossy().into_owned()),
            _ => Err(FileError::Git(format!("{revision:?} names no commit. See the log for some"))),
        }
    }

    fn prefixed(&self, prefix: &str, path: &Path) -> OsString {
        let mut argument = OsString::from(prefix);
        argument.push(Path::new(".").join(path.strip_prefix(self.top).unwrap_or(path)));
        argument
    }

    fn absolute(&self, name: &[u8]) -> PathBuf {
        self.top.join(OsStr::from_bytes(name))
    }

    /// Reads `--raw` entries and then `--numstat` entries. A file that was only touched is among
    /// the first but not the second.
    fn parse_files(&self, output: &[u8]) -> Vec<GitFile> {
        let (mut statuses, mut files) = (HashMap::new(), Vec::new());
        let mut fields = fields(output);
        while let Some(field) = fields.next() {
            if field.starts_with(b":") {
                statuses.extend(fields.next().zip(field.last()));
            } else if let [added, removed, name] = field.splitn_str(3, "\t").collect::<Vec<_>>()[..]
            {
                let number = |digits: &[u8]| digits.to_str().ok()?.parse().ok();
                let status = statuses.get(name).map_or('M', |letter| char::from(**letter));
                let lines = number(added).zip(number(removed));
                files.push(GitFile { path: self.absolute(name), status, lines });
            }
        }
        files
    }
}

pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str("\0").filter(|field| !field.is_empty())
}
