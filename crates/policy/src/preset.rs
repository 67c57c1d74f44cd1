//! What each preset says where no rule speaks.

use porthole_protocol::{Action, Preset};

/// Keys of tools that touch only Porthole's own notes, or whose calls, writes and commands are
/// judged one by one.
const NOTE_KEYS: &[&str] = &[
    "agent",
    "batch",
    "channel",
    "escalate",
    "insight",
    "job",
    "kanban",
    "loop",
    "model_swap",
    "plan",
    "proof",
    "plugin_recommend",
    "pull_conventions",
    "question",
    "recall",
    "reviewer",
    "routine",
    "script",
    "skill",
    "task",
    "tfcode_config",
    "think",
    "todoread",
    "todowrite",
    "tool_search",
    "voice_update",
    "worktree",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Notes,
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
    OutsideTool,
    RunningCard,
    OutsideProject,
    EnvFile,
    Secrets,
    Desktop,
    Repeating,
}

impl Risk {
    /// For an access that has only a name.
    pub fn of_key(key: &str) -> Self {
        match key {
            "screenshot" | "computer" => Self::Desktop,
            "doom_loop" => Self::Repeating,
            "browser" => Self::LocalBrowsing,
            "read" | "grep" | "glob" | "list" | "lsp" | "git_context" => Self::Reading,
            "external_directory" => Self::OutsideProject,
            _ if NOTE_KEYS.contains(&key) => Self::Notes,
            _ => Self::OutsideTool,
        }
    }

    pub fn under(self, preset: Preset) -> Action {
        match self.allowed_from() {
            Some(strictest) if preset >= strictest => Action::Allow,
            _ => Action::Ask,
        }
    }

    /// The strictest preset that allows it unasked.
    fn allowed_from(self) -> Option<Preset> {
        match self {
            Self::Notes => Some(Preset::Ask),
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
            | Self::OutsideTool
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
            Self::Notes => "tools that touch only Porthole's own notes",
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
            Self::OutsideTool => "tools that reach beyond the project",
            Self::RunningCard => "setting a card's agent to work",
            Self::OutsideProject => "paths outside the project",
            Self::EnvFile => ".env files, which often hold secrets",
            Self::Secrets => "giving a command the secrets of the .env files",
            Self::Desktop => "seeing and controlling the desktop",
            Self::Repeating => "a call that keeps being repeated with the same result",
        }
    }
}
