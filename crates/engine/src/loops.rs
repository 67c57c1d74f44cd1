//! Starts and leaves loops, as the person chooses.

use porthole_agent::Timeline;
use porthole_protocol::{Attachment, LoopRun, LoopStatus, Prompt, SessionId, TurnOptions};

use crate::project::LoadedProject;
use crate::requests::bad_request;
use crate::{Engine, Result};

/// Each change of step stores it anew.
const MAX_TASK_BYTES: usize = 4000;

impl Engine {
    /// Choosing the loop that the session is in goes on with it.
    pub(crate) async fn attach_loop(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        choices: &TurnOptions,
        prompt: &mut Prompt,
    ) -> Result<()> {
        let Some(name) = choices.r#loop.as_deref().map(str::trim) else { return Ok(()) };
        let records = self.store.records(session, 0).await?;
        let run = match Timeline::new(&records).running_loop() {
            Some(running) if running.name.eq_ignore_ascii_case(name) => return Ok(()),
            Some(running) if name.is_empty() => LoopRun { status: LoopStatus::Left, ..running },
            None if name.is_empty() => return Ok(()),
            _ => {
                let (name, found) = project.settings.runnable_loop(name).map_err(bad_request)?;
                let task = porthole_text::clip(&prompt.text, MAX_TASK_BYTES);
                LoopRun::begin(name, &task, found.steps.clone())
            }
        };
        prompt.attachments.push(Attachment::Loop { run });
        Ok(())
    }
}

impl LoadedProject {
    /// For choices that are kept, and used later.
    pub(crate) fn check_choices(&self, choices: &TurnOptions) -> Result<()> {
        self.agent(choices.agent.as_deref())?;
        match choices.r#loop.as_deref().filter(|name| !name.is_empty()) {
            Some(name) => self.settings.runnable_loop(name).map(drop).map_err(bad_request),
            None => Ok(()),
        }
    }
}
