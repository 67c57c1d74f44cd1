use porthole_protocol::Label;
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Voice;

const MAX_CHARS: usize = 300;

/// Offered only in voice mode, so its description also tells the model how to answer there.
pub struct VoiceUpdateTool(pub Voice);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    text: String,
}

impl Tool for VoiceUpdateTool {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "voice_update",
        "Say one short line aloud during long work. The user is in voice mode: \
         prompts are transcribed speech and may hold misheard words, and the start of each \
         reply is read aloud, so lead with the answer in a plain sentence or two.",
    )
    .always_loaded()
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES);

    async fn prepare(&self, Args { text }: Args, _: &PrepareContext) -> Result<Plan<String>> {
        if text.trim().is_empty() || text.chars().count() > MAX_CHARS {
            return Err(ToolError::invalid(format!("Give a line of 1 to {MAX_CHARS} letters.")));
        }
        let label = Label::new("Saying", "Said", &text);
        Ok(Plan::new(text, label).overlapping())
    }

    async fn run(&self, text: String, _: &RunContext) -> Result<Output> {
        let told = match self.0.announce(&text) {
            Ok(()) => "Said.",
            Err(_) => "The user has left voice mode, so it was only shown.",
        };
        Ok(Output::text(told))
    }
}
