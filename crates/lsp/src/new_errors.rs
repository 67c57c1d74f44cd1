//! After an edit, tells the model of the errors that the edit brought. It starts no server.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gen_lsp_types::{Diagnostic, DiagnosticSeverity};
use parking_lot::Mutex;
use porthole_tool::{Calls, HookOutput, Phase, PrepareContext, ToolEvent, ToolHook};

use crate::documents::text_of;
use crate::queries::describe_diagnostic;
use crate::servers::Pool;

const DIAGNOSTICS_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_FILES: usize = 2;
const MAX_ERRORS: usize = 10;

pub struct NewErrors {
    pool: Arc<Pool>,
    /// Each file's errors just before it is edited.
    before: Mutex<HashMap<PathBuf, Vec<Diagnostic>>>,
}

impl NewErrors {
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, before: Mutex::default() }
    }

    async fn errors_in(&self, path: &Path, cx: &PrepareContext) -> Option<Vec<Diagnostic>> {
        let client = self.pool.running(cx.root(), path)?;
        client.sync_open_documents(cx).await;
        client.sync_document(path, &text_of(path, cx).await?);
        let mut found = client.diagnostics(path, DIAGNOSTICS_TIMEOUT).await?;
        found.retain(|diagnostic| diagnostic.severity == Some(DiagnosticSeverity::Error));
        Some(found)
    }
}

#[async_trait]
impl ToolHook for NewErrors {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        cx: &PrepareContext,
        _: &Arc<dyn Calls>,
    ) -> Option<HookOutput> {
        let mut lines = Vec::new();
        for path in event.written.iter().take(MAX_FILES).filter(|_| event.phase != Phase::Failed) {
            let mut errors = self.errors_in(path, cx).await.unwrap_or_default();
            if event.phase == Phase::Started {
                self.before.lock().insert(path.clone(), errors);
                continue;
            }
            // An edit moves lines, so an error is identified by its message.
            let old = self.before.lock().remove(path).unwrap_or_default();
            errors.retain(|error| old.iter().all(|old| old.message != error.message));
            let file = cx.display(path);
            lines.extend(errors.iter().take(MAX_ERRORS).map(|it| describe_diagnostic(&file, it)));
        }
        (!lines.is_empty()).then(|| HookOutput::text(format!("New errors:\n{}", lines.concat())))
    }
}
