//! Running cards to their end, and landing them.

use futures::StreamExt;
use porthole_engine::Route;
use porthole_engine::board::{BoardPosition, describe_diff, describe_merge, describe_rehearsal};
use porthole_protocol::request::{
    GetCardDiff, ListBoards, MergeCard, OpenProject, PreviewCard, Rehearse, RunCard, StopCard,
};
use porthole_protocol::{Card, CardStatus, ColumnRole, Topic, Update};
use tokio_util::sync::CancellationToken;

use super::Boards;
use super::arguments::Listed;
use crate::arguments::Format;
use crate::error::{CliError, Result};
use crate::output::{note, say, say_json};
use crate::run::{asks, warn_of};
use crate::signals;

impl Boards<'_> {
    pub(super) async fn run(&self, written: &[String]) -> Result<()> {
        let mut requests: Vec<RunCard> = Vec::new();
        for id in written {
            let card = self.id(id)?;
            if requests.iter().all(|request| request.card != card) {
                requests.push(RunCard { card });
            }
        }
        self.see_through(requests).await
    }

    /// The cards that these requests start run in this process, so it stays until they have stopped.
    pub(super) async fn see_through<M: Route<Reply = Card>>(
        &self,
        requests: impl IntoIterator<Item = M>,
    ) -> Result<()> {
        let stop = signals::on_stop()?;
        warn_of(&self.engine.call(OpenProject { path: self.overview.project.clone() }).await?);
        let (mut started, mut refusal) = (Vec::new(), None);
        for request in requests {
            match self.engine.call(request).await {
                Ok(card) => started.push(card),
                Err(failure) => refusal.replace(failure).into_iter().for_each(note),
            }
        }
        let outcome = self.follow(started, &stop).await;
        outcome.and(refusal.map_or(Ok(()), |failure| Err(failure.into())))
    }

    pub(super) async fn follow(&self, cards: Vec<Card>, stop: &CancellationToken) -> Result<()> {
        let mut cards = self.with_attempts(cards).await?;
        cards.iter().for_each(|card| note(progress(card)));
        let Some(watched) = stop.run_until_cancelled(self.watch(&mut cards)).await else {
            let stops =
                cards.iter().map(|card| self.engine.call(StopCard { card: card.id.clone() }));
            futures::future::join_all(stops).await;
            return Err(CliError::Interrupted);
        };
        watched?;
        cards.retain(|card| !card.is_dropped());
        for card in &cards {
            say(ending(card))?;
            let evidence = card.run.evidence.iter().filter(|_| card.role == ColumnRole::Review);
            evidence.flat_map(|it| &it.notes).try_for_each(|line| say(format!("  {line}")))?;
        }
        let unfinished = cards.iter().filter(|card| !went_well(card));
        let numbers: Vec<String> =
            unfinished.map(|card| format!("#{}", card.reference())).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        Err(CliError::Failed(format!(
            "{} did not finish. The work is kept, and `porthole board run` goes on with it",
            numbers.join(", ")
        )))
    }

    /// Puts a card's attempts in its place, since they do its work.
    async fn with_attempts(&self, cards: Vec<Card>) -> Result<Vec<Card>> {
        let (attempted, mut cards): (Vec<Card>, Vec<Card>) =
            cards.into_iter().partition(|card| card.run.status == CardStatus::Attempts);
        for card in attempted {
            let now = self.engine.boards.overview(&card.project).await?;
            cards.extend(now.attempts_of(&card).into_iter().cloned());
        }
        Ok(cards)
    }

    /// Keeps `cards` current, and answers their asks, until none of them is at work.
    async fn watch(&self, cards: &mut Vec<Card>) -> Result<()> {
        let board = Topic::Board { project: self.overview.project.clone() };
        let board = self.engine.subscribe(board, 0).await?;
        let mut updates =
            futures::stream::select(board, self.engine.subscribe(Topic::Inbox, 0).await?);
        let mut answered = Vec::new();
        while cards.iter().any(is_at_work) {
            match updates.next().await {
                Some(Update::Board { update }) => {
                    cards.retain(|card| !update.removed.contains(&card.id));
                    let changed = update.cards.into_iter().chain(update.attempts);
                    changed.for_each(|card| take_in(cards, card));
                }
                Some(Update::Inbox { items, .. }) => {
                    asks::answer_inbox(self.engine, items, &mut answered).await?
                }
                Some(_) => {}
                None => return Err(CliError::Interrupted),
            }
        }
        Ok(())
    }

    pub(super) async fn diff(&self, listed: &Listed) -> Result<()> {
        let files = self.engine.call(GetCardDiff { card: self.id(&listed.id)? }).await?;
        if listed.format.json { say_json(&files) } else { say(describe_diff(&files)) }
    }

    pub(super) async fn preview(&self, id: &str) -> Result<()> {
        let stop = signals::on_stop()?;
        let starting = self.engine.call(PreviewCard { card: self.id(id)? });
        say(stop.run_until_cancelled(starting).await.ok_or(CliError::Interrupted)??)?;
        note("Ctrl-C stops it.");
        stop.cancelled().await;
        Ok(())
    }

    pub(super) async fn merge(&self, id: &str, override_gate: bool) -> Result<()> {
        let card = self.card(id)?;
        let result = self.engine.call(MergeCard { card: card.id.clone(), override_gate }).await?;
        // Such as that its worktree was kept.
        let now = self.engine.call(ListBoards { project: card.project.clone() }).await?.cards;
        let comments = now.iter().filter(|it| it.id == card.id).flat_map(|it| &it.comments);
        comments.skip(card.comments.len()).for_each(|comment| note(&comment.text));
        say(describe_merge(card, &result)?)
    }

    pub(super) async fn rehearse(&self, board: Option<String>, format: Format) -> Result<()> {
        let place = BoardPosition { board, ..BoardPosition::default() };
        let board = place.board.as_ref().map(|_| self.overview.board(&place, None)).transpose()?;
        let (project, board) = (self.overview.project.clone(), board.map(|board| board.id.clone()));
        note("Rehearsing the cards in review. Installing and checking can take minutes.");
        let rehearsal = self.engine.call(Rehearse { project, board }).await?;
        if format.json {
            say_json(&rehearsal)?
        } else {
            say(describe_rehearsal(&rehearsal))?
        }
        if rehearsal.passed() {
            return Ok(());
        }
        let message = match rehearsal.failing_before.first() {
            Some(proof) if rehearsal.clashes.is_empty() => format!(
                "No cards clash, but a proof does not pass. `porthole proof run {proof}` says why"
            ),
            _ => "These cards do not pass together. Nothing was merged".to_owned(),
        };
        Err(CliError::Failed(message))
    }
}

