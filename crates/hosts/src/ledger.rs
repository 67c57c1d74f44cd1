//! Who wrote each host into a project's settings.
//!
//! The settings are read whenever the set of those who can write them changes. What is new since
//! the last reading is the user's only if no agent could have written it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use porthole_protocol::Endpoint;
use porthole_workspace::Workspace;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::files::{self, File, Kind};
use crate::mentions::{self, Mention};
use crate::registries;

/// Who can write in the project's folder, besides the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Writer {
    #[default]
    Nobody,
    /// Jobs and services, which run an agent's code, and cannot change a `.env` file that exists.
    Jobs,
    Agent,
}

/// Records who wrote each host, in one file for each project.
pub struct Ledger {
    folder: PathBuf,
    reading: Mutex<()>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Entries {
    writer: Writer,
    files: BTreeMap<String, FileEntry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct FileEntry {
    is_for_installs: bool,
    /// The file existed at a time when only the user could write.
    #[serde(rename = "is_persons")]
    is_users: bool,
    #[serde(rename = "persons")]
    by_user: BTreeSet<Mention>,
    others: BTreeSet<Mention>,
}

impl Ledger {
    /// No command may be able to write in `folder`.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, reading: Mutex::default() }
    }

    /// Call this just before a writer starts, or just after it has ended.
    pub async fn set_writer(&self, project: &Path, workspace: &dyn Workspace, writer: Writer) {
        self.review(project, workspace, |_| writer).await;
    }

    /// Like [`Self::set_writer`], but the other writers continue.
    pub async fn add_writer(&self, project: &Path, workspace: &dyn Workspace, writer: Writer) {
        self.review(project, workspace, |before| before.max(writer)).await;
    }

    pub async fn lists(
        &self,
        project: &Path,
        workspace: &dyn Workspace,
        endpoint: &Endpoint,
        installs: bool,
    ) -> bool {
        if installs && registries::is_global_registry(endpoint, workspace).await {
            return true;
        }
        let entries = self.review(project, workspace, |before| before).await;
        let files = entries.files.values().filter(|file| installs || !file.is_for_installs);
        files.flat_map(|file| &file.by_user).any(|mention| mention.covers(endpoint))
    }

    /// Without its file, a moved project would take the hosts that an agent wrote for the user's.
    pub fn move_project(&self, from: &Path, to: &Path) -> io::Result<()> {
        match std::fs::rename(self.file_of(from), self.file_of(to)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            moved => moved,
        }
    }

    fn file_of(&self, project: &Path) -> PathBuf {
        let name = porthole_text::content_hash(project.as_os_str().as_encoded_bytes());
        self.folder.join(name).with_extension("json")
    }

    async fn review(
        &self,
        project: &Path,
        workspace: &dyn Workspace,
        next: impl FnOnce(Writer) -> Writer,
    ) -> Entries {
        let _reading = self.reading.lock().await;
        let path = self.file_of(project);
        let before = load(&path).await;
        let mut after = Entries { writer: next(before.writer), files: BTreeMap::new() };
        for file in files::read_all(workspace).await {
            after.files.insert(file.name.clone(), before.attribute(&file));
        }
        // A file that is away for a while, as on another branch, is the same when it comes back.
        for (name, entry) in &before.files {
            let away = || FileEntry { is_users: false, ..entry.clone() };
            if before.writer != Writer::Nobody {
                after.files.entry(name.clone()).or_insert_with(away);
            }
        }
        if after != before
            && let Err(error) = save(&path, &after)
        {
            tracing::warn!(%error, "the project's list of hosts was not saved");
        }
        after
    }
}

impl Entries {
    fn attribute(&self, file: &File) -> FileEntry {
        let earlier = self.files.get(&file.name).cloned().unwrap_or_default();
        let is_by_user = match self.writer {
            Writer::Nobody => true,
            // A job can rename a subfolder, and make the file in it anew.
            Writer::Jobs => file.kind == Kind::Env && earlier.is_users && !file.name.contains('/'),
            Writer::Agent => false,
        };
        let found = match file.kind {
            Kind::Packages => registries::in_package_file(&file.text),
            Kind::Env | Kind::Settings => mentions::in_settings(&file.text),
        };
        // An agent's host stays its own, also when it moves to another file.
        let is_others = |it: &Mention| self.files.values().any(|file| file.others.contains(it));
        let (by_user, others) = found.into_iter().partition(|mention| {
            earlier.by_user.contains(mention) || (is_by_user && !is_others(mention))
        });
        FileEntry {
            is_for_installs: file.kind == Kind::Packages,
            is_users: earlier.is_users || self.writer == Writer::Nobody,
            by_user,
            others,
        }
    }
}

/// Nothing in a damaged file is attributed to the user.
async fn load(path: &Path) -> Entries {
    let damaged = || Entries { writer: Writer::Agent, files: BTreeMap::new() };
    match tokio::fs::read(path).await {
        Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_else(|_| damaged()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Entries::default(),
        Err(_) => damaged(),
    }
}

fn save(path: &Path, entries: &Entries) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&draft, serde_json::to_vec(entries)?)?;
    draft.persist(path)?;
    Ok(())
}
