//! A worktree's submodules. Each is a repository of its own that borrows the objects of the one in
//! the project's checkout, and hands its new commits to that one.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::git::{Git, GitCommand};
use super::metadata::{Submodule, WorktreeMetadata};
use super::{GitFolders, LocalWorktree, Repository, Result, WorktreeError};
use crate::local::git::{fields, run};

pub(super) const GITLINK_MODE: &str = "160000";

/// What a worktree's submodule takes over from the config of the project's.
const COPIED_SETTINGS: &str = r"^(remote\.|submodule\.|user\.|filter\.|core\.(autocrlf|eol)$)";

/// A submodule as an index has it.
pub(super) struct Gitlink {
    pub name: PathBuf,
    pub commit: String,
}

/// A submodule's work, by its path from the top of the worktree.
pub(super) struct NewCommit {
    pub path: PathBuf,
    pub commit: String,
}

impl Git {
    async fn gitlinks(&self) -> Result<Vec<Gitlink>> {
        let entries = self.call(["ls-files", "--stage", "-z"]).bytes().await?;
        let gitlink = |entry: &[u8]| {
            let (about, name) =
                entry.strip_prefix(GITLINK_MODE.as_bytes())?.split_once_str("\t")?;
            let commit = about.fields().next()?.to_str_lossy().into_owned();
            Some(Gitlink { name: name.to_path_lossy().into_owned(), commit })
        };
        Ok(fields(&entries).filter_map(gitlink).collect())
    }

    pub(super) async fn set_gitlink(&self, index: &Path, link: &Gitlink) -> Result<()> {
        let update =
            self.call(["update-index", "--add", "--cacheinfo", GITLINK_MODE, &link.commit]);
        update.arg(&link.name).env("GIT_INDEX_FILE", index).bytes().await.map(drop)
    }

    pub(super) async fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self.find(&format!("{commit}^{{commit}}")).await?.is_some())
    }

    async fn detach_at(&self, commit: &str) -> Result<()> {
        self.call(["update-ref", "--no-deref", "HEAD", commit]).bytes().await.map(drop)
    }
}

impl LocalWorktree {
    /// Moves the submodules of the repository at `base` to the commits in its index, and makes the
    /// missing ones. One stays as it is where the project's checkout lacks it or that commit.
    pub(super) async fn check_out_submodules(
        &self,
        git: &Git,
        base: &Path,
        metadata: &mut WorktreeMetadata,
    ) -> Result<()> {
        if !git.folders.top.join(".gitmodules").exists() {
            return Ok(());
        }
        for Gitlink { name, commit } in git.gitlinks().await? {
            let path = base.join(&name);
            let submodule = match self.open_submodule(&path, metadata).await? {
                Some(submodule) => Some(submodule),
                None => self.create_submodule(git, &name, &path, &commit).await?,
            };
            if let Some(submodule) = submodule
                && submodule.has_commit(&commit).await?
            {
                submodule.call(["read-tree", "--reset", "-u", &commit]).bytes().await?;
                submodule.detach_at(&commit).await?;
                self.advance_branch(&path, &commit).await?;
                let git_folder = submodule.folders.own.clone();
                metadata.submodules.insert(key(&path), Submodule { git_folder, commit });
                Box::pin(self.check_out_submodules(&submodule, &path, metadata)).await?;
            }
        }
        Ok(())
    }

    /// Makes a commit of each submodule that has work, and puts it into `index`. No ref moves.
    pub(super) async fn stage_submodules(
        &self,
        git: &Git,
        base: &Path,
        metadata: &WorktreeMetadata,
        index: &Path,
        message: &str,
    ) -> Result<Vec<NewCommit>> {
        let mut made = Vec::new();
        if metadata.submodules.is_empty() {
            return Ok(made);
        }
        for Gitlink { name, .. } in git.gitlinks().await? {
            let path = base.join(&name);
            let Some(submodule) = self.open_submodule(&path, metadata).await? else { continue };
            let Some(head) = submodule.find("HEAD").await? else { continue };
            let (tree, nested) =
                Box::pin(self.tree_of(&submodule, &path, metadata, message)).await?;
            let commit = match submodule.find("HEAD^{tree}").await? {
                Some(same) if same == tree => head,
                _ => submodule.commit(&tree, &[&head], message).await?,
            };
            let known = metadata.submodules.get(&key(&path)).map(|it| it.commit.as_str());
            if let Some(known) = known.filter(|known| *known != commit) {
                self.hand_over(&submodule, &path, &commit, known).await?;
                git.set_gitlink(index, &Gitlink { name, commit: commit.clone() }).await?;
                made.extend(nested);
                made.push(NewCommit { path, commit });
            }
        }
        Ok(made)
    }

