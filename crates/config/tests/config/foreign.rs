//! Files that were written for another agent.

use crate::support::{SET_VARIABLE, World, rules, saved_forms};

#[test]
fn a_bad_file_is_left_out_with_a_warning() {
    let files = [
        (".claude/agents/a.md", "---\nname: a\n"),
        (".claude/agents/a.md", "---\nsteps: many\n---\n"),
        (".opencode/agent/a.md", "---\npermission:\n  edit: never\n---\n"),
        (".claude/agents/a.md/inner.txt", ""),
        (".claude/settings.json", "{\"permissions\": "),
        (".mcp.json", "{\"mcpServers\": "),
    ];
    for (name, content) in files {
        let world = World::with(&[(&format!("shop/{name}"), content)]);
        let settings = world.load();
        assert!(settings.agent("a").is_none(), "{content}");
        let file = name.trim_end_matches("/inner.txt");
        assert!(settings.warnings[0].contains(file), "{:?}", settings.warnings);
    }
}

#[test]
fn a_built_in_agent_whose_file_is_bad_asks_first() {
    let world = World::with(&[("shop/.opencode/agent/build.md", "---\npermission: [\n---\n")]);
    assert_eq!(rules(&world.load(), "build"), ["edit * ask?", "bash * ask?"]);
}

#[test]
fn settings_hold_below_a_comment_and_after_a_description_of_many_lines() {
    let text = "<!-- Ours,\nsince May -->\n---\ndescription: Tastes. Examples:\n\n<example>\n\
                user: \"Is it good?\"\n</example>\npermission:\n  edit: deny\n---\nSip.\n";
    let settings = World::with(&[("shop/.claude/agents/taster.md", text)]).load();
    assert!(settings.agent("taster").unwrap().description.ends_with("good?\"\n</example>"));
    assert_eq!(rules(&settings, "taster"), ["edit * deny?"]);
}

#[test]
fn claude_codes_deny_rules_come_last_however_the_file_was_saved() {
    let text = r#"{"permissions": {
  "allow": ["Bash(rm:*)"],
  "deny": ["Read(./private/**)", "Read(*.pem)", "Edit(/dist)", "Edit(//etc/**)", "WebSearch",
    "Bash(git push:*)", "WebFetch(domain:a.io)", "mcp__shop", "mcp__pay__refund",]
}}
"#;
    let expected = [
        "* * allow",
        "read ./private/** deny",
        "read **/*.pem/* deny",
        "read **/*.pem deny",
        "edit ./dist/* deny",
        "edit ./dist deny",
        "edit /etc/** deny",
        "websearch * deny",
        "bash git push * deny",
        "webfetch *://a.io deny",
        "webfetch *://a.io:* deny",
        "shop_* * deny",
        "pay_refund * deny",
    ];
    let own = r#"{"agent": {"build": {"permission": "allow"}}}"#;
    for form in saved_forms(text) {
        let world = World::with(&[("home/porthole.json", own)]);
        world.write("shop/.claude/settings.local.json", form);
        let settings = world.load();
        assert_eq!(rules(&settings, "build"), expected);
        assert!(settings.own_config.contains(&world.base.join("shop/.claude/settings.local.json")));
    }
}

#[test]
fn the_users_own_deny_rules_hold_and_one_that_is_not_understood_is_named() {
    let text = r#"{"permissions": {"deny": ["Read(~/pay/**)", "Read(oops"]}}"#;
    let mut world = World::with(&[("claude/settings.json", text)]);
    world.dirs.claude_folder = Some(world.base.join("claude"));
    let settings = world.load();
    assert_eq!(rules(&settings, "build"), ["read ~/pay/** deny"]);
    assert!(settings.warnings[0].contains("line 1: This deny rule is not understood"));
}

#[test]
fn the_variables_of_mcp_json_are_filled_in_once_it_is_trusted() {
    let (name, value) = SET_VARIABLE;
    let words =
        format!(r#"["${{{name}}}", "${{env:{name}}}", "${{UNSET_TEA:-sencha}}", "${{1}}"]"#);
    let text = format!(r#"{{"mcpServers": {{"shop": {{"command": "run", "args": {words}}}}}}}"#);
    let world = World::with(&[("shop/.mcp.json", &text)]);
    assert!(world.load().config.mcp.is_empty());
    assert_eq!(
        world.load_trusted().config.mcp["shop"].command,
        ["run", value, value, "sencha", "${1}"]
    );
}

#[test]
fn shared_skills_are_found_and_one_can_be_the_users_alone() {
    let world = World::with(&[
        ("shop/.agents/skills/brew/SKILL.md", "Steep."),
        ("shop/.claude/skills/ship/SKILL.md", "---\ndisable-model-invocation: true\n---\nShip."),
    ]);
    let skills = world.load().skills.into_iter().map(|skill| (skill.name, skill.is_manual));
    assert_eq!(Vec::from_iter(skills), [("brew".to_owned(), false), ("ship".to_owned(), true)]);
}
