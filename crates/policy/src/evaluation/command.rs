//! Command lines: each simple command, the paths it uses, and what the sandbox lets through.

use std::path::Path;

use porthole_protocol::{Action, Preset, SERVICE_KEY};

use super::{Evaluation, Outcome, Part, Remember};
use crate::COMMAND_KEY;
use crate::pattern::{ANY_TEXT, Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{CommandClass, PathUse, Script, SimpleCommand, Uncertainty};

/// Facts that hold for all the commands of one line.
#[derive(Clone, Copy)]
struct LineFacts {
    accepted: bool,
    network: bool,
    /// Some command in the line does more than read.
    has_effects: bool,
}

impl Evaluation<'_> {
    pub(super) fn command_line(
        &mut self,
        line: &str,
        workdir: &Path,
        network: bool,
        unsandboxed: bool,
    ) {
        let policy = self.policy;
        let script = policy.analyze(line, workdir);
        let accepted = self.accepted_as(&script);
        let has_effects = script.commands.iter().any(|command| command.class.has_effects());
        let facts = LineFacts { accepted: accepted.is_some(), network, has_effects };

        let chosen = self.commands(&script, facts);
        self.whole_line(line);
        let clear =
            script.uncertainty.is_none_or(|uncertainty| self.unclear(line, uncertainty, facts));
        // The agent can edit what the project's own commands run, so their hosts are judged.
        self.grant.is_projects_own = facts.accepted;
        self.grant.network |= chosen && clear && !self.grant.is_projects_own;
        self.grant.network |= policy.config.preset == Preset::AutoAll;
        self.grant.installs = script.installs_packages();
        self.share_env_files(&script, facts.accepted);
        self.share_credentials(&script);
        self.show_allowed_paths();

        let settled: &[PathUse] = accepted.as_ref().map_or(&[], |accepted| &accepted.paths);
        for used in &script.paths {
            if !settled.iter().any(|settled| settled.is_same_as(used)) {
                self.command_path(used);
            } else {
                self.accepted_path(used);
            }
        }
        if unsandboxed {
            let reason = "A command outside the sandbox is asked about, whatever the rules say.";
            self.force(Action::Ask, COMMAND_KEY, line, reason);
        }
    }

    /// Evaluates each command. Returns whether a rule or the user, and not just the preset, allows
    /// the network to every command that does more than read.
    fn commands(&mut self, script: &Script, facts: LineFacts) -> bool {
        let (mut any_chosen, mut all_chosen) = (false, true);
        for command in &script.commands {
            let chosen = self.command(command, facts) == Outcome::ByChoice
                && (facts.network || self.was_allowed_with_network(&command.subject));
            any_chosen |= chosen;
            all_chosen &= chosen || !command.class.has_effects();
        }
        any_chosen && all_chosen
    }

    /// Applies to the part that was evaluated last. An approval for another reason does not count.
    fn was_allowed_with_network(&self, subject: &Subject) -> bool {
        let query = Query { key: COMMAND_KEY, tool: None, subject, scope: Scope::All };
        let is_remembered = self.policy.answers.matching(query).next().is_some();
        let allowing = self.findings.last().filter(|finding| finding.action == Action::Allow);
        allowing.is_some_and(|finding| finding.rule.is_some() || is_remembered)
    }

    fn command(&mut self, command: &SimpleCommand, facts: LineFacts) -> Outcome {
        let subject = &command.subject;
        let mut query =
            Query { key: COMMAND_KEY, tool: Some(self.caller.name), subject, scope: Scope::All };
        if command.class == CommandClass::Transparent {
            // The wrapped command is judged anyway, so `"*": "ask"` need not ask about `timeout`
            // too.
            query.scope = Scope::Specific;
            if !self.policy.rules.restrict(query) {
                return Outcome::ByPreset;
            }
        }
        if command.class.has_effects() {
            self.refuse_if_read_only(subject.shown());
        }
        let remember = match &command.command_prefix {
            _ if facts.accepted => Remember::Accepted,
            _ if command.class == CommandClass::Destructive => Remember::Exact,
            Some(command_prefix) => Remember::Pattern(escape_pattern(command_prefix) + " *"),
            None => Remember::Pattern(escape_pattern(subject.shown())),
        };
        self.apply_rules(Part { query, risk: self.risk_of(command.class, facts), remember })
    }

    /// A rule such as `curl * | sh` matches no simple command, so it is matched against the whole
    /// line.
    fn whole_line(&mut self, line: &str) {
        let subject = Subject::named(&line.split_whitespace().collect::<Vec<_>>().join(" "));
        let query =
            Query { key: COMMAND_KEY, tool: None, subject: &subject, scope: Scope::Compound };
        if self.policy.rules.restrict(query) {
            self.apply_rules(Part {
                query,
                risk: Risk::SandboxedCommand,
                remember: Remember::Exact,
            });
        }
    }

    fn risk_of(&self, class: CommandClass, facts: LineFacts) -> Risk {
        // In `cd ui && npm install` the network is for npm, and only npm need be allowed it.
        let uses_network = facts.network && (class.has_effects() || !facts.has_effects);
        match class {
            CommandClass::Destructive => Risk::DestructiveCommand,
            _ if !self.policy.config.sandboxed => Risk::UnconfinedCommand,
            _ if uses_network => Risk::NetworkCommand,
            CommandClass::Transparent | CommandClass::ReadOnly => Risk::ReadOnlyCommand,
            CommandClass::ReadsAnywhere | CommandClass::Ordinary => Risk::SandboxedCommand,
        }
    }

    /// An unclear line could be any command, so it runs without asking only where every command
    /// would.
    fn unclear(&mut self, line: &str, uncertainty: Uncertainty, facts: LineFacts) -> bool {
        self.refuse_if_read_only(line);
        let subject = Subject { shapes: vec![ANY_TEXT.to_string()], ..Subject::named("") };
        let outcome = self.apply_rules(Part {
            query: Query {
                key: COMMAND_KEY,
                tool: Some(self.caller.name),
                subject: &subject,
                scope: Scope::All,
            },
            risk: Risk::UnclearCommand,
            remember: if facts.accepted { Remember::Accepted } else { Remember::Never },
        });
        if let Some(finding) = self.findings.last_mut() {
            finding.subject = line.to_owned();
            finding.reason = format!("{uncertainty} {}", finding.reason);
        }
        outcome == Outcome::ByChoice && (facts.network || self.was_allowed_with_network(&subject))
    }

    fn refuse_if_read_only(&mut self, command: &str) {
        if self.policy.config.read_only {
            let reason = "This agent runs only read-only commands, such as ls, grep and git diff.";
            self.force(Action::Deny, COMMAND_KEY, command, reason);
        }
    }

    fn accepted_as(&self, script: &Script) -> Option<Script> {
        let policy = self.policy;
        let set = policy.config.accepted_commands.iter().map(String::as_str);
        set.chain(policy.answers.under(SERVICE_KEY))
            .map(|command| policy.analyze(command, &policy.config.root))
            .find(|accepted| accepted.does_the_same_as(script))
    }
}
