//! All that the rest of Porthole knows about a tool.

use porthole_policy::{Caller, ToolRisk};
use porthole_protocol::{Access, Mode};
use serde::Deserialize;

use crate::aliases::same_word;

/// A tool's name and traits. [`Spec::new`] gives defaults, and a method changes each.
#[derive(Clone, Copy, Debug)]
pub struct Spec<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// The permission key that rules use for the tool. Denying it outright removes the tool.
    pub key: &'a str,
    /// The model is told only the tool's name, until a search or a call loads it.
    pub deferred: bool,
    pub risk: ToolRisk,
    /// The modes in which the tool is offered.
    pub modes: &'a [Mode],
    /// Whether a subagent inherits the tool.
    pub for_subagents: bool,
    /// The narrowest category of plugin that may call the tool.
    pub category: Category,
    pub kind: ToolKind,
    /// The heading of an approval for the tool's named access.
    pub question: &'a str,
    /// Names that models bring from other agents. Letter case, `_` and `-` never matter.
    pub aliases: &'a [&'a str],
    /// Aliases that each imply a value of the `action` argument.
    pub action_aliases: &'a [(&'a str, &'a str)],
    /// The names that stand for the tool in Claude Code's settings and agent files.
    pub claude_code_names: &'a [&'a str],
    /// The tool loads deferred tools. Where no tool does, none is deferred.
    pub loads_tools: bool,
    /// A call may send requests to the app, so its result gets the app's new server errors.
    pub exercises_app: bool,
    /// The MCP server that offers the tool.
    pub server: Option<&'a str>,
}

/// How the window shows a tool's calls: their icon, and whether neighbours share a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Read,
    Search,
    List,
    Edit,
    Terminal,
    Git,
    Check,
    Proof,
    Browser,
    Desktop,
    Agent,
    Guide,
    Script,
    Plan,
    Loop,
    Question,
    Channel,
    History,
    Think,
    Other,
}

/// Limits the tools that a plugin may call. The rules still judge each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    #[default]
    Readonly,
    Write,
    Execute,
    Network,
    System,
}

impl Category {
    /// Whether a plugin of this category may call a tool of the category `tool`.
    pub fn includes(self, tool: Self) -> bool {
        match self {
            Self::System => true,
            Self::Execute => matches!(tool, Self::Readonly | Self::Write | Self::Execute),
            Self::Readonly | Self::Write | Self::Network => tool == Self::Readonly || tool == self,
        }
    }
}

impl<'a> Spec<'a> {
    pub const ALL_MODES: &'static [Mode] = &[Mode::Chat, Mode::Plan, Mode::Edit];
    /// The default: chat mode has no tools for the project.
    pub const PROJECT_MODES: &'static [Mode] = &[Mode::Plan, Mode::Edit];

    pub const fn new(name: &'a str, description: &'a str) -> Self {
        Self {
            name,
            description,
            key: name,
            deferred: true,
            risk: ToolRisk::External,
            modes: Self::PROJECT_MODES,
            for_subagents: true,
            category: Category::System,
            kind: ToolKind::Other,
            question: "Allow this?",
            aliases: &[],
            action_aliases: &[],
            claude_code_names: &[],
            loads_tools: false,
            exercises_app: false,
            server: None,
        }
    }

    pub const fn key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub const fn always_loaded(self) -> Self {
        Self { deferred: false, ..self }
    }

    pub const fn risk(self, risk: ToolRisk) -> Self {
        Self { risk, ..self }
    }

    pub const fn modes(self, modes: &'a [Mode]) -> Self {
        Self { modes, ..self }
    }

    pub const fn not_for_subagents(self) -> Self {
        Self { for_subagents: false, ..self }
    }

    pub const fn category(self, category: Category) -> Self {
        Self { category, ..self }
    }

    pub const fn kind(self, kind: ToolKind) -> Self {
        Self { kind, ..self }
    }

    pub const fn question(self, question: &'a str) -> Self {
        Self { question, ..self }
    }

    pub const fn aliases(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn action_aliases(self, action_aliases: &'a [(&'a str, &'a str)]) -> Self {
        Self { action_aliases, ..self }
    }

    pub const fn claude_code_names(self, claude_code_names: &'a [&'a str]) -> Self {
        Self { claude_code_names, ..self }
    }

    pub const fn loads_tools(self) -> Self {
        Self { loads_tools: true, ..self }
    }

    pub const fn exercises_app(self) -> Self {
        Self { exercises_app: true, ..self }
    }

    /// The access that rules under the tool's key judge, by patterns over `subject`.
    pub fn access(&self, subject: impl Into<String>) -> Access {
        Access::Named { key: self.key.to_owned(), subject: subject.into() }
    }

    /// Whether `written` is the tool's name in any spelling, or one of its aliases.
    pub fn answers_to(&self, written: &str) -> bool {
        let is_meant = |name: &str| same_word(without_namespace(written), name);
        is_meant(self.name)
            || self.aliases.iter().any(|alias| is_meant(alias))
            || self.implied_action(written).is_some()
    }

    pub(crate) fn implied_action(&self, written: &str) -> Option<&'a str> {
        let mut aliases = self.action_aliases.iter();
        let found = aliases.find(|(alias, _)| same_word(without_namespace(written), alias));
        found.map(|(_, action)| *action)
    }
}

impl<'a> From<Spec<'a>> for Caller<'a> {
    fn from(Spec { name, key, risk, .. }: Spec<'a>) -> Self {
        Self { name, key, risk }
    }
}

/// Some chat templates put the tools in a namespace, as in `functions.read`.
fn without_namespace(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
