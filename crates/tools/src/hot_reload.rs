//! A dev server takes a moment to push an edit to the page. A model that looks at once sees the
//! old page, and takes its fix for a failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_tool::{Calls, HookOutput, Phase, PrepareContext, ToolEvent, ToolHook, ToolKind};

const USUAL_LAG: Duration = Duration::from_secs(2);
const READ_ONLY_ACTIONS: [&str; 3] = ["snapshot", "screenshot", "evaluate"];

#[derive(Default)]
pub struct HotReloadLag {
    last_edit: Mutex<Option<Instant>>,
}

#[async_trait]
impl ToolHook for HotReloadLag {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        _: &PrepareContext,
        _: &Arc<dyn Calls>,
    ) -> Option<HookOutput> {
        let mut last_edit = self.last_edit.lock();
        if event.phase == Phase::Completed && !event.written.is_empty() {
            *last_edit = Some(Instant::now());
        }
        if event.phase != Phase::Started || event.tool.kind != ToolKind::Browser {
            return None;
        }
        let is_soon = last_edit.take()?.elapsed() < USUAL_LAG;
        let is_read_only =
            READ_ONLY_ACTIONS.iter().any(|action| event.arguments["action"] == *action);
        let text = "You edited a file just now, and the page may not show that yet. If it looks \
                    unchanged, reload it or wait for the text that you expect.";
        (is_soon && is_read_only).then(|| HookOutput::text(text))
    }
}
