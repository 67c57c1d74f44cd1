//! A project's installed packages, kept beside its worktrees, where no command can write.
//!
//! Each install has a folder that is named by its key. In it are the `original`, its description,
//! and a `spare` copy that the next worktree takes by a rename.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::tree::{Packages, Source, Unchanged};
use crate::local::worktrees::metadata::replace_file;

const FOLDER: &str = ".packages";
const DESCRIPTION: &str = "packages.json";
const DRAFT_PREFIX: &str = "draft-";

/// Enough for a front end and a back end, and for one of them on another branch.
const KEPT_INSTALLS: usize = 3;
/// A draft of this age was left by a process that ended.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);
/// A file system's clock moves in ticks, and the install has to lie in an earlier one than its mark.
const TICK: Duration = Duration::from_millis(20);

/// What can be removed of the packages in the folder of all projects' worktrees, in the order in
/// which to do it. Without its description, a half-removed install is never used.
pub fn shared_packages(worktrees: &Path) -> Vec<PathBuf> {
    let caches = entries(worktrees).map(|project| project.join(FOLDER));
    let installs: Vec<_> = caches.flat_map(|it| entries(&it)).filter(|it| it.is_dir()).collect();
    let descriptions = installs.iter().map(|it| it.join(DESCRIPTION)).filter(|it| it.exists());
    descriptions.chain(installs.iter().cloned()).collect()
}

#[derive(Clone)]
pub(super) struct Cache(PathBuf);

impl Cache {
    pub fn beside(worktree: &Path) -> Self {
        Self(worktree.with_file_name(FOLDER))
    }

    pub fn new_draft(&self) -> io::Result<TempDir> {
        fs::create_dir_all(&self.0)?;
        tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(&self.0)
    }

    /// Puts a copy of the install into the empty folder `draft`.
    pub fn take(&self, key: &str, draft: &Path) -> Option<Packages> {
        let (install, packages) = (self.0.join(key), self.description(key)?);
        let _ = File::open(&install).and_then(|it| it.set_modified(SystemTime::now()));
        let copied = fs::rename(install.join("spare"), draft)
            .or_else(|_| packages.duplicate(&install.join("original"), draft));
        if let Err(error) = copied {
            tracing::warn!(%error, "the kept packages could not be copied, and are dropped");
            let _ = fs::remove_file(install.join(DESCRIPTION));
            let _ = fs::remove_dir_all(draft).and_then(|()| fs::create_dir(draft));
            return None;
        }
        let key = key.to_owned();
        self.in_background(move |cache| cache.make_spare(&key));
        Some(packages)
    }

    /// Keeps these folders of the worktree at `top` as they are now. Work there may go on at once:
    /// if it changes one before it is copied, nothing is kept.
    pub fn add(&self, key: &str, top: &Path, folders: &[PathBuf]) -> io::Result<()> {
        if self.description(key).is_some() {
            return Ok(());
        }
        let Some(source) = Source::open(top, folders)? else { return Ok(()) };
        std::thread::sleep(TICK);
        let mark = rustix::fs::stat(self.new_draft()?.path())?;
        let key = key.to_owned();
        self.in_background(move |cache| {
            if cache.description(&key).is_none() {
                cache.keep(&key, source, Unchanged::Before(mark))?;
            }
            cache.make_spare(&key)
        });
        Ok(())
    }

    fn keep(&self, key: &str, source: Source, unchanged: Unchanged) -> io::Result<()> {
        let install = self.0.join(key);
        remove_folder(&install)?;
        let draft = self.empty_pending()?;
        let packages = source.copy_to(&draft, unchanged)?;
        flush(&draft)?;
        fs::create_dir(&install)?;
        fs::rename(draft, install.join("original"))?;
        replace_file(&install.join(DESCRIPTION), &serde_json::to_vec(&packages)?)?;
        self.prune()
    }

    fn make_spare(&self, key: &str) -> io::Result<()> {
        let install = self.0.join(key);
        let Some(packages) = self.description(key) else { return Ok(()) };
        if install.join("spare").exists() {
            return Ok(());
        }
        let draft = self.empty_pending()?;
        packages.duplicate(&install.join("original"), &draft)?;
        flush(&draft)?;
        fs::rename(draft, install.join("spare"))
    }

    fn description(&self, key: &str) -> Option<Packages> {
        serde_json::from_slice(&fs::read(self.0.join(key).join(DESCRIPTION)).ok()?).ok()
    }

    /// The draft of whoever holds the lock. A process that ends leaves only this one.
    fn pending(&self) -> PathBuf {
        self.0.join("pending")
    }

    fn empty_pending(&self) -> io::Result<PathBuf> {
        remove_folder(&self.pending())?;
        fs::create_dir(self.pending()).map(|()| self.pending())
    }

    /// Removes abandoned drafts, and the installs that were used longest ago.
    fn prune(&self) -> io::Result<()> {
        let mut installs = Vec::new();
        for folder in entries(&self.0).filter(|it| it.is_dir()) {
            let Ok(used) = folder.metadata().and_then(|it| it.modified()) else { continue };
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            if !name.starts_with(DRAFT_PREFIX) {
                installs.push((Reverse(used), folder));
            } else if used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                remove_folder(&folder)?;
            }
        }
        installs.sort();
        for (_, install) in installs.into_iter().skip(KEPT_INSTALLS) {
            fs::rename(install, self.empty_pending()?)?;
        }
        Ok(())
    }

    /// Nobody waits for the work, so it is cut off when the process ends. Processes take turns.
    fn in_background(&self, work: impl FnOnce(&Self) -> io::Result<()> + Send + 'static) {
        let cache = self.clone();
        let locked = move || {
            let lock = File::create(cache.0.join("lock"))?;
            lock.lock()?;
            let worked = work(&cache).and(remove_folder(&cache.pending()));
            // Closing is not enough while a child that is being started has the descriptor.
            lock.unlock().and(worked)
        };
        std::thread::spawn(move || {
            // On Linux a priority is a thread's own. The card's dev server comes first.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(19);
            if let Err(error) = locked() {
                tracing::info!(%error, "no packages were kept for the next worktree");
            }
        });
    }
}

/// After a power cut, a copy that counts as whole must not hold empty files.
fn flush(folder: &Path) -> io::Result<()> {
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&folder)?;
    folder.sync_all()
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
