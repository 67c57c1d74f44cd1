//! A place to reason between two calls, for models that cannot do so without asking.

use porthole_protocol::{Label, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

pub struct Think;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    thought: String,
}

impl Tool for Think {
    type Args = Args;
    type Prepared = ();

    const SPEC: Spec<'static> =
        Spec::new("think", "Think a problem through before you act. It changes nothing.")
            .kind(ToolKind::Think)
            .risk(ToolRisk::Internal)
            .modes(Spec::ALL_MODES);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<()>> {
        let preview = View::Code { language: "markdown".to_owned(), code: args.thought };
        Ok(Plan::new((), Label::new("Thinking", "Thought", "")).preview(preview).overlapping())
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        Ok(Output::text("Noted."))
    }
}
