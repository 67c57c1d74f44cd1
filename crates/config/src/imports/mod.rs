//! The user's own folders for other agents. Each is read where it is, once the user has chosen so.

mod mcp_lists;

use std::path::{Path, PathBuf};

use porthole_protocol::{Import, Layer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::definitions::{self, Found, Role};
use crate::error::summarised;
use crate::node::Node;
use crate::source::Source;
use crate::{ConfigError, Dirs, agent, claude, file, foreign};

/// Your own set-up for other agents that Porthole uses too. Only your own config can set this.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportConfig {
    /// ~/.claude: instructions, agents, skills, commands, allow rules, hooks and MCP servers.
    pub claude: Option<bool>,
    /// ~/.codex: instructions, skills, prompts and MCP servers.
    pub codex: Option<bool>,
    /// ~/.config/opencode: its config, instructions, agents, skills and commands.
    pub opencode: Option<bool>,
    /// ~/.agents: instructions and skills.
    pub agents: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherAgent {
    Shared,
    Codex,
    Claude,
    Opencode,
}

impl OtherAgent {
    /// A later one takes precedence.
    pub const ALL: [Self; 4] = [Self::Shared, Self::Codex, Self::Claude, Self::Opencode];

    /// Its key under `import`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Shared => "agents",
            Self::Codex => "codex",
            Self::Claude => "claude",
            Self::Opencode => "opencode",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Shared => "Shared skills",
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Opencode => "opencode",
        }
    }

    fn folder(self, dirs: &Dirs) -> Option<&Path> {
        match self {
            Self::Shared => dirs.agents_folder.as_deref(),
            Self::Codex => dirs.codex_folder.as_deref(),
            Self::Claude => dirs.claude_folder.as_deref(),
            Self::Opencode => dirs.opencode_folder.as_deref(),
        }
    }

    /// What the user's config says, if anything.
    pub(crate) fn is_chosen_in(self, config: &Node) -> Option<bool> {
        let choice = config.all("import").flat_map(|it| it.all(self.id())).next_back();
        choice.map(|choice| choice.is(true))
    }
}

/// What one agent's folder holds, apart from Claude Code's `settings.json`.
#[derive(Default)]
pub(crate) struct Imported {
    pub found: Vec<Found>,
    pub sources: Vec<Source>,
}

/// A bad file is left out with a warning, since it was written for another program.
pub(crate) fn read(
    agent: OtherAgent,
    dirs: &Dirs,
    project: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Imported {
    let Some(folder) = agent.folder(dirs) else { return Imported::default() };
    let found = definitions::of_other_agent(agent, folder);
    let mut read = Vec::new();
    for definition in found.iter().filter(|it| it.role == Role::Agent) {
        read.push(source_in(&definition.path, Some(definition), warnings));
    }
    match agent {
        OtherAgent::Shared => {}
        OtherAgent::Codex => read.push(mcp_lists::of_codex(folder, warnings)),
        OtherAgent::Claude => read.push(mcp_lists::of_claude(folder, project, warnings)),
        OtherAgent::Opencode => {
            let files = ["config.json", "opencode.json", "opencode.jsonc"];
            read.extend(files.map(|name| source_in(&folder.join(name), None, warnings)));
        }
    }
    let mut sources = Vec::new();
    for source in read {
        match source.and_then(|source| source.map(foreign::checked).transpose()) {
            Ok(source) => sources.extend(source),
            Err(error) => warnings.push(format!("{error} Until then the file is left out.")),
        }
    }
    Imported { found, sources }
}

/// Another program's choices for the agents that both have may rest on its plugins and its providers.
pub(crate) fn keep_our_agents(imported: &mut Node, own_config: Option<&Node>) {
    let has_own_model = own_config.is_some_and(|own| own.all("model").next().is_some());
    let ours = agent::all_agents(&Default::default());
    imported.take("default_agent");
    let sections = imported.entries_mut().iter_mut().filter(|(key, _)| key == "agent");
    for (name, settings) in sections.flat_map(|(_, section)| section.entries_mut()) {
        if ours.iter().any(|agent| agent.name == *name) {
            settings.retain(|key, _| key != "disable" && !(key == "model" && has_own_model));
        }
    }
}

fn source_in(
    path: &Path,
    agent: Option<&Found>,
    warnings: &mut Vec<String>,
) -> Result<Option<Source>, ConfigError> {
    let Some(text) = file::read_lines(path, warnings)? else { return Ok(None) };
    match agent {
        Some(agent) => Source::agent(agent, &text, Layer::User, warnings).map(Some),
        None => Source::config(path, &text, Layer::User, warnings).map(Some),
    }
}

/// The set-ups on this machine that hold anything, for the user to choose from.
pub fn list(dirs: &Dirs) -> Result<Vec<Import>, ConfigError> {
    let own = source_in(&dirs.config_file, None, &mut Vec::new())?;
    let mut imports = Vec::new();
    for agent in OtherAgent::ALL.into_iter().rev() {
        let Some(folder) = agent.folder(dirs).map(PathBuf::from) else { continue };
        let mut warnings = Vec::new();
        let mut counts = counts_of(&read(agent, dirs, None, &mut warnings));
        if agent == OtherAgent::Claude {
            let files = claude::read(&folder, Layer::User, &mut Vec::new());
            let mut lines: Vec<_> =
                files.iter().flat_map(|it| &it.allowed).map(|it| &it.source).collect();
            lines.dedup();
            counts.push(("allow rule", lines.len()));
            counts.push(("hook", files.iter().map(|it| it.hooks.len()).sum()));
            warnings.extend(files.into_iter().flat_map(|it| it.warnings));
        }
        counts.retain(|(_, count)| *count > 0);
        if counts.is_empty() && warnings.is_empty() {
            continue;
        }
        let describe = |(noun, count): (&str, usize)| match count {
            1 => format!("1 {noun}"),
            _ => format!("{count} {noun}s"),
        };
        imports.push(Import {
            id: agent.id().to_owned(),
            name: agent.name().to_owned(),
            folder,
            contents: counts.into_iter().map(describe).collect(),
            warnings: summarised(warnings),
            is_used: own.as_ref().and_then(|own| agent.is_chosen_in(&own.root)),
        });
    }
    Ok(imports)
}

fn counts_of(Imported { found, sources }: &Imported) -> Vec<(&'static str, usize)> {
    let files = |role| found.iter().filter(|it| it.role == role).count();
    let sections = |key: &'static str| sources.iter().flat_map(move |it| it.root.all(key));
    let entries = |key| sections(key).flat_map(Node::entries).count();
    let rules = sources.iter().flat_map(|it| crate::rules::rules(it).unwrap_or_default());
    vec![
        ("instruction file", files(Role::Instructions) + files(Role::Rule)),
        ("agent", entries("agent")),
        ("skill", files(Role::Skill)),
        ("command", files(Role::Command) + entries("command")),
        ("MCP server", entries("mcp")),
        ("provider", entries("provider")),
        ("default model", sections("model").take(1).count()),
        ("permission rule", rules.filter(|rule| rule.source.agent.is_none()).count()),
    ]
}
