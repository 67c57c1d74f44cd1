//! Hands a task to another agent's command line.

use std::time::Duration;

use porthole_protocol::{Access, Label, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::run_in_foreground;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The installed agents, each with the arguments that come before its prompt.
pub struct Delegate {
    agents: Vec<(String, Vec<String>)>,
    description: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    agent: Option<String>,
    /// The whole task: it sees nothing else
    prompt: String,
}

impl Delegate {
    pub fn new(agents: Vec<(String, Vec<String>)>) -> Self {
        let names: Vec<&str> = agents.iter().map(|(name, _)| name.as_str()).collect();
        let description = format!(
            "Hand a task to another coding agent's command line, in this project. Installed: {}.",
            names.join(", ")
        );
        Self { agents, description }
    }
}

impl Tool for Delegate {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> =
        Spec::new("delegate", "").kind(ToolKind::Agent).aliases(&["claude"]);

    fn spec(&self) -> Spec<'_> {
        Spec { description: &self.description, ..Self::SPEC }
    }

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<String>> {
        let is_meant =
            |name: &str| args.agent.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name));
        let (name, words) =
            self.agents.iter().find(|(name, _)| is_meant(name)).ok_or_else(|| {
                ToolError::invalid(format!("That agent is not installed. {}", self.description))
            })?;
        // A prompt that begins with a dash must not pass for a flag.
        let padding = if args.prompt.starts_with('-') { " " } else { "" };
        let prompt = format!("{padding}{}", args.prompt);
        Ok(plan(name, shell_words::join(words.iter().chain([&prompt])), cx))
    }

    async fn run(&self, line: String, cx: &RunContext) -> Result<Output> {
        run(line, cx).await
    }
}

pub(super) fn plan(name: &str, line: String, cx: &PrepareContext) -> Plan<String> {
    let (command, workdir) = (line.clone(), cx.root().to_owned());
    let access = Access::Command { command, workdir, network: true, unsandboxed: false };
    let preview = View::Terminal { command: line.clone(), job: None };
    let label = Label::new("Delegating to", "Delegated to", name);
    Plan::new(line, label).needs(access).preview(preview)
}

pub(super) async fn run(line: String, cx: &RunContext) -> Result<Output> {
    run_in_foreground(&line, TIMEOUT, cx).await
}
