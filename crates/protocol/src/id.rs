use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
        pub struct $name(String);

        impl $name {
            pub fn new(text: impl Into<String>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

text_id!(SessionId);
text_id!(
    /// Names a tool call. Unique within a session, whatever the provider sent.
    CallId
);
text_id!(
    /// Names something that waits for the user's answer.
    AskId
);
text_id!(
    /// The hash of a stored file's bytes.
    BlobId
);
text_id!(JobId);
text_id!(BoardId);
text_id!(ColumnId);
text_id!(LaneId);
text_id!(
    /// Unique over all projects. People see the card's number instead.
    CardId
);
text_id!(TabId);
text_id!(TerminalId);

/// An event's place in its session, from 1.
pub type Seq = u64;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

macro_rules! generated_ids {
    ($($name:ident $prefix:literal,)*) => {$(
        impl $name {
            pub fn generate() -> Self {
                Self(random_id($prefix))
            }
        }
    )*};
}

generated_ids! {
    SessionId "ses",
    CallId "call",
    AskId "ask",
    BoardId "board",
    ColumnId "column",
    LaneId "lane",
    CardId "card",
    TerminalId "terminal",
}

/// Short enough to type, and to pass the providers' limits on the length of a call's id.
fn random_id(prefix: &str) -> String {
    let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
    format!("{prefix}_{:016x}", high ^ low)
}
