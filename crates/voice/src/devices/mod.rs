//! The microphone and the speaker. Each is opened when it is needed and closed afterwards, since
//! headsets come and go.

mod microphone;
mod speaker;

pub use microphone::Microphone;
use porthole_protocol::VoiceDevices;
use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{Device, default_host};
pub use speaker::Speaker;

use crate::{Result, catch_blocking};

/// ALSA lists these plugins as if they were devices.
const NO_DEVICES: [&str; 11] = [
    "default",
    "jack",
    "lavrate",
    "null",
    "oss",
    "samplerate",
    "speex",
    "speexrate",
    "upmix",
    "usbstream",
    "vdownmix",
];

pub async fn list_devices() -> Result<VoiceDevices> {
    catch_blocking(|| {
        let _quiet = silence_alsa();
        let microphones = names_of(default_host().input_devices().into_iter().flatten());
        let speakers = names_of(default_host().output_devices().into_iter().flatten());
        Ok(VoiceDevices { microphones, speakers })
    })
    .await
}

/// Looks for the default microphone and speaker, and records nothing.
pub async fn check_devices() -> Result<()> {
    catch_blocking(|| {
        let _quiet = silence_alsa();
        microphone::check()?;
        speaker::check()
    })
    .await
}

fn names_of(devices: impl Iterator<Item = Device>) -> Vec<String> {
    let mut names: Vec<String> = devices.filter_map(|device| name_of(&device)).collect();
    names.sort();
    names.dedup();
    names
}

fn name_of(device: &Device) -> Option<String> {
    let description = device.description().ok()?;
    let plugin = description.driver().and_then(|driver| driver.split(':').next());
    plugin.is_none_or(|plugin| !NO_DEVICES.contains(&plugin)).then(|| description.name().to_owned())
}

/// ALSA prints a dozen lines for each card that is absent. This holds for one thread.
#[cfg(target_os = "linux")]
fn silence_alsa() -> impl Sized {
    alsa::Output::local_error_handler()
}

#[cfg(not(target_os = "linux"))]
fn silence_alsa() -> impl Sized {}
