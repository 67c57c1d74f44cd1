use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::FileError;

/// As many as Linux follows.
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

/// Goes from `resolved` along a path of which parts may be missing, links' targets included.
fn follow(mut resolved: PathBuf, path: &Path, links: &mut usize) -> Option<PathBuf> {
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
                    // Only on macOS can this change it: to the letter case that is on disk.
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
