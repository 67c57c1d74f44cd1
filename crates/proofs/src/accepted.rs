//! Which version of a proof holds: the last one that no command wrote. Layout does not count.

use porthole_protocol::{Proof, ProofChange};
use porthole_workspace::ProofEdit;

use crate::format;

/// The accepted version of a proof whose file a command has given another meaning.
pub(super) struct Held {
    pub bytes: Vec<u8>,
    pub change: ProofChange,
}

#[derive(PartialEq)]
enum Meaning<'a> {
    Proof(Proof),
    Malformed(&'a [u8], String),
    Absent,
}

impl<'a> Meaning<'a> {
    fn of(content: Option<&'a (impl AsRef<[u8]> + ?Sized)>) -> Self {
        let Some(bytes) = content.map(AsRef::as_ref) else { return Self::Absent };
        match format::parse(&porthole_text::decode(bytes).text) {
            Ok(proof) => Self::Proof(proof),
            Err(error) => Self::Malformed(bytes, error.to_string()),
        }
    }
}

/// None where the file holds as it is now.
pub(super) fn held(edits: &[ProofEdit], now: Option<&[u8]>) -> Option<Held> {
    // Goes back through the edits that led to this file, up to a version that none of them wrote.
    let mut meaning = Meaning::of(now);
    let mut accepted = None;
    for edit in edits.iter().rev() {
        if Meaning::of(edit.after.as_ref()) == meaning {
            meaning = Meaning::of(edit.before.as_ref());
            accepted = edit.before.as_ref();
        }
    }
    let now = Meaning::of(now);
    if !matches!(meaning, Meaning::Proof(_)) || meaning == now {
        return None;
    }
    let change = match now {
        Meaning::Proof(proof) => ProofChange::Edited { author: proof.author, steps: proof.words() },
        Meaning::Malformed(_, message) => ProofChange::Broken { message },
        Meaning::Absent => ProofChange::Deleted,
    };
    Some(Held { bytes: accepted?.to_vec(), change })
}
