//! What each preset decides where no rule matches.

use porthole_protocol::{Action, Preset};

use crate::ToolRisk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    InternalTool,
    Reading,
    ReadOnlyCommand,
    Editing,
    LocalBrowsing,
    SandboxedCommand,
    TempFolder,
    ListedHost,
    NewHost,
    LocalPort,
    NetworkCommand,
    UnconfinedCommand,
    DestructiveCommand,
    UnclearCommand,
    OtherOrigin,
    ExternalTool,
    RunningCard,
    OutsideProject,
    EnvFile,
    Secrets,
    Desktop,
    Repeating,
}

impl From<ToolRisk> for Risk {
    fn from(risk: ToolRisk) -> Self {
        match risk {
            ToolRisk::Internal => Self::InternalTool,
            ToolRisk::Reading => Self::Reading,
            ToolRisk::External => Self::ExternalTool,
            ToolRisk::Desktop => Self::Desktop,
        }
    }
}

impl Risk {
    pub fn under(self, preset: Preset) -> Action {
        match self.allowed_from() {
            Some(strictest) if preset >= strictest => Action::Allow,
            _ => Action::Ask,
        }
    }

    /// The strictest preset that allows this risk without asking.
    fn allowed_from(self) -> Option<Preset> {
        match self {
            Self::InternalTool => Some(Preset::Ask),
            Self::Reading | Self::ReadOnlyCommand => Some(Preset::AutoRead),
            Self::Editing
            | Self::LocalBrowsing
            | Self::SandboxedCommand
            | Self::TempFolder
            | Self::ListedHost => Some(Preset::AutoEdit),
            Self::NetworkCommand
            | Self::NewHost
            | Self::LocalPort
            | Self::UnconfinedCommand
            | Self::DestructiveCommand
            | Self::UnclearCommand
            | Self::OtherOrigin
            | Self::ExternalTool
            | Self::RunningCard
            | Self::OutsideProject
            | Self::Secrets
            | Self::EnvFile => Some(Preset::AutoAll),
            Self::Desktop | Self::Repeating => None,
        }
    }

    pub fn reason(self, preset: Preset) -> String {
        let verb = if self.under(preset) == Action::Allow { "allows" } else { "asks about" };
        format!("The {} preset {verb} {}.", preset.name(), self.description())
    }

    fn description(self) -> &'static str {
        match self {
            Self::InternalTool => "tools that touch only Porthole's own notes",
            Self::Reading => "reading",
            Self::ReadOnlyCommand => "read-only commands",
            Self::Editing => "edits",
            Self::LocalBrowsing => "the browser on this computer's own pages",
            Self::SandboxedCommand => "commands in the sandbox",
            Self::TempFolder => "a command's files in the temp folder",
            Self::ListedHost => "hosts that the project's own settings name",
            Self::NewHost => "hosts that the project's own settings do not name",
            Self::LocalPort => "ports of other programs on this computer",
            Self::NetworkCommand => "commands that get the whole network",
            Self::UnconfinedCommand => "commands where there is no sandbox",
            Self::DestructiveCommand => "commands that delete folders or discard work",
            Self::UnclearCommand => "commands that cannot be judged part by part",
            Self::OtherOrigin => "sites that are not on this computer",
            Self::ExternalTool => "tools that reach beyond the project",
            Self::RunningCard => "setting a card's agent to work",
            Self::OutsideProject => "paths outside the project",
            Self::EnvFile => ".env files, which often hold secrets",
            Self::Secrets => "giving a command the secrets of the .env files",
            Self::Desktop => "seeing and controlling the desktop",
            Self::Repeating => "a call that keeps being repeated with the same result",
        }
    }
}
