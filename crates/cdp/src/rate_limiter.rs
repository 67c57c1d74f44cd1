//! Thins out a flood of console calls before they are parsed, since replies queue behind them.

use std::mem;
use std::time::{Duration, Instant};

const CALL: &[u8] = br#"{"method":"Runtime.consoleAPICalled""#;
const ERROR: &[u8] = br#"{"method":"Runtime.consoleAPICalled","params":{"type":"error""#;
const NEW_DOCUMENT: &[u8] = br#"{"method":"Runtime.executionContextsCleared""#;
const WINDOW: Duration = Duration::from_secs(1);
/// The limit for each window. Errors are counted apart, so that other calls cannot drown one.
const MAX_CALLS: usize = 500;

#[derive(Default)]
pub(crate) struct ConsoleRateLimiter {
    window_began: Option<Instant>,
    errors: usize,
    others: usize,
    newest_held: Vec<u8>,
    held: usize,
}

impl ConsoleRateLimiter {
    /// Whether the message is over the limit. If so, it is taken out of the buffer.
    pub fn holds_back(&mut self, message: &mut Vec<u8>) -> bool {
        // One page's flood must not cost the next page its first errors.
        if message.starts_with(NEW_DOCUMENT) {
            self.window_began = None;
        }
        if !message.starts_with(CALL) {
            return false;
        }
        if self.window_began.is_none_or(|began| began.elapsed() > WINDOW) {
            self.window_began = Some(Instant::now());
            self.errors = 0;
            self.others = 0;
        }
        let calls = if message.starts_with(ERROR) { &mut self.errors } else { &mut self.others };
        *calls += 1;
        if *calls <= MAX_CALLS {
            return false;
        }
        mem::swap(&mut self.newest_held, message);
        self.held += 1;
        true
    }

    /// The last call of a flood, and the number of those that were dropped before it.
    pub fn release(&mut self) -> Option<(Vec<u8>, usize)> {
        let dropped = mem::take(&mut self.held).checked_sub(1)?;
        Some((mem::take(&mut self.newest_held), dropped))
    }
}
