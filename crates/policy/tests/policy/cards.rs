use porthole_policy::{CARD_DECISION, CARD_RUN, Policy, PolicyConfig};
use porthole_protocol::Action::{Allow, Ask, Deny};
use porthole_protocol::{CardScope, Preset};

use crate::support::*;

/// Under rules that allow everything, so that only the scope can say no.
fn scoped(files: &[&str], read_only: &[&str]) -> Policy {
    let [files, read_only] =
        [files, read_only].map(|paths| paths.iter().map(ToString::to_string).collect());
    let scope = CardScope { files, read_only, context: Vec::new() };
    Policy::new(PolicyConfig { scope, preset: Preset::AutoAll, ..config(&[("*", "*", Allow)]) })
}

#[test]
fn a_card_edits_only_its_files_however_the_folder_is_spelled() {
    for folder in ["src", "src/", "./src", "src/*", "src/**", " src "] {
        let policy = scoped(&[folder, "*.md"], &[]);
        let files = ["src/deep/a.rs", "docs/a.md", "srcs/a.rs", "src/../a.rs", "/opt/a.rs"];
        let actions = files.map(|file| write(file).under(&policy));
        assert_eq!(actions, [Allow, Allow, Deny, Deny, Deny], "{folder}");
        assert_eq!(read("other.rs").under(&policy), Allow);
    }
}

#[test]
fn commands_are_held_to_the_scope() {
    let policy = scoped(&["src"], &["src/generated"]);
    let within = ["echo x > src/a", "cp Cargo.toml src/a", "echo x > /tmp/a", "cargo build"];
    assert_commands(&policy, Allow, &within);
    assert_commands(&policy, Deny, &["echo x > a", "rm a", "cd src && touch generated/a"]);
    assert_commands(&policy, Ask, &["rm -r src", "rm src/gen*", "echo x > $FILE"]);
}

#[test]
fn read_only_beats_files_and_reaches_the_sandbox() {
    let policy = scoped(&["*"], &["tests/**", "*.lock"]);
    let actions =
        ["a.rs", "tests/a.rs", "Tests/a.rs", "ui/x.lock"].map(|f| write(f).under(&policy));
    assert_eq!(actions, [Allow, Deny, Deny, Deny]);
    assert!(bash("make").grant(&policy).protected.contains(&path("tests")));
}

#[test]
fn a_scope_loosens_nothing() {
    let scope = CardScope { files: vec!["src".to_owned()], ..CardScope::default() };
    let policy = Policy::new(PolicyConfig { scope, ..config(&[("edit", "src/a", Deny)]) });
    assert_eq!(write("src/a").under(&policy), Deny);
    assert_eq!(write("src/.env").under(&policy), Ask);
}

#[test]
fn an_agent_starts_no_card_with_more_rights_than_its_own_unasked() {
    let run = Call("kanban".into(), named(CARD_RUN, "#1").1);
    assert_eq!(run.under(&policy(&[("kanban", "*", Allow)])), Ask);
    assert_eq!(run.under(&policy(&[(CARD_RUN, "*", Allow)])), Allow);
    assert_eq!(run.under(&scoped(&[], &[])), Allow);
    assert_eq!(run.under(&scoped(&["src"], &[])), Ask);
}

#[test]
fn no_rule_takes_a_decision_from_the_person() {
    assert_eq!(named(CARD_DECISION, "merge #1").question(&scoped(&[], &[])).always, []);
}
