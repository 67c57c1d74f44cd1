use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Failure, Millis};

/// Names as [`VoiceDevices`] lists them. Without one, or when it is gone, the system's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct DeviceChoice {
    pub microphone: Option<String>,
    pub speaker: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct VoiceDevices {
    pub microphones: Vec<String>,
    pub speakers: Vec<String>,
}

/// What the user does in voice mode. Each returns at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum VoiceAction {
    /// Stops the speech and opens the microphone. Hands-free, each pause gives a `heard`.
    Listen { hands_free: bool },
    /// Closes the microphone. What was said since the last `heard` gives one more.
    Finish,
    /// Closes the microphone, and drops what was said.
    Cancel,
    /// Stops the speech, and skips the rest of that reply.
    Hush,
    /// Leaves voice mode. So does the end of the last subscription to it.
    Leave,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct VoiceState {
    pub on: bool,
    /// The models are being downloaded or loaded. What is said meanwhile is heard afterwards.
    pub preparing: bool,
    pub download: Option<VoiceDownload>,
    /// The microphone is open. Hands-free, it is deaf while Porthole speaks.
    pub listening: bool,
    pub hands_free: bool,
    /// The user has finished, and a `heard` is on its way.
    pub transcribing: bool,
    pub speaking: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VoiceDownload {
    pub model: String,
    /// The bytes received so far.
    pub received: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum VoiceUpdate {
    State {
        state: VoiceState,
    },
    /// The microphone's loudness from 0 to 1, about 15 times a second while it is open.
    Level {
        level: f32,
    },
    /// All of the utterance so far. The next `hearing` or `heard` replaces it.
    Hearing {
        words: Vec<SpokenWord>,
    },
    /// A whole utterance, which the UI sends or keeps. No words: nothing was said.
    Heard {
        words: Vec<SpokenWord>,
    },
    /// In place of a `heard`: the user said "stop", and the turn is being stopped.
    HeardStop,
    /// The microphone, the speaker or a model failed. What was heard before is still delivered.
    Failed {
        failure: Failure,
    },
}

/// The words of an utterance, joined by spaces, are its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SpokenWord {
    /// The word with its punctuation.
    pub text: String,
    /// When the word began, on the wall clock, so that a pick can be placed among the words.
    pub at: Millis,
}
