//! Notes the whole project. A folder that has not changed is shared with the scan before, and a
//! file whose stamp has not changed is not read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::DirEntry;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::{self, NewFile};
use super::entry::{Entry, MAX_FILE_BYTES};
use super::ignores::{self, Ignores, marks_generated_folder};
use super::restore::note_empty_folder;
use super::stamp::Stamp;
use super::store::Store;
use super::watcher::Watcher;
use crate::local::resolve::Hidden;
use crate::local::{LocalOptions, parallel};

const MAX_ITEMS: usize = 300_000;

/// One scan copies no more than this. The smallest files go first.
pub(super) const MAX_SCAN_BYTES: u64 = 1_000_000_000;

pub(super) fn too_large() -> String {
    format!("the project has more than {MAX_ITEMS} files, so what commands change is not kept")
}

/// The scanned folders, by their absolute paths.
pub(super) type Tree = HashMap<PathBuf, Arc<Folder>>;

pub(super) struct Folder {
    pub(super) items: BTreeMap<OsString, Item>,
    pub(super) is_readable: bool,
    /// The watcher hears of every change to it.
    is_watched: bool,
    /// The folders in it that are scanned too.
    folders: Vec<PathBuf>,
    inherited: Arc<Ignores>,
    gitignore: String,
    ignores: Arc<Ignores>,
}

pub(super) enum Item {
    File(Entry),
    /// A git folder has no stamp, since it changes all the time.
    Ignored(Option<Stamp>),
}

pub(super) struct Scanner {
    options: LocalOptions,
    ignores: Option<Arc<Ignores>>,
    watcher: Option<Watcher>,
    /// Absent once the project has proved too large.
    last: Option<Arc<Tree>>,
}

impl Scanner {
    pub(super) fn new(options: &LocalOptions) -> Self {
        let mut options = options.clone();
        options.hidden.push(options.checkpoint_folder.clone());
        Self { options, ignores: None, watcher: None, last: Some(Arc::default()) }
    }

    /// Gives nothing for a project that is too large.
    pub(super) fn scan(&mut self, store: &Store) -> Option<Arc<Tree>> {
        let last = self.last.take()?;
        let root = &self.options.root;
        let changed = self.watcher.as_mut().and_then(Watcher::changed);
        let watcher = self.watcher.take().filter(|_| changed.is_some()).or_else(Watcher::new);
        let pass = Pass {
            root,
            hidden: Hidden::new(root, &self.options.hidden),
            last: &last,
            changed: changed.map(|folders| with_owners(folders, &last)),
            watcher: watcher.as_ref(),
            store,
        };
        let tree = pass.run(self.ignores.get_or_insert_with(|| Ignores::above(root)))?;
        self.watcher = watcher;
        self.last = Some(Arc::new(tree));
        self.last.clone()
    }
}

/// An ignored folder is an item of the folder that it is in.
fn with_owners(changed: HashSet<PathBuf>, tree: &Tree) -> HashSet<PathBuf> {
    let ignored = changed.iter().filter(|folder| !tree.contains_key(*folder));
    let owners: Vec<_> = ignored.filter_map(|folder| folder.parent()).map(Path::to_owned).collect();
    changed.into_iter().chain(owners).collect()
}

struct Pass<'a> {
    root: &'a Path,
    hidden: Hidden,
    last: &'a Tree,
    /// Absent where any folder may have changed.
    changed: Option<HashSet<PathBuf>>,
    watcher: Option<&'a Watcher>,
    store: &'a Store,
}

