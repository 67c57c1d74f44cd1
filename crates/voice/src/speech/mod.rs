//! Turns sound into words and back: with models in this process, or through a service.

mod endpoint;
mod phonemes;
mod piper;
mod whisper;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use phonemes::check_phonemiser;
use piper::Piper;
use porthole_config::VoiceConfig;
use porthole_hub::Hub;
use porthole_protocol::VoiceDownload;
use tokio::sync::{OnceCell, Semaphore};
use tokio_util::sync::CancellationToken;
use whisper::Whisper;

use crate::audio::{Clip, read_wav};
use crate::error::unwritable;
use crate::phrases::{Phrase, Phrases};
use crate::sentences::speakable;
use crate::status::Status;
use crate::{Result, VoiceError, catch_blocking};

/// Allows one current run and one abandoned run. On a slow machine, more would pile up.
static WHISPER_RUNS: Semaphore = Semaphore::const_new(2);

/// Each model is downloaded and loaded on its first use.
pub struct Speech {
    config: VoiceConfig,
    downloads: Downloads,
    whisper: OnceCell<Arc<Whisper>>,
    piper: OnceCell<Arc<Piper>>,
}

impl Speech {
    pub(crate) fn new(config: VoiceConfig, status: Status) -> Self {
        let downloads = Downloads { hub: Hub::from_environment(), status };
        Self { config, downloads, whisper: OnceCell::new(), piper: OnceCell::new() }
    }

    pub(crate) fn config(&self) -> &VoiceConfig {
        &self.config
    }

    /// Loads the models ahead of their use.
    pub async fn prepare(&self) -> Result<()> {
        if self.is_local() {
            self.whisper().await?;
            self.piper().await?;
        }
        Ok(())
    }

    /// The words in a WAV file. `names` are words to expect.
    pub async fn transcribe(&self, file: &Path, names: &str) -> Result<String> {
        let file = file.to_owned();
        let phrases = catch_blocking(move || Ok(Phrases::all_in(read_wav(&file)?))).await?;
        let mut transcripts = Vec::new();
        for phrase in &phrases {
            transcripts.push(self.hear(phrase, names).await?);
        }
        transcripts.retain(|transcript| !transcript.is_empty());
        Ok(transcripts.join(" "))
    }

    /// Writes the prose of a Markdown text to a WAV file.
    pub async fn record(&self, text: &str, file: &Path) -> Result<()> {
        let mut whole: Option<Clip> = None;
        for piece in speakable(text, true) {
            let clip = self.synthesise(&piece).await?;
            match &mut whole {
                Some(whole) => whole.samples.extend(clip.samples),
                None => whole = Some(clip),
            }
        }
        let wav = whole.ok_or(VoiceError::NothingToSay)?.to_wav().map_err(unwritable(file))?;
        tokio::fs::write(file, wav).await.map_err(unwritable(file))
    }

    pub(crate) fn is_local(&self) -> bool {
        self.config.endpoint.is_none()
    }

    /// `context` is what might have been said before. Dropping the future stops the model.
    pub(crate) async fn hear(&self, phrase: &Phrase, context: &str) -> Result<String> {
        let (samples, language) = (phrase.samples.clone(), &self.config.language);
        if let Some(service) = &self.config.endpoint {
            return endpoint::transcribe(service, samples, language, context).await;
        }
        let (whisper, context) = (self.whisper().await?, context.to_owned());
        let dropped = CancellationToken::new();
        let _guard = dropped.clone().drop_guard();
        let turn = WHISPER_RUNS.acquire().await;
        catch_blocking(move || {
            let _turn = turn;
            whisper.transcribe(&samples, &context, dropped)
        })
        .await
    }

    pub(crate) async fn synthesise(&self, piece: &str) -> Result<Clip> {
        match &self.config.endpoint {
            Some(service) => endpoint::synthesise(service, piece).await,
            None => self.piper().await?.synthesise(piece).await,
        }
    }

    async fn whisper(&self) -> Result<Arc<Whisper>> {
        let load = async || Whisper::load(&self.config, &self.downloads).await.map(Arc::new);
        self.whisper.get_or_try_init(load).await.cloned()
    }

    async fn piper(&self) -> Result<Arc<Piper>> {
        let load = async || Piper::load(&self.config.voice, &self.downloads).await.map(Arc::new);
        self.piper.get_or_try_init(load).await.cloned()
    }
}

struct Downloads {
    hub: Hub,
    status: Status,
}

impl Downloads {
    /// Shows its progress under the name `model`.
    async fn fetch(&self, model: &str, repository: &str, file: &str) -> Result<PathBuf> {
        const STEP_BYTES: u64 = 1 << 21;
        let progress = |received: u64, total: u64| {
            let received = if received == total { total } else { received - received % STEP_BYTES };
            let download = VoiceDownload { model: model.to_owned(), received, total };
            // A model's small files are there before anyone could read of them.
            if total > STEP_BYTES {
                self.status.change(|state| state.download = Some(download));
            }
        };
        let _shown = self.status.on_drop(|state| state.download = None);
        Ok(self.hub.fetch(repository, file, &progress).await?)
    }
}
