//! The agents that need no config, and what each needs in the sandbox.

pub(crate) struct KnownAgent {
    pub name: &'static str,
    pub title: &'static str,
    pub command: &'static [&'static str],
    /// The npm package that has the program of `command`.
    pub package: &'static str,
    /// The agent's own program, where `command` is only an adapter for it.
    pub adapted: Option<&'static str>,
    /// The command with which the user signs in.
    pub sign_in: &'static str,
    /// Its provider's hosts.
    pub hosts: &'static str,
    /// Where it looks for updates when it starts, with no variable to switch that off.
    pub update_hosts: &'static str,
    pub folders: &'static [KnownFolder],
    /// Files in the home folder that it only reads.
    pub files: &'static [&'static str],
    /// These mostly switch off updates and telemetry, whose hosts the user would be asked about.
    pub variables: &'static [(&'static str, &'static str)],
}

pub(crate) struct KnownFolder {
    /// The variable that moves the folder, and the folder's path below its value.
    pub moved_by: (&'static str, &'static str),
    pub in_home: &'static str,
    pub settings: &'static str,
    pub sign_ins: &'static str,
}

/// Every settings folder may hold instructions, and the scripts that its hooks run.
pub(crate) const USUAL_SETTINGS: &str =
    "*.md *.sh *.py *.js *.mjs *.ts agents commands hooks rules scripts skills";

const fn state(moved_by: (&'static str, &'static str), in_home: &'static str) -> KnownFolder {
    KnownFolder { moved_by, in_home, settings: "", sign_ins: "" }
}

pub(crate) const KNOWN_AGENTS: &[KnownAgent] = &[
    KnownAgent {
        name: "claude",
        title: "Claude Code",
        command: &["claude-agent-acp"],
        package: "@agentclientprotocol/claude-agent-acp",
        adapted: Some("claude"),
        sign_in: "claude",
        hosts: "api.anthropic.com claude.ai console.anthropic.com platform.claude.com \
            mcp-proxy.anthropic.com",
        update_hosts: "",
        folders: &[KnownFolder {
            moved_by: ("CLAUDE_CONFIG_DIR", ""),
            in_home: ".claude",
            settings: ".claude.json settings.json output-styles plugins",
            sign_ins: ".credentials.json",
        }],
        files: &[".claude.json"],
        variables: &[("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")],
    },
    KnownAgent {
        name: "codex",
        title: "Codex",
        command: &["codex-acp"],
        package: "@agentclientprotocol/codex-acp",
        adapted: Some("codex"),
        sign_in: "codex login",
        hosts: "api.openai.com auth.openai.com chatgpt.com ab.chatgpt.com",
        update_hosts: "github.com api.github.com",
        folders: &[KnownFolder {
            moved_by: ("CODEX_HOME", ""),
            in_home: ".codex",
            settings: "*.toml hooks.json prompts",
            sign_ins: "auth.json",
        }],
        files: &[],
        variables: &[],
    },
    KnownAgent {
        name: "gemini",
        title: "Gemini CLI",
        command: &["gemini", "--acp"],
        package: "@google/gemini-cli",
        adapted: None,
        sign_in: "gemini",
        hosts: "generativelanguage.googleapis.com cloudcode-pa.googleapis.com \
            aiplatform.googleapis.com oauth2.googleapis.com www.googleapis.com",
        update_hosts: "",
        folders: &[KnownFolder {
            moved_by: ("GEMINI_CLI_HOME", ".gemini"),
            in_home: ".gemini",
            settings: ".env settings.json trustedFolders.json extensions policies",
            sign_ins: "oauth_creds.json google_accounts.json",
        }],
        files: &[],
        variables: &[],
    },
    KnownAgent {
        name: "opencode",
        title: "opencode",
        command: &["opencode", "acp"],
        package: "opencode-ai",
        adapted: None,
        sign_in: "opencode auth login",
        hosts: "opencode.ai models.opencode.ai models.dev registry.npmjs.org api.anthropic.com \
            api.openai.com auth.openai.com chatgpt.com openrouter.ai api.githubcopilot.com \
            generativelanguage.googleapis.com",
        update_hosts: "",
        folders: &[
            KnownFolder {
                moved_by: ("XDG_CONFIG_HOME", "opencode"),
                in_home: ".config/opencode",
                settings: "config.json opencode.json opencode.jsonc agent command plugin plugins \
                    skill tool tools",
                sign_ins: "",
            },
            KnownFolder {
                sign_ins: "auth.json mcp-auth.json",
                ..state(("XDG_DATA_HOME", "opencode"), ".local/share/opencode")
            },
            KnownFolder {
                settings: "model.json",
                ..state(("XDG_STATE_HOME", "opencode"), ".local/state/opencode")
            },
            state(("XDG_CACHE_HOME", "opencode"), ".cache/opencode"),
        ],
        files: &[],
        variables: &[
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            // By itself it asks about nothing, and so no rule of ours would be applied.
            ("OPENCODE_PERMISSION", r#"{"bash":"ask","edit":"ask","webfetch":"ask"}"#),
        ],
    },
    KnownAgent {
        name: "copilot",
        title: "Copilot",
        command: &["copilot", "--acp", "--stdio"],
        package: "@github/copilot",
        adapted: None,
        sign_in: "copilot login",
        hosts: "api.github.com api.githubcopilot.com api.individual.githubcopilot.com \
            api.business.githubcopilot.com api.enterprise.githubcopilot.com",
        update_hosts: "",
        folders: &[
            KnownFolder {
                moved_by: ("COPILOT_HOME", ""),
                in_home: ".copilot",
                settings: "config.json settings.json mcp-config.json",
                sign_ins: "",
            },
            state(("XDG_CACHE_HOME", "copilot"), ".cache/copilot"),
        ],
        files: &[],
        variables: &[("COPILOT_AUTO_UPDATE", "false")],
    },
    KnownAgent {
        name: "goose",
        title: "Goose",
        command: &["goose", "acp"],
        package: "",
        adapted: None,
        sign_in: "goose configure",
        hosts: "api.anthropic.com api.openai.com openrouter.ai generativelanguage.googleapis.com",
        update_hosts: "",
        folders: &[
            KnownFolder {
                settings: "*.yaml .goosehints custom_providers",
                ..state(("XDG_CONFIG_HOME", "goose"), ".config/goose")
            },
            state(("XDG_DATA_HOME", "goose"), ".local/share/goose"),
            state(("XDG_STATE_HOME", "goose"), ".local/state/goose"),
        ],
        files: &[],
        variables: &[("GOOSE_TELEMETRY_ENABLED", "false")],
    },
];

/// Settings in a project through which these agents run commands, later and outside the sandbox.
pub(crate) const PROJECT_SETTINGS: [&str; 6] = [
    ".claude/settings.json",
    ".claude/hooks",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".claude/settings.local.json",
];

pub(crate) fn known(name: &str) -> Option<&'static KnownAgent> {
    KNOWN_AGENTS.iter().find(|agent| agent.name == name)
}
