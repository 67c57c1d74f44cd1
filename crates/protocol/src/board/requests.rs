use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{
    Attachment, AttemptChoice, BoardId, BrowserCommand, CardId, CardNumber, CardScope, ColumnId,
    ColumnRole, DiffPlace, LaneId, TurnOptions,
};

/// What is written on a card. A field that is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct CardFields {
    pub title: Option<String>,
    pub body: Option<String>,
    pub labels: Option<Vec<String>>,
    pub attachments: Option<Vec<Attachment>>,
    pub after: Option<Vec<CardNumber>>,
    pub choices: Option<TurnOptions>,
    pub scope: Option<CardScope>,
    /// An empty name leaves the choice to the board.
    pub workspace: Option<String>,
}

/// Without `before`, a column or a lane goes last. Deleting one moves its cards, and loses none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BoardEdit {
    Rename { name: String },
    AddColumn { name: String, role: ColumnRole, before: Option<ColumnId> },
    RenameColumn { column: ColumnId, name: String },
    MoveColumn { column: ColumnId, before: Option<ColumnId> },
    DeleteColumn { column: ColumnId },
    AddLane { name: String, before: Option<LaneId> },
    RenameLane { lane: LaneId, name: String },
    MoveLane { lane: LaneId, before: Option<LaneId> },
    DeleteLane { lane: LaneId },
    Spread { workspaces: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LineComment {
    pub place: DiffPlace,
    pub text: String,
}

parameters! {
    /// All boards and cards. A project gets its first board here.
    pub struct ListBoards {
        pub project: PathBuf,
    }

    pub struct AddBoard {
        pub project: PathBuf,
        pub name: String,
    }

    pub struct EditBoard {
        pub board: BoardId,
        pub edit: BoardEdit,
    }

    /// Only one whose cards are all done, and never a project's last.
    pub struct DeleteBoard {
        pub board: BoardId,
    }

    /// It goes last in its column, and runs if that is a running one.
    pub struct AddCard {
        pub project: PathBuf,
        /// Without one, the backlog of the first board.
        pub column: Option<ColumnId>,
        pub lane: Option<LaneId>,
        pub fields: CardFields,
    }

    pub struct UpdateCard {
        pub card: CardId,
        pub fields: CardFields,
    }

    /// Into a running column it runs, and out of one it stops. The column may be another board's.
    pub struct MoveCard {
        pub card: CardId,
        pub column: ColumnId,
        pub lane: Option<LaneId>,
        /// Without one, it goes last.
        pub before: Option<CardId>,
    }

    pub struct CommentOnCard {
        pub card: CardId,
        pub text: String,
    }

    /// Refused while it has work that is not merged: discard that first.
    pub struct DeleteCard {
        pub card: CardId,
    }

    /// The cards whose number, title, body, labels and comments together hold every word.
    pub struct SearchCards {
        pub project: PathBuf,
        pub query: String,
    }

    /// Starts a card, or lets one go on. Returns once it is queued or blocked.
    pub struct RunCard {
        pub card: CardId,
    }

    /// Returns when it has stopped. Its work is kept.
    pub struct StopCard {
        pub card: CardId,
    }

    /// Keeps the remarks as comments, and runs the card again with them.
    pub struct SendCardBack {
        pub card: CardId,
        pub text: String,
        pub lines: Vec<LineComment>,
    }

    pub struct GetCardDiff {
        pub card: CardId,
    }

    pub struct MergeCard {
        pub card: CardId,
        /// Lands it even though its gate fails.
        pub override_gate: bool,
    }

    /// Hands a conflict to the card's agent.
    pub struct ResolveCardConflict {
        pub card: CardId,
    }

    /// Pushes the card's branch, and gives the pull request's URL.
    pub struct OpenPullRequest {
        pub card: CardId,
    }

    /// Starts the card's own dev server, shows it in the panel, and gives the URL that other
    /// programs reach it at.
    pub struct PreviewCard {
        pub card: CardId,
    }

    /// Starts the card's own dev server, and opens its page in the card's browser, which
    /// `Topic::CardPage` follows. The panel stays as it is.
    pub struct OpenCardPage {
        pub card: CardId,
    }

    /// What the person does on a card's page outside the panel.
    pub struct CommandCardPage {
        pub card: CardId,
        pub command: BrowserCommand,
    }

    /// Runs a card that has no work yet two to four times, from one commit.
    pub struct StartAttempts {
        pub card: CardId,
        pub attempts: Vec<AttemptChoice>,
    }

    /// The attempt becomes the card, under its own id. Returns when the others are removed.
    pub struct KeepAttempt {
        pub attempt: CardId,
    }

    /// Throws the card's worktree and branch away, or those of all its attempts, and puts it back
    /// in the backlog. For an attempt, it drops that one.
    pub struct DiscardCardWork {
        pub card: CardId,
    }

    pub struct Rehearse {
        pub project: PathBuf,
        /// Without one, the cards of every board.
        pub board: Option<BoardId>,
    }
}