    /// Moves the submodules to their new commits, which a branch in the project's checkout keeps.
    pub(super) async fn keep_commits(
        &self,
        made: Vec<NewCommit>,
        metadata: &mut WorktreeMetadata,
    ) -> Result<()> {
        for NewCommit { path, commit } in made {
            if let (Some(home), Some(branch)) =
                (self.repository.submodule(&path).await?, &self.branch)
            {
                home.keep_on_branch(branch, &commit).await?;
            }
            if let Some(submodule) = self.open_submodule(&path, metadata).await? {
                submodule.detach_at(&commit).await?;
                submodule.call(["read-tree", "--reset", &commit]).bytes().await?;
            }
            metadata.submodules.entry(key(&path)).and_modify(|it| it.commit = commit);
        }
        Ok(())
    }

    /// The submodules in which the project's checkout has this worktree's branch.
    pub(super) async fn committed_submodules(
        &self,
        metadata: &WorktreeMetadata,
    ) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, Submodule { commit, .. }) in &metadata.submodules {
            if let (Some(home), Some(branch)) =
                (self.repository.submodule(name.as_ref()).await?, &self.branch)
                && home.find_tip(branch).await?.as_ref() == Some(commit)
            {
                names.push(name.clone());
            }
        }
        Ok(names)
    }

    /// Every submodule's path from the top, with git in it where Porthole checked it out.
    pub(super) async fn submodules(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
    ) -> Result<Vec<(PathBuf, Option<Git>)>> {
        let (mut all, mut unseen) = (Vec::new(), vec![(PathBuf::new(), git.clone())]);
        while let Some((base, git)) = unseen.pop() {
            for link in git.gitlinks().await? {
                let path = base.join(link.name);
                let submodule = self.open_submodule(&path, metadata).await?;
                unseen.extend(submodule.clone().map(|git| (path.clone(), git)));
                all.push((path, submodule));
            }
        }
        Ok(all)
    }

    /// The submodules that hold something that would be gone with the worktree. No command may be running,
    /// since git is run in the ones that a command cloned.
    pub(super) async fn unsaved_submodules(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
    ) -> Result<Vec<String>> {
        let mut unsaved = Vec::new();
        for (path, submodule) in self.submodules(git, metadata).await? {
            let folder = self.folder.join(&path);
            let is_saved = match submodule {
                Some(git) => {
                    self.changes_in(&git, &path, metadata).await?.is_empty()
                        && self.is_handed_over(&git, &path).await?
                }
                None => is_empty(&folder) || is_untouched_clone(&folder).await.unwrap_or(false),
            };
            unsaved.extend((!is_saved).then(|| key(&path)));
        }
        Ok(unsaved)
    }

    /// None unless Porthole made it, and it is still where it was made.
    pub(super) async fn open_submodule(
        &self,
        path: &Path,
        metadata: &WorktreeMetadata,
    ) -> Result<Option<Git>> {
        let top = self.folder.join(path);
        let is_there = self.is_real_folder(path) && top.join(".git").is_file();
        let made = metadata.submodules.get(&key(path));
        let Some(made) = made.filter(|made| is_there && made.git_folder.is_dir()) else {
            return Ok(None);
        };
        let (own, common) = (made.git_folder.clone(), made.git_folder.clone());
        let git = Git::new(GitFolders { top, own, common }).await?;
        let lfs_storage = self.repository.submodule(path).await?.map(|it| it.git.lfs_folder());
        Ok(Some(Git { lfs_storage, ..git }))
    }

    /// A link could lead git out of the worktree.
    fn is_real_folder(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().map(|step| self.folder.join(step));
        steps.all(|step| step.symlink_metadata().is_ok_and(|it| it.is_dir()))
    }

    async fn create_submodule(
        &self,
        parent: &Git,
        name: &Path,
        path: &Path,
        commit: &str,
    ) -> Result<Option<Git>> {
        let (top, own) = (self.folder.join(path), parent.folders.own.join("modules").join(name));
        let is_free =
            self.is_real_folder(path) && is_empty(&top) && own.symlink_metadata().is_err();
        let Some(home) = self.repository.submodule(path).await?.filter(|_| is_free) else {
            return Ok(None);
        };
        if !home.has_commit(commit).await? {
            return Ok(None);
        }
        // The sandbox keeps a folder of hooks read-only only if it exists.
        fs::create_dir_all(own.join("hooks")).map_err(WorktreeError::file(&own))?;
        let format = home.git.call(["rev-parse", "--show-object-format"]).line().await?;
        let mut command = run::command(&top, &parent.settings);
        command.env_remove("GIT_WORK_TREE");
        let init =
            ["init", "--quiet", "--template=", "--object-format", &format, "--separate-git-dir"];
        GitCommand::new("git", command, &init).arg(&own).bytes().await?;
        borrow_objects(&own, &home.git.folders.common).map_err(WorktreeError::file(&own))?;

        let folders = GitFolders { top, common: own.clone(), own };
        let git = home.git.borrower(folders);
        let copied = home.git.call(["config", "--local", "-z", "--get-regexp", COPIED_SETTINGS]);
        let copied = copied.optional_line().await?.unwrap_or_default();
        for (key, value) in copied.split('\0').filter_map(|entry| entry.split_once('\n')) {
            git.call(["config", "--add", "--", key, value]).bytes().await?;
        }
        Ok(Some(git))
    }

    /// Copies a commit to the project's checkout of the submodule.
    async fn hand_over(
        &self,
        submodule: &Git,
        path: &Path,
        commit: &str,
        known: &str,
    ) -> Result<()> {
        let Some(home) = self.repository.submodule(path).await? else { return Ok(()) };
        home.fetch_from(submodule, commit, Some(known)).await
    }

    /// Whether the project's checkout has its `HEAD`, its branches and its stash.
    async fn is_handed_over(&self, submodule: &Git, path: &Path) -> Result<bool> {
        let Some(home) = self.repository.submodule(path).await? else { return Ok(false) };
        Ok(home.missing_refs(submodule).await?.is_empty())
    }

    /// A merge with the target's changes to the submodule is work too.
    async fn advance_branch(&self, path: &Path, commit: &str) -> Result<()> {
        if let (Some(home), Some(branch)) = (self.repository.submodule(path).await?, &self.branch)
            && let Some(tip) = home.find_tip(branch).await?
            && home.has_commit(commit).await?
            && home.is_ancestor(&tip, commit).await?
        {
            home.keep_on_branch(branch, commit).await?;
        }
        Ok(())
    }
}

