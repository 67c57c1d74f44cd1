use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use reqwest::header::{ETAG, LOCATION, RANGE};
use reqwest::{Method, Response, StatusCode, Url};
use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::{HubError, Progress, disk_error};

const MAX_REDIRECTS: usize = 5;
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const SHA256_DIGITS: usize = 64;

/// A file on the hub.
pub struct RemoteFile {
    url: String,
    pub commit: String,
    /// For a large file, its SHA-256.
    pub etag: String,
}

impl RemoteFile {
    pub async fn describe(url: &str) -> Result<Self, HubError> {
        // The hub names a large file in its redirect to the storage, which then has its own tag.
        let names_file = |response: &Response| response.headers().contains_key("x-linked-etag");
        let response = request(Method::HEAD, url, 0, names_file).await?;
        let hash = |name: &str| {
            let text = response.headers().get(name)?.to_str().ok()?;
            let text = text.trim_start_matches("W/").trim_matches('"');
            let is_hash = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_hash.then(|| text.to_owned())
        };
        match (hash("x-repo-commit"), hash("x-linked-etag").or_else(|| hash(ETAG.as_str()))) {
            (Some(commit), Some(etag)) => Ok(Self { url: url.to_owned(), commit, etag }),
            _ => Err(network_error(url, "what answered is not a model hub")),
        }
    }

    /// Nothing is at `blob` until all of it is, and is checked.
    pub async fn download(&self, blob: &Path, progress: Progress<'_>) -> Result<(), HubError> {
        let folder = blob.parent().unwrap_or(blob);
        let disk = disk_error(folder);
        fs::create_dir_all(folder).await.map_err(&disk)?;
        let _lock = lock(&blob.with_extension("lock")).await.map_err(&disk)?;
        if blob.exists() {
            return Ok(());
        }
        let partial = blob.with_extension("incomplete");
        self.append_rest(&partial, progress).await?;
        if self.etag.len() == SHA256_DIGITS && sha256(&partial).await.map_err(&disk)? != self.etag {
            fs::remove_file(&partial).await.map_err(&disk)?;
            return Err(HubError::Damaged(self.url.clone()));
        }
        fs::rename(&partial, blob).await.map_err(&disk)
    }

    async fn append_rest(&self, partial: &Path, progress: Progress<'_>) -> Result<(), HubError> {
        let disk = disk_error(partial.parent().unwrap_or(partial));
        let opened = fs::OpenOptions::new().create(true).append(true).open(partial).await;
        let mut file = opened.map_err(&disk)?;
        let mut received = file.metadata().await.map_err(&disk)?.len();
        let mut response = request(Method::GET, &self.url, received, |_| false).await?;
        match response.status() {
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
            StatusCode::PARTIAL_CONTENT => {}
            _ => {
                file.set_len(0).await.map_err(&disk)?;
                received = 0;
            }
        }
        let total = received + response.content_length().unwrap_or(0);
        while let Some(chunk) = with_idle_timeout(&self.url, response.chunk()).await? {
            file.write_all(&chunk).await.map_err(&disk)?;
            file.flush().await.map_err(&disk)?;
            received += chunk.len() as u64;
            progress(received, total.max(received));
        }
        Ok(())
    }
}

/// Asks for the bytes from `offset` on, and follows redirects until a response `is_enough`.
async fn request(
    method: Method,
    first_url: &str,
    offset: u64,
    is_enough: impl Fn(&Response) -> bool,
) -> Result<Response, HubError> {
    let failed = |cause: &dyn ToString| network_error(first_url, &cause.to_string());
    let mut url = Url::parse(first_url).map_err(|error| failed(&error))?;
    for _ in 0..=MAX_REDIRECTS {
        let client = porthole_llm::client_for(&url).map_err(|error| failed(&error))?;
        let mut request = client.request(method.clone(), url.clone());
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        let response = with_idle_timeout(first_url, request.send()).await?;
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        match (response.status().as_u16(), location) {
            (300..=399, Some(next)) if !is_enough(&response) => {
                url = url.join(next).map_err(|error| failed(&error))?;
            }
            (200..=299 | 416, _) | (300..=399, Some(_)) => return Ok(response),
            (401 | 403 | 404, _) => return Err(HubError::Missing(first_url.to_owned())),
            _ => return Err(failed(&format!("the server answered {}", response.status()))),
        }
    }
    Err(failed(&"it redirects without end"))
}

async fn with_idle_timeout<T>(
    url: &str,
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, HubError> {
    let outcome = timeout(IDLE_TIMEOUT, step).await;
    outcome
        .map_err(|_| network_error(url, "the server went silent"))?
        .map_err(|error| network_error(url, &porthole_llm::root_cause(&error)))
}

fn network_error(url: &str, cause: &str) -> HubError {
    HubError::Network { file: url.to_owned(), cause: cause.to_owned() }
}

/// Waits while another process downloads the same file.
async fn lock(path: &Path) -> io::Result<std::fs::File> {
    let file = std::fs::File::create(path)?;
    spawn_blocking(move || file.lock().map(|()| file)).await?
}

async fn sha256(path: &Path) -> io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    spawn_blocking(move || {
        let mut digest = ring::digest::Context::new(&ring::digest::SHA256);
        let mut buffer = vec![0; 1 << 20];
        while let count @ 1.. = file.read(&mut buffer)? {
            digest.update(&buffer[..count]);
        }
        Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
    })
    .await?
}
