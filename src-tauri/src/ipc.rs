//! The engine's three calls as Tauri commands. The other half is `ui/src/api/desktop.ts`.

use std::collections::HashMap;

use futures::StreamExt;
use parking_lot::Mutex;
use porthole_engine::Engine;
use porthole_protocol::{ErrorCode, Failure, Request, Seq, Topic, Update};
use serde_json::value::RawValue;
use tauri::async_runtime::{spawn, spawn_blocking};
use tauri::ipc::{Channel, Invoke, Response};
use tauri::{AppHandle, Manager, State, Url};
use tokio_util::sync::CancellationToken;

use crate::app_commands::{AppCommand, AppCommands};

pub fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        request,
        subscribe,
        next_frame,
        next_app_command,
        cancel,
        open_external
    ]
}

/// The subscriptions and the waits for a frame or a command, under the ids that the page gave them.
#[derive(Default)]
pub struct Streams(Mutex<HashMap<String, CancellationToken>>);

impl Streams {
    /// Commands run side by side, so a cancel can be the first to name an id.
    fn token(&self, id: &str) -> CancellationToken {
        self.0.lock().entry(id.to_owned()).or_default().clone()
    }

    async fn until_cancelled<T>(&self, id: &str, work: impl Future<Output = T>) -> Option<T> {
        let outcome = self.token(id).run_until_cancelled(work).await;
        self.0.lock().remove(id);
        outcome
    }

    /// A page that reloads never says goodbye.
    pub fn cancel_all(&self) {
        for (_, token) in self.0.lock().drain() {
            token.cancel();
        }
    }
}

#[tauri::command]
async fn request(engine: State<'_, Engine>, request: Request) -> Result<Box<RawValue>, Failure> {
    engine.answer(request).await
}

/// Sends each update to `updates`, and then `None`.
#[tauri::command]
async fn subscribe(
    app: AppHandle,
    id: String,
    topic: Topic,
    after_seq: Seq,
    updates: Channel<Option<Update>>,
) -> Result<(), Failure> {
    let mut stream = app.state::<Engine>().subscribe(topic, after_seq).await?;
    spawn(async move {
        let forward = async {
            while let Some(update) = stream.next().await
                && updates.send(Some(update)).is_ok()
            {}
        };
        app.state::<Streams>().until_cancelled(&id, forward).await;
        _ = updates.send(None);
    });
    Ok(())
}

/// Gives no bytes when it is cancelled.
#[tauri::command]
async fn next_frame(app: AppHandle, id: String, after: u64) -> Response {
    let (engine, streams) = (app.state::<Engine>(), app.state::<Streams>());
    let frame = streams.until_cancelled(&id, engine.next_frame(after)).await;
    Response::new(Vec::from(frame.unwrap_or_default()))
}

/// Gives none when it is cancelled, so that a page that is gone takes no command with it.
#[tauri::command]
async fn next_app_command(app: AppHandle, id: String) -> Option<AppCommand> {
    app.state::<Streams>().until_cancelled(&id, app.state::<AppCommands>().next()).await?
}

#[tauri::command]
fn cancel(streams: State<'_, Streams>, id: &str) {
    streams.token(id).cancel();
}

#[tauri::command]
async fn open_external(url: Url) -> Result<(), Failure> {
    // Links come from models and pages, and other schemes start programs.
    if !matches!(url.scheme(), "http" | "https" | "mailto") {
        let message = format!("Only web and mail links can be opened, not {url}");
        return Err(Failure::new(ErrorCode::BadRequest, message));
    }
    let opened = spawn_blocking(move || open::that_detached(url.as_str())).await;
    opened.map_err(|error| Failure::new(ErrorCode::Internal, error))?.map_err(|error| {
        let message = format!("No program opens the link ({error}). Copy it into your browser.");
        Failure::new(ErrorCode::NotFound, message)
    })
}
