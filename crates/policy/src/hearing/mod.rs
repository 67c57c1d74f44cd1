//! Judging one call: each part gets a finding, and the strictest of them decides.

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

use porthole_protocol::{Access, Action, Explanation, Finding, Remembered, Rule, SECRETS};

pub use card::{CARD_DECISION, CARD_RUN};
pub use host::NETWORK_KEY;

use crate::pattern::{Subject, literally};
use crate::preset::Risk;
use crate::rules::{Query, Ruling, Scope, cite};
use crate::verdict::quote;
use crate::{Grant, Policy, Question, Refusal, Verdict};

/// An "Always" for a command that did not ask for the network. One under `bash` includes it.
const SANDBOXED_BASH_KEY: &str = "sandboxed_bash";

/// A question lists this many reasons at most.
const MOST_REASONS: usize = 3;

pub struct Hearing<'a> {
    policy: &'a Policy,
    tool: &'a str,
    resolved: &'a HashMap<PathBuf, PathBuf>,
    findings: Vec<Finding>,
    /// `None` once something asks that may never be remembered.
    always: Option<Vec<Remembered>>,
    /// What the call gets if it runs, whether the rules or the person allow that.
    grant: Grant,
    /// The command asks for the network, so approving it grants that.
    wants_network: bool,
}

/// One thing that rules speak of.
struct Part<'a> {
    query: Query<'a>,
    risk: Risk,
    memory: Memory,
}

/// What an "Always" may do about a part.
enum Memory {
    /// Saves this pattern.
    Pattern(String),
    /// Saves the subject alone, and no wider answer covers it.
    Exact,
    /// The person allowed it beforehand, by setting or accepting the command.
    Accepted,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    ByPreset,
    /// A rule or an earlier answer allows it, or it runs only if the person does.
    ByChoice,
    Denied,
}

