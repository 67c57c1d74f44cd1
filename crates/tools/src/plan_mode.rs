//! The tools that enter plan mode, and leave it once the user accepts the plan.

use std::path::PathBuf;
use std::sync::Arc;

use porthole_protocol::{Effect, Label, Mode, Todo, TodoStatus, View};
use porthole_text::{PlanStep, plan_steps};
use porthole_tool::{
    AcceptedPlan, Cards, Output, PLANS_FOLDER, Plan, PrepareContext, Result, RunContext, Spec,
    Tool, ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_PLAN_BYTES: u64 = 200_000;
const MAX_STEPS: usize = 200;

pub struct PlanEnter;

#[derive(Deserialize, JsonSchema)]
pub struct EnterArgs {}

impl Tool for PlanEnter {
    type Args = EnterArgs;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new(
        "plan_enter",
        "Enter plan mode, to agree on a large or risky change with the user \
         before you make it. There you only read, and write a plan.",
    )
    .key("plan")
    .kind(ToolKind::Plan)
    .risk(ToolRisk::Internal)
    .modes(&[Mode::Edit])
    .not_for_subagents()
    .aliases(&["enter_plan_mode"]);

    async fn prepare(&self, _: EnterArgs, _: &PrepareContext) -> Result<Plan<()>> {
        Ok(Plan::new((), Label::new("Entering", "Entered", "plan mode"))
            .needs(Self::SPEC.access("enter")))
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        let entered = Effect::ModeChanged { mode: Mode::Plan };
        Ok(Output::text("You are in plan mode now.").effect(entered))
    }
}

pub struct PlanExit(pub Arc<dyn Cards>);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExitArgs {
    /// The plan that you wrote
    file_path: String,
}

pub struct PlanFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Tool for PlanExit {
    type Args = ExitArgs;
    type Prepared = PlanFile;

    const SPEC: Spec<'static> = Spec::new(
        "plan_exit",
        "Show the user your plan, which they may edit. If they accept it, plan \
         mode ends and its steps become your todos.",
    )
    .key("plan")
    .always_loaded()
    .kind(ToolKind::Plan)
    .risk(ToolRisk::Internal)
    .modes(&[Mode::Plan])
    .not_for_subagents()
    .aliases(&["exit_plan_mode"]);

    async fn prepare(&self, args: ExitArgs, cx: &PrepareContext) -> Result<Plan<PlanFile>> {
        let path = cx.resolve(&args.file_path).await?;
        let bytes = match path.starts_with(cx.root().join(PLANS_FOLDER)) {
            true => cx.read_if_shown(&path, MAX_PLAN_BYTES).await,
            false => None,
        };
        let bytes = bytes.ok_or_else(|| {
            ToolError::invalid(format!(
                "First write the plan, of at most 200 KB, in {PLANS_FOLDER}/."
            ))
        })?;
        steps_of(&porthole_text::decode(&bytes).text)?;
        let label = Label::new("Proposing the plan", "Proposed the plan", cx.display(&path));
        Ok(Plan::new(PlanFile { path, bytes }, label).needs(Self::SPEC.access("exit")))
    }

    async fn run(&self, written: PlanFile, cx: &RunContext) -> Result<Output> {
        let AcceptedPlan { text, as_cards, edited } =
            cx.propose_plan(&written.path, &written.bytes).await?;
        let mut output = Output::text("The user accepted the plan.");
        if let Some(seen) = edited {
            output.effects.push(seen);
            output.text += &format!(" They changed it to:\n<plan>\n{text}\n</plan>");
        }
        let steps = steps_of(&text)?;
        if as_cards {
            let steps = steps.into_iter().map(|step| (step.title, step.source)).collect();
            let numbers = self.0.add_in_order(steps, &text).await?;
            let numbers: Vec<String> = numbers.iter().map(|number| format!("#{number}")).collect();
            output.text += &format!(
                "\nIts steps are now the cards {}, which other agents will work. End your turn.",
                numbers.join(", ")
            );
            return Ok(output);
        }
        let todos: Vec<Todo> = steps.into_iter().zip(1..).map(todo).collect();
        output.text += "\nPlan mode is over. Its steps are your todos, with the ids 1 and up. Carry \
                        them out, and keep the list current with todowrite.";
        let output = output.view(View::Todos { todos: todos.clone() });
        Ok(output.effect(Effect::Todos { todos }).effect(Effect::ModeChanged { mode: Mode::Edit }))
    }
}

fn steps_of(text: &str) -> Result<Vec<PlanStep>> {
    let steps = plan_steps(text);
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        let message =
            format!("The plan needs 1 to {MAX_STEPS} steps, in a numbered list under `## Steps`.");
        return Err(ToolError::invalid(message));
    }
    Ok(steps)
}

fn todo((step, number): (PlanStep, u32)) -> Todo {
    let (id, status) = (number.to_string(), TodoStatus::Pending);
    Todo { id, content: step.title, status, blocked_by: Vec::new() }
}
