//! What a workspace's `.env` files hold. Each is read again only when its stamp changes.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, OnceLock};

use parking_lot::Mutex;
use porthole_text::{Mask, Redacted, Secret};
use wildmatch::WildMatch;

use super::env_files::{self, Finder};
use crate::SandboxLimits;
use crate::local::checkpoints::Stamp;

/// In a larger tree the deepest folders are searched only once.
const FOLDERS_FOR_A_COMMAND: usize = 20_000;
const FOLDERS_FOR_THE_FIRST_COMMAND: usize = 300_000;
/// Other steps cost the same in a project of any size.
const FOLDERS_FOR_A_MASK: usize = 200;
const MAX_FILE_BYTES: u64 = 1_000_000;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(in crate::local) struct Secrets {
    root: PathBuf,
    /// How many folders above the root are still in its repository.
    levels_above: OnceLock<usize>,
    whole_tree: Mutex<Finder>,
    top_of_tree: Mutex<Finder>,
    first_search: Once,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    files: BTreeMap<PathBuf, Arc<EnvFile>>,
    mask: Arc<Mask>,
}

pub(super) struct EnvFile {
    /// The file's path, with symlinks resolved.
    pub path: PathBuf,
    pub redacted: Redacted,
    pub size: usize,
    /// The stamp is absent if the file could change again with the same stamp.
    stamp: Option<Stamp>,
}

/// What one command gets of a `.env` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Share {
    Nothing,
    Settings,
    Everything,
    /// All of a file that the user or a rule opened by its name. Git takes it as it is.
    Named,
    /// The command may change the file too.
    Control,
}

impl Secrets {
    pub(super) fn new(root: PathBuf) -> Self {
        Self {
            root,
            levels_above: OnceLock::new(),
            whole_tree: Mutex::new(Finder::new(FOLDERS_FOR_A_COMMAND)),
            top_of_tree: Mutex::new(Finder::new(FOLDERS_FOR_A_MASK)),
            first_search: Once::new(),
            known: Mutex::default(),
        }
    }

    /// Searches the project, and its `sibling_checkouts` in other worktrees, which hold the same secrets.
    /// The `linked` packages are searched the first time.
    pub(super) fn search(
        &self,
        sibling_checkouts: &[PathBuf],
        linked: &[PathBuf],
    ) -> Vec<Arc<EnvFile>> {
        let mut found = self.whole_tree.lock().find(&self.root);
        self.first_search.call_once(|| {
            let deep = Some(&self.root).filter(|_| self.whole_tree.lock().was_cut_short());
            let search = |folder: &PathBuf| Finder::new(FOLDERS_FOR_THE_FIRST_COMMAND).find(folder);
            self.refresh(linked.iter().chain(deep).flat_map(search).collect());
        });
        let folders = found.iter().filter_map(|file| file.parent()?.strip_prefix(&self.root).ok());
        let mut folders: Vec<&Path> = folders.chain([Path::new("")]).collect();
        folders.sort();
        folders.dedup();
        let elsewhere =
            sibling_checkouts.iter().flat_map(|twin| folders.iter().map(|it| twin.join(it)));
        let elsewhere: Vec<_> = elsewhere.flat_map(|it| env_files::in_folder(&it)).collect();
        found.extend(elsewhere);
        found
            .extend(sibling_checkouts.iter().chain([&self.root]).flat_map(|root| self.above(root)));
        self.refresh(found);
        self.files()
    }

    /// The files that the last search found.
    pub(super) fn files(&self) -> Vec<Arc<EnvFile>> {
        self.known.lock().files.values().cloned().collect()
    }

    pub(in crate::local) fn mask(&self) -> Arc<Mask> {
        let found = self.top_of_tree.lock().find(&self.root);
        self.refresh([found, self.above(&self.root)].concat())
    }

    /// Adds secrets from elsewhere than `.env` files.
    pub(super) fn learn(&self, secrets: &[Secret]) {
        let mut known = self.known.lock();
        if let Some(wider) = known.mask.with(secrets) {
            known.mask = Arc::new(wider);
        }
    }

    /// An app in a subfolder often loads the file at the top of its repository.
    fn above(&self, root: &Path) -> Vec<PathBuf> {
        let is_top = |folder: &Path| folder.join(".git").exists();
        let levels =
            self.levels_above.get_or_init(|| self.root.ancestors().position(is_top).unwrap_or(0));
        root.ancestors().skip(1).take(*levels).flat_map(env_files::in_folder).collect()
    }

    /// Looks for no new files, so it is cheap enough for each piece of a command's output.
    pub(super) fn mask_of_known_files(&self) -> Arc<Mask> {
        self.refresh(Vec::new())
    }

    /// A tool may read a `.env` file that lies where no search goes.
    pub(in crate::local) fn note_read(&self, path: &Path) {
        if porthole_protocol::is_env_file(path) {
            self.refresh(path.canonicalize().into_iter().collect());
        }
    }

    fn refresh(&self, mut paths: Vec<PathBuf>) -> Arc<Mask> {
        let mut known = self.known.lock();
        let mut earlier = std::mem::take(&mut known.files);
        paths.extend(earlier.keys().cloned());
        paths.sort();
        paths.dedup();
        for path in paths {
            let Some(metadata) = path.symlink_metadata().ok().filter(|it| it.is_file()) else {
                continue;
            };
            let stamp = Stamp::of(&metadata);
            let unchanged = earlier.remove(&path).filter(|file| file.stamp == Some(stamp));
            let file = unchanged.unwrap_or_else(|| {
                let file = EnvFile::read(&path, stamp);
                if let Some(wider) = known.mask.with(&file.redacted.secrets) {
                    known.mask = Arc::new(wider);
                }
                Arc::new(file)
            });
            known.files.insert(path, file);
        }
        Arc::clone(&known.mask)
    }
}

impl EnvFile {
    fn read(path: &Path, stamp: Stamp) -> Self {
        let stamp = stamp.is_settled().then_some(stamp);
        let mut bytes = Vec::new();
        // What Porthole cannot read, its commands cannot either.
        let _ = std::fs::File::open(path)
            .and_then(|it| it.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
        let mut redacted = porthole_text::redact_env(&porthole_text::decode(&bytes).text);
        if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            redacted.text.insert_str(0, BYTE_ORDER_MARK);
        }
        // A password that is also the project's name must not garble every path.
        let is_in_path = |secret: &Secret| path.to_string_lossy().contains(&secret.value);
        for secret in &mut redacted.secrets {
            secret.is_common |= is_in_path(secret);
        }
        Self { path: path.to_owned(), redacted, size: bytes.len(), stamp }
    }

    pub fn has_secrets(path: &Path) -> bool {
        let file = path.metadata().map(|metadata| Self::read(path, Stamp::of(&metadata)));
        file.is_ok_and(|file| !file.redacted.withheld.is_empty())
    }
}

impl Share {
    pub fn of(path: &Path, limits: &SandboxLimits) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let terms = &limits.env_file_access;
        if limits.writable.iter().any(|it| it == path) {
            Self::Control
        } else if limits.readable.iter().any(|it| it == path) {
            Self::Named
        } else if terms.closed.iter().any(|it| WildMatch::new_case_insensitive(it).matches(&name)) {
            Self::Nothing
        } else if !limits.env_files {
            Self::Settings
        } else if terms.writable {
            Self::Control
        } else {
            Self::Everything
        }
    }
}
