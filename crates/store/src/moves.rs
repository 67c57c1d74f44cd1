//! Rewrites what is stored when a folder has moved.

use std::path::{Path, PathBuf};

use porthole_protocol::SessionId;
use sqlx::{AssertSqlSafe, Sqlite, SqliteConnection, Transaction};

use crate::json::encode;
use crate::{Result, Store, StoreError};

/// The JSON keys whose values are paths. Text that only mentions a path stays as it was written.
const PATH_KEYS: [&str; 3] = ["path", "project", "worktree"];

/// Each table with paths in a JSON column: its name, the column, and the rows of project `?1`.
const JSON_COLUMNS: [(&str, &str, &str); 4] = [
    ("events", "event", "session IN (SELECT id FROM sessions WHERE project = ?1)"),
    ("boards", "board", "project = ?1"),
    ("cards", "card", "project = ?1"),
    ("posts", "post", "project = ?1"),
];

/// The folder may have been opened under its new name already. So project `?1`, which has no
/// cards, gives up the card numbers and the boards that project `?2` has too.
const DROP_DUPLICATES: &str = "
    DELETE FROM cards WHERE project = ?1
        AND number IN (SELECT number FROM cards WHERE project = ?2);
    DELETE FROM boards WHERE project = ?1
        AND board ->> 'name' IN (SELECT board ->> 'name' FROM boards WHERE project = ?2)";

/// Moves project `?1` to `?2`. Revisions rise by `?3`, past all that a watcher of `?2` has seen.
const MOVE_ROWS: &str = "
    UPDATE cards SET project = ?2, revision = revision + ?3 WHERE project = ?1;
    UPDATE boards SET project = ?2 WHERE project = ?1;
    UPDATE sessions SET project = ?2 WHERE project = ?1;
    UPDATE posts SET project = ?2 WHERE project = ?1;
    UPDATE routines SET project = ?2 WHERE project = ?1;
    UPDATE OR REPLACE proof_replays SET project = ?2 WHERE project = ?1;
    UPDATE OR REPLACE remembered SET project = ?2 WHERE project = ?1;
    UPDATE projects SET
        opened = coalesce(new.opened, projects.opened),
        trusted_fingerprint = coalesce(new.trusted_fingerprint, projects.trusted_fingerprint),
        closed = new.closed
        FROM projects AS new WHERE projects.path = ?1 AND new.path = ?2;
    UPDATE OR REPLACE projects SET path = ?2 WHERE path = ?1";

/// A folder that has moved, with all that is in it.
#[derive(Clone, Debug, PartialEq)]
pub struct PathMove {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// A move that is written and not committed. Dropping it writes nothing.
///
/// It holds the store's one connection, so any other call to the store waits for its end.
pub struct PendingMove<'a> {
    store: &'a Store,
    transaction: Transaction<'static, Sqlite>,
}

impl PendingMove<'_> {
    pub async fn commit(self) -> Result<()> {
        self.transaction.commit().await?;
        self.store.board_changed.send_replace(());
        Ok(())
    }
}

impl Store {
    /// Files all of a project's rows under its new folder, and rewrites the paths in them that lie
    /// in that folder or in one of `others`. It refuses while one of the project's turns runs.
    pub async fn begin_move(
        &self,
        project: &PathMove,
        others: &[PathMove],
    ) -> Result<PendingMove<'_>> {
        let mut transaction = self.begin_write().await?;
        self.refuse_running_turns(&mut transaction, &project.from).await?;
        let moves = [others, std::slice::from_ref(project)].concat();
        rewrite_columns(&mut transaction, &project.from, &moves).await?;
        move_rows(&mut transaction, project).await?;
        Ok(PendingMove { store: self, transaction })
    }

    /// Rewrites the paths in the rows of a project that has itself stayed where it is.
    pub async fn rewrite_paths(&self, project: &Path, moves: &[PathMove]) -> Result<()> {
        let mut transaction = self.begin_write().await?;
        rewrite_columns(&mut transaction, project, moves).await?;
        PendingMove { store: self, transaction }.commit().await
    }

    async fn refuse_running_turns(
        &self,
        database: &mut SqliteConnection,
        project: &Path,
    ) -> Result<()> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE project = ?");
        let ids: Vec<String> = query.bind(project.to_string_lossy()).fetch_all(database).await?;
        for id in ids {
            if self.try_lock(&id)?.is_none() {
                return Err(StoreError::Locked(SessionId::new(id)));
            }
        }
        Ok(())
    }
}

