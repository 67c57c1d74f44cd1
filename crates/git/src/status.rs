//! `git status`, parsed.

use bstr::ByteSlice;
use porthole_protocol::{ChangeKind, Comparison, GitState};

use crate::Result;
use crate::repo::{Repo, key_of, reading};

#[derive(Default)]
pub(crate) struct Status {
    pub branch: Option<String>,
    pub head: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    /// For the whole repository. A file that is partly staged has two.
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: Vec<u8>,
    pub renamed_from: Option<Vec<u8>>,
    pub kind: ChangeKind,
    pub comparison: Comparison,
    pub is_untracked: bool,
    /// The modes and hashes that git has of the file.
    pub objects: String,
}

impl Entry {
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        [self.name.as_slice()].into_iter().chain(self.renamed_from.as_deref())
    }
}

pub(crate) fn kind_of(letter: u8) -> ChangeKind {
    match letter {
        b'A' | b'C' => ChangeKind::Added,
        b'D' => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    }
}

impl Status {
    pub fn of(&self, comparison: Comparison) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.comparison == comparison)
    }

    pub fn has(&self, comparison: Comparison) -> bool {
        self.of(comparison).next().is_some()
    }

    fn parse(output: &[u8]) -> Self {
        let mut status = Self::default();
        let mut records = output.split_str("\0");
        while let Some(record) = records.next() {
            match record.split_once_str(" ") {
                Some((b"#", header)) => status.read_header(&header.to_str_lossy()),
                Some((b"1", rest)) => status.read_change(rest, 8, None),
                Some((b"2", rest)) => status.read_change(rest, 9, records.next()),
                Some((b"u", rest)) => {
                    let name = rest.splitn_str(10, " ").last().unwrap_or_default();
                    status.push(name, ChangeKind::Modified, Comparison::Conflict, false);
                }
                Some((b"?", name)) => {
                    status.push(name, ChangeKind::Added, Comparison::Unstaged, true)
                }
                _ => {}
            }
        }
        status
    }

    fn push(&mut self, name: &[u8], kind: ChangeKind, comparison: Comparison, is_untracked: bool) {
        let (name, objects) = (name.to_vec(), String::new());
        self.entries.push(Entry {
            name,
            renamed_from: None,
            kind,
            comparison,
            is_untracked,
            objects,
        });
    }

    fn read_header(&mut self, header: &str) {
        match header.split_once(' ') {
            Some(("branch.oid", hash)) if hash != "(initial)" => self.head = Some(hash.into()),
            Some(("branch.head", name)) if name != "(detached)" => self.branch = Some(name.into()),
            Some(("branch.upstream", name)) => self.upstream = Some(name.into()),
            Some(("branch.ab", counts)) => {
                let (ahead, behind) = counts.split_once(" -").unwrap_or_default();
                self.ahead = ahead.parse().unwrap_or(0);
                self.behind = behind.parse().unwrap_or(0);
            }
            _ => {}
        }
    }

    /// The record has `count` fields: the two letters first, and the name last.
    fn read_change(&mut self, record: &[u8], count: usize, origin: Option<&[u8]>) {
        let fields: Vec<&[u8]> = record.splitn_str(count, " ").collect();
        let [letters, objects @ .., name] = fields.as_slice() else { return };
        for (letter, comparison) in letters.iter().zip([Comparison::Staged, Comparison::Unstaged]) {
            if *letter != b'.' {
                self.entries.push(Entry {
                    name: name.to_vec(),
                    renamed_from: origin.filter(|_| *letter == b'R').map(<[u8]>::to_vec),
                    kind: kind_of(*letter),
                    comparison,
                    is_untracked: false,
                    objects: objects.concat().to_str_lossy().into_owned(),
                });
            }
        }
    }
}

impl Repo {
    pub async fn status(&self) -> Result<Status> {
        let status = reading(&[
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--renames",
            "--untracked-files=all",
            // A submodule has a config of its own, which can name programs.
            "--ignore-submodules=dirty",
        ]);
        Ok(Status::parse(&self.run(status).await?))
    }

    /// All but the base and the card.
    pub async fn state(&self) -> Result<GitState> {
        let status = self.status().await?;
        let count = |comparison| status.of(comparison).count() as u32;
        let count_inside = |comparison| {
            status.of(comparison).filter(|it| self.path_of(&it.name).is_some()).count() as u32
        };
        Ok(GitState {
            checkout: key_of(self.workspace.as_ref()),
            staged: count(Comparison::Staged),
            staged_elsewhere: count(Comparison::Staged) - count_inside(Comparison::Staged),
            unstaged: count_inside(Comparison::Unstaged),
            conflicts: count(Comparison::Conflict),
            has_remote: !self.text(&["remote"]).await?.is_empty(),
            operation: self.checkout.operation,
            is_worktree: self.checkout.is_private,
            branch: status.branch,
            head: status.head,
            upstream: status.upstream,
            ahead: status.ahead,
            behind: status.behind,
            base: None,
            card: None,
        })
    }
}
