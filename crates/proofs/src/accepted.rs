//! Which version of a proof holds: the last one that no command wrote. Layout does not count.

use porthole_protocol::{Proof, ProofChange};
use porthole_workspace::ProofEdit;

use crate::format;

/// The accepted version of a proof whose file a command has given another meaning.
pub(super) struct AcceptedVersion {
    pub bytes: Vec<u8>,
    pub change: ProofChange,
}

#[derive(PartialEq)]
enum Parsed<'a> {
    Proof(Proof),
    Malformed(&'a [u8], String),
    Absent,
}

impl<'a> Parsed<'a> {
    fn of(content: Option<&'a (impl AsRef<[u8]> + ?Sized)>) -> Self {
        let Some(bytes) = content.map(AsRef::as_ref) else { return Self::Absent };
        match format::parse(&porthole_text::decode(bytes).text) {
            Ok(proof) => Self::Proof(proof),
            Err(error) => Self::Malformed(bytes, error.to_string()),
        }
    }
}

/// Gives none where the file's present version is the accepted one.
pub(super) fn accepted_version(edits: &[ProofEdit], now: Option<&[u8]>) -> Option<AcceptedVersion> {
    // Goes back through the edits that led to this file, up to a version that none of them wrote.
    let mut parsed = Parsed::of(now);
    let mut accepted = None;
    for edit in edits.iter().rev() {
        if Parsed::of(edit.after.as_ref()) == parsed {
            parsed = Parsed::of(edit.before.as_ref());
            accepted = edit.before.as_ref();
        }
    }
    let now = Parsed::of(now);
    if !matches!(parsed, Parsed::Proof(_)) || parsed == now {
        return None;
    }
    let change = match now {
        Parsed::Proof(proof) => ProofChange::Edited { author: proof.author, steps: proof.words() },
        Parsed::Malformed(_, message) => ProofChange::Broken { message },
        Parsed::Absent => ProofChange::Deleted,
    };
    Some(AcceptedVersion { bytes: accepted?.to_vec(), change })
}
