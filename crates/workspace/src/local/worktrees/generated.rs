//! Files that only a worktree's services changed, which are no part of its work.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::commit::terminated;
use super::git::Git;
use super::metadata::WorktreeMetadata;
use super::{LocalWorktree, Result, databases};
use crate::Authorship;
use crate::local::git::fields;

const MODULE_EXTENSIONS: [&str; 5] = ["js", "jsx", "mjs", "ts", "tsx"];

impl WorktreeMetadata {
    pub(super) fn is_generated(&self, worktree: &Path, name: &Path) -> bool {
        let key = name.to_string_lossy();
        let is_app_data = || key.ends_with(".log") || databases::is_sqlite(&worktree.join(name));
        self.generated.contains(key.as_ref())
            || self.has_services && !self.worked.contains(key.as_ref()) && is_app_data()
    }

    fn saved_tree(&self) -> &str {
        self.saved.as_deref().unwrap_or("HEAD")
    }
}

impl LocalWorktree {
    pub(super) async fn record_authorship(&self, authorship: Authorship) -> Result<()> {
        let (git, mut metadata) = self.open()?;
        let from_top =
            |name: String| self.repository.prefix.join(name).to_string_lossy().into_owned();
        metadata.worked.extend(authorship.by_agent.into_iter().map(from_top));
        metadata.generated.extend(authorship.by_services.into_iter().map(from_top));
        let unclaimed = authorship.unclaimed.into_iter().map(from_top).collect();
        metadata.generated.extend(outside_ignored_folders(&git, unclaimed).await?);
        metadata.has_services = authorship.has_services.unwrap_or(metadata.has_services);
        for name in metadata.generated.clone() {
            if metadata.worked.contains(&name)
                || follows_work(&git, &metadata, &name, &authorship.imports).await?
            {
                metadata.generated.remove(&name);
                metadata.worked.insert(name);
            }
        }
        metadata.write(&self.folder)
    }

    /// Puts generated files back in a scratch index, since the agent may have staged or committed them.
    pub(super) async fn unstage_generated(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
        index: &Path,
    ) -> Result<()> {
        if metadata.generated.is_empty() {
            return Ok(());
        }
        let options = ["--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul"];
        let reset = git.call(["reset"].into_iter().chain(options)).arg(metadata.saved_tree());
        let reset = reset.env("GIT_INDEX_FILE", index).env("GIT_LITERAL_PATHSPECS", "1");
        reset
            .input(terminated(metadata.generated.iter().map(String::as_bytes)))
            .bytes()
            .await
            .map(drop)
    }

    /// Before a checkout, which puts back the tracked databases that a service wrote to.
    pub(super) async fn remove_stale_journals(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
    ) -> Result<()> {
        if !metadata.has_services && metadata.generated.is_empty() {
            return Ok(());
        }
        let modified = git.call(["ls-files", "--modified", "-z"]).bytes().await?;
        for file in fields(&modified).map(|name| self.folder.join(name.to_path_lossy())) {
            if databases::is_sqlite(&file) {
                databases::remove_journals(&file);
            }
        }
        Ok(())
    }
}

async fn outside_ignored_folders(git: &Git, mut names: Vec<String>) -> Result<Vec<String>> {
    let folders: BTreeSet<&str> =
        names.iter().filter_map(|name| name.get(..=name.rfind('/')?)).collect();
    if folders.is_empty() {
        return Ok(names);
    }
    let check = git.call(["check-ignore", "--no-index", "--stdin", "-z"]);
    let check = check.input(terminated(folders.into_iter().map(str::as_bytes)));
    let ignored = check.output_with_exit_codes(&[0, 1]).await?.stdout;
    names.retain(|name| !fields(&ignored).any(|folder| name.as_bytes().starts_with(folder)));
    Ok(names)
}

/// A tracked module, such as a route tree, that began or ceased to import a file because the work
/// added or deleted it. Without it, the commit would not build.
async fn follows_work(
    git: &Git,
    metadata: &WorktreeMetadata,
    name: &str,
    imports: &[String],
) -> Result<bool> {
    let extension = Path::new(name).extension().unwrap_or_default();
    if imports.is_empty() || MODULE_EXTENSIONS.iter().all(|it| extension != *it) {
        return Ok(false);
    }
    let diff = ["diff-index", "--patch", "--unified=0", "--no-ext-diff", "--no-textconv"];
    let diff = git.call(diff).arg(metadata.saved_tree()).arg("--").arg(name);
    let diff = diff.env("GIT_LITERAL_PATHSPECS", "1").line().await?;
    let hunks = diff.lines().skip_while(|line| !line.starts_with("@@"));
    let mut changed = hunks.filter(|line| line.starts_with(['+', '-']));
    let imports_it = |line: &str, import: &String| {
        ['\'', '"', '.'].iter().any(|end| line.contains(&format!("/{import}{end}")))
    };
    Ok(changed.any(|line| imports.iter().any(|import| imports_it(line, import))))
}
