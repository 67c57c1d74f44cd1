//! Runs Claude Code's hooks: JSON on standard input, and an exit code or JSON in reply.
//!
//! A hook runs in the sandbox, as the gate does. It can only tighten what the rules decide.

mod reply;
mod tool_call;

use std::path::PathBuf;
use std::sync::LazyLock;

use porthole_protocol::{CommandHook, HookEvent, SessionId};
use porthole_workspace::{CheckpointId, MAX_COMMAND_BYTES, Watch, Workspace, real_path};
use regex::Regex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::reply::{Decision, HookReply};
pub(crate) use self::tool_call::ClaudeCall;
use crate::rules::Rules;

/// Parts a hook's standard output from its standard error.
const SEPARATOR: &str = "--- porthole: standard error ---";

#[derive(Clone, Default)]
pub struct CommandHooks {
    pub hooks: Vec<CommandHook>,
    /// The user's folders of hook scripts, which the sandbox would hide.
    pub script_folders: Vec<PathBuf>,
    /// For work in a worktree, the project's own folder. Its `.claude` has the scripts that the user
    /// trusted, which git may ignore.
    pub checkout: Option<PathBuf>,
}

/// Where hooks run.
pub struct HookContext<'a> {
    pub session: &'a SessionId,
    pub rules: &'a Rules,
    pub workspace: &'a dyn Workspace,
    pub secret_variables: &'a [String],
    pub cancel: &'a CancellationToken,
    /// The checkpoint that is told which files a hook writes.
    pub checkpoint: Option<CheckpointId>,
}

impl CommandHooks {
    pub fn of(&self, event: HookEvent) -> impl Iterator<Item = &CommandHook> {
        self.hooks.iter().filter(move |hook| hook.event == event)
    }

    /// `input` has the fields that are particular to the hook's event.
    pub async fn run(
        &self,
        hook: &CommandHook,
        mut input: Value,
        cx: &HookContext<'_>,
    ) -> HookReply {
        let root = cx.workspace.root();
        input["session_id"] = json!(cx.session);
        input["hook_event_name"] = json!(hook.event.name());
        input["cwd"] = json!(root.to_string_lossy());

        let mut command = match cx.rules.accepted_command(&hook.command, cx.secret_variables).await
        {
            Ok(command) => command,
            Err(refusal) => return HookReply::broken(hook, &refusal.message),
        };
        let script = self.with_checkouts_scripts(&hook.command);
        command.line = command_line(&script, &input, &root.to_string_lossy());
        if command.line.len() > MAX_COMMAND_BYTES {
            return HookReply::too_large(hook);
        }
        if let Some(limits) = &mut command.limits {
            limits.checkpoint = cx.checkpoint;
            limits.readable.extend(self.readable_for(hook));
        }
        let watch = Watch { timeout: hook.timeout, cancel: cx.cancel, output: &|_| {} };
        match cx.workspace.run(command, watch).await {
            Ok(finished) => {
                let streams = finished.output.rsplit_once(SEPARATOR);
                let (output, errors) = streams.unwrap_or((&finished.output, ""));
                HookReply::read(hook, finished.ending, output.trim(), errors.trim())
            }
            Err(error) => HookReply::broken(hook, &error.to_string()),
        }
    }

    /// A script may be a symlink into the user's dotfiles, with what it imports beside it there.
    fn readable_for(&self, hook: &CommandHook) -> Vec<PathBuf> {
        let mut paths = self.script_folders.clone();
        paths.extend(self.checkout.iter().map(|checkout| checkout.join(".claude")));
        for script in &hook.scripts {
            let real = real_path(script);
            let folder =
                real.parent().filter(|it| it.ends_with("hooks") || it.ends_with("scripts"));
            paths.extend([script.clone(), folder.unwrap_or(&real).to_owned()]);
        }
        paths
    }

    fn with_checkouts_scripts(&self, command: &str) -> String {
        static BY_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"CLAUDE_PROJECT_DIR(\}?"?/\.claude/)"#).expect("a valid pattern")
        });
        static RELATIVE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(^|\s)(?:\./)?\.claude/").expect("a valid pattern"));
        let Some(checkout) = &self.checkout else { return command.to_owned() };
        let command = BY_VARIABLE.replace_all(command, "PORTHOLE_CHECKOUT$1");
        let command = RELATIVE.replace_all(&command, r#"$1"$$PORTHOLE_CHECKOUT"/.claude/"#);
        format!("PORTHOLE_CHECKOUT={}; {command}", shell_words::quote(&checkout.to_string_lossy()))
    }
}

/// Whether a hook's `matcher` fits the whole of a name.
pub fn matches(hook: &CommandHook, name: &str) -> bool {
    Regex::new(&format!("^(?:{})$", hook.matcher)).is_ok_and(|it| it.is_match(name))
}

fn command_line(command: &str, input: &Value, root: &str) -> String {
    let input = input.to_string();
    let [root, command, input] = [root, command, &input].map(shell_words::quote);
    format!(
        "export CLAUDE_PROJECT_DIR={root}
         {{ errors=$(printf '%s\\n' {input} | bash -c {command} 2>&1 >&3); code=$?; }} 3>&1
         printf '\\n%s\\n%s' '{SEPARATOR}' \"$errors\"
         exit $code"
    )
}
