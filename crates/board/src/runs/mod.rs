//! Runs cards: the queue, each card's worktree, its evidence, and its way onto the branch.
//!
//! A card's state is
//! in the store, and whoever works on it holds a lock that dies with its process. So two processes
//! can share a board, and a card that was cut off is known as such.

mod authorship;
mod claim;
mod evidence;
mod hooks;
mod merge;
mod merge_rules;
mod notes;
mod place;
mod prompt;
mod queue;
mod rehearse;
mod run;
mod server;
mod spread;
mod tally;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_changes::SessionChanges;
use porthole_project::Projects;
use porthole_protocol::{Card, CardId, CardStatus, ErrorCode, Failure, Job, SessionId};
use porthole_session::Timeline;
use porthole_store::Store;
use porthole_turns::Turns;
use porthole_worktrees::Worktrees;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Result;

#[derive(Clone)]
pub struct CardRuns {
    store: Store,
    projects: Arc<Projects>,
    worktrees: Worktrees,
    turns: Turns,
    changes: SessionChanges,
    state: Arc<State>,
}

/// What one process knows beyond the store.
#[derive(Default)]
struct State {
    /// The process stays up, so it also runs the cards that another has left in the queue.
    is_resident: bool,
    /// For each project whose queue is tended, the cards that this process was asked to run.
    queues: Mutex<HashMap<PathBuf, HashSet<CardId>>>,
    /// The jobs that are followed for each card's URL.
    followed_jobs: Mutex<HashMap<CardId, watch::Receiver<Vec<Job>>>>,
    /// Cards that have stopped or cannot start, and whose state the store has no room for yet.
    unstored: Mutex<HashMap<CardId, Card>>,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl CardRuns {
    pub(crate) fn new(worktrees: Worktrees, turns: Turns, changes: SessionChanges) -> Self {
        let projects = worktrees.projects.clone();
        let state = Arc::new(State { is_resident: projects.options.resident, ..State::default() });
        Self { store: projects.store.clone(), projects, worktrees, turns, changes, state }
    }

    /// Stops every card, and returns when each has said so.
    pub async fn close(&self) {
        self.state.closing.cancel();
        self.state.tasks.close();
        self.state.tasks.wait().await;
    }

    /// They are shown in place of the stored ones, which still look busy.
    pub fn unstored(&self, project: &Path) -> Vec<Card> {
        self.state
            .unstored
            .lock()
            .values()
            .filter(|card| card.project == project)
            .cloned()
            .collect()
    }

    /// The names of the proofs that a chat is held to.
    async fn proofs_of(&self, session: &SessionId) -> Result<Vec<String>> {
        Ok(Timeline::new(&self.store.records(session, 0).await?).proofs())
    }

    async fn announce(&self, card: &Card, status: CardStatus, doing: &str) -> Result<Card> {
        let announce = |card: &mut Card| {
            card.run.status = status;
            card.run.doing = Some(doing.to_owned());
        };
        Ok(self.store.update_card(&card.id, announce).await?)
    }
}

fn refusal(card: &Card, fault: &str) -> Failure {
    Failure::new(ErrorCode::BadRequest, format!("Card #{} {fault}", card.number))
}

fn failed(cause: impl ToString) -> CardStatus {
    CardStatus::Failed { message: cause.to_string() }
}
