//! Writes the pages in `docs/reference` and the tables that follow from the tools' specs, and fails
//! when they no longer match the code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use porthole_engine::built_in_tools;
use porthole_protocol::Mode;
use serde_json::{Value, json};

use crate::desk::*;

const REFRESH: &str = "UPDATE_GENERATED=1 cargo test --workspace --test product references";

const TOOLS_PREFACE: &str = "# Tool reference

What a model is told of each tool. [Tools](../tools.md) says how they behave. A deferred tool is
listed by name only, until it is called or `tool_search` loads it. Not here are the tools that bring
their own description: those of MCP servers, plugins and [ToothFairyAI](../toothfairyai.md), and
[`voice_update`](../voice.md).
";

const CONFIG_PREFACE: &str = "# Config reference

Every key of `porthole.json`. [Config](../config.md) says where the files are and how they combine.
`NAME` stands for a name of your choosing, and `[]` for each item of a list.
";

fn assert_current(page: &str, text: &str) {
    let text = format!("<!-- Generated. To refresh it: {REFRESH} -->\n\n{text}");
    assert_file_current(&format!("docs/reference/{page}"), &text);
}

fn assert_source_current(path: &str, code: &str) {
    let header = format!("// Generated from the tools' specs. To refresh it:\n// {REFRESH}");
    assert_file_current(path, &format!("{header}\n\n{code}"));
}

fn assert_file_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == text, "{path} is stale. Run: {REFRESH}");
}

/// A row for each field of a JSON Schema, at any depth.
fn table(schema: &Value) -> String {
    let mut rows = String::new();
    add_rows(schema, "", &mut rows);
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Name | Takes | Means |\n|---|---|---|\n{rows}")
    }
}

fn add_rows(schema: &Value, prefix: &str, rows: &mut String) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let mut takes = kind(field);
        if required.contains(&json!(name)) {
            takes += ", required";
        } else if let Some(default) = field.get("default").filter(|it| !is_blank(it)) {
            takes += &format!("; by default `{default}`");
        }
        let means = plain(&field["description"]).replace('\n', " ").replace('|', "\\|");
        *rows += &format!("| `{prefix}{name}` | {takes} | {means} |\n");
        add_rows(field, &format!("{prefix}{name}."), rows);
        add_rows(&field["items"], &format!("{prefix}{name}[]."), rows);
        add_rows(&field["additionalProperties"], &format!("{prefix}{name}.NAME."), rows);
    }
}

fn is_blank(value: &Value) -> bool {
    [json!(null), json!(""), json!([]), json!({})].contains(value)
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices = choices.iter().filter_map(Value::as_str).map(|it| format!("`{it}`"));
        return choices.collect::<Vec<_>>().join(", ");
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return options.iter().map(kind).collect::<Vec<_>>().join(" or ");
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("array") => format!("list of {}", kind(&schema["items"])),
        name => name.unwrap_or("anything").to_owned(),
    }
}

/// Descriptions are not Markdown.
fn plain(description: &Value) -> String {
    description.as_str().unwrap_or_default().replace('<', "&lt;").replace('*', "\\*")
}

#[test]
fn the_config_reference_is_that_of_the_schema() {
    let schema = serde_json::from_str(include_str!("../../porthole.schema.json")).unwrap();
    assert_current("config.md", &format!("{CONFIG_PREFACE}{}", table(&schema)));
}

/// By name, from two turns that between them have every kind of tool.
async fn offered_tools(desk: &mut Desk) -> BTreeMap<String, Value> {
    let mut tools = BTreeMap::new();
    for mode in [Mode::Plan, Mode::Edit] {
        desk.new_chat();
        desk.choices.mode = Some(mode);
        desk.run("Hello").await;
        for tool in desk.model.requests().pop().unwrap().body["tools"].as_array().unwrap() {
            let tool = &tool["function"];
            tools.insert(tool["name"].as_str().unwrap().to_owned(), tool.clone());
        }
    }
    tools
}

#[tokio::test]
async fn the_tool_reference_is_what_a_model_is_told() {
    let mut desk = Desk::new([]).await;
    desk.fixture.write(".porthole/skill/SKILL/SKILL.md", "---\ndescription: Its purpose\n---\nA");
    let other = json!({ "model": "test/scripted" });
    // So that it does not matter which agents are installed.
    let absent = json!({ "command": ["not-installed"] });
    desk.fixture.config(json!({
        "gate": "true",
        "reviewer": other, "escalate": other, "image_generation": other,
        "model_swap": { "models": [{ "id": "PROVIDER/MODEL" }] },
        "perks": { "*": ["channel", "routine"] },
        "loops": { "auto": false },
        "delegate": {
            "AGENT": { "command": ["true"] }, "tfdesign": absent,
            "claude": absent, "codex": absent, "opencode": absent, "gemini": absent,
        },
    }));
    desk.choices.r#loop = Some("fix-bug".to_owned());
    let mut tools = offered_tools(&mut desk).await;
    let at_hand: BTreeSet<String> = tools.keys().cloned().collect();
    // Without the tool that loads them, none is deferred.
    desk.fixture.config(json!({ "tools": { "tool_search": false } }));
    tools.extend(offered_tools(&mut desk).await);

    let mut page = TOOLS_PREFACE.to_owned();
    for (name, tool) in tools {
        let is_listed = built_in_tools().iter().any(|spec| spec.name == name);
        assert!(is_listed, "{name} is offered, but is missing from its crate's SPECS");
        let deferred = if at_hand.contains(&name) { "" } else { "*Deferred.* " };
        page += &format!("\n## {name}\n\n{deferred}{}\n", plain(&tool["description"]));
        page += &table(&tool["parameters"]);
    }
    assert_current("tools.md", &page);
}

#[test]
fn the_config_knows_each_tools_key_and_its_names_in_claude_code() {
    let mut code = "/// Each tool's name, its permission key, and its names in Claude Code.\n\
                    pub const TOOLS: &[(&str, &str, &[&str])] = &[\n"
        .to_owned();
    for tool in built_in_tools() {
        if tool.key != tool.name || !tool.claude_code_names.is_empty() {
            code +=
                &format!("    ({:?}, {:?}, &{:?}),\n", tool.name, tool.key, tool.claude_code_names);
        }
    }
    assert_source_current("crates/config/src/tool_names/generated.rs", &(code + "];\n"));
}

#[test]
fn the_window_knows_each_tools_kind() {
    let (mut kinds, mut rows) = (BTreeSet::new(), String::new());
    for tool in built_in_tools() {
        let kind = format!("{:?}", tool.kind).to_lowercase();
        // The window takes every tool that it does not know for one of this kind.
        if kind != "other" {
            rows += &format!("  [\"{}\", \"{kind}\"],\n", tool.name);
        }
        kinds.insert(format!("\n  | \"{kind}\""));
    }
    let kinds: String = kinds.into_iter().collect();
    let code = format!(
        "export type ToolKind ={kinds};\n\n\
         const KINDS = new Map<string, ToolKind>([\n{rows}]);\n\n\
         export function kindOf(tool: string): ToolKind {{\n  return KINDS.get(tool) ?? \"other\";\n}}\n"
    );
    assert_source_current("ui/src/api/toolKinds.ts", &code);
}
