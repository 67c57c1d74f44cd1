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
    /// The agent is in the middle of an action, such as "Clicking".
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
    /// Lay pages out as a phone does.
    pub mobile: bool,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 800, scale: 1.0, mobile: false }
    }
}

/// Something that a browser draws outside the page, so that the panel has to draw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum PagePrompt {
    /// Answered by `answer_dialog`.
    Dialog { kind: DialogKind, message: String, default_value: String },
    /// The list of a native `<select>` that lies at `rect`. Answered by `answer_select`.
    Select { rect: PageRect, options: Vec<SelectOption> },
    /// Answered by `answer_files`.
    Files { multiple: bool },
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
