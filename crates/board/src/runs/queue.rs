//! Which cards run, and when.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_config::PLAN_AGENT;
use porthole_project::LoadedProject;
use porthole_protocol::{
    Card, CardId, CardNumber, CardStatus, ColumnRole, ErrorCode, Failure, Prompt, TurnOptions,
};
use porthole_workspace::Repository;
use tokio::sync::watch;

use super::claim::takes_a_place;
use super::{CardRuns, failed, refusal};
use crate::Result;

/// Another process tells nobody what it stores.
const POLL: Duration = Duration::from_secs(1);

/// A project's cards, kept up to date without reading them all again.
#[derive(Default)]
struct Known {
    revision: i64,
    cards: HashMap<CardId, Card>,
    /// Those that are shown as failed, while the store has them in line.
    hindered: Vec<CardId>,
}

impl CardRuns {
    /// Puts a card in line. `prepare` changes it in the same write, and is refused while it works.
    pub async fn enqueue(
        &self,
        id: &CardId,
        prepare: impl FnOnce(&mut Card) -> Result<()>,
    ) -> Result<Card> {
        let card = self.store.card(id).await?;
        self.recover_card(&card).await?;
        let undone = undone(&self.store.cards(&card.project).await?);
        let line_up = |card: &mut Card| {
            if card.role == ColumnRole::Done {
                return Err(refusal(card, "is merged already. Add a card for further work"));
            }
            if card.run.status.is_busy() {
                let message = format!("Card #{} is {} already", card.number, card.run.status);
                return Err(Failure::new(ErrorCode::Busy, message));
            }
            prepare(card)?;
            card.role = ColumnRole::Running;
            card.run.status = place_in_line(card, &undone);
            Ok(())
        };
        let card = self.store.try_update_card(id, line_up).await?;
        self.tend_queue(&card.project, Some(id));
        Ok(card)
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

    /// Starts or stops a card to suit the column that it is now in.
    pub async fn moved(&self, card: &Card) -> Result<()> {
        let status = match card.role {
            ColumnRole::Running => {
                return match self.enqueue(&card.id, |_| Ok(())).await {
                    Err(failure) if failure.code != ErrorCode::Busy => Err(failure),
                    _ => Ok(()),
                };
            }
            ColumnRole::Backlog => CardStatus::Idle,
            ColumnRole::Review => CardStatus::Review,
            ColumnRole::Done => return Ok(()),
        };
        // Its worker, in whichever process, sees the move and lets go.
        let _claim = self.wait_for_claim(&card.id).await?;
        let settle = |now: &mut Card| {
            if now.role == card.role {
                (now.run.status, now.run.doing) = (status, None);
            }
        };
        self.store.update_card(&card.id, settle).await?;
        Ok(())
    }

    /// It goes back to the backlog, with its work.
    pub async fn stop(&self, id: &CardId) -> Result<Card> {
        let take_out = |card: &mut Card| {
            if card.role != ColumnRole::Running {
                return Err(refusal(card, "is not running"));
            }
            card.role = ColumnRole::Backlog;
            Ok(())
        };
        self.moved(&self.store.try_update_card(id, take_out).await?).await?;
        Ok(self.store.card(id).await?)
    }

    /// Stops the cards that work or wait in line. Each goes back to the backlog, with its work.
    pub async fn stop_all(&self, project: &Path) -> Result<()> {
        let is_active = |card: &Card| {
            card.role == ColumnRole::Running && (is_in_line(card) || takes_a_place(card))
        };
        let take_out = |card: &mut Card| {
            if is_active(card) {
                card.role = ColumnRole::Backlog;
            }
        };
        let mut taken_out = Vec::new();
        let queue = self.take_turn_at("queue", project).await?;
        for card in self.store.cards(project).await?.iter().filter(|card| is_active(card)) {
            taken_out.push(self.store.update_card(&card.id, take_out).await?);
        }
        drop(queue);
        for card in taken_out.iter().filter(|card| card.role == ColumnRole::Backlog) {
            self.moved(card).await?;
        }
        Ok(())
    }

    /// Tells each card in line whether it still waits for another.
    pub(crate) async fn unblock(&self, cards: &[Card]) -> Result<()> {
        let undone = undone(cards);
        let is_stale = |it: &Card| is_in_line(it) && it.run.status != place_in_line(it, &undone);
        for card in cards.iter().filter(|card| is_stale(card)) {
            let renew = |card: &mut Card| {
                if is_stale(card) {
                    card.run.status = place_in_line(card, &undone);
                }
            };
            self.store.update_card(&card.id, renew).await?;
        }
        Ok(())
    }

    pub(crate) fn tend_queue(&self, project: &Path, card: Option<&CardId>) {
        let mut queues = self.state.queues.lock();
        if !queues.contains_key(project) {
            self.state.tasks.spawn(self.clone().tend(project.to_owned()));
        }
        queues.entry(project.to_owned()).or_default().extend(card.cloned());
    }

    async fn tend(self, project: PathBuf) {
        let (mut known, mut changes) = (Known::default(), self.store.card_changes());
        while !self.state.closing.is_cancelled() {
            let hindrance = self.advance(&project, &mut known).await.err();
            if let Some(failure) = &hindrance {
                tracing::warn!("the queue of {} waits: {failure}", project.display());
            }
            self.show_hindrance(&mut known, hindrance.filter(|it| it.code == ErrorCode::Storage));
            self.state.closing.run_until_cancelled(next_change(&mut changes)).await;
        }
    }

    /// On a full disk a card can neither start nor be stored as failed, and would wait in silence.
    fn show_hindrance(&self, known: &mut Known, hindrance: Option<Failure>) {
        let mut unstored = self.state.unstored.lock();
        for id in known.hindered.drain(..) {
            unstored.remove(&id);
        }
        let Some(failure) = hindrance else { return };
        for card in known.cards.values().filter(|card| self.is_ours_to_start(card)) {
            let mut card = card.clone();
            card.run.status = failed(&failure);
            known.hindered.push(card.id.clone());
            unstored.insert(card.id.clone(), card);
        }
    }

    async fn advance(&self, project: &Path, known: &mut Known) -> Result<()> {
        let cards = self.undone_cards(project, known).await?;
        for card in &cards {
            self.recover_card(card).await?;
        }
        self.unblock(&cards).await?;
        let Some(next) = cards.iter().find(|card| self.is_ours_to_start(card)) else {
            return Ok(());
        };
        let places = match self.places(project).await {
            Ok(places) => places,
            Err(failure) => {
                self.store.update_card(&next.id, |it| it.run.status = failed(failure)).await?;
                return Ok(());
            }
        };
        let _alone = self.take_turn_at("queue", project).await?;
        let cards = self.undone_cards(project, known).await?;
        let free = places.saturating_sub(cards.iter().filter(|card| takes_a_place(card)).count());
        for card in cards.iter().filter(|card| self.is_ours_to_start(card)).take(free) {
            self.start(card).await?;
        }
        Ok(())
    }

    async fn start(&self, card: &Card) -> Result<()> {
        let Some(claim) = self.try_claim(&card.id)? else {
            return Ok(());
        };
        let begin = |card: &mut Card| {
            if card.role != ColumnRole::Running || card.run.status != CardStatus::Queued {
                return Err(refusal(card, "has left the queue"));
            }
            card.run.status = CardStatus::SettingUp;
            card.run.started = Some(porthole_store::now());
            Ok(())
        };
        let card = self.store.try_update_card(&card.id, begin).await?;
        if let Some(asked_for) = self.state.queues.lock().get_mut(&card.project) {
            asked_for.remove(&card.id);
        }
        self.state.tasks.spawn(self.clone().run(card, claim));
        Ok(())
    }

    /// With no git there are no worktrees, and cards would be in each other's way.
    async fn places(&self, project: &Path) -> Result<usize> {
        let parallel =
            self.projects.settings(Some(project)).await?.config.kanban.parallel.max(1) as usize;
        Ok(if Repository::around(project).await?.is_some() { parallel } else { 1 })
    }

    fn is_ours_to_start(&self, card: &Card) -> bool {
        let was_asked_for = |cards: &HashSet<CardId>| cards.contains(&card.id);
        (card.role, &card.run.status) == (ColumnRole::Running, &CardStatus::Queued)
            && (self.state.is_resident
                || self.state.queues.lock().get(&card.project).is_some_and(was_asked_for))
    }

    /// From the top of their columns down.
    async fn undone_cards(&self, project: &Path, known: &mut Known) -> Result<Vec<Card>> {
        let changes = self.store.cards_since(project, known.revision).await?;
        known.revision = changes.revision;
        known.cards.extend(changes.changed.into_iter().map(|card| (card.id.clone(), card)));
        known.cards.retain(|id, it| it.role != ColumnRole::Done && !changes.removed.contains(id));
        let mut cards: Vec<Card> = known.cards.values().cloned().collect();
        cards.sort_by(|one, other| one.position.total_cmp(&other.position));
        Ok(cards)
    }
}

pub(crate) async fn next_change(changes: &mut watch::Receiver<()>) {
    let _ = tokio::time::timeout(POLL, changes.changed()).await;
}

fn undone(cards: &[Card]) -> HashSet<CardNumber> {
    cards.iter().filter(|card| card.role != ColumnRole::Done).map(|card| card.number).collect()
}

fn is_in_line(card: &Card) -> bool {
    matches!(card.run.status, CardStatus::Blocked | CardStatus::Queued)
}

fn place_in_line(card: &Card, undone: &HashSet<CardNumber>) -> CardStatus {
    let waits = card.after.iter().any(|number| undone.contains(number));
    if waits { CardStatus::Blocked } else { CardStatus::Queued }
}
