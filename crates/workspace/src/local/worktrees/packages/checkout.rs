//! The packages in the user's own checkout, where they are as `npm ci` would leave them.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::inputs::{Inputs, json};
use super::tree::{Packages, Source, Unchanged};

/// npm writes this record of what it installed last of all.
const HIDDEN_LOCK_FILE: &str = "node_modules/.package-lock.json";

const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "workspaces"];

/// Copies them into `draft`. None if they are not the lock file's, and an error if one was edited.
pub(super) fn copy(inputs: &Inputs, checkout: &Path, draft: &Path) -> io::Result<Option<Packages>> {
    let root = checkout.join(&inputs.root);
    let Ok(record) = rustix::fs::stat(root.join(HIDDEN_LOCK_FILE)) else { return Ok(None) };
    // With no lock file, npm itself holds the copy to the manifest afterwards.
    let is_usable =
        !inputs.has_lock_file || inputs.install.command == "npm ci" && follows_lock_file(&root);
    // Nothing records which version of a patch or a schema the packages were installed with.
    if !is_usable || inputs.has_sources() {
        return Ok(None);
    }
    let Some(source) = Source::open(checkout, &inputs.folders())? else { return Ok(None) };
    source.copy_to(draft, Unchanged::ModifiedUpTo(record)).map(Some)
}

fn follows_lock_file(root: &Path) -> bool {
    let (lock, record) =
        (json(&root.join("package-lock.json")), json(&root.join(HIDDEN_LOCK_FILE)));
    let (Some(locked), Some(installed)) =
        (lock["packages"].as_object(), record["packages"].as_object())
    else {
        return false;
    };
    let is_as_locked = |(path, package): (&String, &Value)| {
        let is_same =
            |it: &Value| ["version", "integrity", "link"].iter().all(|k| it[k] == package[k]);
        locked.get(path).is_some_and(is_same) && root.join(path).exists()
    };
    // npm leaves out the optional packages that are for other systems.
    let is_there = |(path, package): (&String, &Value)| {
        path.is_empty() || installed.contains_key(path) || package["optional"] == true
    };
    let manifest = json(&root.join("package.json"));
    let is_in_step = |list: &&str| {
        let (wanted, noted) = (&manifest[list], &lock["packages"][""][list]);
        wanted == noted || noted.is_null() && wanted.as_object().is_some_and(|it| it.is_empty())
    };
    installed.iter().all(is_as_locked)
        && locked.iter().all(is_there)
        && DEPENDENCY_LISTS.iter().all(is_in_step)
}
