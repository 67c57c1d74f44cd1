//! Evaluates one call: each part gets a finding, and the strictest finding decides.

mod card;
mod command;
mod credentials;
mod host;
mod origin;
mod path;
mod secrets;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub use card::{CARD_DECISION, CARD_RUN};
pub use host::NETWORK_KEY;
use porthole_protocol::{Access, Action, Explanation, Finding, Remembered, Rule, SECRETS};

use crate::pattern::{Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, RuleMatch, Scope, describe_rule};
use crate::verdict::quote;
use crate::{COMMAND_KEY, Caller, DOOM_LOOP_KEY, Grant, Policy, Question, Refusal, Verdict};

/// The key of an "Always" for a command that did not ask for the network. An answer under `bash`
/// includes it.
const SANDBOXED_BASH_KEY: &str = "sandboxed_bash";

/// A question lists this many reasons at most.
const MAX_REASONS: usize = 3;

pub struct Evaluation<'a> {
    policy: &'a Policy,
    caller: Caller<'a>,
    resolved: &'a HashMap<PathBuf, PathBuf>,
    findings: Vec<Finding>,
    /// What "Always" would save. `None` once a part asks whose answer may never be remembered.
    always: Option<Vec<Remembered>>,
    /// What the call gets if it runs, whether the rules or the user allow that.
    grant: Grant,
    /// The command asks for the network, so approving it grants that.
    wants_network: bool,
}

/// One thing that rules match: a path, a simple command, a host or a name.
struct Part<'a> {
    query: Query<'a>,
    risk: Risk,
    remember: Remember,
}

