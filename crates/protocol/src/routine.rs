//! Work that is started on a schedule.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{CardNumber, Millis, Outcome, SessionId, TurnOptions};

/// A routine is stored as JSON, so this changes only in ways that keep old routines readable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Routine {
    /// Unique in its project, whatever the letter case.
    pub name: String,
    /// Five cron fields, in the user's time zone.
    pub schedule: String,
    pub prompt: String,
    /// The routine's agent, model, loop and budget.
    pub choices: TurnOptions,
    /// Each run is a new card, with a worktree and a review. Otherwise it is a new chat.
    pub as_card: bool,
    pub paused: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RoutineSummary {
    pub routine: Routine,
    pub timetable: Timetable,
    /// The newest first.
    pub history: Vec<RoutineRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Timetable {
    /// The schedule in words.
    pub description: String,
    pub next: Vec<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct RoutineRun {
    pub at: Millis,
    /// The user started the run, and not the schedule.
    pub by_hand: bool,
    pub session: Option<SessionId>,
    pub card: Option<CardNumber>,
    /// The status of that card now, unless it was deleted.
    pub card_status: Option<crate::CardStatus>,
    /// Why the run did not start.
    pub fault: Option<String>,
    /// How the newest turn of its session ended.
    pub outcome: Option<Outcome>,
}

parameters! {
    pub struct ListRoutines {
        pub project: PathBuf,
    }

    /// Also says what is wrong with a schedule.
    pub struct PreviewSchedule {
        pub schedule: String,
    }

    pub struct SaveRoutine {
        pub project: PathBuf,
        /// The name of the routine to change. Without it, the routine has to be new.
        pub replaces: Option<String>,
        pub routine: Routine,
    }

    pub struct DeleteRoutine {
        pub project: PathBuf,
        pub name: String,
    }

    /// Returns once it has started.
    pub struct RunRoutine {
        pub project: PathBuf,
        pub name: String,
    }
}

/// Prints the run's outcome in a few words.
impl std::fmt::Display for RoutineRun {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.fault, self.card, &self.outcome) {
            (Some(fault), ..) => write!(f, "not started: {fault}"),
            (_, Some(number), _) => match &self.card_status {
                Some(status) => write!(f, "card #{number}, {status}"),
                None => write!(f, "card #{number}, deleted"),
            },
            (.., None) => f.write_str("started"),
            (.., Some(Outcome::Done)) => f.write_str("done"),
            (.., Some(Outcome::Stopped | Outcome::Interrupted)) => f.write_str("stopped"),
            (.., Some(Outcome::Failed { failure })) => write!(f, "failed: {failure}"),
        }
    }
}
