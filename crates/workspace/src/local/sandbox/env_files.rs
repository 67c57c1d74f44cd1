//! Finds a project's `.env` files, reading only the folders that changed.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use porthole_protocol::{has_env_file_name, is_env_file};

use crate::local::checkpoints::{Stamp, marks_generated_folder};

pub(super) struct Finder {
    /// The search goes level by level, and ends after so many.
    most_folders: usize,
    listings: HashMap<PathBuf, Listing>,
}

#[derive(Default)]
struct Listing {
    /// Absent if the folder changed so recently that it could change again with the same stamp.
    stamp: Option<Stamp>,
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Finder {
    pub(super) fn new(most_folders: usize) -> Self {
        Self { most_folders, listings: HashMap::new() }
    }

    /// Finds the `.env` files below `root`, with symlinks resolved.
    pub(super) fn find(&mut self, root: &Path) -> Vec<PathBuf> {
        let mut earlier = std::mem::take(&mut self.listings);
        let mut found = Vec::new();
        let mut queue = VecDeque::from([root.to_owned()]);
        while let Some(folder) =
            queue.pop_front().filter(|_| self.listings.len() < self.most_folders)
        {
            let Ok(stamp) = folder.metadata().map(|metadata| Stamp::of(&metadata)) else {
                continue;
            };
            let unchanged = earlier.remove(&folder).filter(|listing| listing.stamp == Some(stamp));
            let listing = unchanged.unwrap_or_else(|| list(&folder, stamp, folder == root));
            found.extend(listing.files.iter().filter_map(|file| file.canonicalize().ok()));
            queue.extend(listing.folders.iter().cloned());
            self.listings.insert(folder, listing);
        }
        found.retain(|file| file.is_file() && is_env_file(file));
        found
    }

    pub(super) fn was_cut_short(&self) -> bool {
        self.listings.len() >= self.most_folders
    }
}

/// The `.env` files directly in a folder, with symlinks resolved.
pub(super) fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|entry| has_env_file_name(entry.file_name()));
    let files = named.filter_map(|entry| entry.path().canonicalize().ok());
    files.filter(|file| file.is_file() && is_env_file(file)).collect()
}

fn list(folder: &Path, stamp: Stamp, is_root: bool) -> Listing {
    let mut listing = Listing { stamp: stamp.is_settled().then_some(stamp), ..Listing::default() };
    let mut is_generated = false;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        is_generated |= marks_generated_folder(&name);
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            listing.files.extend(has_env_file_name(&name).then(|| entry.path()));
        } else if name != ".git" && name != "node_modules" {
            listing.folders.push(entry.path());
        }
    }
    if is_generated && !is_root {
        listing.folders.clear();
    }
    listing
}
