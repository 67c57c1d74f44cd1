//! Into plan mode, and out of it with the person's yes.

use std::path::PathBuf;
use std::sync::Arc;

use porthole_protocol::{Access, Answer, Ask, Effect, Label, Mode, Todo, TodoStatus, View};
use porthole_text::{Document, PlanStep, content_hash, plan_steps};
use porthole_tool::{
    Cards, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError,
};
use porthole_workspace::FileWrite;
use schemars::JsonSchema;
use serde::Deserialize;

const KEY: &str = "plan";
const FOLDER: &str = ".porthole/plans";
const MAX_PLAN_BYTES: u64 = 200_000;
const MAX_STEPS: usize = 200;

pub struct PlanEnter;

#[derive(Deserialize, JsonSchema)]
pub struct EnterArgs {}

impl Tool for PlanEnter {
    type Args = EnterArgs;
    type Job = ();

    fn spec(&self) -> Spec<'_> {
        let description = "Enter plan mode, to agree on a large or risky change with the user \
                           before you make it. There you only read, and write a plan.";
        Spec { name: "plan_enter", key: KEY, description, deferred: true }
    }

    async fn prepare(&self, _: EnterArgs, _: &PrepareContext) -> Result<Plan<()>> {
        Ok(Plan::new((), Label::new("Entering", "Entered", "plan mode")).needs(access("enter")))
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

pub struct Written {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Tool for PlanExit {
    type Args = ExitArgs;
    type Job = Written;

    fn spec(&self) -> Spec<'_> {
        let description = "Show the user your plan, which they may edit. If they accept it, plan \
                           mode ends and its steps become your todos.";
        Spec { name: "plan_exit", key: KEY, description, deferred: false }
    }

    async fn prepare(&self, args: ExitArgs, cx: &PrepareContext) -> Result<Plan<Written>> {
        let path = cx.resolve(&args.file_path).await?;
        let bytes = match path.starts_with(cx.root().join(FOLDER)) {
            true => cx.read_if_shown(&path, MAX_PLAN_BYTES).await,
            false => None,
        };
        let bytes = bytes.ok_or_else(|| {
            ToolError::invalid(format!("First write the plan, of at most 200 KB, in {FOLDER}/."))
        })?;
        steps_of(&porthole_text::decode(&bytes).text)?;
        let label = Label::new("Proposing the plan", "Proposed the plan", cx.display(&path));
        Ok(Plan::new(Written { path, bytes }, label).needs(access("exit")))
    }

    async fn run(&self, written: Written, cx: &RunContext) -> Result<Output> {
        let proposed = porthole_text::decode(&written.bytes).text.replace("\r\n", "\n");
        let ask = Ask::Plan { path: cx.display(&written.path), text: proposed.clone() };
        let Answer::Plan { text, as_cards } = cx.ports().prompter.ask(ask).await? else {
            return Err(ToolError::Refused("The user did not accept the plan.".to_owned()));
        };
        let mut output = Output::text("The user accepted the plan.");
        if text != proposed {
            output.effects.push(written.replace(&text, cx).await?);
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

impl Written {
    /// The edit is the person's own, so no rule is asked.
    async fn replace(self, text: &str, cx: &RunContext) -> Result<Effect> {
        let content = Document::new(&self.bytes).rewrite(text).map_err(ToolError::failed)?;
        let seen = Effect::Seen { path: self.path.clone(), hash: content_hash(&content) };
        let (content, expected) = (Some(content), Some(content_hash(&self.bytes)));
        let write = FileWrite { path: self.path, content, expected, moved_from: None };
        cx.workspace().write(vec![write]).await?;
        Ok(seen)
    }
}

fn access(subject: &str) -> Access {
    Access::Named { key: KEY.to_owned(), subject: subject.to_owned() }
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
