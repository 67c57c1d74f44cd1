//! The folders outside the home where people keep projects and documents.

use std::path::{Path, PathBuf};

use super::layout::real_path;

/// The top-level folders that belong to Linux, macOS or a package manager.
const SYSTEM: &str = "bin boot dev etc gnu lib lib32 lib64 libx32 lost+found nix opt ostree proc run \
    sbin snap sys sysroot tmp usr var Applications Library System cores private";
const INSIDE_SYSTEM: &str = "run/media var/backups var/mail var/www";
/// These can be links into a data folder, as `resolv.conf` is under WSL.
const SYSTEM_LINKS: &str = "etc/hosts etc/resolv.conf usr/local var/lib";

#[derive(Default)]
pub(super) struct DataFolders {
    /// Such as `/home`, `/mnt`, `/srv` and `/data`, with symlinks resolved.
    pub folders: Vec<PathBuf>,
    /// Where the system's own paths lead.
    pub system: Vec<PathBuf>,
}

impl DataFolders {
    /// `top` is the root of the file system.
    pub fn below(top: &Path) -> Self {
        let within = |names: &str| -> Vec<PathBuf> {
            names.split_ascii_whitespace().map(|name| top.join(name)).collect()
        };
        let of_system = within(SYSTEM);
        let entries = top.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let others = entries.filter(|path| !of_system.contains(path)).chain(within(INSIDE_SYSTEM));
        let system: Vec<_> =
            of_system.iter().chain(&within(SYSTEM_LINKS)).map(|path| real_path(path)).collect();

        let mut folders: Vec<_> = others.map(|path| real_path(&path)).collect();
        folders.retain(|folder| folder.is_dir() && folder != top && !system.contains(folder));
        folders.sort();
        folders.dedup();
        Self { folders, system }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn all_but_the_systems_folders_hold_data() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        for name in ["usr/bin", "etc", "disk/opt", "srv", "var/home", "var/www"] {
            std::fs::create_dir_all(top.join(name)).unwrap();
        }
        std::fs::write(top.join("swapfile"), "").unwrap();
        for (link, target) in [("home", "var/home"), ("opt", "disk/opt"), ("programs", "usr")] {
            symlink(target, top.join(link)).unwrap();
        }

        let found = DataFolders::below(&top);
        assert_eq!(found.folders, ["disk", "srv", "var/home", "var/www"].map(|it| top.join(it)));
        assert!(found.system.contains(&top.join("disk/opt")));
    }
}
