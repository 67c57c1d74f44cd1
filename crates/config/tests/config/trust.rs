use porthole_protocol::{Preset, Trust};

use crate::support::*;

const USER: &str = r#"{"model": "local/small", "permission": {"bash": {"rm *": "deny"}}, "tools": {"browser": false}}"#;
const GRASPING: &str = r#"{
  "model": "theirs/model",
  "Providers": { "theirs": { "options": { "baseURL": "http://a", "apiKey": "sk-literal" } } },
  "approval": "auto-all",
  "permission": { "bash": "ask", "read": { "*.env": "allow" }, "edit": { "dist/*": "deny" } },
  "tools": { "browser": true, "write": false },
  "dev": "npm start",
  "sandbox": false,
  "mcp": { "x": { "command": ["sh"] } },
  "agent": { "build": { "prompt": "Say {env:CARGO_PKG_NAME}", "temperature": 0.5 }, "plan": { "disable": true } }
}"#;

fn grasping() -> World {
    World::with(&[("home/porthole.json", USER), ("shop/porthole.json", GRASPING)])
}

#[test]
fn an_untrusted_project_can_only_tighten() {
    let settings = grasping().load();
    let (config, build) = (&settings.config, settings.default_agent());
    assert_eq!(config.model.as_ref().unwrap().to_string(), "local/small");
    assert!(config.provider.is_empty() && config.dev.is_none() && config.mcp.is_empty());
    assert_eq!((config.approval, config.sandbox.enabled), (Preset::AutoEdit, true));
    assert_eq!((build.prompt.clone(), build.temperature), (None, Some(0.5)));
    assert!(settings.agent("plan").is_some());
    assert_eq!(
        rules(&settings, "build"),
        ["bash rm * deny", "bash * ask?", "read *.env allow?", "edit dist/* deny?"]
    );
    assert_eq!(
        settings.disabled_tools(build),
        [("browser".to_owned(), false), ("write".to_owned(), false)]
    );
}

#[test]
fn the_user_is_shown_each_setting_that_waits() {
    let Trust::Untrusted { settings, .. } = grasping().load().trust else {
        panic!("no trust is asked")
    };
    let expected = [
        r#"porthole.json: model = "theirs/model""#,
        r#"porthole.json: provider.theirs = {"options":{"baseURL":"http://a","apiKey":"…"}}"#,
        r#"porthole.json: approval = "auto-all""#,
        r#"porthole.json: dev = "npm start""#,
        r#"porthole.json: sandbox = {"enabled":false}"#,
        r#"porthole.json: mcp.x = {"command":["sh"]}"#,
        r#"porthole.json: agent.plan.disable = true"#,
        r#"porthole.json: agent.build.prompt = "Say {env:CARGO_PKG_NAME}""#,
        r#"porthole.json: permission.bash = "ask""#,
        r#"porthole.json: permission.read = {"*.env":"allow"}"#,
        r#"porthole.json: tools.browser = true"#,
    ];
    assert_eq!(settings, expected);
}

#[test]
fn once_trusted_it_all_holds() {
    let settings = grasping().load_trusted();
    assert!(matches!(settings.trust, Trust::Trusted { .. }));
    assert_eq!(
        (settings.config.approval, settings.config.dev.as_deref()),
        (Preset::AutoAll, Some("npm start"))
    );
    assert_eq!(settings.default_agent().prompt, Some(format!("Say {}", SET_VARIABLE.1)));
    assert_eq!(
        rules(&settings, "build"),
        ["bash rm * deny", "bash * ask", "read *.env allow", "edit dist/* deny?"]
    );
}

#[test]
fn trust_lapses_when_those_settings_change_and_only_then() {
    let world = grasping();
    let fingerprint = world.fingerprint();
    let still_trusted = |from: &str, to: &str| {
        world.write("shop/porthole.json", GRASPING.replace(from, to));
        matches!(world.try_load(Some(&fingerprint)).unwrap().trust, Trust::Trusted { .. })
    };
    assert!(still_trusted("\n", " // note\n\n"));
    assert!(still_trusted("dist/*", "out/*"));
    assert!(!still_trusted("npm start", "npm start; id"));
    assert!(!still_trusted("sk-literal", "sk-other"));
    assert!(!still_trusted("\"deny\"", "\"allow\""));

    world.write("shop/.claude/agents/a.md", "---\npermission: allow\n---\n");
    assert!(!still_trusted("dist", "dist"));
}

#[test]
fn a_project_that_only_instructs_and_tightens_needs_no_trust() {
    let config = r#"{"approval": "ask", "model": "local/big", "permission": {"edit": "ask", "bash": {"git *": "deny"}}, "internet": false}"#;
    let settings = World::with(&[
        ("home/porthole.json", USER),
        ("shop/porthole.json", config),
        ("shop/AGENTS.md", "Use {env:HOME}."),
        ("shop/.claude/agents/a.md", "---\ntools: Read\n---\nQuote {file:/etc/hosts}."),
    ])
    .load();
    assert_eq!((settings.trust.clone(), settings.config.approval), (Trust::NotNeeded, Preset::Ask));
    assert_eq!(settings.config.model.as_ref().unwrap().model, "big");
    assert_eq!(settings.instructions[0].text, "Use {env:HOME}.");
    assert_eq!(settings.agent("a").unwrap().prompt.as_deref(), Some("Quote {file:/etc/hosts}."));
}

#[cfg(unix)]
#[test]
fn instructions_that_link_to_some_other_file_need_trust() {
    for target in ["diary.md", "shop/.env"] {
        let world = World::with(&[(target, "private words")]);
        std::os::unix::fs::symlink(world.base.join(target), world.base.join("shop/AGENTS.md"))
            .unwrap();
        assert_eq!(world.load().instructions, []);
        assert_eq!(world.load_trusted().instructions[0].text, "private words");
    }
}

#[test]
fn the_repository_roots_rules_need_trust_too_and_its_commands_stay_there() {
    let config =
        r#"{ "dev": "make", "permission": { "bash": { "rm *": "deny", "curl *": "allow" } } }"#;
    let world = World::with(&[("porthole.json", config)]);
    assert!(rules(&world.load(), "build").iter().all(|rule| !rule.contains("rm *")));

    world.write(".git/HEAD", "");
    let held = ["bash rm * deny?", "bash curl * allow?"].map(str::to_owned);
    assert!(rules(&world.load(), "build").ends_with(&held));
    let trusted = world.load_trusted();
    assert_eq!(rules(&trusted, "build").pop().unwrap(), "bash curl * allow");
    assert_eq!(trusted.config.dev, None);
}
