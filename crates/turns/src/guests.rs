//! What another agent gets of a turn: a few tools, and a few words.

use porthole_acp::{Guest, GuestSetup};
use porthole_agent::SystemPrompt;
use porthole_protocol::{Action, Mode, Preset, Rule, TurnOptions, bad_request};
use porthole_tool::Registry;
use porthole_workspace::display_path;

use crate::Result;

/// Another agent has tools of its own for all the rest.
const SERVED_TOOLS: [&str; 5] = ["app", "browser", "diagnose", "job", "proof"];

const BROWSER: &str = "You work in Porthole, where the user watches a browser that you share. The \
    MCP server porthole has its tools: app starts the dev server and gives its URL, browser drives \
    the page, and proof saves steps that are replayed when you finish. For anything that shows on a \
    web page, look at it there before and after your change.";
const SANDBOX: &str = "You run in Porthole's sandbox, which lets you write only in the project and \
    /tmp. What you leave running ends with your turn. If a sandbox of your own stops a command, ask \
    to run it with escalated permissions, and the user's rules will answer.";
const PLAN: &str = "This is plan mode: the project is read-only. Study the code, and give a plan.";
const READ_ONLY: &str = "The project is read-only in this mode. If the user wants files changed, \
    tell them to switch to edit mode.";

pub(crate) fn keep_served_tools(tools: &mut Registry) {
    for tool in tools.all().iter().filter(|tool| !SERVED_TOOLS.contains(&tool.spec().name)) {
        tools.remove(tool.spec().name);
    }
}

pub(crate) struct GuestTurn<'a> {
    pub options: &'a TurnOptions,
    pub preset: Preset,
    pub rules: &'a [Rule],
    /// It works a card that may change only some files.
    pub has_scope: bool,
    pub waits_for_trust: bool,
    pub may_change: bool,
    pub is_in_loop: bool,
    pub sandboxed: bool,
    /// What our own agent would be told. Its role is the agent's own prompt alone.
    pub facts: &'a SystemPrompt<'a>,
}

impl GuestTurn<'_> {
    /// Fails for what a guest cannot be held to.
    pub fn set_up(&self, guest: &Guest) -> Result<GuestSetup> {
        let id = &guest.id;
        if self.is_in_loop || self.options.r#loop.as_ref().is_some_and(|name| !name.is_empty()) {
            return Err(bad_request(format!(
                "{id} cannot follow a loop. Leave the loop, or choose one of Porthole's models"
            )));
        }
        if self.options.max_cost.is_some() {
            return Err(bad_request(format!(
                "Porthole cannot tell what {id} spends, so it cannot hold it to a cost. Limit its \
                 steps instead"
            )));
        }
        let mode = self.options.mode.unwrap_or_default();
        Ok(GuestSetup {
            guest: guest.clone(),
            introduction: self.introduction(mode),
            mode,
            must_ask: self.preset < Preset::AutoEdit
                || self.has_scope
                || self.rules.iter().any(limits_changes),
            waits_for_trust: self.waits_for_trust,
            variant: self.options.variant.clone(),
            read_only: !self.may_change,
        })
    }

    fn introduction(&self, mode: Mode) -> String {
        let SystemPrompt { root, gate, role, instructions, .. } = self.facts;
        let of_mode = match mode {
            Mode::Plan => Some(PLAN),
            _ => (!self.may_change).then_some(READ_ONLY),
        };
        let fixed =
            [(mode != Mode::Chat).then_some(BROWSER), self.sandboxed.then_some(SANDBOX), of_mode];
        let mut lines: Vec<String> = fixed.into_iter().flatten().map(str::to_owned).collect();
        lines.extend(
            gate.map(|gate| {
                format!("When you finish, the gate `{gate}` runs, and it has to pass.")
            }),
        );
        lines.extend(role.map(str::to_owned));
        // Each agent reads only some of these by itself.
        let in_project = instructions.iter().filter(|(path, _)| path.starts_with(root));
        let files: Vec<String> = in_project.map(|(path, _)| display_path(root, path)).collect();
        if !files.is_empty() {
            lines.push(format!("Follow the project's instructions in {}.", files.join(", ")));
        }
        lines.join("\n")
    }
}

fn limits_changes(rule: &Rule) -> bool {
    let keys = ["*", "bash", "edit", "write"];
    rule.action != Action::Allow && keys.iter().any(|key| rule.key.eq_ignore_ascii_case(key))
}
