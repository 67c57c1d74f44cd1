//! The decisions in a merge, from what git and the store say.

use porthole_protocol::{Attachment, Card, Failure, MergeResult};

use crate::lifecycle::MergeOutcome;

/// What merging a card's work would do to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeKind {
    NewCommit,
    /// The target has the work, as after a pull request or a merge that was interrupted.
    AlreadyMerged,
    NoChanges,
}

pub fn kind(changes_target: bool, has_own_changes: bool) -> MergeKind {
    match (changes_target, has_own_changes) {
        (true, _) => MergeKind::NewCommit,
        (false, true) => MergeKind::AlreadyMerged,
        (false, false) => MergeKind::NoChanges,
    }
}

pub fn outcome(result: &Result<MergeResult, Failure>) -> MergeOutcome {
    const REMEDY: &str = "so nothing was merged. Send the card back, or override it";
    match result {
        Ok(MergeResult::Merged { .. } | MergeResult::NoChanges) => MergeOutcome::Merged,
        Ok(MergeResult::Conflict { files }) => MergeOutcome::Conflict(files.clone()),
        Ok(MergeResult::GateFailed { gate }) => MergeOutcome::Failed(format!(
            "The gate `{}` fails ({}), {REMEDY}",
            gate.command, gate.ending
        )),
        Ok(MergeResult::Unproved { .. }) => {
            MergeOutcome::Failed(format!("Not all of its proofs pass, {REMEDY}"))
        }
        Err(failure) => MergeOutcome::Failed(failure.to_string()),
    }
}

/// The proofs that a card is held to: those that it ever had, and those of its present chat.
pub fn required_proofs(card: &Card, of_chat: &[String]) -> Vec<String> {
    let attached = card.attachments.iter().filter_map(|attachment| match attachment {
        Attachment::Proof { report } => Some(&report.name),
        _ => None,
    });
    let replayed = card.run.evidence.iter().flat_map(|it| &it.proofs).map(|report| &report.name);
    let mut names = Vec::new();
    for name in card.run.proofs.iter().chain(of_chat).chain(attached).chain(replayed) {
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    names
}
