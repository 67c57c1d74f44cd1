//! A local server with no parser for its model leaves the reasoning in the text, between `<think>`
//! tags. Only a reply that opens with the tag is taken that way.

use std::mem::take;

use crate::wire::Draft;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkTags {
    state: ParserState,
    /// What may yet turn out to be a tag.
    held: String,
}

#[derive(Default, PartialEq)]
enum ParserState {
    #[default]
    Start,
    Thought,
    AfterThought,
    Answer,
}

impl ThinkTags {
    pub fn take(&mut self, delta: &str, draft: &mut Draft<'_>) {
        self.held.push_str(delta);
        if self.state == ParserState::Start {
            let start = self.held.trim_start();
            if let Some(thought) = start.strip_prefix(OPEN) {
                (self.state, self.held) = (ParserState::Thought, thought.to_owned());
            } else if !OPEN.starts_with(start) {
                self.state = ParserState::Answer;
            }
        }
        if self.state == ParserState::Thought {
            self.take_thought(draft);
        }
        if self.state == ParserState::AfterThought {
            self.held = self.held.trim_start().to_owned();
            if !self.held.is_empty() {
                self.state = ParserState::Answer;
            }
        }
        if self.state == ParserState::Answer {
            self.flush(draft);
        }
    }

    fn take_thought(&mut self, draft: &mut Draft<'_>) {
        if let Some((thought, rest)) = self.held.split_once(CLOSE) {
            draft.reasoning(thought);
            (self.state, self.held) = (ParserState::AfterThought, rest.to_owned());
            return;
        }
        let tag_start = self.held.rfind('<').filter(|at| CLOSE.starts_with(&self.held[*at..]));
        let rest = self.held.split_off(tag_start.unwrap_or(self.held.len()));
        draft.reasoning(&self.held);
        self.held = rest;
    }

    pub fn flush(&mut self, draft: &mut Draft<'_>) {
        let held = take(&mut self.held);
        match self.state {
            ParserState::Thought => draft.reasoning(&held),
            _ => draft.text(&held),
        }
    }
}
