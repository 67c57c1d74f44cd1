//! A service with OpenAI's audio API.

use std::num::NonZero;
use std::time::Duration;

use porthole_config::VoiceEndpoint;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Url};
use rodio::SampleRate;
use serde::Deserialize;
use serde_json::json;

use crate::audio::{Clip, INPUT_RATE};
use crate::{Result, VoiceError};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 16 << 20;
const QUOTED_CHARS: usize = 200;
/// The API's `pcm` is 16 bits, little-endian, in one channel at this rate.
const PCM_RATE: SampleRate = NonZero::new(24_000).unwrap();
const BOUNDARY: &str = "porthole-7f3a9c1e5b8d2f60";

pub async fn transcribe(
    service: &VoiceEndpoint,
    samples: Vec<f32>,
    language: &str,
    context: &str,
) -> Result<String> {
    #[derive(Deserialize)]
    struct Transcript {
        text: String,
    }

    let mut fields = vec![("model", service.transcription_model.as_str()), ("prompt", context)];
    if language != "auto" {
        fields.push(("language", language));
    }
    let wav = Clip { samples, rate: INPUT_RATE }.to_wav().map_err(failed)?;
    let request = post(service, "transcriptions")?
        .header(CONTENT_TYPE, format!("multipart/form-data; boundary={BOUNDARY}"))
        .body(form(&fields, &wav));
    let reply = send(service, request).await?;
    let transcript: Transcript = serde_json::from_slice(&reply).map_err(failed)?;
    Ok(transcript.text.trim().to_owned())
}

pub async fn synthesise(service: &VoiceEndpoint, text: &str) -> Result<Clip> {
    let body = json!({
        "model": service.speech_model,
        "voice": service.voice,
        "input": text,
        "response_format": "pcm",
    });
    let pcm = send(service, post(service, "speech")?.json(&body)).await?;
    let samples = pcm.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
    let samples = samples.map(|sample| f32::from(sample) / f32::from(i16::MAX)).collect();
    Ok(Clip { samples, rate: PCM_RATE })
}

fn form(fields: &[(&str, &str)], wav: &[u8]) -> Vec<u8> {
    let part = format!("--{BOUNDARY}\r\nContent-Disposition: form-data;");
    let mut head = String::new();
    for (name, value) in fields {
        head += &format!("{part} name=\"{name}\"\r\n\r\n{value}\r\n");
    }
    head += &format!("{part} name=\"file\"; filename=\"speech.wav\"\r\n");
    head += "Content-Type: audio/wav\r\n\r\n";
    [head.as_bytes(), wav, format!("\r\n--{BOUNDARY}--\r\n").as_bytes()].concat()
}

fn post(service: &VoiceEndpoint, action: &str) -> Result<RequestBuilder> {
    let base = service.base_url.trim().trim_end_matches('/');
    let url = Url::parse(&format!("{base}/audio/{action}"))
        .map_err(|error| failed(format!("baseURL is no URL ({error})")))?;
    let request = porthole_llm::client_for(&url).map_err(failed)?.post(url).timeout(TIMEOUT);
    Ok(match key_of(service) {
        Some(key) => request.bearer_auth(key),
        None => request,
    })
}

async fn send(service: &VoiceEndpoint, request: RequestBuilder) -> Result<Vec<u8>> {
    let broken = |error: reqwest::Error| failed(porthole_llm::root_cause(&error));
    let mut response = request.send().await.map_err(broken)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend(chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(failed("its reply has no end"));
        }
    }
    if response.status().is_success() {
        return Ok(body);
    }
    let mut said = String::from_utf8_lossy(&body).into_owned();
    // Some services repeat the key that they refuse.
    if let Some(key) = key_of(service) {
        said = said.replace(key, "[the key]");
    }
    let said: String = said.chars().take(QUOTED_CHARS).collect();
    Err(failed(format!("{} {said}", response.status())))
}

fn key_of(service: &VoiceEndpoint) -> Option<&str> {
    service.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
}

fn failed(cause: impl ToString) -> VoiceError {
    VoiceError::Endpoint(cause.to_string())
}
