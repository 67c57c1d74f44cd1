use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConsoleEntry, Effect, Image, Pick};

/// What the user sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Attachment {
    /// A file as it was when the prompt was sent.
    File {
        path: String,
        text: String,
        /// Tells that the model has seen the file, where `text` is all of it.
        #[ts(optional = nullable)]
        effect: Option<Effect>,
    },
    Excerpt {
        excerpt: crate::Excerpt,
    },
    Document {
        document: crate::AttachedDocument,
    },
    Image {
        image: Image,
    },
    Pick {
        pick: Box<Pick>,
    },
    /// What a `/command` or an `@subagent` in the text stands for.
    Instruction {
        name: String,
        text: String,
        /// The command chose the model or the agent, for its own turn only.
        #[serde(default, rename = "setsChoices", skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        sets_choices: bool,
    },
    /// What a hook added to the prompt.
    HookContext {
        command: String,
        text: String,
        /// The hook itself failed, and the text says how.
        failed: bool,
    },
    Console {
        entry: ConsoleEntry,
    },
    /// What the user selected in their terminal.
    Terminal {
        text: String,
    },
    /// Text that someone else wrote, such as a check's log or a reviewer's comment.
    Quote {
        source: String,
        text: String,
    },
    /// The proof joins the gate of the chat or the card.
    Proof {
        report: Box<crate::ProofReport>,
    },
    /// The prompt starts this loop, or leaves it.
    Loop {
        run: crate::LoopRun,
    },
}

impl Prompt {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), attachments: Vec::new() }
    }
}
