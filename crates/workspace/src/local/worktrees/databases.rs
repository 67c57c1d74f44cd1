//! Finds a project's SQLite files, and the settings that name a database outside a worktree.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::metadata::is_installed;
use crate::OutsideDatabase;
use crate::local::checkpoints::marks_generated_folder;
use crate::local::read;

const HEADER: &[u8; 16] = b"SQLite format 3\0";
const EXTENSIONS: [&str; 5] = ["db", "db3", "s3db", "sqlite", "sqlite3"];
const JOURNALS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Tools keep databases of their own in these, and in any folder whose name ends in "cache".
const TOOL_FOLDERS: [&str; 8] =
    [".git", ".idea", ".next", ".vs", "build", "dist", "target", "vendor"];
/// How far an ignored folder is searched. Wrangler keeps its databases five levels down.
const MOST_DEPTH: usize = 6;
const MOST_ENTRIES: usize = 5000;

const MAX_SETTINGS_BYTES: u64 = 1_000_000;
const CONFIG_FILES: [&str; 8] = [
    "alembic.ini",
    "application.properties",
    "application.yml",
    "config.py",
    "database.yml",
    "dev.exs",
    "schema.prisma",
    "settings.py",
];
/// A `.env` file with one of these in its name is not read in development.
const OTHER_STAGES: [&str; 7] =
    ["dist", "example", "prod", "production", "sample", "staging", "template"];

static SERVER: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "postgres|postgresql|postgis|mysql|mysql2|mariadb|mongodb|mssql|sqlserver|libsql";
    pattern(&format!(
        r#"\b({kinds})(\+\w+)?://[^\s"']|(adapter:\s*|provider\s*=\s*"|db\.backends\.|Adapters\.)({kinds}|trilogy)"#
    ))
});
static HOST_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(PGHOST|(\w+_)?(DB|DATABASE|POSTGRES|POSTGRESQL|MYSQL|MARIADB|MONGO|MONGODB)_(HOST|HOSTNAME|SERVER))$",
    )
});
static SQLITE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:sqlite3?(?:\+\w+)?:(?:///|//)?|file:(?://)?|[=:]\s*["']?)([^\s"'=:]+\.(?:db|db3|s3db|sqlite3?))(?:$|[\s"'?;])"#,
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the pattern is valid")
}

pub(super) fn is_sqlite(file: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    read::open(file).is_ok_and(|(mut file, _)| file.read_exact(&mut start).is_ok())
        && start == *HEADER
}

/// Whether its name is that of a SQLite file, or of such a file's journal.
pub fn is_database_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let own = JOURNALS.iter().find_map(|ending| extension.strip_suffix(ending));
    EXTENSIONS.contains(&own.unwrap_or(&extension))
}

/// Whether it is one of the files that SQLite keeps beside a database.
pub(super) fn is_journal(file: &Path) -> bool {
    let name = file.to_string_lossy();
    JOURNALS.iter().filter_map(|end| name.strip_suffix(end)).any(|it| is_sqlite(Path::new(it)))
}

/// Before a database is replaced, since SQLite would apply the old one's log to the new one.
pub(super) fn remove_journals(database: &Path) {
    for end in JOURNALS {
        let mut journal = database.as_os_str().to_owned();
        journal.push(end);
        let _ = std::fs::remove_file(journal);
    }
}

/// The project's SQLite files at or below a path that git ignores.
pub(super) fn find(ignored: &Path, project: &Path) -> Vec<PathBuf> {
    let is_searched = |inside: &Path| !is_installed(inside) && !inside.iter().any(is_tool_folder);
    if !ignored.strip_prefix(project).is_ok_and(is_searched) || is_generated_folder(ignored) {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(ignored);
    walk.standard_filters(false).max_depth(Some(MOST_DEPTH));
    walk.filter_entry(move |it| {
        is_searched(it.file_name().as_ref()) && !is_generated_folder(it.path())
    });
    let has_extension = |path: &Path| {
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let paths = walk.build().flatten().take(MOST_ENTRIES).map(ignore::DirEntry::into_path);
    paths.filter(|path| has_extension(path) && !path.is_symlink() && is_sqlite(path)).collect()
}

fn is_tool_folder(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    TOOL_FOLDERS.contains(&name.as_str()) || name.ends_with("cache")
}

/// A nested repository is another project.
fn is_generated_folder(path: &Path) -> bool {
    let mut names = path.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
    names.any(|name| marks_generated_folder(&name) || name == ".git")
}

/// The settings in one file that name a database elsewhere. `name` is from the top of the worktree.
pub(super) fn outside(worktree: &Path, name: &str) -> Vec<OutsideDatabase> {
    let path = worktree.join(name);
    let file_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_env = porthole_protocol::has_env_file_name(&file_name)
        && !file_name.split('.').any(|part| OTHER_STAGES.contains(&part));
    if !is_env && !CONFIG_FILES.contains(&file_name.as_str()) || path.is_symlink() {
        return Vec::new();
    }
    let bytes = read::whole(&path, MAX_SETTINGS_BYTES).unwrap_or_default();
    let text = porthole_text::decode(&bytes).text;
    let lines = text.split(['\n', '\r']).take_while(|line| !line.starts_with("production:"));
    let lines =
        lines.map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let settings: Vec<_> = lines.map(|line| (variable(line).filter(|_| is_env), line)).collect();
    // Laravel keeps its unused host beside this.
    let is_sqlite_chosen = settings.iter().any(|(variable, _)| {
        variable.is_some_and(|(name, value)| name == "DB_CONNECTION" && value.starts_with("sqlite"))
    });

    let mut found = Vec::new();
    for (variable, line) in settings {
        let is_host =
            |(name, value): (&str, &str)| HOST_VARIABLE.is_match(name) && !value.is_empty();
        let is_server = SERVER.is_match(line) || variable.is_some_and(is_host) && !is_sqlite_chosen;
        let file = SQLITE_PATH.captures(line).and_then(|it| it.get(1));
        if is_server || file.is_some_and(|file| leaves_worktree(name, file.as_str())) {
            let variable = variable.map(|(name, _)| name.to_owned());
            found.push(OutsideDatabase { file: name.to_owned(), variable, is_server });
        }
    }
    found.dedup();
    found
}

fn variable(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let is_name = name.trim().chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    is_name.then(|| (name.trim(), value.trim().trim_matches(['"', '\''])))
}

/// For a path that the file `name` gives.
fn leaves_worktree(name: &str, path: &str) -> bool {
    let steps_up = Path::new(path).components().filter(|it| *it == Component::ParentDir).count();
    path.starts_with(['/', '~']) || steps_up > name.matches('/').count()
}
