use std::path::Path;
use std::time::Duration;

use porthole_protocol::{Access, Label, SECRETS, View};
use porthole_services::{App, Service, Services, Step, TypedCommand, loopback_port};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use porthole_workspace::{MAX_COMMAND_BYTES, ProcessError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{report, run_in_foreground, service, timeout, wait_for_job};
use crate::masked::{new_labels, refuse_labels};
use crate::services::{serve, with_notes};

/// How long a call waits for a new job to print its URL, or to fail.
const JOB_STARTUP_WAIT: Duration = Duration::from_secs(3);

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

pub struct ShellCommand {
    line: String,
    timeout: Duration,
    run_mode: RunMode,
}

enum RunMode {
    Foreground,
    Background,
    /// A service or a setup step is confirmed with all of the app's commands, and not by itself.
    Service(Box<Service>),
    Setup(Step),
}

impl Bash {
    async fn run_mode(&self, args: &Args, workdir: &Path, cx: &PrepareContext) -> RunMode {
        let plain = if args.background { RunMode::Background } else { RunMode::Foreground };
        let Some((services, app)) = &self.services else { return plain };
        let line = TypedCommand::new(&args.command, workdir, cx.root());
        match (app.started_by(&line), app.step_of(&line)) {
            (Some(_), _) if args.unsandboxed => RunMode::Background,
            (Some(service), _) => RunMode::Service(Box::new(service.clone())),
            // An install that does not ask for the network can do without the question.
            (_, Some(step))
                if !args.unsandboxed
                    && (args.network
                        || step.migrates()
                        || !services.needs_question(app, None).await) =>
            {
                RunMode::Setup(step.clone())
            }
            _ => plain,
        }
    }
}

impl Tool for Bash {
    type Args = Args;
    type Prepared = ShellCommand;

    const SPEC: Spec<'static> = Spec::new(
        "bash",
        "Run a command in a fresh bash in the project folder, with no input. \
         It is sandboxed: it writes only in the project and /tmp. What it leaves running is \
         ended. Prefer read, edit, grep and glob for files.",
    )
    .always_loaded()
    .kind(ToolKind::Terminal)
    .category(Category::Execute)
    .exercises_app()
    .aliases(&["run", "shell", "run_terminal", "run_command", "terminal", "exec"])
    .claude_code_names(&["Bash"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<ShellCommand>> {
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
        let run_mode = self.run_mode(&args, &workdir, cx).await;
        let line = match &run_mode {
            RunMode::Service(service) => service.line(),
            RunMode::Setup(step) => step.line(),
            RunMode::Foreground | RunMode::Background => args.command,
        };
        let access = Access::Command {
            command: line.clone(),
            workdir,
            network: args.network,
            unsandboxed: args.unsandboxed,
        };
        let secrets =
            args.secrets.then(|| Access::Named { key: SECRETS.to_owned(), subject: line.clone() });
        let label = match run_mode {
            RunMode::Foreground | RunMode::Setup(_) => {
                Label::new("Running", "Ran", headline(&line))
            }
            RunMode::Background | RunMode::Service(_) => {
                Label::new("Starting", "Started", headline(&line))
            }
        };
        let preview = View::Terminal { command: line.clone(), job: None };
        let accesses = match run_mode {
            RunMode::Foreground => [access].into_iter().chain(secrets).collect(),
            RunMode::Background => [access, Access::Jobs].into_iter().chain(secrets).collect(),
            RunMode::Service(_) => vec![Access::Jobs],
            RunMode::Setup(_) => Vec::new(),
        };
        let shell_command = ShellCommand { line, timeout: timeout(args.timeout), run_mode };
        Ok(Plan { accesses, ..Plan::new(shell_command, label).preview(preview) })
    }

    async fn run(&self, shell_command: ShellCommand, cx: &RunContext) -> Result<Output> {
        let Some((services, app)) = &self.services else {
            return run_command(shell_command, cx).await;
        };
        match &shell_command.run_mode {
            RunMode::Service(it) => {
                service::start(services, app, it, shell_command.timeout, cx).await
            }
            RunMode::Setup(step) => service::set_up(services, app, step, cx).await,
            RunMode::Background => run_command(shell_command, cx).await,
            RunMode::Foreground => {
                let notes = serve(services, &requested_ports(&shell_command.line), cx).await?;
                with_notes(run_command(shell_command, cx).await, &notes)
            }
        }
    }
}

async fn run_command(shell_command: ShellCommand, cx: &RunContext) -> Result<Output> {
    if let RunMode::Background = shell_command.run_mode {
        let job = cx.workspace().start_job(&shell_command.line).await?;
        let wait_limit = shell_command.timeout.min(JOB_STARTUP_WAIT);
        let job = wait_for_job(&job.id, wait_limit, |job| job.url.is_some(), cx).await?;
        return report::job(&job, 0, cx).await;
    }
    run_in_foreground(&shell_command.line, shell_command.timeout, cx).await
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
