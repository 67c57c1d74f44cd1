//! Requests about sessions, their turns and their changes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{Answer, AskId, Preset, Prompt, Seq, SessionId, TurnOptions, UndoScope};

parameters! {
    pub struct ListSessions {
        pub project: PathBuf,
    }

    pub struct GetRecords {
        pub session: SessionId,
    }

    /// The records from `first` to `last`, both included.
    pub struct GetPage {
        pub session: SessionId,
        pub first: Seq,
        pub last: Seq,
    }

    /// Starts a turn, or steers the one that runs. When it fails, nothing was stored.
    pub struct SendPrompt {
        pub project: PathBuf,
        /// Without one, a session is begun.
        pub session: Option<SessionId>,
        pub prompt: Prompt,
        /// Paths to attach, relative to the project or absolute.
        pub files: Vec<String>,
        pub choices: TurnOptions,
    }

    /// Returns when the turn has ended.
    pub struct StopTurn {
        pub session: SessionId,
    }

    /// Takes back the prompt that was queued at this `seq`. It fails once the agent has read it.
    pub struct WithdrawPrompt {
        pub session: SessionId,
        pub queued: Seq,
    }

    /// Holds the running turn, if there is one, to this preset where that is stricter than its own.
    pub struct TightenPreset {
        pub session: SessionId,
        pub preset: Preset,
    }

    pub struct AnswerAsk {
        pub session: Option<SessionId>,
        pub id: AskId,
        pub answer: Answer,
    }

    pub struct RenameSession {
        pub session: SessionId,
        pub title: String,
    }

    pub struct DeleteSession {
        pub session: SessionId,
    }

    /// All that the session has changed and not taken back.
    pub struct ListChanges {
        pub session: SessionId,
    }

    /// Takes back a turn and those after it; without `turn`, the last one. It leaves the
    /// changes whose author is unknown.
    pub struct Undo {
        pub session: SessionId,
        pub turn: Option<Seq>,
        pub scope: UndoScope,
    }

    /// The changes whose author is unknown, among those that this undo would cover.
    pub struct ListUncertainChanges {
        pub session: SessionId,
        pub turn: Option<Seq>,
        pub scope: UndoScope,
    }

    /// An undo that also takes back the uncertain changes that the user chose.
    pub struct UndoChosen {
        pub session: SessionId,
        pub turn: Option<Seq>,
        pub scope: UndoScope,
        /// The paths as their `FileDiff`s give them.
        pub chosen: Vec<String>,
    }

    /// Lists what undos and reverts displaced, the oldest first.
    pub struct ListDisplaced {
        pub session: SessionId,
    }

    /// Brings back what an undo or a revert displaced, at any later time.
    pub struct RestoreDisplaced {
        pub session: SessionId,
        pub seq: Seq,
        /// Without any, all of its files.
        pub paths: Vec<PathBuf>,
    }

    /// Reverses the newest undo. A new turn ends the chance.
    pub struct Redo {
        pub session: SessionId,
    }

    pub struct RevertFile {
        pub session: SessionId,
        /// The path as its `FileDiff` gives it.
        pub path: String,
    }
}
