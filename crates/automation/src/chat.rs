//! A chat's own worktree. That it exists is all that says where the chat works.

use std::path::{Path, PathBuf};

use porthole_protocol::{ErrorCode, Failure, SessionId};
use porthole_workspace::{LocalWorktree, Repository, Worktree};
use tokio_util::sync::CancellationToken;

use crate::setup::Consent;
use crate::{Automation, Result};

impl Automation {
    /// The project's place in the chat's worktree, if it has entered one.
    pub async fn chat_root(&self, project: &Path, session: &SessionId) -> Result<Option<PathBuf>> {
        if !LocalWorktree::was_made(&self.chat_folder(project, session)) {
            return Ok(None);
        }
        Ok(Some(self.whole_chat_worktree(project, session).await?.root()))
    }

    /// Gives what the model is to know.
    pub async fn enter_worktree(
        &self,
        project: &Path,
        session: &SessionId,
        stop: &CancellationToken,
    ) -> Result<String> {
        let worktree = self.whole_chat_worktree(project, session).await?;
        let root = worktree.root();
        let site = self.host.open(project, Some(&worktree), None).await?;
        let set_up = async {
            self.create_database(project, site.as_ref()).await?;
            self.set_up(project, &worktree, site.as_ref(), Consent::ByTheRules, stop).await
        };
        let advice = match set_up.await {
            Ok(advice) => advice,
            Err(failure) => Some(failure.message),
        };
        Ok(format!(
            "From your next reply on you work in {}, on the branch {}. What was not committed in \
             the project is not here. {}",
            root.display(),
            branch_of(session),
            advice.unwrap_or_default()
        ))
    }

    /// Commits the work and removes the worktree. Gives what the model is to know.
    pub async fn leave_worktree(&self, project: &Path, session: &SessionId) -> Result<String> {
        if self.chat_root(project, session).await?.is_none() {
            return Err(Failure::new(ErrorCode::BadRequest, "This chat is in no worktree"));
        }
        let (repository, worktree) = self.chat_worktree(project, session).await?;
        let commit = worktree.commit(&self.store.session(session).await?.title).await?;
        let left = self.shut_down(project, &worktree).await;
        worktree.remove().await?;

        let mut back = format!("You are back in {}.", project.display());
        back.extend(left.map(|left| format!(" {left}")));
        let branch = branch_of(session);
        if repository.is_ancestor(&commit, "HEAD").await? {
            repository.delete_branch(&branch).await?;
            return Ok(format!("{back} The worktree had nothing new."));
        }
        Ok(format!("{back} The work is committed on the branch {branch}, and is not merged."))
    }

    /// Brings its copies of the person's branches and hooks up to date.
    pub async fn refresh_chat_worktree(&self, project: &Path, session: &SessionId) -> Result<()> {
        if self.chat_root(project, session).await?.is_some() {
            let (repository, worktree) = self.chat_worktree(project, session).await?;
            self.ensure_worktree(project, &repository, &worktree, "HEAD").await?;
        }
        Ok(())
    }

    /// A fork of a chat that is in a worktree gets one of its own, with the same files.
    pub async fn fork_chat_worktree(
        &self,
        project: &Path,
        original: &SessionId,
        fork: &SessionId,
    ) -> Result<()> {
        if self.chat_root(project, original).await?.is_none() {
            return Ok(());
        }
        let (repository, source) = self.chat_worktree(project, original).await?;
        let (tree, tip) = (source.snapshot().await?, repository.tip(&branch_of(original)).await?);
        let start = match repository.changed_files(&tip, &tree).await?.is_empty() {
            true => tip,
            false => repository.commit_tree(&tree, &tip, "Work before the fork").await?,
        };
        let (_, worktree) = self.chat_worktree(project, fork).await?;
        self.ensure_worktree(project, &repository, &worktree, &start).await.map(drop)
    }

    /// Before a chat is deleted. Its card keeps its proofs, and its worktree's work goes to a branch.
    pub async fn release_chat(&self, project: &Path, session: &SessionId) -> Result<()> {
        if let Some(card) = self.store.card_of_session(project, session).await? {
            self.remember_proofs(&card).await?;
        }
        if LocalWorktree::was_made(&self.chat_folder(project, session))
            && Repository::around(project).await?.is_some()
        {
            self.leave_worktree(project, session).await?;
        }
        Ok(())
    }

    async fn whole_chat_worktree(
        &self,
        project: &Path,
        session: &SessionId,
    ) -> Result<LocalWorktree> {
        let (repository, worktree) = self.chat_worktree(project, session).await?;
        if !worktree.is_whole().await? {
            self.host.close(&worktree).await;
            let start = repository.tip(&repository.current_branch().await?).await?;
            self.ensure_worktree(project, &repository, &worktree, &start).await?;
        }
        Ok(worktree)
    }

    async fn chat_worktree(
        &self,
        project: &Path,
        session: &SessionId,
    ) -> Result<(Repository, LocalWorktree)> {
        let no_git = || Failure::new(ErrorCode::BadRequest, "A worktree needs a git repository");
        let repository = Repository::around(project).await?.ok_or_else(no_git)?;
        let folder = self.chat_folder(project, session);
        let worktree = repository.worktree(folder, Some(branch_of(session)));
        Ok((repository, worktree))
    }

    fn chat_folder(&self, project: &Path, session: &SessionId) -> PathBuf {
        self.state.folder_of(project).join(name_of(session))
    }
}

fn name_of(session: &SessionId) -> String {
    format!("chat-{}", &porthole_text::content_hash(session.as_str().as_bytes())[..8])
}

fn branch_of(session: &SessionId) -> String {
    format!("porthole/{}", name_of(session))
}
