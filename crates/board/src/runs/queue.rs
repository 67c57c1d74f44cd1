//! Which cards run, and when.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_card::dependencies;
use porthole_card::lifecycle::{self, Event, is_in_queue, is_in_run};
use porthole_config::PLAN_AGENT;
use porthole_project::LoadedProject;
use porthole_protocol::{
    Card, CardId, CardNumber, CardStatus, ColumnRole, ErrorCode, Failure, Prompt, TurnOptions,
};
use porthole_workspace::Repository;
use tokio::sync::watch;
use tracing::Instrument;

use super::CardRuns;
use crate::Result;

/// Another process tells nobody what it stores.
const POLL: Duration = Duration::from_secs(1);

/// A project's open cards, kept up to date without reading them all again.
#[derive(Default)]
struct Cache {
    revision: i64,
    cards: HashMap<CardId, Card>,
    /// The cards that are shown as failed, while the store has them queued.
    shown_as_failed: Vec<CardId>,
}

impl CardRuns {
    /// Queues a card. `prepare` changes it in the same write, which is refused while it works.
    pub async fn enqueue(
        &self,
        id: &CardId,
        prepare: impl FnOnce(&mut Card) -> Result<()>,
    ) -> Result<Card> {
        let card = self.store.card(id).await?;
        self.recover_card(&card).await?;
        let is_blocked = self.is_blocked(&card.project, &card.after).await?;
        let (card, effects) = self.record(id, Event::Enqueued { is_blocked }, prepare).await?;
        self.perform(card, effects).await
    }

    /// A prompt to a card's session sends the card back, so that its new work gets evidence too.
    pub async fn send_prompt(
        &self,
        project: &LoadedProject,
        card: &Card,
        prompt: Prompt,
        sent: TurnOptions,
    ) -> Result<()> {
        // The card keeps its own agent, unless the person chose one that changes nothing.
        let agent = project.agent(sent.agent.as_deref())?;
        let agent = sent.agent.filter(|_| agent.read_only || agent.name == PLAN_AGENT);
        let choices =
            TurnOptions { mode: sent.mode, preset: sent.preset, agent, ..TurnOptions::default() };
        let tell = |card: &mut Card| {
            card.run.chat_choices = Some(choices);
            let feedback = card.run.feedback.get_or_insert_default();
            feedback.text = format!("{}\n\n{}", feedback.text, prompt.text).trim().to_owned();
            feedback.attachments.extend(prompt.attachments);
            Ok(())
        };
        self.enqueue(&card.id, tell).await.map(drop)
    }

    /// Stops the cards that work or are queued. Each goes back to the backlog, with its work.
    pub async fn stop_all(&self, project: &Path) -> Result<()> {
        let is_active = |card: &&Card| is_in_queue(&card.run.status) || is_in_run(&card.run.status);
        let mut stopped = Vec::new();
        let queue = self.lock("queue", project).await?;
        for card in self.store.cards_and_attempts(project).await?.iter().filter(is_active) {
            match self.record(&card.id, Event::Stopped, |_| Ok(())).await {
                // Its run has ended meanwhile.
                Err(failure) if failure.code == ErrorCode::BadRequest => {}
                recorded => stopped.push(recorded?),
            }
        }
        drop(queue);
        for (card, effects) in stopped {
            self.perform(card, effects).await?;
        }
        Ok(())
    }

    pub(crate) async fn is_blocked(&self, project: &Path, after: &[CardNumber]) -> Result<bool> {
        Ok(!after.is_empty() && dependencies::is_blocked(after, &self.store.cards(project).await?))
    }

    /// Tells each queued card whether it still waits for another.
    pub(crate) async fn update_blocked(&self, cards: &[Card]) -> Result<()> {
        for card in cards.iter().filter(|card| is_in_queue(&card.run.status)) {
            let is_blocked = dependencies::is_blocked(&card.after, cards);
            if is_blocked != (card.run.status == CardStatus::Blocked) {
                let event = Event::DependenciesChanged { is_blocked };
                self.record(&card.id, event, |_| Ok(())).await?;
            }
        }
        Ok(())
    }

    pub(crate) fn watch_queue(&self, project: &Path, card: Option<&CardId>) {
        let mut queues = self.state.queues.lock();
        if !queues.contains_key(project) {
            self.state.tasks.spawn(self.clone().run_queue(project.to_owned()));
        }
        queues.entry(project.to_owned()).or_default().extend(card.cloned());
    }

