//! What a turn needs of the agent that works it.

use async_trait::async_trait;

use crate::Result;

/// An agent that works in a session. The gate, the proofs and the turn's end are its caller's job.
#[async_trait]
pub trait AgentBackend: Send {
    /// Works from where the log ends. It is called again when a check has failed, or when a prompt
    /// came at the last moment.
    async fn run(&mut self) -> Result<StopReason>;

    /// Ends the processes that it keeps between two runs, while the log can still take what they did.
    async fn release(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The agent says that its work is done.
    Done,
    Cancelled,
    /// A call changed the [`TurnState`](crate::TurnState), so the turn needs a new set-up.
    Reconfigure,
}
