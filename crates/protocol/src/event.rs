use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Answer, Ask, AskId, CallId, Changes, Content, Failure, GateRun, Label, LoopRun, Millis, Mode,
    ModelRef, Note, Preset, Prompt, Reply, Seq, SessionId, Todo, UndoScope, Usage, View,
};

/// An event with its place in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub seq: Seq,
    pub at: Millis,
    pub event: Event,
}

/// One thing that happened in a session. The transcript and the model's context are folds over
/// these. A turn is named by the `seq` of its `TurnStarted`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Event {
    /// Delivers the prompts that are still queued, then its own.
    TurnStarted {
        prompt: Prompt,
        agent: String,
        model: ModelRef,
        preset: Preset,
        /// The model's window in tokens.
        context: u32,
        /// The variant that the user chose, if any.
        #[serde(default)]
        #[ts(optional = nullable)]
        variant: Option<String>,
        #[serde(default)]
        mode: Mode,
    },
    /// The user typed during a turn.
    PromptQueued {
        prompt: Prompt,
        /// The mode that the prompt was sent in. It holds from the turn's next call.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        mode: Option<Mode>,
    },
    /// The user took back the `PromptQueued` whose `seq` is `queued`, before any model read it.
    PromptWithdrawn {
        queued: Seq,
    },
    /// The queued prompts enter the model's context here.
    PromptsDelivered,
    Replied {
        reply: Reply,
        /// In US dollars, where the model's price is known.
        cost: Option<f64>,
    },
    /// A guest was sent what it had not seen, in a session that a later turn may resume.
    GuestPrompted {
        session: crate::GuestSession,
    },
    /// Something that the user should know about the turn. No model is told.
    Noticed {
        text: String,
    },
    /// A stream rule stopped a reply, of which nothing is kept. The model gets the guidance.
    RuleBroken {
        rule: String,
        found: String,
        guidance: String,
    },
    /// The outputs and images from before the newest `kept` replies leave the model's context.
    Pruned {
        kept: u32,
        /// Where this is set, only images leave, and this many of the newest stay.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        kept_images: Option<u32>,
        /// The tokens of a request, as estimated.
        before: u32,
        after: u32,
    },
    /// A summary takes the place of all before the newest `kept` replies.
    Compacted {
        kept: u32,
        /// The byte budget for the user's messages and loaded instructions, which are kept word for
        /// word.
        #[serde(rename = "keepsakeBytes")]
        pinned_bytes: u32,
        summary: String,
        before: u32,
        after: u32,
        /// What the summary took to write.
        usage: Usage,
        cost: Option<f64>,
    },
    Asked {
        id: AskId,
        call: CallId,
        ask: Ask,
    },
    /// An ask that is never answered ends with its call.
    Answered {
        id: AskId,
        answer: Answer,
    },
    /// A call made another, whose events follow like any call's. The model gets only the parent's.
    CallNested {
        call: CallId,
        parent: CallId,
        tool: String,
    },
    /// The call's work is in a session of its own.
    SubagentStarted {
        call: CallId,
        session: SessionId,
        agent: String,
        color: Option<String>,
    },
    /// What all of the subagent's replies took.
    SubagentEnded {
        call: CallId,
        usage: Usage,
        cost: Option<f64>,
        #[serde(default)]
        #[ts(optional = nullable)]
        steps: Option<u32>,
    },
    /// The result of a call that ran in the background enters the model's context here.
    Reported {
        text: String,
    },
    /// Absent for a call that was malformed or refused.
    CallStarted {
        call: CallId,
        tool: String,
        label: Label,
        preview: Option<View>,
    },
    CallFinished {
        call: CallId,
        result: Box<CallResult>,
    },
    /// The model said that it is done.
    GateStarted {
        command: String,
        /// It is a `Stop` hook of Claude Code's, and not the gate itself.
        #[serde(default, rename = "isHook", skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        is_hook: bool,
    },
    /// A failure goes back to the model.
    GateFinished {
        run: Box<GateRun>,
        changes: Changes,
    },
    /// The model said that it is done, and the gate has passed.
    ProofsStarted {
        names: Vec<String>,
    },
    ProofsFinished {
        reports: Vec<crate::ProofReport>,
    },
    TurnEnded {
        outcome: Outcome,
    },
    /// Follows a turn's end, when a replay of the app's pages has something to tell.
    SideEffectsChecked {
        found: Vec<crate::SideEffect>,
        /// The summaries of earlier ones that the turn took back.
        gone: Vec<String>,
    },
    /// Undoes `turn` and all later turns. `changes` is what that did to files.
    Undone {
        turn: Seq,
        scope: UndoScope,
        changes: Changes,
    },
    /// Reverses the `Undone` event whose `seq` is `undo`.
    Redone {
        undo: Seq,
        changes: Changes,
    },
    /// The user reverted the session's changes to one file.
    FileReverted {
        path: PathBuf,
        changes: Changes,
    },
    /// Recorded before an undo or a revert, which may then take these back too.
    LateChangesFound {
        found: Vec<crate::LateChange>,
    },
    /// The user brought back what an undo or a revert had displaced. It is theirs from here on.
    FilesRestored {
        changes: Changes,
    },
}

impl Event {
    /// The tokens and US dollars of the model requests that the event records.
    pub fn spending(&self) -> Option<(Usage, Option<f64>)> {
        match self {
            Self::Replied { reply, cost } => Some((reply.usage, *cost)),
            Self::Compacted { usage, cost, .. } | Self::SubagentEnded { usage, cost, .. } => {
                Some((*usage, *cost))
            }
            Self::CallFinished { result, .. } => result.effects.iter().find_map(|it| match it {
                Effect::Spent { usage, cost } => Some((*usage, *cost)),
                _ => None,
            }),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallResult {
    pub tool: String,
    pub status: CallStatus,
    pub label: Label,
    /// What the model is told.
    pub content: Vec<Content>,
    pub view: Option<View>,
    pub note: Option<Note>,
    pub effects: Vec<Effect>,
    pub changes: Changes,
}

impl CallResult {
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|content| match content {
            Content::Text { text } => Some(text.as_str()),
            Content::Image { .. } => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Done,
    Failed,
    Refused,
    /// Stopped by the user, or cut off by a crash.
    Interrupted,
}

/// What a call changes about its session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Effect {
    /// The model now knows the file's content, which has this hash.
    Seen {
        path: PathBuf,
        hash: String,
    },
    Todos {
        todos: Vec<Todo>,
    },
    /// Deferred tools that are offered from now on.
    ToolsLoaded {
        names: Vec<String>,
    },
    /// The result holds these instructions, which have to outlive pruning and compaction.
    Instructed {
        text: String,
    },
    /// Another model takes over: for the rest of the turn, or with `lasting` of the session.
    Switched {
        model: ModelRef,
        /// The model's context window in tokens.
        context: u32,
        lasting: bool,
    },
    /// The proof joins the session's gate.
    ProofSaved {
        name: String,
    },
    ModeChanged {
        mode: Mode,
    },
    /// The session works in another folder from now on.
    WorkspaceChanged,
    /// The project's settings have changed, so the turn reads them again.
    SettingsChanged,
    /// The session is at another step of its loop, or the loop is over.
    Loop {
        run: LoopRun,
    },
    /// The call made a request to a model.
    Spent {
        usage: Usage,
        cost: Option<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Outcome {
    Done,
    Stopped,
    /// Porthole ended while the turn ran.
    Interrupted,
    Failed {
        failure: Failure,
    },
}
