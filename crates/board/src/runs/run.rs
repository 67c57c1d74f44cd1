//! One run of a card, from the queue to the review.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use porthole_card::budget;
use porthole_card::lifecycle::{self, Activity, Event, RunOutcome};
use porthole_card::run::{self, is_superseded, takes_in_target, with_chat_options};
use porthole_proofs::{Prover, report_on};
use porthole_protocol::{Attachment, Card, CardId, ColumnRole, SessionId, Spending};
use porthole_store::Lock;
use porthole_worktrees::{InstallConsent, set_up, set_up_untouched};
use tokio_util::sync::CancellationToken;

use super::CardRuns;
use super::authorship::Before;
use super::checkout::CardCheckout;
use super::progress::RunProgress;
use super::prompt::{self, Preparation};
use super::queue::next_change;
use crate::Result;

const RETRY: Duration = Duration::from_secs(1);

const CLOSED: &str = "Porthole was closed while this card ran. Run it again to go on";
const PANICKED: &str = "Porthole had an internal error. Run the card again, and please report \
                        this with what the log says";

impl CardRuns {
    pub(crate) async fn run(self, card: Card, _lock: Lock) {
        let stop = self.state.closing.child_token();
        // A task of its own, since it must not hold the store's connection while the work waits.
        let watcher = tokio::spawn(self.clone().stop_when_changed(card.clone(), stop.clone()));
        let worked =
            AssertUnwindSafe(Box::pin(self.work(card.clone(), &stop))).catch_unwind().await;
        watcher.abort();

        let outcome = match worked {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(failure)) => RunOutcome::Failed(failure.to_string()),
            Err(_) => RunOutcome::Failed(PANICKED.to_owned()),
        };
        let was_edited = self.store.card(&card.id).await.is_ok_and(|it| is_superseded(&card, &it));
        let outcome = match self.state.closing.is_cancelled() {
            true if reaches_review(&outcome) => outcome,
            true => RunOutcome::Failed(CLOSED.to_owned()),
            // The state machine knows a card that was stopped by its column.
            false if was_edited || stop.is_cancelled() => RunOutcome::Superseded,
            false => outcome,
        };
        tracing::debug!(?outcome, "the run has ended");
        let took = card.run.started.map_or(0, |started| porthole_store::now() - started);
        // A full disk is reported by the write that follows.
        let _ = self.store.update_card(&card.id, |card| card.run.worked += took.max(0)).await;
        self.end_run(&card.id, outcome).await;
    }

    /// On a full disk this tries until there is room, and the board shows why meanwhile.
    async fn end_run(&self, id: &CardId, outcome: RunOutcome) {
        while let Err(error) = self.dispatch(id, Event::RunEnded(outcome.clone())).await {
            let Ok(mut card) = self.store.card(id).await else { break };
            let failed = Event::RunEnded(RunOutcome::Failed(error.to_string()));
            if lifecycle::apply(&mut card, failed).is_err() {
                break;
            }
            self.state.unstored.lock().insert(id.clone(), card);
            if self.state.closing.run_until_cancelled(tokio::time::sleep(RETRY)).await.is_none() {
                break;
            }
        }
        self.state.unstored.lock().remove(id);
    }

    /// Stops the run when the card leaves Running, or is edited in a way that its agent must follow.
    async fn stop_when_changed(self, at_start: Card, stop: CancellationToken) {
        let has_changed =
            |now: Card| now.role != ColumnRole::Running || is_superseded(&at_start, &now);
        let mut changes = self.store.card_changes();
        while !self.store.card(&at_start.id).await.is_ok_and(has_changed) {
            next_change(&mut changes).await;
        }
        stop.cancel();
    }

    async fn work(&self, mut card: Card, stop: &CancellationToken) -> Result<RunOutcome> {
        let checkout = self.ensure_checkout(&mut card).await?;
        let preparation = self.prepare(&card, &checkout, stop).await?;
        if stop.is_cancelled() {
            return Ok(RunOutcome::Stopped);
        }
        let before = self.work_before(&card.id, &checkout).await?;
        let progress = self.take_turn(&card.id, &checkout, preparation, stop).await?;
        self.finish(&card.id, &checkout, &progress, before, stop).await
    }

    async fn prepare(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        stop: &CancellationToken,
    ) -> Result<Preparation> {
        let project = &checkout.project;
        let is_first_run = card.run.session.is_none();
        if is_first_run {
            self.confirm_services(card, project, stop).await?;
        }
        let mut preparation = Preparation::default();
        if let Some(git) = &checkout.git {
            preparation.has_worktree = true;
            preparation.conflicts = git.worktree.unresolved().await?;
            if preparation.conflicts.is_empty()
                && takes_in_target(card)
                && let Some(conflicts) = self.merge_target_in(card, git).await?
            {
                preparation.has_merged_target = true;
                preparation.conflicts = conflicts;
            }
            self.show_activity(&card.id, Activity::SettingUp, "Setting up its worktree").await?;
            let (worktree, consent) = (git.worktree.as_ref(), InstallConsent::ByTheRules);
            preparation.set_up_advice = if is_first_run {
                set_up_untouched(worktree, project, consent, stop).await?
            } else {
                set_up(worktree, project, consent, stop).await?
            };
        }
        if is_first_run {
            let before = self.work_before(&card.id, checkout).await?;
            self.capture_before(card, project, stop).await?;
            self.attribute_to_services(&card.id, checkout, before).await?;
        }
        stop.run_until_cancelled(self.turns.side_effects.prepare(project)).await;
        preparation.clashing_work = self.clashing_work(card).await?;
        Ok(preparation)
    }

    /// A card whose budget is used up takes no turn.
    async fn take_turn(
        &self,
        id: &CardId,
        checkout: &CardCheckout,
        preparation: Preparation,
        stop: &CancellationToken,
    ) -> Result<RunProgress> {
        let session = self.session_of(&self.store.card(id).await?, checkout).await?;
        let card = self.store.card(id).await?;
        let records = self.store.records(&session, 0).await?;
        let mut progress = RunProgress::before_turn(card.run.spent_earlier, &records);
        let spent = budget::with_dropped_attempts(&card, progress.spent());
        let Some(options) = budget::remaining(&card.choices, spent) else {
            return Ok(progress);
        };
        let options = with_chat_options(options, card.run.chat_choices.as_ref());
        let mut prompt = prompt::next(&card, &records, preparation);
        self.attach_missing_proofs(&card, checkout, &session, &mut prompt.attachments).await?;
        let project = &checkout.project;
        let mut turn =
            self.turns.start_and_follow(project, &session, prompt, &options, stop.clone()).await?;
        let brief_hash = prompt::brief_hash(&card);
        while let Some(records) = turn.next().await {
            records.iter().for_each(|record| progress.add(&record.event));
            let show = |now: &mut Card| {
                now.run.feedback.take_if(|told| Some(&*told) == card.run.feedback.as_ref());
                now.run.brief_hash = Some(brief_hash.clone());
                progress.show(&mut now.run);
                Ok(())
            };
            // The turn goes on whatever becomes of this write, and must keep its lock.
            let _ = self.record(id, Event::Progressed(progress.activity), show).await;
        }
        Ok(progress)
    }

    /// A chat that is new, or was undone, lacks proofs that the card is still held to.
    async fn attach_missing_proofs(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        session: &SessionId,
        attachments: &mut Vec<Attachment>,
    ) -> Result<()> {
        let of_chat = self.proofs_of(session).await?;
        let prover = Prover(&checkout.project);
        for name in card.run.proofs.iter().filter(|name| !of_chat.contains(name)) {
            let is_it = |it: &Attachment| matches!(it, Attachment::Proof { report } if report.name == *name);
            // A proof that the person has deleted holds the card no more.
            if !attachments.iter().any(is_it)
                && let Ok(file) = prover.file(name).await
            {
                let report = Box::new(report_on(&self.store, &card.project, &file).await?);
                attachments.push(Attachment::Proof { report });
            }
        }
        Ok(())
    }

    /// The card's session, or a new one where it has none or the person has deleted it.
    async fn session_of(&self, card: &Card, checkout: &CardCheckout) -> Result<SessionId> {
        if let Some(session) = &card.run.session
            && self.store.session(session).await.is_ok()
        {
            return Ok(session.clone());
        }
        let session = SessionId::generate();
        let title = format!("#{} {}", card.reference(), card.title);
        self.store.create_session(&session, &card.project, &title, false).await?;
        if checkout.git.is_some() {
            self.store.mark_card_chat(&session).await?;
        }
        let note = |Card { run, .. }: &mut Card| {
            run.session = Some(session.clone());
            run.spent_earlier = Spending { steps: run.steps, usage: run.usage, cost: run.cost };
        };
        self.store.update_card(&card.id, note).await?;
        Ok(session)
    }

    async fn finish(
        &self,
        id: &CardId,
        checkout: &CardCheckout,
        progress: &RunProgress,
        before: Before,
        stop: &CancellationToken,
    ) -> Result<RunOutcome> {
        let card = self.store.card(id).await?;
        let spent = budget::with_dropped_attempts(&card, progress.spent());
        let is_over_budget = budget::remaining(&card.choices, spent).is_none();
        let outcome = run::outcome(progress.outcome.as_ref(), is_over_budget);
        self.remember_proofs(&card).await?;
        // Half-done work is committed too, so that a worktree that gets lost takes nothing with it.
        let saving = async {
            self.attribute_turn(&card, checkout, before).await?;
            self.save(&card, checkout).await
        };
        let saved = saving.await;
        if reaches_review(&outcome) {
            self.store.update_card(id, |card| card.run.chat_choices = None).await?;
            self.record_evidence(&card, checkout, progress, saved?, stop).await?;
        }
        Ok(outcome)
    }
}

fn reaches_review(outcome: &RunOutcome) -> bool {
    matches!(outcome, RunOutcome::Finished | RunOutcome::ChecksFailed(_))
}
