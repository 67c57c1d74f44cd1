//! Boards and their cards.

mod attempt;
mod card;
mod rehearsal;
pub(crate) mod requests;
mod run;

use std::path::PathBuf;

pub use attempt::*;
pub use card::*;
pub use rehearsal::*;
pub use requests::*;
pub use run::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BoardId, CardId, ColumnId, LaneId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Board {
    pub id: BoardId,
    pub project: PathBuf,
    pub name: String,
    /// From left to right. Each role has at least one.
    pub columns: Vec<Column>,
    /// From top to bottom, below the cards that are in no lane.
    pub lanes: Vec<Lane>,
    /// The names of the workspaces over which it spreads the cards that name none.
    #[serde(default)]
    pub workspaces: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Column {
    pub id: ColumnId,
    pub name: String,
    pub role: ColumnRole,
}

/// What a column does to its cards, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    Backlog,
    /// A card that is moved here runs.
    Running,
    Review,
    /// Only a merge brings a card here.
    Done,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Lane {
    pub id: LaneId,
    pub name: String,
}

/// What changed on a project's boards since the update before. The first holds everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct BoardUpdate {
    /// It holds everything, and replaces what the subscriber had.
    pub whole: bool,
    /// Every board, in every update.
    pub boards: Vec<Board>,
    /// The cards that are new or changed, in the order of their positions.
    pub cards: Vec<Card>,
    /// The attempts that are new or changed. One that is kept comes next among the cards.
    pub attempts: Vec<Card>,
    /// Cards and attempts.
    pub removed: Vec<CardId>,
    /// How many cards run at once.
    pub parallel: u32,
}

impl ColumnRole {
    pub const ALL: [Self; 4] = [Self::Backlog, Self::Running, Self::Review, Self::Done];

    /// What a new board calls the column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Backlog => "Backlog",
            Self::Running => "Running",
            Self::Review => "Review",
            Self::Done => "Done",
        }
    }
}

impl Board {
    pub fn new(project: PathBuf, name: String) -> Self {
        let column =
            |role: ColumnRole| Column { id: ColumnId::generate(), name: role.name().into(), role };
        let columns = ColumnRole::ALL.map(column).to_vec();
        let (lanes, workspaces) = (Vec::new(), Vec::new());
        Self { id: BoardId::generate(), project, name, columns, lanes, workspaces }
    }

    pub fn column(&self, id: &ColumnId) -> Option<&Column> {
        self.columns.iter().find(|column| column.id == *id)
    }

    pub fn first_column(&self, role: ColumnRole) -> Option<&Column> {
        self.columns.iter().find(|column| column.role == role)
    }

    pub fn lane(&self, id: &LaneId) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.id == *id)
    }
}
