//! The `diagnose` tool.

use porthole_policy::PROOF_KEY;
use porthole_project::LoadedProject;
use porthole_proofs::{Prover, origins};
use porthole_protocol::{Label, Proof, SourcePlace, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use porthole_tools::WithServices;
use porthole_turns::{ToolProvider, ToolScope};
use porthole_worktrees::InstallConsent;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::trace::{parse_logpoints, trace};
use crate::{Causes, describe_bisection, describe_trace, describe_trial};

pub(crate) struct DiagnoseTool {
    causes: Causes,
    project: LoadedProject,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Args {
    action: Action,
    /// A saved proof
    name: String,
    /// For trace: lines such as src/cart.ts:12. You get the variables just before each runs
    logpoints: Option<Vec<String>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Trace,
    Bisect,
}

pub(crate) struct Job {
    action: Action,
    proof: Proof,
    logpoints: Vec<SourcePlace>,
}

impl ToolProvider for Causes {
    fn add_tools(&self, ToolScope { project, .. }: &ToolScope<'_>, tools: &mut Registry) {
        let tool = DiagnoseTool { causes: self.clone(), project: (*project).clone() };
        // A bisect starts servers of its own, but their commands are confirmed the same way.
        tools.add(WithServices { tool, services: project.services(), needs_server: |_| true });
    }
}

impl Tool for DiagnoseTool {
    type Args = Args;
    type Prepared = Job;

    const SPEC: Spec<'static> = Spec::new(
        "diagnose",
        "Finds why a proof fails, and edits nothing. trace replays it under a debugger, and gives \
         the line that produced the wrong text, the values there, the project's functions that \
         ran with their results, and the response that held the value. Use its logpoints in place \
         of console.log. bisect replays it on earlier turns and commits, and gives the change and \
         the hunk that broke it. That takes minutes.",
    )
    .key(PROOF_KEY)
    .kind(ToolKind::Proof)
    .risk(ToolRisk::Internal)
    .action_aliases(&[("trace", "trace"), ("bisect", "bisect")])
    .not_for_subagents()
    .exercises_app();

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Job>> {
        let Args { action, name, logpoints } = args;
        let logpoints = parse_logpoints(cx.root(), &logpoints.unwrap_or_default())
            .map_err(|failure| ToolError::invalid(failure.message))?;
        let file = Prover(&self.project).file(&name).await.map_err(ToolError::failed)?;
        let proof = file.read().await.map_err(ToolError::failed)?;
        let label = match action {
            Action::Trace => Label::new("Tracing the proof", "Traced the proof", &name),
            Action::Bisect => Label::new("Bisecting the proof", "Bisected the proof", &name),
        };
        let origins = origins(&proof);
        let plan =
            Plan::new(Job { action, proof, logpoints }, label).needs(Self::SPEC.access(name));
        Ok(origins.into_iter().fold(plan, Plan::needs))
    }

    async fn run(&self, Job { action, proof, logpoints }: Job, cx: &RunContext) -> Result<Output> {
        let files = cx.workspace().project_files();
        let working = async {
            match action {
                Action::Trace => {
                    let found =
                        trace(&self.project, &proof, Default::default(), files, logpoints).await?;
                    let output = Output::text(describe_trace(&found));
                    Ok(output.view(View::Trace { trace: Box::new(found) }))
                }
                Action::Bisect => {
                    let consent = InstallConsent::ByTheRules;
                    let searching = self.causes.bisect(self.project.clone(), proof, files, consent);
                    tokio::select! {
                        found = searching => found.map(|it| Output::text(describe_bisection(&it.bisection, ""))),
                        never = self.show_trials(cx) => match never {},
                    }
                }
            }
        };
        let output = cx.cancelled().run_until_cancelled(Box::pin(working)).await;
        output.ok_or(ToolError::Cancelled)?.map_err(ToolError::failed)
    }
}

impl DiagnoseTool {
    async fn show_trials(&self, cx: &RunContext) -> std::convert::Infallible {
        let (mut trials, mut told) = (self.causes.trials_of(&self.project.root), 0);
        while trials.changed().await.is_ok() {
            for trial in trials.borrow().iter().skip(told).take_while(|it| it.ending.is_some()) {
                cx.ports().progress.output(&format!("{}\n", describe_trial(trial)));
                told += 1;
            }
        }
        std::future::pending().await
    }
}
