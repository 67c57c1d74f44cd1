//! Claude Code's hooks: commands that run at fixed points of a turn.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandHook {
    pub event: HookEvent,
    /// A regular expression for the whole of a tool's name in Claude Code.
    pub matcher: String,
    /// Its `if`: a tool's name in Claude Code, and a wildcard for the call's command or file.
    pub condition: Option<(String, String)>,
    pub command: String,
    /// The scripts that the command names, in the home or in a `.claude` folder.
    pub scripts: Vec<std::path::PathBuf>,
    pub timeout: std::time::Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    Stop,
}

impl HookEvent {
    pub const ALL: [Self; 5] = [
        Self::SessionStart,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::Stop,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::UserPromptSubmit => "UserPromptSubmit",
            Self::PreToolUse => "PreToolUse",
            Self::PostToolUse => "PostToolUse",
            Self::Stop => "Stop",
        }
    }
}
