//! Moves through the steps of a loop.

use porthole_protocol::{Access, Effect, Label, LoopRun, LoopStatus, Tone};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, SubagentTask, Tool, ToolError,
    ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// The agent that reviews a step. It changes nothing, and starts with an empty context.
const REVIEWER: &str = "explore";

/// A loop at one of its steps. The turn gets new tools for each.
#[derive(Clone)]
pub struct LoopState {
    pub run: LoopRun,
    pub max_step_repeats: u32,
    pub max_transitions: u32,
}

pub struct LoopNext(pub LoopState);

#[derive(Deserialize, JsonSchema)]
pub struct NextArgs {
    /// To go back or jump
    step: Option<String>,
}

impl Tool for LoopNext {
    type Args = NextArgs;
    type Prepared = usize;

    const SPEC: Spec<'static> = Spec::new(
        "loop_next",
        "End this step of the loop, and get the next. After the last, the loop \
         is done.",
    )
    .key("loop")
    .always_loaded()
    .kind(ToolKind::Loop)
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES)
    .not_for_subagents();

    async fn prepare(&self, args: NextArgs, _: &PrepareContext) -> Result<Plan<usize>> {
        let run = &self.0.run;
        let target = match args.step.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) => self.0.find(name)?,
            None => run.current + 1,
        };
        let label = match run.steps.get(target) {
            Some(step) => Label::new("Going to the step", "Went to the step", &step.name),
            None => Label::new("Finishing the loop", "Finished the loop", &run.name),
        };
        Ok(Plan::new(target, label).needs(self.0.access()))
    }

    async fn run(&self, target: usize, cx: &RunContext) -> Result<Output> {
        if target > self.0.run.current
            && let Some(rejection) = self.0.review(cx).await?
        {
            return Ok(rejection);
        }
        Ok(self.0.go_to(target))
    }
}

pub struct LoopDone(pub LoopState);

#[derive(Deserialize, JsonSchema)]
pub struct DoneArgs {}

impl Tool for LoopDone {
    type Args = DoneArgs;
    type Prepared = ();

    const SPEC: Spec<'static> =
        Spec::new("loop_done", "End the loop early, when its other steps make no sense. Say why.")
            .key("loop")
            .always_loaded()
            .kind(ToolKind::Loop)
            .risk(ToolRisk::Internal)
            .modes(Spec::ALL_MODES)
            .not_for_subagents();

    async fn prepare(&self, _: DoneArgs, _: &PrepareContext) -> Result<Plan<()>> {
        let label = Label::new("Ending the loop", "Ended the loop", &self.0.run.name);
        Ok(Plan::new((), label).needs(self.0.access()))
    }

    async fn run(&self, (): (), cx: &RunContext) -> Result<Output> {
        let run = &self.0.run;
        if run.current + 1 < run.steps.len() {
            return Ok(moved(LoopRun { status: LoopStatus::Left, ..run.clone() }));
        }
        Ok(self.0.review(cx).await?.unwrap_or_else(|| self.0.go_to(run.steps.len())))
    }
}

impl LoopState {
    fn access(&self) -> Access {
        LoopNext::SPEC.access(&self.run.name)
    }

    fn find(&self, name: &str) -> Result<usize> {
        let LoopRun { steps, current, .. } = &self.run;
        let Some(target) = steps.iter().position(|step| step.name.eq_ignore_ascii_case(name))
        else {
            let names: Vec<&str> = steps.iter().map(|step| step.name.as_str()).collect();
            let message = format!("There is no step {name:?}. Use one of: {}.", names.join(", "));
            return Err(ToolError::invalid(message));
        };
        match steps.iter().take(target).skip(current + 1).find(|step| step.review) {
            Some(skipped) => Err(ToolError::invalid(format!(
                "The step {} has to pass a review, so it cannot be skipped. Go to it first.",
                skipped.name
            ))),
            None => Ok(target),
        }
    }

    fn go_to(&self, target: usize) -> Output {
        let mut run = self.run.clone();
        let transitions: u32 = run.visits.iter().sum();
        let Some((step, visits)) = run.steps.get(target).zip(run.visits.get_mut(target)) else {
            return moved(LoopRun { status: LoopStatus::Done, ..run });
        };
        let limit = if *visits > self.max_step_repeats {
            format!("the step {} was repeated {} times (max_step_repeats)", step.name, *visits - 1)
        } else if transitions > self.max_transitions {
            format!("it changed steps {} times (max_transitions)", self.max_transitions)
        } else {
            *visits += 1;
            return moved(LoopRun { current: target, ..run });
        };
        let message = format!(
            "The loop {} was ended, since {limit}. Tell the agent what to try instead, or raise \
             that limit under `loops` in the config",
            run.name
        );
        let status = LoopStatus::Exhausted { message: message.clone() };
        let ended = Effect::Loop { run: LoopRun { status, ..run } };
        Output { failed: true, ..Output::text(message) }.effect(ended)
    }

    /// Gives the result for a step that has to pass a review, and does not.
    async fn review(&self, cx: &RunContext) -> Result<Option<Output>> {
        let Some(step) = self.run.step().filter(|step| step.review) else { return Ok(None) };
        let prompt = format!(
            "Review another agent's work. Its task was:\n<task>\n{}\n</task>\nThe step that it \
             says is done:\n<step>\n{}\n</step>\nLook at the changes (git_context) and the code \
             around them. Name each real fault with its path and line. End with a line that is \
             only PASS or FAIL.",
            self.run.task, step.prompt
        );
        let title = format!("Review of {}", step.name);
        let task = SubagentTask { agent: REVIEWER.to_owned(), title, prompt };
        let verdict = cx.ports().calls.run_subagent(task).await?;
        if passes(&verdict) {
            return Ok(None);
        }
        let mut output = self.go_to(self.run.current).note(Tone::Bad, "not passed");
        output.label = Some(Label::new("Reviewing the step", "Reviewed the step", &step.name));
        output.text = format!("The reviewer did not pass this step:\n{verdict}\n\n{}", output.text);
        Ok(Some(output))
    }
}

/// Only a clear yes counts.
fn passes(verdict: &str) -> bool {
    let last = verdict.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let word = last.rsplit(':').next().unwrap_or_default();
    word.trim_matches(|letter: char| !letter.is_alphabetic()).eq_ignore_ascii_case("pass")
}

fn moved(run: LoopRun) -> Output {
    let text = run.instruction();
    Output::text(&text).effect(Effect::Instructed { text }).effect(Effect::Loop { run })
}
