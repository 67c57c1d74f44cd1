//! A tab's console, bounded however much the page logs.

use std::collections::VecDeque;
use std::mem;

use porthole_protocol::{ConsoleEntry, ConsoleLevel, SourcePlace, StackFrame};

const MAX_ENTRIES: usize = 500;
/// In a flood of errors, the first ones name the cause.
const FIRST_ERRORS_KEPT: usize = 20;
const MAX_PROBLEMS: usize = 30;

#[derive(Default)]
pub(crate) struct Console {
    /// The entries, each with the store's clock at its last change.
    entries: VecDeque<(u64, ConsoleEntry)>,
    pub dropped: usize,
    /// The number of errors in this document, the dropped ones too.
    pub errors: usize,
    problems: Vec<Problem>,
    more_problems: usize,
}

/// An error, an exception or a failed request that the agent has not heard of yet.
pub(crate) struct Problem {
    pub text: String,
    pub stack: Vec<StackFrame>,
    pub count: usize,
}

impl Console {
    /// Tells whether the entry became one of its own, and not a repeat of the last one.
    pub fn add(&mut self, entry: ConsoleEntry, clock: u64) -> bool {
        self.errors += usize::from(entry.level == ConsoleLevel::Error);
        if let Some((changed, last)) = self.entries.back_mut()
            && (last.level, &last.text) == (entry.level, &entry.text)
        {
            last.count = last.count.saturating_add(1);
            *changed = clock;
            return false;
        }
        if self.entries.len() == MAX_ENTRIES {
            let mut older = self.entries().take(FIRST_ERRORS_KEPT);
            let harmless = older.position(|entry| entry.level != ConsoleLevel::Error);
            drop(older);
            self.entries.remove(harmless.unwrap_or(FIRST_ERRORS_KEPT));
            self.dropped += 1;
        }
        self.entries.push_back((clock, entry));
        true
    }

    pub fn count_dropped(&mut self, count: usize, are_errors: bool) {
        self.dropped += count;
        if are_errors {
            self.more_problems += count;
        }
    }

    pub fn set_source(&mut self, id: u64, source: SourcePlace, clock: u64) {
        if let Some((changed, entry)) = self.entries.iter_mut().find(|(_, entry)| entry.id == id) {
            entry.source = Some(source);
            *changed = clock;
        }
    }

    /// Problems stay, since those that came just before a navigation are often the telling ones.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.dropped = 0;
        self.errors = 0;
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &ConsoleEntry> {
        self.entries.iter().map(|(_, entry)| entry)
    }

    pub fn changed_after(&self, clock: u64) -> Vec<ConsoleEntry> {
        let changed = self.entries.iter().filter(|(changed, _)| *changed > clock);
        changed.map(|(_, entry)| entry.clone()).collect()
    }

    pub fn add_problem(&mut self, text: String, stack: Vec<StackFrame>) {
        if let Some(same) = self.problems.iter_mut().find(|problem| problem.text == text) {
            same.count += 1;
        } else if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(Problem { text, stack, count: 1 });
        } else {
            self.more_problems += 1;
        }
    }

    /// Takes the problems that were kept, and the number of the rest.
    pub fn take_problems(&mut self) -> (Vec<Problem>, usize) {
        (mem::take(&mut self.problems), mem::take(&mut self.more_problems))
    }
}
