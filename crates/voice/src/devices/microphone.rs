use std::time::{Duration, Instant};

use porthole_protocol::Millis;
use rodio::Source;
use rodio::microphone::{Input, MicrophoneBuilder, available_inputs};
use tokio::sync::mpsc;

use super::silence_alsa;
use crate::audio::{Frame, INPUT_RATE, MONO, frames};
use crate::{Result, VoiceError};

/// A device that gives nothing for this long is taken to be gone. A Bluetooth headset needs a few
/// seconds to begin.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// A stream that breaks sooner than this, so many times in a row, is not opened again.
const SHORT_LIFE: Duration = Duration::from_secs(1);
const MAX_SHORT_LIVES: u32 = 3;
/// rodio drops what it is handed beyond 100 ms, so the device must hand over less at a time.
const BUFFER_FRAMES: [u32; 2] = [1024, 512];

type Captured = Result<(Frame, Millis)>;

/// Captures on a thread of its own, which ends when this is dropped.
pub struct Microphone(mpsc::UnboundedReceiver<Captured>);

impl Microphone {
    pub fn open(name: Option<String>) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            if let Err(error) = capture(name.as_deref(), &sender) {
                _ = sender.send(Err(error));
            }
        });
        Self(receiver)
    }

    /// The next frame, and when it was heard.
    pub async fn next(&mut self) -> Captured {
        let received = tokio::time::timeout(IDLE_TIMEOUT, self.0.recv()).await;
        received.ok().flatten().unwrap_or(Err(VoiceError::MicrophoneLost))
    }

    /// A frame that was heard already, if there is one.
    pub fn waiting(&mut self) -> Option<(Frame, Millis)> {
        self.0.try_recv().ok()?.ok()
    }
}

pub fn check() -> Result<()> {
    let device = MicrophoneBuilder::new().default_device().map_err(|_| VoiceError::NoMicrophone)?;
    device.default_config().map(drop).map_err(|_| VoiceError::NoMicrophone)
}

/// rodio ends a stream at any error, also an overrun on a busy machine, so it is opened again.
fn capture(name: Option<&str>, listener: &mpsc::UnboundedSender<Captured>) -> Result<()> {
    let _quiet = silence_alsa();
    let mut stream = open_stream(name).ok_or(VoiceError::NoMicrophone)?;
    let mut short_lives = 0;
    loop {
        let opened = Instant::now();
        let (channels, rate) = (stream.channels(), stream.sample_rate());
        for frame in frames(stream, channels, rate) {
            if listener.send(Ok((frame, jiff::Timestamp::now().as_millisecond()))).is_err() {
                return Ok(());
            }
        }
        short_lives = if opened.elapsed() < SHORT_LIFE { short_lives + 1 } else { 0 };
        if short_lives == MAX_SHORT_LIVES {
            return Err(VoiceError::MicrophoneLost);
        }
        stream = open_stream(name).ok_or(VoiceError::MicrophoneLost)?;
    }
}

fn open_stream(name: Option<&str>) -> Option<rodio::microphone::Microphone> {
    let chosen = name.and_then(|name| {
        let named = available_inputs().ok()?.into_iter().filter(|input| input.to_string() == name);
        named.map(Some).find_map(open_device)
    });
    chosen.or_else(|| open_device(None))
}

fn open_device(input: Option<Input>) -> Option<rodio::microphone::Microphone> {
    let builder = MicrophoneBuilder::new();
    let device = match input {
        Some(input) => builder.device(input),
        None => builder.default_device(),
    };
    let usual = device.ok()?.default_config().ok()?;
    let fitted = usual
        .prefer_sample_rates([INPUT_RATE])
        .prefer_channel_counts([MONO])
        .prefer_buffer_sizes(BUFFER_FRAMES);
    fitted.open_stream().or_else(|_| usual.open_stream()).ok()
}
