//! A project's workspace, its settings, and the rules that follow from them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_config::{Agent, Settings};
use porthole_protocol::{Card, ErrorCode, Failure, Trust};
use porthole_store::ProjectConsent;
use porthole_workspace::Workspace;

use crate::{Engine, Result, blocking, failure};

/// A project as its files say at this moment.
#[derive(Clone)]
pub(crate) struct LoadedProject {
    /// Whose settings, trust and answers hold.
    pub root: PathBuf,
    /// Where the work is done: `home`, or a worktree.
    pub workspace: Arc<dyn Workspace>,
    /// Where the project's chats work: `here`, or a folder on another machine.
    pub home: Arc<dyn Workspace>,
    /// That of `root`.
    pub here: Arc<dyn Workspace>,
    pub settings: Settings,
    pub consent: ProjectConsent,
    /// The card that the work is for, whose scope and browser then hold.
    pub card: Option<Arc<Card>>,
}

impl Engine {
    /// Settings are read anew each time, so that a change holds from the next turn.
    pub(crate) async fn load_project(&self, path: &Path) -> Result<LoadedProject> {
        let root = project_root(path)?;
        let consent = self.store.consent(&root).await?;
        let trusted = consent.trusted_fingerprint.clone();
        let mut settings = self.read_settings(Some(root.clone()), trusted).await?;
        if self.options.trust_projects
            && let Trust::Untrusted { fingerprint, .. } = &settings.trust
        {
            settings = self.read_settings(Some(root.clone()), Some(fingerprint.clone())).await?;
        }
        let [home, here] = self.open_project(&root, Some(&settings))?;
        let workspace = Arc::clone(&home);
        Ok(LoadedProject { root, workspace, home, here, settings, consent, card: None })
    }

    /// Also for a project whose config is broken: its files and its undo still work.
    pub(crate) async fn workspace(&self, path: &Path) -> Result<Arc<dyn Workspace>> {
        let root = project_root(path)?;
        if let Some(open) = self.workspaces.of_project(&root) {
            return Ok(open);
        }
        match self.load_project(&root).await {
            Ok(project) => Ok(project.workspace),
            Err(_) => self.open_project(&root, None).map(|[workspace, _]| workspace),
        }
    }

    /// Without a project, the user's alone.
    pub(crate) async fn settings(&self, project: Option<&Path>) -> Result<Settings> {
        match project {
            Some(path) => Ok(self.load_project(path).await?.settings),
            None => self.read_settings(None, None).await,
        }
    }

    async fn read_settings(
        &self,
        root: Option<PathBuf>,
        trusted: Option<String>,
    ) -> Result<Settings> {
        let folders = Arc::clone(&self.folders);
        let load =
            move || porthole_config::load(&folders.dirs, root.as_deref(), trusted.as_deref());
        blocking(load).await?.map_err(failure(ErrorCode::Config))
    }
}

impl LoadedProject {
    pub fn is_in_worktree(&self) -> bool {
        !Arc::ptr_eq(&self.workspace, &self.home)
    }

    /// An empty one that was chosen switches the configured one off.
    pub fn gate(&self, chosen: Option<&str>) -> Option<String> {
        let gate = chosen.or(self.settings.config.gate.as_deref())?.trim();
        (!gate.is_empty()).then(|| gate.to_owned())
    }

    /// Without a name, the default one.
    pub fn agent(&self, name: Option<&str>) -> Result<&Agent> {
        let Some(name) = name else {
            return Ok(self.settings.default_agent());
        };
        self.settings.agent(name).ok_or_else(|| {
            let names: Vec<&str> = self.settings.agents.iter().map(|a| a.name.as_str()).collect();
            let message =
                format!("There is no agent {name:?}. Choose one of: {}", names.join(", "));
            Failure::new(ErrorCode::BadRequest, message)
        })
    }
}

/// A project is known by its folder's real path.
pub(crate) fn project_root(path: &Path) -> Result<PathBuf> {
    let typed_from_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    let path = typed_from_home.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest));
    let fault = match path.canonicalize() {
        Ok(root) if root.is_dir() => return Ok(root),
        Ok(_) => "is a file. Open the folder that holds it".to_owned(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            "does not exist. If the folder was moved, open it in its new place".to_owned()
        }
        Err(error) => format!("cannot be opened: {error}. Check its permissions"),
    };
    Err(Failure::new(ErrorCode::FolderGone, format!("{} {fault}", path.display())))
}
