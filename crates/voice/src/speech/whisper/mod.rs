//! OpenAI's Whisper, run by whisper.cpp.

mod ggml;

use parking_lot::Mutex;
use porthole_config::VoiceConfig;
use tokio_util::sync::CancellationToken;
use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperError, WhisperSegment, WhisperState,
};

use super::Downloads;
use crate::audio::INPUT_RATE;
use crate::error::{broken_model, model_failed};
use crate::{Result, VoiceError, catch_blocking};

/// The encoder's cost follows its window, which is 30 s unless it is narrowed. Too narrow a one
/// gives garbage.
const POSITIONS_A_SECOND: usize = 50;
const SPARE_POSITIONS: usize = 192;
const WINDOW_POSITIONS: (usize, usize) = (512, 1500);
/// Nobody speaks faster, so more would be the model repeating itself.
const MAX_TOKENS_A_SECOND: usize = 10;
const MAX_CONTEXT_TOKENS: usize = 200;
const MAX_THREADS: usize = 4;
/// The lowest mean log probability of the tokens. Mumbled speech gave about -0.9, and guesses at a
/// noise -1.6 or less.
const MIN_MEAN_CONFIDENCE: f32 = -1.5;

pub struct Whisper {
    context: WhisperContext,
    /// An abandoned run cannot be stopped in its encoder, and the next must not wait for it.
    idle: Mutex<Vec<WhisperState>>,
    language: String,
}

impl Whisper {
    pub(super) async fn load(config: &VoiceConfig, downloads: &Downloads) -> Result<Self> {
        if !cpu_is_supported() {
            return Err(VoiceError::OldProcessor);
        }
        // A locale such as en-GB names its language first.
        let language = config.language.trim().split(['-', '_']).next().unwrap_or_default();
        let language = language.to_lowercase();
        let is_word = language.chars().all(char::is_alphabetic);
        // Without this, whisper.cpp prints its own log on standard error.
        whisper_rs::install_logging_hooks();
        if language != "auto" && !(is_word && whisper_rs::get_lang_id(&language).is_some()) {
            return Err(VoiceError::UnknownLanguage(language));
        }
        let file = ggml::obtain(config.whisper.name(), downloads).await?;
        catch_blocking(move || {
            let context = WhisperContext::new_with_params(&file, Default::default())
                .map_err(broken_model(&file))?;
            let state = context.create_state().map_err(broken_model(&file))?;
            Ok(Self { context, idle: Mutex::new(vec![state]), language })
        })
        .await
    }

    pub fn transcribe(
        &self,
        samples: &[f32],
        context: &str,
        stop: CancellationToken,
    ) -> Result<String> {
        let context = context.replace('\0', " ");
        // Each token is at least a byte, and a smaller buffer would be overrun.
        let tokens = self.context.tokenize(&context, context.len() + 1).map_err(model_failed)?;
        let mut params = self.params(samples.len());
        params.set_tokens(&tokens[tokens.len().saturating_sub(MAX_CONTEXT_TOKENS)..]);
        // whisper-rs calls its callback through a pointer to exactly this type, whatever it is given.
        let is_stopped: Box<dyn FnMut() -> bool> = Box::new(move || stop.is_cancelled());
        params.set_abort_callback_safe::<_, Box<dyn FnMut() -> bool>>(is_stopped);

        let idle = self.idle.lock().pop();
        let mut state =
            idle.map_or_else(|| self.context.create_state(), Ok).map_err(model_failed)?;
        let transcript = run(&mut state, params, samples);
        self.idle.lock().push(state);
        Ok(words_in(&transcript.map_err(model_failed)?))
    }

    fn params<'tokens>(&self, samples: usize) -> FullParams<'_, 'tokens> {
        let (narrowest, widest) = WINDOW_POSITIONS;
        let rate = INPUT_RATE.get() as usize;
        let window = (samples * POSITIONS_A_SECOND / rate + SPARE_POSITIONS).next_multiple_of(64);
        // Whisper's threads spin while they wait for each other, which is ruinous when one has no
        // core.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);

        let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        params.set_n_threads((cores / 2).clamp(1, MAX_THREADS) as i32);
        params.set_audio_ctx(window.clamp(narrowest, widest) as i32);
        params.set_max_tokens(((samples / rate + 2) * MAX_TOKENS_A_SECOND) as i32);
        params.set_language(Some(&self.language));
        params.set_no_context(true);
        params.set_no_timestamps(true);
        params.set_single_segment(true);
        // If Whisper may write "(music)" for a noise, it does not invent words for it.
        params.set_suppress_nst(false);
        // Trying again at a higher temperature would keep the user waiting.
        params.set_temperature_inc(0.0);
        params
    }
}

fn run(
    state: &mut WhisperState,
    params: FullParams,
    samples: &[f32],
) -> std::result::Result<String, WhisperError> {
    state.full(params, samples)?;
    state.as_iter().filter(is_confident).map(|it| it.to_str_lossy().map(String::from)).collect()
}

fn is_confident(segment: &WhisperSegment) -> bool {
    let tokens = (0..segment.n_tokens()).filter_map(|index| segment.get_token(index));
    let confidence: f32 = tokens.map(|token| token.token_probability().ln()).sum();
    confidence >= MIN_MEAN_CONFIDENCE * segment.n_tokens() as f32
}

/// Leaves out Whisper's notes on other sounds, such as "(chime)", "[MUSIC]" and "*knock*".
fn words_in(transcript: &str) -> String {
    let mut spoken = String::new();
    let mut awaited = None;
    for letter in transcript.chars() {
        match (awaited, letter) {
            (None, '(') => awaited = Some(')'),
            (None, '[') => awaited = Some(']'),
            (None, '*' | '♪') => awaited = Some(letter),
            (None, _) => spoken.push(letter),
            (Some(end), _) => awaited = (letter != end).then_some(end),
        }
    }
    let has_words = spoken.chars().any(char::is_alphanumeric);
    if has_words { spoken.split_whitespace().collect::<Vec<_>>().join(" ") } else { String::new() }
}

/// Whether the processor has the instructions that `.cargo/config.toml` builds whisper.cpp with.
#[cfg(target_arch = "x86_64")]
fn cpu_is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("fma")
}

#[cfg(not(target_arch = "x86_64"))]
fn cpu_is_supported() -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::words_in;

    #[test]
    fn notes_on_other_sounds_are_no_words() {
        assert_eq!(words_in(" [MUSIC] Run it (door slams) again. *cough*"), "Run it again.");
        assert_eq!(words_in(" (engine revving)."), "");
    }
}
