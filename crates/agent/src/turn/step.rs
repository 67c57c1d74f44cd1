//! One request to the model.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_llm::{ChatRequest, Model, Reasoning};
use porthole_protocol::{
    CallId, ErrorCode, Event, Failure, Finish, Live, ModelRef, Part, Reply, ToolOffer, Usage,
};

use super::Turn;
use super::images::Images;
use super::room::Room;
use super::stream_rules::RuleWatch;
use crate::pipeline::HeadStarts;

const MAX_RULE_STOPS: u32 = 3;
/// Each refusal drops more of the context, and by the last nothing is left to drop.
const MAX_OVERFLOWS: u32 = 4;

/// Reaches models besides the turn's own, which takes the settings that this crate lacks.
#[async_trait]
pub trait Models: Send + Sync {
    async fn connect(&self, id: &ModelRef) -> Result<Driver, Failure>;
}

/// A model, and how hard it is asked to think.
pub struct Driver {
    pub model: Arc<dyn Model>,
    pub reasoning: Reasoning,
}

pub(super) struct Asker<'a> {
    turn: &'a Arc<Turn>,
    driver: Driver,
    images: Images,
    /// Our estimate of the smallest request that the server found too large.
    refused: Option<usize>,
    rule_stops: u32,
}

enum Streamed {
    Reply(Reply, HeadStarts),
    BrokeRule(Event),
    /// With the text that had come by then.
    Stopped(String),
}

impl<'a> Asker<'a> {
    pub fn new(turn: &'a Arc<Turn>) -> Self {
        let driver =
            Driver { model: Arc::clone(&turn.setup.model), reasoning: turn.setup.reasoning };
        Self { turn, driver, images: Images::default(), refused: None, rule_stops: 0 }
    }

    /// Asks the model and records its reply. Gives none when the person or a rule stopped it.
    pub async fn next_reply(&mut self) -> Result<Option<(Reply, HeadStarts)>, Failure> {
        self.follow_switch().await?;
        let streamed = self.stream_within_window().await?;
        match streamed {
            Streamed::Reply(mut reply, started) => {
                self.turn.add_implied_call(&mut reply);
                return Ok(Some((self.record(reply).await?, started)));
            }
            Streamed::BrokeRule(event) => {
                self.rule_stops += 1;
                self.turn.session.record(event).await?;
            }
            Streamed::Stopped(text) if text.trim().is_empty() => {}
            // The words that the person has read stay in the transcript.
            Streamed::Stopped(text) => {
                let (model, parts) =
                    (self.driver.model.info().id.clone(), vec![Part::Text { text }]);
                let reply =
                    Reply { model, parts, finish: Finish::Stopped, usage: Usage::default() };
                self.record(reply).await?;
            }
        }
        Ok(None)
    }

    /// Changes to the model that a call asked for.
    async fn follow_switch(&mut self) -> Result<(), Failure> {
        let Turn { session, setup, cancel, .. } = self.turn.as_ref();
        let wanted = session.conversation().switched_to.clone();
        let Some(id) = wanted.filter(|id| *id != self.driver.model.info().id) else {
            return Ok(());
        };
        if let Some(driver) = cancel.run_until_cancelled(setup.models.connect(&id)).await {
            self.driver = driver?;
            self.refused = None;
            self.turn.adapt_to(self.driver.model.info());
        }
        Ok(())
    }

    async fn stream_within_window(&mut self) -> Result<Streamed, Failure> {
        self.room().make_if_needed().await?;
        let mut overflows = 0;
        loop {
            let failure = match self.stream(&self.turn.offers()).await {
                Err(failure) if failure.code == ErrorCode::ContextOverflow => failure,
                other => return other,
            };
            overflows += 1;
            self.refused = Some(self.room().request_tokens());
            let made_room = overflows <= MAX_OVERFLOWS && self.room().make_after_refusal().await?;
            if !made_room && !self.turn.cancel.is_cancelled() {
                return Err(failure);
            }
        }
    }

    fn room(&self) -> Room<'_> {
        Room::new(self.turn, self.driver.model.as_ref(), &self.turn.offers(), self.refused)
    }

    async fn stream(&mut self, tools: &[ToolOffer]) -> Result<Streamed, Failure> {
        let Turn { session, setup, cancel, .. } = self.turn.as_ref();
        let messages = Arc::clone(&session.conversation().context.messages);
        let rules = if self.rule_stops < MAX_RULE_STOPS { &setup.stream_rules[..] } else { &[] };
        let rules = RuleWatch::new(rules, &setup.tools, setup.workspace.root());
        let head_starts = Mutex::new(HeadStarts::default());
        let text = Mutex::new(String::new());
        let peek = |parts: &[Part]| {
            rules.look_at(parts);
            head_starts.lock().look_at(self.turn, parts);
        };
        let watch = |live: Live| {
            match &live {
                Live::Text { delta } => text.lock().push_str(delta),
                Live::Retrying { .. } => {
                    text.lock().clear();
                    rules.start_again();
                    *head_starts.lock() = HeadStarts::default();
                }
                _ => {}
            }
            session.live(live);
        };
        let request = ChatRequest {
            system: &setup.system_prompt,
            messages: &messages,
            images: self.images.load(self.turn, &messages).await,
            tools,
            temperature: setup.temperature,
            top_p: setup.top_p,
            reasoning: self.driver.reasoning,
            peek: Some(&peek),
        };
        let reply = tokio::select! {
            biased;
            () = cancel.cancelled() => return Ok(Streamed::Stopped(text.lock().clone())),
            broken = rules.broken() => return Ok(Streamed::BrokeRule(broken)),
            reply = self.driver.model.reply(&request, &watch) => reply?,
        };
        Ok(match rules.judge_whole(&reply) {
            Some(broken) => Streamed::BrokeRule(broken),
            None => Streamed::Reply(reply, head_starts.into_inner()),
        })
    }

    async fn record(&self, mut reply: Reply) -> Result<Reply, Failure> {
        self.make_call_ids_unique(&mut reply);
        let cost = self.driver.model.info().price.map(|price| price.of(reply.usage));
        self.turn.session.record(Event::Replied { reply: reply.clone(), cost }).await?;
        Ok(reply)
    }

    /// Some servers number their calls from zero in every reply.
    fn make_call_ids_unique(&self, reply: &mut Reply) {
        let conversation = self.turn.session.conversation();
        let mut in_reply = HashSet::new();
        for part in &mut reply.parts {
            if let Part::Call { call } = part
                && (conversation.has_call(&call.id) || !in_reply.insert(call.id.clone()))
            {
                call.id = CallId::generate();
            }
        }
    }
}