fn take_in(cards: &mut [Card], new: Card) {
    let Some(card) = cards.iter_mut().find(|card| card.id == new.id) else { return };
    // What it waits for is put to the person in full.
    let is_asking = new.run.status == CardStatus::Waiting;
    if is_at_work(&new) && !is_asking && progress(&new) != progress(card) {
        note(progress(&new));
    }
    *card = new;
}

/// A blocked card waits for a merge, which is the person's to make.
fn is_at_work(card: &Card) -> bool {
    card.run.status.is_busy() || card.run.status == CardStatus::Queued
}

fn went_well(card: &Card) -> bool {
    let gate = card.run.evidence.as_ref().and_then(|evidence| evidence.gate.as_ref());
    match card.run.status {
        CardStatus::Review => gate.is_none_or(|gate| gate.passed),
        CardStatus::Blocked | CardStatus::Done => true,
        _ => false,
    }
}

fn progress(card: &Card) -> String {
    let doing = card.run.doing.clone().unwrap_or_else(|| card.run.status.to_string());
    format!("  #{} {doing}", card.reference())
}

fn ending(card: &Card) -> String {
    let Card { number, title, run, .. } = card;
    let gate = run.evidence.as_ref().and_then(|evidence| evidence.gate.as_ref());
    let more = match (&run.status, gate) {
        (CardStatus::Blocked, _) => {
            let after: Vec<String> = card.after.iter().map(|other| format!("#{other}")).collect();
            format!(". It can start after the merge of {}", after.join(", "))
        }
        (CardStatus::OverBudget, _) => {
            format!(". Raise it with `porthole board update {number} --max-steps N --max-cost USD`")
        }
        (CardStatus::Review, Some(gate)) => format!(". {gate}"),
        _ => String::new(),
    };
    format!("#{} {title}: {}{more}", card.reference(), run.status)
}