/// What an "Always" may do about a part.
enum Remember {
    /// Saves this pattern.
    Pattern(String),
    /// Saves the subject alone, and no wider answer covers it.
    Exact,
    /// The user allowed the part beforehand, by setting or accepting the command.
    Accepted,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    ByPreset,
    /// A rule or an earlier answer allows the part, or it runs only if the user approves.
    ByChoice,
    Denied,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        policy: &'a Policy,
        caller: Caller<'a>,
        accesses: &[Access],
        resolved: &'a HashMap<PathBuf, PathBuf>,
    ) -> Self {
        let mut evaluation = Self {
            policy,
            caller,
            resolved,
            findings: Vec::new(),
            always: Some(Vec::new()),
            grant: Grant {
                accesses: accesses.to_vec(),
                network: false,
                denies_hosts: policy.rules.deny_some(NETWORK_KEY),
                installs: false,
                is_projects_own: false,
                env_files: false,
                credentials: Default::default(),
                env_file_access: Default::default(),
                readable: Vec::new(),
                writable: Vec::new(),
                protected: policy.protected.clone(),
            },
            wants_network: false,
        };
        let read_only = policy.edit_scope.read_only_paths().iter();
        evaluation.grant.protected.extend(read_only.map(|path| policy.config.root.join(path)));
        if !accesses.is_empty() && !policy.is_switched_on(caller.name) {
            let reason = "It is switched off under `tools` in the config.";
            evaluation.force(Action::Deny, "tool", caller.name, reason);
        }
        for access in accesses {
            evaluation.evaluate(access);
        }
        evaluation
    }

    pub fn explanation(mut self) -> Explanation {
        let findings = self.take_findings();
        let action = findings.first().map_or(Action::Allow, |finding| finding.action);
        Explanation { action, findings }
    }

    pub fn verdict(mut self) -> Verdict {
        let mut findings = self.take_findings();
        findings.retain(|finding| finding.action != Action::Allow);
        match findings.first() {
            None => Verdict::Allow(self.grant),
            Some(finding) if finding.action == Action::Deny => {
                Verdict::Deny(Refusal(Box::new(finding.clone())))
            }
            Some(_) => {
                self.grant.network |= self.wants_network && !self.grant.is_projects_own;
                let mut always = self.always.unwrap_or_default();
                let mut seen = HashSet::new();
                always.retain(|answer| seen.insert((answer.key.clone(), answer.pattern.clone())));
                Verdict::Ask(Question { reason: reasons(&findings), always, grant: self.grant })
            }
        }
    }

    fn evaluate(&mut self, access: &Access) {
        match access {
            Access::Read { key, path } => self.tool_read(key, path),
            Access::Write { path } => self.tool_write(path),
            Access::Command { command, workdir, network, unsandboxed } => {
                self.wants_network = *network || !self.policy.config.sandboxed;
                self.command_line(command, workdir, *network, *unsandboxed);
            }
            Access::Jobs => {}
            Access::Host { endpoint, standing } => self.host(endpoint, *standing),
            Access::Origin { origin } => self.origin(origin),
            Access::Named { key, subject } if key == CARD_RUN => self.card_run(subject),
            Access::Named { key, subject } if key == CARD_DECISION => self.card_decision(subject),
            Access::Named { key, subject } if key == SECRETS => self.secrets(subject),
            Access::Named { key, subject } => self.named(key, subject),
        }
    }

    fn named(&mut self, key: &str, name: &str) {
        let risk = if key == DOOM_LOOP_KEY { Risk::Repeating } else { self.caller.risk.into() };
        // Allowing a tool does not allow repeating it for ever.
        let tool = (risk != Risk::Repeating).then_some(self.caller.name);
        let subject = Subject::named(name);
        let pattern = if name.is_empty() { "*".to_owned() } else { escape_pattern(name) };
        let query = Query { key, tool, subject: &subject, scope: Scope::All };
        self.apply_rules(Part { query, risk, remember: Remember::Pattern(pattern) });
    }

    fn apply_rules(&mut self, part: Part<'_>) -> Outcome {
        let preset = self.policy.config.preset;
        let matched = self.policy.rules.decide(part.query, part.risk.under(preset));
        let answer_key = self.answer_key(&part);
        let mut record = |action, rule: Option<&Rule>, reason| {
            let (key, subject) = (part.query.key.to_owned(), part.query.subject.shown().to_owned());
            self.findings.push(Finding { key, subject, action, reason, rule: rule.cloned() });
        };
        let stated = matched.reason(|| part.risk.reason(preset));
        if matched.action == Action::Deny {
            record(Action::Deny, matched.rule, stated);
            return Outcome::Denied;
        }

        let allowed_by_rule = matched.action == Action::Allow && matched.rule.is_some();
        let settled = allowed_by_rule && matched.possible_match.is_none();
        if !settled && let Some(reason) = earlier_approval(self.policy, &part, answer_key, &matched)
        {
            record(Action::Allow, None, reason);
        } else if let Some(possible_match) = matched.possible_match {
            let reason =
                format!("{} might match once this is spelled out.", describe_rule(possible_match));
            record(Action::Ask, Some(possible_match), reason);
            self.add_always_answer(&part, possible_match.action == Action::Ask);
        } else {
            record(matched.action, matched.rule, stated);
            match matched.action {
                Action::Allow if !allowed_by_rule => return Outcome::ByPreset,
                Action::Ask => self.add_always_answer(&part, true),
                _ => {}
            }
        }
        Outcome::ByChoice
    }

    /// The key under which an "Always" is saved.
    fn answer_key<'p>(&self, part: &Part<'p>) -> &'p str {
        match part.query.key {
            COMMAND_KEY if !self.wants_network => SANDBOXED_BASH_KEY,
            key => key,
        }
    }

    /// Adds to what "Always" would save.
    fn add_always_answer(&mut self, part: &Part<'_>, may_be_remembered: bool) {
        let pattern = match &part.remember {
            Remember::Pattern(pattern) => Some(pattern.clone()),
            Remember::Exact => Some(escape_pattern(part.query.subject.shown())),
            Remember::Accepted | Remember::Never => None,
        };
        let key = self.answer_key(part).to_owned();
        match (&mut self.always, pattern) {
            (Some(always), Some(pattern)) if may_be_remembered => {
                always.push(Remembered { key, pattern });
            }
            _ => self.always = None,
        }
    }

    /// Adds a finding that no rule and no earlier answer can loosen.
    fn force(&mut self, action: Action, key: &str, subject: &str, reason: &str) {
        self.always = None;
        self.findings.push(Finding {
            key: key.to_owned(),
            subject: subject.to_owned(),
            action,
            reason: reason.to_owned(),
            rule: None,
        });
    }

    /// The findings without duplicates, the deciding one first.
    fn take_findings(&mut self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.findings);
        let mut seen = HashSet::new();
        findings.retain(|it| seen.insert((it.key.clone(), it.subject.clone(), it.reason.clone())));
        findings.sort_by_key(|finding| Reverse((finding.action, finding.rule.is_some())));
        findings
    }
}

/// Says how the user has allowed this already, unless that could get round a deny rule.
fn earlier_approval(
    policy: &Policy,
    part: &Part<'_>,
    answer_key: &str,
    matched: &RuleMatch<'_>,
) -> Option<String> {
    let might_be_denied = matched.possible_match.is_some_and(|rule| rule.action == Action::Deny);
    let narrower = policy.answers.matching(Query { key: answer_key, ..part.query });
    let mut answers = policy.answers.matching(part.query).chain(narrower);
    let answer = match part.remember {
        Remember::Accepted => return Some("The user set or accepted this command.".to_owned()),
        _ if might_be_denied => None,
        Remember::Never => None,
        Remember::Exact => answers.find(|answer| !answer.pattern.contains('*')),
        Remember::Pattern(_) => answers.next(),
    }?;
    Some(format!("The user answered \"Always\" for {}.", quote(&answer.pattern)))
}

fn reasons(findings: &[Finding]) -> String {
    let mut seen = HashSet::new();
    let distinct = findings.iter().filter(|finding| seen.insert(&finding.reason));
    let sentences: Vec<String> = distinct
        .take(MAX_REASONS)
        .map(|finding| match finding.subject.as_str() {
            "" | "*" => finding.reason.clone(),
            subject => format!("{}: {}", quote(subject), finding.reason),
        })
        .collect();
    sentences.join(" ")
}
