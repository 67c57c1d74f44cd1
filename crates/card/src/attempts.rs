//! A card with several attempts. Each attempt lives by [`lifecycle`] as any card does, and this
//! says which events reach which of them.

use std::ops::RangeInclusive;

use porthole_protocol::ColumnRole::{Backlog, Review, Running};
use porthole_protocol::{
    Attempt, AttemptChoice, Card, CardComment, CardId, CardRun, CardStatus, ColumnRole,
    DroppedAttempt, Failure, Spending, TurnOptions, bad_request,
};

use crate::budget;
use crate::lifecycle::{self, Effect, Event, Refusal, is_in_queue};

const LETTERS: [&str; 4] = ["a", "b", "c", "d"];
const COUNT: RangeInclusive<usize> = 2..=LETTERS.len();

type Result<T> = std::result::Result<T, Failure>;

/// What the caller has to do for each attempt, once all are stored.
pub type Effects = Vec<(CardId, Vec<Effect>)>;

/// After a failure it may be half changed, and is not to be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempts {
    pub card: Card,
    /// In the order of their letters, with the dropped ones that are not removed yet.
    pub attempts: Vec<Card>,
}

impl Attempts {
    pub fn start(&mut self, choices: &[AttemptChoice], is_blocked: bool) -> Result<Effects> {
        let card = &mut self.card;
        if !COUNT.contains(&choices.len()) {
            return Err(bad_request("Name two to four attempts. The same one may come twice"));
        }
        lifecycle::apply(card, Event::AttemptsStarted)?;
        if card.run.branch.is_some() || card.run.session.is_some() {
            return Err(Refusal::HasWork.about(card));
        }
        let share = budget::share(card, choices.len());
        if budget::remaining(&share, Spending::default()).is_none() {
            return Err(bad_request(format!(
                "The attempts share the budget of card #{}, which is too small for {}. Raise it",
                card.number,
                choices.len()
            )));
        }
        for (choice, letter) in choices.iter().zip(LETTERS) {
            self.attempts.push(new_attempt(card, choice, letter, share.clone()));
        }
        self.send(&Event::Enqueued { is_blocked }, |_| true)
    }

    /// Passes on what is done to the card: running, stopping or moving it.
    pub fn command(&mut self, event: Event) -> Result<Effects> {
        let (effects, refusal) = match event {
            Event::Moved { to, .. } if to == self.card.role => return Ok(Vec::new()),
            Event::Moved { to: Backlog, .. } => (self.send(&event, |_| true)?, Refusal::NotRunning),
            Event::Stopped => (self.send(&event, |it| it.role == Running)?, Refusal::NotRunning),
            Event::Enqueued { is_blocked } | Event::Moved { to: Running, is_blocked } => {
                // Asking again for one that is queued has this process take it up.
                let is_unfinished = |it: &Card| it.role != Review && !it.run.status.is_busy();
                (self.send(&Event::Enqueued { is_blocked }, is_unfinished)?, Refusal::HasAttempts)
            }
            Event::Moved { to: Review, .. } if self.live().any(is_active) => {
                (Vec::new(), Refusal::NothingToReview)
            }
            Event::Moved { to: Review, .. } => {
                let has_finished = |it: &Card| lifecycle::check(it, event.clone()).is_ok();
                (self.send(&event, has_finished)?, Refusal::NothingToReview)
            }
            _ => (Vec::new(), Refusal::HasAttempts),
        };
        if effects.is_empty() {
            return Err(refusal.about(&self.card));
        }
        Ok(effects)
    }

    /// Gives the attempts what is now written on the card. Each keeps its own agent and model.
    pub fn follow_edit(&mut self, before: &Card, is_blocked: bool) -> Result<Effects> {
        let card = &self.card;
        let share = budget::share(card, self.live().count());
        for attempt in self.attempts.iter_mut().filter(|it| !it.is_dropped()) {
            attempt.board = card.board.clone();
            attempt.title.clone_from(&card.title);
            attempt.body.clone_from(&card.body);
            attempt.attachments.clone_from(&card.attachments);
            attempt.after.clone_from(&card.after);
            attempt.scope.clone_from(&card.scope);
            // The shares grow when one is dropped, which alone is no reason to restart the others.
            if card.choices != before.choices {
                attempt.choices = with_worker_of(attempt, share.clone());
            }
            add_missing(&mut attempt.comments, &card.comments);
        }
        if card.after == before.after {
            return Ok(Vec::new());
        }
        self.send(&Event::DependenciesChanged { is_blocked }, |_| true)
    }

    /// Gives the card the role that its attempts have together.
    pub fn settle(&mut self) -> Result<()> {
        if self.card.run.status == CardStatus::Attempts {
            let role = self.role();
            lifecycle::apply(&mut self.card, Event::AttemptsChanged(role))?;
        }
        Ok(())
    }

    /// The first attempt to start chooses the branch and the commit for all.
    pub fn start_from(&mut self, branch: &str, commit: &str) {
        for attempt in self.attempts.iter_mut().filter(|it| it.run.base_branch.is_none()) {
            attempt.run.base_branch = Some(branch.to_owned());
            attempt.run.base_commit = Some(commit.to_owned());
        }
    }

