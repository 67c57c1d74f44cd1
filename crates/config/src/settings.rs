use std::collections::HashMap;
use std::path::{Path, PathBuf};

use porthole_protocol::{CommandHook, Rule, Trust};
use serde_json::Value;

use crate::agent::MANAGE_AGENT;
use crate::rules::Switch;
use crate::{Agent, Config, Definition, Instruction, Perk};

/// All that holds in a project, with every layer merged.
#[derive(Clone, Debug)]
pub struct Settings {
    pub config: Config,
    /// There is always at least one agent.
    pub agents: Vec<Agent>,
    pub skills: Vec<Definition>,
    pub commands: Vec<Definition>,
    pub conventions: Vec<Definition>,
    /// The user's plugins, then those of a trusted project.
    pub plugins: Vec<crate::PluginFile>,
    /// The user's instructions, then the project's.
    pub instructions: Vec<Instruction>,
    /// Claude Code's hooks: the user's if imported, then those of a trusted project.
    pub hooks: Vec<CommandHook>,
    pub trust: Trust,
    /// The project names a workspace, which `config` lacks until the project is trusted.
    pub workspace_waits_for_trust: bool,
    /// Each warning names its file.
    pub warnings: Vec<String>,
    /// The environment variables that API keys came from, which no command may inherit.
    pub secret_variables: Vec<String>,
    /// What decides these settings besides a project's usual files, and so must be protected.
    pub own_config: Vec<PathBuf>,
    /// The folders above the project whose settings hold too, from the top of its repository down.
    pub outer_folders: Vec<PathBuf>,
    pub(crate) default_agent: usize,
    pub(crate) rules: Vec<Rule>,
    /// Claude Code's ask and deny rules. They come after all others, since in Claude Code no allow
    /// overrides them.
    pub(crate) claude_rules: Vec<Rule>,
    pub(crate) switches: Vec<Switch>,
    pub(crate) merged: Merged,
    /// The highest-precedence file that mentions each agent, loop or MCP server, by section and name.
    pub(crate) origins: HashMap<(&'static str, String), PathBuf>,
}

/// The merged JSON that `config` was read from. It holds API keys, so it is never printed.
#[derive(Clone)]
pub(crate) struct Merged(pub Value);

impl std::fmt::Debug for Merged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Merged").finish_non_exhaustive()
    }
}

impl Settings {
    pub fn agent(&self, name: &str) -> Option<&Agent> {
        let exact = self.agents.iter().find(|agent| agent.name == name);
        exact.or_else(|| self.agents.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)))
    }

    pub fn skill(&self, name: &str) -> Option<&Definition> {
        self.skills.iter().find(|skill| skill.name.eq_ignore_ascii_case(name))
    }

    pub fn has_perk(&self, agent: &Agent, perk: Perk) -> bool {
        let is_meant = |name: &str| name == "*" || name.eq_ignore_ascii_case(&agent.name);
        let mut lent = self.config.perks.iter().filter(|(name, _)| is_meant(name));
        agent.name == MANAGE_AGENT || lent.any(|(_, perks)| perks.contains(&perk))
    }

    pub(crate) fn defined_in(&self, section: &'static str, name: &str) -> Option<&Path> {
        self.origins.get(&(section, name.to_owned())).map(PathBuf::as_path)
    }

    pub fn file_of_mcp_server(&self, name: &str) -> Option<&Path> {
        self.defined_in("mcp", name)
    }

    pub fn default_agent(&self) -> &Agent {
        &self.agents[self.default_agent]
    }

    /// The rules, lowest precedence first: the user's, the project's, the agent's.
    pub fn rules_for(&self, agent: &Agent) -> Vec<Rule> {
        let own = general_then_own(&self.rules, agent, |rule| &rule.source.agent);
        own.chain(&self.claude_rules).cloned().collect()
    }

    /// Wildcards over tool names, each with whether those tools are on. The last match wins.
    pub fn disabled_tools(&self, agent: &Agent) -> Vec<(String, bool)> {
        let switches = general_then_own(&self.switches, agent, |switch| &switch.agent);
        switches.map(|switch| (switch.name.clone(), switch.on)).collect()
    }
}

fn general_then_own<'a, T>(
    items: &'a [T],
    agent: &'a Agent,
    owner: fn(&T) -> &Option<String>,
) -> impl Iterator<Item = &'a T> {
    let general = items.iter().filter(move |item| owner(item).is_none());
    general.chain(items.iter().filter(move |item| owner(item).as_ref() == Some(&agent.name)))
}
