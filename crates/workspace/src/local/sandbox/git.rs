//! Finds a repository's folders without running git, whose config can name programs to run.

use std::path::{Path, PathBuf};

/// What makes git run programs, or points it at another folder that does.
const CONTROL_FILES: [&str; 5] = ["commondir", "config", "config.worktree", "gitdir", "hooks"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::local) struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    pub own: PathBuf,
    /// The main repository's git folder, which differs from `own` only in a worktree.
    pub common: PathBuf,
}

/// The user's repository, as a worktree with a private one sees it.
pub(in crate::local) struct Source {
    pub common: PathBuf,
    /// The folder by which that repository knows the worktree. The private one lies in it.
    pub registration: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        let top = folder.ancestors().find(|top| top.join(".git").exists())?;
        let entry = top.join(".git");
        if entry.symlink_metadata().ok()?.is_dir() {
            return Some(Self { top: top.to_owned(), own: entry.clone(), common: entry });
        }
        // A project can point its `.git` anywhere, so the other end has to agree.
        let own = pointer(&entry, "gitdir:")?;
        let common = if let Some(source) = source_of(&own) {
            // `git worktree repair` updates one of the two, depending on what was moved.
            let points_back = |it: &Path| pointer(&it.join("gitdir"), "").as_ref() == Some(&entry);
            [&own, &source.registration]
                .into_iter()
                .any(|it| points_back(it))
                .then(|| own.clone())?
        } else if pointer(&own.join("gitdir"), "").as_ref() == Some(&entry) {
            pointer(&own.join("commondir"), "").filter(|common| own.starts_with(common))?
        } else {
            let is_within = |above: &Path| own.starts_with(above.join(".git"));
            // The submodules of a worktree have their folders in that worktree's.
            let is_of_worktree = |above: Self| above.modules().iter().any(|it| own.starts_with(it));
            let is_submodule = top.ancestors().skip(1).any(is_within)
                || top.parent().and_then(Self::around).is_some_and(is_of_worktree);
            is_submodule.then(|| own.clone())?
        };
        common.join("objects").is_dir().then(|| Self { top: top.to_owned(), own, common })
    }

    /// Where a linked worktree's private repository is, once it has one. The name is repeated
    /// because `git worktree repair` finds a worktree by the last part of its git folder's path.
    pub fn private_folder(&self) -> PathBuf {
        self.own.join(self.own.file_name().unwrap_or_default())
    }

    /// None unless this is a worktree's private repository.
    pub fn source(&self) -> Option<Source> {
        source_of(&self.own)
    }

    /// The folders that hold its submodules' git folders.
    pub(super) fn modules(&self) -> Vec<PathBuf> {
        // A worktree's submodules stay where they were before it had a private repository.
        let registration = self.source().map(|source| source.registration);
        let folders = [self.own.clone(), self.common.clone()].into_iter().chain(registration);
        folders.map(|folder| folder.join("modules")).collect()
    }

    /// The git folder of the repository that the user works in.
    fn shared_folder(&self) -> PathBuf {
        self.source().map_or_else(|| self.common.clone(), |source| source.common)
    }

    /// The tops of its other working trees.
    pub(super) fn other_tops(&self) -> Vec<PathBuf> {
        let common = self.shared_folder();
        let entries = registrations(&common).filter_map(|it| pointer(&it.join("gitdir"), ""));
        let entries = entries.chain([common.clone()]);
        // A command can write such a pointer, so the other end has to agree.
        let entries = entries.filter(|entry| entry.ends_with(".git"));
        let tops = entries.filter_map(|entry| entry.parent().map(Path::to_owned));
        let tops =
            tops.filter(|top| Self::around(top).is_some_and(|it| it.shared_folder() == common));
        tops.filter(|top| *top != self.top).collect()
    }

    /// The object stores that it borrows from, and those that they borrow from in turn.
    pub(super) fn alternates(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut unread = vec![self.common.join("objects")];
        while let Some(objects) = unread.pop() {
            let list = std::fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
            for store in list.lines().filter_map(|line| objects.join(line).canonicalize().ok()) {
                let is_store = store.ends_with("objects") && store.with_file_name("HEAD").is_file();
                if is_store && !found.contains(&store) {
                    found.push(store.clone());
                    unread.push(store);
                }
            }
        }
        found
    }

    pub(super) fn protected(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.own.clone(), self.common.clone()];
        let mut unseen = self.modules();
        // A submodule's name can have slashes, and it can have submodules.
        while let Some(folder) = unseen.pop() {
            if folder.join("HEAD").is_file() {
                unseen.push(folder.join("modules"));
                folders.push(folder);
            } else {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                let is_folder =
                    |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|t| t.is_dir());
                unseen.extend(entries.filter(is_folder).map(|entry| entry.path()));
            }
        }
        let mut paths: Vec<_> =
            folders.iter().flat_map(|folder| CONTROL_FILES.map(|name| folder.join(name))).collect();
        paths.extend(Some(self.top.join(".git")).filter(|entry| entry.is_file()));
        paths.extend(self.source().map(|_| self.own.join("objects/info/alternates")));
        let private = registrations(&self.common).filter_map(|it| Some(it.join(it.file_name()?)));
        paths.extend(private.filter(|folder| folder.is_dir()));
        paths
    }
}

/// The git folders of a repository's linked worktrees.
pub(in crate::local) fn registrations(common: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    common.join("worktrees").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A private repository lies at `COMMON/worktrees/NAME/NAME`.
fn source_of(git_folder: &Path) -> Option<Source> {
    let registration = git_folder.parent().filter(|it| it.file_name() == git_folder.file_name())?;
    let common = registration.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
    let source = Source { common: common.to_owned(), registration: registration.to_owned() };
    common.join("objects").is_dir().then_some(source)
}

/// Reads a file that holds one path, which may be relative to the file's folder.
fn pointer(file: &Path, label: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| std::fs::read_to_string(file).ok())??;
    file.parent()?.join(text.strip_prefix(label)?.trim()).canonicalize().ok()
}
