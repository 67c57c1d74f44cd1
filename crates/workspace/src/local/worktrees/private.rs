//! A worktree's private repository, which is all of git that its commands can write.
//!
//! It borrows the objects and the config of the person's repository, and has copies of the refs. So
//! a command can commit, rebase, stash and collect garbage, and none of that reaches the person.
//! Porthole copies the worktree's own branch back. The worktree stays registered with the person's
//! repository, so git keeps that branch from being checked out elsewhere.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, io};

use super::git::Git;
use super::hook_files::executables;
use super::metadata::replace_file;
use super::{GitFolders, LocalWorktree, Repository, Result, WorktreeError};

/// Refs that belong to one checkout, and are not copied.
const LOCAL_REFS: [&str; 4] = ["refs/stash", "refs/bisect/", "refs/worktree/", "refs/rewritten/"];
const COPIED_FILES: [&str; 3] = ["info/exclude", "info/attributes", "shallow"];
const PIPE_BYTES: usize = 64 * 1024;

/// Paths are relative, so that they hold when the project is moved.
const ALTERNATES: &str = "../../../../objects\n";
const CONFIG: &str = "[include]
\tpath = ../../../config
\tpath = ../config.worktree
[core]
\tbare = false
[lfs]
\tstorage = lfs
[gc]
\tauto = 0
[maintenance]
\tauto = false
";
const FORWARDING_HOOK: &str =
    "#!/bin/sh\nexec \"$(cd \"${0%/*}/../../../../hooks\" && pwd)/${0##*/}\" \"$@\"\n";

impl LocalWorktree {
    /// Git in the private repository, or in the linked worktree that has none yet.
    pub(super) fn git(&self) -> Option<Git> {
        let home = &self.repository.git;
        let folders = GitFolders::around(&self.folder).filter(|it| it.top == self.folder)?;
        if let Some(source) = folders.source() {
            return (source.common == home.folders.common).then(|| home.borrower(folders));
        }
        let linked = self.repository.git_in(&self.folder)?;
        let private = folders.private_folder();
        // `git worktree repair` points the worktree at its registration.
        if private.is_dir() { self.switch_to(&private).ok() } else { Some(linked) }
    }

    /// Makes the private repository if it is missing, and updates its copies. Gives git in it.
    pub(super) async fn update_private_repository(&self, mut git: Git) -> Result<Git> {
        if git.folders.source().is_none() {
            git = self.create_private_repository(&git).await?;
        }
        remove_redirections(&git)?;
        self.copy_files(&git).map_err(WorktreeError::file(&git.folders.own))?;
        if let Err(error) = self.copy_refs(&git).await {
            tracing::warn!("{} sees old branches and tags: {error}", self.folder.display());
        }
        if let Some(branch) = &self.branch
            && git.find(&format!("refs/heads/{branch}")).await?.is_none()
        {
            self.move_head(&git, &self.repository.tip(branch).await?).await?;
        }
        Ok(git)
    }

    /// Copies a commit or a tree to the person's repository.
    pub(super) async fn share(&self, git: &Git, object: &str) -> Result<()> {
        let known = match &self.branch {
            Some(branch) => self.repository.find_tip(branch).await?,
            None => None,
        };
        self.repository.fetch_from(git, object, known.as_deref()).await
    }

    /// Moves the worktree's branch in the person's repository.
    pub(super) async fn share_branch(&self, git: &Git, commit: &str) -> Result<()> {
        self.share(git, commit).await?;
        if let Some(branch) = &self.branch {
            let update = ["update-ref", "--no-deref", &format!("refs/heads/{branch}"), commit];
            self.repository.git.call(update).bytes().await?;
        }
        Ok(())
    }

    async fn create_private_repository(&self, linked: &Git) -> Result<Git> {
        let format = linked.call(["rev-parse", "--show-object-format"]).line().await?;
        let head = match linked.branch().await? {
            Some(branch) => format!("ref: refs/heads/{branch}"),
            None => linked.call(["rev-parse", "HEAD"]).line().await?,
        };
        let version = match format.as_str() {
            "sha1" => "0".to_owned(),
            other => format!("1\n[extensions]\n\tobjectFormat = {other}"),
        };
        let refs: String = shared_refs(linked).await?.iter().map(|it| format!("{it}\n")).collect();
        let files = [
            ("HEAD", format!("{head}\n")),
            ("config", format!("[core]\n\trepositoryFormatVersion = {version}\n{CONFIG}")),
            ("objects/info/alternates", ALTERNATES.to_owned()),
            ("packed-refs", refs),
        ];
        let (registration, private) = (&linked.folders.own, linked.folders.private_folder());
        let create = || {
            let draft = tempfile::tempdir_in(registration)?;
            for folder in ["hooks", "info", "objects/info", "objects/pack", "refs/heads"] {
                fs::create_dir_all(draft.path().join(folder))?;
            }
            for (name, content) in files {
                fs::write(draft.path().join(name), content)?;
            }
            // A hard link keeps the index's time, by which git knows which entries to distrust.
            for name in ["index", "info/sparse-checkout"] {
                let (from, to) = (registration.join(name), draft.path().join(name));
                if from.is_file() {
                    fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
                }
            }
            fs::rename(draft.keep(), &private)?;
            let _ = fs::remove_file(registration.join("index"));
            self.switch_to(&private)
        };
        create().map_err(WorktreeError::file(&private))
    }

    fn switch_to(&self, private: &Path) -> io::Result<Git> {
        let pointer = [b"gitdir: ", private.as_os_str().as_bytes(), b"\n"].concat();
        update_file(&self.folder.join(".git"), &pointer)?;
        let (own, common) = (private.to_owned(), private.to_owned());
        Ok(self.repository.git.borrower(GitFolders { top: self.folder.clone(), own, common }))
    }

