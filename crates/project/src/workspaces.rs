//! The workspaces that are open. Each owns its jobs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_config::Settings;
use porthole_protocol::{DEFAULT_WORKSPACE, ErrorCode, failure};
use porthole_services::Supervisor;
use porthole_workspace::{
    LocalOptions, LocalWorkspace, Remote, RemoteOptions, RemoteWorkspace, Workspace, real_path,
};

use crate::Result;
use crate::database::Database;
use crate::folders::Folders;
use crate::loaded::LoadedProject;
use crate::remotes::{Remotes, remote_path};

pub struct Workspaces {
    open: Mutex<HashMap<Key, Open>>,
    folders: Arc<Folders>,
    remotes: Arc<Remotes>,
}

/// The two may be the same.
pub(crate) struct ProjectWorkspaces {
    /// Where the project's chats work.
    pub primary: Arc<dyn Workspace>,
    /// The project's folder on this machine.
    pub local: Arc<dyn Workspace>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// Where a project's chats work, by the project's folder here.
    Project(PathBuf),
    /// Any other workspace, by its machine and its root there.
    Folder(Option<String>, PathBuf),
}

struct Open {
    workspace: Arc<dyn Workspace>,
    remote: Option<Remote>,
    options: LocalOptions,
    supervisor: Arc<Supervisor>,
    /// The project that it is a worktree of.
    worktree_of: Option<PathBuf>,
}

impl Key {
    fn folder(remote: Option<&Remote>, root: &Path) -> Self {
        Self::Folder(remote.map(|remote| remote.label().to_owned()), root.to_owned())
    }
}

impl Open {
    fn is_for(&self, remote: Option<&Remote>, options: &LocalOptions) -> bool {
        let is_same_machine = match (&self.remote, remote) {
            (Some(one), Some(other)) => one.is_same_as(other),
            (one, other) => one.is_none() && other.is_none(),
        };
        is_same_machine && self.options == *options
    }
}

impl Workspaces {
    pub(crate) fn new(folders: Arc<Folders>, remotes: Arc<Remotes>) -> Self {
        Self { open: Mutex::default(), folders, remotes }
    }

    pub fn of_project(&self, root: &Path) -> Option<Arc<dyn Workspace>> {
        let all = self.open.lock();
        all.get(&Key::Project(root.to_owned())).map(|open| Arc::clone(&open.workspace))
    }

    /// A workspace that has been closed gets one that knows of nothing.
    pub fn supervisor_of(&self, workspace: &Arc<dyn Workspace>) -> Arc<Supervisor> {
        let all = self.open.lock();
        let open = all.values().find(|open| Arc::ptr_eq(&open.workspace, workspace));
        open.map(|open| Arc::clone(&open.supervisor)).unwrap_or_default()
    }

    /// The roots of the workspaces on other machines.
    pub fn remote_roots(&self) -> Vec<PathBuf> {
        let all = self.open.lock();
        let elsewhere = all.values().filter(|open| open.remote.is_some());
        elsewhere.map(|open| open.workspace.root().to_owned()).collect()
    }

    pub async fn end_jobs(&self) {
        let open: Vec<Open> = self.open.lock().drain().map(|(_, open)| open).collect();
        end_jobs_in(&open).await;
    }

    pub async fn close_worktree(&self, remote: Option<&Remote>, root: &Path) {
        let open = self.open.lock().remove(&Key::folder(remote, root));
        if let Some(open) = open {
            open.supervisor.stop();
            open.workspace.kill_all().await;
        }
    }

    /// Closes the worktrees of the project's cards and chats. Gives their roots.
    pub async fn close_worktrees_of(&self, project: &Path) -> Vec<PathBuf> {
        let is_meant = |_: &Key, open: &mut Open| open.worktree_of.as_deref() == Some(project);
        let open: Vec<Open> = self.open.lock().extract_if(is_meant).map(|(_, open)| open).collect();
        end_jobs_in(&open).await;
        open.iter().map(|open| open.workspace.root().to_owned()).collect()
    }

    /// Other settings give another workspace, and the jobs of the one before end with it.
    fn open(
        &self,
        key: Key,
        remote: Option<Remote>,
        options: LocalOptions,
        make: impl FnOnce(LocalOptions) -> Result<Arc<dyn Workspace>>,
    ) -> Result<Arc<dyn Workspace>> {
        let mut all = self.open.lock();
        if let Some(open) = all.get(&key).filter(|open| open.is_for(remote.as_ref(), &options)) {
            return Ok(Arc::clone(&open.workspace));
        }
        let workspace = make(options.clone())?;
        let supervisor = Arc::default();
        let open = Open {
            workspace: Arc::clone(&workspace),
            remote,
            options,
            supervisor,
            worktree_of: None,
        };
        if let Some(before) = all.insert(key, open) {
            before.supervisor.stop();
        }
        Ok(workspace)
    }

