//! What a command gets of the `.env` files. Every command gets their plain settings.

use porthole_protocol::{Action, SECRETS};

use super::{Evaluation, Part, Remember};
use crate::pattern::escape_pattern;
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{CommandClass, Role, Script, SimpleCommand, Usage};

/// These files are opened one by one, where the rules do not open every `.env` file.
const USUAL_ENV_FILES: &[&str] = &[".env", ".env.local", ".env.development", ".env.test"];

impl Evaluation<'_> {
    /// Opens what a command may have without naming it, and without asking.
    pub(super) fn share_env_files(&mut self, script: &Script, accepted: bool) {
        let policy = self.policy;
        let opens = |name: &str| policy.opens_env_file(&policy.config.root.join(name));
        let closed = policy.rules.guarded_env_files();
        let opens_all = opens(".env") && opens("any/.env.any") && closed.is_empty();
        let is_permitted = self.is_permitted(script);

        let grant = &mut self.grant;
        grant.env_files |= accepted || opens_all || is_permitted;
        grant.env_file_access.writable = opens_all && policy.lets_env_files_change();
        grant.env_file_access.may_load = script.commands.iter().any(|command| {
            command.class.has_effects() && matches!(command.role, Role::Test | Role::Other)
        });
        if !accepted && !opens_all {
            grant.env_file_access.closed = closed;
            let open = USUAL_ENV_FILES.iter().filter(|name| opens(name));
            grant.readable.extend(open.map(|name| policy.config.root.join(name)));
        }
    }

    /// Evaluates a request for the secrets. The line's own access was evaluated before.
    pub(super) fn secrets(&mut self, line: &str) {
        if self.grant.env_files {
            return;
        }
        self.grant.env_files = true;
        let script = self.policy.analyze(line, &self.policy.config.root);
        for command in script.commands.iter().filter(|command| !is_helper(command)) {
            let remember = match &command.command_prefix {
                Some(command_prefix) if command.class.has_effects() => {
                    Remember::Pattern(escape_pattern(command_prefix) + " *")
                }
                _ => Remember::Exact,
            };
            self.apply_rules(Part { query: query(command), risk: Risk::Secrets, remember });
        }
        if !self.is_self_contained(&script) || script.commands.iter().all(is_helper) {
            let reason =
                "It asks for the secrets of the .env files, and could do anything with them.";
            self.force(Action::Ask, SECRETS, line, reason);
        }
    }

    /// Whether all that the line does is run tests, or what was allowed the secrets before.
    fn is_permitted(&self, script: &Script) -> bool {
        let mut working = script.commands.iter().filter(|command| !is_helper(command)).peekable();
        let is_permitted = |command: &SimpleCommand| {
            let by_default = if command.role == Role::Test { Action::Allow } else { Action::Ask };
            let matched = self.policy.rules.decide(query(command), by_default);
            let is_remembered = || self.policy.answers.matching(query(command)).next().is_some();
            matched.possible_match.is_none()
                && (matched.action == Action::Allow
                    || matched.action == Action::Ask && is_remembered())
        };
        working.peek().is_some() && working.all(is_permitted) && self.is_self_contained(script)
    }

    /// Whether the script stays in the project, and reads no file that it does not name.
    pub(super) fn is_self_contained(&self, script: &Script) -> bool {
        let root = &self.policy.config.root;
        let mut paths = script.paths.iter();
        script.uncertainty.is_none()
            && paths.all(|used| match used.usage {
                Usage::Enter => crate::path_class::normalize(used.known_part()).starts_with(root),
                Usage::Search => false,
                _ => used.unknown_part().is_none(),
            })
    }
}

pub(super) fn is_helper(command: &SimpleCommand) -> bool {
    command.role == Role::Helper || command.class == CommandClass::Transparent
}

fn query(command: &SimpleCommand) -> Query<'_> {
    Query { key: SECRETS, tool: None, subject: &command.subject, scope: Scope::OwnKey }
}
