//! Starts the routines that are due.

use std::time::Duration;

use porthole_protocol::request::{AddCard, RenameSession, RunCard, SendPrompt};
use porthole_protocol::{CardFields, ColumnRole, ErrorCode, Failure, Handle, Prompt, RoutineRun};
use porthole_store::{StoreError, StoredRoutine};

use crate::schedule::Schedule;
use crate::{Result, Routines};

/// A timer stands still while the machine sleeps, so the clock is read this often instead.
const TICK: Duration = Duration::from_secs(10);

impl Routines {
    pub async fn run_scheduler(self) {
        loop {
            if let Err(failure) = self.fire_due_routines().await {
                tracing::warn!("routines wait: {failure}");
            }
            if self.projects.closing.run_until_cancelled(tokio::time::sleep(TICK)).await.is_none() {
                return;
            }
        }
    }

    /// Returns when each has started.
    pub async fn fire_due_routines(&self) -> Result<()> {
        let clock = &self.clock;
        for stored in self.store.routines(None).await? {
            let now = clock.now();
            let schedule = Schedule::parse(&stored.routine.schedule, clock);
            let is_due = schedule.is_ok_and(|schedule| schedule.is_due(stored.handled_until, &now));
            if is_due
                && !stored.routine.paused
                && self.store.claim_routine_run(&stored, now.timestamp().as_millisecond()).await?
                && !self.store.is_closed(&stored.project).await?
            {
                self.fire(&stored, false).await?;
            }
        }
        Ok(())
    }

    /// A run that cannot start is in the history too, with its cause.
    pub(super) async fn fire(&self, stored: &StoredRoutine, by_hand: bool) -> Result<RoutineRun> {
        let mut run = RoutineRun { at: self.clock.millis(), by_hand, ..Default::default() };
        if let Err(failure) = self.start_routine(stored, &mut run).await {
            run.fault = Some(failure.message);
        }
        self.store.add_routine_run(stored.id, &run).await?;
        self.sessions.feed.notify_change();
        Ok(run)
    }

    async fn start_routine(&self, stored: &StoredRoutine, run: &mut RoutineRun) -> Result<()> {
        if self.is_still_running(stored).await? {
            let message = "Its last run is still at work or waits for you, so this one was skipped";
            return Err(Failure::new(ErrorCode::Busy, message));
        }
        let StoredRoutine { project, routine, .. } = stored.clone();
        if routine.as_card {
            let fields = CardFields {
                title: Some(routine.name),
                body: Some(routine.prompt),
                labels: Some(vec!["routine".to_owned()]),
                choices: Some(routine.choices),
                ..CardFields::default()
            };
            let card =
                AddCard { project, column: None, lane: None, fields }.handle(&self.boards).await?;
            run.card = Some(card.number);
            return RunCard { card: card.id }.handle(&self.boards).await.map(drop);
        }
        let (prompt, choices) = (Prompt::text(routine.prompt), routine.choices);
        let sending = SendPrompt { project, session: None, prompt, files: Vec::new(), choices };
        let session = sending.handle(&self.chats).await?.id;
        run.session = Some(session.clone());
        RenameSession { session, title: routine.name }.handle(&self.sessions).await
    }

    async fn is_still_running(&self, stored: &StoredRoutine) -> Result<bool> {
        let runs = self.store.routine_runs(stored.id).await?;
        let last = runs.into_iter().find(|run| run.fault.is_none()).unwrap_or_default();
        if let Some(session) = last.session.filter(|_| last.outcome.is_none()) {
            return Ok(matches!(
                self.store.lock_session(&session).await,
                Err(StoreError::Locked(_))
            ));
        }
        let Some(number) = last.card else { return Ok(false) };
        let cards = self.store.cards(&stored.project).await?;
        Ok(cards.iter().any(|card| card.number == number && card.role == ColumnRole::Running))
    }
}
