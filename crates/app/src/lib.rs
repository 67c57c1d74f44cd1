//! The requests that span features: projects, files, jobs, disk use, the doctor and the tour.

mod design;
mod disk;
mod doctor;
mod editor;
mod example;
mod files;
mod follow;
mod info;
mod jobs;
mod projects;
mod tour;

use std::path::PathBuf;
use std::sync::Arc;

pub use follow::{follow_project, follow_session_jobs};
use porthole_board::CardRuns;
use porthole_models::Models;
use porthole_project::Projects;
use porthole_protocol::{Card, CardStatus, Failure};
use porthole_session::Sessions;
use porthole_store::Store;
use porthole_terminal::Terminals;
use porthole_turns::Turns;
use porthole_worktrees::Worktrees;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct App {
    pub store: Store,
    pub sessions: Sessions,
    pub models: Models,
    pub projects: Arc<Projects>,
    pub worktrees: Worktrees,
    pub turns: Turns,
    pub cards: CardRuns,
    pub terminals: Terminals,
    /// The folder that the window or the server was started on.
    pub start_project: Option<PathBuf>,
}

impl App {
    /// The chats, cards and programs in terminals that would be cut off if Porthole ended now. A
    /// service does not count.
    pub async fn work_in_progress(&self) -> Result<Vec<String>> {
        let mut titles = Vec::new();
        for session in self.sessions.running_ids() {
            titles.push(self.store.session(&session).await?.title);
        }
        for (project, _) in self.store.recent_projects().await? {
            let cards = self.store.cards_and_attempts(&project).await?;
            titles.extend(cards.into_iter().filter(is_busy_between_turns).map(|card| card.title));
        }
        titles.sort();
        let programs = self.terminals.running_programs();
        titles.extend(programs.iter().map(|program| format!("{program}, in a terminal")));
        Ok(titles)
    }
}

/// In a turn, a card is known by its session.
fn is_busy_between_turns(card: &Card) -> bool {
    let status = &card.run.status;
    status.is_busy() && !matches!(status, CardStatus::Working | CardStatus::Waiting)
}
