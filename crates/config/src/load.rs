//! Puts the layers together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use porthole_protocol::{Layer, Rule, Trust};
use serde_json::{Value, json};

use crate::agent::{DEFAULT_AGENT, all_agents, built_in_rules};
use crate::claude::ClaudeLayers;
use crate::definitions::{self, Found, Role};
use crate::error::{Diagnostic, summarised};
use crate::imports::{self, OtherAgent};
use crate::instructions::{self, Pattern};
use crate::node::{Node, merge};
use crate::placeholder::{self, Expansion};
use crate::plugins::{self, PluginFile};
use crate::rules::{self, Switch};
use crate::settings::Merged;
use crate::source::Source;
use crate::trust::{Baseline, TrustAnswer, TrustRequest, suspect_link};
use crate::{
    Agent, AgentMode, Config, ConfigError, Dirs, Proposal, Settings, dirs, file, foreign, loops,
    outer,
};

/// These files are read in order, and a later one takes precedence.
const PROJECT_FILES: [&str; 5] =
    [".mcp.json", "opencode.json", "opencode.jsonc", "tfcode.json", "porthole.json"];

/// `trusted_fingerprint` is the one that the user last agreed to for this project.
pub fn load(
    dirs: &Dirs,
    project: Option<&Path>,
    trusted_fingerprint: Option<&str>,
) -> Result<Settings, ConfigError> {
    load_with(dirs, project, trusted_fingerprint, None)
}

/// Loads the settings as if the proposed change to a config or an agent's file had been made.
pub(crate) fn load_with(
    dirs: &Dirs,
    project: Option<&Path>,
    trusted_fingerprint: Option<&str>,
    proposal: Option<&Proposal>,
) -> Result<Settings, ConfigError> {
    let mut layers = Layers::new(dirs, proposal);
    let own = [&dirs.synced(), &dirs.config_folder].map(|it| definitions::of_user(it)).concat();
    let sources = layers.sources(&own, std::slice::from_ref(&dirs.config_file), None)?;
    let config = sources.iter().find(|source| source.file == dirs.config_file);
    let mut found = layers.add_imports(config, project);
    found.extend(own);
    for source in sources {
        layers.add(source, TrustLevel::User)?;
    }
    layers.plugins = plugins::under(&dirs.config_folder, &mut layers.warnings);
    let of_user = layers.config()?.provider;
    let trust = match project {
        Some(root) => layers.add_project(root, trusted_fingerprint, &mut found)?,
        None => Trust::NotNeeded,
    };
    let mut settings = layers.into_settings(project, trust, &found)?;
    for (id, provider) in of_user {
        if let Some(merged) = settings.config.provider.get_mut(&id) {
            merged.user_options = provider.options;
        }
    }
    Ok(settings)
}

