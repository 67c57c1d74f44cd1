use std::fmt;

use porthole_protocol::{ErrorCode, Failure};
use porthole_tool::ToolError;

#[derive(Debug, thiserror::Error)]
pub enum DesktopError {
    #[error("There is no display. Start Porthole on a desktop, or use the browser for web pages.")]
    NoDisplay,
    #[error(
        "The Wayland display does not answer ({0}). Check that WAYLAND_DISPLAY names a running \
         desktop."
    )]
    NoCompositor(String),
    #[error(
        "This Wayland desktop has no {0} portal. Install xdg-desktop-portal with a back end that \
         has one, as GNOME's and KDE's do, or use the browser for web pages."
    )]
    NoPortal(Portal),
    #[error("The desktop did not allow it. {}", .0.how_to_allow())]
    PortalRefused(Portal),
    #[error("Nobody answered the desktop's {0} dialog. Ask the user to allow it, and try again.")]
    PortalUnanswered(Portal),
    #[error(
        "The desktop's {0} portal failed ({1}). Check that xdg-desktop-portal, its back end and \
         PipeWire are running."
    )]
    PortalFailed(Portal, String),
    #[error("Wayland gives no picture of one window. Take its monitor, and then a region of that.")]
    WaylandWindow,
    #[error("Wayland does not tell where the pointer is. Give the x and y where the drag starts.")]
    UnknownPointer,
    #[error(
        "The user did not share this monitor, so the mouse cannot go there. At the next action \
         the desktop asks them again."
    )]
    MonitorNotShared,
    #[error(
        "{0:?} is not on the user's keyboard layout, and Wayland types nothing else, so nothing \
         was typed. Leave it out, or put the text in a file."
    )]
    NotOnKeyboard(char),
    #[error(
        "Nothing was done, since the user could not stop it: this desktop does not report the \
         mouse's movements, and no stop key is bound. The user has to give Porthole's shortcut a \
         key in the desktop's settings, and start Porthole again."
    )]
    NoWayToStop,
    #[error("On macOS only Porthole's window can use the mouse and keyboard. Run this task there.")]
    NeedsWindow,
    #[error(
        "The system does not let Porthole use the mouse and keyboard. Allow it in System \
         Settings, under Privacy & Security, Accessibility."
    )]
    NoPermission,
    #[error(
        "The screen cannot be captured ({0}). Check that the display is running. On macOS, allow \
         Porthole under Privacy & Security, Screen Recording."
    )]
    Capture(String),
    #[error("The mouse and keyboard cannot be used ({0}). Check that the display is running.")]
    Input(String),
    #[error("There is no monitor {wanted}. Choose one from 1 to {count}.")]
    NoSuchMonitor { wanted: usize, count: usize },
    #[error("No window matches {wanted:?}. These are open: {open}.")]
    NoSuchWindow { wanted: String, open: String },
    #[error("Take a screenshot first: x and y are pixels of the last one.")]
    NoScreenshot,
    #[error(
        "({x}, {y}) is off the last screenshot, which is {width}×{height}. Give a point within it."
    )]
    OffScreen { x: f64, y: f64, width: u32, height: u32 },
    #[error("{0:?} is no key. Write keys like Enter, Tab, Escape, F5, PageDown or Ctrl+Shift+T.")]
    UnknownKey(String),
    #[error(
        "The stop key {key} cannot be used ({cause}), so nothing was done. The user has to set \
         another under computer.stop_key in the config."
    )]
    StopKey { key: String, cause: String },
    #[error("Another agent has the mouse. Wait, and try again.")]
    Taken,
    #[error("The user is using the mouse, so nothing was done. Ask them to let go of it.")]
    InUse,
    #[error("The user took the mouse back. The action may be half done.")]
    TakenBack,
    #[error("The turn was stopped. The action may be half done.")]
    Cancelled,
}

/// A service through which a Wayland desktop lends its screen or its input.
#[derive(Clone, Copy, Debug)]
pub enum Portal {
    Screenshot,
    RemoteDesktop,
    GlobalShortcuts,
}

impl Portal {
    fn how_to_allow(self) -> &'static str {
        match self {
            Self::Screenshot => {
                "The user has to allow screenshots when it asks. GNOME asks only while Porthole \
                 has the focus, and keeps a refusal in Settings, under Apps."
            }
            Self::RemoteDesktop => {
                "The user has to allow remote interaction, and share a monitor, when it asks."
            }
            Self::GlobalShortcuts => "The user has to accept the stop key when it asks.",
        }
    }
}

impl fmt::Display for Portal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl From<enigo::InputError> for DesktopError {
    fn from(error: enigo::InputError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<enigo::NewConError> for DesktopError {
    fn from(error: enigo::NewConError) -> Self {
        match error {
            enigo::NewConError::NoPermission => Self::NoPermission,
            other => Self::Input(other.to_string()),
        }
    }
}

impl From<DesktopError> for ToolError {
    fn from(error: DesktopError) -> Self {
        Self::failed(error)
    }
}

impl From<DesktopError> for Failure {
    fn from(error: DesktopError) -> Self {
        Self::new(ErrorCode::Desktop, error)
    }
}
