//! Command lines: each simple command, the paths it uses, and what the sandbox lets through.

use std::path::Path;

use porthole_protocol::{Action, Preset, SERVICE_KEY};

use super::{Hearing, Memory, Outcome, Part};
use crate::pattern::{ANY_TEXT, Subject, literally};
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{Doubt, Nature, PathUse, Script, SimpleCommand};

/// What holds for all the commands of one line.
#[derive(Clone, Copy)]
struct Terms {
    accepted: bool,
    network: bool,
    /// Some command in it does more than read.
    acts: bool,
}

impl Hearing<'_> {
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
        let acts = script.commands.iter().any(|command| command.nature.acts());
        let terms = Terms { accepted: accepted.is_some(), network, acts };

        let chosen = self.commands(&script, terms);
        self.whole_line(line);
        let clear = script.doubt.is_none_or(|doubt| self.unclear(line, doubt, terms));
        // The agent can edit what the project's own commands run, so their hosts are judged.
        self.grant.is_projects_own = terms.accepted;
        self.grant.network |= chosen && clear && !self.grant.is_projects_own;
        self.grant.network |= policy.setup.preset == Preset::AutoAll;
        self.grant.installs = script.installs_packages();
        self.share_env_files(&script, terms.accepted);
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
            self.insist(Action::Ask, "bash", line, reason);
        }
    }

    /// Tells whether a rule or the person, and not just the preset, allows all that acts with the
    /// network.
    fn commands(&mut self, script: &Script, terms: Terms) -> bool {
        let (mut any_chosen, mut all_chosen) = (false, true);
        for command in &script.commands {
            let chosen = self.command(command, terms) == Outcome::ByChoice
                && (terms.network || self.was_allowed_with_network(&command.subject));
            any_chosen |= chosen;
            all_chosen &= chosen || !command.nature.acts();
        }
        any_chosen && all_chosen
    }

    /// For the part that was weighed last. An approval for another reason does not count.
    fn was_allowed_with_network(&self, subject: &Subject) -> bool {
        let query = Query { key: "bash", tool: None, subject, scope: Scope::All };
        let is_remembered = self.policy.answers.matching(query).next().is_some();
        let allowing = self.findings.last().filter(|finding| finding.action == Action::Allow);
        allowing.is_some_and(|finding| finding.rule.is_some() || is_remembered)
    }

    fn command(&mut self, command: &SimpleCommand, terms: Terms) -> Outcome {
        let subject = &command.subject;
        let mut query = Query { key: "bash", tool: Some(self.tool), subject, scope: Scope::All };
        if command.nature == Nature::Transparent {
            // What it wraps is judged anyway, so `"*": "ask"` need not ask about `timeout` too.
            query.scope = Scope::Specific;
            if !self.policy.rules.restrict(query) {
                return Outcome::ByPreset;
            }
        }
        if command.nature.acts() {
            self.refuse_if_read_only(subject.shown());
        }
        let memory = match &command.family {
            _ if terms.accepted => Memory::Accepted,
            _ if command.nature == Nature::Destructive => Memory::Exact,
            Some(family) => Memory::Pattern(literally(family) + " *"),
            None => Memory::Pattern(literally(subject.shown())),
        };
        self.weigh(Part { query, risk: self.risk_of(command.nature, terms), memory })
    }

    /// A rule such as `curl * | sh` matches no simple command, yet it must not be in vain.
    fn whole_line(&mut self, line: &str) {
        let subject = Subject::named(&line.split_whitespace().collect::<Vec<_>>().join(" "));
        let query = Query { key: "bash", tool: None, subject: &subject, scope: Scope::Compound };
        if self.policy.rules.restrict(query) {
            self.weigh(Part { query, risk: Risk::SandboxedCommand, memory: Memory::Exact });
        }
    }

    fn risk_of(&self, nature: Nature, terms: Terms) -> Risk {
        // In `cd ui && npm install` the network is for npm, and only npm need be allowed it.
        let uses_network = terms.network && (nature.acts() || !terms.acts);
        match nature {
            Nature::Destructive => Risk::DestructiveCommand,
            _ if !self.policy.setup.sandboxed => Risk::UnconfinedCommand,
            _ if uses_network => Risk::NetworkCommand,
            Nature::Transparent | Nature::ReadOnly => Risk::ReadOnlyCommand,
            Nature::ReadsAnywhere | Nature::Ordinary => Risk::SandboxedCommand,
        }
    }

    /// It could be any command, so it runs unasked only where every command would.
    fn unclear(&mut self, line: &str, doubt: Doubt, terms: Terms) -> bool {
        self.refuse_if_read_only(line);
        let subject = Subject { shapes: vec![ANY_TEXT.to_string()], ..Subject::named("") };
        let outcome = self.weigh(Part {
            query: Query {
                key: "bash",
                tool: Some(self.tool),
                subject: &subject,
                scope: Scope::All,
            },
            risk: Risk::UnclearCommand,
            memory: if terms.accepted { Memory::Accepted } else { Memory::Never },
        });
        if let Some(finding) = self.findings.last_mut() {
            finding.subject = line.to_owned();
            finding.reason = format!("{doubt} {}", finding.reason);
        }
        outcome == Outcome::ByChoice && (terms.network || self.was_allowed_with_network(&subject))
    }

    fn refuse_if_read_only(&mut self, command: &str) {
        if self.policy.setup.read_only {
            let reason = "This agent runs only read-only commands, such as ls, grep and git diff.";
            self.insist(Action::Deny, "bash", command, reason);
        }
    }

    fn accepted_as(&self, script: &Script) -> Option<Script> {
        let policy = self.policy;
        let set = policy.setup.accepted_commands.iter().map(String::as_str);
        set.chain(policy.answers.under(SERVICE_KEY))
            .map(|command| policy.analyze(command, &policy.setup.root))
            .find(|accepted| accepted.does_the_same_as(script))
    }
}
