//! The tool with which an agent asks the person to run a command that needs input.

use std::path::PathBuf;

use porthole_project::LoadedProject;
use porthole_protocol::{Ask, Label, SessionId, Tone, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use porthole_turns::{ToolProvider, ToolScope};
use porthole_workspace::Shell;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::terminal::Ending;
use crate::transcript::Transcript;
use crate::{Terminals, login_shell};

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[HandOver::SPEC];

/// The person has to be able to read all of it.
const MAX_COMMAND_BYTES: usize = 4000;

/// These fail in a worktree's user namespace, where root's programs and settings are nobody's.
const NEED_THE_MACHINE: [&str; 9] =
    ["sudo", "su", "doas", "pkexec", "ssh", "scp", "sftp", "rsync", "git"];

struct HandOver {
    terminals: Terminals,
    project: LoadedProject,
    session: SessionId,
}

#[derive(Deserialize, JsonSchema)]
struct Args {
    command: String,
    /// What the user will have to enter, in a sentence
    #[serde(default)]
    reason: String,
    #[serde(default)]
    workdir: String,
}

struct Request {
    command: String,
    reason: String,
    workdir: PathBuf,
}

impl ToolProvider for Terminals {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        let (project, session) = (scope.project.clone(), scope.session.clone());
        tools.add(HandOver { terminals: self.clone(), project, session });
    }
}

impl Tool for HandOver {
    type Args = Args;
    type Prepared = Request;

    // The person is asked in `run`, where no rule, preset or hook can answer for them.
    const SPEC: Spec<'static> = Spec::new(
        "handover",
        "Ask the user to run a command in their terminal, when it needs a password or other \
         input that no flag can give. You get its exit code and output, and cannot type in it.",
    )
    .kind(ToolKind::Terminal)
    .risk(ToolRisk::Internal)
    .modes(&[porthole_protocol::Mode::Edit]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Request>> {
        let command = args.command.trim().to_owned();
        if command.is_empty() || command.len() > MAX_COMMAND_BYTES {
            let message = format!("Give a command of 1 to {MAX_COMMAND_BYTES} bytes.");
            return Err(ToolError::invalid(message));
        }
        if command.chars().any(is_invisible) || command.contains("\n\n\n") {
            return Err(ToolError::invalid(
                "The user could not read this command as it would run. Leave out its invisible \
                 characters and blank lines.",
            ));
        }
        let workdir = cx.resolve(&args.workdir).await?;
        let first_line = command.lines().next().unwrap_or_default();
        let label = Label::new("Handing over", "Handed over", first_line);
        let preview = View::Terminal { command: command.clone(), job: None };
        let access = Self::SPEC.access(&command);
        let request = Request { command, reason: args.reason, workdir };
        Ok(Plan::new(request, label).needs(access).preview(preview))
    }

    async fn run(&self, request: Request, cx: &RunContext) -> Result<Output> {
        let Request { command, reason, workdir } = request;
        if let Some(denial) = cx.ports().permissions.denial_of(&command).await {
            return Err(ToolError::Refused(denial));
        }
        let is_root = workdir == self.project.workspace.root();
        let folder = (!is_root).then(|| cx.display(&workdir));
        cx.ports().prompter.ask(Ask::Terminal { command: command.clone(), reason, folder }).await?;

        let shell = Shell {
            machine_network: needs_the_machine(&command),
            line: Some(command),
            workdir,
            ..login_shell(&self.project)
        };
        let started = self.terminals.start(&self.project, Some(&self.session), shell).await;
        let (terminal, following) = started.map_err(ToolError::failed)?;
        let _ends_with_the_call = terminal.closing.clone().drop_guard();
        let ending = cx.cancelled().run_until_cancelled(following).await;
        let ending = ending.ok_or(ToolError::Cancelled)?.map_err(ToolError::failed)?;
        let screen = terminal.transcript.lock().take().map(Transcript::finish).unwrap_or_default();
        Ok(report(&self.project.workspace.mask().await.apply(&screen), ending))
    }
}

fn report(screen: &str, ending: Ending) -> Output {
    let (verdict, fault) = match ending {
        Ending::Exited(code) => (
            format!("The user ran it in their terminal. Exit code {code}."),
            (code != 0).then(|| format!("exit {code}")),
        ),
        Ending::Closed => {
            ("The user closed the terminal before it ended.".into(), Some("stopped".into()))
        }
        Ending::Lost => {
            ("The connection to its machine was lost before it ended.".into(), Some("lost".into()))
        }
    };
    let screen = if screen.is_empty() { "(no output)" } else { screen };
    let output =
        Output { failed: fault.is_some(), ..Output::text(format!("{screen}\n\n{verdict}")) };
    match fault {
        Some(fault) => output.note(Tone::Bad, fault),
        None => output,
    }
}

/// Control characters, and those of no width or that turn the direction of text.
fn is_invisible(letter: char) -> bool {
    let is_format = matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    is_format || (letter.is_control() && !matches!(letter, '\n' | '\t'))
}

fn needs_the_machine(command: &str) -> bool {
    let mut words =
        command.split(|letter: char| letter.is_whitespace() || "();|&".contains(letter));
    words.any(|word| NEED_THE_MACHINE.contains(&word))
}
