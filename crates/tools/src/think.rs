//! A place to reason between two calls, for models that cannot do so unasked.

use porthole_protocol::{Label, View};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

pub struct Think;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    thought: String,
}

impl Tool for Think {
    type Args = Args;
    type Job = ();

    fn spec(&self) -> Spec<'_> {
        let description = "Think a problem through before you act. It changes nothing.";
        Spec { name: "think", key: "think", description, deferred: true }
    }

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<()>> {
        let preview = View::Code { language: "markdown".to_owned(), code: args.thought };
        Ok(Plan::new((), Label::new("Thinking", "Thought", "")).preview(preview).overlapping())
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        Ok(Output::text("Noted."))
    }
}
