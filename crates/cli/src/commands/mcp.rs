//! `porthole mcp`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use porthole_engine::Engine;
use porthole_protocol::{
    AddMcpServer, ListMcpServers, McpServer, McpState, RemoveMcpServer, SignInToMcpServer,
};

use crate::arguments::Format;
use crate::error::{CliError, Result};
use crate::output::{note, say, say_json, say_table};
use crate::signals;

const POLL: Duration = Duration::from_millis(100);

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Mcp {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Start each server, and show its state
    List(Format),
    /// Add a server to your config
    Add {
        name: String,
        /// A URL, or a program and its arguments
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        target: Vec<String>,
    },
    /// Take a server out of your config
    Remove { name: String },
    /// Start a server, and show what it prints
    Log { name: String },
    /// Sign in to a remote server
    Login { name: String },
    /// Give another agent the browser, picks and proofs, as an MCP server on standard input and output
    Serve {
        /// The project; by default, the current directory
        folder: Option<PathBuf>,
    },
}

pub async fn run(engine: &Engine, arguments: Mcp) -> Result<()> {
    match arguments.command.unwrap_or(Command::List(arguments.format)) {
        Command::List(format) => {
            let servers = listed_when(engine, |server| server.state != McpState::Starting).await?;
            if format.json {
                return say_json(&servers);
            }
            if servers.is_empty() {
                note("There is no MCP server. Add one with `porthole mcp add NAME COMMAND`.");
            }
            say_table(&servers.iter().map(row).collect::<Vec<_>>())
        }
        Command::Add { name, target } => {
            let target = shell_words::join(target);
            engine.call(AddMcpServer { name, target, values: BTreeMap::new() }).await?;
            say("Added. `porthole mcp` tries it.")
        }
        Command::Remove { name } => {
            engine.call(RemoveMcpServer { name }).await?;
            say("Removed.")
        }
        Command::Log { name } => {
            say(one_when(engine, &name, |state| *state != McpState::Starting).await?.log)
        }
        Command::Serve { folder } => {
            let folder = std::path::absolute(folder.unwrap_or_else(|| ".".into()))?;
            let serving =
                engine.app.turns.serve_mcp(&folder, tokio::io::stdin(), tokio::io::stdout());
            Ok(signals::on_stop()?
                .run_until_cancelled(Box::pin(serving))
                .await
                .unwrap_or(Ok(()))?)
        }
        Command::Login { name } => {
            let project = std::env::current_dir()?;
            let url = engine.call(SignInToMcpServer { project, name: name.clone() }).await?;
            say(format!("Sign in here, in a browser on this machine:\n{url}"))?;
            let is_over =
                |state: &McpState| !matches!(state, McpState::Starting | McpState::NeedsSignIn);
            say_table(&[row(&one_when(engine, &name, is_over).await?)])
        }
    }
}

async fn one_when(
    engine: &Engine,
    name: &str,
    holds: impl Fn(&McpState) -> bool,
) -> Result<McpServer> {
    let servers = listed_when(engine, |server| server.name != name || holds(&server.state)).await?;
    let unknown = || CliError::Usage(format!("There is no MCP server {name:?}"));
    servers.into_iter().find(|server| server.name == name).ok_or_else(unknown)
}

async fn listed_when(
    engine: &Engine,
    holds: impl Fn(&McpServer) -> bool,
) -> Result<Vec<McpServer>> {
    let stop = signals::on_stop()?;
    loop {
        let servers = engine.call(ListMcpServers { project: std::env::current_dir()? }).await?;
        if servers.iter().all(&holds) {
            return Ok(servers);
        }
        stop.run_until_cancelled(tokio::time::sleep(POLL)).await.ok_or(CliError::Interrupted)?;
    }
}

fn row(server: &McpServer) -> [String; 3] {
    let state = match &server.state {
        McpState::Off => "off".to_owned(),
        McpState::Starting => "starting".to_owned(),
        McpState::Ready => format!("ready; tools: {}", server.tools.len()),
        McpState::NeedsSignIn => format!("needs `porthole mcp login {}`", server.name),
        McpState::Failed { message } => format!("failed: {message}"),
    };
    [server.name.clone(), server.target.clone(), state]
}
