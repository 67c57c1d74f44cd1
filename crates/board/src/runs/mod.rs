//! Runs cards: the queue, each card's worktree, its evidence, and its merge.
//!
//! A card's state is in the store, and changes only by an event of [`lifecycle`]. Whoever works on
//! a card holds a lock that dies with its process. So two processes can share a board, and a card
//! that was interrupted is known as such.

pub(crate) mod attempts;
mod authorship;
mod checkout;
mod checks;
mod discard;
mod evidence;
mod freshness;
mod hooks;
mod locks;
mod merge;
mod notes;
mod progress;
mod prompt;
mod pull_request;
mod queue;
mod rehearse;
mod run;
mod server;
mod spread;
mod target;
mod trial;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_card::lifecycle::{self, Activity, Effect, Event};
use porthole_changes::SessionChanges;
use porthole_project::Projects;
use porthole_protocol::{
    Card, CardComment, CardId, CommentAuthor, ErrorCode, Failure, Job, SessionId,
};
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
    /// For each project whose queue is watched, the cards that this process was asked to run.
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

    /// The cards that are shown in place of the stored ones, which still look busy.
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

    /// Stores what the event makes of the card, and then carries out its effects.
    pub(crate) async fn dispatch(&self, id: &CardId, event: Event) -> Result<Card> {
        let (card, effects) = self.record(id, event, |_| Ok(())).await?;
        // A routine's history shows the status of its card.
        self.changes.sessions.feed.notify_change();
        self.perform(card, effects).await
    }

    /// Stores the event and `change` in one write. The caller carries out the effects.
    async fn record(
        &self,
        id: &CardId,
        event: Event,
        change: impl FnOnce(&mut Card) -> Result<()>,
    ) -> Result<(Card, Vec<Effect>)> {
        let mut effects = Vec::new();
        let keeps_role = matches!(event, Event::Progressed(_));
        let update = |card: &mut Card| {
            effects = lifecycle::apply(card, event)?;
            change(card)
        };
        let card = self.store.try_update_card(id, update).await?;
        if let Some(attempt) = card.attempt.as_ref().filter(|_| !keeps_role) {
            self.settle_attempts(&attempt.of).await;
        }
        Ok((card, effects))
    }

    /// Gives the card as it is afterwards.
    pub(crate) async fn perform(&self, mut card: Card, effects: Vec<Effect>) -> Result<Card> {
        for effect in effects {
            match effect {
                Effect::Schedule => self.watch_queue(&card.project, Some(&card.id)),
                Effect::AwaitWorker => card = self.await_worker(&card.id).await?,
                Effect::UnblockDependents => {
                    let cards = self.store.cards_and_attempts(&card.project).await?;
                    self.update_blocked(&cards).await?;
                }
                Effect::RemoveWorktree => self.remove_merged_worktree(&card).await?,
            }
        }
        Ok(card)
    }

    /// Says what a card's run is doing outside its agent's turn.
    async fn show_activity(&self, id: &CardId, activity: Activity, doing: &str) -> Result<()> {
        let describe = |card: &mut Card| {
            card.run.doing = Some(doing.to_owned());
            Ok(())
        };
        self.record(id, Event::Progressed(activity), describe).await.map(drop)
    }

    /// Says what a card's merge is doing. A card at rest shows nothing.
    async fn show_step(&self, id: &CardId, doing: &str) -> Result<()> {
        let describe = |card: &mut Card| {
            card.run.doing = card.run.status.is_busy().then(|| doing.to_owned());
        };
        self.store.update_card(id, describe).await?;
        Ok(())
    }

    /// Adds a comment of Porthole's own, on something that happened to the card.
    async fn comment(&self, card: &Card, text: String) -> Result<()> {
        let (author, at) = (CommentAuthor::Porthole, porthole_store::now());
        let comment = CardComment { author, text, place: None, at, outdated: false };
        self.store.update_card(&card.id, |card| card.comments.push(comment)).await?;
        Ok(())
    }
}

fn refusal(card: &Card, fault: &str) -> Failure {
    Failure::new(ErrorCode::BadRequest, format!("Card #{} {fault}", card.reference()))
}
