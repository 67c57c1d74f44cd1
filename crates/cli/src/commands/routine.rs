//! `porthole routine`.

use clap::{Args, Subcommand};
use porthole_engine::Engine;
use porthole_protocol::request::{DeleteRoutine, ListRoutines, RunRoutine, SaveRoutine};
use porthole_protocol::{ModelRef, Preset, Routine, RoutineSummary};

use crate::arguments::{Format, dollars, preset};
use crate::error::Result;
use crate::output::{local_time, note, say, say_json, say_table};
use crate::signals;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Routines {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// List this folder's routines, with their next runs
    List(Format),
    /// Add a routine. It fires while the window or `porthole serve` runs
    Add {
        name: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// Change what is given, and leave the rest
    Update {
        name: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// Show a routine's last runs
    History {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Keep a routine from firing
    Pause { name: String },
    /// Let it fire again
    Resume { name: String },
    /// Run a routine here and now
    Run { name: String },
    /// Delete a routine. Its chats and cards stay
    Delete { name: String },
}

#[derive(Args)]
struct Fields {
    /// Minute, hour, day, month and weekday in your time zone, such as "0 9 * * 1-5"
    #[arg(long, value_name = "CRON")]
    schedule: Option<String>,
    /// The task
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// The loop that works the task
    #[arg(long, value_name = "NAME")]
    r#loop: Option<String>,
    /// Make each run a card, with a worktree and a review
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    card: Option<bool>,
    /// The agent, in place of the default one
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The model, in place of the configured one
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<ModelRef>,
    /// How much runs unasked
    #[arg(long, value_name = "PRESET", value_parser = preset())]
    approval: Option<Preset>,
    /// Stop a run once this much is spent, where the model's price is known
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
}

impl Fields {
    fn over(self, mut routine: Routine) -> Routine {
        routine.schedule = self.schedule.unwrap_or(routine.schedule);
        routine.prompt = self.prompt.unwrap_or(routine.prompt);
        routine.as_card = self.card.unwrap_or(routine.as_card);
        let choices = &mut routine.choices;
        choices.r#loop = self.r#loop.or(choices.r#loop.take());
        choices.agent = self.agent.or(choices.agent.take());
        choices.model = self.model.or(choices.model.take());
        choices.preset = self.approval.or(choices.preset);
        choices.max_cost = self.max_cost.or(choices.max_cost);
        routine
    }
}

pub async fn run(engine: &Engine, arguments: Routines) -> Result<()> {
    let project = std::env::current_dir()?;
    let stored =
        async |name: &str| engine.routines.routine(&project, name).await.map(|it| it.routine);
    let (replaces, routine) = match arguments.command.unwrap_or(Command::List(arguments.format)) {
        Command::List(format) => return list(&summaries(engine, None).await?, format),
        Command::History { name, format } => {
            let found = summaries(engine, Some(&stored(&name).await?.name)).await?;
            return history(&found, format);
        }
        Command::Run { name } => return run_now(engine, RunRoutine { project, name }).await,
        Command::Delete { name } => {
            return Ok(engine.call(DeleteRoutine { project, name }).await?);
        }
        Command::Add { name, fields } => {
            (None, fields.over(Routine { name, ..Routine::default() }))
        }
        Command::Update { name, fields } => (Some(name.clone()), fields.over(stored(&name).await?)),
        Command::Pause { name } => {
            (Some(name.clone()), Routine { paused: true, ..stored(&name).await? })
        }
        Command::Resume { name } => {
            (Some(name.clone()), Routine { paused: false, ..stored(&name).await? })
        }
    };
    let name = routine.name.trim().to_owned();
    engine.call(SaveRoutine { project, replaces, routine }).await?;
    list(&summaries(engine, Some(&name)).await?, Format { json: false })
}

async fn summaries(engine: &Engine, name: Option<&str>) -> Result<Vec<RoutineSummary>> {
    let mut all = engine.call(ListRoutines { project: std::env::current_dir()? }).await?;
    all.retain(|summary| name.is_none_or(|name| summary.routine.name == name));
    Ok(all)
}

fn list(summaries: &[RoutineSummary], format: Format) -> Result<()> {
    if format.json {
        return say_json(&summaries);
    }
    if summaries.is_empty() {
        note("There is no routine. Add one with `porthole routine add`.");
    }
    let row = |RoutineSummary { routine, timetable, .. }: &RoutineSummary| {
        let next = timetable.next.first().map(|time| format!("next: {}", local_time(*time)));
        [routine.name.clone(), timetable.description.clone(), next.unwrap_or("paused".to_owned())]
    };
    say_table(&summaries.iter().map(row).collect::<Vec<_>>())
}

fn history(found: &[RoutineSummary], format: Format) -> Result<()> {
    let runs: Vec<_> = found.iter().flat_map(|summary| &summary.history).collect();
    if format.json {
        return say_json(&runs);
    }
    if runs.is_empty() {
        return say("It has not run yet.");
    }
    let rows = runs.iter().map(|run| {
        let session = run.session.as_ref().map(ToString::to_string).unwrap_or_default();
        [local_time(run.at), session, run.to_string()]
    });
    say_table(&rows.collect::<Vec<_>>())
}

/// It runs in this process, which therefore stays until it is over.
async fn run_now(engine: &Engine, request: RunRoutine) -> Result<()> {
    let stop = signals::on_stop()?;
    let run = engine.call(request).await?;
    match (run.session, run.card) {
        (Some(session), _) => crate::run::follow_turn(engine, session, 0, false, &stop).await,
        (_, Some(number)) => crate::board::follow_card(engine, number, &stop).await,
        (None, None) => Ok(()),
    }
}
