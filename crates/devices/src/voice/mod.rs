//! Voice mode. A build without the `voice` feature refuses its requests, and says why.

#[cfg(not(feature = "voice"))]
mod absent;
#[cfg(feature = "voice")]
mod present;

#[cfg(not(feature = "voice"))]
pub use absent::check_sound;
#[cfg(feature = "voice")]
pub use present::check_sound;
