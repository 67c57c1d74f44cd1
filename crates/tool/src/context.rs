use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_policy::{Grant, PLANS_FOLDER};
use porthole_protocol::{Access, Answer, Ask, Effect};
use porthole_text::{Document, content_hash};
use porthole_workspace::{CheckpointId, FileWrite, Stat, Workspace};
use tokio_util::sync::CancellationToken;

use crate::{GrantedWorkspace, Ports, Result, SessionState, ToolError};

/// Facts that hold for a whole turn.
#[derive(Clone, Debug)]
pub struct TurnContext {
    /// The model takes images.
    pub vision: bool,
    pub limits: Limits,
    /// The command that has to pass before the turn is done.
    pub gate: Option<String>,
    /// Porthole's own environment variables that hold API keys.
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

    /// Judges an access that is needed in order to plan at all, and asks the user where the rules
    /// say so.
    pub async fn require(&self, access: Access) -> Result<()> {
        self.ports.permissions.require(access).await
    }

    /// Reads a file under the rules. The user is not asked again about a file that the model has
    /// seen.
    pub async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let access = Access::Read { key: "read", path: path.to_owned() };
        self.ports.permissions.require(access).await?;
        Ok(self.workspace.read(path, limit).await?)
    }
}

/// What a tool can do once its plan was granted.
pub struct RunContext {
    workspace: GrantedWorkspace,
    context: PrepareContext,
    cancel: CancellationToken,
}

/// A plan as the user accepted it.
pub struct AcceptedPlan {
    pub text: String,
    /// The steps are to become cards, and not todos.
    pub as_cards: bool,
    /// Set if the user changed the text: the model has now seen the new file.
    pub edited: Option<Effect>,
}

impl RunContext {
    pub fn new(context: PrepareContext, grant: Grant, cancel: CancellationToken) -> Self {
        let workspace = GrantedWorkspace {
            workspace: Arc::clone(&context.workspace),
            grant,
            permissions: Arc::clone(&context.ports.permissions),
            secret_variables: context.turn.secret_variables.clone(),
            checkpoint: None,
        };
        Self { workspace, context, cancel }
    }

    /// The call's commands report what they write to this checkpoint.
    pub fn with_checkpoint(mut self, id: CheckpointId) -> Self {
        self.workspace.checkpoint = Some(id);
        self
    }

    pub fn workspace(&self) -> &GrantedWorkspace {
        &self.workspace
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

    /// Shows the user a plan file whose content is `bytes`, and saves their edits to it. That write
    /// needs no grant, because its text comes from the user and not from the tool.
    pub async fn propose_plan(&self, path: &Path, bytes: &[u8]) -> Result<AcceptedPlan> {
        let workspace = &self.context.workspace;
        if !workspace.resolve(path).await?.starts_with(workspace.root().join(PLANS_FOLDER)) {
            return Err(ToolError::invalid(format!("A plan must be in {PLANS_FOLDER}/.")));
        }
        let proposed = porthole_text::decode(bytes).text.replace("\r\n", "\n");
        let ask = Ask::Plan { path: self.display(path), text: proposed.clone() };
        let Answer::Plan { text, as_cards } = self.ports().prompter.ask(ask).await? else {
            return Err(ToolError::Refused("The user did not accept the plan.".to_owned()));
        };
        if text == proposed {
            return Ok(AcceptedPlan { text, as_cards, edited: None });
        }
        let content = Document::new(bytes).rewrite(&text).map_err(ToolError::failed)?;
        let seen = Effect::Seen { path: path.to_owned(), hash: content_hash(&content) };
        let write = FileWrite {
            path: path.to_owned(),
            content: Some(content),
            expected: Some(content_hash(bytes)),
            moved_from: None,
        };
        workspace.write(vec![write]).await?;
        Ok(AcceptedPlan { text, as_cards, edited: Some(seen) })
    }
}
