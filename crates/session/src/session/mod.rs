//! The one owner of a session's log.

mod asks;
mod limits;
mod masking;

use std::sync::{Arc, Weak};

use asks::OpenAsks;
use limits::Limits;
use parking_lot::{Mutex, MutexGuard, RwLock};
use porthole_policy::Policy;
use porthole_protocol::{
    CallResult, CallStatus, Changes, Content, Event, Failure, Label, Live, Mode, Outcome, Preset,
    Prompt, Seq, SessionId,
};
use porthole_store::{Lock, Store};
use porthole_text::Mask;
use tokio::sync::Notify;

use crate::budget::Budget;
use crate::feed::Feed;
use crate::history::{Conversation, Timeline};

/// While it exists, no other can be opened on the same log, in this process or another.
pub struct Session {
    id: SessionId,
    store: Store,
    feed: Arc<Feed>,
    conversation: Mutex<Conversation>,
    /// Held from an event's commit to its publication, so that both have the same order.
    writing: tokio::sync::Mutex<()>,
    asks: OpenAsks,
    mask: Mutex<Arc<Mask>>,
    limits: Limits,
    steering: Notify,
    _lock: Lock,
}

impl Session {
    /// Closes a turn that a crash left open.
    pub async fn open(store: Store, id: SessionId, feed: Arc<Feed>) -> Result<Self, Failure> {
        let lock = store.lock_session(&id).await?;
        let conversation = Conversation::of(&store.records(&id, 0).await?);
        let session = Self {
            id,
            store,
            feed,
            conversation: Mutex::new(conversation),
            writing: tokio::sync::Mutex::default(),
            asks: OpenAsks::default(),
            mask: Mutex::default(),
            limits: Limits::default(),
            steering: Notify::new(),
            _lock: lock,
        };
        if session.is_in_turn() {
            session.end_turn(Outcome::Interrupted).await?;
        }
        Ok(session)
    }

    pub fn id(&self) -> &SessionId {
        &self.id
    }

    pub fn is_in_turn(&self) -> bool {
        self.conversation().in_turn
    }

    /// Hands a prompt to the running turn, for its next step. False when the turn is over.
    pub async fn steer(&self, prompt: Prompt, mode: Option<Mode>) -> Result<bool, Failure> {
        let queued =
            self.record_if(|now| now.in_turn, Event::PromptQueued { prompt, mode }).await?;
        self.steering.notify_one();
        Ok(queued)
    }

    /// Takes back a queued prompt. False when it has been delivered, or withdrawn before.
    pub async fn withdraw(&self, queued: Seq) -> Result<bool, Failure> {
        let _writing = self.writing.lock().await;
        let records = self.store.records(&self.id, 0).await?;
        let waiting = Timeline::new(&records).queued_prompts();
        let Some(place) = waiting.iter().position(|seq| *seq == queued) else { return Ok(false) };
        let record = self.store.append(&self.id, Event::PromptWithdrawn { queued }).await?;
        self.conversation().queued.remove(place);
        self.feed.recorded(&self.id, record);
        Ok(true)
    }

    /// Holds from the running turn's next call, its subagents' too. A looser one changes nothing.
    pub fn tighten_preset(&self, preset: Preset) {
        self.limits.tighten(preset);
    }

    /// What the running turn may spend.
    pub fn budget(&self) -> Budget {
        self.limits.budget()
    }

    pub fn set_budget(&self, budget: Budget) {
        self.limits.set_budget(budget);
    }

    /// Holds the policy to every stricter preset that the user chooses during the turn.
    pub fn register_policy(&self, policy: Weak<RwLock<Policy>>) {
        self.limits.register(policy);
    }

    pub async fn steered(&self) {
        self.steering.notified().await;
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn conversation(&self) -> MutexGuard<'_, Conversation> {
        self.conversation.lock()
    }

    pub fn live(&self, live: Live) {
        self.feed.live(&self.id, live);
    }

    pub async fn record(&self, event: Event) -> Result<(), Failure> {
        self.record_if(|_| true, event).await.map(drop)
    }

    /// No other event comes between the test and the commit.
    pub async fn record_if(
        &self,
        holds: impl FnOnce(&Conversation) -> bool,
        event: Event,
    ) -> Result<bool, Failure> {
        let _writing = self.writing.lock().await;
        if !holds(&self.conversation()) {
            return Ok(false);
        }
        let record = self.store.append(&self.id, self.masked(event)?).await?;
        self.conversation().apply(&record.event);
        self.limits.charge_for(&record.event);
        self.feed.recorded(&self.id, record);
        Ok(true)
    }

    /// Every call gets a result first. One that was cut off is never run again unasked.
    pub async fn end_turn(&self, outcome: Outcome) -> Result<(), Failure> {
        let unfinished = self.conversation().unfinished_calls();
        for call in unfinished {
            let text = match call.label {
                Some(_) => {
                    "This call was cut off, and may have done all, some or none of its work. \
                     Check before you repeat it."
                }
                None => "The turn ended before this call started. It did nothing.",
            };
            let label = call.label.unwrap_or_else(|| Label::new("Calling", "Called", &call.tool));
            let result = Box::new(plain_result(&call.tool, CallStatus::Interrupted, label, text));
            self.record(Event::CallFinished { call: call.id, result }).await?;
        }
        self.record(Event::TurnEnded { outcome }).await
    }
}

/// The result of a call that gave nothing but these words.
pub fn plain_result(tool: &str, status: CallStatus, label: Label, text: &str) -> CallResult {
    CallResult {
        tool: tool.to_owned(),
        status,
        label,
        content: vec![Content::text(text)],
        view: None,
        note: None,
        effects: Vec::new(),
        changes: Changes::default(),
    }
}
