//! With the real default models, which the first run downloads.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri};
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use parking_lot::Mutex;
use porthole_config::{VoiceConfig, VoiceEndpoint};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::audio::{INPUT_RATE, read_wav};
use crate::phrases::Phrases;
use crate::{Speech, Voice, VoiceError};

const RATE: u32 = INPUT_RATE.get();
const PLAIN: WavSpec = WavSpec {
    channels: 1,
    sample_rate: RATE,
    bits_per_sample: 16,
    sample_format: SampleFormat::Int,
};
const KEY: &str = "tea-key-123";

fn speech(config: VoiceConfig) -> Speech {
    Voice::default().speech(config)
}

/// The sound is in the last channel alone, as some microphones give it.
fn write_wav(folder: &TempDir, spec: WavSpec, samples: impl Iterator<Item = f32>) -> PathBuf {
    let file = folder.path().join("récit.WAV");
    let mut writer = WavWriter::create(&file, spec).unwrap();
    let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1) - 1.0;
    let instants = samples.flat_map(|sample| (1..spec.channels).map(|_| 0.0).chain([sample]));
    for sample in instants {
        match spec.sample_format {
            SampleFormat::Float => writer.write_sample(sample).unwrap(),
            SampleFormat::Int => writer.write_sample((sample * full_scale) as i32).unwrap(),
        }
    }
    writer.finalize().unwrap();
    file
}

/// espeak-ng's own voice is the same each time, and needs no model.
fn robot_says(folder: &TempDir, text: &str) -> PathBuf {
    let file = folder.path().join("robot.wav");
    let status = std::process::Command::new("espeak-ng").arg("-w").arg(&file).arg(text).status();
    assert!(status.expect("espeak-ng is installed").success());
    file
}

fn phrases_in(file: &Path) -> usize {
    Phrases::all_in(read_wav(file).unwrap()).len()
}

fn hiss() -> impl Iterator<Item = f32> {
    let next = |seed: &u32| Some(seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(Some(1), next).map(|seed| seed as f32 / u32::MAX as f32 - 0.5)
}

fn tone(hertz: f32) -> impl Iterator<Item = f32> {
    (0..).map(move |index| 0.3 * (TAU * hertz * index as f32 / RATE as f32).sin())
}

#[tokio::test]
async fn it_hears_the_prose_that_it_said() {
    let (folder, speech) = (TempDir::new().unwrap(), speech(VoiceConfig::default()));
    let file = folder.path().join("said.wav");
    let text = "Please make the button green and run the tests.\n\n```\nbanana\n```";
    speech.record(text, &file).await.unwrap();

    let plain = speech.transcribe(&file, "").await.unwrap().to_lowercase();
    assert!(plain.contains("run the test") && !plain.contains("banana"), "{plain}");
}

#[tokio::test]
async fn names_are_spelled_as_the_project_does() {
    let (folder, speech) = (TempDir::new().unwrap(), speech(VoiceConfig::default()));
    let file = robot_says(&folder, "Please rename format price and run the tests.");
    let plain = speech.transcribe(&file, "").await.unwrap();
    let primed = speech.transcribe(&file, "The code has formatPrice, TeaCard.").await.unwrap();
    assert!(primed.contains("formatPrice") && !plain.contains("formatPrice"), "{plain} {primed}");
}

#[tokio::test]
async fn no_words_are_invented_for_noises_that_come_and_go_as_speech_does() {
    let (folder, speech) = (TempDir::new().unwrap(), speech(VoiceConfig::default()));
    let beeps = tone(440.0).enumerate().map(|(at, it)| if at % 8000 < 4000 { it } else { 0.0 });
    let rumble = hiss().scan(0.0, |level, sample| {
        *level = 0.98 * *level + sample / 10.0;
        Some(*level)
    });
    let wind = rumble.zip(tone(0.8)).map(|(sample, gust)| sample * (0.5 + 1.5 * gust));
    let noises: [Box<dyn Iterator<Item = f32>>; 2] = [Box::new(beeps), Box::new(wind)];
    for noise in noises {
        let file = write_wav(&folder, PLAIN, noise.take(4 * RATE as usize));
        assert_eq!(speech.transcribe(&file, "The code has cartTotal.").await.unwrap(), "");
    }
}

#[test]
fn silence_and_steady_noise_are_no_speech() {
    let folder = TempDir::new().unwrap();
    let sounds: [(&str, Box<dyn Iterator<Item = f32>>); 5] = [
        ("silence", Box::new(std::iter::repeat(0.0))),
        ("hiss", Box::new(hiss())),
        ("faint hiss", Box::new(hiss().map(|sample| sample / 100.0))),
        ("hum", Box::new(tone(120.0))),
        ("tone", Box::new(tone(440.0))),
    ];
    for (name, sound) in sounds {
        let file = write_wav(&folder, PLAIN, sound.take(3 * RATE as usize));
        assert_eq!(phrases_in(&file), 0, "{name}");
    }
}

#[test]
fn speech_is_found_in_any_usual_wav_file_and_cut_at_its_pauses() {
    let folder = TempDir::new().unwrap();
    let mut reader = WavReader::open(robot_says(&folder, "Run the tests")).unwrap();
    let sample_rate = reader.spec().sample_rate;
    let said = reader.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0);
    let with_pause: Vec<f32> = said.chain(vec![0.0; sample_rate as usize]).collect();
    for (channels, bits_per_sample, sample_format) in
        [(1, 8, SampleFormat::Int), (2, 24, SampleFormat::Int), (2, 32, SampleFormat::Float)]
    {
        let spec = WavSpec { channels, sample_rate, bits_per_sample, sample_format };
        let file = write_wav(&folder, spec, with_pause.repeat(2).into_iter());
        assert_eq!(phrases_in(&file), 2, "{spec:?}");
    }
}

