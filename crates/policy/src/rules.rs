//! The ordered rules, and the "Always" answers.

use std::path::Path;

use porthole_protocol::{Action, Remembered, Rule};
use wildmatch::WildMatch;

use crate::PolicyConfig;
use crate::pattern::{Pattern, Subject};

/// Which rules and remembered answers apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Every pattern except the catch-all `*`.
    Specific,
    /// Only patterns with one of the shell's operators in them.
    Compound,
    /// Only patterns that spell out `.env`.
    NamingEnv,
    /// Every pattern that does not spell out `.env`, since those files are hidden from the command.
    BesidesEnv,
    /// Only rules that spell out the key, which `"*": "allow"` does not.
    OwnKey,
}

impl Scope {
    fn includes(self, pattern: &str) -> bool {
        match self {
            Self::All | Self::OwnKey => true,
            Self::Specific => !is_catch_all(pattern),
            Self::Compound => pattern.contains(['|', '&', ';', '<', '>']),
            Self::NamingEnv => names_env(pattern),
            Self::BesidesEnv => !names_env(pattern),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub key: &'a str,
    /// The calling tool, where rules under its name hold for this part too.
    pub tool: Option<&'a str>,
    pub subject: &'a Subject,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug)]
pub struct RuleMatch<'a> {
    /// What the last match says, or the preset where there is none.
    pub action: Action,
    pub rule: Option<&'a Rule>,
    /// A later ask or deny rule that might match, depending on what is not known yet.
    pub possible_match: Option<&'a Rule>,
    /// An allow rule that would decide if its project were trusted.
    pub untrusted_allow: Option<&'a Rule>,
}

impl RuleMatch<'_> {
    pub fn reason(&self, of_preset: impl FnOnce() -> String) -> String {
        let reason =
            self.rule.map_or_else(of_preset, |rule| format!("{} matches.", describe_rule(rule)));
        match self.untrusted_allow {
            Some(rule) => format!("{reason} {} waits for the user's trust.", describe_rule(rule)),
            None => reason,
        }
    }

    fn strictness(&self) -> (Action, Option<Action>) {
        (self.action, self.possible_match.map(|rule| rule.action))
    }
}

#[derive(Clone, Debug)]
struct Compiled {
    rule: Rule,
    key: WildMatch,
    pattern: Pattern,
}

impl Compiled {
    fn covers(&self, key: &str, tool: Option<&str>) -> bool {
        self.key.matches(key) || tool.is_some_and(|tool| self.key.matches(tool))
    }
}

#[derive(Clone, Debug)]
pub struct Rules(Vec<Compiled>);

impl Rules {
    pub fn new(config: &PolicyConfig) -> Self {
        let home = config.home.as_deref();
        let compile = |rule: &Rule| Compiled {
            rule: rule.clone(),
            key: WildMatch::new_case_insensitive(&rule.key),
            pattern: match config.outer_folder_of(&rule.source) {
                Some(folder) => Pattern::relative_to(&rule.pattern, folder, home),
                None => Pattern::new(&rule.pattern, &config.root, home),
            },
        };
        Self(config.rules.iter().map(compile).collect())
    }

    /// An untrusted project's rules count only where the result is stricter than without them.
    pub fn decide(&self, query: Query<'_>, preset: Action) -> RuleMatch<'_> {
        let trusted = last_match(self.trusted(), query, preset);
        if self.0.iter().all(|entry| !entry.rule.source.tighten_only) {
            return trusted;
        }
        let all = last_match(self.0.iter(), query, preset);
        if all.strictness() > trusted.strictness() {
            return all;
        }
        let is_held_back = |rule: &&Rule| rule.source.tighten_only && rule.action == Action::Allow;
        RuleMatch { untrusted_allow: all.rule.filter(is_held_back), ..trusted }
    }

    /// Whether an ask or deny rule matches, or might.
    pub fn restrict(&self, query: Query<'_>) -> bool {
        let matched = self.decide(query, Action::Allow);
        matched.action != Action::Allow || matched.possible_match.is_some()
    }

    /// Whether no subject at all could get past the rules for this tool.
    pub fn deny_outright(&self, key: &str, tool: &str) -> bool {
        ends_in_denial(self.trusted(), key, tool) || ends_in_denial(self.0.iter(), key, tool)
    }

    /// Whether a deny rule is written under this very key.
    pub fn deny_some(&self, key: &str) -> bool {
        let mut rules = self.0.iter().map(|entry| &entry.rule);
        rules.any(|rule| rule.action == Action::Deny && rule.key.eq_ignore_ascii_case(key))
    }

    /// The patterns of the trusted allow rules that cover this key.
    pub fn allowed_under<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let allows = |it: &&Compiled| it.rule.action == Action::Allow && it.covers(key, None);
        self.trusted().filter(allows).map(|entry| entry.rule.pattern.as_str())
    }

