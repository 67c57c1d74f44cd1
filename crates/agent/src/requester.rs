//! One request to the model.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_llm::ChatRequest;
use porthole_models::ModelHandle;
use porthole_protocol::{
    CallId, ErrorCode, Event, Failure, Finish, Live, Part, Reply, ToolCall, ToolOffer, Usage,
};
use porthole_toolrun::SpeculativeRuns;

use crate::agent_loop::Turn;
use crate::compaction::Compactor;
use crate::images::{Images, has_new_user_image};
use crate::stream_rules::RuleWatch;

const MAX_RULE_STOPS: u32 = 3;
/// Each refusal drops more of the context, and by the last nothing is left to drop.
const MAX_OVERFLOWS: u32 = 4;

pub(crate) struct ModelRequester {
    turn: Arc<Turn>,
    handle: ModelHandle,
    images: Images,
    /// Our estimate of the smallest request that the server found too large.
    refused: Option<usize>,
    rule_stops: u32,
}

enum Streamed {
    Reply(Reply, SpeculativeRuns),
    BrokeRule(Event),
    /// The user stopped the reply, which had this text by then.
    Stopped(String),
}

impl ModelRequester {
    pub fn new(turn: Arc<Turn>) -> Self {
        let handle = turn.setup.model.clone();
        Self { turn, handle, images: Images::default(), refused: None, rule_stops: 0 }
    }

    /// Asks the model and records its reply. Gives none when the person or a rule stopped it.
    pub async fn next_reply(&mut self) -> Result<Option<(Reply, SpeculativeRuns)>, Failure> {
        self.follow_switch().await?;
        self.wait_for_loaded_tools().await;
        let streamed = self.stream_within_window().await?;
        match streamed {
            Streamed::Reply(mut reply, started) => {
                self.tell_of_withheld_images().await?;
                self.add_implied_call(&mut reply);
                return Ok(Some((self.record(reply).await?, started)));
            }
            Streamed::BrokeRule(event) => {
                self.rule_stops += 1;
                self.turn.session.record(event).await?;
            }
            Streamed::Stopped(text) if text.trim().is_empty() => {}
            // The words that the person has read stay in the transcript.
            Streamed::Stopped(text) => {
                let (model, parts) = (self.handle.model.info().id.clone(), vec![Part::text(text)]);
                let reply =
                    Reply { model, parts, finish: Finish::Stopped, usage: Usage::default() };
                self.record(reply).await?;
            }
        }
        Ok(None)
    }

    async fn tell_of_withheld_images(&self) -> Result<(), Failure> {
        let (session, model) = (&self.turn.session, &self.handle.model);
        if model.sees_images() || !has_new_user_image(&session.conversation().context.messages) {
            return Ok(());
        }
        let reason = match model.info().vision {
            true => "its server refused it",
            false => "it is not known to see images. If it does, say so in Settings, under Models",
        };
        let text = format!("{} got your message without its picture: {reason}.", model.info().id);
        session.record(Event::Noticed { text }).await
    }

    /// In a loop, a reply that would end the turn stands for the call that ends its step.
    fn add_implied_call(&self, reply: &mut Reply) {
        let Turn { session, setup, runner, .. } = self.turn.as_ref();
        let Some(name) = &setup.implied_call else { return };
        let is_final = reply.finish == Finish::Complete && reply.calls().next().is_none();
        if is_final && runner.background.is_idle() && session.conversation().queued.is_empty() {
            let arguments = "{}".to_owned();
            let call = ToolCall::new(CallId::generate(), name.clone(), arguments);
            reply.parts.push(Part::Call { call });
        }
    }

