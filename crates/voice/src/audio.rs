//! Sound as numbers, and as WAV files.

use std::io::Cursor;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use rodio::conversions::SampleRateConverter;
use rodio::{ChannelCount, SampleRate};

use crate::{Result, VoiceError};

/// The sample rate that Whisper and the speech detector take.
pub const INPUT_RATE: SampleRate = NonZero::new(16_000).unwrap();
pub const MONO: ChannelCount = NonZero::<u16>::MIN;
pub const FRAME_SAMPLES: usize = 256;
pub const FRAME_MS: i64 = 16;

pub const MAX_RECORDING_MINUTES: u32 = 30;
const USUAL_RATES: std::ops::RangeInclusive<u32> = 4_000..=384_000;

/// The stretch of sound that is judged to be speech or not.
pub type Frame = [f32; FRAME_SAMPLES];

/// Sound in one channel.
pub struct Clip {
    pub samples: Vec<f32>,
    pub rate: SampleRate,
}

impl Clip {
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.samples.len() as f64 / f64::from(self.rate.get()))
    }

    pub fn to_wav(&self) -> hound::Result<Vec<u8>> {
        let spec = WavSpec {
            channels: MONO.get(),
            sample_rate: self.rate.get(),
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut bytes, spec)?;
        for sample in &self.samples {
            writer.write_sample((sample * f32::from(i16::MAX)) as i16)?;
        }
        writer.finalize()?;
        Ok(bytes.into_inner())
    }
}

/// Mixes interleaved channels into one, at the recognition sample rate.
pub fn frames(
    mut interleaved: impl Iterator<Item = f32>,
    channels: ChannelCount,
    rate: SampleRate,
) -> impl Iterator<Item = Frame> {
    let mixed = std::iter::from_fn(move || {
        let sum: f32 = (0..channels.get()).map(|_| interleaved.next()).sum::<Option<f32>>()?;
        let mean = sum / f32::from(channels.get());
        Some(if mean.is_finite() { mean.clamp(-1.0, 1.0) } else { 0.0 })
    });
    let mut resampled = SampleRateConverter::new(mixed, rate, INPUT_RATE, MONO);
    std::iter::from_fn(move || {
        let mut frame = [0.0; FRAME_SAMPLES];
        for sample in &mut frame {
            *sample = resampled.next()?;
        }
        Some(frame)
    })
}

/// The root of the mean square.
pub fn loudness(frame: &Frame) -> f32 {
    (frame.iter().map(|sample| sample * sample).sum::<f32>() / FRAME_SAMPLES as f32).sqrt()
}

/// A recording that was cut short gives what it has.
pub fn read_wav(path: &Path) -> Result<impl Iterator<Item = Frame> + use<>> {
    let unreadable =
        |cause: &str| VoiceError::UnreadableWav { path: path.to_owned(), cause: cause.to_owned() };
    let metadata = path.metadata().map_err(|error| unreadable(&error.to_string()))?;
    if !metadata.is_file() {
        return Err(unreadable("it is not a plain file"));
    }
    let reader = WavReader::open(path).map_err(|error| unreadable(&error.to_string()))?;
    let spec = reader.spec();
    let rate = NonZero::new(spec.sample_rate).filter(|rate| USUAL_RATES.contains(&rate.get()));
    let (Some(channels), Some(rate)) = (NonZero::new(spec.channels), rate) else {
        return Err(unreadable("its sample rate is not one for speech"));
    };

    // A program that wrote to a pipe could not know the length, and gave the largest.
    let bytes_per_instant = u64::from(spec.channels) * u64::from(spec.bits_per_sample.div_ceil(8));
    let instants = u64::from(reader.duration()).min(metadata.len() / bytes_per_instant.max(1));
    let minutes = instants.div_ceil(60 * u64::from(rate.get())) as u32;
    if minutes > MAX_RECORDING_MINUTES {
        return Err(VoiceError::TooLong { minutes, limit: MAX_RECORDING_MINUTES });
    }

    let samples: Box<dyn Iterator<Item = f32>> = match (spec.sample_format, spec.bits_per_sample) {
        (SampleFormat::Float, 32) => Box::new(reader.into_samples().map_while(|read| read.ok())),
        (SampleFormat::Int, bits @ (8 | 16 | 24 | 32)) => {
            let full_scale = 2f32.powi(i32::from(bits) - 1);
            let whole = reader.into_samples::<i32>().map_while(|read| read.ok());
            Box::new(whole.map(move |sample| sample as f32 / full_scale))
        }
        (_, bits) => return Err(unreadable(&format!("its samples have {bits} bits"))),
    };
    Ok(frames(samples, channels, rate))
}
