use std::collections::HashMap;

use porthole_policy::{Policy, PolicyConfig, Verdict};
use porthole_protocol::Action::{Allow, Ask, Deny};
use porthole_protocol::{Access, Action, Remembered};

use crate::support::*;

#[test]
fn the_last_match_wins_and_not_the_most_specific() {
    let policy = policy(&[
        ("edit", "*", Deny),
        ("edit", "docs/b.md", Allow),
        ("edit", "*.md", Deny),
        ("edit", "?.txt", Allow),
    ]);
    let actions = ["docs/b.md", "b.txt", "bb.txt"].map(|file| write(file).under(&policy));
    assert_eq!(actions, [Deny, Allow, Deny]);
}

#[test]
fn a_trailing_star_also_matches_no_arguments_but_not_a_longer_name() {
    let policy = policy(&[("bash", "*", Ask), ("bash", "git status *", Allow)]);
    assert_commands(&policy, Allow, &["git status", "git  status -s"]);
    assert_commands(&policy, Ask, &["git statusx", "git"]);
}

#[test]
fn a_key_can_be_a_tool_or_a_wildcard_over_tools() {
    let policy =
        policy(&[("github_*", "*", Allow), ("github_delete*", "*", Deny), ("write", "*", Ask)]);
    assert_eq!(named("github_list", "").under(&policy), Allow);
    assert_eq!(named("github_delete_repo", "").under(&policy), Deny);
    assert_eq!(write("a").under(&policy), Ask);
    assert_eq!(Call("edit".into(), write("a").1).under(&policy), Allow);
}

#[test]
fn allowing_a_tool_opens_nothing_that_has_a_key_of_its_own() {
    let policy = policy(&[("read", "keys/*", Deny), ("edit", "*", Allow), ("grep", "*", Allow)]);
    assert_eq!(Call("edit".into(), read("keys/a").1).under(&policy), Deny);
    assert_eq!(write("/srv/a").under(&policy), Ask);
    assert_eq!(Call("grep".into(), named("doom_loop", "grep").1).under(&policy), Ask);
}

#[test]
fn the_strictest_answer_over_all_accesses_wins() {
    let policy = policy(&[("edit", "b", Deny)]);
    let accesses = [write("a").1, write(".env").1, write("b").1];
    let explanation = policy.explain("apply_patch", &accesses, &HashMap::new());
    assert_eq!((explanation.action, explanation.findings[0].subject.as_str()), (Deny, "b"));
}

#[test]
fn a_site_may_be_written_as_an_origin_or_a_host() {
    let policy = policy(&[
        ("browser", "https://docs.rs/*", Allow),
        ("browser", "*.example.com", Allow),
        ("browser", "http://127.0.0.2*", Deny),
    ]);
    let origins = [
        "https://docs.rs",
        "https://a.example.com",
        "https://example.com.evil.io",
        "http://127.0.0.2:81",
        "file://",
    ];
    let verdicts = origins.map(|origin| visit(origin).under(&policy));
    assert_eq!(verdicts, [Allow, Allow, Ask, Deny, Allow]);
}

fn with_untrusted(user: &[(&str, &str, Action)], project: &[(&str, &str, Action)]) -> Policy {
    let mut all = config(user);
    for mut rule in config(project).rules {
        rule.source.tighten_only = true;
        all.rules.push(rule);
    }
    Policy::new(all)
}

#[test]
fn an_untrusted_project_tightens_and_never_loosens() {
    let policy = with_untrusted(
        &[("bash", "touch *", Deny), ("webfetch", "*", Deny)],
        &[
            ("bash", "*", Allow),
            ("bash", "make *", Ask),
            ("webfetch", "*", Ask),
            ("edit", "*", Deny),
            ("edit", "docs/*", Allow),
        ],
    );
    assert_commands(&policy, Deny, &["touch a"]);
    assert_commands(&policy, Ask, &["make", "rm -r a"]);
    assert!(!bash("npm test").grant(&policy).network);
    assert!(bash("rm -r a").question(&policy).reason.ends_with("waits for the user's trust."));
    assert!(!policy.offers("webfetch", "webfetch"));
    assert_eq!([write("a").under(&policy), write("docs/a").under(&policy)], [Deny, Allow]);
}

