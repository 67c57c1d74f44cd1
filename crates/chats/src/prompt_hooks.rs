//! Claude Code's hooks that see a prompt before it is stored.

use porthole_project::{LoadedProject, rules_for};
use porthole_protocol::request::SendPrompt;
use porthole_protocol::{Attachment, HookEvent, SessionId, bad_request};
use porthole_toolrun::command_hooks::{self, Decision, HookContext};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::Result;

/// Attaches what the hooks add. A prompt that one of them blocks is refused.
pub(crate) async fn run(
    sent: &mut SendPrompt,
    id: &SessionId,
    project: &LoadedProject,
) -> Result<()> {
    let hooks = project.command_hooks();
    let at_start = hooks.of(HookEvent::SessionStart).filter(|_| sent.session.is_none());
    let at_start = at_start.filter(|hook| command_hooks::matches(hook, "startup"));
    for hook in Vec::from_iter(at_start.chain(hooks.of(HookEvent::UserPromptSubmit))) {
        let context = HookContext {
            session: id,
            rules: &rules_for(project, &sent.choices, None).await?,
            workspace: project.workspace.as_ref(),
            secret_variables: &porthole_models::secret_variables(&project.settings),
            cancel: &CancellationToken::new(),
            checkpoint: None,
        };
        let input = match hook.event {
            HookEvent::SessionStart => json!({ "source": "startup" }),
            _ => json!({ "prompt": sent.prompt.text }),
        };
        let reply = hooks.run(hook, input, &context).await;
        let text = project.hide_passwords(reply.text)?;
        let blocks = matches!(reply.decision, Decision::Block | Decision::EndTurn);
        if blocks && hook.event == HookEvent::UserPromptSubmit {
            let refusal = format!("The hook `{}` blocked this prompt. {text}", hook.command);
            return Err(bad_request(refusal.trim_end()));
        }
        if !text.is_empty() {
            let (command, failed) = (hook.command.clone(), reply.decision == Decision::Broken);
            sent.prompt.attachments.push(Attachment::HookContext { command, text, failed });
        }
    }
    Ok(())
}