    pub(crate) fn open_project(
        &self,
        root: &Path,
        settings: Option<&Settings>,
    ) -> Result<ProjectWorkspaces> {
        let key = Key::Project(root.to_owned());
        let remote =
            settings.and_then(|settings| self.remotes.remote(root, settings, DEFAULT_WORKSPACE));
        let (Some(remote), Some(settings)) = (remote, settings) else {
            let here = self.open_local(key, root, settings, false)?;
            return Ok(ProjectWorkspaces { primary: Arc::clone(&here), local: here });
        };
        let here = self.open_local(Key::folder(None, root), root, Some(settings), false)?;
        let there = remote_path(root, &settings.config.workspace);
        let primary = self.open_remote(key, remote, &there, settings, &here)?;
        Ok(ProjectWorkspaces { primary, local: here })
    }

    /// `root` is the project's place in the worktree.
    pub(crate) fn open_worktree(
        &self,
        project: &LoadedProject,
        remote: Option<&Remote>,
        root: &Path,
    ) -> Result<Arc<dyn Workspace>> {
        let (key, settings) = (Key::folder(remote, root), &project.settings);
        let workspace = match remote {
            Some(remote) => {
                self.open_remote(key.clone(), remote.clone(), root, settings, &project.local)
            }
            None => self.open_local(key.clone(), root, Some(settings), true),
        };
        if let Some(open) = self.open.lock().get_mut(&key) {
            open.worktree_of = Some(project.root.clone());
        }
        workspace
    }

    fn open_local(
        &self,
        key: Key,
        root: &Path,
        settings: Option<&Settings>,
        own_port: bool,
    ) -> Result<Arc<dyn Workspace>> {
        let options = self.workspace_options(root, settings, own_port);
        self.open(key, None, options, |options| {
            let open =
                if own_port { LocalWorkspace::open_with_own_port } else { LocalWorkspace::open };
            let workspace = Arc::new(open(options).map_err(failure(ErrorCode::Files))?);
            tokio::spawn(prune_checkpoints(Arc::clone(&workspace)));
            Ok(workspace)
        })
    }

    fn open_remote(
        &self,
        key: Key,
        remote: Remote,
        root: &Path,
        settings: &Settings,
        here: &Arc<dyn Workspace>,
    ) -> Result<Arc<dyn Workspace>> {
        let checkpoint_folder = "checkpoints".into();
        let own_port = matches!(key, Key::Folder(..));
        let options = LocalOptions {
            checkpoint_folder,
            ..self.workspace_options(root, Some(settings), own_port)
        };
        self.open(key, Some(remote.clone()), options, |there| {
            let kept_here = Some((Arc::clone(here), self.local_folders(here.root(), settings)));
            Ok(Arc::new(RemoteWorkspace::new(remote, RemoteOptions { there, own_port, kept_here })))
        })
    }

    /// The folders whose paths the model is given, and which stay on this machine.
    fn local_folders(&self, project: &Path, settings: &Settings) -> Vec<PathBuf> {
        let dirs = &self.folders.dirs;
        let own = [self.folders.outputs(), self.folders.downloads(), dirs.synced()];
        let folders = settings.outer_folders.iter().map(PathBuf::as_path).chain([project]);
        let of_project = folders.flat_map(|folder| {
            [".porthole", ".tfcode", ".opencode", ".claude"].map(|it| folder.join(it))
        });
        let bases = of_project.chain([real_path(&dirs.config_folder)]);
        let skills = bases.flat_map(|base| ["skill", "skills"].map(|name| base.join(name)));
        own.iter().map(|folder| real_path(folder)).chain(skills).collect()
    }

    fn workspace_options(
        &self,
        root: &Path,
        settings: Option<&Settings>,
        is_worktree: bool,
    ) -> LocalOptions {
        let database = settings.and_then(Database::of).filter(|_| is_worktree);
        let sandbox = settings.map(|settings| &settings.config.sandbox);
        let mut hidden = self.folders.private();
        hidden.push(real_path(&self.folders.dirs.config_file));
        LocalOptions {
            root: root.to_owned(),
            checkpoint_folder: self.folders.checkpoints(),
            hidden,
            extra_writable: sandbox.map(|sandbox| sandbox.writable.clone()).unwrap_or_default(),
            sandbox: sandbox.is_none_or(|sandbox| sandbox.enabled),
            variables: database.iter().flat_map(|it| it.environment(root)).collect(),
        }
    }
}

async fn end_jobs_in(open: &[Open]) {
    open.iter().for_each(|open| open.supervisor.stop());
    futures::future::join_all(open.iter().map(|open| open.workspace.kill_all())).await;
}

async fn prune_checkpoints(workspace: Arc<impl Workspace>) {
    if let Err(error) = workspace.prune().await {
        tracing::warn!("old checkpoints were not pruned: {error}");
    }
}
