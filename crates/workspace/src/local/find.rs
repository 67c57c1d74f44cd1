//! Finding files by their paths.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::PathBuf;

use ignore::DirEntry;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use parking_lot::Mutex;

use super::walk::{PathGlob, Walk};
use crate::{FileError, Listing};

const MAX_GLOBBED: usize = 10_000;
const MAX_RANKED: usize = 200_000;

pub(super) fn glob(walk: &Walk, pattern: &str) -> Result<Listing<PathBuf>, FileError> {
    let has_wildcard = pattern.contains(['*', '?', '[', '{']);
    let glob = has_wildcard.then(|| PathGlob::new(pattern)).transpose()?;
    let part = pattern.trim_start_matches("./").to_lowercase();
    // Brackets are also plain parts of paths, as in `app/[id]/page.tsx`.
    let may_be_plain = !pattern.contains('*');
    Ok(collect(walk, MAX_GLOBBED, |entry| {
        let path = || walk.relative(entry.path()).to_string_lossy().to_lowercase();
        glob.as_ref().is_some_and(|glob| glob.matches(walk, entry))
            || (may_be_plain && path().contains(&part))
    }))
}

pub(super) fn fuzzy(walk: &Walk, query: &str, limit: usize) -> Vec<String> {
    let files = collect(walk, MAX_RANKED, |_| true).items;
    let paths = files.iter().filter_map(|path| walk.relative(path).to_str());
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut ranked = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
    ranked.sort_by_key(|(path, score)| (Reverse(*score), path.starts_with('.'), path.len()));
    ranked.into_iter().take(limit).map(|(path, _)| path.to_owned()).collect()
}

fn collect(walk: &Walk, limit: usize, keep: impl Fn(&DirEntry) -> bool + Sync) -> Listing<PathBuf> {
    let found = Mutex::new(Vec::new());
    walk.run(|| {
        |entry: &DirEntry| {
            if !keep(entry) {
                return ControlFlow::Continue(());
            }
            let mut found = found.lock();
            found.push(entry.path().to_owned());
            if found.len() > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    });
    let mut items = found.into_inner();
    let cut_short = items.len() > limit;
    items.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    items.truncate(limit);
    Listing { items, cut_short, skipped: walk.skipped.get().cloned() }
}
