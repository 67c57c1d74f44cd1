//! The requests that suggest and download a model.

use porthole_hub::Hub;
use porthole_protocol::request::{GetOfflineModels, PausePull, PullModel};
use porthole_protocol::{
    ErrorCode, Failure, Handle, ModelDownload, ModelRef, OfflineModel, OfflineModels, failure,
};
use tokio_util::sync::CancellationToken;

use super::catalogue::{CATALOGUE, GB, OfflineWeights, total_memory};
use super::{Offline, find_server};
use crate::Result;
use crate::providers::Models;

pub(super) struct Pull {
    download: ModelDownload,
    /// Fires to pause it, and when it has ended in any way.
    over: CancellationToken,
}

impl Handle<Models> for GetOfflineModels {
    async fn handle(self, models: &Models) -> Result<OfflineModels> {
        let best = best_that_fits();
        let suggested = best.as_ref().ok().map(|weights| OfflineModel {
            name: weights.name.to_owned(),
            bytes: weights.bytes,
            downloaded: weights.downloaded().is_some(),
        });
        let obstacle = best.and_then(|_| find_server()).err().map(|failure| failure.message);
        let pull = models.offline.pull.lock();
        let running = pull.as_ref().filter(|pull| !pull.over.is_cancelled());
        Ok(OfflineModels { suggested, obstacle, download: running.map(|it| it.download.clone()) })
    }
}

impl Handle<Models> for PullModel {
    async fn handle(self, models: &Models) -> Result<Option<ModelRef>> {
        let weights = match &self.name {
            Some(name) => OfflineWeights::named(name)?,
            None => best_that_fits()?,
        };
        find_server()?;
        let has_default = models.user_config().await?.model.is_some();
        if !models.offline.download(weights).await? {
            return Ok(None);
        }
        let model = weights.info().id;
        if !has_default {
            let file = &models.dirs.config_file;
            let written = porthole_config::edit::set(file, &["model"], model.to_string().into());
            written.map_err(failure(ErrorCode::Config))?;
        }
        Ok(Some(model))
    }
}

impl Handle<Models> for PausePull {
    async fn handle(self, models: &Models) -> Result<()> {
        models.offline.pause();
        Ok(())
    }
}

impl Offline {
    pub(super) fn pause(&self) {
        if let Some(pull) = self.pull.lock().as_ref() {
            pull.over.cancel();
        }
    }

    /// Gives false when the download was paused. An earlier download is paused first.
    async fn download(&self, weights: &OfflineWeights) -> Result<bool> {
        let over = CancellationToken::new();
        let _ends_with_this = over.clone().drop_guard();
        let download =
            ModelDownload { name: weights.name.to_owned(), received: 0, total: weights.bytes };
        if let Some(earlier) = self.pull.lock().replace(Pull { download, over: over.clone() }) {
            earlier.over.cancel();
        }
        let note_progress = |received, total| {
            if let Some(Pull { download, .. }) = self.pull.lock().as_mut() {
                (download.received, download.total) = (received, total);
            }
        };
        let hub = Hub::from_environment();
        let fetching = hub.fetch(weights.repository, weights.file, &note_progress);
        let fetched = over.run_until_cancelled(fetching).await.transpose();
        Ok(fetched.map_err(failure(ErrorCode::Unreachable))?.is_some())
    }
}

fn best_that_fits() -> Result<&'static OfflineWeights> {
    let [.., smallest] = &CATALOGUE;
    total_memory().and_then(OfflineWeights::best_for).ok_or_else(|| {
        let message = format!(
            "A model with no account needs about {} GB of memory, which this machine does not \
             seem to have. Use a hosted model, or try `porthole models pull {}` all the same",
            smallest.memory / GB + 1,
            smallest.name
        );
        Failure::new(ErrorCode::NoModel, message)
    })
}
