//! The database that the settings give each worktree on a server.

use std::path::Path;

use porthole_config::{DatabaseConfig, Settings};
use porthole_workspace::LocalWorktree;

use crate::folders::project_key;

const NAME_VARIABLE: &str = "PORTHOLE_DATABASE";

/// How the project's settings make a database on a server.
pub struct Database {
    pub create: String,
    pub drop: Option<String>,
    pub variables: Vec<(String, String)>,
}

impl Database {
    pub fn of(settings: &Settings) -> Option<Self> {
        let DatabaseConfig { create, drop, env } = settings.config.kanban.database.clone()?;
        Some(Self { create, drop, variables: env.into_iter().collect() })
    }

    /// Safe unquoted in SQL and in a shell. `root` is the project's place in the worktree.
    pub fn name(root: &Path) -> String {
        format!("porthole_{}", project_key(&LocalWorktree::first_path(root)))
    }

    /// The environment variables of every command in that worktree.
    pub fn environment(&self, root: &Path) -> Vec<(String, String)> {
        let name = Self::name(root);
        let spellings = [format!("${{{NAME_VARIABLE}}}"), format!("${NAME_VARIABLE}")];
        let fill_in =
            |value: &String| spellings.iter().fold(value.clone(), |it, at| it.replace(at, &name));
        let variables = self.variables.iter().map(|(key, value)| (key.clone(), fill_in(value)));
        variables.chain([(NAME_VARIABLE.to_owned(), name.clone())]).collect()
    }
}
