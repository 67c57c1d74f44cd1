use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FileDiff, Image, JobId, Todo};

/// A tool call in plain words: "Reading" or "Read", then "src/cart.ts".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub doing: String,
    pub done: String,
    pub subject: String,
}

impl Label {
    pub fn new(doing: &str, done: &str, subject: impl Into<String>) -> Self {
        Self { doing: doing.to_owned(), done: done.to_owned(), subject: subject.into() }
    }
}

/// A few words at the end of a call's line: "1 console error", "exit 1".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub text: String,
    pub tone: Tone,
}

impl Note {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { text: text.into(), tone }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Plain,
    Good,
    Bad,
}

/// How the UI shows a call's detail. A call with no view shows the text that the model got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum View {
    Diff {
        files: Vec<FileDiff>,
    },
    /// The output is the call's text, or its live output while it runs.
    Terminal {
        command: String,
        job: Option<JobId>,
    },
    /// A picture above the call's text: an image that was read, or the page after a step.
    Image {
        image: Image,
    },
    /// Code that will run, such as an expression in the page.
    Code {
        language: String,
        code: String,
    },
    Todos {
        todos: Vec<Todo>,
    },
    Proofs {
        reports: Vec<crate::ProofReport>,
    },
    Trace {
        trace: Box<crate::Trace>,
    },
}
