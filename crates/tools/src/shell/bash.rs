use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::{Access, Job, JobState, Label, SECRETS, View};
use porthole_tool::{Execute, Inspect, Output, Plan, Result, Spec, Tool, ToolError};
use porthole_workspace::{Command, MAX_COMMAND_BYTES, ProcessError, Watch};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{report, timeout, wait_for_job};
use crate::masked::{new_labels, refuse_labels};

/// How long a call waits for a new job to print its URL, or to fail.
const JOB_PATIENCE: Duration = Duration::from_secs(3);
const DEV_SERVER_PATIENCE: Duration = Duration::from_secs(30);

const LABEL_BYTES: usize = 200;

pub struct Bash;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    command: String,
    /// In ms; default 120000
    timeout: Option<u64>,
    #[serde(default)]
    workdir: String,
    /// For servers and watchers: keeps running as a job
    #[serde(default)]
    background: bool,
    /// Asks the user for the whole network. Rarely needed: localhost and installs work without
    #[serde(default)]
    network: bool,
    /// Real .env secrets, if a result says they were withheld
    #[serde(default)]
    secrets: bool,
    /// Only if the sandbox blocked it; asks the user
    #[serde(default)]
    unsandboxed: bool,
}

pub struct Order {
    line: String,
    workdir: PathBuf,
    timeout: Duration,
    manner: Manner,
    unsandboxed: bool,
}

#[derive(Clone, PartialEq)]
enum Manner {
    Foreground,
    Background,
    DevServer,
    /// It runs already, so nothing starts and nobody is asked.
    Serving(Job),
}

impl Tool for Bash {
    type Args = Args;
    type Job = Order;

    fn spec(&self) -> Spec<'_> {
        let description = "Run a command in a fresh bash in the project folder, with no input. \
            It is sandboxed: it writes only in the project and /tmp. What it leaves running is \
            ended. Prefer read, edit, grep and glob for files.";
        Spec { name: "bash", key: "bash", description, deferred: false }
    }

    async fn prepare(&self, args: Args, cx: &Inspect) -> Result<Plan<Order>> {
        if args.command.trim().is_empty() {
            return Err(ToolError::invalid("The command is empty. Give one in \"command\"."));
        }
        if args.command.len() > MAX_COMMAND_BYTES {
            return Err(ProcessError::TooLong(args.command.len()).into());
        }
        let labels = new_labels(args.command.as_bytes(), &[]);
        if !labels.is_empty() {
            refuse_labels(&labels, &*cx.mask().await)?;
        }
        let workdir = cx.resolve(&args.workdir).await?;
        let dev_command = cx.situation().dev_command.as_ref();
        let (line, manner) = match dev_command {
            Some(dev) if starts(dev, &args.command, &workdir, cx.root()) => {
                (dev.clone(), running(dev, cx).map_or(Manner::DevServer, Manner::Serving))
            }
            _ if args.background => (args.command, Manner::Background),
            _ => (args.command, Manner::Foreground),
        };
        let access = Access::Command {
            command: line.clone(),
            workdir: workdir.clone(),
            network: args.network || manner == Manner::DevServer,
            unsandboxed: args.unsandboxed,
        };
        let secrets =
            args.secrets.then(|| Access::Named { key: SECRETS.to_owned(), subject: line.clone() });
        let label = match manner {
            Manner::Foreground => Label::new("Running", "Ran", headline(&line)),
            Manner::Serving(_) => Label::new("Finding", "Found", headline(&line)),
            _ => Label::new("Starting", "Started", headline(&line)),
        };
        let preview = View::Terminal { command: line.clone(), job: None };
        let (timeout, unsandboxed) = (timeout(args.timeout), args.unsandboxed);
        let starts_nothing = matches!(manner, Manner::Serving(_));
        let order = Order { line, workdir, timeout, manner, unsandboxed };
        let plan = Plan::new(order, label).preview(preview);
        Ok(if starts_nothing {
            plan
        } else {
            secrets.into_iter().fold(plan.needs(access), Plan::needs)
        })
    }

    async fn run(&self, order: Order, cx: &Execute) -> Result<Output> {
        let is_confined = !order.unsandboxed && cx.workspace().sandbox().await.is_ok();
        let command = match order.manner {
            Manner::Foreground => cx.command(order.line),
            _ => cx.job(order.line),
        };
        let limits = command.limits.filter(|_| is_confined);
        let command = Command { workdir: order.workdir, limits: limits.clone(), ..command };
        match order.manner {
            Manner::Foreground => {
                let output = |text: &str| cx.ports().progress.output(text);
                let watch =
                    Watch { timeout: order.timeout, cancel: cx.cancelled(), output: &output };
                let finished = cx.workspace().run(command, watch).await?;
                Ok(report::command(finished, order.timeout, limits.as_ref()))
            }
            Manner::Background => {
                let job = cx.workspace().start_job(command).await?;
                greet(&job, order.timeout.min(JOB_PATIENCE), cx).await
            }
            Manner::DevServer => {
                let job = cx.workspace().start_job(command).await?;
                greet(&job, order.timeout.min(DEV_SERVER_PATIENCE), cx).await
            }
            Manner::Serving(job) => greet(&job, order.timeout.min(DEV_SERVER_PATIENCE), cx).await,
        }
    }
}

async fn greet(job: &Job, patience: Duration, cx: &Execute) -> Result<Output> {
    let job = wait_for_job(&job.id, patience, |job| job.url.is_some(), cx).await?;
    report::job(&job, 0, cx).await
}

fn running(line: &str, cx: &Inspect) -> Option<Job> {
    let is_it = |job: &Job| job.command == line && job.state == JobState::Running && job.network;
    cx.jobs().into_iter().find(is_it)
}

/// Whether a line is the dev command, give or take what models add to start a server.
fn starts(dev_command: &str, line: &str, workdir: &Path, root: &Path) -> bool {
    let line = line.trim();
    let line = match line.strip_prefix("cd ").and_then(|rest| rest.split_once("&&")) {
        Some((folder, rest)) if Path::new(folder.trim().trim_matches(['"', '\''])) == root => rest,
        _ => line,
    };
    let line = line.trim_end_matches('&').trim().trim_end_matches("2>&1");
    // pnpm, Yarn and Bun run a script with or without the word, and npm does for `start`.
    let words = |line: &str| -> Vec<String> {
        line.split([' ', '\t']).filter(|it| !["", "run"].contains(it)).map(str::to_owned).collect()
    };
    workdir == root && words(line) == words(dev_command.trim())
}

fn headline(line: &str) -> String {
    let mut lines = line.trim().lines();
    let first = porthole_text::clip(lines.next().unwrap_or_default(), LABEL_BYTES);
    if lines.next().is_some() { format!("{first} …") } else { first.into_owned() }
}
