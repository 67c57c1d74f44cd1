//! The layout of the data folder.

use std::path::{Path, PathBuf};

use porthole_config::{Dirs, NoHome};

/// The data folder of an engine that is given no `home`, for what has to know it before one starts.
pub fn data_folder() -> Result<PathBuf, NoHome> {
    Ok(resolved(&Dirs::locate()?.data))
}

pub(crate) struct Folders {
    pub dirs: Dirs,
}

impl Folders {
    pub fn store(&self) -> PathBuf {
        self.dirs.data.join("store")
    }

    pub fn outputs(&self) -> PathBuf {
        self.dirs.data.join("outputs")
    }

    pub fn checkpoints(&self) -> PathBuf {
        self.dirs.data.join("checkpoints")
    }

    pub fn browser_profile(&self) -> PathBuf {
        self.dirs.data.join("browser")
    }

    pub fn downloads(&self) -> PathBuf {
        self.dirs.data.join("downloads")
    }

    pub fn worktrees(&self) -> PathBuf {
        resolved(&self.dirs.data.join("worktrees"))
    }

    /// What the containers that Porthole starts keep from one start to the next.
    pub fn containers(&self) -> PathBuf {
        self.dirs.data.join("containers")
    }

    pub fn examples(&self) -> PathBuf {
        self.dirs.data.join("examples")
    }

    /// Within the store, which no tool may read: they tell of every project.
    pub fn logs(&self) -> PathBuf {
        self.store().join("logs")
    }

    /// Within the store too.
    pub fn proof_passwords(&self) -> PathBuf {
        self.store().join("proof-passwords")
    }

    /// The sandbox can hide only what exists when a command starts.
    pub fn create_private(&self) -> std::io::Result<()> {
        self.private().iter().try_for_each(std::fs::create_dir_all)
    }

    /// What holds keys, sign-ins or other projects' work. No tool and no command may read it.
    pub fn private(&self) -> Vec<PathBuf> {
        let paths =
            [self.store(), self.checkpoints(), self.browser_profile(), self.dirs.keys_folder()];
        let in_snaps = std::env::home_dir().map(|home| porthole_browser::snap_profiles(&home));
        paths.iter().chain(in_snaps.iter().flatten()).map(|path| resolved(path)).collect()
    }
}

/// Rules compare paths with their links resolved, also those whose end does not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), _, _) => real,
        (Err(_), Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    }
}
