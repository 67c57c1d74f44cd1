//! Which parts of a log still stand after its undos and redos.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use porthole_protocol::{
    Author, Changes, ErrorCode, Event, Failure, FileChange, LateChange, LoopRun, Millis, Record,
    Seq, SkippedFile, UndoScope,
};

use super::conversation::Conversation;

/// A log of 0.1.0 gives these tools all that changed while they ran.
const TOOLS_WITH_COMMANDS: [&str; 4] = ["bash", "check", "delegate", "task"];

pub struct Timeline<'a> {
    records: &'a [Record],
    /// The undos that were not redone, the oldest first.
    undos: Vec<Undo<'a>>,
    redone: HashSet<Seq>,
    withdrawn: HashSet<Seq>,
    /// The workspace knows of them, and the log does not yet.
    late: Vec<LateChange>,
}

/// One change to one file, with its place in the session.
struct Step<'a> {
    change: &'a FileChange,
    author: Author,
    /// An event of the turn that it belongs to.
    origin: Seq,
    /// The event that tells of it. No undo or revert before that has taken it back.
    recorded: Seq,
    at: Millis,
}

struct Undo<'a> {
    /// The records from the undone turn up to the undo.
    span: Range<Seq>,
    scope: UndoScope,
    changes: &'a Changes,
}

