use super::*;

fn layout(paths: &[(&str, Exposure)]) -> Layout {
    let paths = paths.iter().map(|(path, exposure)| (path.into(), *exposure)).collect();
    Layout { paths, ..Layout::default() }
}

fn usual_layout() -> Layout {
    layout(&[
        ("/app", Exposure::Writable),
        ("/home", Exposure::Private),
        ("/tmp", Exposure::Writable),
        ("/tmp/launchd/agent", Exposure::Hidden),
    ])
}

fn usual_listeners() -> Listeners {
    let sockets = ["/app/puma.sock", "/tmp/.s.PGSQL.5432", "/tmp/editor.sock", "/var/docker.sock"];
    Listeners { ports: Some([5432].into()), sockets: Some(sockets.map(PathBuf::from).into()) }
}

/// Which of these ports and sockets a command may connect to, by the last rule that matches each.
fn reached(layout: &Layout, listeners: &Listeners) -> Vec<&'static str> {
    let profile = profile(layout, Path::new("/app"), listeners);
    let is_reached = |target: &&str| {
        let matches = |rule: &&str| match rule.split('"').nth(1).unwrap() {
            "*:*" => target.contains(':'),
            "localhost:*" => target.starts_with("localhost:"),
            named => Path::new(target).starts_with(named),
        };
        let rules = profile.lines().filter(|rule| rule.contains(" network-outbound "));
        rules.rev().find(matches).is_some_and(|rule| rule.starts_with("(allow"))
    };
    let targets = "example.com:443 localhost:5432 localhost:40000 /app/puma.sock /home/a.sock \
        /tmp/.s.PGSQL.5432 /tmp/editor.sock /tmp/launchd/agent /tmp/new.sock /var/docker.sock";
    targets.split(' ').filter(is_reached).collect()
}

#[test]
fn without_the_network_a_command_reaches_only_its_own_servers() {
    let (layout, listeners) = (usual_layout(), usual_listeners());
    assert_eq!(
        reached(&layout, &listeners),
        ["localhost:40000", "/app/puma.sock", "/tmp/new.sock"]
    );
    let profile = profile(&layout, Path::new("/app"), &listeners);
    assert!(profile.contains(LISTENING) && !profile.contains("mDNSResponder"));
}

#[test]
fn where_the_listeners_are_unknown_only_the_projects_sockets_are_reached() {
    assert_eq!(reached(&usual_layout(), &Listeners::default()), ["/app/puma.sock"]);
}

#[test]
fn the_network_opens_hosts_and_databases_but_no_other_programs_socket() {
    let layout = Layout { network: true, ..usual_layout() };
    let expected = "example.com:443 localhost:5432 localhost:40000 /app/puma.sock \
        /tmp/.s.PGSQL.5432 /tmp/new.sock";
    assert_eq!(reached(&layout, &usual_listeners()).join(" "), expected);
}

#[test]
fn only_a_command_with_all_credentials_gets_the_key_agent_and_the_keychain() {
    for (key_agents, is_given) in [(None, false), (Some(vec!["/tmp/launchd/agent".into()]), true)] {
        let (layout, listeners) = (Layout { key_agents, ..usual_layout() }, usual_listeners());
        assert_eq!(reached(&layout, &listeners).contains(&"/tmp/launchd/agent"), is_given);
        let profile = profile(&layout, Path::new("/app"), &listeners);
        assert_eq!(profile.contains("SecurityServer"), is_given);
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
    }
}

#[test]
fn narrower_rules_come_after_wider_ones() {
    let paths = [
        ("/app/.git/hooks", Exposure::ReadOnly),
        ("/app/.env", Exposure::Secret),
        ("/keys", Exposure::Hidden),
        ("/app", Exposure::Writable),
    ];
    let layout = Layout { protected: vec!["/app/.git/hooks".into()], ..layout(&paths) };
    let rules = r#"(allow file-read-data file-write* (subpath "/app"))
(deny file-read-data file-write* (subpath "/app/.env"))
(allow file-read-data (subpath "/app/.git/hooks"))
(deny file-write* (subpath "/app/.git/hooks"))
(deny file-read-data file-write* (subpath "/keys"))
(deny file-write-unlink (literal "/app"))
(deny file-write-unlink (literal "/app/.git"))
"#;
    let profile = profile(&layout, Path::new("/app"), &Listeners::default());
    assert!(profile.ends_with(rules), "{profile}");
}

#[test]
fn a_path_cannot_end_its_string() {
    let path = Path::new(r#"/a\") (allow default"#);
    assert_eq!(quoted(path), r#""/a\\\") (allow default""#);
}
