//! What a command gets of the `.env` files. Every command gets their plain settings.

use porthole_protocol::{Action, SECRETS};

use super::{Hearing, Memory, Part};
use crate::pattern::literally;
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{Nature, Role, Script, SimpleCommand, Usage};

/// Opened one by one for a command, where the rules do not open every `.env` file.
const USUAL_ENV_FILES: &[&str] = &[".env", ".env.local", ".env.development", ".env.test"];

impl Hearing<'_> {
    /// Opens what a command may have without naming it, and without asking.
    pub(super) fn share_env_files(&mut self, script: &Script, accepted: bool) {
        let policy = self.policy;
        let opens = |name: &str| policy.opens_env_file(&policy.setup.root.join(name));
        let closed = policy.rules.guarded_env_files();
        let opens_all = opens(".env") && opens("any/.env.any") && closed.is_empty();
        let is_entitled = self.is_entitled(script);

        let grant = &mut self.grant;
        grant.env_files |= accepted || opens_all || is_entitled;
        grant.env_terms.writable = opens_all && policy.lets_env_files_change();
        grant.env_terms.may_load = script.commands.iter().any(|command| {
            command.nature.acts() && matches!(command.role, Role::Test | Role::Other)
        });
        if !accepted && !opens_all {
            grant.env_terms.closed = closed;
            let open = USUAL_ENV_FILES.iter().filter(|name| opens(name));
            grant.readable.extend(open.map(|name| policy.setup.root.join(name)));
        }
    }

    /// For a line that asks for the secrets. Its own access was heard before.
    pub(super) fn secrets(&mut self, line: &str) {
        if self.grant.env_files {
            return;
        }
        self.grant.env_files = true;
        let script = self.policy.analyze(line, &self.policy.setup.root);
        for command in script.commands.iter().filter(|command| !only_serves(command)) {
            let memory = match &command.family {
                Some(family) if command.nature.acts() => Memory::Pattern(literally(family) + " *"),
                _ => Memory::Exact,
            };
            self.weigh(Part { query: query(command), risk: Risk::Secrets, memory });
        }
        if !self.is_plain(&script) || script.commands.iter().all(only_serves) {
            let reason =
                "It asks for the secrets of the .env files, and could do anything with them.";
            self.insist(Action::Ask, SECRETS, line, reason);
        }
    }

    /// Whether all that the line does is run tests, or what was allowed the secrets before.
    fn is_entitled(&self, script: &Script) -> bool {
        let mut working = script.commands.iter().filter(|command| !only_serves(command)).peekable();
        let is_entitled = |command: &SimpleCommand| {
            let by_default = if command.role == Role::Test { Action::Allow } else { Action::Ask };
            let ruling = self.policy.rules.decide(query(command), by_default);
            let is_remembered = || self.policy.answers.matching(query(command)).next().is_some();
            ruling.suspect.is_none()
                && (ruling.action == Action::Allow
                    || ruling.action == Action::Ask && is_remembered())
        };
        working.peek().is_some() && working.all(is_entitled) && self.is_plain(script)
    }

    /// It stays in the project, and reads no file that it does not name.
    pub(super) fn is_plain(&self, script: &Script) -> bool {
        let root = &self.policy.setup.root;
        let mut paths = script.paths.iter();
        script.doubt.is_none()
            && paths.all(|used| match used.usage {
                Usage::Enter => crate::places::normalize(used.known_part()).starts_with(root),
                Usage::Search => false,
                _ => used.unknown_part().is_none(),
            })
    }
}

pub(super) fn only_serves(command: &SimpleCommand) -> bool {
    command.role == Role::Helper || command.nature == Nature::Transparent
}

fn query(command: &SimpleCommand) -> Query<'_> {
    Query { key: SECRETS, tool: None, subject: &command.subject, scope: Scope::OwnKey }
}
