use std::fmt::Display;
use std::path::{Path, PathBuf};

use porthole_hub::HubError;
use porthole_protocol::{ErrorCode, Failure};

#[derive(Debug, thiserror::Error)]
pub enum VoiceError {
    #[error("No microphone can be opened. Plug one in, and allow Porthole to use it")]
    NoMicrophone,
    #[error("The microphone stopped. Plug it in again, or choose another")]
    MicrophoneLost,
    #[error("No speaker can be opened. Plug one in, or write the speech to a file")]
    NoSpeaker,
    #[error("The speaker stopped. Plug it in again, or choose another")]
    SpeakerLost,
    #[error("Voice mode is off. Turn it on first")]
    Off,
    #[error("There is nothing to say: the text has no words outside code and tables")]
    NothingToSay,
    #[error("Speaking needs the espeak-ng program ({0}). Install it with apt or Homebrew")]
    NoPhonemiser(String),
    #[error("{0:?} is no Piper voice. Set voice.voice to a name such as en_US-ljspeech-medium")]
    UnknownVoice(String),
    #[error("Whisper does not know the language {0:?}. Set voice.language to a code such as en")]
    UnknownLanguage(String),
    #[error("Whisper needs a processor with AVX2. Set voice.endpoint to use a service instead")]
    OldProcessor,
    #[error("Listening ended after {0} minutes without a break. Say the rest in another go")]
    NoBreak(u32),
    #[error("{path} cannot be read: {cause}. Give a WAV file; `ffmpeg -i IN out.wav` makes one")]
    UnreadableWav { path: PathBuf, cause: String },
    #[error("The recording lasts {minutes} minutes, and the most is {limit}. Split it up")]
    TooLong { minutes: u32, limit: u32 },
    #[error("{path} cannot be written: {cause}. Check the folder, and the free space")]
    Unwritable { path: PathBuf, cause: String },
    #[error(transparent)]
    Download(#[from] HubError),
    #[error("The model in {path} cannot be loaded ({cause}). Delete it to have it made anew")]
    BrokenModel { path: PathBuf, cause: String },
    #[error("The speech model failed: {0}. Try again")]
    ModelFailed(String),
    #[error("The speech service failed: {0}. Check voice.endpoint in the config")]
    Endpoint(String),
}

impl From<VoiceError> for Failure {
    fn from(error: VoiceError) -> Self {
        use VoiceError::*;
        let code = match error {
            NothingToSay | UnreadableWav { .. } | TooLong { .. } => ErrorCode::BadRequest,
            UnknownVoice(_) | UnknownLanguage(_) => ErrorCode::Config,
            _ => ErrorCode::Voice,
        };
        Self::new(code, error)
    }
}

pub(crate) fn model_failed(cause: impl Display) -> VoiceError {
    VoiceError::ModelFailed(cause.to_string())
}

pub(crate) fn broken_model<E: Display>(path: &Path) -> impl Fn(E) -> VoiceError {
    // The cached file is a symlink, and deleting that would leave the file.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    move |cause| VoiceError::BrokenModel { path: path.clone(), cause: cause.to_string() }
}

pub(crate) fn unwritable<E: Display>(path: &Path) -> impl Fn(E) -> VoiceError {
    move |cause| VoiceError::Unwritable { path: path.to_owned(), cause: cause.to_string() }
}
