//! Requests about voice.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{DeviceChoice, SessionId, VoiceAction};

parameters! {
    /// Turns voice mode on, and is sent again when any of these changes.
    pub struct EnterVoice {
        /// The project whose identifiers prime the recogniser.
        pub project: PathBuf,
        /// The session whose replies and asks are read out, and whose turn "stop" stops.
        pub session: Option<SessionId>,
        pub devices: DeviceChoice,
    }

    pub struct ActOnVoice {
        pub action: VoiceAction,
    }

    pub struct ListVoiceDevices {}

    /// The words in a WAV file.
    pub struct Transcribe {
        pub project: Option<PathBuf>,
        pub file: PathBuf,
    }

    /// Returns when the text has been spoken, or written to the WAV file `out`.
    pub struct Say {
        pub project: Option<PathBuf>,
        pub text: String,
        pub out: Option<PathBuf>,
    }
}
