use std::time::Duration;

use rodio::buffer::SamplesBuffer;
use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{Device, default_host};
use rodio::{DeviceSinkBuilder, MixerDeviceSink, Player};
use tokio::time::{Instant, sleep};

use super::{name_of, silence_alsa};
use crate::audio::{Clip, MONO};
use crate::{Result, VoiceError, catch_blocking};

const POLL: Duration = Duration::from_millis(20);
/// What the device still holds when the player has given it everything.
const DEVICE_DELAY: Duration = Duration::from_millis(300);
/// A device that is this late is taken to be gone.
const MAX_LATENESS: Duration = Duration::from_secs(8);

/// The output device. Dropping it cuts the sound off.
pub struct Speaker {
    player: Player,
    _device: MixerDeviceSink,
    due: Instant,
}

impl Speaker {
    pub async fn open(name: Option<String>) -> Result<Self> {
        catch_blocking(move || {
            let _quiet = silence_alsa();
            let host = default_host();
            let chosen = name.and_then(|name| {
                let devices = host.output_devices().ok()?;
                devices.filter(|device| name_of(device).as_ref() == Some(&name)).find_map(open_sink)
            });
            let device = chosen.or_else(|| open_sink(host.default_output_device()?));
            let device = device.ok_or(VoiceError::NoSpeaker)?;
            Ok(Self {
                player: Player::connect_new(device.mixer()),
                _device: device,
                due: Instant::now(),
            })
        })
        .await
    }

    /// Queues a clip after what is already playing.
    pub fn play(&mut self, clip: Clip) {
        self.due = self.due.max(Instant::now()) + clip.duration();
        self.player.append(SamplesBuffer::new(MONO, clip.rate, clip.samples));
    }

    /// Returns when all has been heard.
    pub async fn finish(&self) -> Result<()> {
        while !self.player.empty() {
            if Instant::now() > self.due + MAX_LATENESS {
                return Err(VoiceError::SpeakerLost);
            }
            sleep(POLL).await;
        }
        sleep(DEVICE_DELAY).await;
        Ok(())
    }
}

pub fn check() -> Result<()> {
    let device = default_host().default_output_device().ok_or(VoiceError::NoSpeaker)?;
    device.default_output_config().map(drop).map_err(|_| VoiceError::NoSpeaker)
}

fn open_sink(device: Device) -> Option<MixerDeviceSink> {
    let builder = DeviceSinkBuilder::from_device(device).ok()?;
    let mut sink = builder.open_sink_or_fallback().ok()?;
    sink.log_on_drop(false);
    Some(sink)
}
