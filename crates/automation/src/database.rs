//! A worktree's own databases: copies of SQLite files, or one that a command makes on a server.

use std::path::{Path, PathBuf};

use porthole_protocol::{ErrorCode, Failure};
use porthole_services::last_lines;
use porthole_workspace::{Repository, Worktree};

use crate::setup;
use crate::{Automation, Result, Site, project_key};

const NAME_VARIABLE: &str = "PORTHOLE_DATABASE";

/// What a marker file holds once the command has made the database. It is empty before.
const MADE: &str = "made";

/// How the project's settings make a database on a server.
pub struct Database {
    pub create: String,
    pub drop: Option<String>,
    pub variables: Vec<(String, String)>,
}

impl Database {
    /// Safe unquoted in SQL and in a shell. `root` is the project's place in the worktree.
    pub(crate) fn name(root: &Path) -> String {
        format!("porthole_{}", project_key(root))
    }

    /// For every command in that worktree.
    pub fn environment(&self, root: &Path) -> Vec<(String, String)> {
        let name = Self::name(root);
        let spellings = [format!("${{{NAME_VARIABLE}}}"), format!("${NAME_VARIABLE}")];
        let fill_in =
            |value: &String| spellings.iter().fold(value.clone(), |it, at| it.replace(at, &name));
        let variables = self.variables.iter().map(|(key, value)| (key.clone(), fill_in(value)));
        variables.chain([(NAME_VARIABLE.to_owned(), name.clone())]).collect()
    }
}

impl Automation {
    /// [`Worktree::ensure`], with the files that the project's settings say to copy.
    pub(crate) async fn ensure_worktree(
        &self,
        project: &Path,
        repository: &Repository,
        worktree: &dyn Worktree,
        start: &str,
    ) -> Result<Option<PathBuf>> {
        if worktree.is_whole().await? {
            return Ok(worktree.ensure(start, Default::default()).await?);
        }
        let mut copies = repository.untracked(&self.host.terms(project).await?.copy).await?;
        let folder = self.state.folder_of(project);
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
    pub(crate) async fn create_database(&self, project: &Path, site: &dyn Site) -> Result<()> {
        let root = site.workspace().root();
        let database = self.host.terms(project).await?.database;
        let Some(database) = database.filter(|_| !self.has_database(project, root)) else {
            return Ok(());
        };
        let marker = self.marker(project, root);
        if let Some(drop) = database.drop.as_ref().filter(|_| marker.exists()) {
            // A try that failed or was cut off may have left half of one, or nothing to drop.
            let _ = self.run_database_command(site, drop).await;
        }
        let folder = self.state.folder_of(project);
        let begun = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&marker, ""));
        begun.map_err(unwritable(&marker))?;
        self.run_database_command(site, &database.create).await?;
        std::fs::write(&marker, MADE).map_err(unwritable(&marker))
    }

    pub(crate) fn has_database(&self, project: &Path, root: &Path) -> bool {
        std::fs::read_to_string(self.marker(project, root)).is_ok_and(|text| text == MADE)
    }

    /// Ends the worktree's jobs and drops its database. Gives what to say where that was left.
    pub(crate) async fn shut_down(
        &self,
        project: &Path,
        worktree: &dyn Worktree,
    ) -> Option<String> {
        // First, since a server drops no database that an app is connected to.
        self.host.close(worktree).await;
        let marker = self.marker(project, &worktree.root());
        if !marker.exists() {
            return None;
        }
        let dropped = self.drop_database(project, worktree).await;
        self.host.close(worktree).await;
        let failure = match dropped {
            Ok(true) => std::fs::remove_file(&marker).map_err(unwritable(&marker)).err()?,
            Ok(false) => return None,
            Err(failure) => failure,
        };
        Some(format!("The database {} may be left. {failure}", Database::name(&worktree.root())))
    }

    /// Gives false where no command is set to do it.
    async fn drop_database(&self, project: &Path, worktree: &dyn Worktree) -> Result<bool> {
        let Some(line) = self.host.terms(project).await?.database.and_then(|it| it.drop) else {
            return Ok(false);
        };
        let site = self.host.open(project, Some(worktree), None).await?;
        self.run_database_command(site.as_ref(), &line).await.map(|()| true)
    }

    async fn run_database_command(&self, site: &dyn Site, line: &str) -> Result<()> {
        let run = setup::run(site, site.accepted(line).await?, &self.state.closing).await?;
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

    fn marker(&self, project: &Path, root: &Path) -> PathBuf {
        self.state.folder_of(project).join(Database::name(root)).with_extension("database")
    }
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
