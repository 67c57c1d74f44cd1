//! Server-sent events, read for what servers send rather than for what the standard says.
//!
//! A strict parser loses a last event that no blank line follows, and says nothing of a body that
//! is no event stream at all: an error page, or a whole reply from a server that does not stream.

use std::io;
use std::mem::take;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use porthole_protocol::json;
use reqwest::Response;
use serde_json::{Value, json};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::io::StreamReader;

use crate::Problem;
use crate::http::Server;

/// Some 200 bytes wrap each token, so the longest real replies come to a quarter of this.
const MAX_MB: usize = 128;
const LARGEST: usize = MAX_MB << 20;
/// The limit on what is held in memory: a reply's content, or one event. The longest real ones have
/// 1 MB.
pub(crate) const MAX_HELD_MB: usize = 8;
pub(crate) const MAX_HELD: usize = MAX_HELD_MB << 20;

pub(crate) enum Event {
    Json(Value),
    /// `[DONE]`
    Done,
}

pub(crate) struct Events<'a> {
    server: &'a Server,
    lines: BoxStream<'static, Result<String, Problem>>,
    size: usize,
    /// Data that is not yet whole JSON.
    data: String,
    /// Lines that are no part of an event stream.
    stray: String,
    streaming: bool,
}

impl<'a> Events<'a> {
    pub fn new(server: &'a Server, response: Response) -> Self {
        let bytes = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_HELD);
        let lines = FramedRead::new(bytes, codec).map(|line| match line {
            Ok(line) => Ok(String::from_utf8_lossy(&line).into_owned()),
            Err(AnyDelimiterCodecError::Io(_)) => Err(Problem::Cut),
            Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
                Err(Problem::TooLong(MAX_HELD_MB))
            }
        });
        let (data, stray) = Default::default();
        Self { server, lines: lines.boxed(), size: 0, data, stray, streaming: false }
    }

    pub async fn next(&mut self, idle_timeout: Duration) -> Result<Option<Event>, Problem> {
        loop {
            let line = tokio::time::timeout(idle_timeout, self.lines.try_next()).await;
            let Some(line) = line.map_err(|_| Problem::Stalled(idle_timeout))?? else {
                return self.rest();
            };
            self.size += line.len() + 1;
            if self.size > LARGEST {
                return Err(Problem::TooLong(MAX_MB));
            }
            if self.data.len() + self.stray.len() > MAX_HELD {
                return Err(Problem::TooLong(MAX_HELD_MB));
            }
            if let Some(event) = self.take_line(line.trim_start_matches('\u{feff}').trim())? {
                return Ok(Some(event));
            }
        }
    }

    fn take_line(&mut self, line: &str) -> Result<Option<Event>, Problem> {
        match line.split_once(':') {
            Some(("data", data)) => {
                self.streaming = true;
                return Ok(self.take_data(data.trim_start()));
            }
            // Older llama.cpp servers have a field of their own for errors.
            Some(("error", error)) => {
                return Ok(Some(Event::Json(json!({ "error": self.server.parse(error)? }))));
            }
            Some(("" | "event" | "id" | "retry", _)) => {}
            None if line.is_empty() && !self.data.is_empty() => return self.end_data(),
            _ => self.stray.extend([line, "\n"]),
        }
        Ok(None)
    }

    fn take_data(&mut self, data: &str) -> Option<Event> {
        if self.data.is_empty() {
            if data == "[DONE]" {
                return Some(Event::Done);
            }
            if let Ok(json) = json::parse(data.as_bytes()) {
                return Some(Event::Json(json));
            }
        }
        self.data.push_str(data);
        None
    }

    /// Broken JSON has lost a piece of the reply. Bare words, such as "ping", have not.
    fn end_data(&mut self) -> Result<Option<Event>, Problem> {
        let data = take(&mut self.data);
        match json::parse(data.as_bytes()) {
            Ok(json) => Ok(Some(Event::Json(json))),
            Err(_) if data.starts_with('{') => Err(Problem::Cut),
            Err(_) => Ok(None),
        }
    }

    fn rest(&mut self) -> Result<Option<Event>, Problem> {
        if !self.data.is_empty() {
            return self.end_data();
        }
        match (self.streaming, self.server.parse(&take(&mut self.stray))) {
            (_, Ok(json)) => {
                self.streaming = true;
                Ok(Some(Event::Json(json)))
            }
            (true, Err(_)) => Ok(None),
            (false, Err(problem)) => Err(problem),
        }
    }
}