impl<'a> Timeline<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        let mut undos = Vec::new();
        let mut redone = HashSet::new();
        let mut withdrawn = HashSet::new();
        for record in records {
            match &record.event {
                Event::Undone { turn, scope, changes } => {
                    undos.push(Undo { span: *turn..record.seq, scope: *scope, changes });
                }
                Event::Redone { undo, .. } => {
                    undos.retain(|standing| standing.span.end != *undo);
                    redone.insert(*undo);
                }
                Event::PromptWithdrawn { queued } => {
                    withdrawn.insert(*queued);
                }
                _ => {}
            }
        }
        Self { records, undos, redone, withdrawn, late: Vec::new() }
    }

    /// Counts the workspace's late changes too, where the log does not hold them yet.
    pub fn with_late_changes(self, late: Vec<LateChange>) -> Self {
        Self { late: self.unrecorded(late), ..self }
    }

    pub fn unrecorded(&self, mut late: Vec<LateChange>) -> Vec<LateChange> {
        let recorded: HashSet<_> = self.recorded_late().map(|(_, late)| &late.id).collect();
        late.retain(|late| !recorded.contains(&late.id));
        late
    }

    /// The events that the model still knows of.
    pub fn conversation(&self) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.records.iter().filter(|record| {
            !self.redone.contains(&record.seq)
                && !self.withdrawn.contains(&record.seq)
                && !self.is_undone(record.seq, UndoScope::has_conversation)
        })
    }

    /// The `PromptQueued` events that no model has read yet, the oldest first.
    pub fn queued_prompts(&self) -> Vec<Seq> {
        let mut queued = Vec::new();
        for record in self.conversation() {
            match record.event {
                Event::PromptQueued { .. } => queued.push(record.seq),
                Event::TurnStarted { .. } | Event::PromptsDelivered => queued.clear(),
                _ => {}
            }
        }
        queued
    }

    pub fn running_loop(&self) -> Option<LoopRun> {
        Conversation::of(self.records).state.run
    }

    pub fn proofs(&self) -> Vec<String> {
        Conversation::of(self.records).proofs
    }

    /// The turns that an undo of this scope could take back, the oldest first.
    pub fn undoable_turns(&self, scope: UndoScope) -> Vec<Seq> {
        let calls = self.standing_calls(0).filter(|(_, changes)| !changes.is_empty());
        let steps = self.standing_steps(0).into_iter().map(|step| step.origin);
        let last_change = calls.map(|(seq, _)| seq).chain(steps).max();
        let is_undoable = |turn: &Seq| match scope {
            UndoScope::Files => last_change.is_some_and(|changed| *turn < changed),
            _ => !self.is_undone(*turn, UndoScope::has_conversation),
        };
        self.turns().filter(is_undoable).collect()
    }

    /// The turn that an undo begins at: the `wanted` one, or else the last.
    pub fn turn_to_undo(&self, wanted: Option<Seq>, scope: UndoScope) -> Result<Seq, Failure> {
        let undoable = self.undoable_turns(scope);
        let (turn, refusal) = match wanted {
            Some(turn) => (
                undoable.contains(&turn).then_some(turn),
                "That turn has nothing left to undo. Choose an earlier one",
            ),
            None => (undoable.last().copied(), "There is nothing left to undo"),
        };
        turn.ok_or_else(|| Failure::new(ErrorCode::BadRequest, refusal))
    }

    pub fn turns(&self) -> impl Iterator<Item = Seq> {
        let is_start = |record: &&Record| matches!(record.event, Event::TurnStarted { .. });
        self.records.iter().filter(is_start).map(|record| record.seq)
    }

    /// The newest undo and what it did to files, unless a turn has begun since.
    pub fn redoable(&self) -> Option<(Seq, &'a Changes)> {
        let undo = self.undos.last()?;
        let is_newest = self.turns().all(|turn| turn < undo.span.end);
        is_newest.then_some((undo.span.end, undo.changes))
    }

    /// The undos that stand and the reverts, each with what it did to files.
    pub fn displacements(&self) -> impl Iterator<Item = (&'a Record, &'a [FileChange])> {
        self.records.iter().filter_map(|record| match &record.event {
            Event::Undone { changes, .. } | Event::FileReverted { changes, .. }
                if !changes.files.is_empty() && !self.redone.contains(&record.seq) =>
            {
                Some((record, changes.files.as_slice()))
            }
            _ => None,
        })
    }

    /// What calls and their jobs did to files from `since` on and nobody took back, the oldest first.
    pub fn applied_changes(&self, since: Seq) -> Vec<FileChange> {
        let steps = self.standing_steps(since).into_iter();
        steps.map(|step| FileChange { author: step.author, ..step.change.clone() }).collect()
    }

    /// The files that calls changed from `since` on, but that no checkpoint holds.
    pub fn skipped_files(&self, since: Seq) -> Vec<SkippedFile> {
        let mut named = HashSet::new();
        let skipped = self.standing_calls(since).flat_map(|(_, changes)| &changes.skipped);
        skipped.filter(|file| named.insert(&file.path)).cloned().collect()
    }

    fn standing_steps(&self, since: Seq) -> Vec<Step<'_>> {
        let mut steps: Vec<Step<'_>> = self.records.iter().flat_map(steps_of).collect();
        let unrecorded = self.late.iter().map(|late| (Seq::MAX, late));
        let recorded = self.recorded_late().collect::<Vec<_>>();
        for (recorded, late) in recorded.into_iter().chain(unrecorded) {
            let origin = self.records.iter().rfind(|record| record.at <= late.started);
            let origin = origin.map_or(0, |record| record.seq);
            let LateChange { change, at, .. } = late;
            let place = steps.iter().rposition(|step| step.at <= *at).map_or(0, |index| index + 1);
            steps.insert(place, Step { change, author: change.author, origin, recorded, at: *at });
        }
        let reverted = self.last_reverts();
        steps.retain(|step| {
            let covers = |undo: &Undo| {
                undo.scope.has_files()
                    && undo.span.contains(&step.origin)
                    && undo.span.contains(&step.recorded)
            };
            step.origin >= since
                && !self.undos.iter().any(covers)
                && reverted.get(step.change.path.as_path()).is_none_or(|it| *it < step.recorded)
        });
        steps
    }

    fn recorded_late(&self) -> impl Iterator<Item = (Seq, &'a LateChange)> {
        self.records.iter().flat_map(|record| {
            let found = match &record.event {
                Event::LateChangesFound { found } => found.as_slice(),
                _ => &[],
            };
            found.iter().map(|late| (record.seq, late))
        })
    }

    fn standing_calls(&self, since: Seq) -> impl Iterator<Item = (Seq, &'a Changes)> {
        let calls = self.records.iter().filter_map(|record| match &record.event {
            Event::CallFinished { result, .. } => Some((record.seq, &result.changes)),
            Event::GateFinished { changes, .. } => Some((record.seq, changes)),
            _ => None,
        });
        calls.filter(move |(seq, _)| *seq >= since && !self.is_undone(*seq, UndoScope::has_files))
    }

    fn last_reverts(&self) -> HashMap<&'a Path, Seq> {
        let reverts = self.records.iter().filter_map(|record| match &record.event {
            Event::FileReverted { path, .. } => Some((path.as_path(), record.seq)),
            _ => None,
        });
        reverts.collect()
    }

    fn is_undone(&self, seq: Seq, covers: fn(UndoScope) -> bool) -> bool {
        self.undos.iter().any(|undo| covers(undo.scope) && undo.span.contains(&seq))
    }
}

fn steps_of(record: &Record) -> impl Iterator<Item = Step<'_>> {
    let (files, ran_commands) = match &record.event {
        Event::CallFinished { result, .. } => {
            (result.changes.files.as_slice(), TOOLS_WITH_COMMANDS.contains(&result.tool.as_str()))
        }
        Event::GateFinished { changes, .. } => (changes.files.as_slice(), true),
        _ => (&[][..], false),
    };
    files.iter().map(move |change| {
        let author = match change.author {
            Author::Unrecorded if ran_commands => Author::Unknown,
            Author::Unrecorded => Author::Chat,
            recorded => recorded,
        };
        Step { change, author, origin: record.seq, recorded: record.seq, at: record.at }
    })
}

/// One change for each file, from before its first change to after its last, sorted by path.
pub fn net_changes(changes: &[FileChange]) -> Vec<FileChange> {
    let mut by_path: BTreeMap<&Path, FileChange> = BTreeMap::new();
    for change in changes {
        let net = by_path.entry(&change.path).or_insert_with(|| change.clone());
        net.after = change.after.clone();
    }
    by_path.into_values().filter(|change| change.before != change.after).collect()
}
