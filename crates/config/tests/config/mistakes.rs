use crate::support::*;

fn error(name: &str, content: &str) -> String {
    let world = World::with(&[(name, content)]);
    world.short(&world.try_load(None).unwrap_err().to_string())
}

#[test]
fn services_that_cannot_start_as_written_are_mistakes() {
    for (api, expected) in [
        (r#""command": "b", "after": "wbe""#, "comes after `wbe`, which is none of web, api"),
        (r#""command": "b", "port": 80"#, "has the port 80, as `web` does"),
        (r#""command": "b", "cwd": "/srv""#, "has an absolute `cwd`"),
        (r#""command": "b", "after": ["web"]"#, "waits for itself: web after api after web"),
        (r#""port": 81"#, "has no `command`"),
    ] {
        let web = r#""web": {"command": "a", "port": 80, "after": ["api"]}"#;
        let config = format!("{{\"services\": {{\n{web}, \"api\": {{{api}}}}}}}");
        let message = error("home/porthole.json", &config);
        assert!(message.contains("line 2: The service") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_mistake_names_the_file_the_line_and_the_remedy() {
    let cases = [
        ("{\n\"model\": \"a/b\",\n\"dev\" \"x\"\n}", "line 3: This is not valid JSON"),
        ("[]", "line 1: The file must hold one object."),
        (
            "{\n\"approval\": \"yolo\"}",
            r#"line 2: `approval` must be one of "ask", "auto-read", "auto-edit", "auto-all"."#,
        ),
        (
            "{\n\n\"model\": \"coder\"}",
            "line 3: \"coder\" does not name a model. Write it as provider/model",
        ),
        (
            "{\"agent\": {\"a\": {\n\"steps\": \"1,000\"}}}",
            "line 2: `agent.a.steps` must be a whole number of at least 1",
        ),
        ("{\"tools\": {\n\"bash\": \"never\"}}", "line 2: `tools.bash` must be true or false."),
        ("{\"provider\":\n[]}", "line 2: `provider` must be an object"),
        (
            "{\"permission\": {\"bash\": {\n\"rm *\": \"forbid\"}}}",
            "line 2: \"forbid\" is no permission. Write \"allow\", \"ask\" or \"deny\"",
        ),
        ("{\"permission\": {\n\"bash\": false}}", "line 2: false is no permission."),
        (
            "{\"permissions\": {\n\"deny\": [\"Bash(rm)\"]}}",
            "line 2: [\"Bash(rm)\"] is no permission.",
        ),
        (
            "{\"permissions\": [\n{\"action\": \"shell\", \"resources\": \"a\", \"effect\": \"allow\"}]}",
            "line 2: This permission rule is not understood.",
        ),
    ];
    for (content, expected) in cases {
        for file in ["home/porthole.json", "shop/tfcode.json"] {
            let message = error(file, content);
            assert!(message.starts_with(&format!("{file}, {expected}")), "{message}");
        }
    }
}

#[test]
fn what_a_config_points_to_must_exist() {
    assert_eq!(
        error("home/porthole.json", "{\n\"dev\": \"{file:gone.txt}\"}"),
        "home/porthole.json, line 2: home/gone.txt does not exist. Create it, or correct the path."
    );
    let message = error("home/porthole.json", "{\n\"default_agent\": \"biuld\"}");
    assert!(
        message.starts_with(
            "home/porthole.json, line 2: There is no agent `biuld`. Choose from build"
        ),
        "{message}"
    );
}

#[test]
fn a_broken_agent_file_is_an_error_since_it_may_hold_rules() {
    let cases = [
        ("---\nmode: primary\n", "line 1: The settings that start here never end."),
        (
            "---\nmode: primary\npermission:\n  bash: never\n---\n",
            "line 4: \"never\" is no permission.",
        ),
        ("---\nmode: primary\ntools: [a\n---\n", "line 3: This is not valid YAML"),
    ];
    for (content, expected) in cases {
        let message = error("shop/.porthole/agent/a.md", content);
        assert!(
            message.starts_with(&format!("shop/.porthole/agent/a.md, {expected}")),
            "{message}"
        );
    }
}

#[test]
fn what_is_too_large_too_deep_or_no_file_is_refused() {
    assert_eq!(
        error("shop/porthole.json", &" ".repeat(2_000_000)),
        "shop/porthole.json: It is larger than 1 MB. Make it smaller."
    );
    let deep = format!("{{\"mcp\": {}1{}}}", "[".repeat(100), "]".repeat(100));
    assert!(error("shop/porthole.json", &deep).contains("nested more than 32 levels"));
    assert_eq!(
        error("shop/porthole.json/a", ""),
        "shop/porthole.json: It is not a regular file. Move it away."
    );
}

#[test]
fn what_can_be_passed_over_is_a_warning() {
    let config = "{\n\"modle\": \"a/b\",\n\"handoff\": {\"to\": \"{env:A}\"},\n\"permission\": {\"bahs\": \"deny\"},\n\"dev\": \"{env:PORTHOLE_NEVER_SET}\"}";
    let world =
        World::with(&[("home/porthole.json", config), ("shop/porthole.json", "// nothing yet")]);
    let settings = world.load();
    let warnings: Vec<String> = settings.warnings.iter().map(|it| world.short(it)).collect();
    let expected = [
        "home/porthole.json, line 2: `modle` is no setting, and is ignored. Did you mean `model`?",
        "home/porthole.json, line 3: `handoff` belongs to TF Code. It is kept, and does nothing here.",
        "home/porthole.json, line 5: The variable PORTHOLE_NEVER_SET is not set. Set it before Porthole starts.",
        "home/porthole.json, line 4: No built-in tool has the permission `bahs`. Did you mean `bash`?",
    ];
    assert_eq!(warnings, expected);
    assert_eq!(
        (settings.config.dev, settings.config.other.handoff),
        (None, Some(serde_json::json!({ "to": "{env:A}" })))
    );
}
