//! Tells the turn's hooks of a call, and gathers what they add to its result.

use std::path::PathBuf;
use std::sync::Arc;

use porthole_protocol::Access;
use porthole_tool::{Calls, HookOutput, Phase, ToolEvent};

use super::call::Call;
use super::nested::CallsPort;

impl Call {
    pub async fn run_hooks(
        self: &Arc<Self>,
        phase: Phase,
        accesses: &[Access],
        text: &str,
    ) -> Vec<HookOutput> {
        // A hook that hooked its own calls would never come to an end.
        if self.origin.hooked_call.is_some() {
            return Vec::new();
        }
        let (read, written) = declared_paths(accesses);
        let (tool, arguments) = (self.spec(), &self.arguments);
        let event = ToolEvent { phase, tool, arguments, read: &read, written: &written, text };
        let calls: Arc<dyn Calls> =
            Arc::new(CallsPort { parent: Arc::downgrade(self), of_hook: true });
        let cx = self.prepare_context();
        let mut outputs = Vec::new();
        for hook in &self.runner.setup.hooks {
            let running = hook.on_event(&event, &cx, &calls);
            outputs.extend(self.ended.run_until_cancelled(running).await.flatten());
        }
        outputs
    }
}

/// The paths that are read, and the paths that are written.
pub(super) fn declared_paths(accesses: &[Access]) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut read, mut written) = (Vec::new(), Vec::new());
    for access in accesses {
        match access {
            Access::Read { path, .. } => read.push(path.clone()),
            Access::Write { path } => written.push(path.clone()),
            _ => {}
        }
    }
    (read, written)
}
