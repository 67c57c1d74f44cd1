//! Lays a worktree out for the repository's commit hooks, which the caller runs in the sandbox.
//!
//! The hooks see the work staged on top of its target. The files that define them are the person's
//! for that time, so work cannot switch off its own check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::commit::terminated;
use super::hook_files::{
    executables, is_executable, is_manager_file, scripts_run_by, with_hook_settings,
};
use super::metadata::{is_installed, replace_file};
use super::{LocalWorktree, Repository, Result, WorktreeError};
use crate::local::git::fields;
use crate::local::read;

/// The hooks that can refuse a commit, in git's order, with their arguments.
const COMMIT_HOOKS: [(&str, &str); 3] = [
    ("pre-commit", ""),
    ("prepare-commit-msg", "\"$message\" message"),
    ("commit-msg", "\"$message\""),
];

const MESSAGE_FILE: &str = "COMMIT_EDITMSG";
const MAX_FILE_BYTES: u64 = 32 << 20;

/// Where a worktree on another machine gets the hooks that lie outside the checkout.
const CARRIED_FOLDER: &str = ".porthole-hooks";

/// The commits that a worktree is laid out with for hooks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HookStage {
    /// The commit that is being checked.
    pub(crate) work: String,
    /// `work` with the person's hook files. Its parent is the target with the same files.
    pub(crate) staged: String,
    message: String,
}

