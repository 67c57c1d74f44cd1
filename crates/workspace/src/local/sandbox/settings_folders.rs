//! Gives a guest its settings and its sign-in, and no way to change what runs outside the sandbox.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use porthole_text::content_hash;

use super::layout::{Exposure, Layout, real_path};
use crate::local::LocalOptions;
use crate::{SandboxLimits, SettingsFolder};

/// Makes each folder exist in the sandbox, with the links that lead to it.
pub(super) fn with_mount_points(limits: &SandboxLimits) -> Cow<'_, SandboxLimits> {
    let mut limits = Cow::Borrowed(limits);
    for SettingsFolder { path, .. } in limits.settings_folders.clone() {
        match create_private(&path) {
            Ok(()) => limits.to_mut().readable.push(path),
            Err(error) => tracing::warn!(%error, "a guest has no {}", path.display()),
        }
    }
    limits
}

/// These come after all other mounts, which they cover.
pub(super) fn bubblewrap_arguments(
    limits: &SandboxLimits,
    options: &LocalOptions,
) -> Vec<OsString> {
    let mut arguments = Vec::new();
    for folder in &limits.settings_folders {
        let real = real_path(&folder.path);
        // Covering the folder would hide a project that lies in it.
        if !real.is_dir() || options.root.starts_with(&real) {
            continue;
        }
        let key = [&options.root, &real].map(|it| it.as_os_str().as_encoded_bytes()).join(&0);
        let own = options.checkpoint_folder.join("guests").join(content_hash(&key));
        match clear_mount_points(folder, &real, &own) {
            Ok(()) => arguments.extend(["--bind".into(), own.into(), real.clone().into()]),
            Err(error) => {
                tracing::warn!(%error, "a guest cannot keep its sessions");
                arguments.extend(["--tmpfs".into(), real.clone().into()]);
            }
        }
        for entry in real.read_dir().into_iter().flatten().flatten() {
            let option = match exposure(folder, &entry.file_name()) {
                Some(Exposure::Writable) => "--bind-try",
                Some(_) => "--ro-bind-try",
                None => continue,
            };
            arguments.extend([option.into(), real_path(&entry.path()).into(), entry.path().into()]);
        }
    }
    arguments
}

/// Seatbelt has no mounts, so the guest writes in the real folder, apart from its settings.
pub(super) fn open_in_place(limits: &SandboxLimits, layout: &mut Layout) {
    for folder in &limits.settings_folders {
        let real = real_path(&folder.path);
        let present = real.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
        for name in present.chain(folder.settings.iter().map(OsString::from)) {
            if let Some(exposure) = exposure(folder, &name) {
                layout.paths.insert(real.join(name), exposure);
            }
        }
        layout.paths.insert(real, Exposure::Writable);
    }
}

/// None for an entry that the guest has its own version of.
fn exposure(folder: &SettingsFolder, name: &OsStr) -> Option<Exposure> {
    let name = name.to_str()?;
    let matches = |pattern: &String| match pattern.strip_prefix('*') {
        Some(ending) => name.ends_with(ending),
        None => name == pattern,
    };
    if folder.sign_ins.iter().any(matches) {
        return Some(Exposure::Writable);
    }
    folder.settings.iter().any(matches).then_some(Exposure::ReadOnly)
}

/// Removes the settings that the guest wrote where the user has none, and the links with which it
/// could lead a mount elsewhere. Other mount points stay, since a guest that runs may be using them.
fn clear_mount_points(folder: &SettingsFolder, real: &Path, own: &Path) -> io::Result<()> {
    create_private(own)?;
    for entry in own.read_dir()? {
        let entry = entry?;
        if exposure(folder, &entry.file_name()).is_none() {
            continue;
        }
        let (kind, users) = (entry.file_type()?, real.join(entry.file_name()));
        let is_files_mount_point = kind.is_file() && users.is_file();
        if kind.is_dir() && !users.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if !kind.is_dir() && !is_files_mount_point {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn create_private(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
