//! A Piper voice: an ONNX model from phonemes to sound.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use rodio::SampleRate;
use rten::{Model, Value};
use serde::Deserialize;

use super::Downloads;
use super::phonemes::{check_phonemiser, phonemes_of};
use crate::audio::Clip;
use crate::error::{broken_model, model_failed};
use crate::{Result, VoiceError, catch_blocking};

const REPOSITORY: &str = "rhasspy/piper-voices";
const START: char = '^';
const GAP: char = '_';
const END: char = '$';
/// Random variation in sound and rhythm slurs a word now and then, and not the same one twice.
const NO_NOISE: f32 = 0.0;
/// Each piece is followed by a pause of one second divided by this.
const PAUSES_A_SECOND: usize = 8;

pub struct Piper {
    model: Model,
    manifest: VoiceManifest,
}

/// The JSON file beside the model.
#[derive(Deserialize)]
struct VoiceManifest {
    audio: Audio,
    espeak: Espeak,
    inference: Inference,
    phoneme_id_map: HashMap<String, Vec<i32>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: SampleRate,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    length_scale: f32,
}

impl Piper {
    pub(super) async fn load(voice: &str, downloads: &Downloads) -> Result<Self> {
        let file = file_of(voice).ok_or_else(|| VoiceError::UnknownVoice(voice.to_owned()))?;
        check_phonemiser().await?;
        let name = format!("the voice {voice}");
        let manifest = downloads.fetch(&name, REPOSITORY, &format!("{file}.json")).await?;
        let model = downloads.fetch(&name, REPOSITORY, &file).await?;
        catch_blocking(move || {
            let text = std::fs::read(&manifest).map_err(broken_model(&manifest))?;
            Ok(Self {
                manifest: serde_json::from_slice(&text).map_err(broken_model(&manifest))?,
                model: Model::load_file(&model).map_err(broken_model(&model))?,
            })
        })
        .await
    }

    pub async fn synthesise(self: Arc<Self>, text: &str) -> Result<Clip> {
        let phonemes = phonemes_of(text, &self.manifest.espeak.voice).await?;
        catch_blocking(move || {
            let rate = self.manifest.audio.sample_rate;
            let mut samples = self.run(self.ids_of(&phonemes)).map_err(model_failed)?;
            samples.resize(samples.len() + rate.get() as usize / PAUSES_A_SECOND, 0.0);
            Ok(Clip { samples, rate })
        })
        .await
    }

    fn ids_of(&self, phonemes: &str) -> Vec<i32> {
        let ids = |symbol: char| self.manifest.phoneme_id_map.get(&symbol.to_string());
        let known = [START].into_iter().chain(phonemes.chars()).filter(|&it| ids(it).is_some());
        let spaced = known.flat_map(|symbol| [symbol, GAP]).chain([END]);
        spaced.filter_map(ids).flatten().copied().collect()
    }

    fn run(&self, ids: Vec<i32>) -> std::result::Result<Vec<f32>, Box<dyn Error>> {
        let scales = vec![NO_NOISE, self.manifest.inference.length_scale, NO_NOISE];
        let values = [
            ("input_lengths", Value::from_shape([1], vec![ids.len() as i32])?),
            ("input", Value::from_shape([1, ids.len()], ids)?),
            ("scales", Value::from_shape([3], scales)?),
            // Only a model of several speakers has this input.
            ("sid", Value::from_shape([1], vec![0])?),
        ];
        let inputs = values
            .into_iter()
            .filter_map(|(name, value)| Some((self.model.find_node(name)?, value.into())));
        let [sound] = self.model.run_n(inputs.collect(), [self.model.node_id("output")?], None)?;
        Ok(sound.into_shape_vec::<f32, 4>()?.1)
    }
}

/// `en_US-ljspeech-medium` lies in `en/en_US/ljspeech/medium`.
fn file_of(voice: &str) -> Option<String> {
    let [locale, speaker, quality] = voice.split('-').collect::<Vec<_>>().try_into().ok()?;
    let (language, _) = locale.split_once('_')?;
    Some(format!("{language}/{locale}/{speaker}/{quality}/{voice}.onnx"))
}
