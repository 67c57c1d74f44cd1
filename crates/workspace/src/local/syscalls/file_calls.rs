//! Answers a command's held calls on files.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::io::Errno;

use super::files::{self, FileCall};
use super::{HeldCall, Reply};
use crate::local::checkpoints::{Tracker, Write};
use crate::local::processes::Reporter;
use crate::local::sandbox::UncoveredFiles;

pub(in crate::local) struct FileCalls {
    tracker: Option<Arc<Mutex<Tracker>>>,
    uncovered: UncoveredFiles,
    reporter: Reporter,
    /// The refused files that the command's output has named.
    reported: HashSet<PathBuf>,
}

impl FileCalls {
    pub fn new(
        tracker: Option<Arc<Mutex<Tracker>>>,
        uncovered: UncoveredFiles,
        reporter: Reporter,
    ) -> Self {
        Self { tracker, uncovered, reporter, reported: HashSet::new() }
    }

    pub(super) fn reply_to(&mut self, call: &HeldCall) -> Reply {
        let thread = call.thread();
        match files::describe(call) {
            Ok(Some(FileCall::Write(write))) => return self.write(&write, thread),
            Ok(Some(FileCall::Read(path))) if self.uncovered.refuses_read(&path, thread) => {
                self.report(&path, "was saved after this job began. Restart the job to read it");
                return Reply::Return(Err(Errno::ACCESS));
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                if let Some(tracker) = &self.tracker {
                    tracker.lock().note_unreadable_call();
                }
            }
            // The kernel refuses a call with a bad pointer or a missing folder too.
            _ => {}
        }
        Reply::Proceed
    }

    /// Gives the time until the tracker wants to look at its files again.
    pub(super) fn tick(&self) -> Option<Duration> {
        self.tracker.as_ref()?.lock().tick()
    }

    pub(super) fn finish(self) {
        if let Some(tracker) = self.tracker {
            tracker.lock().finish();
        }
    }

    fn write(&mut self, write: &Write, thread: i32) -> Reply {
        let paths = match write {
            Write::File(path) | Write::Entry(path) => vec![path],
            Write::Rename { from, to } | Write::Exchange(from, to) => vec![from, to],
        };
        if let Some(path) = paths.into_iter().find(|it| self.uncovered.refuses_write(it, thread)) {
            self.report(path, "is protected, so this command may not change it");
            return Reply::Return(Err(Errno::ROFS));
        }
        if let Some(tracker) = &self.tracker {
            tracker.lock().before_write(write, thread);
        }
        Reply::Proceed
    }

    fn report(&mut self, path: &Path, reason: &str) {
        if self.reported.insert(path.to_owned()) {
            self.reporter.note(&format!("{} {reason}.", path.display()));
        }
    }
}
