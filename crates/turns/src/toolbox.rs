//! The tools and hooks that depend on a project's settings.

use std::path::Path;
use std::sync::Arc;

use porthole_browser::BrowserTool;
use porthole_config::{AgentMode, Definition, SearchConfig, Settings};
use porthole_lsp::{Lsp, NewErrors};
use porthole_project::{LanguageServers, LoadedProject, mcp_servers};
use porthole_proofs::ProofTool;
use porthole_protocol::NamedItem;
use porthole_script::{Recommend, Script};
use porthole_tool::{Registry, Spec, Tool, ToolHook};
use porthole_tools::{
    Delegate, FolderInstructions, Guide, HotReloadLag, PullConventions, Skill, Task, TfDesign,
};
use porthole_worktrees::WorktreeTool;

use crate::plugins;
use crate::plugins::Plugins;
use crate::start::Turns;

const TF_DESIGN: &str = "tfdesign";

pub struct Toolbox {
    pub tools: Registry,
    pub hooks: Vec<Arc<dyn ToolHook>>,
    /// Why plugins are left out.
    pub warnings: Vec<String>,
}

impl Toolbox {
    /// For another agent. It starts no MCP server, since one of them may be Porthole itself.
    pub(crate) fn bare(turns: &Turns) -> Self {
        Self { tools: turns.built_in.clone(), hooks: Vec::new(), warnings: Vec::new() }
    }

    pub async fn of(turns: &Turns, project: &LoadedProject) -> Self {
        let settings = &project.settings;
        let mut tools = turns.built_in.clone();
        tools.add(Task::new(&subagents(settings)));
        let skills = settings.skills.iter().filter(|skill| !skill.is_manual);
        tools.add(Skill::new(skills.map(guide).collect()));
        tools.add(PullConventions(settings.conventions.iter().map(guide).collect()));
        if settings.config.internet != Some(false) {
            let SearchConfig { engine: kind, url, api_key: key } =
                settings.config.websearch.clone();
            porthole_web::register(&mut tools, porthole_web::SearchEngine { kind, url, key });
            turns.models.add_provider_tools(&settings.config, &mut tools).await;
        }
        let mut installed = installed_agents(settings);
        for (_, words) in installed.extract_if(.., |(name, _)| name == TF_DESIGN) {
            tools.add(TfDesign(words));
        }
        if !installed.is_empty() {
            tools.add(Delegate::new(installed));
        }
        let mut hooks: Vec<Arc<dyn ToolHook>> =
            vec![Arc::new(FolderInstructions::default()), Arc::new(HotReloadLag::default())];
        let pool = &turns.projects.servers.language;
        let launcher = Arc::new(LanguageServers { project: project.clone() });
        tools.add(Lsp { pool: Arc::clone(pool), launcher: launcher.clone() });
        let starts_checkers = settings.config.lsp != Some(false.into());
        hooks.push(Arc::new(NewErrors::new(Arc::clone(pool), launcher, starts_checkers)));
        tools.add(Script);
        let Plugins { loaded, switched_on, warnings } = plugins::load(settings, &tools).await;
        tools.add(Recommend(switched_on));
        for plugin in loaded {
            if plugin.is_tool() {
                tools.add(plugin.clone());
            }
            hooks.push(Arc::new(plugin));
        }
        tools.add_source(Arc::new(mcp_servers(project)));
        Self { tools, hooks, warnings }
    }
}

/// The specs of the built-in tools that this crate adds to turns.
pub fn tool_specs() -> Vec<Spec<'static>> {
    [
        porthole_tools::SPECS,
        porthole_web::SPECS,
        porthole_script::SPECS,
        porthole_lsp::SPECS,
        &[BrowserTool::SPEC, ProofTool::SPEC, WorktreeTool::SPEC],
    ]
    .concat()
}

/// The agents that `task` can start. A hidden one is kept only from the person's suggestions.
pub fn subagents(settings: &Settings) -> Vec<NamedItem> {
    let agents = settings.agents.iter().filter(|agent| agent.mode != AgentMode::Primary);
    agents
        .map(|it| NamedItem { name: it.name.clone(), description: it.description.clone() })
        .collect()
}

fn guide(definition: &Definition) -> Guide {
    let Definition { name, description, path, body, .. } = definition.clone();
    let folder = path.parent().map(Path::to_owned).unwrap_or_default();
    Guide { listed: NamedItem { name, description }, folder, body }
}

fn installed_agents(settings: &Settings) -> Vec<(String, Vec<String>)> {
    let configured = &settings.config.delegate;
    let design = (TF_DESIGN.to_owned(), vec![TF_DESIGN.to_owned()]);
    let usual = Some(design).filter(|_| !configured.contains_key(TF_DESIGN));
    let own = configured.iter().map(|(name, agent)| (name.clone(), agent.command.clone()));
    let is_installed = |words: &[String]| words.first().is_some_and(|it| which::which(it).is_ok());
    own.chain(usual).filter(|(_, words)| is_installed(words)).collect()
}