    /// The attempt takes the card's place as it is, so one that runs goes on.
    pub fn keep(&mut self, id: &CardId) -> Result<()> {
        let index = self.index_of(id)?;
        let attempt = self.attempts.remove(index);
        self.drop_where(|_| true)?;
        for dropped in self.attempts.iter_mut().filter_map(|it| it.attempt.as_mut()) {
            dropped.of = id.clone();
        }
        let mut comments = attempt.comments.clone();
        add_missing(&mut comments, &self.card.comments);
        self.card = Card {
            choices: with_worker_of(&attempt, self.card.choices.clone()),
            id: attempt.id,
            role: attempt.role,
            run: attempt.run,
            comments,
            ..self.card.clone()
        };
        Ok(())
    }

    /// Dropping the last attempt discards the card's work.
    pub fn drop_one(&mut self, id: &CardId) -> Result<()> {
        self.index_of(id)?;
        if self.live().count() == 1 {
            return self.discard();
        }
        self.drop_where(|it| it.id == *id)?;
        self.settle()
    }

    pub fn discard(&mut self) -> Result<()> {
        if self.card.run.status != CardStatus::Attempts {
            return Err(Refusal::NoAttempts.about(&self.card));
        }
        self.drop_where(|_| true)?;
        lifecycle::apply(&mut self.card, Event::Discarded).map(drop)
    }

    fn live(&self) -> impl Iterator<Item = &Card> {
        self.attempts.iter().filter(|it| !it.is_dropped())
    }

    fn index_of(&self, id: &CardId) -> Result<usize> {
        match self.attempts.iter().enumerate().find(|(_, it)| it.id == *id) {
            Some((_, attempt)) if attempt.is_dropped() => Err(Refusal::Dropped.about(attempt)),
            Some((index, _)) => Ok(index),
            None => Err(Refusal::NoAttempts.about(&self.card)),
        }
    }

    /// A card whose attempts have all failed stays in Running, as one that failed itself does.
    fn role(&self) -> ColumnRole {
        let has = |role| self.live().any(|it| it.role == role);
        if self.live().any(|it| it.role == Running && is_active(it)) {
            return Running;
        }
        [Review, Running].into_iter().find(|role| has(*role)).unwrap_or(Backlog)
    }

    fn send(&mut self, event: &Event, is_meant: impl Fn(&Card) -> bool) -> Result<Effects> {
        let mut effects = Vec::new();
        for attempt in self.attempts.iter_mut().filter(|it| !it.is_dropped() && is_meant(it)) {
            effects.push((attempt.id.clone(), lifecycle::apply(attempt, event.clone())?));
        }
        self.settle()?;
        Ok(effects)
    }

    /// A worker stops when it sees that its attempt has left Running.
    fn drop_where(&mut self, is_meant: impl Fn(&Card) -> bool) -> Result<()> {
        for attempt in self.attempts.iter_mut().filter(|it| !it.is_dropped() && is_meant(it)) {
            lifecycle::apply(attempt, Event::Moved { to: Backlog, is_blocked: false })?;
            let choice = AttemptChoice {
                agent: attempt.choices.agent.clone(),
                model: attempt.choices.model.clone(),
            };
            let (id, spent) = (attempt.id.clone(), spending(&attempt.run));
            if let Some(Attempt { letter, is_dropped, .. }) = &mut attempt.attempt {
                *is_dropped = true;
                let letter = letter.clone();
                let dropped = DroppedAttempt { id, letter, choice, spent, outdated: false };
                self.card.dropped_attempts.push(dropped);
            }
        }
        Ok(())
    }
}

/// An attempt may spend more between being dropped and stopping.
pub fn note_final_spending(card: &mut Card, dropped: &Card) {
    for known in card.dropped_attempts.iter_mut().filter(|known| known.id == dropped.id) {
        known.spent = spending(&dropped.run);
    }
}

fn spending(run: &CardRun) -> Spending {
    Spending { steps: run.steps, usage: run.usage, cost: run.cost }
}

fn is_active(attempt: &Card) -> bool {
    attempt.run.status.is_busy() || is_in_queue(&attempt.run.status)
}

fn new_attempt(card: &Card, choice: &AttemptChoice, letter: &str, share: TurnOptions) -> Card {
    // A reasoning variant belongs to the model that it was chosen for.
    let has_own_model = choice.model.is_some() && choice.model != share.model;
    let choices = TurnOptions {
        agent: choice.agent.clone().or(share.agent.clone()),
        model: choice.model.clone().or(share.model.clone()),
        variant: share.variant.clone().filter(|_| !has_own_model),
        ..share
    };
    Card {
        id: CardId::generate(),
        role: Backlog,
        choices,
        run: CardRun { attempt_letter: Some(letter.to_owned()), ..CardRun::default() },
        attempt: Some(Attempt {
            of: card.id.clone(),
            letter: letter.to_owned(),
            is_dropped: false,
        }),
        dropped_attempts: Vec::new(),
        ..card.clone()
    }
}

fn with_worker_of(attempt: &Card, options: TurnOptions) -> TurnOptions {
    let TurnOptions { agent, model, variant, .. } = attempt.choices.clone();
    TurnOptions { agent, model, variant, ..options }
}

fn add_missing(comments: &mut Vec<CardComment>, more: &[CardComment]) {
    let missing: Vec<_> = more.iter().filter(|it| !comments.contains(it)).cloned().collect();
    comments.extend(missing);
    comments.sort_by_key(|comment| comment.at);
}
