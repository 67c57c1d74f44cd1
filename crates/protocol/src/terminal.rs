//! The person's own terminals. Their input and output are bytes, and travel in base64.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{SessionId, TerminalId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TerminalTab {
    pub id: TerminalId,
    /// The chat whose worktree it is in. None in the project's own workspace.
    pub session: Option<SessionId>,
    /// Its card, worktree or machine. None in the project's folder on this machine.
    pub place: Option<String>,
    pub status: ShellStatus,
    /// The command that an agent handed over, which runs in place of a shell.
    pub handed_over: Option<String>,
    pub state: TerminalState,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ShellStatus {
    /// The shell's name, such as "zsh".
    pub shell: String,
    /// The program that runs in the foreground. None at the shell's prompt.
    pub program: Option<String>,
    /// The current folder, where the system tells it.
    pub folder: Option<PathBuf>,
    /// The shell is in its worktree's network namespace, and not in the machine's.
    pub has_private_network: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalState {
    Running,
    Exited {
        code: i32,
    },
    /// The connection to its machine was lost.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

impl Default for TerminalSize {
    fn default() -> Self {
        Self { columns: 80, rows: 24 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TerminalOutput {
    pub base64: String,
    /// How many bytes the terminal has printed up to the end of these.
    pub end: u64,
    /// Set where the viewer has to clear its screen first, and draw at this size.
    pub restart: Option<TerminalSize>,
    /// A viewer has had these bytes before, so the queries in them have been answered.
    pub is_replay: bool,
}

parameters! {
    /// Opens a shell in the session's workspace, or else in the project's.
    pub struct OpenTerminal {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub size: Option<TerminalSize>,
        /// The first of these that is a running shell in that workspace is given instead.
        pub reuse: Vec<TerminalId>,
        /// Stays out of a worktree's network, where `sudo` does not work.
        pub machine_network: bool,
    }

    pub struct WriteToTerminal {
        pub id: TerminalId,
        pub base64: String,
    }

    pub struct ResizeTerminal {
        pub id: TerminalId,
        pub size: TerminalSize,
    }

    /// Says that a viewer has drawn the output up to `end`, which lets more come.
    pub struct AcknowledgeOutput {
        pub id: TerminalId,
        pub viewer: String,
        pub end: u64,
    }

    pub struct CloseTerminal {
        pub id: TerminalId,
    }

    /// Gives the text without the secrets of the terminal's workspace.
    pub struct MaskTerminalText {
        pub id: TerminalId,
        pub text: String,
    }

    /// Gives for each path the file that it names, from the current folder or else from the root.
    pub struct FindTerminalFiles {
        pub id: TerminalId,
        pub paths: Vec<String>,
    }

    /// Opens a page of the terminal's localhost in the browser panel.
    pub struct OpenTerminalUrl {
        pub id: TerminalId,
        pub url: String,
    }
}
