//! Hands design work to TF Design's command line, whose flags only it can tell.

use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::delegate::{plan, run};

/// Holds the program and its leading arguments.
pub struct TfDesign(pub Vec<String>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Its command line, word by word
    arguments: Vec<String>,
}

impl Tool for TfDesign {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> =
        Spec::new("tfdesign", "Hand design work to the tfdesign program. Start with [\"--help\"].");

    async fn prepare(&self, Args { arguments }: Args, cx: &PrepareContext) -> Result<Plan<String>> {
        Ok(plan("TF Design", shell_words::join(self.0.iter().chain(&arguments)), cx))
    }

    async fn run(&self, line: String, cx: &RunContext) -> Result<Output> {
        run(line, cx).await
    }
}