pub struct HookRun {
    pub stage: HookStage,
    /// Each hook's name, and the command line that runs it.
    pub hooks: Vec<(&'static str, String)>,
    /// What the hooks need that the sandbox may hide: their folder, and where their symlinks lead.
    pub readable: Vec<PathBuf>,
}

/// By each path from the top, a file's mode and blob. None for one that must be absent.
type Replacements = BTreeMap<String, Option<(&'static str, String)>>;

impl Repository {
    /// For a commit with one parent. None where the repository has no commit hook.
    pub async fn hooks_for(&self, work: &str, is_remote: bool) -> Result<Option<HookRun>> {
        let folder = self.hooks_folder().await?;
        let installed = executables(&folder);
        let mut hooks = COMMIT_HOOKS.to_vec();
        hooks.retain(|(name, _)| installed.iter().any(|it| it == name));
        if hooks.is_empty() {
            return Ok(None);
        }
        let top = &self.git.folders.top;
        let inside = folder.strip_prefix(top).ok();
        let inside = inside.filter(|it| !it.starts_with(".git") && !is_installed(it));
        let place = match inside {
            Some(inside) => Path::new(".").join(inside),
            None if is_remote => Path::new(".").join(CARRIED_FOLDER),
            None => folder.clone(),
        };
        let mut files = self.persons_hook_files(work, &folder, inside).await?;
        for name in installed.iter().filter(|_| is_remote && inside.is_none()) {
            files.insert(
                format!("{CARRIED_FOLDER}/{name}"),
                self.blob_of(&folder.join(name)).await?,
            );
        }

        let (target, message) = (format!("{work}^"), self.message_of(work).await?);
        let target_message = self.message_of(&target).await?;
        let base = self.commit_with(&target, &files, &target, &target_message).await?;
        files.extend(self.packages_with_hook_settings(work).await?);
        let staged = self.commit_with(work, &files, &base, &message).await?;
        let hooks =
            hooks.into_iter().map(|(name, words)| (name, command(&place.join(name), words)));
        let stage = HookStage { work: work.to_owned(), staged, message };
        let readable = self.read_by_hooks(&folder, &installed);
        Ok(Some(HookRun { stage, hooks: hooks.collect(), readable }))
    }

    /// A command can write a symlink in the checkout, so one there opens nothing.
    pub(super) fn read_by_hooks(&self, folder: &Path, installed: &[String]) -> Vec<PathBuf> {
        let folders = &self.git.folders;
        if folder.starts_with(&folders.top) && !folder.starts_with(&folders.common) {
            return Vec::new();
        }
        installed.iter().map(|name| folder.join(name)).chain([folder.to_owned()]).collect()
    }

    /// Porthole's own git runs with `core.hooksPath` overridden, so that value is skipped.
    pub(super) async fn hooks_folder(&self) -> Result<PathBuf> {
        let ask = ["config", "--show-scope", "--type=path", "--get-all", "core.hooksPath"];
        let values = self.git.call(ask).optional_line().await?.unwrap_or_default();
        let mut values = values.lines().filter_map(|line| line.split_once('\t'));
        Ok(match values.rfind(|(scope, _)| *scope != "command") {
            Some((_, path)) => {
                let folder = self.git.folders.top.join(path);
                folder.canonicalize().unwrap_or(folder)
            }
            None => self.git.folders.common.join("hooks"),
        })
    }

    /// The hooks in the checkout, their managers' settings, and the scripts that those run.
    async fn persons_hook_files(
        &self,
        work: &str,
        folder: &Path,
        inside: Option<&Path>,
    ) -> Result<Replacements> {
        let top = &self.git.folders.top;
        let tracked = self.git.call(["ls-files", "-z"]).bytes().await?;
        let of_work = self.git.call(["ls-tree", "-r", "--name-only", "-z", work]).bytes().await?;
        let known: BTreeSet<String> =
            fields(&tracked).chain(fields(&of_work)).map(|it| it.to_str_lossy().into()).collect();

        // Git ignores some of them, such as `.husky/_` and `lefthook-local.yml`.
        let inside = inside.filter(|it| !it.as_os_str().is_empty());
        let at_top = top.read_dir().into_iter().flatten().flatten();
        let at_top = at_top.filter(|it| is_manager_file(&it.file_name().to_string_lossy()));
        let starts = at_top.map(|entry| entry.path()).chain(inside.map(|it| top.join(it)));
        let on_disk = starts
            .flat_map(|start| ignore::WalkBuilder::new(start).standard_filters(false).build())
            .filter_map(|entry| Some(entry.ok()?.into_path()).filter(|path| path.is_file()))
            .filter_map(|path| Some(path.strip_prefix(top).ok()?.to_str()?.to_owned()));
        let defines_hooks = |name: &&String| {
            is_manager_file(name) || inside.is_some_and(|it| Path::new(name).starts_with(it))
        };
        let mut names: BTreeSet<String> =
            known.iter().filter(defines_hooks).cloned().chain(on_disk).collect();

        let mut unread: Vec<PathBuf> = names.iter().map(|name| top.join(name)).collect();
        unread.extend(COMMIT_HOOKS.map(|(name, _)| folder.join(name)));
        while let Some(file) = unread.pop() {
            let text = read::whole(&file, MAX_FILE_BYTES).unwrap_or_default();
            for script in scripts_run_by(&text.to_str_lossy()) {
                let file = top.join(&script);
                if known.contains(&script) && file.is_file() && names.insert(script) {
                    unread.push(file);
                }
            }
        }

        let mut files = Replacements::new();
        for name in names {
            let blob = self.blob_of(&top.join(&name)).await?;
            files.insert(name, blob);
        }
        Ok(files)
    }

    async fn packages_with_hook_settings(&self, work: &str) -> Result<Replacements> {
        let diff = ["diff-tree", "-r", "--name-only", "--diff-filter=M", "-z", &format!("{work}^")];
        let changed = self.git.call(diff).arg(work).bytes().await?;
        let mut files = Replacements::new();
        for name in fields(&changed).map(|name| name.to_str_lossy()) {
            if !Path::new(name.as_ref()).ends_with("package.json") {
                continue;
            }
            let persons = read::whole(&self.git.folders.top.join(name.as_ref()), MAX_FILE_BYTES);
            let cards = self.git.call(["cat-file", "blob", &format!("{work}:{name}")]).bytes();
            if let Some(content) = with_hook_settings(&cards.await?, &persons.unwrap_or_default()) {
                files.insert(name.into_owned(), Some(("100644", self.store_blob(content).await?)));
            }
        }
        Ok(files)
    }

    /// A symlink is stored as one, so that it opens nothing that the sandbox hides.
    async fn blob_of(&self, file: &Path) -> Result<Option<(&'static str, String)>> {
        let top = &self.git.folders.top;
        let leads_out =
            file.starts_with(top) && file.canonicalize().is_ok_and(|it| !it.starts_with(top));
        let (mode, content) = match file.read_link() {
            Ok(target) if leads_out => ("120000", target.into_os_string().into_encoded_bytes()),
            _ if leads_out || !file.is_file() => return Ok(None),
            _ => {
                let mode = if is_executable(file) { "100755" } else { "100644" };
                (mode, std::fs::read(file).map_err(WorktreeError::file(file))?)
            }
        };
        Ok(Some((mode, self.store_blob(content).await?)))
    }

    async fn store_blob(&self, content: Vec<u8>) -> Result<String> {
        self.git.call(["hash-object", "-w", "--stdin"]).input(content).line().await
    }

    async fn commit_with(
        &self,
        start: &str,
        files: &Replacements,
        parent: &str,
        message: &str,
    ) -> Result<String> {
        let scratch = tempfile::tempdir().map_err(WorktreeError::file(&std::env::temp_dir()))?;
        let index = scratch.path().join("index");
        let call = |words: &[&str]| self.git.call(words.to_vec()).env("GIT_INDEX_FILE", &index);
        call(&["read-tree", start]).bytes().await?;
        let absent = files.iter().filter(|(_, blob)| blob.is_none());
        let absent = terminated(absent.map(|(name, _)| name.as_bytes()));
        call(&["update-index", "--force-remove", "-z", "--stdin"]).input(absent).bytes().await?;
        let entries: String = files
            .iter()
            .filter_map(|(name, it)| {
                it.as_ref().map(|(mode, blob)| format!("{mode} {blob}\t{name}\0"))
            })
            .collect();
        call(&["update-index", "-z", "--index-info"]).input(entries).bytes().await?;
        self.git.commit(&call(&["write-tree"]).line().await?, &[parent], message).await
    }
}

impl LocalWorktree {
    pub(super) async fn enter_hook_stage(&self, stage: HookStage) -> Result<()> {
        let (git, mut metadata) = self.open()?;
        let (staged, file) = (stage.staged.clone(), git.folders.own.join(MESSAGE_FILE));
        let message = format!("{}\n", stage.message);
        replace_file(&file, message.as_bytes()).map_err(WorktreeError::file(&file))?;
        metadata.hook_stage = Some(stage);
        metadata.write(&self.folder)?;
        git.call(["read-tree", "--reset", "-u", &staged]).bytes().await?;
        self.move_head(&git, &format!("{staged}^")).await
    }

    pub(super) async fn leave_hook_stage(&self) -> Result<Option<String>> {
        let (git, mut metadata) = self.open()?;
        let Some(HookStage { work, staged, .. }) = metadata.hook_stage.take() else {
            return Ok(None);
        };
        let file = git.folders.own.join(MESSAGE_FILE);
        let message = read::whole(&file, MAX_FILE_BYTES).ok().filter(|_| !file.is_symlink());

        let replaced = ["diff-tree", "-r", "--name-only", "-z", &work, &staged];
        let replaced = git.call(replaced).bytes().await?;
        let (tree, _) = self.tree_of(&git, Path::new(""), &metadata, "Changes by hooks").await?;
        // The index takes the files as they are, so that the checkout removes the person's ones.
        git.call(["read-tree", "--reset", &tree]).bytes().await?;
        let scratch = tempfile::tempdir().map_err(WorktreeError::file(&std::env::temp_dir()))?;
        let index = scratch.path().join("index");
        let call = |words: &[&str]| git.call(words.to_vec()).env("GIT_INDEX_FILE", &index);
        call(&["read-tree", &tree]).bytes().await?;
        if !replaced.is_empty() {
            let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
            let reset =
                call(&[&["reset", "--quiet", "--no-refresh", &work][..], &from_input].concat());
            reset.env("GIT_LITERAL_PATHSPECS", "1").input(replaced).bytes().await?;
        }
        let tree = call(&["write-tree"]).line().await?;
        self.move_head(&git, &work).await?;
        self.check_out(&git, metadata, &tree).await?;
        Ok(message.map(|bytes| bytes.to_str_lossy().into_owned()))
    }
}

/// Git runs a hook at the top of the checkout, and tells it of the index.
fn command(hook: &Path, arguments: &str) -> String {
    format!(
        "cd \"$(git rev-parse --show-toplevel)\" && folder=$(git rev-parse --absolute-git-dir) && \
         message=$folder/{MESSAGE_FILE} && GIT_INDEX_FILE=$folder/index {} {arguments}",
        shell_words::quote(&hook.to_string_lossy())
    )
}
