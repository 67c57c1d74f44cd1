//! The answer goes to standard output, and all that leads up to it to standard error.

use std::io::{self, IsTerminal};

use porthole_protocol::{Attachment, Event, Finish, Live, Record, Reply, SessionId, View};
use serde::Serialize;

use crate::error::Result;
use crate::output::{describe_call, note, note_part, say, say_json};

pub(super) struct Progress {
    session: SessionId,
    json: bool,
    /// Both streams are the terminal, so words can show before it is known if they are the answer.
    streams: bool,
    streamed: String,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    event: &'a Event,
    session: &'a SessionId,
    seq: u64,
    at: i64,
}

impl Progress {
    pub fn new(session: &SessionId, json: bool) -> Self {
        let streams = !json && io::stdout().is_terminal() && io::stderr().is_terminal();
        Self { session: session.clone(), json, streams, streamed: String::new() }
    }

    pub fn live(&mut self, live: Live) {
        match live {
            Live::Text { delta } if self.streams => {
                note_part(&delta);
                self.streamed += &delta;
            }
            Live::Retrying { wait_ms, reason, .. } => {
                self.end_streamed_line();
                note(format!("  Retrying in {} s: {reason}", wait_ms.div_ceil(1000)));
            }
            _ => {}
        }
    }

    pub fn record(&mut self, record: &Record) -> Result<()> {
        let Record { seq, at, event } = record;
        if self.json {
            return say_json(&JsonLine { event, session: &self.session, seq: *seq, at: *at });
        }
        match event {
            Event::Replied { reply, .. } => self.reply(reply)?,
            Event::CallStarted { label, preview: Some(View::Terminal { .. }), .. }
                if self.streams =>
            {
                note(format!("  {} {}", label.doing, label.subject));
            }
            Event::RuleBroken { rule, .. } => {
                self.end_streamed_line();
                note(format!("  Stopped the reply: it broke the rule {rule}"));
            }
            Event::Pruned { kept_images, before, after, .. } => {
                let pruned = if kept_images.is_some() { "images" } else { "tool outputs" };
                note(format!("  Pruned old {pruned} ({before} to {after} tokens)"));
            }
            Event::Compacted { before, after, .. } => {
                note(format!("  Compacted the context ({before} to {after} tokens)"));
            }
            Event::Noticed { text } => note(format!("warning: {text}")),
            Event::TurnStarted { prompt, .. } => {
                for attachment in &prompt.attachments {
                    if let Attachment::HookContext { text, failed: true, .. } = attachment {
                        note(format!("warning: {text}"));
                    }
                }
            }
            Event::GateStarted { command, is_hook: false } => {
                note(format!("  Running the gate: {command}"));
            }
            Event::GateFinished { run, .. } => note(run),
            Event::ProofsFinished { reports } => reports.iter().for_each(note),
            Event::CallFinished { result, .. } => note(describe_call(result)),
            _ => {}
        }
        Ok(())
    }

    fn reply(&mut self, reply: &Reply) -> Result<()> {
        let text = reply.text();
        let was_shown = self.end_streamed_line() == text;
        if !was_shown && !text.trim().is_empty() {
            match reply.calls().next() {
                Some(_) => note(text.trim()),
                None => say(text.trim())?,
            }
        }
        if reply.finish == Finish::Length {
            note("warning: the model's token limit cut this reply short");
        }
        Ok(())
    }

    /// Gives what was streamed of the reply.
    fn end_streamed_line(&mut self) -> String {
        if !self.streamed.is_empty() {
            note("");
        }
        std::mem::take(&mut self.streamed)
    }
}
