//! Runs the gate without waiting for the end of the turn.

use porthole_protocol::{Access, Label, Tone, View};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Added only to turns that have a gate.
pub struct Check;

#[derive(Deserialize, JsonSchema)]
pub struct Args {}

impl Tool for Check {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "check",
        "Run the gate now: the command that must pass before your work is done.",
    )
    .always_loaded()
    .kind(ToolKind::Check)
    .category(Category::Execute)
    .not_for_subagents();

    async fn prepare(&self, _: Args, cx: &PrepareContext) -> Result<Plan<String>> {
        let gate = cx.turn_context().gate.clone().ok_or_else(|| {
            ToolError::invalid("No gate is set. Run the project's own checks with bash.")
        })?;
        let (command, workdir) = (gate.clone(), cx.root().to_owned());
        let access = Access::Command { command, workdir, network: false, unsandboxed: false };
        let label = Label::new("Running the gate", "Ran the gate", &gate);
        let preview = View::Terminal { command: gate.clone(), job: None };
        Ok(Plan::new(gate, label).needs(access).preview(preview))
    }

    async fn run(&self, line: String, cx: &RunContext) -> Result<Output> {
        let show = |text: &str| cx.ports().progress.output(text);
        let run = cx.workspace().run_gate(&line, cx.cancelled(), &show).await?;
        let tone = if run.passed { Tone::Good } else { Tone::Bad };
        Ok(Output { failed: !run.passed, ..Output::text(run.to_string()).note(tone, run.ending) })
    }
}
