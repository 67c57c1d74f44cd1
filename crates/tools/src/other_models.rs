//! Tools that bring in another model. Each exists only where the config names one for it.

use std::sync::Arc;

use porthole_protocol::{Effect, Label, ModelInfo, ModelRef, NamedItem, View};
use porthole_tool::{
    ModelClient, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::listing;

const REVIEWER_ROLE: &str = "You review a coding agent's work. You see only its message, and can \
    run nothing. Name what is wrong or risky first, with the reason and the fix. If you need \
    something that it did not show you, say what. Be brief.";

pub struct Reviewer {
    pub model: ModelRef,
    pub consult: Arc<dyn ModelClient>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReviewArgs {
    /// The question, with all the code and facts that it needs
    prompt: String,
}

impl Tool for Reviewer {
    type Args = ReviewArgs;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "reviewer",
        "Get a stronger model's opinion on a design, a diff or a hard bug. It \
         sees nothing but your prompt.",
    )
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES);

    async fn prepare(
        &self,
        ReviewArgs { prompt }: ReviewArgs,
        _: &PrepareContext,
    ) -> Result<Plan<String>> {
        if prompt.trim().is_empty() {
            return Err(ToolError::invalid("The prompt is empty. Say what is to be reviewed."));
        }
        let label = Label::new("Consulting", "Consulted", self.model.to_string());
        Ok(Plan::new(prompt, label).needs(Self::SPEC.access(self.model.to_string())).overlapping())
    }

    async fn run(&self, prompt: String, cx: &RunContext) -> Result<Output> {
        let asking = self.consult.ask(&self.model, REVIEWER_ROLE, &prompt);
        let asked = cx.cancelled().run_until_cancelled(asking).await;
        let (reply, cost) = asked.ok_or(ToolError::Cancelled)??;
        Ok(Output::text(reply.text()).effect(Effect::Spent { usage: reply.usage, cost }))
    }
}

pub struct Escalate {
    pub model: ModelRef,
    pub consult: Arc<dyn ModelClient>,
}

#[derive(Deserialize, JsonSchema)]
pub struct EscalateArgs {
    /// What makes this hard
    #[serde(default)]
    reason: String,
}

impl Tool for Escalate {
    type Args = EscalateArgs;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new(
        "escalate",
        "Hand the rest of this turn to a stronger model, when you are stuck.",
    )
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES);

    async fn prepare(&self, args: EscalateArgs, _: &PrepareContext) -> Result<Plan<()>> {
        let label = Label::new("Escalating to", "Escalated to", self.model.to_string());
        let reason = View::Code { language: "markdown".to_owned(), code: args.reason };
        Ok(Plan::new((), label).needs(Self::SPEC.access(self.model.to_string())).preview(reason))
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        switch(self.consult.as_ref(), self.model.clone(), false).await
    }
}

pub struct ModelSwap {
    models: Vec<ModelRef>,
    description: String,
    consult: Arc<dyn ModelClient>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SwapArgs {
    model: String,
}

impl ModelSwap {
    /// `offered` pairs each model with a note on when to use it.
    pub fn new(offered: Vec<(ModelRef, String)>, consult: Arc<dyn ModelClient>) -> Self {
        let item = |(model, description): &(ModelRef, String)| NamedItem {
            name: model.to_string(),
            description: description.clone(),
        };
        let listed = listing(&offered.iter().map(item).collect::<Vec<_>>());
        let description = format!("Go on with another model for the rest of the session:{listed}");
        Self { models: offered.into_iter().map(|(model, _)| model).collect(), description, consult }
    }

    /// Finds a model by its full name, or else by the part after the provider.
    fn find(&self, name: &str) -> Option<&ModelRef> {
        let whole = self.models.iter().find(|it| it.to_string().eq_ignore_ascii_case(name));
        whole.or_else(|| self.models.iter().find(|it| it.model.eq_ignore_ascii_case(name)))
    }
}

impl Tool for ModelSwap {
    type Args = SwapArgs;
    type Prepared = ModelRef;

    const SPEC: Spec<'static> =
        Spec::new("model_swap", "").risk(ToolRisk::Internal).modes(Spec::ALL_MODES);

    fn spec(&self) -> Spec<'_> {
        Spec { description: &self.description, ..Self::SPEC }
    }

    async fn prepare(&self, args: SwapArgs, _: &PrepareContext) -> Result<Plan<ModelRef>> {
        let model = self.find(args.model.trim()).ok_or_else(|| {
            ToolError::invalid(format!("{:?} is not on offer. {}", args.model, self.description))
        })?;
        let label = Label::new("Switching to", "Switched to", model.to_string());
        Ok(Plan::new(model.clone(), label).needs(Self::SPEC.access(model.to_string())))
    }

    async fn run(&self, model: ModelRef, _: &RunContext) -> Result<Output> {
        switch(self.consult.as_ref(), model, true).await
    }
}

/// A model that cannot be used fails the call, and leaves the turn with the one that it has.
async fn switch(consult: &dyn ModelClient, model: ModelRef, lasting: bool) -> Result<Output> {
    let ModelInfo { id: model, context, .. } = consult.describe(&model).await?;
    let text = format!("{model} has taken over, and that is you. Go on with the task.");
    Ok(Output::text(text).effect(Effect::Switched { model, context, lasting }))
}
