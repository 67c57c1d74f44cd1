use async_trait::async_trait;
use porthole_protocol::SessionId;
use porthole_store::Store;
use porthole_tool::{History, HistoryEntry, Result, ToolError};

use crate::history::passages;

/// A session's whole log, for tools to search.
pub struct StoredHistory {
    pub store: Store,
    pub session: SessionId,
}

#[async_trait]
impl History for StoredHistory {
    async fn passages(&self) -> Result<Vec<HistoryEntry>> {
        let records = self.store.records(&self.session, 0).await.map_err(ToolError::failed)?;
        Ok(passages(&records))
    }
}
