//! A project's feed, where agents post and the user replies.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{Millis, SessionId};

/// Ids count from 1 over all projects.
pub type PostId = i64;

/// A post is stored as JSON, so this changes only in ways that keep old posts readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub id: PostId,
    pub project: PathBuf,
    pub channel: String,
    /// None for a plain message.
    pub kind: Option<InsightKind>,
    /// None for the user.
    pub author: Option<PostAuthor>,
    pub text: String,
    pub reply_to: Option<PostId>,
    /// A blocker that the user has neither answered nor dismissed. It is in the inbox.
    pub open: bool,
    pub at: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PostAuthor {
    pub agent: String,
    pub session: SessionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum InsightKind {
    Blocker,
    Decision,
    FollowUp,
    Progress,
}

impl InsightKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocker => "blocker",
            Self::Decision => "decision",
            Self::FollowUp => "follow-up",
            Self::Progress => "progress",
        }
    }
}

parameters! {
    pub struct SendPost {
        pub project: PathBuf,
        pub channel: String,
        pub text: String,
    }

    /// A reply to an agent also goes to its session, as a prompt.
    pub struct ReplyToPost {
        pub post: PostId,
        pub text: String,
    }

    /// Takes a blocker out of the inbox.
    pub struct DismissBlocker {
        pub post: PostId,
    }
}
