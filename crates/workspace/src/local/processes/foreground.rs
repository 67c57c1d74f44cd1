//! A command that its caller waits for.

use std::io;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::child::Child;
use super::output::Tail;
use crate::{Ending, Finished, MAX_PRINTED_BYTES, Watch};

const HEAD_BYTES: usize = 16_000_000;
const TAIL_BYTES: usize = 1_000_000;

/// Live output is for a user's eyes, which cannot use more than this.
const LIVE_BYTES: usize = 32_000;
const LIVE_PERIOD: Duration = Duration::from_millis(100);

pub(super) async fn run(child: Child, watch: Watch<'_>) -> io::Result<Finished> {
    let stop = CancellationToken::new();
    let flood = CancellationToken::new();
    let mut kept = Kept { head: String::new(), tail: Tail::new(TAIL_BYTES), printed: 0 };
    let mut live = Live { since: Instant::now(), sent: 0 };
    let stopwatch = child.stopwatch.clone();

    let ending = {
        let exit = child.follow(&stop, |text| {
            kept.push(text);
            if let Some(sample) = live.sample(text) {
                (watch.output)(sample);
            }
            if kept.printed > MAX_PRINTED_BYTES {
                flood.cancel();
            }
        });
        tokio::pin!(exit);
        let ending = tokio::select! {
            code = &mut exit => Ending::Exited(code?),
            () = stopwatch.run_for(watch.timeout) => Ending::TimedOut,
            () = watch.cancel.cancelled() => Ending::Cancelled,
            () = flood.cancelled() => Ending::Flooded,
        };
        if !matches!(ending, Ending::Exited(_)) {
            stop.cancel();
            exit.await?;
        }
        ending
    };
    Ok(Finished { output: kept.into_text(), ending })
}

struct Kept {
    head: String,
    tail: Tail,
    printed: u64,
}

impl Kept {
    fn push(&mut self, text: &str) {
        self.printed += text.len() as u64;
        if self.head.len() < HEAD_BYTES {
            self.head.push_str(text);
        } else {
            self.tail.push(text);
        }
    }

    fn into_text(self) -> String {
        let tail = self.tail.since(0);
        let mut text = self.head;
        if tail.dropped > 0 {
            text.push_str(&format!("\n[{} bytes of output were not kept]\n", tail.dropped));
        }
        text + &tail.text
    }
}

struct Live {
    since: Instant,
    sent: usize,
}

impl Live {
    fn sample<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        if self.since.elapsed() >= LIVE_PERIOD {
            *self = Self { since: Instant::now(), sent: 0 };
        }
        if text.is_empty() || self.sent >= LIVE_BYTES {
            return None;
        }
        let sample = &text[text.floor_char_boundary(text.len().saturating_sub(LIVE_BYTES))..];
        self.sent += sample.len();
        Some(sample)
    }
}
