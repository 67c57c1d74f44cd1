//! Runs Claude Code's hooks before and after a call.

use porthole_protocol::{Access, Answer, Approval, Ask, Changes, HookEvent, Note, Tone};
use porthole_tool::{Result, ToolError};
use porthole_workspace::display_path;

use super::call::Call;
use crate::command_hooks::{ClaudeCall, Decision, HookReply};

/// A hook is given this much of a call's result.
const MAX_RESULT: usize = 20_000;
const MAX_NAMED: usize = 5;

impl Call {
    /// Fails if a hook blocks the call. What the hooks add goes with its result.
    pub async fn run_pre_hooks(&self, accesses: &[Access]) -> Result<()> {
        for HookReply { decision, text } in self.replies(accesses, None).await? {
            match decision {
                Decision::Block | Decision::EndTurn => {
                    let refusal = format!("A PreToolUse hook of the user's blocked this. {text}");
                    return Err(ToolError::Refused(refusal));
                }
                Decision::Ask => self.confirm(&text).await?,
                Decision::Proceed | Decision::Broken => self.add_hook_note(text),
            }
        }
        Ok(())
    }

    pub async fn run_post_hooks(&self, accesses: &[Access], result: &str) {
        let result = porthole_text::clip(result, MAX_RESULT);
        let replies = match self.replies(accesses, Some(&result)).await {
            Ok(replies) => replies,
            Err(error) => return self.add_hook_note(format!("No PostToolUse hook ran: {error}")),
        };
        for HookReply { decision, text } in replies {
            self.add_hook_note(match decision {
                Decision::EndTurn => format!("A PostToolUse hook ended the turn. {text}"),
                Decision::Block => format!("A PostToolUse hook of the user's objects: {text}"),
                _ => text,
            });
        }
    }

    async fn replies(&self, accesses: &[Access], result: Option<&str>) -> Result<Vec<HookReply>> {
        let setup = &self.runner.setup;
        let event = if result.is_some() { HookEvent::PostToolUse } else { HookEvent::PreToolUse };
        let mut replies = Vec::new();
        for hook in setup.command_hooks.of(event) {
            for call in ClaudeCall::of(self.spec(), &self.arguments, accesses) {
                if call.is_hooked_by(hook, setup.workspace.root()) {
                    let running = self.runner.run_hook(hook, call.to_input(result));
                    let (reply, changes) = Box::pin(running).await.map_err(ToolError::failed)?;
                    self.note_reply(&reply, &changes);
                    self.add_hook_changes(changes, event);
                    replies.push(reply);
                }
            }
        }
        Ok(replies)
    }

    fn note_reply(&self, reply: &HookReply, changes: &Changes) {
        let root = self.runner.setup.workspace.root();
        let changed = changes.files.iter().take(MAX_NAMED).map(|it| display_path(root, &it.path));
        let changed = changed.collect::<Vec<_>>().join(", ");
        if !changed.is_empty() {
            self.add_hook_note(format!("A hook has changed {changed}. Read it before an edit."));
        }
        // The user has to see that a guard did not guard.
        if matches!(reply.decision, Decision::Broken | Decision::EndTurn) {
            let first_line = reply.text.lines().next().unwrap_or("A hook ended the turn.");
            *self.hook_warning.lock() = Some(Note::new(Tone::Bad, first_line));
        }
        if reply.decision == Decision::EndTurn {
            self.runner.cancel.cancel();
        }
    }

    async fn confirm(&self, reason: &str) -> Result<()> {
        let shown = self.shown.lock().clone();
        let approval = Box::new(Approval {
            question: "A hook of yours asks: go ahead?".to_owned(),
            label: shown.label,
            preview: shown.preview,
            reason: reason.to_owned(),
            always: Vec::new(),
            confinement: None,
        });
        self.ask_user(Ask::Approval { approval }).await.map(drop::<Answer>)
    }
}
