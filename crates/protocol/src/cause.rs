//! What a trace and a bisect find out about a proof.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{FileDiff, Proof, ProofEnding, ProofRun, SessionId, SourcePlace, Still};

/// Where the value at a proof's expectation came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub run: ProofRun,
    /// What the expectation's target shows. None where there is no such element.
    pub text: Option<String>,
    /// The step in which that text last changed, or else the last action, in words.
    pub step: String,
    pub origin: Option<TraceOrigin>,
    /// The project's functions that ran, the likeliest cause first.
    pub functions: Vec<TracedFunction>,
    /// How many more ran.
    pub more_functions: u32,
    pub responses: Vec<TracedResponse>,
    pub logpoints: Vec<Logpoint>,
    /// What the trace could not see, and why.
    pub notes: Vec<String>,
}

/// The project's line that produced the value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TraceOrigin {
    pub kind: OriginKind,
    pub place: SourcePlace,
    pub function: Option<String>,
    pub code: String,
    pub values: Vec<Variable>,
    /// How often the line was seen to run. The values are of the run that fits the text best.
    pub hits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    /// The line wrote to the element.
    Write,
    /// The line holds the element's tag, in a component, a template or a page.
    Markup,
    /// The line threw an error.
    Throw,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TracedFunction {
    pub name: String,
    pub place: SourcePlace,
    pub calls: u32,
    /// The result of the call that fits the text best, if one was seen.
    pub returned: Option<String>,
    /// That call's arguments and local variables as it returned.
    pub values: Vec<Variable>,
    /// The result is the value that the page shows.
    pub returned_the_value: bool,
}

/// A response that holds the value that the page shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TracedResponse {
    pub method: String,
    pub url: String,
    pub status: u16,
    /// The place in a JSON body, such as `items[2].price`.
    pub path: Option<String>,
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Logpoint {
    pub place: SourcePlace,
    pub code: String,
    /// How often the line was seen to run.
    pub count: u32,
    /// The last few of those times.
    pub hits: Vec<LogpointHit>,
    /// Why it could not be set.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LogpointHit {
    pub step: u32,
    pub values: Vec<Variable>,
}

/// The change with which a proof began to fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Bisection {
    /// One change, or, where the versions between them cannot run, several. The newest is first.
    pub changes: Vec<HistoryChange>,
    /// The page at the failing step, before the change and after it.
    pub before: Still,
    pub after: Still,
    /// How the proof fails after the change.
    pub message: String,
    /// The fewest hunks found without which the proof passes.
    pub hunks: Vec<FileDiff>,
    pub revert: RevertOutcome,
    pub trials: Vec<BisectTrial>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HistoryChange {
    pub source: ChangeSource,
    /// A commit's subject, or the start of a turn's prompt.
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChangeSource {
    Commit {
        hash: String,
        author: String,
    },
    Turn {
        session: SessionId,
        chat: String,
        /// The commit that holds the turn's work, once one does.
        commit: Option<String>,
    },
    /// Edits that are in no commit, and that no turn explains.
    Uncommitted,
}

/// What taking the hunks out of the present files does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RevertOutcome {
    Passes,
    DoesNotPass,
    /// Later edits changed the same lines, or the hunks cannot be written back.
    Conflicts,
}

/// One replay of a bisect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BisectTrial {
    pub version: String,
    /// None while it runs. A version that ends as "could not run" is skipped.
    pub ending: Option<ProofEnding>,
    /// Why it was skipped.
    pub reason: Option<String>,
}

parameters! {
    pub struct TraceProof {
        pub project: PathBuf,
        pub name: String,
        /// Each is a file and a line, as in `src/cart.ts:12`.
        pub logpoints: Vec<String>,
    }

    /// Traces steps that are in no file, such as those that led to a pick.
    pub struct TraceSteps {
        pub project: PathBuf,
        pub proof: Proof,
        pub logpoints: Vec<String>,
    }

    /// A project has one bisect at a time.
    pub struct BisectProof {
        pub project: PathBuf,
        pub name: String,
    }

    /// Returns when the project's bisect has ended and its worktree is gone.
    pub struct StopBisect {
        pub project: PathBuf,
    }

    /// Replays the code on which a proof failed, and the present code, on the same data.
    pub struct ConfirmFix {
        pub project: PathBuf,
        pub name: String,
    }

    /// Takes the hunks that the last bisect of this proof found out of the project's files.
    pub struct RevertHunks {
        pub project: PathBuf,
        pub name: String,
    }
}
