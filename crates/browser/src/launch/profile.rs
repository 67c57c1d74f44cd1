//! The folder in which Chromium keeps cookies and storage, and the locks on it.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep};

/// This lock is held by the Porthole that uses the profile.
const OWNER_LOCK: &str = "porthole.lock";
/// Chromium inherits this lock, and outlives a killed owner for a moment to save its cookies.
const CHROMIUM_LOCK: &str = "chromium.lock";
const CHROMIUM_EXIT: Duration = Duration::from_secs(10);
const TEMPORARY: &str = "temporary-";

pub(crate) struct Profile {
    pub folder: PathBuf,
    temporary: Option<TempDir>,
    _owner_lock: File,
}

impl Profile {
    /// The profile in `folder`, or a temporary one if that is in use, and the lock for Chromium.
    pub(super) async fn acquire(folder: &Path) -> io::Result<(Self, File)> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        if let Some(acquired) = Self::lock(folder).await? {
            remove_abandoned(folder);
            return Ok(acquired);
        }
        // The temporary profile lies inside the usual one, which the sandbox hides from commands.
        let temporary = TempDir::with_prefix_in(TEMPORARY, folder)?;
        let acquired = Self::lock(temporary.path()).await?;
        let (profile, chromium_lock) = acquired.ok_or(io::ErrorKind::ResourceBusy)?;
        Ok((Self { temporary: Some(temporary), ..profile }, chromium_lock))
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    async fn lock(folder: &Path) -> io::Result<Option<(Self, File)>> {
        // A process that is being spawned holds a copy of a released lock until it has started.
        let just_released = Duration::from_millis(200);
        let Some(owner_lock) = lock_within(&folder.join(OWNER_LOCK), just_released).await? else {
            return Ok(None);
        };
        let Some(chromium_lock) = lock_within(&folder.join(CHROMIUM_LOCK), CHROMIUM_EXIT).await?
        else {
            return Ok(None);
        };
        prepare_folder(folder)?;
        let profile = Self { folder: folder.to_owned(), temporary: None, _owner_lock: owner_lock };
        Ok(Some((profile, chromium_lock)))
    }
}

async fn lock_within(path: &Path, time: Duration) -> io::Result<Option<File>> {
    let file = File::create(path)?;
    let deadline = Instant::now() + time;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline => return Ok(None),
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(20)).await,
        }
    }
}

/// Clears what a crash leaves behind, and gives the profile its settings.
fn prepare_folder(folder: &Path) -> io::Result<()> {
    for stale in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
        let _ = fs::remove_file(folder.join(stale));
    }
    // Chromium would open the last run's tabs by itself, with nobody checking them.
    let old_tabs = ["Default/Sessions", "Default/Sessions_Encrypted"];
    for stale in [super::INCOMING, super::OUTGOING].into_iter().chain(old_tabs) {
        let _ = fs::remove_dir_all(folder.join(stale));
    }
    let preferences = folder.join("Default/Preferences");
    let saved = fs::read(&preferences).ok().and_then(|it| serde_json::from_slice(&it).ok());
    let mut settings = saved.filter(Value::is_object).unwrap_or_else(first_settings);
    if !settings["net"].is_object() {
        settings["net"] = json!({});
    }
    // Preloading, of a host's name too, would reach an origin before it was checked.
    settings["net"]["network_prediction_options"] = json!(2);
    fs::create_dir_all(folder.join("Default"))?;
    fs::write(preferences, settings.to_string())
}

fn first_settings() -> Value {
    json!({
        // Without this setting, closing the last tab ends each sign-in that has a session cookie.
        "session": { "restore_on_startup": 1 },
        "alternate_error_pages": { "enabled": false },
        "credentials_enable_service": false,
        "signin": { "allowed_on_next_startup": false },
        "translate": { "enabled": false },
    })
}

/// Removes the temporary profiles of processes that were killed.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY);
        let is_free =
            |name| File::open(entry.path().join(name)).is_ok_and(|f| f.try_lock().is_ok());
        if is_temporary && is_free(CHROMIUM_LOCK) && is_free(OWNER_LOCK) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
