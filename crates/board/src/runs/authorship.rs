//! Tells a card's work from what only its services wrote.
//!
//! No system says which process wrote a file, so this goes by when it changed: while a call ran, or
//! while only services did. Where that is in doubt, the file is work.

use std::collections::BTreeSet;
use std::path::Path;

use porthole_project::LoadedProject;
use porthole_protocol::{
    CallResult, Card, CardId, ChangeKind, Event, FileDiff, Job, JobState, Record, View,
};
use porthole_workspace::Authorship;

use super::CardRuns;
use super::checkout::CardCheckout;
use super::target::lists_packages;
use crate::Result;

/// The card's changes at the start of some stretch of time. They are work, whatever follows.
pub(crate) struct Before(Vec<FileDiff>);

/// A workspace's jobs, running or ended.
struct Jobs {
    services: Vec<Job>,
    /// The agent's jobs, which may write its work at any time.
    others: Vec<Job>,
}

/// What a session's calls and gates changed.
struct Calls {
    paths: BTreeSet<String>,
    /// False where a call may have changed files that no checkpoint shows.
    is_complete: bool,
}

impl CardRuns {
    pub(crate) async fn work_before(&self, id: &CardId, checkout: &CardCheckout) -> Result<Before> {
        Ok(Before(self.work_now(id, checkout).await?))
    }

    /// For a stretch in which Porthole only looked at the page or replayed proofs.
    pub(crate) async fn attribute_to_services(
        &self,
        id: &CardId,
        checkout: &CardCheckout,
        before: Before,
    ) -> Result<()> {
        let Some(git) = &checkout.git else { return Ok(()) };
        let Jobs { services, others } = Jobs::of(&checkout.project);
        if services.is_empty() || others.iter().any(|job| job.state == JobState::Running) {
            return Ok(());
        }
        let now = self.work_now(id, checkout).await?;
        let authorship = Authorship {
            by_services: before.newly_changed(&now, &before.0.iter().collect::<Vec<_>>()),
            has_services: Some(true),
            imports: before.0.iter().filter_map(import_of).collect(),
            ..Authorship::default()
        };
        Ok(git.worktree.attribute(authorship).await?)
    }

    pub(crate) async fn attribute_turn(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        before: Before,
    ) -> Result<()> {
        let (Some(git), Some(session)) = (&checkout.git, &card.run.session) else { return Ok(()) };
        let (project, records) = (&checkout.project, self.store.records(session, 0).await?);
        let Jobs { services, others } = Jobs::of(project);
        let mcp_prefixes = mcp_prefixes(project);
        // A line such as `npm run generate && vite`, which the agent made up, does more than serve.
        let commands = services.iter().map(|job| job.command.as_str());
        let only_serving = commands.filter(|line| !line.contains([';', '&', '|', '\n', '>']));
        let serving: Vec<&str> = only_serving.collect();
        let calls = Calls::of(&records, project.workspace.root(), &serving, &mcp_prefixes);

        let mut authorship = Authorship::default();
        if !calls.is_complete || !others.is_empty() {
            authorship.has_services = Some(false);
        } else if !services.is_empty() {
            let now = self.work_now(&card.id, checkout).await?;
            let is_work = |file: &&FileDiff| calls.paths.contains(&file.path) || before.has(file);
            let work: Vec<&FileDiff> = now.iter().filter(is_work).collect();
            authorship.unclaimed = before.newly_changed(&now, &work);
            authorship.imports = work.into_iter().filter_map(import_of).collect();
            authorship.has_services = Some(true);
        }
        if git.worktree.remote().is_none() {
            authorship.by_agent = fold_in_logs(&calls.paths, project.workspace.root()).await;
        }
        authorship.by_agent.extend(calls.paths);
        Ok(git.worktree.attribute(authorship).await?)
    }

    async fn work_now(&self, id: &CardId, checkout: &CardCheckout) -> Result<Vec<FileDiff>> {
        match &checkout.git {
            Some(git) => git.changed_files_now(&self.store.card(id).await?).await,
            None => Ok(Vec::new()),
        }
    }
}

