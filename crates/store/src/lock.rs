//! Locks that the system lets go of when their process dies.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use porthole_protocol::SessionId;

use crate::{Result, Store, StoreError};

pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child between its fork and its exec shares the open file.
        let _ = self.0.unlock();
    }
}

impl Store {
    /// Whoever holds the lock is the only one who appends to the session.
    pub async fn lock_session(&self, session: &SessionId) -> Result<Lock> {
        // The id becomes a file's name, so it has to be one of ours.
        self.session(session).await?;
        self.try_lock(session.as_str())?.ok_or_else(|| StoreError::Locked(session.clone()))
    }

    /// None while another holds it. The name becomes a file's.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let file = self.open_lock(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(StoreError::file(&self.folder)(error)),
        }
    }

    pub(crate) async fn wait_for_lock(&self, name: &str) -> Result<File> {
        let file = self.open_lock(name)?;
        let locked = crate::blobs::blocking(move || file.lock().map(|()| file)).await;
        locked.map_err(StoreError::file(&self.lock_path(name)))
    }

    pub(crate) fn lock_path(&self, name: &str) -> PathBuf {
        self.folder.join("locks").join(name)
    }

    fn open_lock(&self, name: &str) -> Result<File> {
        let path = self.lock_path(name);
        let made = std::fs::create_dir_all(self.folder.join("locks"));
        made.and_then(|()| File::create(&path)).map_err(StoreError::file(&path))
    }
}
