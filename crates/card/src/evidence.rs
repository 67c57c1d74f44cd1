//! Evidence is a fact about one commit and one gate, and is out of date when either changes.

use porthole_protocol::{Card, ColumnRole, Evidence, Outdated};

/// Why the card's evidence no longer holds. `project_gate` is for a card that names none.
pub fn outdated(card: &Card, project_gate: Option<&str>) -> Option<Outdated> {
    let evidence = card.run.evidence.as_ref().filter(|_| card.role != ColumnRole::Done)?;
    let gate = card.choices.gate.as_deref().or(project_gate).unwrap_or_default().trim();
    let gate_that_ran = evidence.gate.as_ref().map(|run| run.command.as_str());
    let gate_then = evidence.configured_gate.as_deref().or(gate_that_ran).unwrap_or_default();
    evidence.outdated.or((gate != gate_then).then_some(Outdated::GateChanged))
}

/// Records whether the card's files are those of the evidence's commit.
pub fn compare_files(evidence: &mut Evidence, are_the_same: bool) {
    if evidence.outdated != Some(Outdated::Conflict) {
        evidence.outdated = (!are_the_same).then_some(Outdated::FilesChanged);
    }
}

/// A turn that only reads runs no check, so the checks of the same commit are carried over.
pub fn carry_over_checks(evidence: &mut Evidence, earlier: &Evidence) {
    let has_checks = evidence.gate.is_some() || !evidence.proofs.is_empty();
    if has_checks || evidence.commit.is_none() || evidence.commit != earlier.commit {
        return;
    }
    evidence.gate.clone_from(&earlier.gate);
    evidence.proofs.clone_from(&earlier.proofs);
    evidence.configured_gate.clone_from(&earlier.configured_gate);
    evidence.outdated = earlier.outdated.filter(|why| *why == Outdated::Conflict);
}
