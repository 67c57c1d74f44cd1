//! What the data folder holds, and what of it can go.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use porthole_protocol::request::{CleanDisk, MeasureDisk};
use porthole_protocol::{DiskPart, DiskUse, ErrorCode, Failure, Handle};
use porthole_workspace::{blocking, real_path};
use walkdir::WalkDir;

use crate::{App, Result};

const PARTS: [DiskPart; 8] = [
    DiskPart::Chats,
    DiskPart::Outputs,
    DiskPart::Checkpoints,
    DiskPart::Worktrees,
    DiskPart::Browser,
    DiskPart::Downloads,
    DiskPart::Examples,
    DiskPart::Logs,
];

/// Chromium makes them anew. They hold no sign-in.
const BROWSER_CACHES: [&str; 2] = ["Default/Cache", "Default/Code Cache"];
const BLOCK_BYTES: u64 = 512;

impl Handle<App> for MeasureDisk {
    async fn handle(self, app: &App) -> Result<Vec<DiskUse>> {
        let mut uses = Vec::new();
        for part in PARTS {
            let (folder, spare) = (app.folder_of(part), app.removable_paths(part).await?);
            let logs = app.projects.folders.logs();
            let measure = move || {
                let nested = if part == DiskPart::Chats { size(&logs) } else { 0 };
                let bytes = size(&folder).saturating_sub(nested);
                let spare_bytes = spare.iter().map(|path| size(path)).sum();
                DiskUse { part, folder, bytes, spare_bytes }
            };
            uses.push(blocking(measure).await);
        }
        Ok(uses)
    }
}

impl Handle<App> for CleanDisk {
    async fn handle(self, app: &App) -> Result<()> {
        // Held so that no turn begins meanwhile.
        let _lock = app.sessions.locks.lock_all().await;
        if let Some(title) = app.work_in_progress().await?.first() {
            let message = format!("“{title}” is at work. Clean up when it is done, or stop it");
            return Err(Failure::new(ErrorCode::Busy, message));
        }
        if self.part == DiskPart::Checkpoints {
            return app.clear_checkpoints().await;
        }
        for path in app.removable_paths(self.part).await? {
            blocking(move || remove(&path).map_err(|error| not_removed(&path, &error))).await?;
        }
        Ok(())
    }
}

impl App {
    fn folder_of(&self, part: DiskPart) -> PathBuf {
        match part {
            DiskPart::Chats => self.projects.folders.store(),
            DiskPart::Outputs => self.projects.folders.outputs(),
            DiskPart::Checkpoints => self.projects.folders.checkpoints(),
            DiskPart::Worktrees => self.projects.folders.worktrees(),
            DiskPart::Browser => self.projects.folders.browser_profile(),
            DiskPart::Downloads => self.projects.folders.downloads(),
            DiskPart::Examples => real_path(&self.projects.folders.examples()),
            DiskPart::Logs => self.projects.folders.logs(),
        }
    }

    async fn removable_paths(&self, part: DiskPart) -> Result<Vec<PathBuf>> {
        let folder = self.folder_of(part);
        let mut paths = entries(&folder);
        match part {
            // Chats and worktrees go one by one, where the person sees what is lost.
            DiskPart::Chats | DiskPart::Logs => paths.clear(),
            DiskPart::Worktrees => paths = porthole_workspace::shared_packages(&folder),
            DiskPart::Outputs | DiskPart::Downloads => {}
            DiskPart::Checkpoints => paths = porthole_workspace::stored_checkpoints(&folder),
            DiskPart::Browser => {
                paths = BROWSER_CACHES.iter().flat_map(|it| entries(&folder.join(it))).collect();
            }
            DiskPart::Examples => {
                let open = self.store.recent_projects().await?;
                paths.retain(|copy| !open.iter().any(|(project, _)| project.starts_with(copy)));
            }
        }
        Ok(paths)
    }

    async fn clear_checkpoints(&self) -> Result<()> {
        // An open workspace counts on all that it has stored, so each is closed first.
        self.projects.servers.close(|_| true);
        self.projects.workspaces.end_jobs().await;
        let folder = self.projects.folders.checkpoints();
        let clear = move || {
            porthole_workspace::clear_checkpoints(&folder)
                .map_err(|error| not_removed(&folder, &error))
        };
        if blocking(clear).await? {
            return Ok(());
        }
        let message = "The checkpoints are still in use. End any other Porthole, and try again";
        Err(Failure::new(ErrorCode::Busy, message))
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The room that its files take. Links are not followed, and what cannot be read counts as nothing.
fn size(path: &Path) -> u64 {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.flat_map(|file| file.metadata()).map(|it| it.blocks() * BLOCK_BYTES).sum()
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
}

fn not_removed(path: &Path, error: &io::Error) -> Failure {
    let message = format!("{} cannot be deleted: {error}. Check its permissions", path.display());
    Failure::new(ErrorCode::Files, message)
}
