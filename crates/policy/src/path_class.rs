//! Classifies paths: in the project, outside it, protected or private.

use std::path::{Component, Path, PathBuf};

use porthole_protocol::{Layer, PROOFS_FOLDER, RuleSource};

use crate::PolicyConfig;

pub const PLANS_FOLDER: &str = ".porthole/plans";

const CONFIG_FILES: &[&str] = &[
    "porthole.json",
    "tfcode.json",
    "opencode.json",
    "opencode.jsonc",
    ".mcp.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];
const DEFINITION_ROOTS: &[&str] = &[".porthole", ".tfcode", ".opencode", ".claude"];
const DEFINITION_FOLDERS: &[&str] = &["agent", "agents", "plugin", "plugins"];
const GIT_CONTROLS: &[&str] = &["hooks", "config", "config.worktree"];
const HARMLESS_DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathClass {
    Project,
    /// Where long outputs are saved for the model to read.
    Open,
    /// Porthole's own data and keys.
    Private,
    Temp,
    Outside,
}

impl PolicyConfig {
    /// The innermost folder decides, since a project can lie in the data folder or around it.
    pub(crate) fn classify(&self, path: &Path) -> PathClass {
        let private = self.private.iter().map(|folder| (folder, PathClass::Private));
        let open = self.open_folders.iter().map(|folder| (folder, PathClass::Open));
        // Around a project in the temp folder lie its neighbours, which are no scratch files.
        let temp = self.temp_folders.iter().filter(|folder| !self.root.starts_with(folder));
        temp.map(|folder| (folder, PathClass::Temp))
            .chain([(&self.root, PathClass::Project)])
            .chain(private)
            .chain(open)
            .filter(|(folder, _)| path.starts_with(folder))
            .max_by_key(|(folder, _)| folder.components().count())
            .map_or(PathClass::Outside, |(_, class)| class)
    }

    /// The folder above `root` that a rule's paths start from, if its file is in one.
    pub(crate) fn outer_folder_of(&self, source: &RuleSource) -> Option<&Path> {
        let file = source.file.as_ref().filter(|_| source.layer == Layer::Project)?;
        let levels = self.project.ancestors().position(|folder| file.starts_with(folder))?;
        self.root.ancestors().nth(levels).filter(|_| levels > 0)
    }

    /// Files through which an agent could widen its own rights, run code outside the sandbox, or
    /// change what its work is checked by.
    pub(crate) fn protected_paths(&self) -> Vec<PathBuf> {
        let git = ["hooks", "config"].map(|name| self.root.join(".git").join(name));
        let others = self.own_config.iter().cloned().chain([self.root.join(PROOFS_FOLDER)]);
        settings_in(&self.root).chain(git).chain(others).collect()
    }
}

/// The files and folders that a project's settings are read from.
pub fn settings_in(root: &Path) -> impl Iterator<Item = PathBuf> {
    let definitions = DEFINITION_ROOTS.iter().flat_map(move |base| {
        DEFINITION_FOLDERS.iter().map(move |name| root.join(base).join(name))
    });
    CONFIG_FILES.iter().map(move |name| root.join(name)).chain(definitions)
}

/// Whether changing `path` changes something protected: it lies in it, or is a folder around it.
pub fn is_protected(path: &Path, root: &Path, protected: &[PathBuf]) -> bool {
    // Letter case is ignored, as the file systems of macOS and Windows ignore it.
    let lowercase = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let (path, root) = (lowercase(path), lowercase(root));
    let inside_project = path.starts_with(&root) && path != root;
    let touches = |guarded: PathBuf| {
        path.starts_with(&guarded) || inside_project && guarded.starts_with(&path)
    };
    controls_git(&path) || protected.iter().map(|guarded| lowercase(guarded)).any(touches)
}

/// Whether `path` is a hook or the config of any repository, including nested ones and submodules.
fn controls_git(path: &Path) -> bool {
    let mut names = path.iter().skip_while(|name| *name != ".git").skip(1);
    let is_control = |name: &std::ffi::OsStr| GIT_CONTROLS.iter().any(|control| name == *control);
    match names.next() {
        Some(name) if name == "modules" || name == "worktrees" => names.any(is_control),
        Some(name) => is_control(name),
        None => path.ends_with(".git"),
    }
}

pub fn is_harmless_device(path: &Path) -> bool {
    HARMLESS_DEVICES.iter().any(|device| path == Path::new(device))
        || path.parent() == Some(Path::new("/dev/fd"))
}

/// Takes out `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}
