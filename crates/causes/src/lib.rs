//! Why a proof fails: the trace of a value, and the search for the change that broke it.

mod bisect;
mod describe;
mod requests;
mod tool;
mod trace;

pub use describe::{describe_bisection, describe_trace, describe_trial};
use porthole_protocol::Failure;
use porthole_tool::{Spec, Tool};
pub use requests::Causes;

pub const SPECS: &[Spec<'static>] = &[tool::DiagnoseTool::SPEC];

type Result<T> = std::result::Result<T, Failure>;
