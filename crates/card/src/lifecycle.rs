//! A card's life, as one state machine. Nothing else changes a card's role or status.

use porthole_protocol::ColumnRole::{Backlog, Done, Review, Running};
use porthole_protocol::{Card, CardRun, CardStatus, ColumnRole, ErrorCode, Failure, Outdated};

const INTERRUPTED: &str = "Porthole was ended, or could not write to the disk, while this card was \
                           at work. Nothing is lost: run or merge it again";

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub role: ColumnRole,
    pub status: CardStatus,
    pub evidence: EvidenceState,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Card,
    /// It runs like a card, and cannot be merged until it is kept.
    Attempt,
    /// It never runs again.
    DroppedAttempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvidenceState {
    Missing,
    Current,
    Outdated(Outdated),
}

/// `is_blocked` says that a card which this one comes after is not done.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Someone starts the card, resumes it or sends it back.
    Enqueued {
        is_blocked: bool,
    },
    Moved {
        to: ColumnRole,
        is_blocked: bool,
    },
    Stopped,
    Discarded,
    DependenciesChanged {
        is_blocked: bool,
    },
    /// A worker has locked the card and taken it from the queue.
    Started,
    StartFailed(String),
    Progressed(Activity),
    RunEnded(RunOutcome),
    MergeStarted,
    MergeEnded(MergeOutcome),
    /// The card's lock was found free, so no process works on it.
    WorkerGone,
    AttemptsStarted,
    /// The card's attempts, taken together, now have this role.
    AttemptsChanged(ColumnRole),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    SettingUp,
    #[default]
    Working,
    Waiting,
    Checking,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunOutcome {
    Finished,
    /// The agent finished, and could not make the gate or a proof pass.
    ChecksFailed(String),
    Stopped,
    /// The card was edited, so the run followed instructions that no longer hold.
    Superseded,
    OverBudget,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum MergeOutcome {
    /// The target branch has all of the card's work.
    Merged,
    Conflict(Vec<String>),
    Failed(String),
}

/// What the caller has to do once the new state is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Have this process take the card from the queue when its turn comes.
    Schedule,
    /// Wait for the card's worker, which stops when it sees that the card has left Running.
    AwaitWorker,
    UnblockDependents,
    RemoveWorktree,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("is merged already, and stays done. Add a card for further work")]
    AlreadyMerged,
    #[error("is done only once it is merged. Run it, then merge it")]
    NotMerged,
    #[error("is {0} already")]
    Busy(CardStatus),
    #[error("is being merged. Wait for that to end")]
    Merging,
    #[error("is still stopping. Try again in a moment")]
    Stopping,
    #[error("has no finished work to review. It goes there by itself when its run ends")]
    NothingToReview,
    #[error("is not running")]
    NotRunning,
    #[error("has left the queue")]
    NotQueued,
    #[error("is not in review. Run it to its end first")]
    NotInReview,
    #[error("has several attempts. Keep one of them, or name the one that you mean")]
    HasAttempts,
    #[error("has no attempts")]
    NoAttempts,
    #[error("is one of several attempts. Keep it first")]
    IsAttempt,
    #[error("was not kept, and is being removed")]
    Dropped,
    #[error("has work already, and attempts start afresh. Discard its work first")]
    HasWork,
}

type Transition = Result<(State, Vec<Effect>), Refusal>;

