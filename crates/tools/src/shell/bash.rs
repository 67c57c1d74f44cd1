use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::{Access, Label, SECRETS, View};
use porthole_services::{App, Service, Services, Step, Typed, loopback_port};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError};
use porthole_workspace::{Command, MAX_COMMAND_BYTES, ProcessError, Watch};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{report, service, timeout, wait_for_job};
use crate::masked::{new_labels, refuse_labels};
use crate::services::{serve, with_remarks};

/// How long a call waits for a new job to print its URL, or to fail.
const JOB_PATIENCE: Duration = Duration::from_secs(3);

const LABEL_BYTES: usize = 200;

#[derive(Default)]
pub struct Bash {
    /// The project's services, and its app as it was when the turn began.
    pub services: Option<(Services, App)>,
}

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

enum Manner {
    Foreground,
    Background,
    /// These two are confirmed with all of the app's commands, and not one by one.
    Service(Box<Service>),
    SetUp(Step),
}

impl Bash {
    async fn manner(&self, args: &Args, workdir: &Path, cx: &PrepareContext) -> Manner {
        let plain = if args.background { Manner::Background } else { Manner::Foreground };
        let Some((services, app)) = &self.services else { return plain };
        let line = Typed::new(&args.command, workdir, cx.root());
        match (app.started_by(&line), app.step_of(&line)) {
            (Some(_), _) if args.unsandboxed => Manner::Background,
            (Some(service), _) => Manner::Service(Box::new(service.clone())),
            // An install that does not ask for the network can do without the question.
            (_, Some(step))
                if !args.unsandboxed
                    && (args.network
                        || step.migrates()
                        || !services.needs_question(app, None).await) =>
            {
                Manner::SetUp(step.clone())
            }
            _ => plain,
        }
    }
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

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Order>> {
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
        let manner = self.manner(&args, &workdir, cx).await;
        let line = match &manner {
            Manner::Service(service) => service.line(),
            Manner::SetUp(step) => step.line(),
            Manner::Foreground | Manner::Background => args.command,
        };
        let access = Access::Command {
            command: line.clone(),
            workdir: workdir.clone(),
            network: args.network,
            unsandboxed: args.unsandboxed,
        };
        let secrets =
            args.secrets.then(|| Access::Named { key: SECRETS.to_owned(), subject: line.clone() });
        let label = match manner {
            Manner::Foreground | Manner::SetUp(_) => Label::new("Running", "Ran", headline(&line)),
            Manner::Background | Manner::Service(_) => {
                Label::new("Starting", "Started", headline(&line))
            }
        };
        let preview = View::Terminal { command: line.clone(), job: None };
        let (timeout, unsandboxed) = (timeout(args.timeout), args.unsandboxed);
        let is_of_the_app = matches!(manner, Manner::Service(_) | Manner::SetUp(_));
        let order = Order { line, workdir, timeout, manner, unsandboxed };
        let plan = Plan::new(order, label).preview(preview);
        Ok(if is_of_the_app {
            plan
        } else {
            secrets.into_iter().fold(plan.needs(access), Plan::needs)
        })
    }

    async fn run(&self, order: Order, cx: &RunContext) -> Result<Output> {
        let Some((services, app)) = &self.services else { return run_command(order, cx).await };
        match &order.manner {
            Manner::Service(it) => service::start(services, app, it, order.timeout, cx).await,
            Manner::SetUp(step) => service::set_up(services, app, step, cx).await,
            Manner::Background => run_command(order, cx).await,
            Manner::Foreground => {
                let remarks = serve(services, &requested_ports(&order.line), cx).await?;
                with_remarks(run_command(order, cx).await, &remarks)
            }
        }
    }
}

async fn run_command(order: Order, cx: &RunContext) -> Result<Output> {
    let is_confined = !order.unsandboxed && cx.workspace().sandbox().await.is_ok();
    let is_job = matches!(order.manner, Manner::Background);
    let command = if is_job { cx.job(order.line) } else { cx.command(order.line) };
    let limits = command.limits.filter(|_| is_confined);
    let command = Command { workdir: order.workdir, limits: limits.clone(), ..command };
    if is_job {
        let job = cx.workspace().start_job(command).await?;
        let patience = order.timeout.min(JOB_PATIENCE);
        let job = wait_for_job(&job.id, patience, |job| job.url.is_some(), cx).await?;
        return report::job(&job, 0, cx).await;
    }
    let output = |text: &str| cx.ports().progress.output(text);
    let watch = Watch { timeout: order.timeout, cancel: cx.cancelled(), output: &output };
    let finished = cx.workspace().run(command, watch).await?;
    Ok(report::command(finished, order.timeout, limits.as_ref()))
}

/// The ports of the loopback that a line such as `curl localhost:8000/api` goes to.
fn requested_ports(line: &str) -> Vec<u16> {
    let words = || line.split(|letter: char| letter.is_whitespace() || "\"'();|&".contains(letter));
    if !words().any(|word| ["curl", "wget", "http", "xh"].contains(&word)) {
        return Vec::new();
    }
    let port =
        |word: &str| loopback_port(&format!("http://{}", word.trim_start_matches("http://")));
    words().filter(|word| word.contains(':')).filter_map(port).collect()
}

fn headline(line: &str) -> String {
    let mut lines = line.trim().lines();
    let first = porthole_text::clip(lines.next().unwrap_or_default(), LABEL_BYTES);
    if lines.next().is_some() { format!("{first} …") } else { first.into_owned() }
}
