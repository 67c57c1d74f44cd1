use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// How the board's cards run.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KanbanConfig {
    /// How many cards run at once. The rest queue.
    #[schemars(range(min = 1))]
    pub parallel: u32,
    /// The command that makes a card's new worktree runnable, such as `npm ci`. It runs as `dev` does.
    pub setup: Option<String>,
    /// Files that git ignores and each worktree needs, such as `.env`.
    pub copy: Vec<String>,
    pub database: Option<DatabaseConfig>,
}

/// Gives each card a database of its own on a server. $PORTHOLE_DATABASE is a name for it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct DatabaseConfig {
    /// The command that makes it, before the setup. It runs as `dev` does.
    pub create: String,
    /// The command that drops it, before the card's worktree is removed.
    pub drop: Option<String>,
    /// Environment variables that point the app at it. $PORTHOLE_DATABASE in a value is filled in.
    #[serde(default)]
    pub env: IndexMap<String, String>,
}

impl Default for KanbanConfig {
    fn default() -> Self {
        Self { parallel: 3, setup: None, copy: Vec::new(), database: None }
    }
}
