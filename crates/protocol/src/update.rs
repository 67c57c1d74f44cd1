use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BrowserUpdate, CallId, Failure, InboxItem, Job, Record, SessionId, SessionSummary};

/// What a subscription follows. Each begins with the present state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Topic {
    /// Gives `Inbox`.
    Inbox,
    /// Gives `Sessions`, `Jobs` and `Links`.
    Project { path: PathBuf },
    /// Gives `Jobs`, for the workspace that the session works in.
    Jobs { session: SessionId },
    /// Gives `Records` (the first holds all that is stored, and may be empty) and `Live`.
    Session { id: SessionId },
    /// As `Session`, but from the start it gives only the newest records, after the start of the
    /// turn that they begin in. `session.page` gives those that it leaves out.
    SessionEnd { id: SessionId },
    /// Gives `Board`, for all of a project's boards.
    Board { project: PathBuf },
    /// Gives `Posts`.
    Channels { project: PathBuf },
    /// Gives `Routines`.
    Routines { project: PathBuf },
    /// Gives `Bisect`.
    Bisect { project: PathBuf },
    /// Gives `Terminals`.
    Terminals { project: PathBuf },
    /// Gives `TerminalOutput`, as fast as the viewer acknowledges it.
    Terminal { id: crate::TerminalId, viewer: String },
    /// Gives `Browser`.
    Browser,
    /// Gives `Browser` and `Frame`, of a card's own browser.
    CardPage { card: crate::CardId },
    /// Gives `Voice`.
    Voice,
    /// Gives `Desktop`.
    Desktop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Update {
    Inbox {
        items: Vec<InboxItem>,
        blockers: Vec<crate::Post>,
    },
    /// The newest of all channels, the oldest first.
    Posts {
        posts: Vec<crate::Post>,
    },
    Routines {
        routines: Vec<crate::RoutineSummary>,
    },
    /// The replays of the bisect that runs, if one does.
    Bisect {
        trials: Vec<crate::BisectTrial>,
    },
    /// The newest first.
    Sessions {
        sessions: Vec<SessionSummary>,
    },
    Jobs {
        jobs: Vec<Job>,
        /// A service that is not listed is stopped.
        services: Vec<crate::ServiceStatus>,
    },
    Terminals {
        tabs: Vec<crate::TerminalTab>,
    },
    TerminalOutput {
        output: crate::TerminalOutput,
    },
    Links {
        links: Vec<crate::Link>,
    },
    Records {
        records: Vec<Record>,
    },
    Live {
        live: Live,
    },
    Board {
        update: crate::BoardUpdate,
    },
    Browser {
        update: BrowserUpdate,
    },
    Frame {
        header: crate::FrameHeader,
        /// In base64.
        jpeg: String,
    },
    Voice {
        update: crate::VoiceUpdate,
    },
    Desktop {
        hold: Option<crate::DesktopHold>,
    },
}

/// What a turn is doing between two events. It is never stored, and a slow subscriber may miss
/// some: the next `Replied` or `CallFinished` replaces it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Live {
    Text {
        delta: String,
    },
    Reasoning {
        delta: String,
    },
    /// The model has begun to write a call's arguments.
    WritingCall {
        tool: String,
    },
    /// A model is writing the summary for a compaction.
    Summarising,
    /// The request failed and is sent again. What streamed of its reply is void.
    Retrying {
        attempt: u32,
        wait_ms: u64,
        reason: String,
    },
    Output {
        call: CallId,
        delta: String,
    },
    GateOutput {
        delta: String,
    },
    /// The log cannot be written, as on a full disk, so the turn is over with no `TurnEnded`.
    Aborted {
        failure: Failure,
    },
}
