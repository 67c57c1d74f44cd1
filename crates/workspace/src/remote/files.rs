use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::RemoteWorkspace;
use crate::wire::{AnyPath, Call, FileCall};
use crate::{
    Entry, FileError, FileWrite, Files, GitChange, GitFile, GitQuery, Grep, GrepResults, Listing,
    Stat,
};

impl RemoteWorkspace {
    async fn on_files<T: DeserializeOwned>(&self, call: FileCall) -> Result<T, FileError> {
        self.ask(|id| Call::Files(id, call)).await?
    }
}

#[async_trait]
impl Files for RemoteWorkspace {
    fn root(&self) -> &Path {
        self.known_root()
    }

    async fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        if let Some(here) = self.reader_here(path).await {
            return here.resolve(path).await;
        }
        let AnyPath(resolved) = self.on_files(FileCall::Resolve(AnyPath(path.into()))).await?;
        Ok(resolved)
    }

    async fn stat(&self, path: &Path) -> Result<Option<Stat>, FileError> {
        match self.reader_here(path).await {
            Some(here) => here.stat(path).await,
            None => self.on_files(FileCall::Stat(AnyPath(path.into()))).await,
        }
    }

    async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
        if let Some(here) = self.reader_here(path).await {
            return here.read(path, limit).await;
        }
        let call = FileCall::Read { path: AnyPath(path.into()), limit };
        self.on_files(call).await.map(ByteBuf::into_vec)
    }

    async fn read_after(&self, path: &Path, skip: usize, limit: u64) -> Result<Vec<u8>, FileError> {
        if let Some(here) = self.reader_here(path).await {
            return here.read_after(path, skip, limit).await;
        }
        let call = FileCall::ReadAfter { path: AnyPath(path.into()), skip, limit };
        self.on_files(call).await.map(ByteBuf::into_vec)
    }

    async fn write(&self, writes: Vec<FileWrite>) -> Result<(), FileError> {
        self.on_files(FileCall::Write(writes)).await
    }

    async fn list(&self, folder: &Path) -> Result<Listing<Entry>, FileError> {
        match self.reader_here(folder).await {
            Some(here) => here.list(folder).await,
            None => self.on_files(FileCall::List(folder.into())).await,
        }
    }

    async fn glob(&self, folder: &Path, pattern: &str) -> Result<Listing<PathBuf>, FileError> {
        if let Some(here) = self.reader_here(folder).await {
            return here.glob(folder, pattern).await;
        }
        let call = FileCall::Glob { folder: folder.into(), pattern: pattern.to_owned() };
        let found: Listing<AnyPath> = self.on_files(call).await?;
        Ok(found.map(|AnyPath(path)| path))
    }

    async fn grep(&self, grep: Grep) -> Result<GrepResults, FileError> {
        match self.reader_here(&grep.path).await {
            Some(here) => here.grep(grep).await,
            None => self.on_files(FileCall::Grep(grep)).await,
        }
    }

    async fn find(&self, query: &str, limit: usize) -> Result<Vec<String>, FileError> {
        self.on_files(FileCall::Find { query: query.to_owned(), limit }).await
    }

    async fn fingerprint(&self, except: Vec<PathBuf>) -> Result<u64, FileError> {
        self.ask(|id| Call::Files(id, FileCall::Fingerprint(except))).await?
    }

    async fn branch(&self) -> Option<String> {
        self.ask(|id| Call::Files(id, FileCall::Branch)).await.ok()?
    }

    async fn git_files(&self, change: GitChange, path: &Path) -> Result<Vec<GitFile>, FileError> {
        self.on_files(FileCall::GitFiles { change, path: path.into() }).await
    }

    async fn git(&self, query: GitQuery, path: &Path) -> Result<String, FileError> {
        self.on_files(FileCall::Git { query, path: path.into() }).await
    }
}
