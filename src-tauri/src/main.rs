//! Porthole's window. It carries requests and updates between the UI and the engine, and has no
//! logic of its own.

mod app_commands;
mod arguments;
mod environment;
mod instance;
mod ipc;
mod menu;
mod notifications;
mod quit;
mod tray;
mod window;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::Arguments;
use clap::Parser;
use porthole_engine::{Engine, Options, data_folder, logging};
use porthole_protocol::request::GetAppInfo;
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Manager, RunEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use tokio::signal::unix::{SignalKind, signal};

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let project = arguments.project_from(Path::new(".")).unwrap_or_else(|error| error.exit());
    if !environment::has_display() {
        eprintln!("There is no display. Run `porthole serve` and open its address in a browser.");
        return ExitCode::FAILURE;
    }
    // zbus warns of every request to a portal, whose object does not exist yet.
    logging::start("warn,zbus::proxy=error");
    environment::prepare(arguments.safe_mode);
    let runtime = match porthole_engine::runtime() {
        Ok(runtime) => runtime,
        Err(error) => {
            eprintln!("Porthole cannot start its threads: {error}. Close some programs first.");
            return ExitCode::FAILURE;
        }
    };
    tauri::async_runtime::set(runtime.handle().clone());
    let code = run_window(project);
    // An open dialog cannot be cancelled, and waiting for it would hang the exit.
    runtime.shutdown_background();
    code
}

fn run_window(project: Option<PathBuf>) -> ExitCode {
    let mut builder = tauri::Builder::default();
    // Without a data folder the engine does not start, and says why.
    if let Ok(folder) = data_folder() {
        builder = builder.plugin(instance::plugin(&folder)).plugin(window::memory(&folder));
    }
    let app = builder
        .plugin(tauri_plugin_dialog::init())
        .manage(ipc::Streams::default())
        .manage(app_commands::AppCommands::default())
        .manage(window::Recall::default())
        .menu(menu::build)
        .on_menu_event(menu::on_choice)
        .invoke_handler(ipc::handler())
        .setup(|app| {
            if let Err(error) = start(app.handle(), project) {
                report_and_exit(app.handle(), &error.to_string());
            }
            Ok(())
        })
        .build(tauri::generate_context!(assets = window::Ui));
    match app {
        Ok(app) => ExitCode::from(u8::from(app.run_return(shut_down_on_exit) != 0)),
        Err(error) => {
            eprintln!("The window cannot open: {error}. `porthole serve` needs none.");
            ExitCode::FAILURE
        }
    }
}

fn start(app: &AppHandle, start_project: Option<PathBuf>) -> Result<(), Box<dyn Error>> {
    block_on(async { exit_on_signals(app) })?;
    let event_loop = app.clone();
    porthole_engine::set_main_thread(move |job| _ = event_loop.run_on_main_thread(job));
    let options = Options { attended: true, resident: true, start_project, ..Default::default() };
    let engine = block_on(Engine::start(options))?;
    app.manage(engine.clone());
    let info = block_on(engine.call(GetAppInfo {}))?;
    let window = window::open(app, &info.data_folder)?;
    tray::close_into_tray(&window, engine.clone());
    spawn(notifications::announce_desktop(engine.clone()));
    spawn(notifications::announce_inbox(engine, window));
    Ok(())
}

/// Someone who started Porthole from a menu never sees its standard error.
fn report_and_exit(app: &AppHandle, message: &str) {
    eprintln!("{message}");
    let dialog = app.dialog().message(message).title("Porthole cannot start");
    let app = app.clone();
    dialog.kind(MessageDialogKind::Error).show(move |_| app.exit(1));
}

/// Leaves by the same way as a closed window, so that dev servers and the browser end too.
fn exit_on_signals(app: &AppHandle) -> std::io::Result<()> {
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let (mut signals, app) = (signal(kind)?, app.clone());
        spawn(async move {
            signals.recv().await;
            app.exit(0);
        });
    }
    Ok(())
}

fn shut_down_on_exit(app: &AppHandle, event: RunEvent) {
    if let RunEvent::Exit = event
        && let Some(engine) = app.try_state::<Engine>()
    {
        block_on(engine.shutdown());
    }
}
