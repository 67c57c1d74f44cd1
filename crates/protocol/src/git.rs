//! What Changes shows of the files, of git and of a pull request, and the requests about them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{CardId, ChangeKind, FileChange, FileDiff, ModelRef, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeScope {
    Turn,
    Chat,
    Uncommitted,
    Branch,
}

/// The two versions of a file that a diff compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// The file without what the last turn did, and the file now.
    Turn,
    Chat,
    /// The index and the working tree.
    Unstaged,
    /// `HEAD` and the index.
    Staged,
    /// `HEAD` and a file that is unmerged.
    Conflict,
    /// The commit at which the branch left its base, and the working tree.
    Branch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    /// Relative to the project, or absolute outside it.
    pub path: String,
    pub renamed_from: Option<String>,
    pub kind: ChangeKind,
    pub comparison: Comparison,
    /// The lines added and removed, where they were counted.
    pub lines: Option<(u32, u32)>,
    pub is_untracked: bool,
    /// By its name, it holds secrets.
    pub is_secret: bool,
    /// Changes when the diff may have.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewDiff {
    pub diff: FileDiff,
    /// An id for each of the first hunks. One without can only be handled with its whole file.
    pub hunk_ids: Vec<String>,
    /// What changed besides the lines, such as the mode.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GitState {
    /// Tells this checkout from the project's other ones, on any machine.
    pub checkout: String,
    /// None where `HEAD` is detached.
    pub branch: Option<String>,
    /// None before the first commit.
    pub head: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    pub has_remote: bool,
    /// The branch that this one is compared with, unless the user chooses another.
    pub base: Option<String>,
    pub operation: Option<GitOperation>,
    pub staged: u32,
    /// The part of `staged` that lies outside the project's folder.
    pub staged_elsewhere: u32,
    pub unstaged: u32,
    pub conflicts: u32,
    /// The checkout is a card's or a chat's worktree, which stays on its branch.
    pub is_worktree: bool,
    pub card: Option<CardId>,
}

/// What git has begun, and has stopped in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum GitOperation {
    Merge,
    Rebase,
    CherryPick,
    Revert,
    Am,
}

impl GitOperation {
    /// The git command that continues or aborts it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Am => "am",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GitBranch {
    /// Such as `main`, or `origin/main`.
    pub name: String,
    pub is_remote: bool,
    pub subject: String,
}

/// Work that can take long. A checkout does one at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum GitTask {
    Commit {
        message: String,
    },
    Switch {
        branch: String,
        is_remote: bool,
    },
    CreateBranch {
        name: String,
    },
    Fetch,
    Pull,
    Push,
    /// Goes on with the operation in progress.
    Continue,
    Abort,
    /// Pushes first.
    OpenPullRequest {
        title: String,
        body: String,
        base: Option<String>,
        is_draft: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GitOutcome {
    Done { summary: String },
    Stopped,
    Refused { reason: GitRefusal, message: String, output: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GitRefusal {
    Hook,
    /// The remote has commits that the branch lacks.
    Behind,
    /// The task would change the files under a running turn, and has to be confirmed.
    TurnRunning,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GitProgress {
    pub step: String,
    /// The end of what the step has printed.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProposedMessage {
    pub message: String,
    /// Why no model wrote it.
    pub without_model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequestDraft {
    pub title: String,
    pub body: String,
    pub base: String,
    /// Markdown that is added below the body.
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequestStatus {
    pub number: u64,
    pub url: String,
    pub title: String,
    /// Such as "open", "draft", "approved" or "merged".
    pub state: String,
    /// The commit that the checks are about.
    pub head: String,
    pub checks: Vec<PullRequestCheck>,
    pub comments: Vec<PullRequestComment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequestCheck {
    pub name: String,
    pub state: CheckState,
    pub url: Option<String>,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Failed,
    Pending,
    Passed,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequestComment {
    pub author: String,
    pub body: String,
    /// Relative to the project, for a comment on a file.
    pub path: Option<String>,
    /// None where that line has changed since.
    pub line: Option<u32>,
}

parameters! {
    /// The workspace of a session, or without one the project's own.
    pub struct GitPlace {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        /// The branch to compare with, in place of the default.
        pub base: Option<String>,
    }

    /// Answered with nothing outside a repository.
    pub struct GetGitState {
        pub place: GitPlace,
    }

    pub struct ListChangedFiles {
        pub place: GitPlace,
        pub scope: ChangeScope,
    }

    pub struct GetReviewDiff {
        pub place: GitPlace,
        pub file: ChangedFile,
    }

    /// Stages these files, or only one hunk of a single file. It also marks conflicts as resolved.
    pub struct StageChanges {
        pub place: GitPlace,
        pub paths: Vec<String>,
        pub hunk: Option<String>,
    }

    pub struct UnstageChanges {
        pub place: GitPlace,
        pub paths: Vec<String>,
        pub hunk: Option<String>,
    }

    /// Answered with what it did to files, for [`UndoRevert`].
    pub struct RevertChange {
        pub place: GitPlace,
        pub file: ChangedFile,
        pub hunk: Option<String>,
    }

    pub struct UndoRevert {
        pub place: GitPlace,
        pub reverted: Vec<FileChange>,
    }

    /// The most recently changed first.
    pub struct ListBranches {
        pub place: GitPlace,
    }

    /// For what is staged, or for all that is uncommitted where nothing is.
    pub struct ProposeCommitMessage {
        pub place: GitPlace,
        pub model: Option<ModelRef>,
    }

    pub struct RunGitTask {
        pub place: GitPlace,
        pub task: GitTask,
        /// The user agreed to change the files under a running turn.
        pub confirmed: bool,
    }

    /// Answered with nothing while no task runs.
    pub struct GetGitProgress {
        pub place: GitPlace,
    }

    pub struct StopGitTask {
        pub place: GitPlace,
    }

    pub struct DraftPullRequest {
        pub place: GitPlace,
    }

    /// The pull request of the branch or the card, if there is one.
    pub struct GetPullRequest {
        pub place: GitPlace,
    }

    /// The end of a failed check's log. Only GitHub Actions gives one.
    pub struct GetCheckLog {
        pub place: GitPlace,
        pub url: String,
    }
}
