//! A chat's own worktree. That it exists is all that says where the chat works.

use std::path::{Path, PathBuf};

use porthole_protocol::{ErrorCode, Failure, SessionId};
use porthole_workspace::{LocalWorktree, Repository, Worktree};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::database::{create_database, ensure_worktree, shut_down};
use crate::locate::Worktrees;
use crate::set_up::{InstallConsent, set_up};

pub struct ChatWorktree<'a> {
    pub(crate) worktrees: &'a Worktrees,
    pub(crate) project: &'a Path,
    pub(crate) session: &'a SessionId,
}

impl ChatWorktree<'_> {
    /// The project's place in the chat's worktree, if it has entered one.
    pub async fn root(&self) -> Result<Option<PathBuf>> {
        if !LocalWorktree::was_made(&self.folder()) {
            return Ok(None);
        }
        Ok(Some(self.repaired().await?.root()))
    }

    /// Gives what the model is to know.
    pub async fn enter(&self, stop: &CancellationToken) -> Result<String> {
        let worktree = self.repaired().await?;
        let root = worktree.root();
        let loaded = self.worktrees.open(self.project, Some(&worktree), None).await?;
        let setting_up = async {
            create_database(&loaded).await?;
            set_up(&worktree, &loaded, InstallConsent::ByTheRules, stop).await
        };
        let advice = match setting_up.await {
            Ok(advice) => advice,
            Err(failure) => Some(failure.message),
        };
        Ok(format!(
            "From your next reply on you work in {}, on the branch {}. What was not committed in \
             the project is not here. {}",
            root.display(),
            branch_of(self.session),
            advice.unwrap_or_default()
        ))
    }

    /// Commits the work and removes the worktree. Gives what the model is to know.
    pub async fn leave(&self) -> Result<String> {
        if self.root().await?.is_none() {
            return Err(Failure::new(ErrorCode::BadRequest, "This chat is in no worktree"));
        }
        let (repository, worktree) = self.locate().await?;
        let commit = worktree
            .commit(&self.worktrees.projects.store.session(self.session).await?.title)
            .await?;
        let left = shut_down(self.worktrees, self.project, &worktree).await;
        worktree.remove().await?;

        let mut back = format!("You are back in {}.", self.project.display());
        back.extend(left.map(|left| format!(" {left}")));
        let branch = branch_of(self.session);
        if repository.is_ancestor(&commit, "HEAD").await? {
            repository.delete_branch(&branch).await?;
            return Ok(format!("{back} The worktree had nothing new."));
        }
        Ok(format!("{back} The work is committed on the branch {branch}, and is not merged."))
    }

    /// Brings its copies of the person's branches and hooks up to date.
    pub async fn refresh(&self) -> Result<()> {
        if self.root().await?.is_some() {
            let (repository, worktree) = self.locate().await?;
            ensure_worktree(&self.worktrees.projects, self.project, &repository, &worktree, "HEAD")
                .await?;
        }
        Ok(())
    }

    /// A fork of a chat that is in a worktree gets one of its own, with the same files.
    pub async fn fork(&self, fork: &SessionId) -> Result<()> {
        if self.root().await?.is_none() {
            return Ok(());
        }
        let (repository, source) = self.locate().await?;
        let (tree, tip) =
            (source.snapshot().await?, repository.tip(&branch_of(self.session)).await?);
        let start = match repository.changed_files(&tip, &tree).await?.is_empty() {
            true => tip,
            false => repository.commit_tree(&tree, &tip, "Work before the fork").await?,
        };
        let (_, worktree) = self.worktrees.of_chat(self.project, fork).locate().await?;
        ensure_worktree(&self.worktrees.projects, self.project, &repository, &worktree, &start)
            .await
            .map(drop)
    }

    /// Before the chat is deleted, its worktree's work goes to a branch.
    pub async fn release(&self) -> Result<()> {
        if LocalWorktree::was_made(&self.folder())
            && Repository::around(self.project).await?.is_some()
        {
            self.leave().await?;
        }
        Ok(())
    }

    async fn repaired(&self) -> Result<LocalWorktree> {
        let (repository, worktree) = self.locate().await?;
        if !worktree.is_intact().await? {
            self.worktrees.projects.close_worktree(&worktree).await;
            let start = repository.tip(&repository.current_branch().await?).await?;
            ensure_worktree(&self.worktrees.projects, self.project, &repository, &worktree, &start)
                .await?;
        }
        Ok(worktree)
    }

    async fn locate(&self) -> Result<(Repository, LocalWorktree)> {
        let no_git = || Failure::new(ErrorCode::BadRequest, "A worktree needs a git repository");
        let repository = Repository::around(self.project).await?.ok_or_else(no_git)?;
        let folder = self.folder();
        let worktree = repository.worktree(folder, Some(branch_of(self.session)));
        Ok((repository, worktree))
    }

    fn folder(&self) -> PathBuf {
        self.worktrees.projects.folders.worktrees_of(self.project).join(name_of(self.session))
    }
}

fn name_of(session: &SessionId) -> String {
    format!("chat-{}", &porthole_text::content_hash(session.as_str().as_bytes())[..8])
}

fn branch_of(session: &SessionId) -> String {
    format!("porthole/{}", name_of(session))
}
