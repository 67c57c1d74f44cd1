//! What the panel shows around the page.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{PageRect, TabId};

/// All that the panel shows around the page's pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BrowserState {
    pub status: BrowserStatus,
    pub tabs: Vec<Tab>,
    pub active: Option<TabId>,
    pub control: Control,
    pub viewport: Viewport,
    pub emulation: Emulation,
    pub mocks: Vec<MockInfo>,
    /// What the active tab waits for, and its pixels do not show.
    pub prompt: Option<PagePrompt>,
    /// The newest last.
    pub downloads: Vec<Download>,
    /// Another Porthole holds the usual profile, so sign-ins made here are not kept.
    pub temporary_profile: bool,
    /// The tabs are in a window of their own, until the person closes it or brings them back.
    pub real_window: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BrowserStatus {
    #[default]
    Closed,
    Starting,
    Running,
    Failed {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Tab {
    pub id: TabId,
    pub url: String,
    pub title: String,
    pub loading: bool,
    pub can_go_back: bool,
    pub can_go_forward: bool,
    /// Why the page is not there (a closed port, a bad certificate, a crash), and what to do.
    pub error: Option<String>,
}

/// A card's own tabs, cookies and storage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BrowserContextInfo {
    pub id: String,
    pub title: String,
}

/// Who is driving. The person's input reaches the page in every case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Control {
    /// Either may act.
    #[default]
    Shared,
    /// The agent is in the middle of an action, such as `Clicking button "Pay"`.
    Agent { doing: String },
    /// The agent waits for `hand_back`. It has a `reason` where the agent asked.
    Person { reason: Option<String>, agent_waiting: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Device pixels for each CSS pixel.
    pub scale: f64,
    /// Pages get a mobile device's layout, touch input and user agent.
    pub mobile: bool,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 800, scale: 1.0, mobile: false }
    }
}

/// The conditions that all tabs of a context are under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Emulation {
    pub network: NetworkCondition,
    /// With none, pages get the system's.
    pub scheme: Option<ColorScheme>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NetworkCondition {
    #[default]
    Online,
    Slow,
    Offline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ColorScheme {
    Light,
    Dark,
}

/// A response that the agent has put in the place of a server's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MockInfo {
    pub id: u64,
    /// Such as `POST /api/cart → 500`.
    pub summary: String,
}

/// Something that a browser draws outside the page, so that the panel has to draw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum PagePrompt {
    /// Answered by `answer_dialog`.
    Dialog { kind: DialogKind, message: String, default_value: String },
    /// The list of a native `<select>` that lies at `rect`. Answered by `answer_select`.
    Select { rect: PageRect, options: Vec<SelectOption> },
    /// What the `<datalist>` of the field at `rect` offers. Answered by `answer_suggestion`.
    Suggestions { rect: PageRect, values: Vec<String> },
    /// Answered by `answer_files`.
    Files { multiple: bool },
    /// A server asks for HTTP authentication. Answered by `answer_sign_in`.
    SignIn { origin: String, was_refused: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SelectOption {
    pub label: String,
    /// The label of its `<optgroup>`.
    pub group: Option<String>,
    pub selected: bool,
    pub disabled: bool,
    pub hidden: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Download {
    pub id: String,
    pub name: String,
    /// Where it lies once it is done.
    pub path: Option<PathBuf>,
    pub status: DownloadStatus,
    pub received_bytes: u64,
    /// Zero where the server did not say.
    pub total_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DownloadStatus {
    Running,
    Done,
    Failed,
}
