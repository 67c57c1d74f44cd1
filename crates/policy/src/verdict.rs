use porthole_protocol::{Finding, Remembered};

use crate::Grant;

const MAX_QUOTE: usize = 200;

#[derive(Debug)]
pub enum Verdict {
    Allow(Grant),
    Ask(Question),
    Deny(Refusal),
}

impl Verdict {
    /// Combines the verdicts of two policies: the stricter answer, and only what both would grant.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Deny(refusal), _) | (_, Self::Deny(refusal)) => Self::Deny(refusal),
            (Self::Allow(one), Self::Allow(other)) => Self::Allow(one.and(other)),
            (Self::Ask(question), Self::Allow(grant))
            | (Self::Allow(grant), Self::Ask(question)) => {
                Self::Ask(Question { grant: question.grant.and(grant), ..question })
            }
            (Self::Ask(mut question), Self::Ask(other)) => {
                question.always.retain(|answer| other.always.contains(answer));
                Self::Ask(Question { grant: question.grant.and(other.grant), ..question })
            }
        }
    }
}

/// A call that runs only if the user says so.
#[derive(Debug)]
pub struct Question {
    /// Why the call needs approval, in words for the user and the model.
    pub reason: String,
    /// What "Always" would save. Empty where the answer is never remembered.
    pub always: Vec<Remembered>,
    pub(crate) grant: Grant,
}

impl Question {
    /// Gives the grant. Call this only after the user has approved.
    pub fn approve(self) -> Grant {
        self.grant
    }

    /// Whether the command would have the network, once approved.
    pub fn network(&self) -> bool {
        self.grant.network
    }
}

/// Why a call may not run, in words for the model.
#[derive(Debug, thiserror::Error)]
#[error(
    "Denied: {} {}. {} Do not try to get the same effect another way. Go on without it, or tell \
     the user what you need.",
    .0.key,
    quote(&.0.subject),
    .0.reason
)]
pub struct Refusal(pub(crate) Box<Finding>);

/// A subject can be a whole script, and a message should stay a message.
pub(crate) fn quote(subject: &str) -> String {
    match subject.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("`{}…`", &subject[..end]),
        None => format!("`{subject}`"),
    }
}
