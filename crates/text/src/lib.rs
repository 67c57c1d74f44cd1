//! Edits, patches, diffs, truncation and `.env` files, with no I/O.
//!
//! Every edit ends in [`Document::splice`], which changes the bytes that it was asked to change
//! and no others.

mod decode;
mod diff;
mod document;
mod env;
mod error;
mod indent;
mod input;
mod locate;
mod patch;
mod plan;
mod problems;
mod replace;
mod search;
mod splice;
#[cfg(test)]
mod tests;
mod truncate;

pub use decode::{Decoded, SNIFFED_BYTES, content_hash, decode, is_binary};
pub use diff::{diff, merge, merge_intact};
pub use document::{Document, LineSplice, normalize, sample_of};
pub use env::{
    EnvVariable, Mask, MaskStream, Originals, Redacted, Secret, mask_labels, parse_env,
    redact_credentials, redact_env, variable_secrets,
};
pub use error::EditError;
pub use input::{bounded_text, non_blank, one_line};
pub use patch::{FilePatch, PatchError, PatchHunk, apply_hunks, parse_patch};
pub use plan::{PlanStep, plan_steps};
pub use problems::find_problems;
pub use replace::{Replaced, replace};
pub use search::excerpt_of_match;
pub use splice::Splice;
pub use truncate::{Ends, clip, ends};
