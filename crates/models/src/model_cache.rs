//! What providers and models.dev have said of hosted models, kept so that no turn waits for them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use porthole_llm::{Endpoint, ListedModel};
use porthole_workspace::blocking;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::{json_file, models_dev};

const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);
const RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
/// How long a list of models on screen waits for the very first download.
const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct ModelCache {
    folder: PathBuf,
    download: Mutex<Option<Download>>,
    closing: CancellationToken,
}

#[derive(Clone)]
struct Download {
    began: Instant,
    ended: CancellationToken,
}

#[derive(Serialize, Deserialize)]
struct SavedList {
    base_url: String,
    models: Vec<ListedModel>,
}

impl ModelCache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, download: Mutex::default(), closing: CancellationToken::new() }
    }

    pub fn shut_down(&self) {
        self.closing.cancel();
    }

    /// Runs `work` until it is done or Porthole ends.
    pub fn in_background(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.closing.clone().run_until_cancelled_owned(work));
    }

    /// The provider's own list as it last was, and whether that is recent.
    pub async fn listed(&self, endpoint: &Endpoint) -> Option<(Vec<ListedModel>, bool)> {
        let path = file_in(&self.folder.join("listed"), &endpoint.id);
        let read = move || Some((json_file::read::<SavedList>(&path)?, is_recent(&path)));
        let (saved, is_recent) = blocking(read).await?;
        (saved.base_url == endpoint.base_url).then_some((saved.models, is_recent))
    }

    pub async fn keep_listed(&self, endpoint: &Endpoint, models: Vec<ListedModel>) {
        let path = file_in(&self.folder.join("listed"), &endpoint.id);
        let saved = SavedList { base_url: endpoint.base_url.clone(), models };
        if let Err(error) = blocking(move || json_file::write(&path, &saved)).await {
            tracing::debug!(%error, "a list of models was not cached");
        }
    }

    /// What models.dev has of this provider.
    pub async fn catalogued(&self, provider: &str) -> Vec<ListedModel> {
        let path = file_in(&self.folder.join("catalogue"), provider);
        blocking(move || json_file::read(&path)).await.unwrap_or_default()
    }

    /// Starts a download if the copy is old. With `may_wait`, it waits a little where there is none.
    pub async fn refresh_catalogue(&self, url: &str, may_wait: bool) {
        let stamp = self.folder.join("catalogue-fetched");
        if is_recent(&stamp) {
            return;
        }
        let Download { began, ended } = {
            let mut download = self.download.lock();
            download.take_if(|download| download.began.elapsed() > RETRY_AFTER);
            download.get_or_insert_with(|| self.start_download(url, &stamp)).clone()
        };
        if may_wait && !stamp.exists() {
            _ = tokio::time::timeout_at(began + PATIENCE, ended.cancelled()).await;
        }
    }

    /// Each provider gets a file of its own, so that a turn reads a few kilobytes and not megabytes.
    fn start_download(&self, url: &str, stamp: &Path) -> Download {
        let download = Download { began: Instant::now(), ended: CancellationToken::new() };
        let (url, stamp, folder) =
            (url.to_owned(), stamp.to_owned(), self.folder.join("catalogue"));
        let ending = download.ended.clone().drop_guard();
        let fetch = async move {
            let body = models_dev::download(&url).await?;
            blocking(move || {
                for (provider, models) in models_dev::read(&body)? {
                    json_file::write(&file_in(&folder, &provider), &models)?;
                }
                std::fs::write(stamp, "")
            })
            .await
        };
        self.in_background(async move {
            let _ending = ending;
            if let Err(error) = fetch.await {
                tracing::debug!(%error, "the catalogue of models was not fetched");
            }
        });
        download
    }
}

fn file_in(folder: &Path, provider: &str) -> PathBuf {
    folder.join(format!("{}.json", utf8_percent_encode(provider, NON_ALPHANUMERIC)))
}

fn is_recent(path: &Path) -> bool {
    let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
    age().is_some_and(|age| age < MAX_AGE)
}
