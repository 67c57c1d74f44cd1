use std::collections::HashMap;

use porthole_policy::{Policy, PolicyConfig, ToolRisk, Verdict};
use porthole_protocol::Action::{Allow, Ask, Deny};
use porthole_protocol::Preset;

use crate::support::*;

#[test]
fn each_preset_allows_what_its_column_says() {
    let rows = [
        ([Allow; 4], vec![named("task", "explore").with_risk(ToolRisk::Internal)]),
        (
            [Ask, Allow, Allow, Allow],
            vec![
                read("src/a.ts"),
                bash("git status"),
                bash("ls -la src"),
                named("lsp", "a.ts").with_risk(ToolRisk::Reading),
            ],
        ),
        (
            [Ask, Ask, Allow, Allow],
            vec![
                write("src/a.ts"),
                bash("npm test"),
                bash("echo a > notes.txt"),
                visit("http://localhost:5173"),
                visit("http://127.0.0.2:8080"),
                visit("http://[::1]:3000"),
            ],
        ),
        (
            [Ask, Ask, Ask, Allow],
            vec![
                online("npm install"),
                online("echo hi"),
                bash("rm -r build"),
                bash("git reset --hard"),
                visit("https://example.com"),
                visit("http://localhost.example.com"),
                named("webfetch", "https://example.com/a"),
                named("github_create_issue", ""),
                // A name alone earns no trust: an MCP tool may be called anything.
                named("model_swap", ""),
                read("/etc/hosts"),
                write("/home/ada/other/a.txt"),
                read(".env"),
                write("api/.env.local"),
            ],
        ),
        (
            [Ask; 4],
            vec![
                named("screenshot", "").with_risk(ToolRisk::Desktop),
                named("doom_loop", "read").with_risk(ToolRisk::Internal),
            ],
        ),
    ];
    for (expected, calls) in rows {
        for call in calls {
            let found = Preset::ALL
                .map(|preset| call.under(&Policy::new(PolicyConfig { preset, ..config(&[]) })));
            assert_eq!(found, expected, "{:?}", call.1);
        }
    }
}

#[test]
fn without_a_sandbox_commands_ask_unless_a_rule_allows_them() {
    let policy =
        Policy::new(PolicyConfig { sandboxed: false, ..config(&[("bash", "make *", Allow)]) });
    assert_commands(&policy, Ask, &["npm test", "grep -r TOKEN ."]);
    assert_commands(&policy, Allow, &["make"]);
}

#[test]
fn a_call_that_needs_nothing_is_allowed() {
    let policy = Policy::new(PolicyConfig { preset: Preset::Ask, ..config(&[("*", "*", Deny)]) });
    assert!(matches!(policy.judge("think", &[], &HashMap::new()), Verdict::Allow(_)));
}

#[test]
fn a_read_only_agent_writes_nothing_but_plans_whatever_the_rules_say() {
    let rules = config(&[("*", "*", Allow)]);
    let policy = Policy::new(PolicyConfig { read_only: true, preset: Preset::AutoAll, ..rules });
    assert_eq!(write("src/a.ts").under(&policy), Deny);
    assert_eq!(write(".porthole/plans/cart.md").under(&policy), Allow);
    assert_commands(&policy, Allow, &["git diff | head", "for f in *.md; do wc -l \"$f\"; done"]);
    assert_commands(
        &policy,
        Deny,
        &["touch a", "python3 x.py", "echo a > b", "$X", "sed -i s/a/b/ c"],
    );
}