    /// Wildcards over the names of the `.env` files that a rule keeps shut, whatever the preset says.
    pub fn guarded_env_files(&self) -> Vec<String> {
        let guards = |it: &&Compiled| it.rule.action != Action::Allow && it.covers("read", None);
        let names =
            self.0.iter().filter(guards).filter_map(|it| it.rule.pattern.rsplit('/').next());
        names.filter(|name| names_env(name)).map(str::to_owned).collect()
    }

    fn trusted(&self) -> impl DoubleEndedIterator<Item = &Compiled> {
        self.0.iter().filter(|entry| !entry.rule.source.tighten_only)
    }
}

fn last_match<'a>(
    rules: impl DoubleEndedIterator<Item = &'a Compiled>,
    query: Query<'_>,
    preset: Action,
) -> RuleMatch<'a> {
    let mut possible_match: Option<&Rule> = None;
    for entry in rules.rev() {
        let Compiled { rule, pattern, .. } = entry;
        if !entry.covers(query.key, query.tool) || !query.scope.includes(&rule.pattern) {
            continue;
        }
        if query.scope == Scope::OwnKey && rule.key != query.key {
            continue;
        }
        let tightens = rule.action != Action::Allow;
        if pattern.matches(query.subject)
            || (tightens && pattern.matches_restrictive_spelling(query.subject))
        {
            return RuleMatch {
                action: rule.action,
                rule: Some(rule),
                possible_match,
                untrusted_allow: None,
            };
        }
        let stricter =
            possible_match.is_none_or(|possible_match| rule.action > possible_match.action);
        if tightens && stricter && pattern.might_match(query.subject) {
            possible_match = Some(rule);
        }
    }
    RuleMatch { action: preset, rule: None, possible_match, untrusted_allow: None }
}

fn ends_in_denial<'a>(
    rules: impl DoubleEndedIterator<Item = &'a Compiled>,
    key: &str,
    tool: &str,
) -> bool {
    rules
        .rev()
        .filter(|entry| entry.covers(key, Some(tool)))
        .take_while(|entry| entry.rule.action == Action::Deny)
        .any(|entry| is_catch_all(&entry.rule.pattern))
}

#[derive(Clone, Debug, Default)]
pub struct SavedAnswers(Vec<(Remembered, Pattern)>);

impl SavedAnswers {
    pub fn add(&mut self, answer: Remembered, root: &Path, home: Option<&Path>) {
        if self.0.iter().all(|(known, _)| *known != answer) {
            let pattern = Pattern::new(&answer.pattern, root, home);
            self.0.push((answer, pattern));
        }
    }

    pub fn matching<'a>(&'a self, query: Query<'a>) -> impl Iterator<Item = &'a Remembered> {
        self.0
            .iter()
            .filter(move |(answer, pattern)| {
                answer.key == query.key
                    && query.scope.includes(&answer.pattern)
                    && pattern.matches(query.subject)
            })
            .map(|(answer, _)| answer)
    }

    pub fn under<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let answers = self.0.iter().map(|(answer, _)| answer);
        answers.filter(move |answer| answer.key == key).map(|answer| answer.pattern.as_str())
    }
}

/// Names a rule and its source: The rule `"bash": {"git push *": "deny"}` in /app/porthole.json,
/// line 4,
pub fn describe_rule(rule: &Rule) -> String {
    let Rule { key, pattern, action, source } = rule;
    let written = match pattern.as_str() {
        "*" => format!("`\"{key}\": \"{action}\"`"),
        _ => format!("`\"{key}\": {{\"{pattern}\": \"{action}\"}}`"),
    };
    let agent = source.agent.as_ref().map(|agent| format!(" of the {agent} agent"));
    let place = match (&source.file, source.line) {
        (Some(file), Some(line)) => format!(" in {}, line {line},", file.display()),
        (Some(file), None) => format!(" in {}", file.display()),
        (None, _) => String::new(),
    };
    format!("The rule {written}{}{place}", agent.unwrap_or_default())
}

fn is_catch_all(pattern: &str) -> bool {
    !pattern.is_empty() && pattern.chars().all(|character| character == '*')
}

fn names_env(pattern: &str) -> bool {
    pattern.to_ascii_lowercase().contains(".env")
}