pub fn transition(state: &State, event: Event) -> Transition {
    let status = &state.status;
    check_attempts(state, &event)?;
    match event {
        Event::AttemptsStarted if state.role == Done => Err(Refusal::AlreadyMerged),
        Event::AttemptsStarted if status.is_busy() => Err(Refusal::Busy(status.clone())),
        Event::AttemptsStarted if state.evidence != EvidenceState::Missing => Err(Refusal::HasWork),
        Event::AttemptsStarted => Ok(state.becomes(Running, CardStatus::Attempts, [])),
        Event::AttemptsChanged(_) if *status != CardStatus::Attempts => Err(Refusal::NoAttempts),
        Event::AttemptsChanged(Done) => Err(Refusal::NotMerged),
        Event::AttemptsChanged(role) => Ok(state.becomes(role, CardStatus::Attempts, [])),

        Event::Enqueued { is_blocked } => enqueue(state, is_blocked),
        Event::Moved { to, is_blocked } => move_to(state, to, is_blocked),
        Event::Stopped if state.role == Running => move_to(state, Backlog, false),
        Event::Stopped => Err(Refusal::NotRunning),

        Event::Discarded if status.is_busy() => Err(Refusal::Busy(status.clone())),
        Event::Discarded if state.role == Done => Ok(state.unchanged()),
        Event::Discarded => Ok((State::NEW, Vec::new())),

        Event::DependenciesChanged { is_blocked } if is_in_queue(status) => {
            Ok(state.becomes(Running, queue_status(is_blocked), []))
        }
        Event::DependenciesChanged { .. } => Ok(state.unchanged()),

        Event::Started | Event::StartFailed(_) if *status != CardStatus::Queued => {
            Err(Refusal::NotQueued)
        }
        Event::Started => {
            Ok(state.outdated(Outdated::RanAgain).becomes(Running, CardStatus::SettingUp, []))
        }
        Event::StartFailed(message) => {
            Ok(state.becomes(Running, CardStatus::Failed { message }, []))
        }

        Event::Progressed(_) | Event::RunEnded(_) if !is_in_run(status) => Err(Refusal::NotRunning),
        Event::Progressed(activity) => Ok(state.becomes(state.role, activity.into(), [])),
        Event::RunEnded(outcome) => Ok(end_run(state, outcome)),

        Event::MergeStarted => {
            check_in_review(state).map(|()| state.becomes(Review, CardStatus::Merging, []))
        }
        Event::MergeEnded(_) if *status != CardStatus::Merging => Err(Refusal::NotInReview),
        Event::MergeEnded(outcome) => Ok(end_merge(state, outcome)),

        Event::WorkerGone if is_in_run(status) => {
            Ok(end_run(state, RunOutcome::Failed(INTERRUPTED.to_owned())))
        }
        Event::WorkerGone if *status == CardStatus::Merging => {
            Ok(end_merge(state, MergeOutcome::Failed(INTERRUPTED.to_owned())))
        }
        Event::WorkerGone => Ok(state.unchanged()),
    }
}

/// Takes the card through [`transition`]. A refusal leaves it as it was.
pub fn apply(card: &mut Card, event: Event) -> Result<Vec<Effect>, Failure> {
    let starts_afresh = event == Event::Discarded && card.role != Done;
    let (state, effects) = transition(&State::of(card), event).map_err(|it| it.about(card))?;
    if starts_afresh {
        card.run = CardRun::default();
        card.comments.iter_mut().for_each(|comment| comment.outdated = true);
        card.dropped_attempts.iter_mut().for_each(|dropped| dropped.outdated = true);
    }
    if !state.status.is_busy() {
        card.run.doing = None;
    }
    if let (Some(evidence), EvidenceState::Outdated(why)) = (&mut card.run.evidence, state.evidence)
    {
        evidence.outdated = Some(why);
    }
    card.role = state.role;
    card.run.status = state.status;
    Ok(effects)
}

/// Fails where [`apply`] would, and changes nothing.
pub fn check(card: &Card, event: Event) -> Result<(), Failure> {
    transition(&State::of(card), event).map(drop).map_err(|refusal| refusal.about(card))
}

pub fn is_in_queue(status: &CardStatus) -> bool {
    matches!(status, CardStatus::Blocked | CardStatus::Queued)
}

/// A card in a run takes one of the slots that `kanban.parallel` gives. A merge takes none.
pub fn is_in_run(status: &CardStatus) -> bool {
    status.is_busy() && *status != CardStatus::Merging
}

/// A card with attempts takes no work of its own, and an attempt never lands.
fn check_attempts(state: &State, event: &Event) -> Result<(), Refusal> {
    let is_command = matches!(
        event,
        Event::Enqueued { .. }
            | Event::Moved { .. }
            | Event::Stopped
            | Event::MergeStarted
            | Event::AttemptsStarted
    );
    match (state.kind, event) {
        (Kind::Card, _) if is_command && state.status == CardStatus::Attempts => {
            Err(Refusal::HasAttempts)
        }
        (Kind::DroppedAttempt, _) if is_command => Err(Refusal::Dropped),
        (
            Kind::Attempt | Kind::DroppedAttempt,
            Event::MergeStarted | Event::AttemptsStarted | Event::Discarded,
        ) => Err(Refusal::IsAttempt),
        _ => Ok(()),
    }
}

fn enqueue(state: &State, is_blocked: bool) -> Transition {
    match state.role {
        Done => Err(Refusal::AlreadyMerged),
        Backlog if state.status.is_busy() => Err(Refusal::Stopping),
        _ if state.status.is_busy() => Err(Refusal::Busy(state.status.clone())),
        _ => Ok(state.becomes(Running, queue_status(is_blocked), [Effect::Schedule])),
    }
}

