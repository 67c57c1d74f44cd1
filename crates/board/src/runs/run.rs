//! One run of a card, from the queue to the review.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use porthole_proofs::{Prover, report_on};
use porthole_protocol::{
    Attachment, Card, CardId, CardStatus, ColumnRole, ErrorCode, Outcome, SessionId, Spending,
    TurnOptions,
};
use porthole_store::Lock;
use porthole_worktrees::{InstallConsent, set_up};
use tokio_util::sync::CancellationToken;

use super::authorship::Before;
use super::place::Place;
use super::queue::next_change;
use super::tally::Tally;
use super::{CardRuns, failed, prompt};
use crate::Result;

const RETRY: Duration = Duration::from_secs(1);

const CLOSED: &str = "Porthole was closed while this card ran. Run it again to go on";
const UNWRITTEN: &str = "Its log could not be written. Free some disk space, and run it again";
const OWN_FAULT: &str = "Porthole had an internal error. Run the card again, and please report \
                         this with what the log says";

/// Where a run leaves its card.
struct Ending(ColumnRole, CardStatus);

impl CardRuns {
    pub(crate) async fn run(self, card: Card, _claim: Lock) {
        let id = card.id.clone();
        let stop = self.state.closing.child_token();
        // A task of its own, since it must not hold the store's connection while the work waits.
        let watcher = tokio::spawn(self.clone().stop_when_moved(id.clone(), stop.clone()));
        let worked = AssertUnwindSafe(self.work(card, &stop)).catch_unwind().await;
        watcher.abort();

        let ending = match worked {
            Ok(Ok(ending @ Ending(ColumnRole::Review, _))) => ending,
            _ if self.state.closing.is_cancelled() => Ending(ColumnRole::Running, failed(CLOSED)),
            Ok(Ok(ending)) => ending,
            Ok(Err(failure)) => Ending(ColumnRole::Running, failed(failure)),
            Err(_) => Ending(ColumnRole::Running, failed(OWN_FAULT)),
        };
        self.conclude(&id, ending).await;
    }

    /// On a full disk it tries until there is room, and the board shows why meanwhile.
    async fn conclude(&self, id: &CardId, Ending(role, status): Ending) {
        let conclude = |card: &mut Card| {
            card.run.doing = None;
            match card.role {
                ColumnRole::Running => (card.role, card.run.status) = (role, status.clone()),
                _ => card.run.status = CardStatus::Idle,
            }
        };
        while let Err(error) = self.store.update_card(id, conclude).await {
            let Ok(mut card) = self.store.card(id).await else { break };
            (card.run.status, card.run.doing) = (failed(error), None);
            self.state.unstored.lock().insert(id.clone(), card);
            if self.state.closing.run_until_cancelled(tokio::time::sleep(RETRY)).await.is_none() {
                break;
            }
        }
        self.state.unstored.lock().remove(id);
    }

    async fn stop_when_moved(self, id: CardId, stop: CancellationToken) {
        let mut changes = self.store.card_changes();
        while !self.store.card(&id).await.is_ok_and(|card| card.role != ColumnRole::Running) {
            next_change(&mut changes).await;
        }
        stop.cancel();
    }

    async fn work(&self, mut card: Card, stop: &CancellationToken) -> Result<Ending> {
        let place = self.settle_in(&mut card).await?;
        if card.run.session.is_none() {
            self.confirm_services(&card, &place.site, stop).await?;
        }
        let mut set_up_advice = None;
        if let Some(git) = &place.git {
            self.announce(&card, CardStatus::SettingUp, "Making its worktree runnable").await?;
            let (site, consent) = (&place.site, InstallConsent::ByTheRules);
            set_up_advice = set_up(git.worktree.as_ref(), site, consent, stop).await?;
        }
        if card.run.session.is_none() {
            let before = self.work_before(&card.id, &place).await?;
            self.look_before(&card, &place.site, stop).await?;
            self.attribute_to_services(&card.id, &place, before).await?;
        }
        if stop.is_cancelled() {
            return Ok(Ending(ColumnRole::Backlog, CardStatus::Idle));
        }
        let before = self.work_before(&card.id, &place).await?;
        let tally = self.take_turn(&card.id, &place, set_up_advice.as_deref(), stop).await?;
        self.wind_up(&card.id, &place, &tally, before, stop).await
    }

    /// A card whose budget is used up takes none.
    async fn take_turn(
        &self,
        id: &CardId,
        place: &Place,
        set_up_advice: Option<&str>,
        stop: &CancellationToken,
    ) -> Result<Tally> {
        let session = self.session_of(&self.store.card(id).await?, place).await?;
        let card = self.store.card(id).await?;
        let records = self.store.records(&session, 0).await?;
        let mut tally = Tally::before_turn(card.run.spent_earlier, &records);
        let Some(choices) = what_is_left(&card.choices, &tally) else {
            return Ok(tally);
        };
        let conflicts = match &place.git {
            Some(git) => git.worktree.unresolved().await?,
            None => Vec::new(),
        };
        let choices = with_chat_choices(choices, card.run.chat_choices.as_ref());
        let mut prompt = prompt::next(&card, &records, place, &conflicts, set_up_advice);
        self.attach_missing_proofs(&card, place, &session, &mut prompt.attachments).await?;
        let mut turn = self
            .turns
            .start_and_follow(&place.site, &session, prompt, &choices, stop.clone())
            .await?;
        while let Some(records) = turn.next().await {
            records.iter().for_each(|record| tally.add(&record.event));
            let show = |now: &mut Card| {
                now.run.feedback.take_if(|told| Some(&*told) == card.run.feedback.as_ref());
                tally.show(&mut now.run);
            };
            // The turn goes on whatever becomes of this, and must keep its claim.
            let _ = self.store.update_card(id, show).await;
        }
        Ok(tally)
    }

