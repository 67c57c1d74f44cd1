//! Routines: a prompt, a loop or a card on a schedule.

mod firing;
mod tool;

use std::path::Path;

use porthole_automation::Schedule;
use porthole_protocol::request::{
    DeleteRoutine, ListRoutines, PreviewSchedule, RunRoutine, SaveRoutine,
};
use porthole_protocol::{ErrorCode, Failure, Routine, RoutineRun, RoutineSummary, Timetable};
use porthole_store::StoredRoutine;

use crate::board::one_line;
use crate::folders::resolved;
use crate::project::LoadedProject;
use crate::requests::bad_request;
use crate::{Engine, Handle, Result};

const LONGEST_NAME: usize = 80;
const MAX_PROMPT_BYTES: usize = 100_000;
const MOST_ROUTINES: usize = 100;

impl Handle for ListRoutines {
    async fn handle(self, engine: &Engine) -> Result<Vec<RoutineSummary>> {
        let mut summaries = Vec::new();
        for stored in engine.store.routines(Some(&resolved(&self.project))).await? {
            let StoredRoutine { id, routine, .. } = stored;
            let schedule = routine.schedule.clone();
            let mut timetable = engine.call(PreviewSchedule { schedule }).await?;
            timetable.next.retain(|_| !routine.paused);
            let history = engine.store.routine_runs(id).await?;
            summaries.push(RoutineSummary { routine, timetable, history });
        }
        Ok(summaries)
    }
}

impl Handle for PreviewSchedule {
    async fn handle(self, engine: &Engine) -> Result<Timetable> {
        let clock = &engine.options.clock;
        Ok(Schedule::parse(&self.schedule, clock)?.timetable(clock))
    }
}

impl Handle for SaveRoutine {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let project = engine.load_project(&self.project).await?;
        let routine = engine.tidy_routine(&project, self.routine)?;
        let id = match self.replaces {
            Some(name) => Some(engine.routine(&project.root, &name).await?.id),
            None if engine.store.routines(Some(&project.root)).await?.len() >= MOST_ROUTINES => {
                let message = format!("A project takes {MOST_ROUTINES} routines. Delete one first");
                return Err(bad_request(message));
            }
            None => None,
        };
        let now = engine.options.clock.millis();
        engine.store.save_routine(id, &project.root, &routine, now).await?;
        if !routine.paused {
            engine.store.set_closed(&project.root, false).await?;
        }
        engine.feed.note_change();
        Ok(())
    }
}

impl Handle for DeleteRoutine {
    async fn handle(self, engine: &Engine) -> Result<()> {
        engine.store.delete_routine(engine.routine(&self.project, &self.name).await?.id).await?;
        engine.feed.note_change();
        Ok(())
    }
}

impl Handle for RunRoutine {
    async fn handle(self, engine: &Engine) -> Result<RoutineRun> {
        let run = engine.fire(&engine.routine(&self.project, &self.name).await?, true).await?;
        match run.fault {
            Some(fault) => Err(bad_request(fault)),
            None => Ok(run),
        }
    }
}

impl Engine {
    pub async fn routine(&self, project: &Path, name: &str) -> Result<StoredRoutine> {
        let all = self.store.routines(Some(&resolved(project))).await?;
        let found = all.into_iter().find(|it| it.routine.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let message = format!("There is no routine {name:?}. List them to see their names");
            Failure::new(ErrorCode::NotFound, message)
        })
    }

    fn tidy_routine(&self, project: &LoadedProject, routine: Routine) -> Result<Routine> {
        Schedule::parse(&routine.schedule, &self.options.clock)?;
        // One whose agent or loop is gone can still be paused.
        if !routine.paused {
            project.check_choices(&routine.choices)?;
        }
        if routine.prompt.trim().is_empty() || routine.prompt.len() > MAX_PROMPT_BYTES {
            return Err(bad_request("Give the routine a prompt of at most 100 KB"));
        }
        let name = one_line("name", &routine.name, LONGEST_NAME)?;
        Ok(Routine { name, schedule: routine.schedule.trim().to_owned(), ..routine })
    }
}
