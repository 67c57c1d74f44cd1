//! Bounds what the model is told.

use parking_lot::Mutex;
use porthole_tool::Limits;

use crate::runner::ToolRunner;

/// One reply's results together may be this many times as large as one.
const RESULTS_PER_REPLY: usize = 4;
/// The bytes kept back for each call that has not finished, so that every result shows something.
const PREVIEW_BYTES: usize = 2000;
/// Room for the words that say where the rest is.
const NOTICE: Limits = Limits { lines: 4, bytes: 500 };

pub(super) struct ReplyBudget {
    each: Limits,
    preview: usize,
    left: Mutex<Left>,
}

struct Left {
    bytes: usize,
    calls: usize,
}

impl ReplyBudget {
    pub fn new(each: Limits, calls: usize) -> Self {
        let bytes = each.bytes * RESULTS_PER_REPLY;
        let preview = PREVIEW_BYTES.min(bytes / calls.max(1));
        Self { each, preview, left: Mutex::new(Left { bytes, calls }) }
    }

    /// The limits for a result of `wanted` bytes.
    pub fn claim(&self, wanted: usize) -> Limits {
        let mut left = self.left.lock();
        left.calls = left.calls.saturating_sub(1);
        let free = left.bytes.saturating_sub(self.preview * left.calls);
        let bytes = self.each.bytes.min(free);
        left.bytes -= bytes.min(wanted);
        Limits { bytes, ..self.each }
    }
}

/// Keeps the start and the end of a text that is over the limits, and saves the whole.
pub(super) async fn cap(runner: &ToolRunner, text: String, limits: Limits) -> String {
    if text.len() <= limits.bytes && text.lines().count() <= limits.lines {
        return text;
    }
    let lines = limits.lines.saturating_sub(NOTICE.lines);
    let bytes = limits.bytes.saturating_sub(NOTICE.bytes);
    let Some(ends) = porthole_text::ends(&text, lines, bytes) else {
        return text;
    };
    let (head, tail) = (ends.head.trim_end_matches('\n').to_owned(), ends.tail.to_owned());
    let omitted = format!("{} lines, {} bytes left out", ends.omitted_lines, ends.omitted_bytes);
    // A subagent may read no more than its parent, so it shares the parent's folder.
    let session = runner.setup.parent.as_ref().map_or(&runner.session, |parent| &parent.session);
    let rest = match session.store().save_output(session.id(), text).await {
        Ok(path) => format!("Use read or grep on the whole output: {} ", path.display()),
        Err(error) => format!("The whole output could not be saved. {error}"),
    };
    format!("{head}\n[{omitted}. {rest}]\n{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_of_floods_stays_in_its_budget_and_each_keeps_a_preview() {
        let budget = ReplyBudget::new(Limits::FULL, 10);
        let given: Vec<usize> = (0..10).map(|_| budget.claim(1_000_000).bytes).collect();
        assert_eq!(given[..4], [50_000, 50_000, 50_000, 38_000]);
        assert_eq!(given[4..], [PREVIEW_BYTES; 6]);
    }

    #[test]
    fn small_results_leave_their_room_to_later_ones() {
        let budget = ReplyBudget::new(Limits::FULL, 10);
        let given: Vec<usize> = (0..10).map(|_| budget.claim(100).bytes).collect();
        assert_eq!(given, [50_000; 10]);
    }
}