    async fn run_queue(self, project: PathBuf) {
        let (mut cache, mut changes) = (Cache::default(), self.store.card_changes());
        while !self.state.closing.is_cancelled() {
            let error = self.advance(&project, &mut cache).await.err();
            if let Some(failure) = &error {
                tracing::warn!("the queue of {} waits: {failure}", project.display());
            }
            self.show_storage_error(&mut cache, error.filter(|it| it.code == ErrorCode::Storage));
            self.state.closing.run_until_cancelled(next_change(&mut changes)).await;
        }
    }

    /// On a full disk a card can neither start nor be stored as failed, and would wait in silence.
    fn show_storage_error(&self, cache: &mut Cache, error: Option<Failure>) {
        let mut unstored = self.state.unstored.lock();
        for id in cache.shown_as_failed.drain(..) {
            unstored.remove(&id);
        }
        let Some(failure) = error else { return };
        for card in cache.cards.values().filter(|card| self.is_ours_to_start(card)) {
            let mut card = card.clone();
            if lifecycle::apply(&mut card, Event::StartFailed(failure.to_string())).is_ok() {
                cache.shown_as_failed.push(card.id.clone());
                unstored.insert(card.id.clone(), card);
            }
        }
    }

    async fn advance(&self, project: &Path, cache: &mut Cache) -> Result<()> {
        let cards = self.open_cards(project, cache).await?;
        for card in &cards {
            self.recover_card(card).await?;
        }
        self.update_blocked(&cards).await?;
        let Some(next) = cards.iter().find(|card| self.is_ours_to_start(card)) else {
            return Ok(());
        };
        let slots = match self.slots(project).await {
            Ok(slots) => slots,
            Err(failure) => {
                let event = Event::StartFailed(failure.to_string());
                return self.record(&next.id, event, |_| Ok(())).await.map(drop);
            }
        };
        let _queue = self.lock("queue", project).await?;
        let cards = self.open_cards(project, cache).await?;
        let taken = cards.iter().filter(|card| is_in_run(&card.run.status)).count();
        let waiting = cards.iter().filter(|card| self.is_ours_to_start(card));
        for card in waiting.take(slots.saturating_sub(taken)) {
            self.start(card).await?;
        }
        Ok(())
    }

    async fn start(&self, card: &Card) -> Result<()> {
        let Some(lock) = self.try_lock_card(&card.id)? else {
            return Ok(());
        };
        let stamp = |card: &mut Card| {
            card.run.started = Some(porthole_store::now());
            Ok(())
        };
        let (card, _) = self.record(&card.id, Event::Started, stamp).await?;
        if let Some(asked_for) = self.state.queues.lock().get_mut(&card.project) {
            asked_for.remove(&card.id);
        }
        let project = card.project.display();
        let span = tracing::info_span!(parent: None, "card_run", card = card.number, %project);
        self.state.tasks.spawn(self.clone().run(card, lock).instrument(span));
        Ok(())
    }

    /// How many cards run at once. With no git they have no worktrees, and would be in each
    /// other's way.
    async fn slots(&self, project: &Path) -> Result<usize> {
        let parallel = self.projects.settings(Some(project)).await?.config.kanban.parallel;
        Ok(if Repository::around(project).await?.is_some() { parallel.max(1) as usize } else { 1 })
    }

    fn is_ours_to_start(&self, card: &Card) -> bool {
        let was_asked_for = |cards: &HashSet<CardId>| cards.contains(&card.id);
        card.run.status == CardStatus::Queued
            && (self.state.is_resident
                || self.state.queues.lock().get(&card.project).is_some_and(was_asked_for))
    }

    /// The cards that are not done, from the top of their columns down.
    async fn open_cards(&self, project: &Path, cache: &mut Cache) -> Result<Vec<Card>> {
        let changes = self.store.cards_since(project, cache.revision).await?;
        cache.revision = changes.revision;
        cache.cards.extend(changes.changed.into_iter().map(|card| (card.id.clone(), card)));
        cache.cards.retain(|id, it| it.role != ColumnRole::Done && !changes.removed.contains(id));
        let mut cards: Vec<Card> = cache.cards.values().cloned().collect();
        // Attempts wait where their card is, in the order of their letters.
        let position = |card: &Card| {
            let on_board = card.attempt.as_ref().and_then(|it| cache.cards.get(&it.of));
            on_board.unwrap_or(card).position
        };
        cards.sort_by(|one, other| {
            let by_letter = || one.run.attempt_letter.cmp(&other.run.attempt_letter);
            position(one).total_cmp(&position(other)).then_with(by_letter)
        });
        Ok(cards)
    }
}

pub(crate) async fn next_change(changes: &mut watch::Receiver<()>) {
    let _ = tokio::time::timeout(POLL, changes.changed()).await;
}
