//! Where the data folder and each project's folder were last seen, so that a move can be noticed.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::json::encode;
use crate::{Result, Store, StoreError};

const FILE: &str = "locations.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Locations {
    pub data_folder: Option<PathBuf>,
    pub projects: BTreeMap<PathBuf, FolderIdentity>,
    /// For each project that has moved, the path that it had before.
    pub moved_from: BTreeMap<PathBuf, PathBuf>,
}

/// What a rename leaves as it is. An inode alone is not enough: a new folder often gets the inode of
/// a deleted one, and would inherit its trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderIdentity {
    inode: u64,
    created: SystemTime,
}

impl FolderIdentity {
    /// None for a symlink, and where the file system keeps no birth times.
    pub fn of(folder: &Path) -> Option<Self> {
        let metadata = folder.symlink_metadata().ok().filter(|it| it.is_dir())?;
        let created = metadata.created().ok().filter(|time| *time > SystemTime::UNIX_EPOCH)?;
        Some(Self { inode: std::os::unix::fs::MetadataExt::ino(&metadata), created })
    }
}

impl Store {
    /// A damaged file counts as empty, since all that it holds is noted again on the next use.
    pub async fn locations(&self) -> Locations {
        let bytes = tokio::fs::read(self.folder.join(FILE)).await.unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub async fn update_locations(&self, change: impl FnOnce(&mut Locations)) -> Result<()> {
        let _lock = self.wait_for_lock("locations").await?;
        let before = self.locations().await;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        let (json, path) = (encode(&after)?, self.folder.join(FILE));
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(json.as_bytes())?;
            file.persist(&path)?;
            Ok(())
        };
        write().map_err(StoreError::file(&path))
    }
}
