//! Boards and cards: the queue, evidence, rehearsals and merging.
//!
//! The wording and the edits by name are public, so that the command line matches the `kanban` tool.

mod attempts;
mod edits;
mod fields;
mod follow;
mod overview;
mod plan_cards;
mod requests;
mod runs;
mod tool;
mod wording;

use std::sync::Arc;

pub use attempts::attempt_choice;
pub use edits::{CardEdit, LayoutEdit, LayoutPart, LayoutRequest};
pub use overview::{BoardPosition, Overview};
use porthole_changes::SessionChanges;
use porthole_config::MANAGE_AGENT;
use porthole_project::Projects;
use porthole_protocol::Failure;
use porthole_store::Store;
use porthole_tool::Registry;
use porthole_turns::{ToolProvider, ToolScope, Turns};
use porthole_worktrees::Worktrees;
pub use runs::CardRuns;
pub use tool::{Args, SPECS};
pub use wording::{describe_board, describe_diff, describe_merge, describe_rehearsal};

use crate::plan_cards::PlanCards;
use crate::tool::Kanban;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Boards {
    store: Store,
    projects: Arc<Projects>,
    worktrees: Worktrees,
    pub runs: CardRuns,
}

impl Boards {
    pub fn new(worktrees: Worktrees, turns: Turns, changes: SessionChanges) -> Self {
        let projects = worktrees.projects.clone();
        let runs = CardRuns::new(worktrees.clone(), turns, changes);
        Self { store: projects.store.clone(), projects, worktrees, runs }
    }
}

impl ToolProvider for Boards {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        let deferred = scope.agent.name != MANAGE_AGENT;
        tools.add(Kanban { boards: self.clone(), project: scope.project.clone(), deferred });
        let cards = PlanCards { boards: self.clone(), project: scope.project.root.clone() };
        tools.add(porthole_tools::PlanExit(Arc::new(cards)));
    }
}
