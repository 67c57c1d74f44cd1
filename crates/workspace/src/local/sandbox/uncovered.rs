//! Keeps a running command from the protected files that its mounts no longer cover.
//!
//! A mount covers one file. It is lost when an editor or git saves another in that file's place, and
//! a file that the user makes later never had one. So the command's held calls are judged too.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux holds calls"))]

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use porthole_protocol::is_env_file;
use rustix::fs::{StatVfsMountFlags, statvfs};

use super::layout::Layout;
use super::secrets::{EnvFile, Share};
use crate::SandboxLimits;

#[derive(Default)]
pub(in crate::local) struct UncoveredFiles {
    limits: SandboxLimits,
    protected: Vec<PathBuf>,
    /// The protected paths that were folders when the command began.
    protected_folders: Vec<PathBuf>,
    /// The folders in which every `.env` file was covered when the command began.
    env_folders: HashSet<PathBuf>,
    /// What the command made is not the user's.
    made_by_command: HashSet<PathBuf>,
}

impl UncoveredFiles {
    pub(super) fn new(layout: &Layout, limits: &SandboxLimits, root: &Path) -> Self {
        let mut protected = layout.protected.clone();
        protected.retain(|path| !layout.is_writable(path));
        let env_folders = layout.env_files.iter().filter_map(|(file, _)| file.path.parent());
        Self {
            limits: limits.clone(),
            protected_folders: protected.iter().filter(|path| path.is_dir()).cloned().collect(),
            protected,
            env_folders: env_folders.chain([root]).map(Path::to_owned).collect(),
            made_by_command: HashSet::new(),
        }
    }

    /// Whether there can be a `.env` file that the command may not read.
    pub fn withholds_secrets(&self) -> bool {
        !self.limits.env_files || !self.limits.env_file_access.closed.is_empty()
    }

    /// Call it while `thread` is held.
    pub fn refuses_write(&mut self, path: &Path, thread: i32) -> bool {
        if self.limits.writable.iter().any(|granted| granted == path) {
            return false;
        }
        if let Some(folder) = self.protected_folders.iter().find(|it| path.starts_with(it)) {
            return is_uncovered(folder, thread);
        }
        let is_protected = match self.share_of(path) {
            Some(share) => share != Share::Control,
            None => self.protected.iter().any(|it| path.starts_with(it)),
        };
        if is_protected && path.symlink_metadata().is_err() {
            self.made_by_command.insert(path.to_owned());
        }
        is_protected && self.is_the_users(path, thread)
    }

    pub fn refuses_read(&self, path: &Path, thread: i32) -> bool {
        match self.share_of(path) {
            Some(Share::Nothing) => self.is_the_users(path, thread),
            Some(Share::Settings) => self.is_the_users(path, thread) && EnvFile::has_secrets(path),
            _ => false,
        }
    }

    fn share_of(&self, path: &Path) -> Option<Share> {
        let is_known = is_env_file(path) && self.env_folders.contains(path.parent()?);
        is_known.then(|| Share::of(path, &self.limits))
    }

    fn is_the_users(&self, path: &Path, thread: i32) -> bool {
        let is_own = path.ancestors().any(|it| self.made_by_command.contains(it));
        !is_own && path.is_file() && is_uncovered(path, thread)
    }
}

/// Every mount that covers a file is read-only. A symlink is left to the [`Guard`](super::Guard).
fn is_uncovered(path: &Path, thread: i32) -> bool {
    let mut as_seen = std::ffi::OsString::from(format!("/proc/{thread}/root"));
    as_seen.push(path);
    let mount = statvfs(as_seen.as_os_str());
    !path.is_symlink() && mount.is_ok_and(|it| !it.f_flag.contains(StatVfsMountFlags::RDONLY))
}
