//! The native menu. Its commands are the page's, and so are their keys: a key that the menu took
//! would never reach a dialog, or the page in the browser panel.

use tauri::menu::{Menu, MenuEvent, MenuItemBuilder, SubmenuBuilder};
use tauri::{AppHandle, Manager, Wry};

use crate::app_commands::{AppCommand, AppCommands};
use crate::quit;

const QUIT: &str = "quit";

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let quit = MenuItemBuilder::with_id(QUIT, "&Quit").accelerator("CmdOrCtrl+Q").build(app)?;
    let mut file = SubmenuBuilder::new(app, "&File")
        .text("newChat", "&New chat")
        .text("openFolder", "&Open a folder…")
        .text("editor", "Open the project in your &editor");
    let menu = Menu::new(app)?;
    if cfg!(target_os = "macos") {
        let own = SubmenuBuilder::new(app, "Porthole").about(None).text("settings", "Settings…");
        let own = own.separator().hide().hide_others().separator().item(&quit);
        // Without these items, a web view on macOS has no copy and paste.
        let edit = SubmenuBuilder::new(app, "Edit").undo().redo().separator();
        let edit = edit.cut().copy().paste().select_all();
        menu.append_items(&[&own.build()?, &file.close_window().build()?, &edit.build()?])?;
    } else {
        file = file.separator().text("settings", "&Settings…").separator().item(&quit);
        menu.append(&file.build()?)?;
    }
    let view = SubmenuBuilder::new(app, "&View")
        .text("palette", "&Search and commands…")
        .separator()
        .text("write", "&Chat")
        .text("board", "&Board")
        .text("proofs", "&Proofs")
        .text("channels", "C&hannels")
        .text("routines", "&Routines")
        .text("inbox", "&Inbox")
        .separator()
        .text("sidebar", "Hide or show the si&debar");
    let help = SubmenuBuilder::new(app, "&Help").text("keys", "&Keyboard shortcuts");
    menu.append_items(&[&view.build()?, &help.build()?])?;
    Ok(menu)
}

pub fn on_choice(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        QUIT => drop(tauri::async_runtime::spawn(quit::with_consent(app.clone()))),
        command => app.state::<AppCommands>().send(AppCommand::Run { command: command.to_owned() }),
    }
}
