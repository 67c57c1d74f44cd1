//! The tools and listeners that depend on a project's settings.

use std::path::Path;
use std::sync::Arc;

use porthole_config::{AgentMode, Definition, SearchConfig, Settings};
use porthole_lsp::{Lsp, NewErrors};
use porthole_protocol::Shortcut;
use porthole_script::{Recommend, Script};
use porthole_tool::{Registry, ToolHook};
use porthole_tools::{
    Delegate, FolderInstructions, Guide, HotReloadLag, PullConventions, Skill, Task, TfDesign,
};

use crate::Engine;
use crate::plugins::{self, Plugins};
use crate::project::LoadedProject;
use crate::servers::LanguageServers;

/// How each runs one task and exits.
const OTHER_AGENTS: [&[&str]; 5] =
    [&["claude", "-p"], &["codex", "exec"], &["opencode", "run"], &["gemini", "-p"], &[TF_DESIGN]];
const TF_DESIGN: &str = "tfdesign";

pub(crate) struct Toolbox {
    pub tools: Registry,
    pub listeners: Vec<Arc<dyn ToolHook>>,
    /// Of plugins that are left out.
    pub warnings: Vec<String>,
}

impl Engine {
    pub(crate) async fn toolbox(&self, project: &LoadedProject) -> Toolbox {
        let settings = &project.settings;
        let mut tools = self.tools.clone();
        tools.add(Task::new(&subagents(settings)));
        tools.add(Skill::new(settings.skills.iter().map(guide).collect()));
        tools.add(PullConventions(settings.conventions.iter().map(guide).collect()));
        if settings.config.internet != Some(false) {
            let SearchConfig { engine: kind, url, api_key: key } =
                settings.config.websearch.clone();
            porthole_web::register(&mut tools, porthole_web::SearchEngine { kind, url, key });
            self.offer_services(&settings.config, &mut tools).await;
        }
        let mut installed = installed_agents(settings);
        for (_, words) in installed.extract_if(.., |(name, _)| name == TF_DESIGN) {
            tools.add(TfDesign(words));
        }
        if !installed.is_empty() {
            tools.add(Delegate::new(installed));
        }
        let mut listeners: Vec<Arc<dyn ToolHook>> =
            vec![Arc::new(FolderInstructions::default()), Arc::new(HotReloadLag::default())];
        let pool = &self.servers.language;
        let launcher = Arc::new(LanguageServers { engine: self.clone(), project: project.clone() });
        tools.add(Lsp { pool: Arc::clone(pool), launcher });
        listeners.push(Arc::new(NewErrors::new(Arc::clone(pool))));
        tools.add(Script);
        let Plugins { loaded, switched_on, warnings } = plugins::load(settings, &tools).await;
        tools.add(Recommend(switched_on));
        for plugin in loaded {
            if plugin.is_tool() {
                tools.add(plugin.clone());
            }
            listeners.push(Arc::new(plugin));
        }
        tools.add_source(Arc::new(self.mcp_servers(project)));
        Toolbox { tools, listeners, warnings }
    }
}

/// The agents that `task` can start. A hidden one is kept only from the person's suggestions.
pub(crate) fn subagents(settings: &Settings) -> Vec<Shortcut> {
    let agents = settings.agents.iter().filter(|agent| agent.mode != AgentMode::Primary);
    agents
        .map(|it| Shortcut { name: it.name.clone(), description: it.description.clone() })
        .collect()
}

fn guide(definition: &Definition) -> Guide {
    let Definition { name, description, path, body } = definition.clone();
    let folder = path.parent().map(Path::to_owned).unwrap_or_default();
    Guide { listed: Shortcut { name, description }, folder, body }
}

fn installed_agents(settings: &Settings) -> Vec<(String, Vec<String>)> {
    let configured = &settings.config.delegate;
    let usual = OTHER_AGENTS.iter().filter(|words| !configured.contains_key(words[0]));
    let usual =
        usual.map(|words| (words[0].to_owned(), words.iter().map(ToString::to_string).collect()));
    let own = configured.iter().map(|(name, agent)| (name.clone(), agent.command.clone()));
    let is_installed = |words: &[String]| words.first().is_some_and(|it| which::which(it).is_ok());
    own.chain(usual).filter(|(_, words)| is_installed(words)).collect()
}