    /// A chat that is new, or was undone, lacks proofs that the card is still held to.
    async fn attach_missing_proofs(
        &self,
        card: &Card,
        place: &Place,
        session: &SessionId,
        attachments: &mut Vec<Attachment>,
    ) -> Result<()> {
        let of_chat = self.proofs_of(session).await?;
        let prover = Prover(&place.site);
        for name in card.run.proofs.iter().filter(|name| !of_chat.contains(name)) {
            let is_it = |it: &Attachment| matches!(it, Attachment::Proof { report } if report.name == *name);
            // One that the person has deleted holds the card no more.
            if !attachments.iter().any(is_it)
                && let Ok(file) = prover.file(name).await
            {
                let report = Box::new(report_on(&self.store, &card.project, &file).await?);
                attachments.push(Attachment::Proof { report });
            }
        }
        Ok(())
    }

    /// The person may have deleted the one that it had.
    async fn session_of(&self, card: &Card, place: &Place) -> Result<SessionId> {
        if let Some(session) = &card.run.session
            && self.store.session(session).await.is_ok()
        {
            return Ok(session.clone());
        }
        let session = SessionId::generate();
        let title = format!("#{} {}", card.number, card.title);
        self.store.create_session(&session, &card.project, &title, false).await?;
        if place.git.is_some() {
            self.store.mark_card_chat(&session).await?;
        }
        let note = |Card { run, .. }: &mut Card| {
            run.session = Some(session.clone());
            run.spent_earlier = Spending { steps: run.steps, usage: run.usage, cost: run.cost };
        };
        self.store.update_card(&card.id, note).await?;
        Ok(session)
    }

    async fn wind_up(
        &self,
        id: &CardId,
        place: &Place,
        tally: &Tally,
        before: Before,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let card = self.store.card(id).await?;
        let ending = ending_of(&card, tally);
        self.remember_proofs(&card).await?;
        if ending.0 == ColumnRole::Review {
            self.store.update_card(id, |card| card.run.chat_choices = None).await?;
        }
        // Also what is half done, so that a worktree that gets lost takes nothing with it.
        let saving = async {
            self.attribute_turn(&card, place, before).await?;
            self.save(&card, place).await
        };
        let saved = saving.await;
        if ending.0 == ColumnRole::Review {
            self.record_evidence(&card, place, tally, saved?, stop).await?;
        }
        Ok(ending)
    }
}

fn ending_of(card: &Card, tally: &Tally) -> Ending {
    let is_spent = what_is_left(&card.choices, tally).is_none();
    match &tally.outcome {
        Some(Outcome::Done) => Ending(ColumnRole::Review, CardStatus::Review),
        Some(Outcome::Failed { failure }) if failure.code == ErrorCode::Gate => {
            Ending(ColumnRole::Review, failed(failure))
        }
        Some(Outcome::Stopped) => Ending(ColumnRole::Backlog, CardStatus::Idle),
        _ if is_spent => Ending(ColumnRole::Running, CardStatus::OverBudget),
        Some(Outcome::Failed { failure }) => Ending(ColumnRole::Running, failed(failure)),
        Some(Outcome::Interrupted) | None => Ending(ColumnRole::Running, failed(UNWRITTEN)),
    }
}

/// A card's budget is for all of its turns together. None when it is used up.
fn what_is_left(choices: &TurnOptions, spent: &Tally) -> Option<TurnOptions> {
    let max_steps = choices.max_steps.map(|most| most.saturating_sub(spent.steps));
    let max_cost = choices.max_cost.map(|most| most - spent.cost.unwrap_or_default());
    let is_left = max_steps != Some(0) && max_cost.is_none_or(|cost| cost > 0.0);
    is_left.then(|| TurnOptions { max_steps, max_cost, ..choices.clone() })
}

/// A prompt in the card's chat sets how the agent may act. The gate and the budget stay the card's.
fn with_chat_choices(card: TurnOptions, chat: Option<&TurnOptions>) -> TurnOptions {
    let Some(chat) = chat else { return card };
    TurnOptions {
        mode: chat.mode.or(card.mode),
        preset: chat.preset.or(card.preset),
        agent: chat.agent.clone().or(card.agent.clone()),
        ..card
    }
}

#[cfg(test)]
mod tests {
    use porthole_protocol::Mode;

    use super::*;

    #[test]
    fn a_chat_sets_the_mode_but_not_the_gate_or_the_budget() {
        let card =
            TurnOptions { gate: Some("make".into()), max_steps: Some(3), ..TurnOptions::default() };
        let chat = TurnOptions {
            mode: Some(Mode::Plan),
            gate: Some(String::new()),
            ..TurnOptions::default()
        };
        let expected = TurnOptions { mode: Some(Mode::Plan), ..card.clone() };
        assert_eq!(with_chat_choices(card, Some(&chat)), expected);
    }
}
