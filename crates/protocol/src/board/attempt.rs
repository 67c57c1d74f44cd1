//! Several attempts at one card. Each is a [`Card`](crate::Card) with that card's number, in no column.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CardId, ModelRef, Spending};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    /// The card on the board.
    pub of: CardId,
    /// From `a` to `d`. It follows the card's number, as in `12b`.
    pub letter: String,
    /// It was not kept, and is stored only until all that it made is removed.
    pub is_dropped: bool,
}

/// Who makes an attempt. What is left out is as the card has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct AttemptChoice {
    pub agent: Option<String>,
    pub model: Option<ModelRef>,
}

/// What a card remembers of an attempt that was not kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DroppedAttempt {
    pub id: CardId,
    pub letter: String,
    pub choice: AttemptChoice,
    pub spent: Spending,
    /// The card has started afresh since, so this no longer counts against its budget.
    pub outdated: bool,
}
