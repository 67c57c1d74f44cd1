//! Starts and leaves loops, as the person chooses.

use porthole_project::LoadedProject;
use porthole_protocol::{
    Attachment, LoopRun, LoopStatus, Prompt, SessionId, TurnOptions, bad_request,
};
use porthole_session::Timeline;

use crate::Result;

/// Each change of step stores the task anew.
const MAX_TASK_BYTES: usize = 4000;

/// Choosing the loop that the session is in goes on with it.
pub async fn attach_loop(
    project: &LoadedProject,
    session: &SessionId,
    options: &TurnOptions,
    prompt: &mut Prompt,
) -> Result<()> {
    let Some(name) = options.r#loop.as_deref().map(str::trim) else { return Ok(()) };
    let records = project.projects.store.records(session, 0).await?;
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
