//! The commands and their flags. Doc comments here are the help text.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use porthole_protocol::{Mode, ModelRef, Preset};

/// A desktop coding agent that you can watch. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "porthole", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Window,
}

#[derive(Subcommand)]
pub enum Command {
    /// Do one task in the current folder, without a window
    Run(Run),
    /// Serve the window to a web browser on this machine
    Serve(Serve),
    /// Write, run, review and merge this folder's cards
    Board(Box<crate::board::BoardArguments>),
    /// List, replay and export this folder's proofs
    #[command(subcommand)]
    Proof(crate::proof::Command),
    /// List, add, pause and run this folder's routines
    Routine(Box<crate::commands::routine::Routines>),
    /// Cache the tools, agents and skills of your ToothFairyAI workspace
    Sync(Format),
    /// Show what was found and what is missing, with remedies
    Doctor(Format),
    /// Show whether something is allowed, asked or denied, and which rule decides
    Explain(Explain),
    /// Trust the settings in this project's files
    Trust(Trust),
    /// List, search, export, fork, undo and redo this folder's sessions
    #[command(subcommand)]
    Session(Session),
    /// Tell Porthole that a project's folder has moved
    #[command(subcommand)]
    Project(crate::commands::project::Command),
    /// List the models that can be used now, or download one
    Models(Models),
    /// List, add and remove providers' keys
    Auth(Auth),
    /// Set up other agents, such as Claude Code and Codex
    #[command(subcommand)]
    Acp(crate::commands::acp::Acp),
    /// List, add and sign in to MCP servers, or be one
    Mcp(crate::commands::mcp::Mcp),
    /// Turn speech into text, and text into speech
    #[command(subcommand)]
    Voice(crate::commands::voice::Voice),
    #[command(flatten)]
    Manual(crate::commands::manual::Manual),
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Models {
    #[command(subcommand)]
    pub command: Option<ModelsCommand>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// List the models that can be used now
    List(Format),
    /// Download a model that needs no account, for llama-server to run
    Pull {
        /// Without one, the best that fits this machine's memory
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct Window {
    /// The project to open
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Draw without the graphics card, for a window that stays blank
    #[arg(long)]
    pub safe_mode: bool,
}

#[derive(Args)]
pub struct Run {
    /// The task. Without one, or with -, it is read from standard input
    pub prompt: Vec<String>,
    /// Resume this folder's newest session
    #[arg(short, long = "continue", conflicts_with = "session")]
    pub resume: bool,
    /// Resume this session
    #[arg(short, long, value_name = "ID")]
    pub session: Option<String>,
    /// The model, in place of the configured one
    #[arg(short, long, value_name = "PROVIDER/MODEL")]
    pub model: Option<ModelRef>,
    /// How hard the model thinks: low, medium, high, max, or a name from its config
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    #[command(flatten)]
    pub rules: RuleChoices,
    /// Work the task in this loop, such as fix-bug
    #[arg(long, value_name = "NAME")]
    pub r#loop: Option<String>,
    /// A command that has to pass before the task counts as done
    #[arg(long, value_name = "COMMAND")]
    pub gate: Option<String>,
    /// Attach a file or an image; may be repeated
    #[arg(short, long = "file", value_name = "PATH")]
    pub files: Vec<String>,
    /// Stop after this many replies of the model
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_steps: Option<u32>,
    /// Stop once this much is spent, where the model's price is known
    #[arg(long, value_name = "USD", value_parser = dollars)]
    pub max_cost: Option<f64>,
    /// Trust the settings in this project's files, for this run alone
    #[arg(long)]
    pub trust: bool,
    /// Print the session's events as JSON, one a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct RuleChoices {
    /// The agent, in place of the default one
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// How much of the project the agent can reach
    #[arg(long, value_parser = mode())]
    pub mode: Option<Mode>,
    /// How much runs unasked
    #[arg(long, value_name = "PRESET", value_parser = preset())]
    pub approval: Option<Preset>,
}

#[derive(Args)]
pub struct Serve {
    /// The project to open
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = crate::serve::DEFAULT_PORT)]
    pub port: u16,
}

#[derive(Args)]
pub struct Explain {
    /// A permission, such as bash, edit, read or browser
    pub key: String,
    /// A command, a path, an origin or a name
    #[arg(default_value = "*")]
    pub subject: String,
    #[command(flatten)]
    pub rules: RuleChoices,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Trust {
    /// The project, in place of the current folder
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Do not ask at the terminal
    #[arg(short, long)]
    pub yes: bool,
    /// Withdraw the trust
    #[arg(long, conflicts_with = "yes")]
    pub revoke: bool,
}

#[derive(Subcommand)]
pub enum Session {
    /// List this folder's sessions, the newest first
    List(Format),
    /// Print a session's transcript
    Show(SessionChoice),
    /// Find the sessions in which all these words were said
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print a session as Markdown, or its whole log as JSON
    Export(SessionChoice),
    /// Copy a session's conversation to a new session, and print that one's id
    Fork {
        #[command(flatten)]
        session: SessionChoice,
        /// Leave out this turn and all after it, as `session show` numbers them
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        before: Option<u32>,
    },
    /// Delete a session. The project's files stay as they are
    Delete(SessionChoice),
    /// Undo the last turn, in the files and in the conversation
    Undo(Undo),
    /// Redo what the last undo reverted
    Redo(SessionChoice),
    /// List what undos and reverts displaced, or bring it back
    Restore(Restore),
}

#[derive(Args)]
pub struct SessionChoice {
    /// Without one, this folder's newest
    pub id: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Undo {
    #[command(flatten)]
    pub session: SessionChoice,
    /// Undo this turn and all after it, as `session show` numbers them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub turn: Option<u32>,
    /// Only the files
    #[arg(long, conflicts_with = "conversation")]
    pub files: bool,
    /// Only the conversation
    #[arg(long)]
    pub conversation: bool,
    /// Also undo every file that someone else may have written while a tool ran
    #[arg(long, conflicts_with = "conversation")]
    pub all: bool,
    /// Also undo this one of those files. Repeat it for more
    #[arg(long, value_name = "FILE", conflicts_with = "conversation")]
    pub include: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Restore {
    #[command(flatten)]
    pub session: SessionChoice,
    /// The undo or revert whose files to bring back, as the list numbers them
    #[arg(long, value_name = "N")]
    pub from: Option<porthole_protocol::Seq>,
    /// Only this file. Repeat it for more
    #[arg(long, value_name = "FILE", requires = "from")]
    pub file: Vec<PathBuf>,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Auth {
    #[command(subcommand)]
    pub command: Option<AuthCommand>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum AuthCommand {
    /// List the providers, and where each one's key comes from
    List(Format),
    /// Test a key or a server, and save it. The key is asked for, or read from standard input.
    /// `chatgpt` signs in with your plan, in the browser
    Login(Login),
    /// Forget a saved key, or sign out of ChatGPT
    Logout { provider: String },
}

#[derive(Args)]
pub struct Login {
    /// A name from `auth list`, or a new one for the server at --url
    pub provider: String,
    /// The server's base URL, such as http://localhost:8080/v1
    #[arg(long)]
    pub url: Option<String>,
    /// For azure: the resource's name or endpoint
    #[arg(long)]
    pub resource: Option<String>,
    /// For amazon-bedrock and google-vertex
    #[arg(long)]
    pub region: Option<String>,
    /// For amazon-bedrock: a profile of the AWS CLI
    #[arg(long)]
    pub profile: Option<String>,
    /// For google-vertex: the project's id
    #[arg(long)]
    pub project: Option<String>,
    /// For anthropic: the workspace's id, where the key is linked to you
    #[arg(long)]
    pub workspace: Option<String>,
    /// For chatgpt: use another account or workspace than last time
    #[arg(long)]
    pub other_account: bool,
}

impl Run {
    pub fn is_attended(&self) -> bool {
        !self.json && is_at_terminal()
    }
}

pub fn is_at_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

fn mode() -> impl TypedValueParser<Value = Mode> {
    let named = |name: String| serde_json::from_value::<Mode>(name.into());
    PossibleValuesParser::new(["chat", "plan", "edit"]).try_map(named)
}

pub fn preset() -> impl TypedValueParser<Value = Preset> {
    let named = |name: String| serde_json::from_value::<Preset>(name.into());
    PossibleValuesParser::new(Preset::ALL.map(Preset::name)).try_map(named)
}

pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok().filter(|amount| *amount > 0.0);
    amount.ok_or("give an amount above zero, such as 2.50")
}