impl Jobs {
    fn of(project: &LoadedProject) -> Self {
        let supervisor = project.services().supervisor();
        let is_service = |job: &Job| job.url.is_some() || supervisor.has_started(&job.id);
        let (services, others) =
            project.workspace.jobs().borrow().iter().cloned().partition(is_service);
        Self { services, others }
    }
}

impl Before {
    fn has(&self, file: &FileDiff) -> bool {
        self.0.iter().any(|old| old.path == file.path)
    }

    /// A lock file belongs with the list of packages that it follows from, if that is in `work`.
    fn newly_changed(&self, now: &[FileDiff], work: &[&FileDiff]) -> Vec<String> {
        let has_packages = work.iter().copied().any(lists_packages);
        let is_in_project = |file: &FileDiff| Path::new(&file.path).is_relative();
        let is_work = |file: &FileDiff| self.has(file) || has_packages && lists_packages(file);
        let files = now.iter().filter(|file| is_in_project(file) && !is_work(file));
        files.map(|file| file.path.clone()).collect()
    }
}

impl Calls {
    fn of(records: &[Record], root: &Path, serving: &[&str], mcp_prefixes: &[String]) -> Self {
        let mut calls = Self { paths: BTreeSet::new(), is_complete: true };
        for record in records {
            let (changes, idle_command) = match &record.event {
                Event::CallFinished { result, .. } => {
                    calls.is_complete &= !mcp_prefixes.iter().any(|it| result.tool.starts_with(it));
                    (&result.changes, idle_command(result, serving))
                }
                Event::GateFinished { changes, .. } => (changes, None),
                _ => continue,
            };
            let skipped = changes.skipped.iter().map(|file| &file.path);
            for path in changes.files.iter().map(|file| &file.path).chain(skipped) {
                let Ok(inside) = path.strip_prefix(root) else { continue };
                // The root stands for files that the checkpoint could not name.
                let Some(name) = inside.file_name() else {
                    calls.is_complete = false;
                    continue;
                };
                // As in `curl -o NAME`.
                let is_named = |line: &str| line.contains(name.to_string_lossy().as_ref());
                match idle_command {
                    Some(Idle::Service) => {}
                    Some(Idle::Bystander(line)) if !is_named(line) => {}
                    _ => drop(calls.paths.insert(inside.to_string_lossy().into_owned())),
                }
            }
        }
        calls
    }
}

/// How the names of MCP servers' tools begin. No checkpoint shows what those write.
fn mcp_prefixes(project: &LoadedProject) -> Vec<String> {
    project.settings.config.mcp.keys().map(|server| porthole_mcp::full_name(server, "")).collect()
}

/// While a service has a SQLite file open, what a call wrote is only in its write-ahead log, which
/// no commit takes. Gives the databases that now hold it.
async fn fold_in_logs(changed: &BTreeSet<String>, root: &Path) -> Vec<String> {
    let mut databases = Vec::new();
    for name in changed.iter().filter_map(|name| name.strip_suffix("-wal")) {
        let file = root.join(name);
        // A link could lead out of the worktree.
        if file.canonicalize().is_ok_and(|real| real == file) {
            match porthole_store::checkpoint_sqlite(&file).await {
                Ok(()) => databases.push(name.to_owned()),
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }
    databases
}

/// A command that writes nothing of its own.
#[derive(Clone, Copy)]
enum Idle<'a> {
    /// The command started a service.
    Service,
    /// The command only waits, asks a server or shows something, so a service wrote any change.
    Bystander(&'a str),
}

fn idle_command<'a>(result: &'a CallResult, serving: &[&str]) -> Option<Idle<'a>> {
    let Some(View::Terminal { command, job }) = &result.view else { return None };
    if job.is_some() && serving.contains(&command.as_str()) {
        return Some(Idle::Service);
    }
    porthole_policy::is_read_only_line(command).then_some(Idle::Bystander(command))
}

/// The file's folder and its name with no extension, if it was added or deleted.
fn import_of(file: &FileDiff) -> Option<String> {
    let path = Path::new(&file.path);
    let (folder, stem) = (path.parent()?.file_name()?.to_str()?, path.file_stem()?.to_str()?);
    (file.kind != ChangeKind::Modified).then(|| format!("{folder}/{stem}"))
}
