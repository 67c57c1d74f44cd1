//! How soon voice mode hears and speaks, and how well it hears. `scripts/bench-voice` runs it on a
//! virtual microphone and speaker.

mod tap;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_config::VoiceConfig;
use porthole_protocol::{DeviceChoice, VoiceAction, VoiceState, VoiceUpdate};
use porthole_voice::Voice;
use tap::Tap;
use tokio::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Updates = BoxStream<'static, VoiceUpdate>;

const PROMPTS: &str = include_str!("prompts.txt");
/// Whisper hears the default voice and one that Porthole does not speak with.
const SPEAKERS: [&str; 2] = ["en_US-ljspeech-medium", "en_US-john-medium"];
const FIVE_SECONDS: &str =
    "Make the checkout button green and then run all of the tests for the shopping cart again.";
/// As long a list as a project can give, since Whisper reads it before each phrase.
const NAMES: &str = "The code has AddToCart, CartLine, CartPanel, CheckoutForm, OrderSummary, \
    PriceTag, ProductGrid, SearchField, TeaCard, ThemeSwitch, applyDiscount, cartTotal, \
    fetchOrders, formatPrice, loadProducts, parseConfig, removeLine, sendOrder, useCart.";
const RUNS: usize = 7;
const TEXT_TARGET: Duration = Duration::from_millis(1500);
const SOUND_TARGET: Duration = Duration::from_millis(700);
const PATIENCE: Duration = Duration::from_secs(600);

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("said.wav");
    let voice = Voice::default();
    println!("Cores: {}", std::thread::available_parallelism()?);
    let meets_targets = measure_delays(&voice, &file).await?;
    measure_errors(&voice, &file).await?;
    if meets_targets { Ok(()) } else { Err("A median missed its target".into()) }
}

async fn measure_delays(voice: &Voice, file: &Path) -> Result<bool> {
    let config = VoiceConfig::default();
    voice.speech(config.clone()).record(FIVE_SECONDS, file).await?;
    let wav = hound::WavReader::open(file)?;
    let seconds = f64::from(wav.duration()) / f64::from(wav.spec().sample_rate);
    println!("The sentence lasts {seconds:.1} s. Each delay is measured {RUNS} times.");

    let mut updates = voice.watch();
    voice.enter(config, DeviceChoice::default(), None);
    voice.prime(NAMES.to_owned());
    wait_for_state(&mut updates, |state| state.on && !state.preparing).await?;
    let (mut held, mut hands_free, mut first_sound) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        held.push(delay_of_text(voice, &mut updates, file, false).await?);
        hands_free.push(delay_of_text(voice, &mut updates, file, true).await?);
        first_sound.push(delay_of_sound(voice).await?);
    }
    Ok(report("End of speech to text, key held", held, TEXT_TARGET)
        & report("End of speech to text, hands-free", hands_free, TEXT_TARGET)
        & report("Text to first sound", first_sound, SOUND_TARGET))
}

/// From the last sound in the microphone to the words that would be sent.
async fn delay_of_text(
    voice: &Voice,
    updates: &mut Updates,
    file: &Path,
    hands_free: bool,
) -> Result<Duration> {
    let microphone = Tap::open("mouth.monitor").await?;
    voice.act(VoiceAction::Listen { hands_free })?;
    wait_for_state(updates, |state| state.listening).await?;
    Command::new("paplay").args(["--device=mouth", "--latency-msec=50"]).arg(file).status().await?;
    if !hands_free {
        voice.act(VoiceAction::Finish)?;
    }
    let has_words = |update: &VoiceUpdate| match update {
        VoiceUpdate::Heard { words } => !words.is_empty(),
        _ => false,
    };
    wait_for(updates, has_words).await?;
    let heard = Instant::now();
    voice.act(VoiceAction::Cancel)?;
    Ok(heard - microphone.sound()?.end)
}

async fn delay_of_sound(voice: &Voice) -> Result<Duration> {
    let speaker = Tap::open("speaker.monitor").await?;
    let asked = Instant::now();
    voice.say(VoiceConfig::default(), FIVE_SECONDS).await?;
    Ok(speaker.sound()?.start - asked)
}

async fn wait_for_state(updates: &mut Updates, holds: fn(&VoiceState) -> bool) -> Result<()> {
    wait_for(updates, |update| matches!(update, VoiceUpdate::State { state } if holds(state))).await
}

async fn wait_for(updates: &mut Updates, is_wanted: impl Fn(&VoiceUpdate) -> bool) -> Result<()> {
    let deadline = tokio::time::Instant::now() + PATIENCE;
    loop {
        match tokio::time::timeout_at(deadline, updates.next()).await?.ok_or("Voice mode ended")? {
            VoiceUpdate::Failed { failure } => return Err(failure.message.into()),
            update if is_wanted(&update) => return Ok(()),
            _ => {}
        }
    }
}

/// Tells whether the median meets the target.
fn report(name: &str, mut delays: Vec<Duration>, target: Duration) -> bool {
    delays.sort();
    let (median, worst) = (delays[RUNS / 2], delays[RUNS - 1]);
    println!("{name}: median {median:.2?}, worst {worst:.2?}, target {target:.2?}");
    median <= target
}

async fn measure_errors(voice: &Voice, file: &Path) -> Result<()> {
    let ear = voice.speech(VoiceConfig::default());
    let mouths = SPEAKERS
        .map(|name| voice.speech(VoiceConfig { voice: name.to_owned(), ..Default::default() }));
    let (mut errors, mut words) = (0, 0);
    for (prompt, mouth) in PROMPTS.lines().zip(mouths.iter().cycle()) {
        mouth.record(prompt, file).await?;
        let transcript = ear.transcribe(file, NAMES).await?;
        let (said, heard) = (words_of(prompt), words_of(&transcript));
        if said != heard {
            println!("  said:  {prompt}\n  heard: {transcript}");
        }
        // Left to infer these types, the compiler overflows on macOS.
        errors += strsim::generic_levenshtein::<Vec<String>, Vec<String>, _, _>(&said, &heard);
        words += said.len();
    }
    println!(
        "Word error rate on {} synthesised prompts: {:.1}% ({errors} of {words} words)",
        PROMPTS.lines().count(),
        100.0 * errors as f64 / words as f64
    );
    Ok(())
}

/// Case and punctuation do not count.
fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
