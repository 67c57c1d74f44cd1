//! What becomes of a card that runs. Porthole records all of it; a model can write none.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Clash, GateRun, Image, Millis, Prompt, SessionId, TurnOptions, Usage};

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
    /// The newest commit that Porthole made on its branch.
    pub commit: Option<String>,
    pub port: Option<u16>,
    /// The address of its own dev server, while that runs.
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
    /// How long its finished runs took, without the time in the queue.
    pub worked: Millis,
    /// The letter of the attempt that this work began as.
    pub attempt_letter: Option<String>,
    /// What its agent is told when it next gets its turn.
    pub feedback: Option<Prompt>,
    /// The mode, preset and read-only agent that came with a prompt in its chat. They hold until
    /// that prompt is answered.
    pub chat_choices: Option<TurnOptions>,
    /// The hash of the title, body and scope that its agent was last given.
    pub brief_hash: Option<String>,
    /// What the last rehearsal found. Its agent is told at the next run.
    pub clashes: Vec<Clash>,
    /// The check that refused its last merge. Its agent is told at the next run.
    pub merge_failure: Option<String>,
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
    /// Its attempts do the work, until one is kept.
    Attempts,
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
    /// The card's gate at that time, empty for none. Evidence of 0.1.0 lacks it.
    pub configured_gate: Option<String>,
    pub outdated: Option<Outdated>,
    pub gate: Option<GateRun>,
    pub proofs: Vec<crate::ProofReport>,
    /// The page that was looked at. Without one, the pictures and the two lists say nothing.
    pub page: Option<String>,
    /// The page opened before the card's work, and failed to after it.
    pub is_page_lost: bool,
    pub before: Option<Image>,
    pub after: Option<Image>,
    pub regions: Vec<crate::ChangedRegion>,
    /// The errors that the page did not have before.
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
    pub side_effects: Vec<crate::SideEffect>,
    /// What could not be collected, and why.
    pub notes: Vec<String>,
    /// The agent's final message: the one part that is a claim.
    pub summary: String,
}

/// Why evidence no longer describes its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outdated {
    RanAgain,
    FilesChanged,
    GateChanged,
    Conflict,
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
    /// The proofs that fail, or could not run.
    Unproved {
        proofs: Vec<crate::ProofReport>,
    },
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
            Self::Attempts => "in several attempts",
            Self::Done => "merged",
        })
    }
}

impl fmt::Display for Outdated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RanAgain => "the card has run again since",
            Self::FilesChanged => "the card's files have changed since",
            Self::GateChanged => "the card's gate has changed since",
            Self::Conflict => "the card conflicts with its target branch",
        })
    }
}
