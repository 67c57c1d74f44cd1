use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Ordered from the most lenient to the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS,
)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Allow,
    Ask,
    Deny,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// How much runs unasked before any rule is read. Ordered from the strictest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Ask,
    AutoRead,
    #[default]
    AutoEdit,
    AutoAll,
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::Ask, Self::AutoRead, Self::AutoEdit, Self::AutoAll];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::AutoRead => "auto-read",
            Self::AutoEdit => "auto-edit",
            Self::AutoAll => "auto-all",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    /// A permission's name, or a wildcard over tool names.
    pub key: String,
    pub pattern: String,
    pub action: Action,
    pub source: RuleSource,
}

/// Where a rule was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RuleSource {
    pub layer: Layer,
    /// Absent for the rules of a built-in agent.
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    /// The agent that the rule applies to, if not to all.
    pub agent: Option<String>,
    /// The rule comes from an untrusted project, so it counts only where it is stricter.
    pub tighten_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    BuiltIn,
    User,
    Project,
}

/// An "Always" answer, kept for one project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Remembered {
    pub key: String,
    pub pattern: String,
}

/// Something that a tool call needs. Paths are absolute, with their symlinks resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// `key` is the permission of the tool that reads: `read`, `grep`, `glob` or `list`.
    Read {
        key: &'static str,
        path: PathBuf,
    },
    Write {
        path: PathBuf,
    },
    Command {
        command: String,
        workdir: PathBuf,
        network: bool,
        unsandboxed: bool,
    },
    /// Lists, reads or stops background jobs. Each job was judged when it started.
    Jobs,
    /// A running command connects to something outside its workspace.
    Host {
        endpoint: crate::Endpoint,
        standing: HostTrust,
    },
    /// The browser goes to an origin, such as `http://localhost:5173`.
    Origin {
        origin: String,
    },
    /// Anything else that rules know by name: `todowrite`, `question`, `doom_loop`.
    Named {
        key: String,
        subject: String,
    },
}

/// What is known in a host's favour before any rule is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostTrust {
    New,
    /// The user's own settings name the host.
    Listed,
    /// The command was allowed the whole network.
    Granted,
}

/// The key of the access by which a command line asks for the secrets of the `.env` files.
pub const SECRETS: &str = "secrets";

/// Which of the user's own keys and logins a command gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Credentials {
    #[default]
    None,
    /// Only the credentials of package registries.
    Registries,
    All,
}

/// The terms on which a command gets the `.env` files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnvFileAccess {
    /// Wildcards over the names of files that a rule hides from the command, including their plain
    /// settings.
    pub closed: Vec<String>,
    /// The command may change the files whose secrets it gets.
    pub writable: bool,
    /// The command runs a program that may load the files, so a withheld secret is worth
    /// mentioning.
    pub may_load: bool,
}

/// What the rules say about something, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub action: Action,
    /// One for each part that was judged, the deciding one first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub key: String,
    pub subject: String,
    pub action: Action,
    /// A sentence that names the rule and its file, or the preset.
    pub reason: String,
    pub rule: Option<Rule>,
}

/// The rules that hold in a project, weakest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RuleBook {
    pub preset: Preset,
    pub rules: Vec<Rule>,
    pub remembered: Vec<Remembered>,
    pub user_file: PathBuf,
}
