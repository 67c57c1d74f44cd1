//! What becomes of a card that runs. Porthole records all of it; a model can write none.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CardNumber, GateRun, Image, Millis, Prompt, SessionId, TurnOptions, Usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct CardRun {
    pub status: CardStatus,
    /// One line, such as "Editing Checkout.tsx".
    pub doing: Option<String>,
    pub session: Option<SessionId>,
    /// The name of the workspace that has its worktree. None for this machine.
    pub workspace: Option<String>,
    /// None where it runs in place, and once it is merged.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// The branch that it began from, and lands on.
    pub base_branch: Option<String>,
    pub base_commit: Option<String>,
    /// The newest one that Porthole made on its branch.
    pub commit: Option<String>,
    pub port: Option<u16>,
    /// Of its own dev server, while that runs.
    pub url: Option<String>,
    pub changed: ChangeCounts,
    pub steps: u32,
    /// How many of its agent's todos are done, and how many there are.
    pub todos: Option<(u32, u32)>,
    pub usage: Usage,
    /// In US dollars, where the model's price is known.
    pub cost: Option<f64>,
    /// The part of `steps`, `usage` and `cost` that chats which are now deleted spent.
    pub spent_earlier: Spending,
    /// The names of the proofs that it is held to, whatever becomes of its chat.
    pub proofs: Vec<String>,
    /// When it last began to work.
    pub started: Option<Millis>,
    /// What its agent is told when it next gets its turn.
    pub feedback: Option<Prompt>,
    /// The mode, preset and read-only agent that came with a prompt in its chat. They hold until
    /// that prompt is answered.
    pub chat_choices: Option<TurnOptions>,
    /// Its page before any work was done.
    pub before: Option<PageLook>,
    pub evidence: Option<Evidence>,
    pub pull_request: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub steps: u32,
    pub usage: Usage,
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CardStatus {
    #[default]
    Idle,
    /// It starts when the cards that it comes after are done.
    Blocked,
    Queued,
    SettingUp,
    Working,
    /// Its session has an ask in the inbox.
    Waiting,
    /// The gate runs, or evidence is collected.
    Checking,
    Review,
    Merging,
    Conflict {
        files: Vec<String>,
    },
    Failed {
        message: String,
    },
    OverBudget,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangeCounts {
    pub added: u32,
    pub removed: u32,
    pub files: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Evidence {
    /// None in a folder with no git.
    pub commit: Option<String>,
    pub gate: Option<GateRun>,
    pub proofs: Vec<crate::ProofReport>,
    /// The page that was looked at. Without one, the pictures and the two lists say nothing.
    pub page: Option<String>,
    pub before: Option<Image>,
    pub after: Option<Image>,
    pub regions: Vec<crate::ChangedRegion>,
    /// Those that the page did not have before.
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
    /// What could not be collected, and why.
    pub notes: Vec<String>,
    /// The agent's last words: the one part that is a claim.
    pub summary: String,
}

/// A page as it was just after it had loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageLook {
    pub url: String,
    pub image: Image,
    /// Where it differs from an earlier look.
    #[serde(default)]
    pub regions: Vec<crate::ChangedRegion>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MergeResult {
    /// The commit is None for a card that ran in place.
    Merged {
        commit: Option<String>,
    },
    /// The card is done, and had nothing to merge.
    NoChanges,
    Conflict {
        files: Vec<String>,
    },
    GateFailed {
        gate: GateRun,
    },
    /// Those that fail, or could not run.
    Unproved {
        proofs: Vec<crate::ProofReport>,
    },
}

/// The cards in review, merged one upon the other in a scratch worktree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Rehearsal {
    pub cards: Vec<RehearsedCard>,
    /// All of the project's, replayed on the cards together.
    pub proofs: Vec<crate::ProofReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RehearsedCard {
    pub number: CardNumber,
    pub title: String,
    /// The files that kept it from being merged with those before it.
    pub conflicts: Vec<String>,
    /// Its gate, run on all of the cards together.
    pub gate: Option<GateRun>,
}

impl Rehearsal {
    pub fn passed(&self) -> bool {
        self.cards.iter().all(RehearsedCard::passed) && self.proofs.iter().all(|it| it.passed())
    }
}

impl RehearsedCard {
    pub fn passed(&self) -> bool {
        self.conflicts.is_empty() && self.gate.as_ref().is_none_or(|gate| gate.passed)
    }
}

impl CardStatus {
    /// A process is at work on the card.
    pub fn is_busy(&self) -> bool {
        use CardStatus::{Checking, Merging, SettingUp, Waiting, Working};
        matches!(self, SettingUp | Working | Waiting | Checking | Merging)
    }
}

impl fmt::Display for CardStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Idle => "idle",
            Self::Blocked => "blocked",
            Self::Queued => "queued",
            Self::SettingUp => "setting up",
            Self::Working => "working",
            Self::Waiting => "waiting for you",
            Self::Checking => "checking",
            Self::Review => "ready for review",
            Self::Merging => "merging",
            Self::Conflict { files } => return write!(f, "conflict in {}", files.join(", ")),
            Self::Failed { message } => return write!(f, "failed: {message}"),
            Self::OverBudget => "over budget",
            Self::Done => "merged",
        })
    }
}
