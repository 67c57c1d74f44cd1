//! The user's own set-up for other agents, and what Claude Code's settings grant.

use porthole_config::imports;
use porthole_protocol::Trust;

use crate::support::*;

const ALL_ON: &str =
    r#"{"import": {"claude": true, "codex": true, "opencode": true, "agents": true}}"#;
const CODEX_CONFIG: &str = r#"model = "gpt"
[mcp_servers.docs]
url = "https://docs.test/mcp"
bearer_token_env_var = "CARGO_PKG_NAME"
startup_timeout_sec = 1.5
"#;
const GRANTS: &str = r#"{"permissions": {"allow": ["Bash(npm test:*)"], "ask": ["Bash(rm:*)"]},
  "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./check"}]}],
    "Notification": [{"hooks": [{"type": "command", "command": "beep"}]}]}}"#;

fn home_with_four_agents() -> World {
    let state = r#"{"history": [], "mcpServers": {"db": {"command": "db", "args": ["-v"]}}}"#;
    let mut world = World::with(&[
        (".claude/CLAUDE.md", "Be brief."),
        (".claude/agents/taster.md", "---\ndescription: Tastes\n---\nSip."),
        (
            ".claude/commands/ship.md",
            "---\narguments: [tea]\nmodel: a/b\n---\nShip $tea for $cash.",
        ),
        (".claude/settings.json", GRANTS),
        (".claude.json", state),
        (".codex/prompts/tidy.md", "Tidy."),
        (".codex/config.toml", CODEX_CONFIG),
        (".agents/skills/brew/SKILL.md", "Steep."),
        ("opencode/opencode.jsonc", r#"{"model": "a/theirs", "variant": "low",}"#),
    ]);
    let folder = |name| Some(world.base.join(name));
    (world.dirs.claude_folder, world.dirs.codex_folder) = (folder(".claude"), folder(".codex"));
    (world.dirs.agents_folder, world.dirs.opencode_folder) =
        (folder(".agents"), folder("opencode"));
    world
}

#[test]
fn set_ups_are_offered_and_only_their_restrictions_hold_until_they_are_chosen() {
    let world = home_with_four_agents();
    // A project cannot choose for the user.
    world.write("shop/porthole.json", ALL_ON);
    let offered = imports::list(&world.dirs).unwrap();
    let offered = offered.iter().map(|it| (it.id.as_str(), it.contents.join(", "), it.is_used));
    let claudes = "1 instruction file, 1 agent, 1 command, 1 MCP server, 1 allow rule, 1 hook";
    let expected = [
        ("opencode", "1 default model"),
        ("claude", claudes),
        ("codex", "1 command, 1 MCP server"),
        ("agents", "1 skill"),
    ];
    assert_eq!(Vec::from_iter(offered), expected.map(|(id, holds)| (id, holds.to_owned(), None)));

    let settings = world.load_trusted();
    assert!(settings.commands.is_empty() && settings.hooks.is_empty());
    assert!(settings.config.mcp.is_empty() && settings.instructions.is_empty());
    assert_eq!(rules(&settings, "build"), ["bash rm * ask?"]);
}

#[test]
fn chosen_set_ups_are_read_below_the_users_own_config() {
    let world = home_with_four_agents();
    let own = r#"{"model": "a/ours", "permission": {"bash": "ask"}, "import""#;
    world.write("home/porthole.json", ALL_ON.replace(r#"{"import""#, own));
    let settings = world.load();

    assert_eq!(settings.config.model.as_ref().unwrap().to_string(), "a/ours");
    assert_eq!(settings.config.variant.as_deref(), Some("low"));
    assert_eq!(settings.instructions[0].text, "Be brief.");
    assert!(settings.agent("taster").is_some() && settings.skill("brew").is_some());
    let bodies = settings.commands.iter().map(|it| it.body.as_str());
    assert_eq!(Vec::from_iter(bodies), ["Tidy.", "Ship $ARGUMENTS[0] for $cash."]);
    assert_eq!(settings.config.mcp["db"].command, ["db", "-v"]);
    assert_eq!(
        rules(&settings, "build"),
        ["bash npm test * allow", "bash * ask", "bash rm * ask?"]
    );
    assert_eq!(settings.hooks[0].command, "./check");
    assert_eq!(settings.warnings.len(), 1, "{:?}", settings.warnings);
    assert!(settings.warnings[0].contains("`Notification` hooks do not run"));
}

#[test]
fn codexs_servers_are_read_however_the_file_was_saved_and_a_broken_one_is_named() {
    let world = home_with_four_agents();
    world.write("home/porthole.json", r#"{"import": {"codex": "yes"}}"#);
    for form in saved_forms(CODEX_CONFIG) {
        world.write(".codex/config.toml", form);
        let server = &world.load().config.mcp["docs"];
        assert_eq!(server.headers["Authorization"], format!("Bearer {}", SET_VARIABLE.1));
        assert_eq!(server.timeout, Some(1500));
    }
    world.write(".codex/config.toml", "\n[oops");
    let warning = world.short(&world.load().warnings[0]);
    assert!(warning.starts_with(".codex/config.toml, line 2"), "{warning}");
}

#[test]
fn a_projects_grants_wait_for_trust_and_a_new_one_leaves_the_rest_trusted() {
    let world = World::with(&[("shop/porthole.json", r#"{"gate": "true"}"#)]);
    let before = world.fingerprint();
    world.write("shop/.claude/settings.local.json", GRANTS);

    let settings = world.try_load(Some(&before)).unwrap();
    assert!(settings.config.gate.is_some() && settings.hooks.is_empty());
    assert_eq!(rules(&settings, "build"), ["bash rm * ask?"]);
    let Trust::Untrusted { settings: waiting, fingerprint } = settings.trust else { panic!() };
    assert_eq!(waiting.len(), 2, "{waiting:?}");

    let settings = world.try_load(Some(&fingerprint)).unwrap();
    assert_eq!(settings.hooks.len(), 1);
    assert_eq!(rules(&settings, "build"), ["bash npm test * allow", "bash rm * ask?"]);

    world.write("shop/.claude/settings.local.json", GRANTS.replace("npm test", "npm ci"));
    let settings = world.try_load(Some(&fingerprint)).unwrap();
    assert_eq!((settings.hooks.len(), rules(&settings, "build").len()), (1, 1));

    world.write("shop/.claude/settings.local.json", GRANTS.replace("./check", "./other"));
    let settings = world.try_load(Some(&fingerprint)).unwrap();
    assert!(settings.config.gate.is_some() && settings.hooks.is_empty());
}

#[test]
fn an_opencode_config_leaves_our_agents_alone_keeps_its_denials_and_is_not_noisy() {
    let world = home_with_four_agents();
    world.write("home/porthole.json", r#"{"model": "a/ours", "import": {"opencode": true}}"#);
    let theirs = r#"{"default_agent": "plugin", "permission": {"bash": {"touch *": "deny"}},
      "agent": {"build": {"model": "b/theirs", "disable": true, "odd": 1}, "plan": {"odd": 1},
        "mine": {"prompt": "{file:gone.txt}", "odd": 1}}}"#;
    world.write("opencode/opencode.jsonc", theirs);
    let settings = world.load();
    let agent = settings.default_agent();
    assert_eq!((agent.name.as_str(), &agent.model), ("build", &None));
    assert_eq!(rules(&settings, "build")[0], "bash touch * deny");
    assert_eq!(settings.warnings.len(), 2, "{:?}", settings.warnings);
}

#[test]
fn a_hooks_own_scripts_are_protected_and_commands_of_one_name_are_both_kept() {
    let command = r#"bash \"$CLAUDE_PROJECT_DIR\"/.claude/guard.sh a.sh ../outside.sh"#;
    let world = World::with(&[
        ("shop/.claude/settings.json", &GRANTS.replace("./check", command)),
        ("shop/.claude/guard.sh", ""),
        ("shop/a.sh", ""),
        ("outside.sh", ""),
        ("shop/.claude/commands/docs/review.md", "Docs."),
        ("shop/.claude/commands/git/review.md", "Git."),
    ]);
    let settings = world.load_trusted();
    let guard = world.base.join("shop/.claude/guard.sh");
    assert!(settings.own_config.contains(&guard));
    assert_eq!(settings.hooks[0].scripts, [guard]);
    assert_eq!(
        Vec::from_iter(settings.commands.iter().map(|it| &it.name)),
        ["review", "git:review"]
    );
}
