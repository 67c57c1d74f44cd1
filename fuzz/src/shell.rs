//! The input is a command line. It is only judged, and never run.

use std::collections::HashMap;
use std::sync::LazyLock;

use porthole_policy::{Policy, PolicyConfig};
use porthole_protocol::{Access, Action, Layer, Rule, RuleSource};

const ROOT: &str = "/home/user/shop";

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let source =
        RuleSource { layer: Layer::User, file: None, line: None, agent: None, tighten_only: false };
    let rule = Rule { key: "bash".into(), pattern: "touch *".into(), action: Action::Deny, source };
    let home = Some("/home/user".into());
    Policy::new(PolicyConfig {
        root: ROOT.into(),
        home,
        rules: vec![rule],
        sandboxed: true,
        ..PolicyConfig::default()
    })
});

pub fn check(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    judge(line.to_string());
    let after_a_denied_one = format!("touch a\n{line}");
    assert_ne!(judge(after_a_denied_one), Action::Allow, "{line:?} hid the line before it");
}

fn judge(command: String) -> Action {
    let access =
        Access::Command { command, workdir: ROOT.into(), network: false, unsandboxed: false };
    let explanation = POLICY.explain("bash", &[access], &HashMap::new());
    assert!(explanation.findings.iter().all(|finding| !finding.reason.is_empty()));
    explanation.action
}
