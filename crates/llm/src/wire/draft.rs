//! A reply while it streams. It becomes a reply only when the stream has ended well, so a
//! stream that is cut gives no calls.

use std::collections::HashSet;

use porthole_protocol::{CallId, Finish, Live, Message, ModelRef, Part, Reply, ToolCall, Usage};
use serde_json::Value;

use super::history::is_name_character;
use super::written_calls;
use crate::{ChatRequest, Problem};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Complete,
    Length,
    Declined,
}

pub(crate) struct Draft<'a> {
    watch: &'a (dyn Fn(Live) + Send + Sync),
    parts: Vec<Part>,
    pub usage: Usage,
    pub ending: Option<Ending>,
    /// The rule under which the provider declined, where it names one.
    pub(super) declined_as: Option<String>,
}

/// Where a call stands among a draft's parts.
#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

impl<'a> Draft<'a> {
    pub fn new(watch: &'a (dyn Fn(Live) + Send + Sync)) -> Self {
        Self { watch, parts: Vec::new(), usage: Usage::default(), ending: None, declined_as: None }
    }

    pub(super) fn text(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        match self.parts.last_mut() {
            Some(Part::Text { text, phase: None }) => text.push_str(delta),
            _ => self.parts.push(Part::text(delta)),
        }
        (self.watch)(Live::Text { delta: delta.to_owned() });
    }

    /// Closes the latest text, so that the next message is a part of its own.
    pub(super) fn mark_phase(&mut self, new_phase: &str) {
        let latest = self.parts.iter_mut().rfind(|part| matches!(part, Part::Text { .. }));
        if let Some(Part::Text { phase: phase @ None, .. }) = latest {
            *phase = Some(new_phase.to_owned());
        }
    }

    pub(super) fn reasoning(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        match self.parts.last_mut() {
            Some(Part::Reasoning { text, signature: None }) => text.push_str(delta),
            _ => self.parts.push(Part::Reasoning { text: delta.to_owned(), signature: None }),
        }
        (self.watch)(Live::Reasoning { delta: delta.to_owned() });
    }

    /// Closes the latest reasoning with its signature. A signature can also come with no text to
    /// show.
    pub(super) fn sign(&mut self, new_signature: Value) {
        match self.parts.iter_mut().rfind(|part| matches!(part, Part::Reasoning { .. })) {
            Some(Part::Reasoning { signature: signature @ None, .. }) => {
                *signature = Some(new_signature)
            }
            _ => self
                .parts
                .push(Part::Reasoning { text: String::new(), signature: Some(new_signature) }),
        }
    }

    /// For a protocol that has one seal for the whole reply.
    pub(super) fn sign_first(&mut self, new_signature: Value) {
        match self.parts.first_mut() {
            Some(Part::Reasoning { signature, .. }) => *signature = Some(new_signature),
            _ => self
                .parts
                .insert(0, Part::Reasoning { text: String::new(), signature: Some(new_signature) }),
        }
    }

    pub(super) fn begin_call(&mut self, id: &str, name: &str) -> Slot {
        let call = ToolCall::new(CallId::new(id), String::new(), String::new());
        self.parts.push(Part::Call { call });
        let slot = Slot(self.parts.len() - 1);
        self.name_call(slot, name);
        slot
    }

    /// Some servers give the name late, some in pieces, and some again with every piece.
    pub(super) fn name_call(&mut self, slot: Slot, name: &str) {
        let call = self.call(slot);
        if name.is_empty() || call.name == name {
            return;
        }
        call.name.push_str(name);
        let tool = call.name.clone();
        (self.watch)(Live::WritingCall { tool });
    }

    pub(super) fn call(&mut self, Slot(place): Slot) -> &mut ToolCall {
        match &mut self.parts[place] {
            Part::Call { call } => call,
            _ => unreachable!("only begin_call makes a slot"),
        }
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The approximate size in bytes. Each part counts for something, so that their number is
    /// bounded too.
    pub fn size(&self) -> usize {
        const OF_A_PART: usize = 2000;
        let size = |part: &Part| match part {
            Part::Text { text, .. } | Part::Reasoning { text, .. } => text.len(),
            Part::Call { call } => call.name.len() + call.arguments.len(),
        };
        self.parts.iter().map(|part| OF_A_PART + size(part)).sum()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn into_reply(
        mut self,
        model: ModelRef,
        request: &ChatRequest<'_>,
    ) -> Result<Reply, Problem> {
        if self.ending.is_none_or(|ending| ending == Ending::Complete) {
            written_calls::recover(&mut self.parts, request.tools);
        }
        self.parts.retain(|part| match part {
            Part::Text { text, .. } => !text.trim().is_empty(),
            Part::Call { call } => !call.name.is_empty() || !call.arguments.is_empty(),
            Part::Reasoning { .. } => true,
        });
        let only_thought = self.parts.iter().all(|part| matches!(part, Part::Reasoning { .. }));
        let finish = match self.ending.unwrap_or(Ending::Complete) {
            Ending::Declined => return Err(Problem::Declined(self.declined_as)),
            Ending::Complete if only_thought => return Err(Problem::Empty),
            Ending::Complete => Finish::Complete,
            Ending::Length => Finish::Length,
        };
        self.settle_calls(request.messages, finish);
        Ok(Reply { model, parts: self.parts, finish, usage: self.usage })
    }

    fn settle_calls(&mut self, history: &[Message], finish: Finish) {
        let earlier = history.iter().filter_map(|message| match message {
            Message::Result { call, .. } => Some(call.as_str()),
            _ => None,
        });
        let mut taken: HashSet<&str> = earlier.collect();
        for part in &mut self.parts {
            let Part::Call { call } = part else { continue };
            if !is_usable_id(call.id.as_str()) || taken.contains(call.id.as_str()) {
                let replaced = std::mem::replace(&mut call.id, CallId::generate());
                call.server_id = Some(replaced.to_string()).filter(|id| !id.is_empty());
            }
            // Some servers leave gpt-oss's `<|channel|>commentary` in the name.
            if let Some(marker) = call.name.find("<|").filter(|at| *at > 0) {
                call.name.truncate(marker);
            }
            if finish == Finish::Complete && call.arguments.trim().is_empty() {
                "{}".clone_into(&mut call.arguments);
            }
            taken.insert(call.id.as_str());
        }
    }
}

/// An id must be unique in its session and pass with every provider. Short ones are counters that
/// start again with each reply, and OpenAI takes no more than 40 characters.
fn is_usable_id(id: &str) -> bool {
    (20..=40).contains(&id.len()) && id.chars().all(is_name_character)
}
