//! Several calls in one, for models that make only one call a reply.

use porthole_protocol::Label;
use porthole_tool::{
    InnerCall, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::format::pluralize;

const MAX_CALLS: usize = 50;

pub struct Batch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    invocations: Vec<Invocation>,
}

#[derive(Deserialize, JsonSchema)]
struct Invocation {
    tool_name: String,
    #[serde(default)]
    input: Map<String, Value>,
}

impl Tool for Batch {
    type Args = Args;
    type Prepared = Vec<InnerCall>;

    const SPEC: Spec<'static> = Spec::new(
        "batch",
        "Make several tool calls in order. Those that only read run side by side.",
    )
    .risk(ToolRisk::Internal);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<Vec<InnerCall>>> {
        if !(1..=MAX_CALLS).contains(&args.invocations.len()) {
            return Err(ToolError::invalid(format!("Give from 1 to {MAX_CALLS} invocations.")));
        }
        let label = Label::new("Making", "Made", pluralize(args.invocations.len(), "call"));
        let call = |it: Invocation| InnerCall { tool: it.tool_name, arguments: it.input.into() };
        Ok(Plan::new(args.invocations.into_iter().map(call).collect(), label))
    }

    async fn run(&self, calls: Vec<InnerCall>, cx: &RunContext) -> Result<Output> {
        let results = cx.ports().calls.run(calls.clone()).await?;
        let mut output = Output { failed: results.iter().all(|it| it.failed), ..Output::default() };
        for (number, (call, result)) in (1..).zip(calls.iter().zip(results)) {
            let state = if result.failed { " (failed)" } else { "" };
            output.text += &format!("## {number}. {}{state}\n{}\n\n", call.tool, result.text);
            output.images.extend(result.images);
        }
        Ok(output)
    }
}
