//! The lines of a card's evidence about its repository and its databases.

use porthole_project::Database;
use porthole_proofs::Prover;
use porthole_protocol::{FileDiff, Job};
use porthole_workspace::{OutsideDatabase, WorktreeReport};
use porthole_worktrees::has_database;

use super::CardRuns;
use super::checkout::CardCheckout;
use crate::Result;

const LONGEST_LIST: usize = 1000;
const SHORT_HASH: usize = 12;

/// A card that runs one of these among its jobs has a server of its own.
const DATABASE_SERVERS: [&str; 4] = ["mariadbd", "mongod", "mysqld", "postgres"];

impl CardRuns {
    pub(crate) async fn repository_notes(
        &self,
        checkout: &CardCheckout,
        changed: &[FileDiff],
    ) -> Result<Vec<String>> {
        let Some(git) = &checkout.git else { return Ok(Vec::new()) };
        let report = git.worktree.report().await?;
        let mut notes = self.database_notes(checkout, &report).await?;

        let prover = Prover(&checkout.project);
        let proofs: Vec<String> =
            prover.rewritten(changed).await?.into_iter().map(|(file, _)| file.name).collect();
        let on_branch = format!(
            "Its work in these submodules is committed there, on the branch {}. Push \
             that before you push the merge",
            git.branch
        );
        let lists = [
            (
                "It changes or deletes proofs of yours. Their present versions hold, also after \
                 the merge, until you accept the new ones",
                &proofs,
            ),
            (on_branch.as_str(), &report.committed_submodules),
            (
                "These submodules are empty, since your checkout does not have them",
                &report.missing_submodules,
            ),
            (
                "Files were written in submodules that are not checked out. They cannot land, \
                 and the worktree will be kept for them",
                &report.stranded_submodules,
            ),
            (
                "These Git LFS files are only pointers, since your checkout lacks their objects",
                &report.lfs_pointers,
            ),
        ];
        notes.extend(left_out(&report));
        notes.extend(lists.into_iter().filter_map(|(lead, names)| listing(lead, names)));
        Ok(notes)
    }

    async fn database_notes(
        &self,
        checkout: &CardCheckout,
        report: &WorktreeReport,
    ) -> Result<Vec<String>> {
        let mut notes = Vec::from_iter(listing(
            "It has its own copies of your SQLite files",
            &report.databases,
        ));
        let root = checkout.project.workspace.root();
        let database = Database::of(&checkout.project.settings);
        let database = database.filter(|_| has_database(&checkout.project));
        if let Some(database) = &database {
            notes.push(format!("It has a database of its own, {}.", Database::name(root)));
            if !database.variables.is_empty() {
                return Ok(notes);
            }
        }
        let jobs = checkout.project.workspace.jobs().borrow().clone();
        let has_own_server = jobs.iter().any(is_database_server);
        let shared = report.outside_databases.iter().filter(|it| !(it.is_server && has_own_server));
        let shared: Vec<String> = shared.map(describe).collect();
        if !shared.is_empty() {
            let remedy = match database {
                Some(_) => "Unless the app reads $PORTHOLE_DATABASE, set \"kanban.database.env\"",
                None => "\"kanban.database\" in the config gives each card its own",
            };
            let settings = porthole_text::clip(&shared.join("; "), LONGEST_LIST).into_owned();
            notes.push(format!(
                "It shares your database: {settings}. No merge or discard takes back what it \
                 writes there. {remedy}."
            ));
        }
        Ok(notes)
    }
}

/// Names the files that only services changed, and how to get at one.
pub(crate) fn left_out(report: &WorktreeReport) -> Option<String> {
    let names = listing("Left out, since only a service changed them", &report.left_out)?;
    let tree = report.full_tree.as_ref()?.get(..SHORT_HASH)?;
    Some(format!("{names}. `git show {tree}:./FILE` gives one."))
}

fn is_database_server(job: &Job) -> bool {
    let program = job.command.split_whitespace().next().and_then(|it| it.rsplit('/').next());
    program.is_some_and(|program| DATABASE_SERVERS.contains(&program))
}

fn describe(OutsideDatabase { file, variable, is_server }: &OutsideDatabase) -> String {
    let setting =
        variable.as_ref().map_or(file.clone(), |variable| format!("{variable} in {file}"));
    let what = if *is_server { "a database server" } else { "a file outside the worktree" };
    format!("{setting} names {what}")
}

fn listing(lead: &str, names: &[String]) -> Option<String> {
    (!names.is_empty())
        .then(|| format!("{lead}: {}", porthole_text::clip(&names.join(", "), LONGEST_LIST)))
}
