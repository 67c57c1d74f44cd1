//! Putting a branch's work on top of another, and moving that one forward.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;

use super::git::Git;
use super::{Repository, Result, WorktreeError};
use crate::display_path;
use crate::local::git::fields;
use crate::local::sandbox::registrations;

/// The files in which an operation that leaves its branch keeps the branch's name.
const DETACHING: [(&str, &str); 3] = [
    ("rebase-merge/head-name", "rebase"),
    ("rebase-apply/head-name", "rebase"),
    ("BISECT_START", "bisect"),
];

/// What marks an operation that waits on its branch.
const PENDING: [(&str, &str); 4] = [
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("rebase-apply/applying", "`git am`"),
];

impl Repository {
    /// Gives one commit on top of `onto` with all that `work` changed, or `onto` itself if that
    /// has it all. No file and no branch changes.
    pub async fn rebase(&self, work: &str, onto: &str, title: &str) -> Result<String> {
        let (tree, conflicts) = self.merge_trees(work, onto).await?;
        if !conflicts.is_empty() {
            return Err(WorktreeError::Conflict(self.relative_to_project(&conflicts)));
        }
        if self.git.find(&format!("{onto}^{{tree}}")).await?.as_ref() == Some(&tree) {
            return Ok(onto.to_owned());
        }
        if self.git.call(["rev-parse", &format!("{work}^@")]).line().await? == onto {
            return Ok(work.to_owned());
        }
        self.git.commit(&tree, &[onto], &self.message(work, onto, title).await?).await
    }

    /// Moves a branch forward from `from`. Where it is checked out, its files follow, and all that
    /// was not committed there stays as it is.
    pub async fn fast_forward(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        let _alone = self.lock_worktree_list().await?;
        self.check_idle(branch).await?;
        let checkout = self.checkout_of(branch).await?;
        if self.tip(branch).await? != from {
            return Err(WorktreeError::Moved(branch.to_owned()));
        }
        let Some(git) = checkout else {
            // Unlike `update-ref`, this refuses a branch that is being rebased.
            return self.git.call(["branch", "--force", branch, to]).bytes().await.map(drop);
        };
        let plainly = ["--no-autostash", "--no-squash", "--no-stat", "--no-verify-signatures"];
        let merge = ["merge", "--ff-only", "--no-overwrite-ignore"].into_iter().chain(plainly);
        let (checkout, mut moved) = (Self { git, prefix: self.prefix.clone() }, Vec::new());
        let landing = async {
            checkout.move_submodules(from, to, &mut moved).await?;
            checkout.git.call(merge).arg(to).bytes().await.map(drop)
        };
        let landed = landing.await;
        if landed.is_err() {
            for submodule in moved.into_iter().rev() {
                submodule.restore().await;
            }
        }
        landed.map_err(|error| error.in_checkout(&checkout.git.folders.top))?;
        // The person may have switched branches at that very moment.
        match self.is_ancestor(to, &self.tip(branch).await?).await? {
            true => Ok(()),
            false => Err(WorktreeError::Moved(branch.to_owned())),
        }
    }

    /// Fails while the person is in the middle of something on the branch, in any checkout. An
    /// abort would take back whatever landed meanwhile.
    pub async fn check_idle(&self, branch: &str) -> Result<()> {
        let busy = |operation: &str| {
            Err(WorktreeError::InProgress { operation: operation.into(), branch: branch.into() })
        };
        let common = &self.git.folders.common;
        for folder in registrations(common).chain([common.clone()]) {
            for (file, operation) in DETACHING {
                let name = std::fs::read_to_string(folder.join(file)).unwrap_or_default();
                if name.trim().trim_start_matches("refs/heads/") == branch {
                    return busy(operation);
                }
            }
        }
        let Some(git) = self.checkout_of(branch).await? else { return Ok(()) };
        for (name, operation) in PENDING {
            // With reftable, some of them are refs with no file.
            if git.folders.own.join(name).exists() || git.find(name).await?.is_some() {
                return busy(operation);
            }
        }
        Ok(())
    }

    /// The merged tree, and the files in it that have conflicts.
    pub(super) async fn merge_trees(
        &self,
        ours: &str,
        theirs: &str,
    ) -> Result<(String, Vec<String>)> {
        let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
        let output =
            self.git.call(merge).arg(ours).arg(theirs).output_with_exit_codes(&[0, 1]).await?;
        let mut names = fields(&output.stdout).map(|field| field.to_str_lossy().into_owned());
        let tree = names.next().ok_or_else(|| WorktreeError::Failed {
            command: "git merge-tree".to_owned(),
            said: output.stderr.trim().to_str_lossy().into_owned(),
        })?;
        let mut conflicts: Vec<String> = names.collect();
        // Such as a folder that the two sides moved to different places.
        if conflicts.is_empty() && !output.status.success() {
            conflicts.push(".".to_owned());
        }
        self.merge_submodules([ours, theirs], tree, conflicts).await
    }

    /// Names from the top of the repository, as they are seen from the project.
    pub(super) fn relative_to_project(&self, names: &[String]) -> Vec<String> {
        let (top, project) = (&self.git.folders.top, self.project());
        names.iter().map(|name| display_path(&project, &top.join(name))).collect()
    }

    /// The title, and then what the commits that are folded into one said.
    async fn message(&self, work: &str, onto: &str, title: &str) -> Result<String> {
        let range = format!("{onto}..{work}");
        let log = self.git.call(["log", "--reverse", "--format=%B", "-z", &range]).bytes().await?;
        let messages = fields(&log).map(|message| message.to_str_lossy());
        let mut paragraphs = vec![title.trim().to_owned()];
        for message in messages {
            let more = message.trim().strip_prefix(&format!("{}\n", title.trim()));
            let more = more.unwrap_or(&message).trim().to_owned();
            if !paragraphs.contains(&more) {
                paragraphs.push(more);
            }
        }
        Ok(paragraphs.join("\n\n"))
    }

    async fn checkout_of(&self, branch: &str) -> Result<Option<Git>> {
        if self.git.branch().await?.as_deref() == Some(branch) {
            return Ok(Some(self.git.clone()));
        }
        let list = self.git.call(["worktree", "list", "--porcelain", "-z"]).bytes().await?;
        let wanted = format!("branch refs/heads/{branch}");
        let mut entries = list.split_str("\0\0");
        let entry = entries.find(|entry| fields(entry).any(|field| field == wanted.as_bytes()));
        let folder = entry.and_then(|entry| fields(entry).next()?.strip_prefix(b"worktree "));
        Ok(folder.and_then(|folder| self.git_in(Path::new(OsStr::from_bytes(folder)))))
    }
}