impl Pass<'_> {
    /// Lists all before it copies anything, so that little is spent on a project that is too large.
    fn run(&self, ignores: &Arc<Ignores>) -> Option<Tree> {
        let mut tree = Tree::with_capacity(self.last.len());
        let mut listed = Vec::new();
        let mut items = 0;
        let mut level = vec![(self.root.to_owned(), Arc::clone(ignores))];
        while !level.is_empty() {
            let (mut folders, mut stale) = (Vec::new(), Vec::new());
            for (path, ignores) in level.drain(..) {
                match self.unchanged(&path, &ignores) {
                    Some(folder) => folders.push((path, folder)),
                    None => stale.push((path, ignores)),
                }
            }
            let fresh = parallel::map(&stale, |(path, ignores)| {
                (path.clone(), Arc::new(self.list(path, ignores)))
            });
            listed.extend(fresh.iter().cloned());
            for (path, folder) in folders.into_iter().chain(fresh) {
                items += 1 + folder.items.len();
                let below = |path: &PathBuf| (path.clone(), Arc::clone(&folder.ignores));
                level.extend(folder.folders.iter().map(below));
                tree.insert(path, folder);
            }
            if items > MAX_ITEMS {
                return None;
            }
        }
        listed.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
        self.copy_new_files(&listed);
        Some(tree)
    }

    fn unchanged(&self, path: &Path, inherited: &Arc<Ignores>) -> Option<Arc<Folder>> {
        let folder = self.last.get(path)?;
        let is_quiet = folder.is_watched && !self.changed.as_ref()?.contains(path);
        (is_quiet && Arc::ptr_eq(&folder.inherited, inherited)).then(|| Arc::clone(folder))
    }

    fn list(&self, path: &Path, inherited: &Arc<Ignores>) -> Folder {
        // The watch comes first, so that no change falls between it and the listing.
        let is_watched = self.watch(path);
        let listing = path.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let is_gone = listing.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let is_readable = listing.is_ok() || is_gone;
        let entries = listing.unwrap_or_default();
        if entries.is_empty() && !is_gone {
            note_empty_folder(path, self.store);
        }

        let earlier = self.last.get(path);
        let gitignore = self.gitignore(path, &entries);
        let ignores = earlier
            .filter(|old| old.gitignore == gitignore && Arc::ptr_eq(&old.inherited, inherited))
            .map_or_else(|| inherited.with(path, &gitignore), |old| Arc::clone(&old.ignores));
        let mut folder = Folder {
            items: BTreeMap::new(),
            is_readable,
            is_watched: is_watched && is_readable,
            folders: Vec::new(),
            inherited: Arc::clone(inherited),
            gitignore,
            ignores,
        };
        let earlier = earlier.map(Arc::as_ref);
        let items = entries.iter().filter_map(|entry| self.note(entry, &mut folder, earlier));
        // A map that is collected has full nodes, and takes a third less room than one that grew.
        folder.items = items.collect();
        folder
    }

    fn gitignore(&self, folder: &Path, entries: &[DirEntry]) -> String {
        let names = || entries.iter().map(DirEntry::file_name);
        if folder != self.root && names().any(|name| marks_generated_folder(&name)) {
            "*".to_owned()
        } else if names().any(|name| name == ".gitignore") {
            ignores::read_text(&folder.join(".gitignore"))
        } else {
            String::new()
        }
    }

    /// Gives the entry's item, or adds it to the folders that are scanned too.
    fn note(
        &self,
        entry: &DirEntry,
        folder: &mut Folder,
        earlier: Option<&Folder>,
    ) -> Option<(OsString, Item)> {
        let (name, path) = (entry.file_name(), entry.path());
        let metadata = entry.metadata().ok()?;
        let is_hidden = self.hidden.paths().iter().any(|it| it.as_os_str() == path.as_os_str());
        let item = if name == ".git" || is_hidden {
            Item::Ignored(None)
        } else if folder.ignores.cover(&path, metadata.is_dir()) {
            folder.is_watched &= !metadata.is_dir() || self.watch(&path);
            Item::Ignored(Some(Stamp::of(&metadata)))
        } else if metadata.is_dir() {
            folder.folders.push(path);
            return None;
        } else {
            let file = Entry::new(&metadata)?;
            // A write through another hard link is reported to that link's folder only.
            folder.is_watched &= metadata.nlink() == 1;
            Item::File(file.or_unchanged(earlier.and_then(|old| old.items.get(&name)?.file())))
        };
        Some((name, item))
    }

    fn watch(&self, folder: &Path) -> bool {
        self.watcher.is_some_and(|watcher| watcher.watch(folder))
    }

    fn copy_new_files(&self, listed: &[(PathBuf, Arc<Folder>)]) {
        let mut pending = Vec::new();
        for (path, folder) in listed {
            let files = folder.items.iter().filter_map(|(name, item)| Some((name, item.file()?)));
            let new = files.filter(|(_, entry)| entry.is_pending());
            pending.extend(new.map(|(name, entry)| NewFile { folder: path, name, entry }));
        }
        skip_largest(&pending);
        // What a later scan finds is mostly a change, whose versions need files of their own.
        if self.last.is_empty() && pending.len() >= bundle::MIN_FILES {
            let fits = |file: &NewFile| file.entry.is_pending() && file.fits_in_bundle();
            let small;
            (small, pending) = pending.into_iter().partition::<Vec<_>, _>(fits);
            parallel::map(&bundle::split(&small), |files| bundle::keep(files, self.store));
            pending.extend(small.into_iter().filter(|file| file.entry.is_pending()));
        }
        parallel::map(&pending, |file| file.entry.store(&file.folder.join(file.name), self.store));
    }
}

/// Leaves out the largest files until the rest is within [`MAX_SCAN_BYTES`].
fn skip_largest(files: &[NewFile]) {
    let entries = files.iter().map(|file| file.entry);
    let mut entries: Vec<_> = entries.filter(|it| it.stamp.size <= MAX_FILE_BYTES).collect();
    if entries.iter().map(|entry| entry.stamp.size).sum::<u64>() <= MAX_SCAN_BYTES {
        return;
    }
    entries.sort_by_key(|entry| entry.stamp.size);
    let mut bytes = 0;
    for entry in entries {
        bytes += entry.stamp.size;
        if bytes > MAX_SCAN_BYTES {
            entry.skip("the project's files are more than 1 GB together");
        }
    }
}

impl Item {
    pub(super) fn file(&self) -> Option<&Entry> {
        match self {
            Self::File(entry) => Some(entry),
            Self::Ignored(_) => None,
        }
    }
}
