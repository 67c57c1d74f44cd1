//! Hands work to a subagent.

use porthole_protocol::{Label, NamedItem, View};
use porthole_tool::{
    InnerCall, Output, Plan, PrepareContext, Result, RunContext, Spec, SubagentTask, Tool,
    ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::format::listing;

pub struct Task {
    names: Vec<String>,
    description: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Args {
    /// A title of a few words
    description: String,
    /// The whole task: it sees nothing else
    prompt: String,
    subagent_type: Option<String>,
    /// Go on meanwhile; its result comes as a message
    #[serde(default)]
    background: bool,
}

impl Task {
    pub fn new(subagents: &[NamedItem]) -> Self {
        let description = format!(
            "Hand a task to a subagent with a context of its own, and get its final reply. Several \
             in one reply run side by side. Types:{}",
            listing(subagents)
        );
        Self { names: subagents.iter().map(|agent| agent.name.clone()).collect(), description }
    }

    fn find(&self, wanted: &str) -> Result<String> {
        let wanted = wanted.trim_start_matches('@').trim_end_matches("-purpose");
        let found = self.names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
        found.cloned().ok_or_else(|| {
            let names = self.names.join(", ");
            ToolError::invalid(format!("There is no subagent {wanted:?}. Use one of: {names}."))
        })
    }
}

impl Tool for Task {
    type Args = Args;
    type Prepared = (String, Args);

    const SPEC: Spec<'static> = Spec::new("task", "")
        .always_loaded()
        .kind(ToolKind::Agent)
        .risk(ToolRisk::Internal)
        .not_for_subagents()
        .aliases(&["sub_agent", "Agent"])
        .claude_code_names(&["Agent"]);

    fn spec(&self) -> Spec<'_> {
        Spec { description: &self.description, ..Self::SPEC }
    }

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<(String, Args)>> {
        let agent = self.find(args.subagent_type.as_deref().unwrap_or("general"))?;
        if args.background {
            // The background call is the one that is judged.
            let label = Label::new("Starting", "Started in the background", &args.description);
            return Ok(Plan::new((agent, args), label).overlapping());
        }
        let label = Label::new("Delegating", "Delegated", &args.description);
        let access = Self::SPEC.access(&agent);
        let preview = View::Code { language: "markdown".to_owned(), code: args.prompt.clone() };
        Ok(Plan::new((agent, args), label).needs(access).preview(preview).overlapping())
    }

    async fn run(&self, (agent, args): (String, Args), cx: &RunContext) -> Result<Output> {
        let calls = &cx.ports().calls;
        if args.background {
            let waiting = Args { background: false, ..args };
            let arguments = serde_json::to_value(waiting).map_err(ToolError::failed)?;
            calls.run_in_background(InnerCall { tool: Self::SPEC.name.to_owned(), arguments })?;
            return Ok(Output::text(
                "It has started. Go on with other work, or end your reply to wait for its result.",
            ));
        }
        let task = SubagentTask { agent, title: args.description, prompt: args.prompt };
        Ok(Output::text(calls.run_subagent(task).await?))
    }
}
