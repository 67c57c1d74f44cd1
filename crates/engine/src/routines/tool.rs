//! The `routine` tool. It makes the requests that the window makes, once the rules have had their say.

use std::path::PathBuf;

use porthole_config::{Agent, Perk};
use porthole_protocol::request::{DeleteRoutine, ListRoutines, RunRoutine, SaveRoutine};
use porthole_protocol::{Access, Label, Request, Routine, RoutineSummary, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Engine;
use crate::project::LoadedProject;

const SHOWN_RUNS: usize = 3;

struct RoutineTool {
    engine: Engine,
    project: LoadedProject,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Args {
    action: Action,
    name: Option<String>,
    /// Five cron fields, in the user's time zone
    schedule: Option<String>,
    /// The whole task
    prompt: Option<String>,
    r#loop: Option<String>,
    agent: Option<String>,
    /// Each run is a card, and not a chat
    as_card: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Create,
    Update,
    Pause,
    Resume,
    Run,
    Delete,
}

impl Engine {
    /// A card's agent gets none, since a routine would work outside the card's scope.
    pub(crate) fn offer_routines(
        &self,
        project: &LoadedProject,
        agent: &Agent,
        tools: &mut Registry,
    ) {
        if project.card.is_none() && project.settings.has_perk(agent, Perk::Routine) {
            tools.add(RoutineTool { engine: self.clone(), project: project.clone() });
        }
    }
}

impl Tool for RoutineTool {
    type Args = Args;
    type Job = Option<Request>;

    fn spec(&self) -> Spec<'_> {
        let description = "The project's routines: prompts that run on a schedule while Porthole \
                           is open. Each call gives the list as it then is.";
        Spec { name: "routine", key: "routine", description, deferred: false }
    }

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Option<Request>>> {
        let (action, name) = (args.action, args.name.clone().unwrap_or_default());
        let named = Access::Named { key: "routine".to_owned(), subject: name.clone() };
        let (verb, label) = label(action, &name);
        if action == Action::List {
            return Ok(Plan::new(None, label).needs(named));
        }
        let routine = self.routine_after(args).await?;
        let request = request(action, self.project.root.clone(), &name, routine.clone());
        let preview = View::Code { language: "text".to_owned(), code: describe(&routine) };
        let plan = Plan::new(Some(request), label).needs(named).preview(preview);
        if action == Action::Pause {
            return Ok(plan);
        }
        // It acts later and unwatched, so it is judged as the command that would do the same.
        let (command, workdir) =
            (shell_words::join(["porthole", "routine", verb, &name]), cx.root());
        let workdir = workdir.to_owned();
        Ok(plan.needs(Access::Command { command, workdir, network: true, unsandboxed: false }))
    }

    async fn run(&self, request: Option<Request>, _: &RunContext) -> Result<Output> {
        if let Some(request) = request {
            self.engine.handle(request).await.map_err(ToolError::failed)?;
        }
        let listing = self.engine.call(ListRoutines { project: self.project.root.clone() }).await;
        let routines: Vec<String> =
            listing.map_err(ToolError::failed)?.iter().map(listed).collect();
        if routines.is_empty() {
            return Ok(Output::text("There are no routines."));
        }
        Ok(Output::text(routines.join("\n\n")))
    }
}

impl RoutineTool {
    async fn routine_after(&self, args: Args) -> Result<Routine> {
        let name = args.name.unwrap_or_default();
        let mut routine = match args.action {
            Action::Create => Routine { name, ..Routine::default() },
            _ => {
                let stored = self.engine.routine(&self.project.root, &name).await;
                stored.map_err(ToolError::failed)?.routine
            }
        };
        match args.action {
            Action::Create | Action::Update => {
                let given = |text: String| (!text.trim().is_empty()).then_some(text);
                routine.schedule = args.schedule.unwrap_or(routine.schedule);
                routine.prompt = args.prompt.unwrap_or(routine.prompt);
                routine.as_card = args.as_card.unwrap_or(routine.as_card);
                routine.choices.r#loop = args.r#loop.map_or(routine.choices.r#loop, given);
                routine.choices.agent = args.agent.map_or(routine.choices.agent, given);
            }
            Action::Pause | Action::Resume => routine.paused = args.action == Action::Pause,
            Action::List | Action::Run | Action::Delete => return Ok(routine),
        }
        self.engine.tidy_routine(&self.project, routine).map_err(ToolError::failed)
    }
}

fn request(action: Action, project: PathBuf, name: &str, routine: Routine) -> Request {
    let name = name.to_owned();
    match action {
        Action::Run => RunRoutine { project, name }.into(),
        Action::Delete => DeleteRoutine { project, name }.into(),
        Action::Create => SaveRoutine { project, replaces: None, routine }.into(),
        _ => SaveRoutine { project, replaces: Some(name), routine }.into(),
    }
}

/// With the word that the command line has for it.
fn label(action: Action, name: &str) -> (&'static str, Label) {
    let (verb, doing, done) = match action {
        Action::List => return ("list", Label::new("Listing", "Listed", "the routines")),
        Action::Create => ("add", "Adding", "Added"),
        Action::Update => ("update", "Changing", "Changed"),
        Action::Pause => ("pause", "Pausing", "Paused"),
        Action::Resume => ("resume", "Resuming", "Resumed"),
        Action::Run => ("run", "Starting", "Started"),
        Action::Delete => ("delete", "Deleting", "Deleted"),
    };
    (verb, Label::new(&format!("{doing} the routine"), &format!("{done} the routine"), name))
}

fn describe(routine: &Routine) -> String {
    let Routine { name, schedule, prompt, choices, .. } = routine;
    let mut head = format!("Routine {name}, at {schedule}");
    head.extend(choices.agent.iter().map(|agent| format!(", by the agent {agent}")));
    head.extend(choices.r#loop.iter().map(|name| format!(", in the loop {name}")));
    head.extend(routine.as_card.then_some(", as a card"));
    head.extend(routine.paused.then_some(", paused"));
    format!("{head}:\n{prompt}")
}

fn listed(RoutineSummary { routine, timetable, history }: &RoutineSummary) -> String {
    let mut text = format!("{}\n{}", describe(routine), timetable.description);
    text.extend(history.iter().take(SHOWN_RUNS).map(|run| format!("\nA run: {run}")));
    text
}
