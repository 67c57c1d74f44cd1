//! Gives a worktree its own copy of Node packages that are installed already.
//!
//! They are real files. A hard link would carry a write to every card, and an overlay would show
//! only inside the sandbox. The wait is avoided by making the next copy ahead of time.

mod cache;
mod checkout;
mod inputs;
#[cfg(test)]
mod tests;
mod tree;

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::cache::Cache;
pub use self::cache::shared_packages;
use self::inputs::Inputs;
use super::{LocalWorktree, Result, WorktreeError};
use crate::local::blocking;
use crate::local::git::fields;

/// A package manager's install.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackageInstall {
    pub command: String,
    /// Where it runs, relative to the project.
    pub cwd: String,
    /// What else decides its result, such as Node's version.
    pub toolchain: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PackageCopy {
    /// No install with the same inputs is known.
    Unavailable,
    Complete,
    /// The package manager has yet to run over the copy, for the project's own install scripts or
    /// because no lock file vouches for it.
    NeedsInstall,
}

impl LocalWorktree {
    pub(super) async fn copy_packages_in(&self, install: PackageInstall) -> Result<PackageCopy> {
        let Some(inputs) = self.inputs_of(install).await? else {
            return Ok(PackageCopy::Unavailable);
        };
        let (top, checkout) = (self.folder.clone(), self.repository.git.folders.top.clone());
        let copied = blocking(move || copy_in(&inputs, &top, &checkout)).await;
        copied.map_err(WorktreeError::file(&self.folder))
    }

    pub(super) async fn offer_packages(&self, install: PackageInstall) -> Result<()> {
        let Some(inputs) = self.inputs_of(install).await? else { return Ok(()) };
        let top = self.folder.clone();
        let offer = move || Cache::beside(&top).add(&inputs.key(&top), &top, &inputs.folders());
        blocking(offer).await.map_err(WorktreeError::file(&self.folder))
    }

    async fn inputs_of(&self, install: PackageInstall) -> Result<Option<Inputs>> {
        let list = ["ls-files", "--cached", "--others", "--exclude-standard", "-z"];
        let listed = self.open()?.0.call(list).bytes().await?;
        let (top, cwd) = (self.folder.clone(), self.repository.prefix.join(&install.cwd));
        let find = move || {
            let names = fields(&listed).filter_map(|name| str::from_utf8(name).ok());
            Inputs::find(install, &top, &cwd, names.map(Path::new))
        };
        Ok(blocking(find).await)
    }
}

fn copy_in(inputs: &Inputs, top: &Path, checkout: &Path) -> io::Result<PackageCopy> {
    let folders = inputs.folders();
    // What is there may be half an install, or another version's. The package manager sorts that out.
    if folders.iter().any(|folder| top.join(folder).symlink_metadata().is_ok()) {
        return Ok(PackageCopy::Unavailable);
    }
    let (cache, key) = (Cache::beside(top), inputs.key(top));
    let draft = cache.new_draft()?;
    let packages = match cache.take(&key, draft.path()) {
        Some(packages) => packages,
        None if inputs.key(checkout) == key => {
            match checkout::copy(inputs, checkout, draft.path())? {
                Some(packages) => packages,
                None => return Ok(PackageCopy::Unavailable),
            }
        }
        None => return Ok(PackageCopy::Unavailable),
    };
    packages.move_into(draft.path(), top)?;
    let is_complete = inputs.has_lock_file && !inputs.has_scripts;
    Ok(if is_complete { PackageCopy::Complete } else { PackageCopy::NeedsInstall })
}
