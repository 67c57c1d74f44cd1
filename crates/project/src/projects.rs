//! Loads projects, and ends what they own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_browser::{Browser, BrowserContext};
use porthole_config::{Keys, Settings};
use porthole_hosts::Ledger;
use porthole_protocol::{Card, ErrorCode, Failure, Trust, failure};
use porthole_session::{Sessions, StoredPictures};
use porthole_store::Store;
use porthole_workspace::{Workspace, Worktree, blocking};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::folders::Folders;
use crate::loaded::LoadedProject;
use crate::remotes::Remotes;
use crate::servers::ServerPools;
use crate::workspaces::{ProjectWorkspaces, Workspaces};

#[derive(Clone, Copy)]
pub struct ProjectOptions {
    /// Someone is there to answer. Otherwise what would ask is refused.
    pub attended: bool,
    /// The process stays up, so it also runs the cards that another has left in the queue.
    pub resident: bool,
    /// Takes every project's settings as trusted, without storing that.
    pub trust_projects: bool,
}

/// What the open projects of one process share.
pub struct Projects {
    pub options: ProjectOptions,
    pub store: Store,
    pub sessions: Sessions,
    pub folders: Arc<Folders>,
    pub keys: Arc<Keys>,
    pub browser: Browser,
    pub hosts: Arc<Ledger>,
    pub remotes: Arc<Remotes>,
    pub workspaces: Arc<Workspaces>,
    pub servers: Arc<ServerPools>,
    /// Fires when Porthole shuts down.
    pub closing: CancellationToken,
}

impl Projects {
    pub fn new(options: ProjectOptions, folders: Folders, sessions: Sessions) -> Self {
        let store = sessions.store.clone();
        let folders = Arc::new(folders);
        let remotes = Arc::new(Remotes::new(folders.containers()));
        // A broken config is reported where it matters, and must not keep the window shut.
        let user_settings = porthole_config::load(&folders.dirs, None, None).ok();
        let browser = Browser::new(porthole_browser::Options {
            profile: folders.browser_profile(),
            downloads: folders.downloads(),
            executable: user_settings.and_then(|settings| settings.config.browser.executable),
            pictures: Arc::new(StoredPictures(store.clone())),
        });
        Self {
            options,
            store,
            sessions,
            keys: Arc::new(Keys::new(&folders.dirs)),
            browser,
            hosts: Arc::new(Ledger::new(folders.store().join("hosts"))),
            workspaces: Arc::new(Workspaces::new(Arc::clone(&folders), Arc::clone(&remotes))),
            remotes,
            folders,
            servers: Arc::default(),
            closing: CancellationToken::new(),
        }
    }

    /// Ends the project's turns, jobs and servers, also those in its worktrees.
    pub async fn close(&self, root: &Path) {
        self.sessions.stop_where(|turn| turn.project == root).await;
        for worktree in self.workspaces.close_worktrees_of(root).await {
            self.servers.close(|folder| folder == worktree);
        }
        self.servers.close(|folder| folder == root);
        if let Some(workspace) = self.workspaces.of_project(root) {
            self.servers.language.close(|folder| folder == workspace.root());
            self.workspaces.supervisor_of(&workspace).stop();
            workspace.kill_all().await;
        }
    }

    /// Ends a worktree's jobs, servers and browser context.
    pub async fn close_worktree(&self, worktree: &dyn Worktree) {
        let root = worktree.root();
        self.servers.close(|folder| folder == root);
        self.browser_of_worktree(&root).close().await;
        self.workspaces.close_worktree(worktree.remote(), &root).await;
    }

    /// Ends all that any project owns, and returns when it is gone.
    pub async fn close_all(&self) {
        self.sessions.stop_where(|_| true).await;
        self.servers.close(|_| true);
        tokio::join!(self.workspaces.end_jobs(), self.browser.close());
        self.remotes.close().await;
    }

    pub(crate) fn browser_of_worktree(&self, root: &Path) -> BrowserContext {
        self.browser.context(&root.to_string_lossy(), "A chat's worktree")
    }

    /// To open a page in it, take it from `browser_for`.
    pub fn browser_of(&self, card: &Card) -> BrowserContext {
        self.browser.context(card.id.as_str(), &format!("#{} {}", card.reference(), card.title))
    }

    /// Settings are read anew each time, so that a change holds from the next turn.
    pub async fn load(self: &Arc<Self>, path: &Path) -> Result<LoadedProject> {
        let root = project_root(path)?;
        let consent = self.store.consent(&root).await?;
        let trusted = consent.trusted_fingerprint.clone();
        let mut settings = self.read_settings(Some(root.clone()), trusted).await?;
        if self.options.trust_projects
            && let Trust::Untrusted { fingerprint, .. } = &settings.trust
        {
            settings = self.read_settings(Some(root.clone()), Some(fingerprint.clone())).await?;
        }
        let ProjectWorkspaces { primary, local } =
            self.workspaces.open_project(&root, Some(&settings))?;
        let workspace = Arc::clone(&primary);
        Ok(LoadedProject {
            projects: self.clone(),
            root,
            workspace,
            primary,
            local,
            settings,
            consent,
            card: None,
        })
    }

    /// The primary workspace, also where the config is broken: its files and its undo still work.
    pub async fn workspace(self: &Arc<Self>, path: &Path) -> Result<Arc<dyn Workspace>> {
        let root = project_root(path)?;
        if let Some(open) = self.workspaces.of_project(&root) {
            return Ok(open);
        }
        match self.load(&root).await {
            Ok(project) => Ok(project.workspace),
            Err(_) => Ok(self.workspaces.open_project(&root, None)?.primary),
        }
    }

    /// Without a project, only the user's own settings.
    pub async fn settings(self: &Arc<Self>, project: Option<&Path>) -> Result<Settings> {
        match project {
            Some(path) => Ok(self.load(path).await?.settings),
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
        blocking(load).await.map_err(failure(ErrorCode::Config))
    }
}

/// A project is known by its folder's real path.
pub fn project_root(path: &Path) -> Result<PathBuf> {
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
