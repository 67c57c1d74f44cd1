//! Runs cards: the queue, each card's worktree, its evidence, and its way onto the branch.
//!
//! Nothing here knows models, tools or config files, which lie behind [`Host`]. A card's state is
//! in the store, and whoever works on it holds a lock that dies with its process. So two processes
//! can share a board, and a card that was cut off is known as such.

mod authorship;
mod chat;
mod claim;
mod database;
mod evidence;
mod hooks;
mod host;
mod merge;
mod merge_rules;
mod notes;
mod place;
mod prompt;
mod proofs;
mod queue;
mod rehearse;
mod run;
mod schedule;
mod server;
mod setup;
mod spread;
mod tally;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Card, CardId, CardStatus, ErrorCode, Failure, Job};
use porthole_store::Store;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use database::Database;
pub use host::{Host, Site, Terms};
pub use proofs::{ProofError, ProofFile, Subject, playwright_test};
pub use schedule::{Clock, Schedule};
pub use server::forwarded;
pub use setup::Consent;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Automation {
    pub store: Store,
    pub host: Arc<dyn Host>,
    pub state: Arc<State>,
}

/// What one process knows beyond the store.
#[derive(Default)]
pub struct State {
    /// Holds the worktrees of all projects.
    folder: PathBuf,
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

impl State {
    pub fn new(folder: PathBuf, is_resident: bool) -> Self {
        Self { folder, is_resident, ..Self::default() }
    }

    /// Stops every card, and returns when each has said so.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// They are shown in place of the stored ones, which still look busy.
    pub fn unstored(&self, project: &Path) -> Vec<Card> {
        self.unstored.lock().values().filter(|card| card.project == project).cloned().collect()
    }

    fn folder_of(&self, project: &Path) -> PathBuf {
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        self.folder.join(format!("{}-{}", slug(&name), project_key(project)))
    }
}

impl Automation {
    async fn announce(&self, card: &Card, status: CardStatus, doing: &str) -> Result<Card> {
        let announce = |card: &mut Card| {
            card.run.status = status;
            card.run.doing = Some(doing.to_owned());
        };
        Ok(self.store.update_card(&card.id, announce).await?)
    }
}

/// Tells apart projects whose folders have the same name.
fn project_key(project: &Path) -> String {
    porthole_text::content_hash(project.as_os_str().as_encoded_bytes())[..8].to_owned()
}

/// A few words that are safe in the name of a branch or a folder.
fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| (1..20).contains(&word.len())).take(5).collect();
    if words.is_empty() { "work".to_owned() } else { words.join("-").to_lowercase() }
}

fn refusal(card: &Card, fault: &str) -> Failure {
    Failure::new(ErrorCode::BadRequest, format!("Card #{} {fault}", card.number))
}

fn failed(cause: impl ToString) -> CardStatus {
    CardStatus::Failed { message: cause.to_string() }
}
