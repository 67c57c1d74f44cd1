//! A workspace that a worker holds open for Porthole.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use porthole_protocol::Job;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, watch};
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::jobs::Jobs;
use super::{Remote, RemoteError};
use crate::wire::{Call, Opened, Opening, WorkspaceId};
use crate::{FileError, Host, LocalOptions, Machine, Workspace};

pub struct RemoteOptions {
    /// The options on that machine. The root may begin with `~`, and a relative checkpoint
    /// folder lies in the worker's own.
    pub there: LocalOptions,
    /// Whether it gets a `$PORT`, so that a worktree's dev server does not clash with another's.
    pub own_port: bool,
    /// Folders that are read on this machine all the same, such as saved outputs and skills.
    pub kept_here: Option<(Arc<dyn Workspace>, Vec<PathBuf>)>,
}

pub struct RemoteWorkspace {
    remote: Remote,
    options: RemoteOptions,
    /// Known from the first connection on.
    root: OnceLock<PathBuf>,
    open: Mutex<Option<Arc<Open>>>,
    pub(super) job_list: watch::Sender<Vec<Job>>,
    pub(super) mask: parking_lot::Mutex<Arc<porthole_text::Mask>>,
}

/// The workspace as one worker has it. Dropping it ends its jobs.
pub(super) struct Open {
    pub connection: Arc<Connection>,
    pub opened: Opened,
    pub jobs: Arc<Jobs>,
    _following: AbortOnDropHandle<()>,
}

impl RemoteWorkspace {
    /// The workspace connects on its first use.
    pub fn new(remote: Remote, options: RemoteOptions) -> Self {
        let job_list = watch::Sender::default();
        Self {
            remote,
            options,
            root: OnceLock::new(),
            open: Mutex::default(),
            mask: Default::default(),
            job_list,
        }
    }

    pub(super) fn known_root(&self) -> &Path {
        self.root.get().unwrap_or(&self.options.there.root)
    }

    /// The workspace on this machine, for a path that is kept here and leads nowhere else.
    pub(super) async fn reader_here(&self, path: &Path) -> Option<&dyn Workspace> {
        let (here, folders) = self.options.kept_here.as_ref()?;
        let is_kept = |path: &Path| folders.iter().any(|folder| path.starts_with(folder));
        let is_meant = is_kept(path) && !path.starts_with(self.known_root());
        (is_meant && is_kept(&here.resolve(path).await.ok()?)).then_some(here.as_ref())
    }

    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        call: impl FnOnce(WorkspaceId) -> Call,
    ) -> Result<T, RemoteError> {
        let open = self.open().await?;
        open.connection.ask(&call(open.opened.id)).await
    }

    pub(super) async fn if_open(&self) -> Option<Arc<Open>> {
        self.open.lock().await.clone().filter(|open| !open.connection.ended.is_cancelled())
    }

    /// Opens it again where its worker has ended.
    pub(super) async fn open(&self) -> Result<Arc<Open>, RemoteError> {
        let connection = self.remote.connection().await?;
        let mut last = self.open.lock().await;
        if let Some(open) = last.as_ref().filter(|it| Arc::ptr_eq(&it.connection, &connection)) {
            return Ok(Arc::clone(open));
        }
        let opening = Opening {
            options: self.options.there.clone(),
            own_port: self.options.own_port,
            variables: self.remote.destination.clone()?.variables.clone(),
        };
        let mut stream = connection.call(&Call::Open(opening)).await?;
        let opened: Result<Opened, FileError> = connection.receive(&mut stream).await?;
        let place = self.remote.label().to_owned();
        let opened = opened.map_err(|it| RemoteError::NoFolder { place, cause: it.to_string() })?;
        self.root.get_or_init(|| opened.root.clone());

        let (list, is_worktree) = (self.job_list.clone(), self.options.own_port);
        let jobs = Arc::new(Jobs::new(list, Arc::clone(&connection), opened.id, is_worktree));
        let _following = AbortOnDropHandle::new(tokio::spawn(Arc::clone(&jobs).follow(stream)));
        Ok(Arc::clone(last.insert(Arc::new(Open { connection, opened, jobs, _following }))))
    }
}

#[async_trait]
impl Host for RemoteWorkspace {
    fn location(&self) -> Option<&str> {
        Some(self.remote.label())
    }

    async fn machine(&self) -> Result<Machine, RemoteError> {
        Ok(self.open().await?.opened.machine.clone())
    }
}
