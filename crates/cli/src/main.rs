//! The `porthole` command line: a transport for the engine, with no logic of its own.

mod arguments;
mod board;
mod commands;
mod error;
mod output;
mod proof;
mod run;
mod serve;
mod signals;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use error::Result;
use porthole_engine::{Engine, Options};
use tracing_subscriber::EnvFilter;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let filter =
        EnvFilter::try_from_env("PORTHOLE_LOG").unwrap_or_else(|_| "porthole=error".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();
    let outcome = match arguments.command {
        Some(Command::Manual(command)) => commands::manual::run(command),
        Some(command) => in_runtime(command),
        None => commands::window::open(arguments.window),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => error.report(),
    }
}

fn in_runtime(command: Command) -> Result<()> {
    let runtime = porthole_engine::runtime()?;
    let outcome = runtime.block_on(with_engine(command));
    // A read of the terminal cannot be cancelled, and waiting for it would hang the exit.
    runtime.shutdown_background();
    outcome
}

async fn with_engine(command: Command) -> Result<()> {
    let options = match &command {
        Command::Run(run) => {
            Options { attended: run.is_attended(), trust_projects: run.trust, ..Options::default() }
        }
        Command::Serve(serve) => Options {
            attended: true,
            resident: true,
            start_project: serve.folder.clone(),
            ..Options::default()
        },
        Command::Board(board) => {
            let attended = arguments::is_at_terminal();
            Options { attended, trust_projects: board.trust, ..Options::default() }
        }
        Command::Proof(proof::Command::Run(run)) => {
            Options { trust_projects: run.trust, ..Options::default() }
        }
        Command::Proof(proof::Command::Trace(trace)) => {
            Options { trust_projects: trace.trust, ..Options::default() }
        }
        Command::Proof(proof::Command::Bisect(bisect)) => {
            Options { trust_projects: bisect.trust, ..Options::default() }
        }
        Command::Proof(proof::Command::Confirm(confirm)) => {
            Options { trust_projects: confirm.trust, ..Options::default() }
        }
        Command::Routine(_) => {
            Options { attended: arguments::is_at_terminal(), ..Options::default() }
        }
        _ => Options::default(),
    };
    let engine = Engine::start(options).await?;
    if !matches!(command, Command::Project(_)) {
        commands::project::follow_move(&engine).await;
    }
    let outcome = dispatch(&engine, command).await;
    engine.shutdown().await;
    outcome
}

async fn dispatch(engine: &Engine, command: Command) -> Result<()> {
    match command {
        Command::Run(arguments) => run::run(engine, arguments).await,
        Command::Serve(arguments) => {
            Ok(serve::run(engine.clone(), arguments.port, signals::on_stop()?).await?)
        }
        Command::Manual(command) => commands::manual::run(command),
        Command::Voice(command) => commands::voice::run(engine, command).await,
        Command::Board(arguments) => board::run(engine, arguments.command).await,
        Command::Proof(command) => proof::run(engine, command).await,
        Command::Routine(arguments) => commands::routine::run(engine, *arguments).await,
        Command::Sync(format) => commands::providers::sync(engine, format).await,
        Command::Doctor(format) => commands::doctor::run(engine, format).await,
        Command::Explain(arguments) => commands::rules::explain(engine, arguments).await,
        Command::Trust(arguments) => commands::rules::trust(engine, arguments).await,
        Command::Session(command) => commands::session::run(engine, command).await,
        Command::Project(command) => commands::project::run(engine, command).await,
        Command::Models(arguments) => commands::providers::models(engine, arguments).await,
        Command::Acp(command) => commands::acp::run(engine, command).await,
        Command::Mcp(arguments) => commands::mcp::run(engine, arguments).await,
        Command::Auth(arguments) => commands::providers::auth(engine, arguments).await,
    }
}
