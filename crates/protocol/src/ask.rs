use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AskId, CardId, Label, Pick, Remembered, SessionId, View};

/// Something that the agent cannot go on without.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Ask {
    Approval {
        approval: Box<Approval>,
    },
    Questions {
        questions: Vec<Question>,
    },
    /// Point at something in the browser panel.
    Pick {
        reason: String,
    },
    /// Do something in the browser panel, such as signing in.
    TakeOver {
        reason: String,
    },
    /// Run a command that needs input in the terminal, outside the sandbox.
    Terminal {
        command: String,
        reason: String,
        /// None for the workspace's root.
        folder: Option<String>,
    },
    /// Accept a plan, perhaps with changes.
    Plan {
        path: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// Such as "Run this command?"
    pub question: String,
    pub label: Label,
    /// Exactly what will happen.
    pub preview: Option<View>,
    /// Why the call needs approval.
    pub reason: String,
    /// What "Always" would save. Empty where the answer is never remembered.
    pub always: Vec<Remembered>,
    /// How a command would be confined.
    pub confinement: Option<Confinement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Confinement {
    Sandboxed,
    SandboxedWithNetwork,
    Unsandboxed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Question {
    pub question: String,
    #[serde(default)]
    pub options: Vec<QuestionOption>,
    /// Allow several options at once.
    #[serde(default)]
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct QuestionOption {
    pub label: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Answer {
    /// Allows an approval once, or hands the browser back.
    Allow,
    Always,
    /// Refuses or dismisses any ask. The reason goes to the model.
    Refuse {
        reason: Option<String>,
    },
    /// For each question, the options chosen or the words typed.
    Choices {
        choices: Vec<Vec<String>>,
    },
    Picks {
        picks: Vec<Pick>,
    },
    /// Accepts a plan as it now reads.
    Plan {
        text: String,
        /// The plan's steps go to the board, and not to this session.
        as_cards: bool,
    },
}

/// An open ask, as the inbox lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InboxItem {
    pub id: AskId,
    pub ask: Ask,
    /// None for what a service, a job or a gate asks, which belongs to no tool call.
    pub session: Option<SessionId>,
    /// For such an ask, the card that it comes from.
    pub card: Option<CardId>,
    pub title: String,
    pub project: PathBuf,
}

impl Approval {
    /// Whether the ask confirms a project's services, so that any approval saves what "Always"
    /// would.
    pub fn is_always_kept(&self) -> bool {
        let keys = [crate::SERVICE_KEY, crate::SETUP_KEY];
        !self.always.is_empty() && self.always.iter().all(|it| keys.contains(&it.key.as_str()))
    }
}

impl Ask {
    /// One line for a notification or a terminal.
    pub fn summary(&self) -> String {
        match self {
            Self::Approval { approval } => {
                format!("{} {}", approval.question, approval.label.subject)
            }
            Self::Questions { questions } => {
                let texts: Vec<&str> = questions.iter().map(|q| q.question.as_str()).collect();
                texts.join(" ")
            }
            Self::Pick { reason } | Self::TakeOver { reason } => reason.clone(),
            Self::Terminal { command, .. } => format!("Run this in your terminal? {command}"),
            Self::Plan { path, .. } => format!("Accept the plan in {path}?"),
        }
    }

    /// What "Always" would save.
    pub fn always(&self) -> &[Remembered] {
        match self {
            Self::Approval { approval } => &approval.always,
            _ => &[],
        }
    }

    pub fn accepts(&self, answer: &Answer) -> bool {
        match (self, answer) {
            (_, Answer::Refuse { .. }) => true,
            (Self::Approval { .. } | Self::TakeOver { .. }, Answer::Allow) => true,
            (Self::Terminal { .. }, Answer::Allow) => true,
            (Self::Approval { approval }, Answer::Always) => !approval.always.is_empty(),
            (Self::Questions { questions }, Answer::Choices { choices }) => {
                questions.len() == choices.len()
            }
            (Self::Pick { .. }, Answer::Picks { picks }) => !picks.is_empty(),
            (Self::Plan { .. }, Answer::Plan { text, .. }) => !text.trim().is_empty(),
            _ => false,
        }
    }
}