#[test]
fn a_tool_is_offered_unless_it_is_off_or_denied_outright() {
    let rules = config(&[
        ("edit", "*", Deny),
        ("bash", "*", Deny),
        ("bash", "ls *", Allow),
        ("read", "*.pem", Deny),
    ]);
    let disabled_tools = vec![("web*".to_owned(), false), ("websearch".to_owned(), true)];
    let policy = Policy::new(PolicyConfig { disabled_tools, ..rules });
    let tools = [
        ("write", "edit"),
        ("bash", "bash"),
        ("read", "read"),
        ("webfetch", "webfetch"),
        ("websearch", "websearch"),
    ];
    assert_eq!(tools.map(|(tool, key)| policy.offers(tool, key)), [false, true, true, false, true]);
    assert_eq!(named("webfetch", "https://a.io").under(&policy), Deny);
}

#[test]
fn always_turns_ask_into_allow_and_leaves_a_deny_alone() {
    let mut policy = policy(&[("bash", "*", Ask), ("bash", "git commit --amend *", Deny)]);
    bash("git commit -m 'Fix the cart'").always(&mut policy);
    assert_commands(&policy, Allow, &["git commit -am Other"]);
    assert_commands(&policy, Ask, &["git push", "git commit $FLAGS"]);
    assert_commands(&policy, Deny, &["git commit --amend"]);
}

#[test]
fn always_saves_no_more_than_the_person_would_expect() {
    let policy = policy(&[("bash", "*", Ask), ("edit", "*", Ask)]);
    let saved = |call: Call| -> Vec<String> {
        let always = call.question(&policy).always;
        always.into_iter().map(|Remembered { key, pattern }| format!("{key}: {pattern}")).collect()
    };
    assert_eq!(saved(bash("npm run build -- --watch")), ["sandboxed_bash: npm run build *"]);
    assert_eq!(
        saved(bash("timeout 9 python3 -c 'print(1)'")),
        ["sandboxed_bash: python3 -c print(1)"]
    );
    assert_eq!(saved(bash("rm -r build/*")), ["sandboxed_bash: rm -r build/?"]);
    assert_eq!(saved(write("src/cart/total.ts")), ["edit: src/cart/*"]);
    assert_eq!(saved(read("/home/ada/.netrc")), ["external_directory: /home/ada/.netrc"]);
    assert_eq!(saved(read("/srv/lib/a.ts")), ["external_directory: /srv/lib/*"]);
    assert_eq!(saved(visit("https://example.com")), ["browser: https://example.com"]);
}

#[test]
fn always_for_a_harmless_command_does_not_cover_its_destructive_kin() {
    let mut policy = policy(&[]);
    online("git push origin main").always(&mut policy);
    assert_eq!(online("git push origin next").under(&policy), Allow);
    assert_eq!(online("git push --force").under(&policy), Ask);
}

#[test]
fn some_questions_are_asked_whatever_was_allowed_or_remembered() {
    let mut policy = policy(&[("*", "*", Allow)]);
    for key in ["bash", "edit"] {
        policy.remember(Remembered { key: key.to_owned(), pattern: "*".to_owned() });
    }
    for call in [bash_with("ls", false, true), write("porthole.json")] {
        assert_eq!(call.question(&policy).always, []);
    }
}

#[test]
fn a_refusal_names_the_part_the_rule_and_its_place() {
    let Verdict::Deny(refusal) =
        bash("cd x && touch y").verdict(&policy(&[("bash", "touch *", Deny)]))
    else {
        panic!("not denied");
    };
    assert_eq!(
        refusal.to_string(),
        "Denied: bash `touch y`. The rule `\"bash\": {\"touch *\": \"deny\"}` in \
         /home/ada/.config/porthole/porthole.json, line 7, matches. Do not try to get the same \
         effect another way. Go on without it, or tell the user what you need."
    );
}

#[test]
fn a_workdir_outside_the_project_asks() {
    let command = "make".to_owned();
    let access =
        Access::Command { command, workdir: "/srv".into(), network: false, unsandboxed: false };
    assert_eq!(Call("bash".into(), access).under(&policy(&[])), Ask);
}
