//! Moving commits between the person's repository and a worker's, as git packs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;

use super::git::{Git, GitCommand};
use super::{GitFolders, Repository, Result, WorktreeError};

/// What a worker's repository takes over from the person's.
#[derive(Serialize, Deserialize)]
pub(crate) struct RepoConfig {
    object_format: String,
    /// Who commits, as `user.name` and `user.email`.
    identity: Option<(String, String)>,
    /// The commits at which a shallow clone's history ends.
    shallow: String,
}

impl Repository {
    pub(crate) async fn repo_config(&self) -> Result<RepoConfig> {
        let author = self.git.call(["var", "GIT_AUTHOR_IDENT"]).line().await.unwrap_or_default();
        let identity = author.split_once('>').and_then(|(person, _)| person.split_once(" <"));
        let shallow = std::fs::read_to_string(self.git.folders.common.join("shallow"));
        Ok(RepoConfig {
            object_format: self.git.call(["rev-parse", "--show-object-format"]).line().await?,
            identity: identity.map(|(name, email)| (name.to_owned(), email.to_owned())),
            shallow: shallow.unwrap_or_default(),
        })
    }

    /// The repository whose top is exactly this folder, such as a worker's. None before it is made.
    pub(crate) async fn at(top: &Path, prefix: PathBuf) -> Result<Option<Self>> {
        match GitFolders::around(top).filter(|folders| folders.top == top) {
            Some(folders) => Ok(Some(Self { git: Git::new(folders).await?, prefix })),
            None => Ok(None),
        }
    }

    /// Makes or repairs a worker's repository, and gives the commits that its refs point at.
    pub(crate) async fn prepare(top: &Path, config: &RepoConfig) -> Result<Vec<String>> {
        std::fs::create_dir_all(top).map_err(WorktreeError::file(top))?;
        let format = format!("--object-format={}", config.object_format);
        let init = ["init", "--quiet", "--template=", "--initial-branch=porthole", &format];
        GitCommand::new("git", Command::new("git"), &init).arg(top).bytes().await?;
        let made = Self::at(top, PathBuf::new()).await?;
        let Self { git, .. } = made.ok_or_else(|| WorktreeError::Gone(top.to_owned()))?;
        if let Some((name, email)) = &config.identity {
            git.call(["config", "--", "user.name", name]).bytes().await?;
            git.call(["config", "--", "user.email", email]).bytes().await?;
        }
        if !config.shallow.is_empty() {
            let file = git.folders.common.join("shallow");
            std::fs::write(&file, &config.shallow).map_err(WorktreeError::file(&file))?;
        }
        let tips = git.call(["for-each-ref", "--format=%(objectname)"]).line().await?;
        Ok(tips.lines().map(str::to_owned).collect())
    }

    pub(crate) async fn has_object(&self, hash: &str) -> Result<bool> {
        self.git.call(["cat-file", "-e", checked(hash)?]).succeeds().await
    }

    /// Writes all that `wanted` needs, less what comes with the commits that the other side has.
    pub(crate) async fn give_pack(
        &self,
        wanted: &str,
        known: &[String],
        to: impl AsyncWrite + Unpin,
    ) -> Result<()> {
        let mut revisions = format!("{}\n", checked(wanted)?);
        for commit in known {
            if self.has_commit(checked(commit)?).await? {
                revisions += &format!("^{commit}\n^{commit}^{{tree}}\n");
            }
        }
        let pack = self.git.call(["pack-objects", "--quiet", "--revs", "--stdout"]);
        pack.piped(revisions.as_bytes(), to).await
    }

    /// A ref keeps `tip`, so that the next pack need hold only what is new.
    pub(crate) async fn take_pack(&self, tip: &str, pack: impl AsyncRead + Unpin) -> Result<()> {
        self.git.call(["index-pack", "--stdin"]).piped(pack, tokio::io::sink()).await?;
        self.git.call(["update-ref", "refs/porthole/received", checked(tip)?]).bytes().await?;
        Ok(())
    }

    /// Git checks each object, such as for a tree that would write into `.git`.
    pub(crate) async fn take_untrusted_pack(&self, pack: impl AsyncRead + Unpin) -> Result<()> {
        self.git.call(["unpack-objects", "-q", "--strict"]).piped(pack, tokio::io::sink()).await
    }

    /// Git refuses a branch that is checked out.
    pub(crate) async fn move_branch(&self, branch: &str, commit: &str) -> Result<()> {
        let _alone = self.lock_worktree_list().await?;
        self.git.call(["branch", "--force", "--", branch, checked(commit)?]).bytes().await.map(drop)
    }
}

/// A hash from another machine must not pass for an option or a name.
fn checked(hash: &str) -> Result<&str> {
    if hash.len() >= 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(hash);
    }
    Err(WorktreeError::Failed { command: "git".to_owned(), said: format!("{hash:?} is no hash") })
}
