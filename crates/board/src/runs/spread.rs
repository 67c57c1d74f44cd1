//! Which machine a card works on.

use std::path::{Path, PathBuf};

use porthole_card::lifecycle::is_in_run;
use porthole_protocol::{Card, ColumnRole, DEFAULT_WORKSPACE};
use porthole_workspace::{Remote, Repository, Worktree};

use super::{CardRuns, refusal};
use crate::Result;

impl CardRuns {
    /// Notes the choice on the card at once, so that cards which start together see each other's.
    pub(crate) async fn choose_workspace(&self, card: &mut Card) -> Result<Option<Remote>> {
        let _lock = self.lock("spread", &card.project).await?;
        let name = self.wanted_workspace(card).await?;
        let remote = self.worktrees.remote(&card.project, &name).await?;
        let name = remote.is_some().then_some(name);
        *card = self.store.update_card(&card.id, |card| card.run.workspace = name).await?;
        Ok(remote)
    }

    /// With no git, nothing could bring its work back from anywhere else.
    pub(crate) async fn check_runs_in_place(&self, card: &Card) -> Result<()> {
        let name = self.wanted_workspace(card).await?;
        let wanted = self.worktrees.remote(&card.project, &name).await?;
        match (wanted, self.worktrees.remote(&card.project, DEFAULT_WORKSPACE).await?) {
            (None, None) => Ok(()),
            (Some(wanted), Some(own)) if wanted.is_same_as(&own) => Ok(()),
            _ => Err(refusal(
                card,
                &format!(
                    "cannot run in {name}, since the project is in no git repository. Make one"
                ),
            )),
        }
    }

    /// A worktree that need not exist yet, in the project's folder on that machine.
    pub(crate) async fn worktree_named(
        &self,
        name: &str,
        branch: Option<String>,
        project: &Path,
        repository: &Repository,
        remote: Option<Remote>,
    ) -> Result<Box<dyn Worktree>> {
        let here = self.projects.folders.worktrees_of(project);
        let Some(remote) = remote else {
            return Ok(Box::new(repository.worktree(here.join(name), branch)));
        };
        let of_project = PathBuf::from(here.file_name().unwrap_or_default());
        let folder = remote.worktrees_folder().await?.join(of_project).join(name);
        Ok(Box::new(repository.worktree_on(remote, folder, branch)))
    }

    async fn wanted_workspace(&self, card: &Card) -> Result<String> {
        if let Some(name) = &card.workspace {
            return Ok(name.clone());
        }
        let names = self.store.board(&card.board).await?.workspaces;
        if names.is_empty() {
            return Ok(DEFAULT_WORKSPACE.to_owned());
        }
        let cards = self.store.cards_and_attempts(&card.project).await?;
        let least_busy = names.into_iter().min_by_key(|name| load(name, card, &cards));
        Ok(least_busy.unwrap_or_default())
    }
}

/// Whether the card has failed to start there, then the cards at work there, then all that are there.
fn load(name: &str, card: &Card, cards: &[Card]) -> (bool, usize, usize) {
    let is_there = |it: &Card| match &it.run.workspace {
        Some(own) => own == name,
        None => name == porthole_protocol::LOCAL_WORKSPACE && it.run.branch.is_some(),
    };
    let there = cards.iter().filter(|it| it.role != ColumnRole::Done && is_there(it));
    (is_there(card), there.clone().filter(|it| is_in_run(&it.run.status)).count(), there.count())
}
