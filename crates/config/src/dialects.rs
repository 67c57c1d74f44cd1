//! Turns the spellings of opencode, TF Code and Claude Code into ours.

use std::sync::LazyLock;

use porthole_protocol::ModelRef;
use regex::{Captures, Regex};

use crate::error::Diagnostic;
use crate::node::{Kind, Node};
use crate::tool_names;

/// Aliases for keys. An alias applies in any object that has the second name and not the first.
pub const ALIASES: &[(&str, &str)] = &[
    ("permissions", "permission"),
    ("providers", "provider"),
    ("agents", "agent"),
    ("commands", "command"),
    ("plugins", "plugin"),
    ("loops_settings", "loops"),
    ("settings", "options"),
    ("modelID", "id"),
    ("capabilities", "modalities"),
    ("system", "prompt"),
    ("disabled", "disable"),
    ("maxSteps", "steps"),
    ("maxTurns", "steps"),
    ("effort", "reasoningEffort"),
];

/// Keys that only change how another program looks, and are passed over without a warning.
pub const IGNORED_KEYS: &[&str] = &["theme", "keybinds", "tui", "autoupdate"];

pub fn config(root: &mut Node) {
    for (key, node) in root.entries_mut() {
        match key.to_ascii_lowercase().as_str() {
            "provider" | "providers" => {
                node.entries_mut().iter_mut().for_each(|(_, it)| provider(it));
            }
            "agent" | "agents" => node.entries_mut().iter_mut().for_each(|(_, it)| tool_lists(it)),
            "mcp" => hoist_servers(node),
            "sandbox" if matches!(node.kind, Kind::Scalar(_)) => {
                *node = node.clone().under("enabled")
            }
            "services" => node.entries_mut().iter_mut().for_each(|(_, it)| service(it)),
            "dev" | "gate" => {
                if let Some(command) = node.take("command") {
                    *node = command;
                }
            }
            _ => {}
        }
    }
}

fn service(node: &mut Node) {
    if node.as_str().is_some() {
        *node = node.clone().under("command");
    }
}

fn provider(node: &mut Node) {
    if let Some(package) = node.take("npm").or_else(|| node.take("package")) {
        let name = package.as_str().and_then(|name| name.rsplit('/').next());
        let protocol = match name {
            Some("anthropic" | "anthropic-compatible") => Some("anthropic"),
            Some("openai" | "responses") => Some("openai-responses"),
            Some("openai-compatible" | "chat") => Some("openai-chat"),
            _ => None,
        };
        if let Some(protocol) = protocol {
            node.set_default("protocol", Node::scalar(package.line, protocol));
        }
    }
    for (written, option) in
        [("api", "baseURL"), ("baseURL", "baseURL"), ("apiKey", "apiKey"), ("headers", "headers")]
    {
        if let Some(value) = node.take(written) {
            node.set_default("options", value.under(option));
        }
    }
}

/// opencode 2 has the servers one level down, unless `servers` is itself a server's name.
fn hoist_servers(mcp: &mut Node) {
    let is_server = |node: &Node| node.all("type").any(|kind| kind.as_str().is_some());
    if mcp.all("servers").any(is_server) {
        return;
    }
    for (name, server) in mcp.take("servers").iter().flat_map(Node::entries) {
        mcp.set(name, server.clone());
    }
}

/// `.mcp.json`, as the `mcp` section of a config.
pub fn mcp_file(mut root: Node) -> Node {
    let servers = root.take("mcpServers").or_else(|| root.take("servers"));
    let mut servers = servers.unwrap_or(root);
    for (_, server) in servers.entries_mut() {
        shell_variables(server);
        let line = server.line;
        let program = server.take("command");
        server.take("type");
        server.set_default(
            "type",
            Node::scalar(line, if program.is_some() { "local" } else { "remote" }),
        );
        if let Some(program) = program {
            let mut words = vec![program];
            if let Some(Node { kind: Kind::List(arguments), .. }) = server.take("args") {
                words.extend(arguments);
            }
            server.set("command", Node { line, kind: Kind::List(words) });
        }
        if let Some(environment) = server.take("env") {
            server.set("environment", environment);
        }
    }
    servers.under("mcp")
}

/// Claude Code writes `${NAME}` and `${NAME:-default}`, and VS Code `${env:NAME}`.
fn shell_variables(node: &mut Node) {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{(?:env:)?([A-Za-z_]\w*)(:-[^{}]*)?\}").expect("it is valid")
    });
    let as_ours = |found: &Captures<'_>| match &found[1] {
        // A server starts in the project's folder.
        "CLAUDE_PROJECT_DIR" | "workspaceFolder" => ".".to_owned(),
        name => format!("{{env:{name}{}}}", found.get(2).map_or("", |default| default.as_str())),
    };
    match &mut node.kind {
        Kind::Scalar(value) => {
            if let Some(text) = value.as_str() {
                *value = VARIABLE.replace_all(text, as_ours).into();
            }
        }
        Kind::List(items) => items.iter_mut().for_each(shell_variables),
        Kind::Map(entries) => entries.iter_mut().for_each(|(_, it)| shell_variables(it)),
    }
}

/// Claude Code names a model by a nickname, which says nothing about a provider.
pub fn model_nickname(agent: &mut Node, warnings: &mut Vec<Diagnostic>) {
    let Some(model) = agent.take("model") else { return };
    match model.as_str() {
        Some("inherit") => {}
        Some(name) if name.parse::<ModelRef>().is_err() => {
            let message = format!(
                "`{name}` names no provider, so the chat's model is used. To give this file one \
                 of its own, write provider/model."
            );
            warnings.push(Diagnostic::new(model.line, message));
        }
        _ => agent.set("model", model),
    }
}

/// Claude Code lists the tools that an agent has (`tools: Read, Grep`), or those it has not.
fn tool_lists(agent: &mut Node) {
    let switches = |list: &Node, on: bool| -> Vec<(String, Node)> {
        listed_tools(list).into_iter().map(|name| (name, Node::scalar(list.line, on))).collect()
    };
    for (key, node) in agent.entries_mut() {
        let is_list = node.as_str().is_some() || matches!(node.kind, Kind::List(_));
        if key.eq_ignore_ascii_case("tools") && is_list {
            let mut only = vec![("*".to_owned(), Node::scalar(node.line, false))];
            only.extend(switches(node, true));
            node.kind = Kind::Map(only);
        }
    }
    if let Some(list) = agent.take("disallowedTools") {
        agent.set("tools", Node::map(list.line, switches(&list, false)));
    }
}

fn listed_tools(list: &Node) -> Vec<String> {
    let written: Vec<&str> = match &list.kind {
        Kind::List(items) => items.iter().filter_map(Node::as_str).collect(),
        _ => list.as_str().unwrap_or_default().split([',', ' ']).collect(),
    };
    let names = written.into_iter().map(|name| name.trim().to_ascii_lowercase());
    let mut ours = Vec::new();
    for name in names.filter(|name| !name.is_empty()) {
        match tool_names::from_claude_code(&name).map(str::to_owned).collect::<Vec<_>>() {
            tools if tools.is_empty() => {
                ours.push(name.trim_start_matches("mcp__").replace("__", "_"));
            }
            tools => ours.extend(tools),
        }
    }
    ours
}
