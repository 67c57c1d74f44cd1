//! Tools that bring in another model. Each exists only where the config names one for it.

use std::sync::Arc;

use porthole_protocol::{Access, Effect, Label, ModelInfo, ModelRef, Shortcut, View};
use porthole_tool::{
    Consult, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::wording::listing;

const REVIEWER_ROLE: &str = "You review a coding agent's work. You see only its message, and can \
    run nothing. Name what is wrong or risky first, with the reason and the fix. If you need \
    something that it did not show you, say what. Be brief.";

pub struct Reviewer {
    pub model: ModelRef,
    pub consult: Arc<dyn Consult>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReviewArgs {
    /// The question, with all the code and facts that it needs
    prompt: String,
}

impl Tool for Reviewer {
    type Args = ReviewArgs;
    type Job = String;

    fn spec(&self) -> Spec<'_> {
        let description = "Get a stronger model's opinion on a design, a diff or a hard bug. It \
                           sees nothing but your prompt.";
        Spec { name: "reviewer", key: "reviewer", description, deferred: true }
    }

    async fn prepare(
        &self,
        ReviewArgs { prompt }: ReviewArgs,
        _: &PrepareContext,
    ) -> Result<Plan<String>> {
        if prompt.trim().is_empty() {
            return Err(ToolError::invalid("The prompt is empty. Say what is to be reviewed."));
        }
        let label = Label::new("Consulting", "Consulted", self.model.to_string());
        Ok(Plan::new(prompt, label).needs(access("reviewer", &self.model)).overlapping())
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
    pub consult: Arc<dyn Consult>,
}

#[derive(Deserialize, JsonSchema)]
pub struct EscalateArgs {
    /// What makes this hard
    #[serde(default)]
    reason: String,
}

impl Tool for Escalate {
    type Args = EscalateArgs;
    type Job = ();

    fn spec(&self) -> Spec<'_> {
        let description = "Hand the rest of this turn to a stronger model, when you are stuck.";
        Spec { name: "escalate", key: "escalate", description, deferred: true }
    }

    async fn prepare(&self, args: EscalateArgs, _: &PrepareContext) -> Result<Plan<()>> {
        let label = Label::new("Escalating to", "Escalated to", self.model.to_string());
        let reason = View::Code { language: "markdown".to_owned(), code: args.reason };
        Ok(Plan::new((), label).needs(access("escalate", &self.model)).preview(reason))
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        switch(self.consult.as_ref(), self.model.clone(), false).await
    }
}

pub struct ModelSwap {
    models: Vec<ModelRef>,
    description: String,
    consult: Arc<dyn Consult>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SwapArgs {
    model: String,
}

impl ModelSwap {
    /// Each model comes with when to use it.
    pub fn new(offered: Vec<(ModelRef, String)>, consult: Arc<dyn Consult>) -> Self {
        let shortcut = |(model, description): &(ModelRef, String)| Shortcut {
            name: model.to_string(),
            description: description.clone(),
        };
        let listed = listing(&offered.iter().map(shortcut).collect::<Vec<_>>());
        let description = format!("Go on with another model for the rest of the session:{listed}");
        Self { models: offered.into_iter().map(|(model, _)| model).collect(), description, consult }
    }

    /// By its whole name, or else by the part after the provider's.
    fn find(&self, name: &str) -> Option<&ModelRef> {
        let whole = self.models.iter().find(|it| it.to_string().eq_ignore_ascii_case(name));
        whole.or_else(|| self.models.iter().find(|it| it.model.eq_ignore_ascii_case(name)))
    }
}

impl Tool for ModelSwap {
    type Args = SwapArgs;
    type Job = ModelRef;

    fn spec(&self) -> Spec<'_> {
        let description = &self.description;
        Spec { name: "model_swap", key: "model_swap", description, deferred: true }
    }

    async fn prepare(&self, args: SwapArgs, _: &PrepareContext) -> Result<Plan<ModelRef>> {
        let model = self.find(args.model.trim()).ok_or_else(|| {
            ToolError::invalid(format!("{:?} is not on offer. {}", args.model, self.description))
        })?;
        let label = Label::new("Switching to", "Switched to", model.to_string());
        Ok(Plan::new(model.clone(), label).needs(access("model_swap", model)))
    }

    async fn run(&self, model: ModelRef, _: &RunContext) -> Result<Output> {
        switch(self.consult.as_ref(), model, true).await
    }
}

/// A model that cannot be used fails the call, and leaves the turn with the one that it has.
async fn switch(consult: &dyn Consult, model: ModelRef, lasting: bool) -> Result<Output> {
    let ModelInfo { id: model, context, .. } = consult.describe(&model).await?;
    let text = format!("{model} has taken over, and that is you. Go on with the task.");
    Ok(Output::text(text).effect(Effect::Switched { model, context, lasting }))
}

fn access(key: &str, model: &ModelRef) -> Access {
    Access::Named { key: key.to_owned(), subject: model.to_string() }
}
