//! Works out what changed between two checkpoints.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_protocol::{Author, Changes, FileChange, SkippedFile};

use super::entry::Entry;
use super::scan::{Item, Tree};
use super::stamp::Stamp;
use super::store::Store;

pub(super) const IGNORED: &str = "it is ignored";

/// Skipped files beyond this many are only counted.
const MAX_SKIPS_NAMED: usize = 50;

pub(super) struct Report<'a> {
    store: &'a Store,
    /// A change, or why it was not kept.
    outcomes: BTreeMap<PathBuf, Result<FileChange, String>>,
}

/// What a scan knows of a path.
enum Known<'a> {
    Absent,
    File(&'a Entry),
    Ignored(Option<Stamp>),
    /// The path lies in a folder that is ignored or cannot be read.
    Nothing,
}

impl<'a> Report<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, outcomes: BTreeMap::new() }
    }

    pub(super) fn compare_trees(&mut self, old: &Tree, new: &Tree) {
        let mut paths = BTreeSet::new();
        for (one, other) in [(old, new), (new, old)] {
            for (path, folder) in one {
                if !other.get(path).is_some_and(|same| Arc::ptr_eq(folder, same)) {
                    let differs = |(name, item): &(_, &Item)| {
                        let twin = other.get(path).and_then(|folder| folder.items.get(*name));
                        !is_same_file(item, twin)
                    };
                    paths.extend(folder.items.iter().filter(differs).map(|(n, _)| path.join(n)));
                }
            }
        }
        for path in paths {
            match (look_up(old, &path), look_up(new, &path)) {
                (Known::File(old), Known::File(new)) => self.compare(&path, Some(old), Some(new)),
                (Known::File(old), Known::Absent) => self.compare(&path, Some(old), None),
                (Known::Absent, Known::File(new)) => self.compare(&path, None, Some(new)),
                // The ignore rules changed. That must look like neither a deletion nor a new file.
                (Known::File(old), _) => {
                    self.compare(&path, Some(old), Entry::capture(&path, self.store).as_ref());
                }
                (Known::Ignored(old), Known::File(new)) if old == Some(new.stamp) => {}
                (Known::Ignored(old), Known::Ignored(new)) if old == new => {}
                (Known::Nothing, _) | (_, Known::Nothing) => {}
                _ if path.ends_with(".git") => self.skip(&path, "it is git's own".to_owned()),
                _ => self.skip(&path, IGNORED.to_owned()),
            }
        }
    }

    pub(super) fn compare(&mut self, path: &Path, old: Option<&Entry>, new: Option<&Entry>) {
        let version = |entry: Option<&Entry>| entry.map(|it| it.version(self.store)).transpose();
        match (version(old), version(new)) {
            (Ok(before), Ok(after)) if before != after => {
                let change =
                    FileChange { path: path.to_owned(), before, after, author: Author::Chat };
                self.outcomes.insert(path.to_owned(), Ok(change));
            }
            (Err(reason), _) | (_, Err(reason))
                if old.map(|entry| entry.stamp) != new.map(|entry| entry.stamp) =>
            {
                self.skip(path, reason);
            }
            _ => {}
        }
    }

    pub(super) fn skip(&mut self, path: &Path, reason: String) {
        self.outcomes.insert(path.to_owned(), Err(reason));
    }

    pub(super) fn into_changes(self) -> Changes {
        let mut changes = Changes::default();
        for (path, outcome) in self.outcomes {
            match outcome {
                Ok(change) => changes.files.push(change),
                Err(reason) => {
                    let path = path.to_string_lossy().into_owned().into();
                    changes.skipped.push(SkippedFile { path, reason });
                }
            }
        }
        changes
    }
}

pub(super) fn limit_skips(changes: &mut Changes, root: &Path) {
    if changes.skipped.len() > MAX_SKIPS_NAMED {
        let more = changes.skipped.split_off(MAX_SKIPS_NAMED).len();
        let reason = format!("{more} more files in it were not kept");
        changes.skipped.push(SkippedFile { path: root.to_owned(), reason });
    }
}

fn is_same_file(item: &Item, twin: Option<&Item>) -> bool {
    let (one, other) = (item.file(), twin.and_then(Item::file));
    one.zip(other).is_some_and(|(one, other)| one.is_same_copy(other))
}

fn look_up<'a>(tree: &'a Tree, path: &Path) -> Known<'a> {
    let nearest = path.ancestors().find_map(|child| Some((child, tree.get(child.parent()?)?)));
    let Some((child, folder)) = nearest.filter(|(_, folder)| folder.is_readable) else {
        return Known::Nothing;
    };
    match (child.file_name().and_then(|name| folder.items.get(name)), child == path) {
        (Some(Item::File(entry)), true) => Known::File(entry),
        (Some(Item::Ignored(stamp)), true) => Known::Ignored(*stamp),
        (Some(Item::Ignored(_)), false) => Known::Nothing,
        (Some(Item::File(_)), false) | (None, _) => Known::Absent,
    }
}