    fn copy_files(&self, git: &Git) -> io::Result<()> {
        let (common, private) = (&self.repository.git.folders.common, &git.folders.own);
        for name in COPIED_FILES {
            if let Ok(content) = fs::read(common.join(name)) {
                update_file(&private.join(name), &content)?;
            }
        }
        // Git LFS reads the alternates itself, and follows only an absolute path.
        let objects = common.join("objects");
        let alternates = [ALTERNATES.as_bytes(), objects.as_os_str().as_bytes(), b"\n"].concat();
        update_file(&private.join("objects/info/alternates"), &alternates)?;
        for hook in executables(&common.join("hooks")) {
            let file = private.join("hooks").join(hook);
            update_file(&file, FORWARDING_HOOK.as_bytes())?;
            fs::set_permissions(&file, fs::Permissions::from_mode(0o755))?;
        }
        // Git would prune the registration of a worktree that has moved, and this repository too.
        let entry = [self.folder.join(".git").as_os_str().as_bytes(), b"\n"].concat();
        update_file(&private.with_file_name("gitdir"), &entry)
    }

    /// The worktree's own branch and the one that is checked out in it stay as they are.
    async fn copy_refs(&self, git: &Git) -> Result<()> {
        let kept = [self.branch.clone(), git.branch().await?];
        let is_kept = |name: &str| {
            kept.iter().flatten().any(|it| name.strip_prefix("refs/heads/") == Some(it))
        };
        let known: HashSet<String> = shared_refs(git).await?.into_iter().collect();
        let wanted = shared_refs(&self.repository.git).await?;
        let updates: String = wanted
            .iter()
            .filter(|line| !known.contains(*line))
            .filter_map(|line| line.split_once(' '))
            .filter(|(_, name)| !is_kept(name))
            .map(|(hash, name)| format!("update {name} {hash}\n"))
            .collect();
        if !updates.is_empty() {
            git.call(["update-ref", "--no-deref", "--stdin"]).input(updates).bytes().await?;
        }
        Ok(())
    }
}

impl Repository {
    /// Copies a commit or a tree from a repository that borrows this one's objects. `known` is a
    /// commit of this one, at which the search for new objects stops.
    pub(super) async fn fetch_from(
        &self,
        borrower: &Git,
        wanted: &str,
        known: Option<&str>,
    ) -> Result<()> {
        if self.has_object(wanted).await? {
            return Ok(());
        }
        self.git.take_lfs_objects(borrower).await?;
        let mut revisions = format!("{wanted}\n");
        revisions.extend(known.map(|known| format!("^{known}\n^{known}^{{tree}}\n")));
        let (writer, reader) = tokio::io::duplex(PIPE_BYTES);
        let pack = borrower.call(["pack-objects", "--quiet", "--revs", "--local", "--stdout"]);
        let packing = pack.piped(revisions.as_bytes(), writer);
        match tokio::join!(packing, self.take_untrusted_pack(reader)) {
            (Ok(()) | Err(WorktreeError::NotRead), taken) => taken,
            (failed, _) => failed,
        }
    }

    /// A borrower's refs, among `HEAD`, the branches and the stash, whose commits would be gone with it.
    pub(super) async fn missing_refs(&self, borrower: &Git) -> Result<Vec<String>> {
        let list =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/stash"];
        let mut refs = borrower.call(list).line().await?;
        refs.extend(borrower.find("HEAD").await?.map(|head| format!("\n{head} HEAD")));
        let check = self.git.call(["cat-file", "--batch-check"]);
        let refs: Vec<_> = refs.lines().filter_map(|line| line.split_once(' ')).collect();
        let hashes: String = refs.iter().map(|(hash, _)| format!("{hash}\n")).collect();
        let found = check.input(hashes).line().await?;
        let missing = refs.iter().zip(found.lines()).filter(|(_, it)| it.ends_with(" missing"));
        Ok(missing.map(|((_, name), _)| (*name).to_owned()).collect())
    }
}

/// The refs that checkouts share, each as a line of `packed-refs`.
async fn shared_refs(git: &Git) -> Result<Vec<String>> {
    let refs = git.call(["for-each-ref", "--format=%(objectname) %(refname)"]).line().await?;
    let is_shared = |line: &&str| !LOCAL_REFS.iter().any(|it| line.contains(&format!(" {it}")));
    Ok(refs.lines().filter(is_shared).map(str::to_owned).collect())
}

/// Porthole's git runs outside the sandbox, so a symlink or a `commondir` that a command left in
/// the private repository would lead its writes into the person's.
pub(super) fn remove_redirections(git: &Git) -> Result<()> {
    if git.folders.source().is_none() {
        return Ok(());
    }
    let private = &git.folders.own;
    let mut walk = ignore::WalkBuilder::new(private);
    let is_searched = |path: &Path| {
        !path.parent().is_some_and(|it| it.ends_with("modules") || it.ends_with("lfs"))
    };
    walk.standard_filters(false).filter_entry(move |entry| is_searched(entry.path()));
    for entry in walk.build().flatten() {
        if entry.path_is_symlink() || entry.path() == private.join("commondir") {
            fs::remove_file(entry.path()).map_err(WorktreeError::file(entry.path()))?;
        }
    }
    Ok(())
}

/// An unchanged file is left alone, since a running command may have a mount on it.
fn update_file(path: &Path, content: &[u8]) -> io::Result<()> {
    if path.is_file() && fs::read(path)? == content {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    replace_file(path, content)
}