    /// Changes to the model that a call asked for.
    async fn follow_switch(&mut self) -> Result<(), Failure> {
        let Turn { session, setup, cancel, .. } = self.turn.as_ref();
        let wanted = session.conversation().switched_to.clone();
        let Some(id) = wanted.filter(|id| *id != self.handle.model.info().id) else {
            return Ok(());
        };
        if let Some(handle) = cancel.run_until_cancelled(setup.models.connect(&id)).await {
            self.handle = handle?;
            self.refused = None;
            self.turn.runner.adapt_to(self.handle.model.info());
        }
        Ok(())
    }

    /// After a restart, a loaded tool's server may still be starting. A request without the tool
    /// would lose the provider's cache, and the next would lose it again.
    async fn wait_for_loaded_tools(&self) {
        let Turn { session, runner, cancel, .. } = self.turn.as_ref();
        let (tools, loaded) = (&runner.setup.tools, session.conversation().loaded_tools.clone());
        if loaded.iter().any(|tool| tools.find(&tool.name).is_none()) {
            cancel.run_until_cancelled(tools.wait_for(None)).await;
        }
    }

    async fn stream_within_window(&mut self) -> Result<Streamed, Failure> {
        if let Some(kept) = self.images.load(&self.turn, self.handle.model.image_limit()).await {
            self.compactor().prune_images(kept).await?;
        }
        self.compactor().compact_if_needed().await?;
        let mut overflows = 0;
        loop {
            let failure = match self.stream(&self.turn.runner.offers()).await {
                Err(failure) if failure.code == ErrorCode::ContextOverflow => failure,
                other => return other,
            };
            overflows += 1;
            self.refused = Some(self.compactor().request_tokens());
            let made_room =
                overflows <= MAX_OVERFLOWS && self.compactor().compact_after_overflow().await?;
            if !made_room && !self.turn.cancel.is_cancelled() {
                return Err(failure);
            }
        }
    }

    fn compactor(&self) -> Compactor<'_> {
        Compactor::new(
            &self.turn,
            self.handle.model.as_ref(),
            &self.turn.runner.offers(),
            self.refused,
        )
    }

    async fn stream(&self, tools: &[ToolOffer]) -> Result<Streamed, Failure> {
        let Turn { session, setup, runner, cancel } = self.turn.as_ref();
        let messages = Arc::clone(&session.conversation().context.messages);
        let rules = if self.rule_stops < MAX_RULE_STOPS { &setup.stream_rules[..] } else { &[] };
        let rules = RuleWatch::new(rules, &runner.setup.tools, runner.setup.workspace.root());
        let speculative_runs = Mutex::new(SpeculativeRuns::default());
        let text = Mutex::new(String::new());
        let peek = |parts: &[Part]| {
            rules.look_at(parts);
            speculative_runs.lock().look_at(runner, parts);
        };
        let watch = |live: Live| {
            match &live {
                Live::Text { delta } => text.lock().push_str(delta),
                Live::Retrying { .. } => {
                    text.lock().clear();
                    rules.start_again();
                    *speculative_runs.lock() = SpeculativeRuns::default();
                }
                _ => {}
            }
            session.live(live);
        };
        let request = ChatRequest {
            system: &setup.system_prompt,
            messages: &messages,
            images: self.images.loaded(),
            tools,
            temperature: setup.temperature,
            top_p: setup.top_p,
            reasoning: self.handle.reasoning,
            peek: Some(&peek),
        };
        let reply = tokio::select! {
            biased;
            () = cancel.cancelled() => return Ok(Streamed::Stopped(text.lock().clone())),
            broken = rules.broken() => return Ok(Streamed::BrokeRule(broken)),
            reply = self.handle.model.reply(&request, &watch) => reply?,
        };
        Ok(match rules.judge_whole(&reply) {
            Some(broken) => Streamed::BrokeRule(broken),
            None => Streamed::Reply(reply, speculative_runs.into_inner()),
        })
    }

    async fn record(&self, mut reply: Reply) -> Result<Reply, Failure> {
        self.make_call_ids_unique(&mut reply);
        let cost = self.handle.model.info().price.map(|price| price.of(reply.usage));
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
