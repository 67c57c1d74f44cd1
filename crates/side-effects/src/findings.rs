//! Sifts the changes in all flows down to a few side effects, each told once.

use std::collections::HashSet;

use porthole_browser::Look;
use porthole_protocol::SideEffect;

use crate::asked::{Compared, Intent};
use crate::blame::blame;
use crate::compare::{Change, Kind, Looks};
use crate::describe;
use crate::work::Work;

/// A page on which everything differs has no more to tell after so many changes.
const MAX_CHANGES: usize = 300;

/// One flow on the old code and on the new.
#[derive(Default)]
pub(crate) struct FlowLooks {
    pub before: Vec<Look>,
    pub after: Vec<Look>,
    /// The indexes of the hunks that may have a part in it.
    pub hunks: Vec<usize>,
    /// A server rendered it, and its data may have changed in between.
    pub may_differ_by_data: bool,
    /// For each look of a second take, the changes that it showed. All others are noise.
    pub repeated: Option<Vec<HashSet<(Kind, String, String)>>>,
}

impl FlowLooks {
    /// A second take that could not be had confirms nothing.
    pub fn add_second_take(&mut self, before: &[Look], after: &[Look]) {
        let changes = |(before, after)| {
            Looks { before, after }.changes().iter().map(Change::essence).collect()
        };
        self.repeated = Some(before.iter().zip(after).map(changes).collect());
    }

    fn repeats(&self, look: usize, change: &Change) -> bool {
        let has_it = |changes: &HashSet<_>| changes.contains(&change.essence());
        self.repeated.as_ref().is_none_or(|looks| looks.get(look).is_some_and(has_it))
    }
}

pub(crate) struct Finding {
    pub flow: usize,
    pub look: usize,
    pub change: Change,
    pub summary: String,
    pub hunks: Vec<usize>,
    pub others: u32,
    /// The summaries of the elements that changed with it.
    alike: HashSet<String>,
}

pub(crate) struct Sifted {
    /// The gravest is first.
    pub findings: Vec<Finding>,
    /// The summaries of earlier side effects that were taken back.
    pub gone: Vec<String>,
}

impl Finding {
    fn is_alike(&self, other: &Self) -> bool {
        let is_same_hunk = self.hunks.first() == other.hunks.first();
        if self.change.kind == other.change.kind {
            return is_same_hunk || self.change.essence() == other.change.essence();
        }
        // All that one hunk does to the content of one flow is one story.
        let is_content = |it: &Self| !matches!(it.change.kind, Kind::Style(_));
        is_same_hunk && self.flow == other.flow && is_content(self) && is_content(other)
    }
}

pub(crate) fn sift(work: &Work, flows: &[FlowLooks]) -> Sifted {
    let compared: Vec<Vec<Compared<'_>>> = flows.iter().map(compare).collect();
    let intent =
        Intent::new(&work.request, &work.hunks, &compared.iter().flatten().collect::<Vec<_>>());
    let (mut unasked, mut explained, mut gone) = (Vec::new(), HashSet::new(), Vec::new());
    // What takes back an earlier side effect is no new one, and neither is what goes with it.
    let mut repairs = HashSet::new();
    for (flow, steps) in compared.iter().enumerate() {
        let blamed = |step: &Compared<'_>, change| {
            blame(&work.hunks, &flows[flow].hunks, &HashSet::new(), step.looks, change)
        };
        let mut seen = HashSet::new();
        for (look, step) in steps.iter().enumerate() {
            // A change stays through the later steps, and needs judging only once.
            for change in step.changes.iter().filter(|it| seen.insert(identity(step.looks, it))) {
                if let Some(earlier) = work.earlier.iter().find(|it| takes_back(change, it)) {
                    gone.push(earlier.summary.clone());
                    repairs.extend(blamed(step, change));
                } else if intent.is_asked(step, change) {
                    explained.extend(blamed(step, change).first().copied());
                } else if flows[flow].repeats(look, change) {
                    unasked.push((flow, look, change));
                }
            }
        }
    }
    unasked.sort_by_key(|(.., change)| gravity(&change.kind));
    let mut findings: Vec<Finding> = Vec::new();
    for (flow, look, change) in unasked {
        let (FlowLooks { hunks, may_differ_by_data, .. }, looks) =
            (&flows[flow], compared[flow][look].looks);
        let is_code = matches!(change.kind, Kind::Error) || looks.after.status >= 500;
        if *may_differ_by_data && !is_code && !hunks.iter().any(|it| work.hunks[*it].writes(change))
        {
            continue;
        }
        let hunks = blame(&work.hunks, hunks, &explained, looks, change);
        if hunks.first().is_none_or(|hunk| repairs.contains(hunk)) {
            continue;
        }
        let summary = describe::summary(looks, change);
        let (change, alike) = (change.clone(), HashSet::from([summary.clone()]));
        let new = Finding { flow, look, change, summary, hunks, others: 0, alike };
        match findings.iter_mut().find(|known| known.is_alike(&new)) {
            Some(known) => {
                // A later step shows the same element again, perhaps with another value.
                let is_other = known.flow != flow || known.look == look;
                known.others += u32::from(is_other && known.alike.insert(new.summary));
            }
            None => findings.push(new),
        }
    }
    gone.sort();
    gone.dedup();
    Sifted { findings, gone }
}

/// Once the two sides are on different pages, or one is broken, the later steps tell nothing more.
fn compare(flow: &FlowLooks) -> Vec<Compared<'_>> {
    let mut steps = Vec::new();
    for (before, after) in flow.before.iter().zip(&flow.after) {
        let looks = Looks { before, after };
        let mut changes = looks.changes();
        changes.truncate(MAX_CHANGES);
        let has_parted =
            changes.iter().any(|it| matches!(it.kind, Kind::Status | Kind::Address | Kind::Error));
        steps.push(Compared { looks, changes });
        if has_parted {
            break;
        }
    }
    steps
}

fn identity<'a>(looks: Looks<'_>, change: &'a Change) -> (&'a Kind, &'a str, &'a str, String) {
    (&change.kind, &change.before, &change.after, describe::summary(looks, change))
}

fn takes_back(change: &Change, earlier: &SideEffect) -> bool {
    describe::value(&change.before) == earlier.after
        && describe::value(&change.after) == earlier.before
}

fn gravity(kind: &Kind) -> u8 {
    match kind {
        Kind::Status | Kind::Error | Kind::Address | Kind::Obstacle => 0,
        Kind::Removed | Kind::Write(_) | Kind::Text => 1,
        Kind::Attribute(_) | Kind::Added | Kind::Moved | Kind::Title | Kind::Overflow => 2,
        Kind::Style(_) => 3,
    }
}
