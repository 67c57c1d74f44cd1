//! Proofs: their files, their replay, their tool and their requests.

mod accepted;
mod code_version;
mod files;
mod format;
mod passwords;
mod playwright;
mod prover;
mod replay;
mod requests;
mod reset;
mod sign_ins;
mod stopping;
mod tool;
mod uploads;
mod validation;

use porthole_protocol::Failure;
pub use prover::{EarlierFailure, Prover, describe_proofs, is_for_own_app, report_on};
pub use replay::{ReplayOptions, origins};
pub use requests::Proofs;
pub use stopping::StopButtons;
pub use tool::{Job, ProofTool};

type Result<T> = std::result::Result<T, Failure>;
