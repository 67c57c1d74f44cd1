use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::git::{self, Repository};
use super::walk::Walk;
use super::{LocalWorkspace, blocking, find, fingerprint, grep, read, resolve, write};
use crate::{
    Entry, FileError, FileWrite, Files, GitChange, GitFile, GitQuery, Grep, GrepResults, Listing,
    Stat,
};

impl LocalWorkspace {
    /// Runs `work` on a path that is not hidden.
    async fn on_path<T: Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(&Path) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, FileError> {
        let (path, hidden) = (self.root.join(path), self.hidden.clone());
        blocking(move || hidden.check(&path).and_then(|()| work(&path))).await
    }

    /// Runs `work` on a walk from `start`, which stops when the caller is dropped.
    async fn walking<T: Send + 'static>(
        &self,
        start: &Path,
        work: impl FnOnce(&Walk) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, FileError> {
        let (root, hidden, stop) =
            (self.root.clone(), self.hidden.clone(), CancellationToken::new());
        let _stop_when_dropped = stop.clone().drop_guard();
        self.on_path(start, move |start| {
            start.metadata().map_err(FileError::reading(start))?;
            work(&Walk { root, start: start.to_owned(), hidden, stop, skipped: Default::default() })
        })
        .await
    }
}

#[async_trait]
impl Files for LocalWorkspace {
    fn root(&self) -> &Path {
        &self.root
    }

    async fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        let (root, path) = (self.root.clone(), path.to_owned());
        blocking(move || resolve::resolve_typed(&root, &path)).await
    }

    async fn stat(&self, path: &Path) -> Result<Option<Stat>, FileError> {
        let path = self.root.join(path);
        blocking(move || read::stat(&path)).await
    }

    async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
        let secrets = self.processes.secrets();
        self.on_path(path, move |path| {
            read::whole(path, limit).inspect(|_| secrets.note_read(path))
        })
        .await
    }

    async fn read_after(&self, path: &Path, skip: usize, limit: u64) -> Result<Vec<u8>, FileError> {
        self.walking(path, move |walk| read::after_lines(&walk.start, skip, limit, &walk.stop))
            .await
    }

    async fn write(&self, writes: Vec<FileWrite>) -> Result<(), FileError> {
        let hidden = self.hidden.clone();
        blocking(move || {
            writes.iter().try_for_each(|write| hidden.check(&write.path))?;
            write::write_all(&writes)
        })
        .await
    }

    async fn list(&self, folder: &Path) -> Result<Listing<Entry>, FileError> {
        self.on_path(folder, read::list).await
    }

    async fn glob(&self, folder: &Path, pattern: &str) -> Result<Listing<PathBuf>, FileError> {
        let pattern = pattern.to_owned();
        self.walking(folder, move |walk| find::glob(walk, &pattern)).await
    }

    async fn grep(&self, query: Grep) -> Result<GrepResults, FileError> {
        self.walking(&query.path.clone(), move |walk| grep::grep(walk, &query)).await
    }

    async fn find(&self, query: &str, limit: usize) -> Result<Vec<String>, FileError> {
        let query = query.to_owned();
        self.walking(&self.root, move |walk| Ok(find::fuzzy(walk, &query, limit))).await
    }

    async fn fingerprint(&self, except: Vec<PathBuf>) -> Result<u64, FileError> {
        self.walking(&self.root, move |walk| Ok(fingerprint::of(walk, &except))).await
    }

    async fn branch(&self) -> Option<String> {
        let root = self.root.clone();
        blocking(move || git::branch(&root)).await
    }

    async fn git_files(&self, change: GitChange, path: &Path) -> Result<Vec<GitFile>, FileError> {
        Repository::around(path, &self.hidden).await?.files(&change).await
    }

    async fn git(&self, query: GitQuery, path: &Path) -> Result<String, FileError> {
        Repository::around(path, &self.hidden).await?.answer(&query).await
    }
}
