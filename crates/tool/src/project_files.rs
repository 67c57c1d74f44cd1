//! A read-only view of a project, for tracing a page back to its source.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use porthole_protocol::{Access, is_env_file};
use porthole_text::Mask;
use porthole_workspace::{Entry, FileError, Workspace};

use crate::DenyRules;

/// Reads files inside the project, except `.env` files and those that a rule denies.
#[derive(Clone)]
pub struct ProjectFiles {
    workspace: Arc<dyn Workspace>,
    /// `None` where nothing may be read.
    deny_rules: Option<DenyRules>,
}

/// Does not keep the workspace open.
#[derive(Clone)]
pub struct WeakProjectFiles {
    workspace: Weak<dyn Workspace>,
    deny_rules: Option<DenyRules>,
}

impl ProjectFiles {
    /// For what the user does, which no rule limits.
    pub fn new(workspace: Arc<dyn Workspace>) -> Self {
        Self::with_rules(workspace, Some(Arc::new(|_| None)))
    }

    pub fn with_rules(workspace: Arc<dyn Workspace>, deny_rules: Option<DenyRules>) -> Self {
        Self { workspace, deny_rules }
    }

    pub fn is_readable(&self) -> bool {
        self.deny_rules.is_some()
    }

    pub async fn mask(&self) -> Arc<Mask> {
        self.workspace.mask().await
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// The machine that the files are on, such as "ssh buildbox". `None` for this machine.
    pub fn location(&self) -> Option<&str> {
        self.workspace.location()
    }

    /// Fails for Porthole's own secrets, which a program that opens files itself must not be given.
    pub async fn check_not_hidden(&self, path: &Path) -> Result<(), FileError> {
        match self.workspace.read(path, 0).await {
            Err(hidden @ FileError::Hidden(_)) => Err(hidden),
            _ => Ok(()),
        }
    }

    /// The real path of `path`, if that may be read.
    pub async fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.deny_rules.as_ref()?;
        self.workspace.resolve(path).await.ok().filter(|path| self.may_read(path))
    }

    /// Judges a path whose symlinks are resolved.
    pub fn may_read(&self, path: &Path) -> bool {
        let Some(deny_rules) = &self.deny_rules else { return false };
        let is_denied = deny_rules(&Access::Read { key: "read", path: path.to_owned() }).is_some();
        path.starts_with(self.root()) && !is_env_file(path) && !is_denied
    }

    /// The files that match and are not ignored. Some may be files that cannot be read.
    pub async fn glob(&self, pattern: &str) -> Option<Vec<PathBuf>> {
        self.deny_rules.as_ref()?;
        Some(self.workspace.glob(self.root(), pattern).await.ok()?.items)
    }

    /// A number that changes when a file that is not ignored does.
    pub async fn fingerprint(&self) -> Option<u64> {
        self.workspace.fingerprint(Vec::new()).await.ok()
    }

    pub async fn read(&self, path: &Path, limit: u64) -> Option<Vec<u8>> {
        self.workspace.read(&self.resolve(path).await?, limit).await.ok()
    }

    pub async fn list(&self, folder: &Path) -> Option<Vec<Entry>> {
        Some(self.workspace.list(&self.resolve(folder).await?).await.ok()?.items)
    }

    pub fn downgrade(&self) -> WeakProjectFiles {
        let workspace = Arc::downgrade(&self.workspace);
        WeakProjectFiles { workspace, deny_rules: self.deny_rules.clone() }
    }
}

impl WeakProjectFiles {
    pub fn upgrade(&self) -> Option<ProjectFiles> {
        Some(ProjectFiles::with_rules(self.workspace.upgrade()?, self.deny_rules.clone()))
    }
}
