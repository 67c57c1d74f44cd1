//! The changed files that git knows of, and each one's diff.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use porthole_protocol::{ChangedFile, Comparison, ReviewDiff, bad_request, is_env_file};

use crate::Result;
use crate::patch::{Patch, without_lines};
use crate::repo::{Repo, reading};
use crate::status::{Entry, kind_of};

const MAX_FILE_MEGABYTES: u64 = 5;

/// No config changes this format, or starts a program for it.
const DIFF: [&str; 13] = [
    "-c",
    "core.bigFileThreshold=5m",
    "-c",
    "diff.suppressBlankEmpty=false",
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-relative",
    "--find-renames",
    "--submodule=short",
    "--ignore-submodules=dirty",
    "--inter-hunk-context=0",
];

const SECRET_NAMES: [&str; 9] = [
    ".git-credentials",
    ".netrc",
    ".pgpass",
    ".pypirc",
    "credentials.json",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "secrets.json",
];
const SECRET_ENDINGS: [&str; 6] = ["jks", "key", "p12", "p8", "pem", "pfx"];

pub(crate) fn is_secret(path: &str) -> bool {
    let path = Path::new(path);
    let is_among = |part: Option<&std::ffi::OsStr>, list: &[&str]| {
        part.is_some_and(|part| list.iter().any(|it| part.eq_ignore_ascii_case(it)))
    };
    is_env_file(path)
        || is_among(path.file_name(), &SECRET_NAMES)
        || is_among(path.extension(), &SECRET_ENDINGS)
}

pub(crate) fn diff_with<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [&DIFF[..], arguments].concat()
}

/// The lines added and removed, by name. None for a binary file.
type LineCounts = HashMap<Vec<u8>, Option<(u32, u32)>>;

impl Repo {
    pub async fn uncommitted_files(&self) -> Result<Vec<ChangedFile>> {
        let status = self.status().await?;
        let mut files = self.describe(status.of(Comparison::Conflict).collect(), None).await?;
        for (comparison, sides) in
            [(Comparison::Staged, &["--cached"][..]), (Comparison::Unstaged, &[])]
        {
            let entries: Vec<&Entry> = status.of(comparison).collect();
            let counts = match entries.iter().all(|entry| entry.is_untracked) {
                true => None,
                false => Some(self.line_counts(sides).await?),
            };
            files.extend(self.describe(entries, counts.as_ref()).await?);
        }
        Ok(files)
    }

    /// All that differs from the commit `fork`, whether it is committed or not.
    pub async fn branch_files(&self, fork: &str) -> Result<Vec<ChangedFile>> {
        let status = self.status().await?;
        let counts = self.line_counts(&[fork]).await?;
        let in_index = diff_with(&["--cached", "--name-only", "-z", fork, "--"]);
        let in_index = self.run(reading(&in_index)).await?;
        // Git also lists a file that was only touched, since it may not refresh the index.
        let changed: HashSet<&[u8]> =
            in_index.split_str("\0").chain(status.entries.iter().flat_map(Entry::names)).collect();
        let raw = self.run(reading(&diff_with(&["--raw", "-z", fork, "--"]))).await?;
        let mut entries = raw_entries(&raw);
        entries.retain(|it| counts.contains_key(&it.name) && changed.contains(it.name.as_slice()));
        let untracked = status.entries.iter().filter(|entry| entry.is_untracked);
        entries.extend(untracked.map(|it| Entry { comparison: Comparison::Branch, ..it.clone() }));
        self.describe(entries.iter().collect(), Some(&counts)).await
    }

    async fn line_counts(&self, sides: &[&str]) -> Result<LineCounts> {
        let arguments = diff_with(&[&["--numstat", "-z"][..], sides, &["--"]].concat());
        let output = self.run(reading(&arguments)).await?;
        let (mut counts, mut fields) = (LineCounts::new(), output.split_str("\0"));
        while let Some(field) = fields.next() {
            let [added, removed, name] = field.splitn_str(3, "\t").collect::<Vec<_>>()[..] else {
                continue;
            };
            // A rename has its two names in the next fields.
            let name = if name.is_empty() { fields.nth(1).unwrap_or_default() } else { name };
            let number = |digits: &[u8]| digits.to_str().ok()?.parse().ok();
            counts.insert(name.to_vec(), number(added).zip(number(removed)));
        }
        Ok(counts)
    }

