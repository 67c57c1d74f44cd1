//! The little that running a card needs of the engine.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use porthole_protocol::{
    Answer, Ask, Card, FileDiff, Image, PageLook, Prompt, Proof, ProofRun, Record, SessionId,
    SkippedFile, TurnOptions,
};
use porthole_services::Services;
use porthole_workspace::{Command, Remote, Workspace, Worktree};
use tokio_util::sync::CancellationToken;

use crate::{Database, Result};

/// What a project's settings say of its cards.
pub struct Terms {
    pub parallel: usize,
    pub setup: Option<String>,
    pub copy: Vec<String>,
    pub database: Option<Database>,
    /// How the names of MCP servers' tools begin. No checkpoint shows what those write.
    pub mcp_prefixes: Vec<String>,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
}

#[async_trait]
pub trait Host: Send + Sync {
    async fn terms(&self, project: &Path) -> Result<Terms>;

    /// The machine that a workspace's name means. None for this one.
    async fn remote(&self, project: &Path, name: &str) -> Result<Option<Remote>>;

    /// Without a worktree, where the project's chats work.
    async fn open(
        &self,
        project: &Path,
        worktree: Option<&dyn Worktree>,
        card: Option<&Card>,
    ) -> Result<Box<dyn Site>>;

    /// Ends its jobs and its servers.
    async fn close(&self, worktree: &dyn Worktree);

    async fn close_browser(&self, card: &Card);

    /// The names of those that have joined its gate.
    async fn proofs_of(&self, session: &SessionId) -> Result<Vec<String>>;

    /// What a session changed, for a folder with no git to ask.
    async fn changes(&self, session: &SessionId) -> Result<Vec<FileDiff>>;

    /// Takes all of those changes back. Gives the files that had to be left as they are.
    async fn undo_changes(&self, session: &SessionId) -> Result<Vec<SkippedFile>>;
}

/// A folder to work in, under a card's scope and with its browser.
#[async_trait]
pub trait Site: Send + Sync {
    fn workspace(&self) -> &Arc<dyn Workspace>;

    /// Where the project's chats work, which has the person's proofs.
    fn home(&self) -> &Arc<dyn Workspace>;

    fn gate(&self) -> Option<String>;

    fn services(&self) -> Services;

    /// Asks outside any chat. None where nobody is there.
    async fn ask(&self, ask: Ask) -> Option<Answer>;

    /// For a command that the person set or asked for.
    async fn accepted(&self, line: &str) -> Result<Command>;

    /// Returns once the prompt is stored. The turn's records follow, and end with it.
    async fn start_turn(
        &self,
        session: &SessionId,
        prompt: Prompt,
        choices: &TurnOptions,
        stop: CancellationToken,
    ) -> Result<BoxStream<'static, Vec<Record>>>;

    /// Loads a page afresh.
    async fn look(&self, url: &str, before: Option<&Image>) -> Result<PageLook>;

    /// `recorded_at` is the address in the proof's file, and `before` the replay that failed.
    async fn replay(&self, proof: Proof, recorded_at: &str, before: Option<ProofRun>) -> ProofRun;
}
