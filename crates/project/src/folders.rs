//! The layout of the data folder.

use std::path::{Path, PathBuf};

use porthole_config::{Dirs, NoHome};
use porthole_workspace::real_path;

/// The data folder of an projects that is given no `home`, for what has to know it before one starts.
pub fn data_folder() -> Result<PathBuf, NoHome> {
    Ok(real_path(&Dirs::locate()?.data))
}

pub struct Folders {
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
        real_path(&self.dirs.data.join("worktrees"))
    }

    /// The folder that holds one project's worktrees.
    pub fn worktrees_of(&self, project: &Path) -> PathBuf {
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        self.worktrees().join(format!("{}-{}", slug(&name), project_key(project)))
    }

    /// What the containers that Porthole starts keep from one start to the next.
    pub fn containers(&self) -> PathBuf {
        self.dirs.data.join("containers")
    }

    pub fn examples(&self) -> PathBuf {
        self.dirs.data.join("examples")
    }

    /// Logs lie within the store, which no tool may read, since they tell of every project.
    pub fn logs(&self) -> PathBuf {
        self.store().join("logs")
    }

    /// Passwords lie within the store too.
    pub fn proof_passwords(&self, project: &Path) -> PathBuf {
        let key = porthole_text::content_hash(project.as_os_str().as_encoded_bytes());
        self.store().join("proof-passwords").join(key)
    }

    /// The sandbox can hide only what exists when a command starts.
    pub fn create_private(&self) -> std::io::Result<()> {
        self.private().iter().try_for_each(std::fs::create_dir_all)
    }

    /// The folders with keys, sign-ins or other projects' work. No tool or command may read them.
    pub fn private(&self) -> Vec<PathBuf> {
        let paths =
            [self.store(), self.checkpoints(), self.browser_profile(), self.dirs.keys_folder()];
        let in_snaps = std::env::home_dir().map(|home| porthole_browser::snap_profiles(&home));
        paths.iter().chain(in_snaps.iter().flatten()).map(|path| real_path(path)).collect()
    }
}

/// Tells apart projects whose folders have the same name.
pub fn project_key(project: &Path) -> String {
    porthole_text::content_hash(project.as_os_str().as_encoded_bytes())[..8].to_owned()
}

/// A few words that are safe in the name of a branch or a folder.
pub fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| (1..20).contains(&word.len())).take(5).collect();
    if words.is_empty() { "work".to_owned() } else { words.join("-").to_lowercase() }
}
