//! Downloads models into the Hugging Face cache, laid out so that other programs share them.
//!
//! The `hf-hub` crate does this too, but brings a whole second transfer stack with it.

mod download;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{env, io};

use download::RemoteFile;

#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error(
        "{file} cannot be downloaded: {cause}. Check the network and try again: it goes on from \
         where it stopped"
    )]
    Network { file: String, cause: String },
    #[error("There is no public file at {0}. Check the model's name")]
    Missing(String),
    #[error("{0} arrived damaged, and was thrown away. Try again")]
    Damaged(String),
    #[error("The model cannot be kept in {folder}: {source}. Free some space, or set HF_HOME")]
    Disk { folder: PathBuf, source: io::Error },
}

/// A callback that gets the bytes received so far, and the file's size.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

#[derive(Clone, Debug)]
pub struct Hub {
    endpoint: String,
    cache: PathBuf,
}

impl Hub {
    pub fn new(endpoint: &str, cache: PathBuf) -> Self {
        Self { endpoint: endpoint.trim_end_matches('/').to_owned(), cache }
    }

    /// Follows `HF_ENDPOINT`, `HF_HUB_CACHE` and `HF_HOME`, as Hugging Face's own clients do.
    pub fn from_environment() -> Self {
        let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = folder("XDG_CACHE_HOME")
            .unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
        let home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co");
        Self::new(endpoint, folder("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")))
    }

    /// Where to keep a file that is made from a repository's files.
    pub fn derived(&self, repository: &str, name: &str) -> PathBuf {
        self.folder_of(repository).join("porthole").join(name)
    }

    pub fn cached(&self, repository: &str, file: &str) -> Option<PathBuf> {
        let snapshots = self.folder_of(repository).join("snapshots").read_dir().ok()?;
        snapshots.flatten().map(|snapshot| snapshot.path().join(file)).find(|path| path.is_file())
    }

    /// A file of the repository's main branch. One that is in the cache needs no network.
    pub async fn fetch(
        &self,
        repository: &str,
        file: &str,
        progress: Progress<'_>,
    ) -> Result<PathBuf, HubError> {
        let url = format!("{}/{repository}/resolve/main/{file}", self.endpoint);
        if file.split('/').any(|part| part.is_empty() || part == "..") {
            return Err(HubError::Missing(url));
        }
        if let Some(path) = self.cached(repository, file) {
            return Ok(path);
        }
        let remote = RemoteFile::describe(&url).await?;
        let folder = self.folder_of(repository);
        let blob = folder.join("blobs").join(&remote.etag);
        remote.download(&blob, progress).await?;
        link(&folder, &remote, file).map_err(disk_error(&folder))
    }

    fn folder_of(&self, repository: &str) -> PathBuf {
        self.cache.join(format!("models--{}", repository.replace('/', "--")))
    }
}

/// Links a downloaded blob into its commit's snapshot.
fn link(folder: &Path, remote: &RemoteFile, file: &str) -> io::Result<PathBuf> {
    let path = folder.join("snapshots").join(&remote.commit).join(file);
    std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let blob = format!("{}blobs/{}", "../".repeat(file.split('/').count() + 1), remote.etag);
    match std::os::unix::fs::symlink(blob, &path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    std::fs::create_dir_all(folder.join("refs"))?;
    std::fs::write(folder.join("refs/main"), &remote.commit)?;
    Ok(path)
}

fn disk_error(folder: &Path) -> impl Fn(io::Error) -> HubError {
    move |source| HubError::Disk { folder: folder.to_owned(), source }
}
