//! Which parts of a log still stand after its undos and redos.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use porthole_protocol::{Changes, Event, FileChange, LoopRun, Record, Seq, SkippedFile, UndoScope};

use super::Conversation;

pub struct Timeline<'a> {
    records: &'a [Record],
    /// Those that were not redone, the oldest first.
    undos: Vec<Undo<'a>>,
    redone: HashSet<Seq>,
}

struct Undo<'a> {
    /// From the turn that it took back up to itself.
    span: Range<Seq>,
    scope: UndoScope,
    changes: &'a Changes,
}

impl<'a> Timeline<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        let mut undos = Vec::new();
        let mut redone = HashSet::new();
        for record in records {
            match &record.event {
                Event::Undone { turn, scope, changes } => {
                    undos.push(Undo { span: *turn..record.seq, scope: *scope, changes });
                }
                Event::Redone { undo, .. } => {
                    undos.retain(|standing| standing.span.end != *undo);
                    redone.insert(*undo);
                }
                _ => {}
            }
        }
        Self { records, undos, redone }
    }

    /// The events that the model still knows of.
    pub fn conversation(&self) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.records.iter().filter(|record| {
            !self.redone.contains(&record.seq)
                && !self.is_undone(record.seq, UndoScope::has_conversation)
        })
    }

    pub fn running_loop(&self) -> Option<LoopRun> {
        Conversation::of(self.records).stage.run
    }

    pub fn proofs(&self) -> Vec<String> {
        Conversation::of(self.records).proofs
    }

    /// The turns that an undo of this scope could take back, the oldest first.
    pub fn undoable_turns(&self, scope: UndoScope) -> Vec<Seq> {
        let last_change = self.standing_calls(0).filter(|(_, changes)| !changes.is_empty()).last();
        let is_undoable = |turn: &Seq| match scope {
            UndoScope::Files => last_change.is_some_and(|(changed, _)| *turn < changed),
            _ => !self.is_undone(*turn, UndoScope::has_conversation),
        };
        self.turns().filter(is_undoable).collect()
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

    /// What calls did to files from `since` on and nobody took back, the oldest first.
    pub fn standing_changes(&self, since: Seq) -> Vec<&'a FileChange> {
        let reverted = self.last_reverts();
        let mut standing = Vec::new();
        for (seq, changes) in self.standing_calls(since) {
            let stands = |file: &&FileChange| {
                reverted.get(file.path.as_path()).is_none_or(|revert| *revert < seq)
            };
            standing.extend(changes.files.iter().filter(stands));
        }
        standing
    }

    /// Each file once, from before its first standing change to after its last, in the order of
    /// their paths.
    pub fn net_changes(&self, since: Seq) -> Vec<FileChange> {
        let mut by_path: BTreeMap<&Path, FileChange> = BTreeMap::new();
        for change in self.standing_changes(since) {
            let net = by_path.entry(&change.path).or_insert_with(|| change.clone());
            net.after = change.after.clone();
        }
        by_path.into_values().filter(|change| change.before != change.after).collect()
    }

    /// The files that calls changed from `since` on, but that no checkpoint holds.
    pub fn unkept_files(&self, since: Seq) -> Vec<SkippedFile> {
        let mut named = HashSet::new();
        let skipped = self.standing_calls(since).flat_map(|(_, changes)| &changes.skipped);
        skipped.filter(|file| named.insert(&file.path)).cloned().collect()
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
