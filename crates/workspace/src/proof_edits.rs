use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A larger file is no proof.
pub const MAX_PROOF_BYTES: usize = 1_000_000;

/// What commands did to each file in the proofs folder, by its name, the oldest edit first.
pub type ProofEdits = BTreeMap<String, Vec<ProofEdit>>;

/// A change to a proof's file that the user did not make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofEdit {
    /// None where there was no plain file that could be read.
    pub before: Option<ByteBuf>,
    pub after: Option<ByteBuf>,
}

impl ProofEdit {
    pub fn new(before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self { before: before.map(ByteBuf::from), after: after.map(ByteBuf::from) }
    }
}

/// Each variant names a file in the proofs folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ProofEditsUpdate {
    /// Records an edit that no command of this workspace makes, such as a card's merge.
    Add(String, ProofEdit),
    /// The file as it is now counts as the user's.
    Accept(String),
}
