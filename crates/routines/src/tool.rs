//! The `routine` tool. It makes the requests that the window makes, once the rules have had their say.

use std::path::PathBuf;

use porthole_config::Perk;
use porthole_project::LoadedProject;
use porthole_protocol::request::{DeleteRoutine, ListRoutines, RunRoutine, SaveRoutine};
use porthole_protocol::{Access, Handle, Label, Routine, RoutineSummary, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use porthole_turns::{ToolProvider, ToolScope};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Routines;

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[RoutineTool::SPEC];

const SHOWN_RUNS: usize = 3;

struct RoutineTool {
    routines: Routines,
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

enum Change {
    Save(Box<SaveRoutine>),
    Run(RunRoutine),
    Delete(DeleteRoutine),
}

impl ToolProvider for Routines {
    /// A card's agent gets none, since a routine would work outside the card's scope.
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        let ToolScope { project, agent, .. } = *scope;
        if project.card.is_none() && project.settings.has_perk(agent, Perk::Routine) {
            tools.add(RoutineTool { routines: self.clone(), project: project.clone() });
        }
    }
}

impl Tool for RoutineTool {
    type Args = Args;
    type Prepared = Option<Change>;

    const SPEC: Spec<'static> = Spec::new(
        "routine",
        "The project's routines: prompts that run on a schedule while Porthole \
         is open. Each call gives the list as it then is.",
    )
    .always_loaded()
    .risk(ToolRisk::Internal);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Option<Change>>> {
        let (action, name) = (args.action, args.name.clone().unwrap_or_default());
        let named = Self::SPEC.access(&name);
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

    async fn run(&self, request: Option<Change>, _: &RunContext) -> Result<Output> {
        let done = match request {
            Some(Change::Save(request)) => request.handle(&self.routines).await,
            Some(Change::Run(request)) => request.handle(&self.routines).await.map(drop),
            Some(Change::Delete(request)) => request.handle(&self.routines).await,
            None => Ok(()),
        };
        done.map_err(ToolError::failed)?;
        let listing =
            ListRoutines { project: self.project.root.clone() }.handle(&self.routines).await;
        let texts: Vec<String> = listing.map_err(ToolError::failed)?.iter().map(listed).collect();
        if texts.is_empty() {
            return Ok(Output::text("There are no routines."));
        }
        Ok(Output::text(texts.join("\n\n")))
    }
}

impl RoutineTool {
    async fn routine_after(&self, args: Args) -> Result<Routine> {
        let name = args.name.unwrap_or_default();
        let mut routine = match args.action {
            Action::Create => Routine { name, ..Routine::default() },
            _ => {
                let stored = self.routines.routine(&self.project.root, &name).await;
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
        self.routines.validate_routine(&self.project, routine).map_err(ToolError::failed)
    }
}

fn request(action: Action, project: PathBuf, name: &str, routine: Routine) -> Change {
    let name = name.to_owned();
    match action {
        Action::Run => Change::Run(RunRoutine { project, name }),
        Action::Delete => Change::Delete(DeleteRoutine { project, name }),
        Action::Create => Change::Save(Box::new(SaveRoutine { project, replaces: None, routine })),
        _ => Change::Save(Box::new(SaveRoutine { project, replaces: Some(name), routine })),
    }
}

/// The action's label, and the command line's word for it.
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
