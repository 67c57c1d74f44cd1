//! What differs between two commits or trees.

use std::collections::HashMap;
use std::path::PathBuf;

use bstr::ByteSlice;
use porthole_protocol::{ChangeKind, FileDiff};

use super::submodules::GITLINK_MODE;
use super::{Repository, Result};
use crate::local::git::fields;

/// Past these, a file is listed without its lines.
const MAX_SHOWN_FILES: usize = 300;
const MAX_SHOWN_BYTES: u64 = 2 << 20;

struct Entry {
    /// The hashes of the content before and after.
    blobs: [String; 2],
    diff: FileDiff,
    /// From the top of the repository, for a submodule. The hashes are then of its commits.
    submodule: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Counts,
    Lines,
}

impl Repository {
    /// The files with their counts, and without their lines.
    pub async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<FileDiff>> {
        self.compare(from, to, Detail::Counts).await
    }

    pub async fn diff(&self, from: &str, to: &str) -> Result<Vec<FileDiff>> {
        self.compare(from, to, Detail::Lines).await
    }

    /// A submodule is shown as the files that changed in it.
    async fn compare(&self, from: &str, to: &str, detail: Detail) -> Result<Vec<FileDiff>> {
        let entries = self.entries(from, to).await?.into_iter();
        let (submodules, files): (Vec<_>, Vec<_>) = entries.partition(|it| it.submodule.is_some());
        let mut diffs = match detail {
            Detail::Counts => files.into_iter().map(|entry| entry.diff).collect(),
            Detail::Lines => self.with_lines(files).await?,
        };
        for Entry { blobs: commits, diff, submodule } in submodules {
            let inside = match self.submodule_with(&submodule.unwrap_or_default(), &commits).await?
            {
                Some(it) => Box::pin(it.compare(&commits[0], &commits[1], detail)).await?,
                None => Vec::new(),
            };
            if inside.is_empty() {
                diffs.push(FileDiff { omitted: Some("a submodule's commit".to_owned()), ..diff });
                continue;
            }
            let within =
                |file: FileDiff| FileDiff { path: format!("{}/{}", diff.path, file.path), ..file };
            diffs.extend(inside.into_iter().map(within));
        }
        Ok(diffs)
    }

    async fn with_lines(&self, entries: Vec<Entry>) -> Result<Vec<FileDiff>> {
        let shown = entries.iter().take(MAX_SHOWN_FILES);
        let contents = self.small_blobs(shown.flat_map(|entry| &entry.blobs)).await?;
        let with_lines = |Entry { blobs, diff, .. }: Entry| {
            let [before, after] = blobs.map(|blob| contents.get(&blob).map(Vec::as_slice));
            let is_read = (before.is_some() || diff.kind == ChangeKind::Added)
                && (after.is_some() || diff.kind == ChangeKind::Deleted);
            if is_read {
                return porthole_text::diff(&diff.path, before, after);
            }
            FileDiff { omitted: Some("too much to show".to_owned()), ..diff }
        };
        Ok(entries.into_iter().map(with_lines).collect())
    }

    /// Git prints all `--raw` entries, and then the `--numstat` entries in the same order.
    async fn entries(&self, from: &str, to: &str) -> Result<Vec<Entry>> {
        let words = ["diff-tree", "-r", "--raw", "--numstat", "--no-renames", "-z"];
        let output =
            self.git.call(words).arg("--ignore-submodules=none").arg(from).arg(to).bytes().await?;
        let mut fields = fields(&output).map(|field| field.to_str_lossy()).peekable();
        let mut entries = Vec::new();
        while let Some(raw) = fields.next_if(|field| field.starts_with(':')) {
            let name = fields.next().unwrap_or_default().into_owned();
            entries.extend(Entry::parse(
                &raw,
                &name,
                self.relative_to_project(std::slice::from_ref(&name)).remove(0),
            ));
        }
        for (entry, counts) in entries.iter_mut().zip(fields) {
            let mut numbers = counts.split('\t').map(|number| number.parse().unwrap_or(0));
            entry.diff.added = numbers.next().unwrap_or(0);
            entry.diff.removed = numbers.next().unwrap_or(0);
        }
        Ok(entries)
    }

    async fn small_blobs(
        &self,
        hashes: impl Iterator<Item = &String>,
    ) -> Result<HashMap<String, Vec<u8>>> {
        let asked: String = hashes.map(|hash| format!("{hash}\n")).collect();
        let sizes = self.git.call(["cat-file", "--batch-check"]).input(asked).line().await?;
        let small: Vec<(&str, u64)> =
            sizes.lines().filter_map(blob_size).filter(|it| it.1 <= MAX_SHOWN_BYTES).collect();

        let asked: String = small.iter().map(|(hash, _)| format!("{hash}\n")).collect();
        let output = self.git.call(["cat-file", "--batch=%(objectname)"]).input(asked);
        let output = output.bytes().await?;
        let (mut contents, mut at) = (HashMap::new(), 0);
        for (hash, size) in small {
            let start = at + hash.len() + 1;
            let end = start + size as usize;
            contents.extend(output.get(start..end).map(|bytes| (hash.to_owned(), bytes.to_vec())));
            at = end + 1;
        }
        Ok(contents)
    }
}

impl Entry {
    fn parse(raw: &str, name: &str, path: String) -> Option<Self> {
        let [old_mode, mode, before, after, status] = raw.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let kind = match status {
            "A" => ChangeKind::Added,
            "D" => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        let diff = FileDiff { path, kind, added: 0, removed: 0, hunks: Vec::new(), omitted: None };
        let is_submodule = old_mode.ends_with(GITLINK_MODE) || mode == GITLINK_MODE;
        let submodule = is_submodule.then(|| name.into());
        Some(Self { blobs: [before.to_owned(), after.to_owned()], diff, submodule })
    }
}

fn blob_size(line: &str) -> Option<(&str, u64)> {
    let (hash, size) = line.split_once(" blob ")?;
    Some((hash, size.parse().ok()?))
}