async fn move_rows(database: &mut SqliteConnection, project: &PathMove) -> Result<()> {
    let (from, to) = (project.from.to_string_lossy(), project.to.to_string_lossy());
    let (had_cards, has_cards, revision, routine): (bool, bool, i64, Option<String>) =
        sqlx::query_as(
            "SELECT EXISTS (SELECT 1 FROM cards WHERE project = ?1 AND card IS NOT NULL),
                    EXISTS (SELECT 1 FROM cards WHERE project = ?2 AND card IS NOT NULL),
                    (SELECT coalesce(max(revision), 0) FROM cards WHERE project = ?2),
                    (SELECT name FROM routines WHERE project = ?1
                        AND name IN (SELECT name FROM routines WHERE project = ?2))",
        )
        .bind(&from)
        .bind(&to)
        .fetch_one(&mut *database)
        .await?;
    if had_cards && has_cards {
        let PathMove { from, to } = project.clone();
        return Err(StoreError::BothHaveCards { from, to });
    }
    if let Some(name) = routine {
        return Err(StoreError::BothHaveRoutine(name));
    }
    let (without_cards, other) = if has_cards { (&from, &to) } else { (&to, &from) };
    sqlx::query(DROP_DUPLICATES).bind(without_cards).bind(other).execute(&mut *database).await?;
    sqlx::query(MOVE_ROWS).bind(&from).bind(&to).bind(revision).execute(database).await?;
    Ok(())
}

async fn rewrite_columns(
    database: &mut SqliteConnection,
    project: &Path,
    moves: &[PathMove],
) -> Result<()> {
    let rewriter = PathRewriter::new(moves)?;
    for (table, column, of_project) in JSON_COLUMNS {
        // The rows are read one by one, since a project's log may not fit in memory.
        let list = format!("SELECT rowid FROM {table} WHERE {of_project} AND instr({column}, ?2)");
        let list = sqlx::query_scalar(AssertSqlSafe(list)).bind(project.to_string_lossy());
        let rows: Vec<i64> = list.bind(r#"":"/"#).fetch_all(&mut *database).await?;
        for row in rows {
            let read = format!("SELECT {column} FROM {table} WHERE rowid = ?");
            let read = sqlx::query_scalar(AssertSqlSafe(read)).bind(row);
            let json: String = read.fetch_one(&mut *database).await?;
            let rewritten = rewriter.rewrite(&json);
            if rewritten != json {
                let write = format!("UPDATE {table} SET {column} = ? WHERE rowid = ?");
                let write = sqlx::query(AssertSqlSafe(write)).bind(rewritten).bind(row);
                write.execute(&mut *database).await?;
            }
        }
    }
    Ok(())
}

/// Edits stored JSON as text, so that every other byte stays. A quote within a string is escaped,
/// so a key with its quotes and its colon occurs nowhere but as a key.
struct PathRewriter {
    /// Old and new folders as JSON spells them, without quotes. The longest old one is first.
    folders: Vec<(String, String)>,
    /// What stands before a path's first letter.
    openings: [String; PATH_KEYS.len()],
}

impl PathRewriter {
    fn new(moves: &[PathMove]) -> Result<Self> {
        let escaped = |path: &PathBuf| encode(path).map(|json| json[1..json.len() - 1].to_owned());
        let mut folders = Vec::new();
        for PathMove { from, to } in moves {
            folders.push((escaped(from)?, escaped(to)?));
        }
        folders.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        Ok(Self { folders, openings: PATH_KEYS.map(|key| format!(r#""{key}":""#)) })
    }

    fn rewrite(&self, json: &str) -> String {
        let mut rewritten = String::with_capacity(json.len());
        let mut copied = 0;
        for (index, separator) in json.match_indices(r#"":""#) {
            let start = index + separator.len();
            let (before, value) = json.split_at(start);
            if !self.openings.iter().any(|opening| before.ends_with(opening)) {
                continue;
            }
            let holds_value = |(from, _): &&(String, String)| {
                value.strip_prefix(from).is_some_and(|rest| rest.starts_with(['/', '"']))
            };
            if let Some((from, to)) = self.folders.iter().find(holds_value) {
                rewritten += &json[copied..start];
                rewritten += to;
                copied = start + from.len();
            }
        }
        rewritten + &json[copied..]
    }
}