#[tokio::test]
async fn an_hour_long_recording_and_other_files_are_refused() {
    let (folder, speech) = (TempDir::new().unwrap(), speech(VoiceConfig::default()));
    let file = write_wav(&folder, PLAIN, std::iter::empty());
    let (mut header, size) = (std::fs::read(&file).unwrap(), 3600 * 2 * RATE);
    header.splice(header.len() - 4.., size.to_le_bytes());
    std::fs::write(&file, &header).unwrap();
    let sparse = std::fs::File::options().write(true).open(&file).unwrap();
    sparse.set_len(header.len() as u64 + u64::from(size)).unwrap();
    let error = speech.transcribe(&file, "").await.unwrap_err();
    assert!(matches!(error, VoiceError::TooLong { minutes: 60, .. }), "{error}");

    std::fs::write(&file, "ID3 and then an MP3").unwrap();
    for path in [&file, folder.path(), &folder.path().join("absent.wav")] {
        let error = speech.transcribe(path, "").await.unwrap_err();
        assert!(matches!(error, VoiceError::UnreadableWav { .. }), "{error}");
    }
}

/// A speech service that keeps the bodies of its requests, and repeats a key that it refuses.
async fn service(key: &str) -> (Speech, Arc<Mutex<Vec<Bytes>>>) {
    let bodies = Arc::new(Mutex::new(Vec::new()));
    let kept = Arc::clone(&bodies);
    let answer = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
        kept.lock().push(body);
        let given = headers["authorization"].to_str().unwrap();
        match uri.path() {
            _ if given != format!("Bearer {KEY}") => (StatusCode::UNAUTHORIZED, given.into()),
            "/v1/audio/speech" => (StatusCode::OK, vec![0, 1, 0, 2]),
            "/v1/audio/transcriptions" => (StatusCode::OK, br#"{"text": " Run it."}"#.into()),
            _ => (StatusCode::NOT_FOUND, Vec::new()),
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base_url = format!("http://{}/v1/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    let endpoint = VoiceEndpoint { base_url, api_key: Some(key.into()), ..Default::default() };
    (speech(VoiceConfig { endpoint: Some(endpoint), ..Default::default() }), bodies)
}

#[tokio::test]
async fn a_service_hears_and_speaks_in_place_of_the_models() {
    let (folder, (speech, bodies)) = (TempDir::new().unwrap(), service(KEY).await);
    let file = robot_says(&folder, "Run the tests");
    assert_eq!(speech.transcribe(&file, "cartTotal").await.unwrap(), "Run it.");
    speech.record("**Done.**", &file).await.unwrap();

    let bodies = bodies.lock();
    let form = String::from_utf8_lossy(&bodies[0]);
    for part in
        ["\"model\"\r\n\r\nwhisper-1\r\n", "\"prompt\"\r\n\r\ncartTotal\r\n", "\r\n\r\nRIFF"]
    {
        assert!(form.contains(part), "{part:?}");
    }
    assert_eq!(
        serde_json::from_slice::<Value>(&bodies[1]).unwrap(),
        json!({ "model": "tts-1", "voice": "alloy", "input": "Done.", "response_format": "pcm" })
    );
    let reader = WavReader::open(&file).unwrap();
    assert_eq!((reader.spec().sample_rate, reader.duration()), (24_000, 2));
}

#[tokio::test]
async fn a_refusal_by_the_service_is_told_without_the_key() {
    let (folder, (speech, _)) = (TempDir::new().unwrap(), service("wrong-key").await);
    let error = speech.record("Done.", &folder.path().join("out.wav")).await.unwrap_err();
    let message = error.to_string();
    assert!(message.contains("401") && !message.contains("wrong-key"), "{message}");
}
