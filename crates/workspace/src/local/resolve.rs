use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::FileError;

/// Linux follows this many symlinks.
const MAX_LINKS: usize = 40;

pub(super) fn resolve(root: &Path, path: &Path) -> Result<PathBuf, FileError> {
    let absolute = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(in_home), Some(home)) => home.join(in_home),
        _ => root.join(path),
    };
    // This also gives the letter case that is on disk, where the file system ignores case.
    absolute
        .canonicalize()
        .or_else(|_| follow(PathBuf::new(), &absolute, &mut 0).ok_or(FileError::LinkLoop(absolute)))
}

/// Like [`resolve`], for a path that was typed from its look. A name on disk may have its accents
/// decomposed, or a narrow space as macOS's screenshots do.
pub(super) fn resolve_typed(root: &Path, path: &Path) -> Result<PathBuf, FileError> {
    let resolved = resolve(root, path)?;
    let may_differ =
        path.to_string_lossy().contains(|letter: char| letter == ' ' || !letter.is_ascii());
    if !may_differ || resolved.exists() {
        return Ok(resolved);
    }
    let mut respelled = PathBuf::new();
    for name in &resolved {
        let is_missing = respelled.join(name).symlink_metadata().is_err();
        let on_disk = is_missing.then(|| lookalike(&respelled, name)).flatten();
        respelled.push(on_disk.as_deref().unwrap_or(name));
    }
    resolve(root, &respelled)
}

/// The one entry of a folder that looks like `name`.
fn lookalike(folder: &Path, name: &OsStr) -> Option<OsString> {
    let look = |name: &OsStr| -> String {
        name.to_string_lossy().replace(['\u{a0}', '\u{202f}'], " ").nfc().collect()
    };
    let wanted = look(name);
    let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    let mut alike = names.filter(|other| look(other) == wanted);
    alike.next().filter(|_| alike.next().is_none())
}

/// Goes from `resolved` along a path of which parts may be missing, links' targets included.
pub(super) fn follow(mut resolved: PathBuf, path: &Path, links: &mut usize) -> Option<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => {
                let next = resolved.join(component);
                resolved = match next.read_link() {
                    Ok(_) if *links == MAX_LINKS => return None,
                    Ok(target) => {
                        *links += 1;
                        follow(resolved, &target, links)?
                    }
                    // Only on macOS can this change the path: to the letter case that is on disk.
                    Err(_) if cfg!(target_os = "macos") => next.canonicalize().unwrap_or(next),
                    Err(_) => next,
                };
            }
        }
    }
    Some(resolved)
}

/// Paths that stay closed whatever the rules allow.
#[derive(Clone)]
pub(super) struct Hidden(Arc<[PathBuf]>);

impl Hidden {
    pub fn new(root: &Path, paths: &[PathBuf]) -> Self {
        let resolved = paths.iter().filter_map(|path| resolve(root, path).ok());
        // A project may itself lie in Porthole's data folder.
        Self(resolved.filter(|path| !root.starts_with(path)).collect())
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.0
    }

    pub fn check(&self, path: &Path) -> Result<(), FileError> {
        let resolved = resolve(Path::new("/"), path)?;
        // The environment and the memory of this process hold the provider keys.
        let in_process = resolved.starts_with(format!("/proc/{}", std::process::id()))
            || (resolved.starts_with("/proc") && resolved.ends_with("environ"));
        if in_process || self.0.iter().any(|hidden| resolved.starts_with(hidden)) {
            return Err(FileError::Hidden(resolved));
        }
        Ok(())
    }
}