    /// Leaves out what lies outside the project.
    async fn describe(
        &self,
        entries: Vec<&Entry>,
        counts: Option<&LineCounts>,
    ) -> Result<Vec<ChangedFile>> {
        let mut inside: Vec<(String, &Entry)> =
            entries.into_iter().filter_map(|it| Some((self.path_of(&it.name)?, it))).collect();
        inside.sort_by(|(one, _), (other, _)| one.cmp(other));
        let paths = inside.iter().map(|(path, _)| path.clone()).collect();
        let stamps = self.workspace.file_stamps(paths).await?;
        let files = inside.into_iter().zip(stamps).map(|((path, entry), stamp)| {
            let stamp = stamp.filter(|_| entry.comparison != Comparison::Staged);
            let (size, changed) = stamp.map(|it| (it.size, it.changed)).unwrap_or_default();
            let version = format!("{} {size} {changed}", entry.objects);
            ChangedFile {
                renamed_from: entry.renamed_from.as_ref().and_then(|name| self.path_of(name)),
                kind: entry.kind,
                comparison: entry.comparison,
                lines: counts.and_then(|counts| *counts.get(&entry.name)?),
                is_untracked: entry.is_untracked,
                is_secret: is_secret(&path),
                version: porthole_text::content_hash(version.as_bytes())[..16].to_owned(),
                path,
            }
        });
        Ok(files.collect())
    }

    /// `fork` is the commit that a branch is compared with.
    pub async fn patch(&self, file: &ChangedFile, fork: Option<&str>) -> Result<Vec<u8>> {
        let name = self.name_of(&file.path)?;
        let origin = file.renamed_from.as_deref().map(|path| self.name_of(path)).transpose()?;
        // Without the dot, git would read a file named `-` from its input.
        let from_here = format!("./{name}");
        let mut arguments = match (file.comparison, fork) {
            _ if file.is_untracked => vec!["--no-index", "--", "/dev/null", &from_here],
            (Comparison::Unstaged, _) => vec!["--", &name],
            (Comparison::Staged, _) => vec!["--cached", "--", &name],
            (Comparison::Conflict, _) => vec!["HEAD", "--", &name],
            (Comparison::Branch, Some(fork)) => vec![fork, "--", &name],
            _ => return Err(bad_request("Git has no diff for that comparison")),
        };
        arguments.extend(origin.as_deref());
        arguments.insert(0, "--unified=3");
        let run = reading(&diff_with(&arguments));
        // Outside the index, git exits with 1 where the files differ.
        if file.is_untracked { Ok(self.output(run).await?.stdout) } else { self.run(run).await }
    }

    pub async fn review(&self, file: &ChangedFile, fork: Option<&str>) -> Result<ReviewDiff> {
        let stamp = self.workspace.file_stamps(vec![file.path.clone()]).await?.pop().flatten();
        let size = stamp.filter(|_| file.comparison != Comparison::Staged).map_or(0, |it| it.size);
        let omitted = if file.path.ends_with('/') {
            "a repository of its own".to_owned()
        } else if file.path.contains(char::REPLACEMENT_CHARACTER) && stamp.is_none() {
            "its name is not UTF-8".to_owned()
        } else if size > MAX_FILE_MEGABYTES << 20 {
            format!("the file has {} MB", size >> 20)
        } else {
            return Ok(Patch::parse(&self.patch(file, fork).await?).review(file));
        };
        Ok(without_lines(file, Some(omitted)))
    }
}

/// Reads `:100644 100644 abc def R90`, which one name follows, or two for a rename.
fn raw_entries(output: &[u8]) -> Vec<Entry> {
    let (mut entries, mut fields) = (Vec::new(), output.split_str("\0"));
    while let Some((objects, letters)) = fields.next().and_then(|it| it.rsplit_once_str(" ")) {
        let letter = letters.first().copied().unwrap_or_default();
        let renamed_from = if letter == b'R' { fields.next().map(<[u8]>::to_vec) } else { None };
        entries.push(Entry {
            name: fields.next().unwrap_or_default().to_vec(),
            renamed_from,
            kind: kind_of(letter),
            comparison: Comparison::Branch,
            is_untracked: false,
            objects: objects.to_str_lossy().into_owned(),
        });
    }
    entries
}
