use std::collections::HashSet;

use futures::StreamExt;
use notify_rust::Notification;
use porthole_engine::Engine;
use porthole_protocol::{DesktopHold, Topic, Update};
use tauri::async_runtime::spawn_blocking;
use tauri::{UserAttentionType, WebviewWindow};

const MAX_BODY_CHARS: usize = 200;
const BLOCKED: &str = "An agent is blocked";

/// Tells the person of each new thing that waits for them, unless they are in the window.
pub async fn announce_inbox(engine: Engine, window: WebviewWindow) {
    let mut updates = match engine.subscribe(Topic::Inbox, 0).await {
        Ok(updates) => updates,
        Err(error) => return tracing::warn!(%error, "there will be no notifications"),
    };
    let mut known = HashSet::new();
    while let Some(Update::Inbox { items, blockers }) = updates.next().await {
        let asks = items.into_iter().map(|it| (it.id.to_string(), it.title, it.ask.summary()));
        let blockers = blockers.into_iter().map(|it| (it.id.to_string(), BLOCKED.into(), it.text));
        let waiting: Vec<(String, String, String)> = asks.chain(blockers).collect();
        let new = waiting.iter().find(|(id, ..)| !known.contains(id)).cloned();
        known = waiting.into_iter().map(|(id, ..)| id).collect();
        if let Some((_, title, body)) = new {
            let window = window.clone();
            // Both the window and the notification service can be slow to answer.
            spawn_blocking(move || announce(&title, &body, &window));
        }
    }
}

/// The window's own banner may lie behind the program that the agent works in.
pub async fn announce_desktop(engine: Engine) {
    let Ok(mut updates) = engine.subscribe(Topic::Desktop, 0).await else { return };
    while let Some(Update::Desktop { hold }) = updates.next().await {
        if let Some(DesktopHold { how_to_stop, .. }) = hold {
            spawn_blocking(move || notify("The agent has your mouse", &how_to_stop));
        }
    }
}

fn announce(title: &str, body: &str, window: &WebviewWindow) {
    if window.is_focused().unwrap_or(false) {
        return;
    }
    _ = window.request_user_attention(Some(UserAttentionType::Informational));
    notify(title, body);
}

fn notify(title: &str, body: &str) {
    let body: String = body.chars().take(MAX_BODY_CHARS).collect();
    let mut notification = Notification::new();
    notification.appname("Porthole").summary(title).body(&as_plain_text(body));
    if let Err(error) = notification.show() {
        tracing::info!(%error, "the desktop showed no notification");
    }
}

/// Linux desktops read a notification's body as markup.
fn as_plain_text(text: String) -> String {
    if cfg!(target_os = "macos") {
        return text;
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
