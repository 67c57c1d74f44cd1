//! What merging the cards in review together would do.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CardNumber, GateRun, ProofReport};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Rehearsal {
    pub cards: Vec<RehearsedCard>,
    pub clashes: Vec<Clash>,
    /// All of the project's proofs, replayed on as many cards as could be merged.
    pub proofs: Vec<ProofReport>,
    /// The names of the proofs that fail on the target branch too, for which no card is blamed.
    pub failing_before: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RehearsedCard {
    pub number: CardNumber,
    pub title: String,
    pub verdict: RehearsalVerdict,
    /// The files in conflict, in the clashes that it is part of.
    pub conflicts: Vec<String>,
    /// The run of its gate: in its first clash, or else with the cleared cards.
    pub gate: Option<GateRun>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RehearsalVerdict {
    Cleared,
    /// The card merges, and no gate or proof checked it.
    Unchecked,
    Clashes,
}

/// Cards that fail together, and pass when any one of them is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Clash {
    pub cards: Vec<CardNumber>,
    pub conflicts: Vec<String>,
    /// The gates that failed.
    pub gates: Vec<GateRun>,
    /// The proofs that did not pass.
    pub proofs: Vec<ProofReport>,
}

impl Rehearsal {
    pub fn passed(&self) -> bool {
        self.clashes.is_empty() && self.failing_before.is_empty()
    }
}

impl Clash {
    pub fn has_failure(&self) -> bool {
        !(self.conflicts.is_empty() && self.gates.is_empty() && self.proofs.is_empty())
    }
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.cards.iter().map(|number| format!("#{number}")).collect();
        match names.as_slice() {
            [others @ .., last] if !others.is_empty() => {
                write!(f, "{} and {last} fail together.", others.join(", "))?;
            }
            _ => write!(f, "{} fails by itself on the target branch.", names.concat())?,
        }
        if !self.conflicts.is_empty() {
            write!(f, "\nThere is a conflict in {}.", self.conflicts.join(", "))?;
        }
        self.gates.iter().try_for_each(|gate| write!(f, "\n{gate}"))?;
        self.proofs.iter().try_for_each(|proof| write!(f, "\n{proof}"))
    }
}
