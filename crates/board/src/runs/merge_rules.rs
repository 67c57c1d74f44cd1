//! The decisions in a merge, as functions of what git and the store say.

use porthole_protocol::{Attachment, Card, CardStatus, MergeResult};

use super::failed;
use crate::Result;

/// What merging a card's work would do to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    NewCommit,
    /// The target has the work, as after a pull request or a merge that was cut off.
    AlreadyMerged,
    NoChanges,
}

pub(crate) fn effect_of_merge(changes_target: bool, has_own_changes: bool) -> Effect {
    match (changes_target, has_own_changes) {
        (true, _) => Effect::NewCommit,
        (false, true) => Effect::AlreadyMerged,
        (false, false) => Effect::NoChanges,
    }
}

pub(crate) fn status_after_merge(result: &Result<MergeResult>) -> CardStatus {
    match result {
        Ok(MergeResult::Merged { .. } | MergeResult::NoChanges) => CardStatus::Done,
        Ok(MergeResult::Conflict { files }) => CardStatus::Conflict { files: files.clone() },
        Ok(MergeResult::GateFailed { gate }) => failed(format!(
            "The gate `{}` fails ({}), so nothing was merged. Send the card back, or override it",
            gate.command, gate.ending
        )),
        Ok(MergeResult::Unproved { .. }) => failed(
            "Not all of its proofs pass, so nothing was merged. Send the card back, or override it",
        ),
        Err(failure) => failed(failure),
    }
}

/// The proofs that a card is held to: those that it ever had, and those of its present chat.
pub(crate) fn required_proofs(card: &Card, of_chat: &[String]) -> Vec<String> {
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

#[cfg(test)]
mod tests {
    use porthole_protocol::{ErrorCode, Failure};

    use super::*;

    #[test]
    fn only_work_that_the_target_has_counts_as_merged() {
        assert_eq!(effect_of_merge(true, true), Effect::NewCommit);
        assert_eq!(effect_of_merge(false, true), Effect::AlreadyMerged);
        assert_eq!(effect_of_merge(false, false), Effect::NoChanges);
    }

    #[test]
    fn a_card_is_done_only_when_nothing_is_left_to_merge() {
        assert_eq!(status_after_merge(&Ok(MergeResult::NoChanges)), CardStatus::Done);
        let refused = Err(Failure::new(ErrorCode::Gate, "The hook says no"));
        assert_eq!(status_after_merge(&refused), failed("The hook says no"));
        let unproved = Ok(MergeResult::Unproved { proofs: Vec::new() });
        assert!(matches!(status_after_merge(&unproved), CardStatus::Failed { .. }));
    }
}
