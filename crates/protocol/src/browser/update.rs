//! What the panel is sent.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BrowserContextInfo, BrowserState, Millis, PageRect, PickUpdate, SourcePlace, TabId};

/// A subscription begins with `state`, then `cleared` and the kept entries for each tab, then
/// `contexts`. It begins again in that way when the contexts change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum BrowserUpdate {
    State {
        state: BrowserState,
    },
    /// The cards that have a context, and which of them the panel shows.
    Contexts {
        contexts: Vec<BrowserContextInfo>,
        shown: Option<String>,
    },
    /// The tab has a new document: its console and its requests start afresh.
    Cleared {
        tab: TabId,
    },
    /// An entry replaces an earlier one with its id.
    Console {
        tab: TabId,
        entries: Vec<ConsoleEntry>,
    },
    /// An entry replaces an earlier one with its id.
    Network {
        tab: TabId,
        entries: Vec<NetworkEntry>,
    },
    RequestDetail {
        tab: TabId,
        detail: RequestDetail,
    },
    /// What the agent is about to act on.
    Highlight {
        tab: TabId,
        rect: PageRect,
        label: String,
    },
    /// The CSS cursor under the person's mouse, as a keyword.
    Cursor {
        cursor: String,
    },
    /// The page's selection, for the clipboard.
    Copied {
        text: String,
    },
    Pick {
        update: PickUpdate,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConsoleEntry {
    pub id: u64,
    pub level: ConsoleLevel,
    pub text: String,
    /// How often it came in a row.
    pub count: u32,
    /// Where it came from in the code that was served, the innermost call first.
    pub stack: Vec<StackFrame>,
    /// The same place in the project, where that was looked up.
    pub source: Option<SourcePlace>,
    pub at: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConsoleLevel {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NetworkEntry {
    pub id: u64,
    pub method: String,
    pub url: String,
    /// Such as `document`, `script` or `fetch`.
    pub kind: String,
    pub status: Option<u16>,
    /// Why it did not complete, such as `net::ERR_CONNECTION_REFUSED`.
    pub failure: Option<String>,
    /// Absent while it is under way.
    pub duration_ms: Option<u64>,
    pub bytes: u64,
    /// The response is a mock of the agent's, and no server saw the request.
    pub mocked: bool,
}

/// Cookies, authorisation and passwords are hidden in it, and its bodies are bounded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RequestDetail {
    pub entry: NetworkEntry,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<String>,
    pub response_headers: Vec<(String, String)>,
    /// For a WebSocket or an event stream, its newest messages.
    pub response_body: Option<String>,
}

/// Describes one picture of the page. On the wire a frame is this header's length (four bytes,
/// big-endian), the header as JSON, and then the JPEG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameHeader {
    /// Grows with each frame. Ask for the next one with it.
    pub number: u64,
    /// The page's viewport in CSS pixels, by which clicks are mapped.
    pub width: f64,
    pub height: f64,
}
