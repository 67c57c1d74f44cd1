//! Proofs: their files, their replay, their tool and their requests.

mod accepted;
mod files;
mod format;
mod passwords;
mod playwright;
mod prover;
mod replay;
mod requests;
mod reset;
mod sign_ins;
mod tool;
mod uploads;
mod validation;

use porthole_protocol::Failure;
pub use prover::{Prover, describe_proofs, is_for_own_app, report_on};
pub use replay::{ReplayOptions, origins};
pub use requests::Proofs;
pub use tool::{Job, ProofTool};

type Result<T> = std::result::Result<T, Failure>;
