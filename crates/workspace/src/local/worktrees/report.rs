//! What a reviewer cannot see in a worktree's diff.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::metadata::WorktreeMetadata;
use super::submodules::{is_empty, key};
use super::{LocalWorktree, Result, databases};
use crate::local::git::fields;
use crate::{OutsideDatabase, WorktreeReport};

impl LocalWorktree {
    pub(super) async fn build_report(&self) -> Result<WorktreeReport> {
        let (git, metadata) = self.open()?;
        let shown = |names: Vec<String>| self.repository.relative_to_project(&names);

        let mut left_out = metadata.generated.clone();
        for change in git.status().await? {
            let is_setup_artifact =
                change.is_untracked && metadata.is_setup_artifact(&self.folder, &change.name);
            if !is_setup_artifact && metadata.is_generated(&self.folder, &change.name) {
                left_out.insert(key(&change.name));
            }
        }

        let (mut missing, mut stranded) = (Vec::new(), Vec::new());
        for (path, submodule) in self.submodules(&git, &metadata).await? {
            let folder = self.folder.join(&path);
            if submodule.is_none() && !folder.join(".git").exists() {
                if is_empty(&folder) { &mut missing } else { &mut stranded }.push(key(&path));
            }
        }

        let tracked = git.call(["ls-files", "-z"]).bytes().await?;
        let tracked = fields(&tracked).map(|name| name.to_str_lossy().into_owned());
        let full_tree = if left_out.is_empty() { None } else { Some(self.full_tree().await?) };
        Ok(WorktreeReport {
            full_tree,
            left_out: shown(left_out.into_iter().collect()),
            databases: shown(metadata.databases.iter().cloned().collect()),
            outside_databases: self
                .outside_databases(tracked.chain(metadata.copied.keys().cloned())),
            committed_submodules: shown(self.committed_submodules(&metadata).await?),
            missing_submodules: shown(missing),
            stranded_submodules: shown(stranded),
            lfs_pointers: shown(git.lfs_pointers().await),
        })
    }

    async fn full_tree(&self) -> Result<String> {
        let (git, metadata) = self.open()?;
        let metadata =
            WorktreeMetadata { generated: BTreeSet::new(), has_services: false, ..metadata };
        self.share_tree(&git, &metadata).await
    }

    /// By the settings in the project, and in the folders above it.
    fn outside_databases(&self, names: impl Iterator<Item = String>) -> Vec<OutsideDatabase> {
        let project = &self.repository.prefix;
        let applies = |name: &String| {
            let folder = Path::new(name).parent().unwrap_or(project);
            folder.starts_with(project) || project.starts_with(folder)
        };
        let names: BTreeSet<String> = names.filter(applies).collect();
        let found = names.iter().flat_map(|name| databases::outside(&self.folder, name));
        found
            .map(|it| OutsideDatabase {
                file: self.repository.relative_to_project(&[it.file]).remove(0),
                ..it
            })
            .collect()
    }
}
