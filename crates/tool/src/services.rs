//! Ports that only one tool needs. That tool gets its port when it is constructed.

use async_trait::async_trait;
use porthole_protocol::{CardNumber, ModelInfo, ModelRef, Reply, Seq};

use crate::Result;

#[async_trait]
pub trait History: Send + Sync {
    /// All that was said in the session and not undone, the oldest first.
    async fn passages(&self) -> Result<Vec<HistoryEntry>>;
}

#[derive(Clone, Debug)]
pub struct HistoryEntry {
    /// The sequence number of the passage's event in the log.
    pub number: Seq,
    /// Such as "The user said" or "Read src/cart.ts".
    pub source: String,
    /// Set for a call and for its result.
    pub tool: Option<String>,
    pub text: String,
}

/// Models besides the one that makes the call.
#[async_trait]
pub trait ModelClient: Send + Sync {
    /// Fails if the model cannot be used, for example because it has no API key.
    async fn describe(&self, model: &ModelRef) -> Result<ModelInfo>;

    /// Sends one prompt, with no tools. Returns the reply and its cost in US dollars.
    async fn ask(&self, model: &ModelRef, role: &str, text: &str) -> Result<(Reply, Option<f64>)>;
}

#[async_trait]
pub trait Cards: Send + Sync {
    /// Adds a card for each title and text. Each card depends on the one before it.
    async fn add_in_order(
        &self,
        steps: Vec<(String, String)>,
        plan: &str,
    ) -> Result<Vec<CardNumber>>;
}