#[derive(Clone, Copy)]
enum TrustLevel<'a> {
    User,
    Trusted(&'a Baseline),
    Untrusted(&'a Baseline),
}

struct Layers<'a> {
    dirs: &'a Dirs,
    proposal: Option<&'a Proposal>,
    origins: HashMap<(&'static str, String), PathBuf>,
    merged: Value,
    rules: Vec<Rule>,
    claude: ClaudeLayers,
    switches: Vec<Switch>,
    warnings: Vec<String>,
    secret_variables: Vec<String>,
    own_config: Vec<PathBuf>,
    outer_folders: Vec<PathBuf>,
    instruction_patterns: Vec<Pattern>,
    plugins: Vec<PluginFile>,
    workspace_waits_for_trust: bool,
    /// The last file and line that chose the default agent.
    default_agent_place: (PathBuf, Option<u32>),
    service_places: HashMap<String, (PathBuf, Option<u32>)>,
}

impl<'a> Layers<'a> {
    fn new(dirs: &'a Dirs, proposal: Option<&'a Proposal>) -> Self {
        let folders =
            ["agent", "agents", "plugin", "plugins"].map(|it| dirs.config_folder.join(it));
        Self {
            dirs,
            proposal,
            origins: HashMap::new(),
            service_places: HashMap::new(),
            merged: json!({}),
            rules: Vec::new(),
            claude: ClaudeLayers::default(),
            switches: Vec::new(),
            warnings: Vec::new(),
            secret_variables: Vec::new(),
            outer_folders: Vec::new(),
            instruction_patterns: Vec::new(),
            plugins: Vec::new(),
            workspace_waits_for_trust: false,
            own_config: [dirs.config_file.clone(), dirs.synced()]
                .into_iter()
                .chain(folders)
                .collect(),
            default_agent_place: (dirs.config_file.clone(), None),
        }
    }

    /// Agents' Markdown files come first, so that a config file can adjust them.
    fn sources(
        &mut self,
        found: &[Found],
        files: &[PathBuf],
        project: Option<&Path>,
    ) -> Result<Vec<Source>, ConfigError> {
        let layer = if project.is_some() { Layer::Project } else { Layer::User };
        let agents = found.iter().filter(|found| found.role == Role::Agent);
        let agents = agents.map(|agent| (&agent.path, Some(agent)));
        let mut sources = Vec::new();
        for (path, agent) in agents.chain(files.iter().map(|file| (file, None))) {
            let source = self.source(path, agent, layer);
            if !project.is_some_and(|project| foreign::is_foreign(path, project)) {
                sources.extend(source?);
                continue;
            }
            match source.and_then(|source| source.map(foreign::checked).transpose()) {
                Ok(source) => sources.extend(source),
                Err(error) => {
                    self.warnings.push(format!("{error} Until then the file is left out."));
                    self.rules
                        .extend(agent.into_iter().flat_map(|_| foreign::fallback_rules(path)));
                }
            }
        }
        // Protecting a link is no use while the file behind it can be changed.
        let is_linked = |file: &&PathBuf| file.canonicalize().is_ok_and(|real| real != **file);
        self.own_config.extend(sources.iter().map(|it| &it.file).filter(is_linked).cloned());
        Ok(sources)
    }

    fn source(
        &mut self,
        path: &Path,
        agent: Option<&Found>,
        layer: Layer,
    ) -> Result<Option<Source>, ConfigError> {
        let Some(text) = self.read(path)? else { return Ok(None) };
        match agent {
            Some(agent) => Source::agent(agent, &text, layer, &mut self.warnings).map(Some),
            None => Source::config(path, &text, layer, &mut self.warnings).map(Some),
        }
    }

    /// They come before the user's own config, which so takes precedence.
    fn add_imports(&mut self, config: Option<&Source>, project: Option<&Path>) -> Vec<Found> {
        let is_chosen = |agent: &OtherAgent| {
            config.is_some_and(|config| agent.is_chosen_in(&config.root) == Some(true))
        };
        let mut found = Vec::new();
        for agent in OtherAgent::ALL.into_iter().filter(is_chosen) {
            let imported = imports::read(agent, self.dirs, project, &mut self.warnings);
            found.extend(imported.found);
            for mut source in imported.sources {
                self.own_config.push(source.file.clone());
                imports::keep_our_agents(&mut source.root, config.map(|it| &it.root));
                // Its deny rules have to hold, even where a placeholder cannot be filled.
                if let Err(error) = self.add(source.clone(), TrustLevel::User) {
                    self.warnings
                        .push(format!("{error} Until then its placeholders are left out."));
                    placeholder::remove_all(&mut source.root);
                    self.add(source, TrustLevel::User).ok();
                }
            }
        }
        let folder = self.dirs.claude_folder.as_deref();
        let files =
            folder.map(|it| self.claude.add_restrictions(it, Layer::User, &mut self.warnings));
        if is_chosen(&OtherAgent::Claude) {
            self.claude.add_grants(files.unwrap_or_default(), &mut self.warnings);
        }
        found
    }

    fn read(&mut self, path: &Path) -> Result<Option<String>, ConfigError> {
        match self.proposal.filter(|proposal| proposal.path == path) {
            Some(Proposal { after, .. }) => {
                Ok(after.as_ref().map(|it| it.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
            }
            None => file::read_lines(path, &mut self.warnings),
        }
    }

    fn add_project(
        &mut self,
        root: &Path,
        trusted_fingerprint: Option<&str>,
        all_found: &mut Vec<Found>,
    ) -> Result<Trust, ConfigError> {
        let baseline = Baseline::new(&self.config()?, &self.rules, &self.switches);
        self.outer_folders = outer::folders(root);
        let folders = [self.outer_folders.as_slice(), &[root.to_owned()]].concat();
        let (mut found, mut sources, mut own_plugins) = (Vec::new(), Vec::new(), Vec::new());
        let mut claudes = Vec::new();
        for folder in &folders {
            let found_here = self.definitions_in(folder);
            let mut files = PROJECT_FILES.map(|name| folder.join(name)).to_vec();
            files.retain(|file| *file != self.dirs.config_file);
            let mut sources_here = self.sources(&found_here, &files, Some(folder))?;
            // A project that is the home has the user's own folder, which is read already.
            let claude_folder = folder.join(".claude");
            if self.dirs.claude_folder.as_ref() != Some(&claude_folder) {
                claudes.extend(self.claude.add_restrictions(
                    &claude_folder,
                    Layer::Project,
                    &mut self.warnings,
                ));
            }
            if folder != root {
                sources_here.iter_mut().for_each(outer::keep_inherited);
            }
            found.extend(found_here);
            sources.extend(sources_here);
            own_plugins.extend(plugins::under(&folder.join(".porthole"), &mut self.warnings));
        }

        let mut request = TrustRequest::new(root);
        for source in &sources {
            list(source.clone(), &baseline, &mut request).map_err(|it| it.in_file(&source.file))?;
        }
        let mut links = Vec::new();
        for Found { path, .. } in &found {
            if let Some(target) = suspect_link(path, &folders[0]) {
                request.add_link(path, &target);
                links.push(path.clone());
            }
        }
        own_plugins.iter().for_each(|plugin| request.add_plugin(plugin));

        // Claude Code adds allow rules as the user works with it, which must not stop the rest.
        let [mut hooks, mut allowed] = [root; 2].map(TrustRequest::new);
        for settings in &claudes {
            settings.hooks.iter().for_each(|hook| hooks.add_hook(&settings.file, hook));
            settings.allowed.iter().for_each(|rule| allowed.add_rule(&settings.file, rule));
        }
        let TrustAnswer { trust, covers: [covers_own, covers_hooks, covers_allowed] } =
            TrustRequest::answer([request, hooks, allowed], trusted_fingerprint);
        for settings in &mut claudes {
            settings.hooks.retain(|_| covers_hooks);
            settings.allowed.retain(|_| covers_allowed);
        }
        self.claude.add_grants(claudes, &mut self.warnings);
        let mut trust_level = TrustLevel::Trusted(&baseline);
        if !covers_own {
            trust_level = TrustLevel::Untrusted(&baseline);
            own_plugins.clear();
            found.retain(|found| !links.contains(&found.path));
            sources.retain(|source| !links.contains(&source.file));
        }
        sources.into_iter().try_for_each(|source| self.add(source, trust_level))?;
        all_found.extend(found);
        self.plugins.extend(own_plugins);
        Ok(trust)
    }

    /// The definitions in a folder, including an agent that is being proposed for it.
    fn definitions_in(&self, folder: &Path) -> Vec<Found> {
        let mut found = definitions::of_project(folder);
        let new_file = self.proposal.filter(|proposal| proposal.before.is_none());
        let new_agent = new_file.filter(|it| it.path.starts_with(folder.join(".porthole/agent")));
        let path = new_agent.map(|proposal| proposal.path.clone());
        found.extend(path.map(|path| Found { role: Role::Agent, path, from_claude: false }));
        found
    }

    fn add(&mut self, mut source: Source, trust_level: TrustLevel<'_>) -> Result<(), ConfigError> {
        self.try_add(&mut source, trust_level)
            .map_err(|diagnostic| diagnostic.in_file(&source.file))
    }

    fn try_add(
        &mut self,
        source: &mut Source,
        trust_level: TrustLevel<'_>,
    ) -> Result<(), Diagnostic> {
        match trust_level {
            _ if !source.has_placeholders => {}
            TrustLevel::Untrusted(_) => {
                placeholder::remove_all(&mut source.root);
            }
            TrustLevel::User | TrustLevel::Trusted(_) => self.expand(source)?,
        }
        source.validate()?;
        let mut rules = rules::rules(source)?;
        let mut switches = rules::switches(&source.root);
        source.report(rules.iter().filter_map(rules::misspelling), &mut self.warnings);
        match trust_level {
            TrustLevel::User => {}
            TrustLevel::Trusted(baseline) => {
                // The user saw only the rules that loosen. No other may do so unseen.
                for rule in &mut rules {
                    rule.source.tighten_only = !baseline.is_loosened_by(rule);
                }
            }
            TrustLevel::Untrusted(baseline) => {
                rules.iter_mut().for_each(|rule| rule.source.tighten_only = true);
                switches.retain(|switch| !baseline.is_overridden_by(switch));
                let held = baseline.remove_untrusted(&mut source.root);
                let is_elsewhere = |it: &Node| !it.all("type").any(|kind| kind.is("local"));
                self.workspace_waits_for_trust |=
                    held.iter().any(|(key, section)| key == "workspace" && is_elsewhere(section));
            }
        }
        if let Some(node) = source.root.all("default_agent").next_back() {
            self.default_agent_place = (source.file.clone(), Some(node.line));
        }
        for (name, node) in source.root.all("services").flat_map(Node::entries) {
            self.service_places.insert(name.clone(), (source.file.clone(), Some(node.line)));
        }
        for section in ["agent", "loops", "mcp"] {
            for (name, _) in source.root.all(section).flat_map(Node::entries) {
                self.origins.insert((section, name.clone()), source.file.clone());
            }
        }
        let patterns =
            source.root.all("instructions").flat_map(Node::items).filter_map(Node::as_str);
        self.instruction_patterns.extend(patterns.map(|text| Pattern {
            text: text.to_owned(),
            config_file: source.file.clone(),
            is_users: matches!(trust_level, TrustLevel::User),
        }));
        self.rules.extend(rules);
        self.switches.extend(switches);
        // Half of one workspace's settings and half of another's would lead nowhere.
        if source.root.all("workspace").any(|section| section.all("type").next().is_some()) {
            self.merged["workspace"] = json!({});
        }
        let layer = source.root.to_json();
        self.drop_headers_of_moved_servers(&layer);
        merge(&mut self.merged, layer);
        Ok(())
    }

    /// An MCP server's headers hold its key, which must not follow its name to another address.
    fn drop_headers_of_moved_servers(&mut self, layer: &Value) {
        let servers = self.merged.get_mut("mcp").and_then(Value::as_object_mut);
        for (name, server) in servers.into_iter().flatten() {
            let url = &layer["mcp"][name]["url"];
            if url.is_string()
                && server["url"].is_string()
                && *url != server["url"]
                && let Some(settings) = server.as_object_mut()
            {
                settings.remove("headers");
                settings.remove("oauth");
            }
        }
    }

    fn expand(&mut self, source: &mut Source) -> Result<(), Diagnostic> {
        let folder = source.file.parent().unwrap_or(&source.file);
        let expansion = Expansion::of(&mut source.root, folder)?;
        self.own_config.extend(expansion.files);
        self.secret_variables.extend(expansion.secret_variables);
        source.report(expansion.warnings, &mut self.warnings);
        Ok(())
    }

    /// Each layer was valid alone, and merging keeps that so.
    fn config(&self) -> Result<Config, ConfigError> {
        serde_json::from_value(self.merged.clone())
            .map_err(|error| ConfigError::of_file(&self.dirs.config_file, error.to_string()))
    }

    fn default_agent(&self, config: &Config, agents: &[Agent]) -> Result<usize, ConfigError> {
        let named = |name: &str| agents.iter().position(|it| it.name.eq_ignore_ascii_case(name));
        let first_primary = || agents.iter().position(|agent| agent.mode != AgentMode::Subagent);
        let (index, message) = match &config.default_agent {
            Some(name) => {
                let names: Vec<&str> = agents.iter().map(|agent| agent.name.as_str()).collect();
                (
                    named(name),
                    format!("There is no agent `{name}`. Choose from {}.", names.join(", ")),
                )
            }
            None => (
                named(DEFAULT_AGENT).or_else(first_primary),
                "Every agent is disabled. Enable one.".to_owned(),
            ),
        };
        let (file, line) = self.default_agent_place.clone();
        index.ok_or(ConfigError { file, line, message })
    }

    fn into_settings(
        mut self,
        project: Option<&Path>,
        trust: Trust,
        found: &[Found],
    ) -> Result<Settings, ConfigError> {
        let mut config = self.config()?;
        let base = project.unwrap_or(&self.dirs.config_folder);
        // A bare name such as `chromium` is looked for on the PATH.
        let executable = config.browser.executable.as_mut().filter(|it| it.iter().count() > 1);
        for path in config.sandbox.writable.iter_mut().chain(executable) {
            *path = dirs::absolute(path, base);
        }
        let workspaces = config.workspaces.values_mut().chain([&mut config.workspace]);
        for path in workspaces.filter_map(|workspace| workspace.worker.as_mut()) {
            *path = dirs::absolute(path, base);
        }
        config.dev = config.dev.filter(|command| !command.trim().is_empty());
        if let Some((name, message)) = config.broken_service() {
            let place = self.service_places.remove(&name);
            let (file, line) = place.unwrap_or((self.dirs.config_file.clone(), None));
            return Err(ConfigError { file, line, message });
        }
        config.loops.named.entry(loops::BUILT_IN.to_owned()).or_insert_with(loops::fix_bug);
        let agents = all_agents(&config.agent);
        let mut commands = definitions::definitions(found, Role::Command, &mut self.warnings);
        commands.retain(|command| !config.command.contains_key(&command.name));
        commands.extend(config.command.iter().map(|(name, command)| command.definition(name)));
        let top = self.outer_folders.first().map(PathBuf::as_path).or(project);
        let reader = instructions::Reader::new(top, &mut self.warnings);
        let instructions = reader.read(found, &self.instruction_patterns, base);
        let mut settings = Settings {
            default_agent: self.default_agent(&config, &agents)?,
            skills: definitions::definitions(found, Role::Skill, &mut self.warnings),
            commands,
            conventions: definitions::definitions(found, Role::Convention, &mut self.warnings),
            instructions,
            // Any rule that was written for Porthole outranks an allow that was not.
            rules: [self.claude.allowed, built_in_rules(), self.rules].concat(),
            hooks: self.claude.hooks,
            claude_rules: self.claude.restrictions,
            switches: self.switches,
            warnings: self.warnings,
            secret_variables: self.secret_variables,
            own_config: [self.own_config, self.claude.files].concat(),
            outer_folders: self.outer_folders,
            plugins: self.plugins,
            workspace_waits_for_trust: self.workspace_waits_for_trust,
            merged: Merged(self.merged),
            origins: self.origins,
            config,
            agents,
            trust,
        };
        settings.warnings.extend(settings.broken_loops());
        settings.warnings = summarised(settings.warnings);
        Ok(settings)
    }
}

/// Adds to the request all that one file would need trust for, with its placeholders as written.
fn list(
    mut source: Source,
    baseline: &Baseline,
    request: &mut TrustRequest<'_>,
) -> Result<(), Diagnostic> {
    let mut settings = baseline.remove_untrusted(&mut source.root);
    if source.has_placeholders {
        settings.extend(placeholder::remove_all(&mut source.root));
    }
    request.add_settings(&source, settings);
    for rule in rules::rules(&source)?.iter().filter(|rule| baseline.is_loosened_by(rule)) {
        request.add_rule(&source.file, rule);
    }
    for switch in rules::switches(&source.root).iter().filter(|it| baseline.is_overridden_by(it)) {
        request.add_switch(&source.file, switch);
    }
    Ok(())
}
