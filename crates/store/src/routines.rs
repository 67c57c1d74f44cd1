use std::path::{Path, PathBuf};

use porthole_protocol::{Event, Millis, Routine, RoutineRun};

use crate::json::{decode, encode};
use crate::{Result, Store, StoreError};

const KEPT_RUNS: u32 = 50;

#[derive(Clone, Debug)]
pub struct StoredRoutine {
    pub id: i64,
    pub project: PathBuf,
    pub routine: Routine,
    /// Every time of its schedule up to this one is dealt with.
    pub handled_until: Millis,
}

impl Store {
    /// The routines of one project, or of all.
    pub async fn routines(&self, project: Option<&Path>) -> Result<Vec<StoredRoutine>> {
        let query = sqlx::query_as(
            "SELECT id, project, routine, settled FROM routines WHERE ?1 IS NULL OR project = ?1
             ORDER BY name",
        );
        let rows = query.bind(project.map(Path::to_string_lossy)).fetch_all(&self.pool).await?;
        let stored = |(id, project, json, handled_until): (i64, String, String, Millis)| {
            Ok(StoredRoutine {
                id,
                project: project.into(),
                routine: decode(&json)?,
                handled_until,
            })
        };
        rows.into_iter().map(stored).collect()
    }

    /// With an id, this updates that routine. Runs that were due before `now` are not made up.
    pub async fn save_routine(
        &self,
        id: Option<i64>,
        project: &Path,
        routine: &Routine,
        now: Millis,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO routines (id, project, name, routine, settled) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (id) DO UPDATE SET name = ?3, routine = ?4, settled = ?5",
        );
        let query = query.bind(id).bind(project.to_string_lossy()).bind(&routine.name);
        match query.bind(encode(routine)?).bind(now).execute(&self.pool).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => {
                Err(StoreError::RoutineExists(routine.name.clone()))
            }
            saved => Ok(saved.map(drop)?),
        }
    }

    pub async fn delete_routine(&self, id: i64) -> Result<()> {
        sqlx::query("DELETE FROM routines WHERE id = ?").bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// True for exactly one of all who read the routine in this state, in whichever process.
    pub async fn claim_routine_run(&self, stored: &StoredRoutine, now: Millis) -> Result<bool> {
        let query = sqlx::query("UPDATE routines SET settled = ? WHERE id = ? AND settled = ?");
        let query = query.bind(now).bind(stored.id).bind(stored.handled_until);
        Ok(query.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn add_routine_run(&self, routine: i64, run: &RoutineRun) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO routine_runs (routine, run) VALUES (?1, ?2);
             DELETE FROM routine_runs WHERE id IN (
                 SELECT id FROM routine_runs WHERE routine = ?1 ORDER BY id DESC LIMIT -1 OFFSET ?3
             )",
        );
        query.bind(routine).bind(encode(run)?).bind(KEPT_RUNS).execute(&self.pool).await?;
        Ok(())
    }

    /// The newest first, each with the way its session's log ends.
    pub async fn routine_runs(&self, routine: i64) -> Result<Vec<RoutineRun>> {
        let query = sqlx::query_as(
            "SELECT run, (SELECT event FROM events WHERE session = run ->> '$.session'
                          ORDER BY seq DESC LIMIT 1),
                    (SELECT card -> '$.run.status' FROM cards
                     WHERE project = (SELECT project FROM routines WHERE id = ?1)
                       AND number = run ->> '$.card')
             FROM routine_runs WHERE routine = ?1 ORDER BY id DESC",
        );
        let run = |(run, last, status): (String, Option<String>, Option<String>)| {
            let card_status = status.as_deref().map(decode).transpose()?;
            let outcome = match last.as_deref().map(decode).transpose()? {
                Some(Event::TurnEnded { outcome }) => Some(outcome),
                _ => None,
            };
            Ok(RoutineRun { outcome, card_status, ..decode(&run)? })
        };
        query.bind(routine).fetch_all(&self.pool).await?.into_iter().map(run).collect()
    }
}
