use std::collections::HashMap;
use std::path::{Path, PathBuf};

use porthole_policy::{Caller, EDIT_KEY, Grant, Policy, PolicyConfig, Question, ToolRisk, Verdict};
use porthole_protocol::{Access, Action, Explanation, Layer, Rule, RuleSource};

pub const ROOT: &str = "/home/ada/shop";

pub fn rule(key: &str, pattern: &str, action: Action) -> Rule {
    let source = RuleSource {
        layer: Layer::User,
        file: Some("/home/ada/.config/porthole/porthole.json".into()),
        line: Some(7),
        agent: None,
        tighten_only: false,
    };
    Rule { key: key.to_owned(), pattern: pattern.to_owned(), action, source }
}

pub fn config(rules: &[(&str, &str, Action)]) -> PolicyConfig {
    PolicyConfig {
        root: ROOT.into(),
        project: ROOT.into(),
        home: Some("/home/ada".into()),
        rules: rules.iter().map(|(key, pattern, action)| rule(key, pattern, *action)).collect(),
        sandboxed: true,
        own_config: vec!["/home/ada/.config/porthole/porthole.json".into()],
        private: vec!["/home/ada/.local/share/porthole".into()],
        open_folders: vec!["/home/ada/.local/share/porthole/outputs".into()],
        temp_folders: vec!["/tmp".into()],
        ..PolicyConfig::default()
    }
}

pub fn policy(rules: &[(&str, &str, Action)]) -> Policy {
    Policy::new(config(rules))
}

pub fn path(path: &str) -> PathBuf {
    Path::new(ROOT).join(path)
}

/// A tool and what it needs.
pub struct Call(pub Caller<'static>, pub Access);

pub fn read(file: &str) -> Call {
    Call("read".into(), Access::Read { key: "read", path: path(file) })
}

pub fn write(file: &str) -> Call {
    Call(Caller { key: EDIT_KEY, .."write".into() }, Access::Write { path: path(file) })
}

pub fn bash(command: &str) -> Call {
    bash_with(command, false, false)
}

pub fn online(command: &str) -> Call {
    bash_with(command, true, false)
}

pub fn bash_with(command: &str, network: bool, unsandboxed: bool) -> Call {
    let command = command.to_owned();
    Call("bash".into(), Access::Command { command, workdir: ROOT.into(), network, unsandboxed })
}

pub fn visit(origin: &str) -> Call {
    Call("browser".into(), Access::Origin { origin: origin.to_owned() })
}

pub fn named(key: &'static str, subject: &str) -> Call {
    Call(key.into(), Access::Named { key: key.to_owned(), subject: subject.to_owned() })
}

impl Call {
    pub fn with_risk(self, risk: ToolRisk) -> Self {
        Self(Caller { risk, ..self.0 }, self.1)
    }

    pub fn verdict(&self, policy: &Policy) -> Verdict {
        policy.judge(self.0, std::slice::from_ref(&self.1), &HashMap::new())
    }

    pub fn explain(&self, policy: &Policy) -> Explanation {
        policy.explain(self.0, std::slice::from_ref(&self.1), &HashMap::new())
    }

    pub fn under(&self, policy: &Policy) -> Action {
        match self.verdict(policy) {
            Verdict::Allow(_) => Action::Allow,
            Verdict::Ask(_) => Action::Ask,
            Verdict::Deny(_) => Action::Deny,
        }
    }

    #[track_caller]
    pub fn grant(&self, policy: &Policy) -> Grant {
        match self.verdict(policy) {
            Verdict::Allow(grant) => grant,
            other => panic!("{:?} was not allowed: {other:?}", self.1),
        }
    }

    #[track_caller]
    pub fn question(&self, policy: &Policy) -> Question {
        match self.verdict(policy) {
            Verdict::Ask(question) => question,
            other => panic!("{:?} did not ask: {other:?}", self.1),
        }
    }

    /// Answers its question with "Always".
    #[track_caller]
    pub fn always(&self, policy: &mut Policy) {
        for answer in self.question(policy).always {
            policy.remember(answer);
        }
    }
}

/// Reports every command that is judged otherwise, not just the first.
#[track_caller]
pub fn assert_commands(policy: &Policy, expected: Action, commands: &[&str]) {
    let wrong: Vec<String> = commands
        .iter()
        .map(|command| (command, bash(command).explain(policy)))
        .filter(|(_, explanation)| explanation.action != expected)
        .map(|(command, it)| format!("{command:?}: {} ({})", it.action, it.findings[0].reason))
        .collect();
    assert!(wrong.is_empty(), "expected {expected}:\n{}", wrong.join("\n"));
}
