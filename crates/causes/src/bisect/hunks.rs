//! The hunks between two versions, and the files with some of them reverted.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use porthole_protocol::PROOFS_FOLDER;
use porthole_text::is_binary;
use porthole_workspace::{CommittedFile, Repository};
use similar::{Algorithm, DiffTag};

use crate::Result;

/// A change with more files is searched by whole files only.
const MAX_SPLIT_FILES: usize = 200;
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Hunks {
    files: Vec<ChangedFile>,
    pub all: Vec<Hunk>,
}

struct ChangedFile {
    path: PathBuf,
    good: Option<CommittedFile>,
    bad: Option<CommittedFile>,
}

/// A run of changed lines, or a whole file that has no lines to tell apart.
#[derive(Clone, PartialEq)]
pub(super) struct Hunk {
    file: usize,
    /// The lines in the version that passes, and in the one that fails.
    lines: Option<(Range<usize>, Range<usize>)>,
}

/// A file of the version that fails, with and without some hunks. None is an absent file.
#[derive(Clone)]
pub(super) struct Reverted {
    /// From the top of the repository.
    pub path: PathBuf,
    pub with: Option<CommittedFile>,
    pub without: Option<CommittedFile>,
}

impl Hunks {
    pub async fn between(repository: &Repository, good: &str, bad: &str) -> Result<Self> {
        let proofs = repository.prefix().join(PROOFS_FOLDER);
        let mut paths = repository.changed_paths(good, bad).await?;
        paths.retain(|path| !path.starts_with(&proofs));
        let splits = paths.len() <= MAX_SPLIT_FILES;
        let mut hunks = Self { files: Vec::new(), all: Vec::new() };
        for path in paths {
            let (good, bad) = (repository.file_at(good, &path), repository.file_at(bad, &path));
            let (good, bad) = tokio::try_join!(good, bad)?;
            hunks.add(ChangedFile { path, good, bad }, splits);
        }
        Ok(hunks)
    }

    fn add(&mut self, changed: ChangedFile, splits: bool) {
        let file = self.files.len();
        let is_text = |it: &CommittedFile| splits && !it.is_symlink() && !is_binary(&it.content);
        match (&changed.good, &changed.bad) {
            (Some(good), Some(bad)) if good.mode == bad.mode && is_text(good) && is_text(bad) => {
                let (old, new, deadline) = (lines(good), lines(bad), Instant::now() + DIFF_TIMEOUT);
                let operations = similar::capture_diff_slices_deadline(
                    Algorithm::Myers,
                    &old,
                    &new,
                    Some(deadline),
                );
                let changes = operations.iter().filter(|it| it.tag() != DiffTag::Equal);
                let ranges = changes.map(|it| (it.old_range(), it.new_range()));
                self.all.extend(ranges.map(|lines| Hunk { file, lines: Some(lines) }));
            }
            _ => self.all.push(Hunk { file, lines: None }),
        }
        self.files.push(changed);
    }

    /// `chosen` is in the order of `all`.
    pub fn revert(&self, chosen: &[Hunk]) -> Vec<Reverted> {
        let revert = |hunks: &[Hunk]| {
            let ChangedFile { path, good, bad } = &self.files[hunks[0].file];
            let without = match (good, bad, &hunks[0].lines) {
                (Some(good), Some(bad), Some(_)) => {
                    let (old, mut new) = (lines(good), lines(bad));
                    for (from, to) in hunks.iter().rev().filter_map(|hunk| hunk.lines.clone()) {
                        new.splice(to, old[from].iter().copied());
                    }
                    Some(CommittedFile { mode: bad.mode, content: new.concat() })
                }
                _ => good.clone(),
            };
            Reverted { path: path.clone(), with: bad.clone(), without }
        };
        chosen.chunk_by(|one, other| one.file == other.file).map(revert).collect()
    }

    pub fn describe(&self, chosen: &[Hunk], prefix: &Path) -> String {
        let name = |hunk: &Hunk| {
            let path = &self.files[hunk.file].path;
            path.strip_prefix(prefix).unwrap_or(path).display().to_string()
        };
        let files = chosen.chunk_by(|one, other| one.file == other.file).count();
        match chosen {
            [hunk @ Hunk { lines: Some((_, new)), .. }] => {
                format!("the hunk at {}:{}", name(hunk), new.start + 1)
            }
            [hunk] => format!("the change to {}", name(hunk)),
            [first, ..] if files == 1 => format!("{} hunks in {}", chosen.len(), name(first)),
            _ => format!("{} hunks in {files} files", chosen.len()),
        }
    }
}

fn lines(file: &CommittedFile) -> Vec<&[u8]> {
    file.content.split_inclusive(|byte| *byte == b'\n').collect()
}

/// The smaller sets to try in place of `set`, as in delta debugging: its halves, then its quarters
/// and all but each quarter, and so on. A file's hunks often need each other, so files stay whole
/// while there are several.
pub(super) fn subsets(set: &[Hunk]) -> impl Iterator<Item = Vec<Hunk>> + use<'_> {
    let files: Vec<&[Hunk]> = set.chunk_by(|one, other| one.file == other.file).collect();
    let singles: Vec<&[Hunk]> = set.chunks(1).collect();
    let by_file = (files.len() < singles.len()).then_some(files);
    by_file.into_iter().chain([singles]).flat_map(|units| {
        let halved = |size: &usize| (*size > 1).then(|| size.div_ceil(2));
        let sizes = std::iter::successors(Some(units.len()), halved).skip(1);
        sizes.flat_map(move |size| {
            let starts = (0..units.len()).step_by(size);
            let spans: Vec<_> = starts.map(|it| it..units.len().min(it + size)).collect();
            let parts: Vec<_> = spans.iter().map(|span| units[span.clone()].concat()).collect();
            let rest =
                |span: &Range<usize>| [&units[..span.start], &units[span.end..]].concat().concat();
            let rests: Vec<_> = spans.iter().filter(|_| spans.len() > 2).map(rest).collect();
            parts.into_iter().chain(rests)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_are_reverted_one_by_one_and_keep_their_line_ends() {
        let file = |text: &str| Some(CommittedFile { mode: 0o100_644, content: text.into() });
        let (good, bad) = (file("a\r\nb\r\nc\r\nd"), file("A\r\nb\r\nnew\r\nc\r\nD"));
        let mut hunks = Hunks { files: Vec::new(), all: Vec::new() };
        hunks.add(ChangedFile { path: "page".into(), good: good.clone(), bad }, true);
        hunks.add(ChangedFile { path: "added".into(), good: None, bad: file("x") }, true);

        let without = |chosen: &[Hunk]| hunks.revert(chosen).remove(0).without;
        assert_eq!(without(&hunks.all[1..2]), file("A\r\nb\r\nc\r\nD"));
        assert_eq!(without(&hunks.all), good);
        assert_eq!(without(&hunks.all[3..]), None);
        let sizes: Vec<usize> = subsets(&hunks.all).map(|set| set.len()).collect();
        assert_eq!(sizes, [3, 1, 2, 2, 1, 1, 1, 1, 3, 3, 3, 3]);
        assert_eq!(subsets(&hunks.all[..1]).count(), 0);
    }
}