impl Repository {
    /// A branch that the person has checked out is theirs now, and stays.
    async fn keep_on_branch(&self, branch: &str, commit: &str) -> Result<()> {
        if self.git.branch().await?.as_deref() != Some(branch) {
            let name = format!("refs/heads/{branch}");
            self.git.call(["update-ref", "--create-reflog", &name, commit]).bytes().await?;
        }
        Ok(())
    }
}

fn borrow_objects(git_folder: &Path, lender: &Path) -> std::io::Result<()> {
    if lender.join("shallow").exists() {
        fs::copy(lender.join("shallow"), git_folder.join("shallow"))?;
    }
    let objects = lender.join("objects");
    fs::write(git_folder.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())
}

/// For a submodule that a command cloned: whether its remote has all that it holds.
async fn is_untouched_clone(folder: &Path) -> Result<bool> {
    let Some(Repository { git, .. }) = Repository::at(folder, PathBuf::new()).await? else {
        return Ok(false);
    };
    let status = git.call(["status", "--porcelain", "--ignore-submodules=dirty"]).line().await?;
    let own_commit =
        git.call(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"]).line().await?;
    let mut is_untouched = status.is_empty() && own_commit.is_empty();
    for Gitlink { name, .. } in git.gitlinks().await? {
        let nested = folder.join(name);
        is_untouched &= is_empty(&nested) || Box::pin(is_untouched_clone(&nested)).await?;
    }
    Ok(is_untouched)
}

pub(super) fn is_empty(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().next().is_none()
}

pub(super) fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
