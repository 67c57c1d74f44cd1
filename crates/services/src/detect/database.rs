//! Whether an app's database is one that its setup may migrate.

use super::folder::{Folder, variable};
use crate::Step;
use crate::app::StepKind;

const URL_VARIABLES: [&str; 4] =
    ["DATABASE_URL", "DATABASE_URI", "SQLALCHEMY_DATABASE_URI", "DB_URL"];
const HOST_VARIABLES: [&str; 5] =
    ["DB_HOST", "DATABASE_HOST", "POSTGRES_SERVER", "POSTGRES_HOST", "MYSQL_HOST"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Database {
    File,
    LocalServer,
    /// The database may be a team's, or in production.
    Unknown,
}

impl Database {
    /// `settings` is the text of the framework's own files.
    pub fn of(env_text: &str, settings: &str) -> Self {
        let value = |name: &&str| {
            let value = std::env::var(name).ok().or(variable(env_text, name).map(str::to_owned));
            value.filter(|value| !value.is_empty())
        };
        if let Some(url) = URL_VARIABLES.iter().find_map(value) {
            return match url {
                // Four slashes begin an absolute path, which a worktree would share.
                _ if url.starts_with("sqlite:////") => Self::LocalServer,
                _ if url.starts_with("sqlite") => Self::File,
                _ if regex!(r"(@|//)(localhost|127\.0\.0\.1)[:/][^@]*$").is_match(&url) => {
                    Self::LocalServer
                }
                _ => Self::Unknown,
            };
        }
        let names_a_server =
            regex!(r"(?m)^[^#\n]*(backends\.(postgres|mysql)|adapter: (postg|mysql|trilogy))");
        match HOST_VARIABLES.iter().find_map(value).as_deref() {
            _ if variable(env_text, "DB_CONNECTION") == Some("sqlite") => Self::File,
            Some("localhost" | "127.0.0.1") => Self::LocalServer,
            None if settings.contains("sqlite") && !names_a_server.is_match(settings) => Self::File,
            _ => Self::Unknown,
        }
    }

    pub fn migration(self, folder: &Folder<'_>, command: String) -> Option<Step> {
        let kind = StepKind::Migrate { is_shared: self == Self::LocalServer };
        (self != Self::Unknown).then(|| Step { command, cwd: folder.path.clone(), kind })
    }
}