impl<'a> Hearing<'a> {
    pub fn hold(
        policy: &'a Policy,
        tool: &'a str,
        accesses: &[Access],
        resolved: &'a HashMap<PathBuf, PathBuf>,
    ) -> Self {
        let mut hearing = Self {
            policy,
            tool,
            resolved,
            findings: Vec::new(),
            always: Some(Vec::new()),
            grant: Grant {
                network: false,
                denies_hosts: policy.rules.deny_some(NETWORK_KEY),
                installs: false,
                is_projects_own: false,
                env_files: false,
                credentials: Default::default(),
                env_terms: Default::default(),
                readable: Vec::new(),
                writable: Vec::new(),
                protected: policy.protected.clone(),
            },
            wants_network: false,
        };
        let read_only = policy.bounds.read_only_paths().iter();
        hearing.grant.protected.extend(read_only.map(|path| policy.setup.root.join(path)));
        if !accesses.is_empty() && !policy.is_switched_on(tool) {
            let reason = "It is switched off under `tools` in the config.";
            hearing.insist(Action::Deny, "tool", tool, reason);
        }
        for access in accesses {
            hearing.hear(access);
        }
        hearing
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

    fn hear(&mut self, access: &Access) {
        match access {
            Access::Read { key, path } => self.tool_read(key, path),
            Access::Write { path } => self.tool_write(path),
            Access::Command { command, workdir, network, unsandboxed } => {
                self.wants_network = *network || !self.policy.setup.sandboxed;
                self.command_line(command, workdir, *network, *unsandboxed);
            }
            Access::Host { endpoint, standing } => self.host(endpoint, *standing),
            Access::Origin { origin } => self.origin(origin),
            Access::Named { key, subject } if key == CARD_RUN => self.card_run(subject),
            Access::Named { key, subject } if key == CARD_DECISION => self.card_decision(subject),
            Access::Named { key, subject } if key == SECRETS => self.secrets(subject),
            Access::Named { key, subject } => self.named(key, subject),
        }
    }

    fn named(&mut self, key: &str, name: &str) {
        let risk = Risk::of_key(key);
        // Allowing a tool does not allow repeating it for ever.
        let tool = (risk != Risk::Repeating).then_some(self.tool);
        let subject = Subject::named(name);
        let pattern = if name.is_empty() { "*".to_owned() } else { literally(name) };
        let query = Query { key, tool, subject: &subject, scope: Scope::All };
        self.weigh(Part { query, risk, memory: Memory::Pattern(pattern) });
    }

    fn weigh(&mut self, part: Part<'_>) -> Outcome {
        let preset = self.policy.setup.preset;
        let ruling = self.policy.rules.decide(part.query, part.risk.under(preset));
        let answer_key = self.answer_key(&part);
        let mut record = |action, rule: Option<&Rule>, reason| {
            let (key, subject) = (part.query.key.to_owned(), part.query.subject.shown().to_owned());
            self.findings.push(Finding { key, subject, action, reason, rule: rule.cloned() });
        };
        let stated = ruling.reason(|| part.risk.reason(preset));
        if ruling.action == Action::Deny {
            record(Action::Deny, ruling.rule, stated);
            return Outcome::Denied;
        }

        let allowed_by_rule = ruling.action == Action::Allow && ruling.rule.is_some();
        let settled = allowed_by_rule && ruling.suspect.is_none();
        if !settled && let Some(reason) = earlier_consent(self.policy, &part, answer_key, &ruling) {
            record(Action::Allow, None, reason);
        } else if let Some(suspect) = ruling.suspect {
            let reason = format!("{} might match once this is spelled out.", cite(suspect));
            record(Action::Ask, Some(suspect), reason);
            self.offer(&part, suspect.action == Action::Ask);
        } else {
            record(ruling.action, ruling.rule, stated);
            match ruling.action {
                Action::Allow if !allowed_by_rule => return Outcome::ByPreset,
                Action::Ask => self.offer(&part, true),
                _ => {}
            }
        }
        Outcome::ByChoice
    }

    /// The key under which an "Always" is saved.
    fn answer_key<'p>(&self, part: &Part<'p>) -> &'p str {
        match part.query.key {
            "bash" if !self.wants_network => SANDBOXED_BASH_KEY,
            key => key,
        }
    }

    /// Adds to what "Always" would save.
    fn offer(&mut self, part: &Part<'_>, may_be_remembered: bool) {
        let pattern = match &part.memory {
            Memory::Pattern(pattern) => Some(pattern.clone()),
            Memory::Exact => Some(literally(part.query.subject.shown())),
            Memory::Accepted | Memory::Never => None,
        };
        let key = self.answer_key(part).to_owned();
        match (&mut self.always, pattern) {
            (Some(always), Some(pattern)) if may_be_remembered => {
                always.push(Remembered { key, pattern });
            }
            _ => self.always = None,
        }
    }

    /// A finding that no rule and no earlier answer can loosen.
    fn insist(&mut self, action: Action, key: &str, subject: &str, reason: &str) {
        self.always = None;
        self.findings.push(Finding {
            key: key.to_owned(),
            subject: subject.to_owned(),
            action,
            reason: reason.to_owned(),
            rule: None,
        });
    }

    /// The deciding one first, and none twice.
    fn take_findings(&mut self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.findings);
        let mut seen = HashSet::new();
        findings.retain(|it| seen.insert((it.key.clone(), it.subject.clone(), it.reason.clone())));
        findings.sort_by_key(|finding| Reverse((finding.action, finding.rule.is_some())));
        findings
    }
}

/// Says how the person has allowed this already, unless that could get round a deny rule.
fn earlier_consent(
    policy: &Policy,
    part: &Part<'_>,
    answer_key: &str,
    ruling: &Ruling<'_>,
) -> Option<String> {
    let might_be_denied = ruling.suspect.is_some_and(|rule| rule.action == Action::Deny);
    let narrower = policy.answers.matching(Query { key: answer_key, ..part.query });
    let mut answers = policy.answers.matching(part.query).chain(narrower);
    let answer = match part.memory {
        Memory::Accepted => return Some("The user set or accepted this command.".to_owned()),
        _ if might_be_denied => None,
        Memory::Never => None,
        Memory::Exact => answers.find(|answer| !answer.pattern.contains('*')),
        Memory::Pattern(_) => answers.next(),
    }?;
    Some(format!("The user answered \"Always\" for {}.", quote(&answer.pattern)))
}

fn reasons(findings: &[Finding]) -> String {
    let mut seen = HashSet::new();
    let distinct = findings.iter().filter(|finding| seen.insert(&finding.reason));
    let sentences: Vec<String> = distinct
        .take(MOST_REASONS)
        .map(|finding| match finding.subject.as_str() {
            "" => finding.reason.clone(),
            subject => format!("{}: {}", quote(subject), finding.reason),
        })
        .collect();
    sentences.join(" ")
}