/// Review and Done say what has happened, so no card is simply put there.
fn move_to(state: &State, to: ColumnRole, is_blocked: bool) -> Transition {
    let is_busy = state.status.is_busy();
    match to {
        _ if to == state.role => Ok(state.unchanged()),
        _ if state.role == Done => Err(Refusal::AlreadyMerged),
        Done => Err(Refusal::NotMerged),
        _ if state.status == CardStatus::Merging => Err(Refusal::Merging),
        Running => enqueue(state, is_blocked),
        Review if is_busy || state.evidence == EvidenceState::Missing => {
            Err(Refusal::NothingToReview)
        }
        Review => Ok(state.becomes(Review, CardStatus::Review, [])),
        Backlog if is_busy => {
            Ok(state.becomes(Backlog, state.status.clone(), [Effect::AwaitWorker]))
        }
        Backlog => Ok(state.becomes(Backlog, CardStatus::Idle, [])),
    }
}

fn end_run(state: &State, outcome: RunOutcome) -> (State, Vec<Effect>) {
    match outcome {
        // The person's stop outranks whatever the run came to.
        _ if state.role != Running => state.becomes(Backlog, CardStatus::Idle, []),
        RunOutcome::Finished => state.becomes(Review, CardStatus::Review, []),
        RunOutcome::ChecksFailed(message) => {
            state.becomes(Review, CardStatus::Failed { message }, [])
        }
        RunOutcome::Stopped => state.becomes(Backlog, CardStatus::Idle, []),
        RunOutcome::Superseded => state.becomes(Running, CardStatus::Queued, [Effect::Schedule]),
        RunOutcome::OverBudget => state.becomes(Running, CardStatus::OverBudget, []),
        RunOutcome::Failed(message) => state.becomes(Running, CardStatus::Failed { message }, []),
    }
}

fn end_merge(state: &State, outcome: MergeOutcome) -> (State, Vec<Effect>) {
    match outcome {
        MergeOutcome::Merged => {
            let effects = [Effect::UnblockDependents, Effect::RemoveWorktree];
            state.becomes(Done, CardStatus::Done, effects)
        }
        MergeOutcome::Conflict(files) => {
            state.outdated(Outdated::Conflict).becomes(Review, CardStatus::Conflict { files }, [])
        }
        MergeOutcome::Failed(message) => state.becomes(Review, CardStatus::Failed { message }, []),
    }
}

fn check_in_review(state: &State) -> Result<(), Refusal> {
    match state.role {
        Review if state.status == CardStatus::Merging => Err(Refusal::Merging),
        Review => Ok(()),
        Done => Err(Refusal::AlreadyMerged),
        Backlog | Running => Err(Refusal::NotInReview),
    }
}

fn queue_status(is_blocked: bool) -> CardStatus {
    if is_blocked { CardStatus::Blocked } else { CardStatus::Queued }
}

impl State {
    pub const NEW: Self = Self {
        role: Backlog,
        status: CardStatus::Idle,
        evidence: EvidenceState::Missing,
        kind: Kind::Card,
    };

    pub fn of(card: &Card) -> Self {
        let evidence = match &card.run.evidence {
            None => EvidenceState::Missing,
            Some(evidence) => {
                evidence.outdated.map_or(EvidenceState::Current, EvidenceState::Outdated)
            }
        };
        let kind = match &card.attempt {
            None => Kind::Card,
            Some(attempt) if attempt.is_dropped => Kind::DroppedAttempt,
            Some(_) => Kind::Attempt,
        };
        Self { role: card.role, status: card.run.status.clone(), evidence, kind }
    }

    fn becomes(
        &self,
        role: ColumnRole,
        status: CardStatus,
        effects: impl Into<Vec<Effect>>,
    ) -> (Self, Vec<Effect>) {
        (Self { role, status, evidence: self.evidence, kind: self.kind }, effects.into())
    }

    fn unchanged(&self) -> (Self, Vec<Effect>) {
        (self.clone(), Vec::new())
    }

    /// A conflict outranks the other reasons, since unchanged files do not end it.
    fn outdated(&self, why: Outdated) -> Self {
        let evidence = match self.evidence {
            kept @ (EvidenceState::Missing | EvidenceState::Outdated(Outdated::Conflict)) => kept,
            _ => EvidenceState::Outdated(why),
        };
        Self { evidence, ..self.clone() }
    }
}

impl Refusal {
    pub fn about(&self, card: &Card) -> Failure {
        let code = match self {
            Self::Busy(_) | Self::Stopping => ErrorCode::Busy,
            _ => ErrorCode::BadRequest,
        };
        Failure::new(code, format!("Card #{} {self}", card.reference()))
    }
}

impl From<Activity> for CardStatus {
    fn from(activity: Activity) -> Self {
        match activity {
            Activity::SettingUp => Self::SettingUp,
            Activity::Working => Self::Working,
            Activity::Waiting => Self::Waiting,
            Activity::Checking => Self::Checking,
        }
    }
}
