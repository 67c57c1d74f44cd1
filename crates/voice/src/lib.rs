//! Speech recognition and synthesis.
//!
//! `devices` moves sound in and out, `speech` turns sound into words and back, and `mode` joins
//! them into a conversation.

mod audio;
mod devices;
mod error;
mod mode;
mod names;
mod phrases;
mod sentences;
mod speech;
mod status;
#[cfg(test)]
mod tests;
mod tool;

pub use devices::{check_devices, list_devices};
pub use error::VoiceError;
pub use mode::{Conversation, Voice};
pub use names::{DECLARATION, project_names};
use porthole_tool::{Spec, Tool};
pub use speech::{Speech, check_phonemiser};
pub use tool::VoiceUpdateTool;

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[VoiceUpdateTool::SPEC];

type Result<T> = std::result::Result<T, VoiceError>;

/// Runs a model, or waits for a device, off the async threads. A panic in the library becomes
/// an error, so that voice mode can say why it stopped.
async fn catch_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(error::model_failed)?
}
