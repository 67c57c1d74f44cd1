//! One window for each data folder. A second start hands its folder to the first, and ends.

use std::path::Path;

use clap::Parser;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, Wry};

use crate::app_commands::{AppCommand, AppCommands};
use crate::arguments::Arguments;
use crate::window;

pub fn plugin(data_folder: &Path) -> TauriPlugin<Wry> {
    let home = blake3::hash(data_folder.as_os_str().as_encoded_bytes()).to_hex();
    tauri_plugin_single_instance::Builder::new()
        .dbus_id(format!("dev.porthole.desktop.home_{}", &home[..16]))
        .callback(take_over)
        .build()
}

fn take_over(app: &AppHandle, words: Vec<String>, started_in: String) {
    let arguments = Arguments::try_parse_from(words);
    match arguments.and_then(|arguments| arguments.project_from(Path::new(&started_in))) {
        Ok(Some(path)) => app.state::<AppCommands>().send(AppCommand::Open { path }),
        Ok(None) => {}
        Err(error) => tracing::warn!(%error, "a second start was not understood"),
    }
    window::bring_back(app);
}
