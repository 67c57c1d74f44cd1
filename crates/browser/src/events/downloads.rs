//! Downloads arrive in the profile under their id, and move to the downloads folder when whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use porthole_protocol::{Download, DownloadStatus};
use serde::Deserialize;

use crate::browser::BrowserContext;
use crate::launch::INCOMING;
use crate::state::{Notice, State};

const MAX_LISTED: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DownloadWillBegin {
    guid: String,
    suggested_filename: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DownloadProgress {
    guid: String,
    received_bytes: f64,
    total_bytes: f64,
    state: String,
}

pub(super) fn began(context: &BrowserContext, event: DownloadWillBegin) {
    let name = Path::new(&event.suggested_filename).file_name();
    let download = Download {
        id: event.guid,
        name: name.map_or("download".into(), |name| name.to_string_lossy().into_owned()),
        path: None,
        status: DownloadStatus::Running,
        received_bytes: 0,
        total_bytes: 0,
    };
    context.store.update(|state| {
        let over = state.downloads.iter().position(|old| old.status != DownloadStatus::Running);
        if let Some(oldest) = over.filter(|_| state.downloads.len() >= MAX_LISTED) {
            state.downloads.remove(oldest);
        }
        state.downloads.push(download);
    });
}

pub(super) fn progressed(context: &BrowserContext, event: DownloadProgress) {
    let id = event.guid;
    let arrived = context.store.update(|state| {
        let download = state.downloads.iter_mut().find(|download| download.id == id)?;
        download.received_bytes = event.received_bytes as u64;
        download.total_bytes = event.total_bytes as u64;
        let name = download.name.clone();
        match event.state.as_str() {
            "completed" => Some((state.running.as_ref()?.profile.join(INCOMING).join(&id), name)),
            "canceled" => {
                conclude(state, &id, Err(io::Error::other("it was interrupted")));
                None
            }
            _ => None,
        }
    });
    if let Some((file, name)) = arrived {
        let context = context.clone();
        tokio::task::spawn_blocking(move || {
            let kept = keep(&file, &context.browser.options.downloads, &name);
            context.store.update(|state| conclude(state, &id, kept));
        });
    }
}

fn conclude(state: &mut State, id: &str, outcome: io::Result<PathBuf>) {
    let Some(download) = state.downloads.iter_mut().find(|it| it.id == id) else { return };
    let text = match &outcome {
        Ok(path) => format!("Downloaded {} ({} bytes).", path.display(), download.received_bytes),
        Err(error) => format!("The download of {} failed: {error}.", download.name),
    };
    download.status = if outcome.is_ok() { DownloadStatus::Done } else { DownloadStatus::Failed };
    download.path = outcome.ok();
    state.notify(Notice::plain(text));
}

/// Never overwrites: a second `report.csv` becomes `report (2).csv`.
fn keep(file: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    let mut number = 1;
    while let Err(error) = File::create_new(&path) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(error);
        }
        number += 1;
        path = folder.join(format!("{stem} ({number}){extension}"));
    }
    // The two folders may lie on different file systems.
    if fs::rename(file, &path).is_err() {
        fs::copy(file, &path)?;
        fs::remove_file(file)?;
    }
    Ok(path)
}
