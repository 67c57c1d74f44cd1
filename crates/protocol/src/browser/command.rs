//! What the person does in the panel.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Emulation, PickCommand, TabId, Viewport};

/// What the person does in the panel. Input goes to the active tab, in the order that the commands
/// arrive: send the next when the last was answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum BrowserCommand {
    /// Takes what people type in an address bar, such as `localhost:5173`. It starts the browser
    /// where that is needed, and does not wait for the page.
    Open {
        url: String,
    },
    Back,
    Forward,
    Reload,
    Stop,
    NewTab {
        url: Option<String>,
    },
    SwitchTab {
        tab: TabId,
    },
    CloseTab {
        tab: TabId,
    },
    Mouse {
        mouse: MouseInput,
    },
    Wheel {
        x: f64,
        y: f64,
        delta_x: f64,
        delta_y: f64,
        modifiers: Modifiers,
    },
    Key {
        key: KeyInput,
    },
    /// A paste, or the text that an input method committed.
    InsertText {
        text: String,
    },
    /// The text that an input method is composing. An empty one cancels it.
    Compose {
        text: String,
    },
    /// Gives a `copied` update.
    Copy {
        cut: bool,
    },
    /// Holds for all tabs, and does not start the browser.
    Resize {
        viewport: Viewport,
    },
    /// Holds for all tabs, and does not start the browser.
    Emulate {
        emulation: Emulation,
    },
    EndMock {
        id: u64,
    },
    TakeOver,
    /// Also answers the agent's request for a take-over.
    HandBack,
    AnswerDialog {
        accept: bool,
        value: Option<String>,
    },
    /// An index into the prompt's options, or none to dismiss it.
    AnswerSelect {
        index: Option<u32>,
    },
    /// An index into the prompt's values, or none to dismiss it.
    AnswerSuggestion {
        index: Option<u32>,
    },
    /// No login dismisses it.
    AnswerSignIn {
        login: Option<HttpLogin>,
    },
    /// No files dismiss it.
    AnswerFiles {
        files: Vec<ChosenFile>,
    },
    /// Moves the tabs to a window of their own, or back into the panel.
    RealWindow {
        open: bool,
    },
    /// Puts a card's context in the panel, or with none the shared one. All other commands, the
    /// updates and the frames are then that context's.
    Show {
        context: Option<String>,
    },
    /// Gives a `request_detail` update.
    RequestDetail {
        tab: TabId,
        id: u64,
    },
    Pick {
        command: PickCommand,
    },
}

/// The fields of a DOM `MouseEvent`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MouseInput {
    pub action: MouseAction,
    pub x: f64,
    pub y: f64,
    /// 0 is the left one, 1 the middle, 2 the right.
    pub button: u8,
    /// The bits of those that are held.
    pub buttons: u8,
    /// 2 in a double click.
    pub clicks: u8,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MouseAction {
    Move,
    Down,
    Up,
}

/// The fields of a DOM `KeyboardEvent`. A key that stands for a character also types it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct KeyInput {
    pub down: bool,
    pub key: String,
    pub code: String,
    pub repeat: bool,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Modifiers {
    pub alt: bool,
    pub ctrl: bool,
    pub meta: bool,
    pub shift: bool,
}

/// A web view knows a chosen file's content and not its path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChosenFile {
    pub name: String,
    pub base64: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct HttpLogin {
    pub username: String,
    pub password: String,
}

/// The password must reach no log.
impl std::fmt::Debug for HttpLogin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpLogin").field("username", &self.username).finish_non_exhaustive()
    }
}
