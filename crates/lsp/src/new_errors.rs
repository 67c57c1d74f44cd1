//! After an edit, tells the model of the errors that the edit brought.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gen_lsp_types::{Diagnostic, DiagnosticSeverity};
use parking_lot::Mutex;
use porthole_tool::{Calls, HookOutput, Phase, PrepareContext, ToolEvent, ToolHook};
use tokio::time::timeout;

use crate::client::Client;
use crate::documents::text_of;
use crate::languages::Dialect;
use crate::queries::describe_diagnostic;
use crate::servers::{Launcher, Pool};

/// A server that publishes diagnostics may stay silent when there is nothing new.
const PUBLISH_TIMEOUT: Duration = Duration::from_secs(3);
/// A server that is asked always answers, so it is worth a longer wait.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);
/// A checker that has just started reads the whole project first.
const FIRST_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_FILES: usize = 2;
const MAX_ERRORS: usize = 10;

pub struct NewErrors {
    pool: Arc<Pool>,
    launcher: Arc<dyn Launcher>,
    starts_checkers: bool,
    /// Each file's errors just before it is edited, where the server gave them in time.
    before: Mutex<HashMap<PathBuf, Vec<Diagnostic>>>,
}

impl NewErrors {
    pub fn new(pool: Arc<Pool>, launcher: Arc<dyn Launcher>, starts_checkers: bool) -> Self {
        Self { pool, launcher, starts_checkers, before: Mutex::default() }
    }

    async fn client_for(&self, path: &Path, root: &Path) -> Option<Arc<Client>> {
        match self.pool.running(root, path) {
            None if self.starts_checkers => {
                let starting = self.pool.start_checker(root, path, self.launcher.as_ref());
                timeout(FIRST_TIMEOUT, starting).await.ok()?
            }
            running => running,
        }
    }

    async fn errors_in(&self, path: &Path, cx: &PrepareContext) -> Option<Vec<Diagnostic>> {
        let client = self.client_for(path, cx.root()).await?;
        // A file that is about to be made has none.
        let Some(text) = text_of(path, cx).await else { return Some(Vec::new()) };
        let is_first = client.documents.lock().is_empty();
        client.sync_open_documents(cx).await;
        client.sync_document(path, &text);
        let limit = match client.program.dialect {
            _ if is_first => FIRST_TIMEOUT,
            Dialect::Push => PUBLISH_TIMEOUT,
            Dialect::Pull | Dialect::Tsserver => ANSWER_TIMEOUT,
        };
        let mut found = client.diagnostics(path, limit).await?;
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
            if event.phase == Phase::Started {
                let errors = self.errors_in(path, cx).await;
                self.before.lock().extend(errors.map(|errors| (path.clone(), errors)));
                continue;
            }
            let Some(old) = self.before.lock().remove(path) else { continue };
            let mut errors = self.errors_in(path, cx).await.unwrap_or_default();
            // An edit moves lines, so an error is identified by its message.
            errors.retain(|error| old.iter().all(|old| old.message != error.message));
            let file = cx.display(path);
            lines.extend(errors.iter().take(MAX_ERRORS).map(|it| describe_diagnostic(&file, it)));
        }
        (!lines.is_empty()).then(|| HookOutput::text(format!("New errors:\n{}", lines.concat())))
    }
}
