//! How long to wait for a server, and when to ask it again.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;

use crate::Problem;

/// If a server asks for a longer wait than this, the user is told and can choose.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
const MAX_BACKOFF: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeouts {
    /// A server that sends nothing for this long has stalled.
    pub idle_timeout: Duration,
    /// How long the usage may trail a reply that has finished.
    pub usage_timeout: Duration,
    /// The wait before the first retry. It doubles with each retry.
    pub first_wait: Duration,
}

impl Timeouts {
    pub const HOSTED: Self = Self {
        idle_timeout: Duration::from_secs(180),
        usage_timeout: Duration::from_secs(3),
        first_wait: Duration::from_millis(500),
    };
    /// On a CPU, reading a long prompt takes minutes.
    pub const LOCAL: Self = Self { idle_timeout: Duration::from_secs(600), ..Self::HOSTED };

    /// The wait before one more try, or nothing when it is time to give up.
    pub fn wait(&self, problem: &Problem, retries: u32) -> Option<Duration> {
        let (most_retries, asked) = match problem {
            // Most rate limits are per minute, so these retries span more than one.
            Problem::RateLimited { wait: None, .. } => (8, None),
            Problem::RateLimited { wait, .. } | Problem::Failed { wait, .. } => (6, *wait),
            Problem::Cut => (4, None),
            Problem::Unreachable { .. } | Problem::Empty => (2, None),
            Problem::Stalled(_) => (1, None),
            _ => return None,
        };
        if retries >= most_retries {
            return None;
        }
        match asked {
            Some(asked) => (asked <= MAX_RETRY_AFTER).then_some(asked),
            None => Some((self.first_wait * 2u32.pow(retries)).min(MAX_BACKOFF).mul_f64(jitter())),
        }
    }
}

/// A factor from 0.75 to 1, so that sessions that failed together do not retry together.
fn jitter() -> f64 {
    let [random, ..] = RandomState::new().hash_one(()).to_le_bytes();
    0.75 + f64::from(random) / 1024.0
}

/// `Retry-After` as seconds or as a date, or OpenAI's finer `retry-after-ms`.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    if let Some(wait) = header("retry-after-ms").and_then(seconds) {
        return Some(wait / 1000);
    }
    let text = header("retry-after")?;
    seconds(text).or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(text).ok()?;
        Duration::try_from(Timestamp::now().duration_until(date)).ok()
    })
}
