//! Asks before the person's work is cut off. A signal, as at a logout, does not come this way.

use porthole_engine::Engine;
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::sync::{Mutex, oneshot};

use crate::window;

const MAX_NAMED: usize = 5;
const KEEP_WORKING: &str = "Keep working";
const QUIT: &str = "Stop and quit";

pub async fn with_consent(app: AppHandle) {
    static ASKING: Mutex<()> = Mutex::const_new(());
    let Ok(_only_question) = ASKING.try_lock() else { return };
    let work = match app.try_state::<Engine>() {
        // A broken store must not keep the window open.
        Some(engine) => engine.app.work_in_progress().await.unwrap_or_default(),
        None => Vec::new(),
    };
    if work.is_empty() || is_confirmed(&app, &work).await {
        app.exit(0);
    }
}

/// The dialog is the desktop's own, so that it works also when the page hangs.
async fn is_confirmed(app: &AppHandle, work: &[String]) -> bool {
    let mut dialog = app
        .dialog()
        .message(warning(work))
        .title("Quit Porthole?")
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom(QUIT.into(), KEEP_WORKING.into()));
    if let Some(window) = window::bring_back(app) {
        dialog = dialog.parent(&window);
    }
    let (sender, answer) = oneshot::channel();
    dialog.show(|is_confirmed| _ = sender.send(is_confirmed));
    answer.await.unwrap_or(false)
}

fn warning(work: &[String]) -> String {
    let mut lines: Vec<_> = work.iter().take(MAX_NAMED).map(|title| format!("• {title}")).collect();
    if work.len() > MAX_NAMED {
        lines.push(format!("and {} more", work.len() - MAX_NAMED));
    }
    format!("Quitting stops this work. What is done so far is kept.\n\n{}", lines.join("\n"))
}
