//! A worktree's own databases: copies of SQLite files, or one that a command makes on a server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_project::{Database, LoadedProject, Projects};
use porthole_protocol::{ErrorCode, Failure};
use porthole_services::last_lines;
use porthole_workspace::{Repository, Worktree};

use crate::Result;
use crate::locate::Worktrees;
use crate::set_up::run_command;

/// The config's patterns come after these, so that `!.env` keeps one out.
const ALWAYS_COPIED: [&str; 2] = [".env", ".env.*"];

/// What a marker file holds once the command has made the database. It is empty before.
const MADE: &str = "made";

/// [`Worktree::ensure`], with the files that the project's settings say to copy.
pub async fn ensure_worktree(
    projects: &Arc<Projects>,
    project: &Path,
    repository: &Repository,
    worktree: &dyn Worktree,
    start: &str,
) -> Result<Option<PathBuf>> {
    if worktree.is_intact().await? {
        return Ok(worktree.ensure(start, Default::default()).await?);
    }
    let mut patterns = ALWAYS_COPIED.map(str::to_owned).to_vec();
    patterns.extend(projects.settings(Some(project)).await?.config.kanban.copy);
    let mut copies = repository.untracked(&patterns).await?;
    let folder = projects.folders.worktrees_of(project);
    let scratch = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempdir_in(&folder));
    let scratch = scratch.map_err(unwritable(&folder))?;
    for (number, source) in copies.databases().enumerate() {
        let snapshot = scratch.path().join(number.to_string());
        match porthole_store::snapshot_sqlite(source, &snapshot).await {
            Ok(()) => *source = snapshot,
            // Such as one that needs its app's own functions. At rest, its bytes are whole.
            Err(_) if is_at_rest(source) => {}
            Err(error) => {
                let remedy = "Stop its app, or keep it out with \"!NAME\" in \"kanban.copy\"";
                return Err(Failure::new(ErrorCode::Files, format!("{error}. {remedy}")));
            }
        }
    }
    Ok(worktree.ensure(start, copies).await?)
}

/// Runs the configured command, unless it has made this worktree's database already.
pub async fn create_database(loaded: &LoadedProject) -> Result<()> {
    let Some(database) = Database::of(&loaded.settings).filter(|_| !has_database(loaded)) else {
        return Ok(());
    };
    let marker = marker(&loaded.projects, &loaded.root, loaded.workspace.root());
    if let Some(drop) = database.drop.as_ref().filter(|_| marker.exists()) {
        // A try that failed or was cut off may have left half of one, or nothing to drop.
        let _ = run_database_command(loaded, drop).await;
    }
    let folder = loaded.projects.folders.worktrees_of(&loaded.root);
    let begun = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&marker, ""));
    begun.map_err(unwritable(&marker))?;
    run_database_command(loaded, &database.create).await?;
    std::fs::write(&marker, MADE).map_err(unwritable(&marker))
}

pub fn has_database(loaded: &LoadedProject) -> bool {
    let marker = marker(&loaded.projects, &loaded.root, loaded.workspace.root());
    std::fs::read_to_string(marker).is_ok_and(|text| text == MADE)
}

/// Ends the worktree's jobs and drops its database. Gives what to say where that was left.
pub async fn shut_down(
    worktrees: &Worktrees,
    project: &Path,
    worktree: &dyn Worktree,
) -> Option<String> {
    // First, since a server drops no database that an app is connected to.
    worktrees.projects.close_worktree(worktree).await;
    let marker = marker(&worktrees.projects, project, &worktree.root());
    if !marker.exists() {
        return None;
    }
    let dropped = drop_database(worktrees, project, worktree).await;
    worktrees.projects.close_worktree(worktree).await;
    let failure = match dropped {
        Ok(true) => std::fs::remove_file(&marker).map_err(unwritable(&marker)).err()?,
        Ok(false) => return None,
        Err(failure) => failure,
    };
    Some(format!("The database {} may be left. {failure}", Database::name(&worktree.root())))
}

/// Gives false where no command is set to do it.
async fn drop_database(
    worktrees: &Worktrees,
    project: &Path,
    worktree: &dyn Worktree,
) -> Result<bool> {
    let settings = worktrees.projects.settings(Some(project)).await?;
    let Some(line) = Database::of(&settings).and_then(|it| it.drop) else {
        return Ok(false);
    };
    let loaded = worktrees.open(project, Some(worktree), None).await?;
    run_database_command(&loaded, &line).await.map(|()| true)
}

async fn run_database_command(loaded: &LoadedProject, line: &str) -> Result<()> {
    let run =
        run_command(loaded, loaded.accepted_command(line).await?, &loaded.projects.closing).await?;
    if run.passed {
        return Ok(());
    }
    let message = format!(
        "The database command `{line}` failed ({}). Check \"kanban.database\" in the config, and \
         that the server runs.\n{}",
        run.ending,
        last_lines(&run.output)
    );
    Err(Failure::new(ErrorCode::Config, message.trim_end()))
}

fn marker(projects: &Arc<Projects>, project: &Path, root: &Path) -> PathBuf {
    projects.folders.worktrees_of(project).join(Database::name(root)).with_extension("database")
}

fn is_at_rest(database: &Path) -> bool {
    ["-wal", "-journal"].iter().all(|end| {
        let mut journal = database.as_os_str().to_owned();
        journal.push(end);
        std::fs::metadata(journal).map_or(true, |it| it.len() == 0)
    })
}

fn unwritable(path: &Path) -> impl Fn(std::io::Error) -> Failure {
    move |error| {
        let message = format!("Cannot write {}: {error}. Check the free space", path.display());
        Failure::new(ErrorCode::Files, message)
    }
}
