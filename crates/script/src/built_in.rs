//! The plugins that come with Porthole, and the tool that tells the model of them.

use porthole_protocol::Label;
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolRisk};
use schemars::JsonSchema;
use serde::Deserialize;

pub struct BuiltIn {
    pub name: &'static str,
    pub purpose: &'static str,
    pub source: &'static str,
}

pub const BUILT_IN: [BuiltIn; 3] = [
    BuiltIn {
        name: "format",
        purpose: "Formats each edited file with the project's Prettier, or rustfmt, ruff or gofmt.",
        source: include_str!("../plugins/format.js"),
    },
    BuiltIn {
        name: "secrets",
        purpose: "Warns when an edit writes something that looks like a key or a token.",
        source: include_str!("../plugins/secrets.js"),
    },
    BuiltIn {
        name: "leftovers",
        purpose: "Adds a tool that finds debug statements, focused tests and conflict markers.",
        source: include_str!("../plugins/leftovers.js"),
    },
];

/// Holds the names of the built-in plugins that are enabled.
pub struct Recommend(pub Vec<&'static str>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {}

impl Tool for Recommend {
    type Args = Args;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new(
        "plugin_recommend",
        "List Porthole's built-in plugins, to recommend one that would help.",
    )
    .risk(ToolRisk::Internal);

    async fn prepare(&self, _: Args, _: &PrepareContext) -> Result<Plan<()>> {
        Ok(Plan::new((), Label::new("Listing plugins", "Listed plugins", "")).overlapping())
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        let mut text = String::new();
        for BuiltIn { name, purpose, .. } in &BUILT_IN {
            let state = if self.0.contains(name) { "on" } else { "off" };
            text += &format!("- {name} ({state}): {purpose}\n");
        }
        text += r#"The user switches one on in porthole.json: "builtin": { "format": true }"#;
        Ok(Output::text(text))
    }
}
