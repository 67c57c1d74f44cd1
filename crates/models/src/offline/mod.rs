//! Models that need no account: Porthole downloads one, and runs `llama-server` for it.

mod catalogue;
mod pull;
mod server;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use catalogue::{CATALOGUE, OfflineWeights};
use porthole_config::Config;
use porthole_llm::Model;
use porthole_protocol::{ErrorCode, Failure, KeySource, ModelInfo, Provider, ProviderState};
use pull::Pull;
use server::Server;

use crate::Result;
use crate::connection::with_overrides;

const PROVIDER: &str = "offline";
const NAME: &str = "Offline";
const NO_SERVER: &str = "A model with no account needs llama-server, which is not installed. Get \
    it with `brew install llama.cpp`, `conda install -c conda-forge llama.cpp`, or from \
    github.com/ggml-org/llama.cpp/releases";

#[derive(Default)]
pub(crate) struct Offline {
    /// The server that was used last. An earlier one ends with the last turn that uses it.
    server: tokio::sync::Mutex<Option<Arc<Server>>>,
    pull: parking_lot::Mutex<Option<Pull>>,
}

impl Offline {
    pub async fn shut_down(&self) {
        self.pause();
        // One that is still starting holds the lock, and ends with this process.
        if let Some(server) = self.server.try_lock().ok().and_then(|mut server| server.take()) {
            server.end().await;
        }
    }

    /// Starts its server, unless that runs already.
    pub async fn model(
        &self,
        config: &Config,
        name: &str,
        data_folder: &Path,
    ) -> Result<Arc<dyn Model>> {
        let (weights, program) = (OfflineWeights::named(name)?, find_server()?);
        let file = weights.downloaded().ok_or_else(|| {
            let message = format!(
                "{0} is not downloaded. Get it with `porthole models pull {0}`",
                weights.name
            );
            Failure::new(ErrorCode::NoModel, message)
        })?;
        let info = configured(config, weights);
        let mut last = self.server.lock().await;
        let server = match last.take().filter(|last| last.info == info && last.is_running()) {
            Some(running) => running,
            None => {
                let log = data_folder.join("llama-server.log");
                Arc::new(Server::start(&program, &file, info, &log).await?)
            }
        };
        last.insert(server).connect()
    }
}

/// The person may have given the name to a server of their own.
pub(crate) fn is_managed(config: &Config, provider: &str) -> bool {
    let has_address = config.provider.get(PROVIDER).is_some_and(|it| it.options.base_url.is_some());
    provider == PROVIDER && !has_address
}

/// There is none until a model is downloaded.
pub(crate) fn provider(config: &Config) -> Option<Provider> {
    let downloaded = CATALOGUE.iter().filter(|weights| weights.downloaded().is_some());
    let models: Vec<ModelInfo> = downloaded.map(|weights| configured(config, weights)).collect();
    let state = match find_server() {
        _ if models.is_empty() || !is_managed(config, PROVIDER) => return None,
        Ok(_) => ProviderState::Ready,
        Err(failure) => ProviderState::Failed { message: failure.message },
    };
    let (id, name) = (PROVIDER.to_owned(), NAME.to_owned());
    let (base_url, key) = (String::new(), KeySource::None);
    Some(Provider { id, name, base_url, local: true, key, state, models })
}

fn configured(config: &Config, weights: &OfflineWeights) -> ModelInfo {
    let own = config.provider.get(PROVIDER).and_then(|provider| provider.model(weights.name));
    with_overrides(weights.info(), &own.cloned().unwrap_or_default())
}

fn find_server() -> Result<PathBuf> {
    which::which("llama-server").map_err(|_| Failure::new(ErrorCode::NoModel, NO_SERVER))
}
