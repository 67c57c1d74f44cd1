use std::path::{Path, PathBuf};

use directories::BaseDirs;

const CONFIG_FILE: &str = "porthole.json";

/// Where the user's config and Porthole's data live. None of it need exist yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dirs {
    pub config_file: PathBuf,
    /// Holds the config file, and the user's own `AGENTS.md`, agents, skills and commands.
    pub config_folder: PathBuf,
    pub data: PathBuf,
    /// These hold the user's own set-up for other agents.
    pub claude_folder: Option<PathBuf>,
    pub codex_folder: Option<PathBuf>,
    pub opencode_folder: Option<PathBuf>,
    pub agents_folder: Option<PathBuf>,
    /// False where everything is to stay in one folder, keys too.
    pub(crate) system_keyring: bool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "Porthole cannot tell where your home folder is. Set PORTHOLE_HOME to a folder for its files"
)]
pub struct NoHome;

impl Dirs {
    pub fn locate() -> Result<Self, NoHome> {
        let in_home = |name| Some(std::env::home_dir()?.join(name));
        let config_home = variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
        Ok(Self {
            claude_folder: variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
            codex_folder: variable("CODEX_HOME").or_else(|| in_home(".codex")),
            opencode_folder: config_home.map(|folder| folder.join("opencode")),
            agents_folder: in_home(".agents"),
            ..Self::own()?
        })
    }

    fn own() -> Result<Self, NoHome> {
        if let Some(home) = variable("PORTHOLE_HOME") {
            return Ok(Self::under(&std::path::absolute(home).map_err(|_| NoHome)?));
        }
        let base = BaseDirs::new().ok_or(NoHome)?;
        let mut dirs = Self::under(&base.config_dir().join("porthole"));
        // macOS has one folder for both, and there the data gets a folder within it.
        if base.data_local_dir() != base.config_dir() {
            dirs.data = base.data_local_dir().join("porthole");
        }
        Ok(Self { system_keyring: true, ..dirs })
    }

    pub fn under(folder: &Path) -> Self {
        Self {
            config_file: folder.join(CONFIG_FILE),
            config_folder: folder.to_owned(),
            data: folder.join("data"),
            claude_folder: None,
            codex_folder: None,
            opencode_folder: None,
            agents_folder: None,
            system_keyring: false,
        }
    }

    /// The keys have a folder of their own, since the sandbox can hide a folder that exists for as
    /// long as a command runs, but not a file that is made or replaced meanwhile.
    pub fn keys_folder(&self) -> PathBuf {
        self.data.join("keys")
    }

    /// The agents and skills of a ToothFairyAI workspace, laid out as the user's own are.
    pub fn synced(&self) -> PathBuf {
        self.data.join("synced")
    }

    pub fn keys_file(&self) -> PathBuf {
        self.keys_folder().join("keys.json")
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// A path from a config file: `~/` is the home, and a relative one starts at `folder`.
pub(crate) fn absolute(path: &Path, folder: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(path),
    }
}
