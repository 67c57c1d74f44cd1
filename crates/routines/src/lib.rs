//! Routines: a prompt, a loop or a card on a schedule.

mod schedule;
mod scheduler;
mod tool;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_board::Boards;
use porthole_chats::Chats;
use porthole_project::{LoadedProject, Projects};
use porthole_protocol::request::{
    DeleteRoutine, ListRoutines, PreviewSchedule, RunRoutine, SaveRoutine,
};
use porthole_protocol::{
    ErrorCode, Failure, Handle, Routine, RoutineRun, RoutineSummary, Timetable, Update, bad_request,
};
use porthole_session::{REFRESH, Sessions, Updates};
use porthole_store::{Store, StoredRoutine};
use porthole_text::one_line;
use porthole_workspace::real_path;

use crate::schedule::Schedule;

const LONGEST_NAME: usize = 80;
const MAX_PROMPT_BYTES: usize = 100_000;
const MOST_ROUTINES: usize = 100;

pub use schedule::Clock;
pub use tool::SPECS;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Routines {
    pub store: Store,
    pub sessions: Sessions,
    pub projects: Arc<Projects>,
    pub boards: Boards,
    pub chats: Chats,
    pub clock: Clock,
}

impl Handle<Routines> for ListRoutines {
    async fn handle(self, routines: &Routines) -> Result<Vec<RoutineSummary>> {
        let mut summaries = Vec::new();
        for stored in routines.store.routines(Some(&real_path(&self.project))).await? {
            let StoredRoutine { id, routine, .. } = stored;
            let schedule = routine.schedule.clone();
            let mut timetable = PreviewSchedule { schedule }.handle(routines).await?;
            timetable.next.retain(|_| !routine.paused);
            let history = routines.store.routine_runs(id).await?;
            summaries.push(RoutineSummary { routine, timetable, history });
        }
        Ok(summaries)
    }
}

impl Handle<Routines> for PreviewSchedule {
    async fn handle(self, routines: &Routines) -> Result<Timetable> {
        let clock = &routines.clock;
        Ok(Schedule::parse(&self.schedule, clock)?.timetable(clock))
    }
}

impl Handle<Routines> for SaveRoutine {
    async fn handle(self, routines: &Routines) -> Result<()> {
        let project = routines.projects.load(&self.project).await?;
        let routine = routines.validate_routine(&project, self.routine)?;
        let id = match self.replaces {
            Some(name) => Some(routines.routine(&project.root, &name).await?.id),
            None if routines.store.routines(Some(&project.root)).await?.len() >= MOST_ROUTINES => {
                let message = format!("A project takes {MOST_ROUTINES} routines. Delete one first");
                return Err(bad_request(message));
            }
            None => None,
        };
        let now = routines.clock.millis();
        routines.store.save_routine(id, &project.root, &routine, now).await?;
        if !routine.paused {
            routines.store.set_closed(&project.root, false).await?;
        }
        routines.sessions.feed.notify_change();
        Ok(())
    }
}

impl Handle<Routines> for DeleteRoutine {
    async fn handle(self, routines: &Routines) -> Result<()> {
        routines
            .store
            .delete_routine(routines.routine(&self.project, &self.name).await?.id)
            .await?;
        routines.sessions.feed.notify_change();
        Ok(())
    }
}

impl Handle<Routines> for RunRoutine {
    async fn handle(self, routines: &Routines) -> Result<RoutineRun> {
        let run = routines.fire(&routines.routine(&self.project, &self.name).await?, true).await?;
        match run.fault {
            Some(fault) => Err(bad_request(fault)),
            None => Ok(run),
        }
    }
}

impl Routines {
    pub fn follow(self, project: PathBuf) -> Updates {
        let read = async |routines: Self, project| {
            Ok(Update::Routines { routines: ListRoutines { project }.handle(&routines).await? })
        };
        self.sessions.clone().on_change(REFRESH, move || read(self.clone(), project.clone()))
    }

    pub async fn routine(&self, project: &Path, name: &str) -> Result<StoredRoutine> {
        let all = self.store.routines(Some(&real_path(project))).await?;
        let found = all.into_iter().find(|it| it.routine.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let message = format!("There is no routine {name:?}. List them to see their names");
            Failure::new(ErrorCode::NotFound, message)
        })
    }

    fn validate_routine(&self, project: &LoadedProject, routine: Routine) -> Result<Routine> {
        Schedule::parse(&routine.schedule, &self.clock)?;
        // One whose agent or loop is gone can still be paused.
        if !routine.paused {
            project.check_options(&routine.choices)?;
        }
        if routine.prompt.trim().is_empty() || routine.prompt.len() > MAX_PROMPT_BYTES {
            return Err(bad_request("Give the routine a prompt of at most 100 KB"));
        }
        let name = one_line("name", &routine.name, LONGEST_NAME)?;
        Ok(Routine { name, schedule: routine.schedule.trim().to_owned(), ..routine })
    }
}
