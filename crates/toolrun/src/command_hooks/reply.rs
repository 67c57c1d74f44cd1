//! What a hook's exit code and output mean.

use porthole_protocol::{CommandHook, HookEvent};
use porthole_text::clip;
use porthole_workspace::Ending;
use serde::Deserialize;

/// The one exit code that blocks. Any other failure is the hook's own, and stops nothing.
const BLOCKING_CODE: i32 = 2;
const MAX_TEXT: usize = 10_000;

pub struct HookReply {
    pub decision: Decision,
    /// The reason for the decision, or what the hook adds for the model. It may be empty.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Proceed,
    /// The hook itself failed.
    Broken,
    Ask,
    Block,
    EndTurn,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    r#continue: Option<bool>,
    stop_reason: String,
    system_message: String,
    decision: String,
    reason: String,
    hook_specific_output: EventOutput,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EventOutput {
    permission_decision: String,
    permission_decision_reason: String,
    additional_context: String,
    updated_input: Option<serde_json::Value>,
}

impl HookReply {
    fn new(decision: Decision, text: &str) -> Self {
        Self { decision, text: clip(text, MAX_TEXT).into_owned() }
    }

    pub(super) fn broken(hook: &CommandHook, why: &str) -> Self {
        let text = format!("The {} hook `{}` failed: {why}", hook.event.name(), hook.command);
        Self::new(Decision::Broken, text.trim_end())
    }

    /// A guard that cannot see a call must not let it pass.
    pub(super) fn too_large(hook: &CommandHook) -> Self {
        let why = "it takes at most 128 KB of input. Do this in smaller parts.";
        let reply = Self::broken(hook, why);
        match hook.event {
            HookEvent::PreToolUse => Self { decision: Decision::Block, ..reply },
            _ => reply,
        }
    }

    pub(super) fn read(hook: &CommandHook, ending: Ending, output: &str, errors: &str) -> Self {
        let json = serde_json::from_str::<Output>(output).ok().filter(|_| output.starts_with('{'));
        let takes_plain_text =
            matches!(hook.event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
        match (ending, json) {
            (Ending::Exited(BLOCKING_CODE), json) if errors.is_empty() => {
                let reply = json.map(|json| Self::of_json(hook, json));
                Self::new(Decision::Block, reply.as_ref().map_or(output, |it| &it.text))
            }
            (Ending::Exited(BLOCKING_CODE), _) => Self::new(Decision::Block, errors),
            (Ending::Exited(_), Some(json)) => Self::of_json(hook, json),
            (Ending::Exited(0), None) if takes_plain_text => Self::new(Decision::Proceed, output),
            (Ending::Exited(0) | Ending::Cancelled, _) => Self::new(Decision::Proceed, ""),
            (Ending::Exited(code), None) => Self::broken(hook, &format!("exit {code}. {errors}")),
            (Ending::TimedOut, _) => Self::broken(hook, "it ran out of time."),
            (Ending::Flooded, _) => Self::broken(hook, "it printed too much."),
        }
    }

    fn of_json(hook: &CommandHook, output: Output) -> Self {
        let specific = output.hook_specific_output;
        let ends_work = output.r#continue == Some(false);
        match specific.permission_decision.as_str() {
            _ if ends_work => Self::new(Decision::EndTurn, &output.stop_reason),
            _ if output.decision == "block" => Self::new(Decision::Block, &output.reason),
            "deny" => Self::new(Decision::Block, &specific.permission_decision_reason),
            "ask" => Self::new(Decision::Ask, &specific.permission_decision_reason),
            _ if specific.updated_input.is_some() => {
                Self::broken(hook, "Porthole lets no hook change a call, which runs as it was.")
            }
            _ => {
                let text = format!("{}\n{}", specific.additional_context, output.system_message);
                Self::new(Decision::Proceed, text.trim())
            }
        }
    }
}
