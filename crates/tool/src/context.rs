use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_policy::Grant;
use porthole_protocol::{Access, Job};
use porthole_workspace::{CheckpointId, Command, CommandPolicy, SandboxLimits, Stat, Workspace};
use tokio_util::sync::CancellationToken;

use crate::{Ports, Result, SessionState};

/// Facts that hold for a whole turn.
#[derive(Clone, Debug)]
pub struct TurnContext {
    /// The model takes images.
    pub vision: bool,
    pub limits: Limits,
    /// The command that has to pass before the turn is done.
    pub gate: Option<String>,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
}

/// The most that one result may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub lines: usize,
    pub bytes: usize,
}

impl Limits {
    pub const FULL: Self = Self { lines: 2000, bytes: 50_000 };

    /// A result may take about an eighth of the model's window.
    pub fn for_window(tokens: u32) -> Self {
        let bytes = (tokens as usize / 2).clamp(2000, Self::FULL.bytes);
        Self { lines: Self::FULL.lines * bytes / Self::FULL.bytes, bytes }
    }
}

/// What a tool can do while it prepares: look, and change nothing.
#[derive(Clone)]
pub struct PrepareContext {
    workspace: Arc<dyn Workspace>,
    turn: Arc<TurnContext>,
    ports: Ports,
}

impl PrepareContext {
    pub fn new(workspace: Arc<dyn Workspace>, turn: Arc<TurnContext>, ports: Ports) -> Self {
        Self { workspace, turn, ports }
    }

    pub fn turn_context(&self) -> &TurnContext {
        &self.turn
    }

    pub fn jobs(&self) -> Vec<Job> {
        self.workspace.jobs().borrow().clone()
    }

    pub async fn mask(&self) -> Arc<porthole_text::Mask> {
        self.workspace.mask().await
    }

    pub fn session(&self) -> &dyn SessionState {
        self.ports.session.as_ref()
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// A path as people and models are shown it: relative to the project where it lies inside.
    pub fn display(&self, path: &Path) -> String {
        porthole_workspace::display_path(self.root(), path)
    }

    pub async fn resolve(&self, path: &str) -> Result<PathBuf> {
        Ok(self.workspace.resolve(Path::new(path)).await?)
    }

    pub async fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        Ok(self.workspace.stat(path).await?)
    }

    /// Reads a file of the project that a search would show. It never asks.
    pub async fn read_if_shown(&self, path: &Path, limit: u64) -> Option<Vec<u8>> {
        if !path.starts_with(self.root()) || !self.ports.permissions.may_show(path) {
            return None;
        }
        self.workspace.read(path, limit).await.ok()
    }

    /// For what has to be done in order to plan at all.
    pub async fn require(&self, access: Access) -> Result<()> {
        self.ports.permissions.require(access).await
    }

    /// Judged like any read. The person is not asked again about a file that the model has seen.
    pub async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let access = Access::Read { key: "read", path: path.to_owned() };
        self.ports.permissions.require(access).await?;
        Ok(self.workspace.read(path, limit).await?)
    }
}

/// What a tool can do once its plan was granted.
pub struct RunContext {
    context: PrepareContext,
    grant: Grant,
    cancel: CancellationToken,
    checkpoint: Option<CheckpointId>,
}

impl RunContext {
    pub fn new(context: PrepareContext, grant: Grant, cancel: CancellationToken) -> Self {
        Self { context, grant, cancel, checkpoint: None }
    }

    /// Its commands tell this checkpoint what they write.
    pub fn with_checkpoint(self, id: CheckpointId) -> Self {
        Self { checkpoint: Some(id), ..self }
    }

    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    /// A command in the project's root, confined as the grant says.
    pub fn command(&self, line: String) -> Command {
        self.confined(line, false)
    }

    /// The same, for one that runs on after the call.
    pub fn job(&self, line: String) -> Command {
        self.confined(line, true)
    }

    fn confined(&self, line: String, is_job: bool) -> Command {
        let policy = self.ports().permissions.network_policy(&line, &self.grant, is_job);
        Command {
            line,
            workdir: self.context.root().to_owned(),
            limits: Some(SandboxLimits {
                checkpoint: self.checkpoint,
                ..sandbox_limits(&self.grant, policy)
            }),
            secret_variables: self.turn_context().secret_variables.clone(),
        }
    }

    pub fn workspace(&self) -> &Arc<dyn Workspace> {
        &self.context.workspace
    }

    pub fn ports(&self) -> &Ports {
        &self.context.ports
    }

    pub fn turn_context(&self) -> &TurnContext {
        self.context.turn_context()
    }

    pub fn display(&self, path: &Path) -> String {
        self.context.display(path)
    }

    pub fn cancelled(&self) -> &CancellationToken {
        &self.cancel
    }
}

/// What the sandbox lets a command do under this grant.
pub fn sandbox_limits(grant: &Grant, policy: CommandPolicy) -> SandboxLimits {
    SandboxLimits {
        network: grant.network,
        denies_hosts: grant.denies_hosts,
        falls_back_to_network: grant.is_projects_own,
        policy,
        env_files: grant.env_files,
        credentials: grant.credentials,
        env_terms: grant.env_terms.clone(),
        writable: grant.writable.clone(),
        readable: grant.readable.clone(),
        protected: grant.protected.clone(),
        checkpoint: None,
    }
}
