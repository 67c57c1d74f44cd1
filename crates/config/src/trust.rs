//! What a project may not set until the user trusts it.
//!
//! Whatever could give a project more rights is listed for the user, and the fingerprint is made
//! from that list. So nothing gains rights under an old fingerprint.

use std::path::{Path, PathBuf};

use porthole_protocol::{Action, CommandHook, ModelRef, Preset, Rule, Trust};
use serde_json::Value;
use wildmatch::WildMatch;

use crate::config::TF_CODE_ONLY;
use crate::node::{Kind, Node};
use crate::rules::Switch;
use crate::source::Source;
use crate::tool_names::permission_key;
use crate::{Config, definitions, placeholder};

/// Sections that only instruct. Any that is not known to be harmless needs trust.
const HARMLESS: &[&str] =
    &["$schema", "command", "instructions", "permission", "tools", "stream_rules", "variant"];

/// The user's own settings, which a project's are measured against.
pub struct Baseline {
    preset: Preset,
    providers: Vec<String>,
    denied_keys: Vec<String>,
    switched_off: Vec<String>,
}

impl Baseline {
    pub fn new(config: &Config, rules: &[Rule], switches: &[Switch]) -> Self {
        let of_model = config.model.iter().map(|model| &model.provider);
        let denials = rules.iter().filter(|rule| rule.action == Action::Deny);
        Self {
            preset: config.approval,
            providers: config.provider.keys().chain(of_model).cloned().collect(),
            denied_keys: denials.map(|rule| rule.key.clone()).collect(),
            switched_off: switches.iter().filter(|it| !it.on).map(|it| it.name.clone()).collect(),
        }
    }

    pub fn is_loosened_by(&self, rule: &Rule) -> bool {
        match rule.action {
            Action::Allow => true,
            Action::Ask => self.denied_keys.iter().any(|key| overlap(key, &rule.key)),
            Action::Deny => false,
        }
    }

    pub fn is_overridden_by(&self, switch: &Switch) -> bool {
        switch.on && self.switched_off.iter().any(|name| overlap(name, &switch.name))
    }

    /// Takes out what needs trust, apart from rules and switches, and gives each with its path.
    pub fn remove_untrusted(&self, root: &mut Node) -> Vec<(String, Node)> {
        let mut held = Vec::new();
        root.retain(|key, section| {
            if key == "agent" {
                for (name, agent) in section.entries_mut() {
                    self.remove_untrusted_of_agent(name, agent, &mut held);
                }
            } else if self.needs_trust(key, section) {
                held.push((key.to_owned(), section.clone()));
                return false;
            }
            true
        });
        held
    }

    fn remove_untrusted_of_agent(
        &self,
        name: &str,
        agent: &mut Node,
        held: &mut Vec<(String, Node)>,
    ) {
        agent.retain(|key, node| {
            // Taking an agent away, or bringing one back, can put a freer one in the user's hands.
            let needs_trust = key == "disable" || (key == "model" && self.names_a_provider(node));
            if needs_trust {
                held.push((format!("agent.{name}.{key}"), node.clone()));
            }
            !needs_trust
        });
    }

    fn needs_trust(&self, key: &str, section: &Node) -> bool {
        let is_empty = matches!(&section.kind, Kind::Map(entries) if entries.is_empty());
        match key {
            _ if is_empty || HARMLESS.contains(&key) || TF_CODE_ONLY.contains(&key) => false,
            "model" => self.names_a_provider(section),
            "compaction" | "escalate" | "reviewer" => {
                section.all("model").any(|model| self.names_a_provider(model))
            }
            "loops" => section.entries().iter().any(|(key, entry)| match key.as_str() {
                "compaction_model" => self.names_a_provider(entry),
                _ => {
                    let steps = entry.all("steps").flat_map(Node::items);
                    steps.flat_map(|step| step.all("model")).any(|it| self.names_a_provider(it))
                }
            }),
            "approval" => Preset::ALL.iter().any(|it| *it > self.preset && section.is(it.name())),
            "sandbox" => section.entries().iter().any(|(key, it)| key != "enabled" || !it.is(true)),
            "internet" => !section.is(false),
            _ => true,
        }
    }

    /// Choosing among the models of a provider that the user set up sends the code nowhere new.
    fn names_a_provider(&self, model: &Node) -> bool {
        let model = model.as_str().and_then(|text| text.parse::<ModelRef>().ok());
        model.is_none_or(|model| !self.providers.contains(&model.provider))
    }
}

/// Whether two names, either of which may be a wildcard, could mean the same tool.
fn overlap(one: &str, other: &str) -> bool {
    // A rule under a tool's own name outranks one under its permission's, if it comes later.
    let permission = |name: &str| permission_key(&name.to_ascii_lowercase()).to_owned();
    let is_wildcard = |name: &str| name.contains(['*', '?']);
    match (is_wildcard(one), is_wildcard(other)) {
        (false, false) => permission(one) == permission(other),
        (true, false) => WildMatch::new_case_insensitive(one).matches(other),
        (_, true) => true,
    }
}

/// What the user has agreed to.
pub struct TrustAnswer<const N: usize> {
    pub trust: Trust,
    /// Whether each of the requests is covered.
    pub covers: [bool; N],
}

/// The settings of a project that wait for trust.
pub struct TrustRequest<'a> {
    root: &'a Path,
    lines: Vec<String>,
    hasher: blake3::Hasher,
}

impl<'a> TrustRequest<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, lines: Vec::new(), hasher: blake3::Hasher::new() }
    }

    pub fn add_settings(&mut self, source: &Source, settings: Vec<(String, Node)>) {
        for (path, node) in settings {
            match (path.as_str(), node.to_json()) {
                ("provider" | "mcp", Value::Object(entries)) => {
                    for (name, value) in entries {
                        self.add(&source.file, &format!("{path}.{name}"), value);
                    }
                }
                (_, value) => self.add(&source.file, &path, value),
            }
        }
    }

    pub fn add_rule(&mut self, file: &Path, rule: &Rule) {
        let agent = rule.source.agent.as_ref().map(|agent| format!("agent.{agent}."));
        let path = format!("{}permission.{}", agent.unwrap_or_default(), rule.key);
        let value = match rule.pattern.as_str() {
            "*" => rule.action.to_string().into(),
            pattern => serde_json::json!({ pattern: rule.action }),
        };
        self.add(file, &path, value);
    }

    pub fn add_switch(&mut self, file: &Path, switch: &Switch) {
        let agent = switch.agent.as_ref().map(|agent| format!("agent.{agent}."));
        self.add(file, &format!("{}tools.{}", agent.unwrap_or_default(), switch.name), true.into());
    }

    pub fn add_plugin(&mut self, plugin: &crate::PluginFile) {
        let version = blake3::hash(plugin.source.as_bytes()).to_hex();
        self.add(&plugin.path, "plugin", version[..32].into());
    }

    pub fn add_hook(&mut self, file: &Path, hook: &CommandHook) {
        let path = format!("hooks.{}({})", hook.event.name(), hook.matcher);
        self.add(file, path.trim_end_matches("(.*)"), hook.command.as_str().into());
    }

    pub fn add_link(&mut self, file: &Path, target: &Path) {
        self.add(file, "link", target.display().to_string().into());
    }

    fn add(&mut self, file: &Path, path: &str, mut value: Value) {
        let file = file.strip_prefix(self.root).unwrap_or(file).display();
        // The label is escaped, so that a name cannot move a terminal's cursor or pass for a second
        // line.
        let label = format!("{file}: {path}").escape_debug().to_string();
        self.hasher.update(format!("{label} = {value}\n").as_bytes());
        mask_keys(&mut value);
        self.lines.push(format!("{label} = {value}"));
    }

    /// Each request has its own part of the fingerprint, so a change to one leaves the others trusted.
    pub fn answer<const N: usize>(requests: [Self; N], trusted: Option<&str>) -> TrustAnswer<N> {
        let parts = requests.each_ref().map(|it| it.hasher.finalize().to_hex().to_string());
        let trusted: Vec<&str> = trusted.unwrap_or_default().split('+').collect();
        let covers = std::array::from_fn(|index| {
            requests[index].lines.is_empty() || trusted.get(index) == Some(&parts[index].as_str())
        });
        let (mut agreed, mut waiting) = (Vec::new(), Vec::new());
        for (request, is_covered) in requests.into_iter().zip(covers) {
            if is_covered { agreed.extend(request.lines) } else { waiting.extend(request.lines) }
        }
        let trust = match (agreed.is_empty(), waiting.is_empty()) {
            (true, true) => Trust::NotNeeded,
            (false, true) => Trust::Trusted { settings: agreed },
            (_, false) => Trust::Untrusted { settings: waiting, fingerprint: parts.join("+") },
        };
        TrustAnswer { trust, covers }
    }
}

fn mask_keys(value: &mut Value) {
    let Value::Object(entries) = value else { return };
    for (name, value) in entries {
        let is_key =
            ["apiKey", "authorization", "x-api-key"].iter().any(|it| name.eq_ignore_ascii_case(it));
        match value.as_str() {
            Some(text) if is_key && !placeholder::occurs_in(text) => *value = "…".into(),
            _ => mask_keys(value),
        }
    }
}

/// Where a Markdown file really is, if reading it would show the model some other kind of file,
/// or one from outside the project.
pub fn suspect_link(path: &Path, root: &Path) -> Option<PathBuf> {
    let target = path.canonicalize().ok()?;
    let is_markdown = definitions::is_markdown(&target);
    let inside = target.starts_with(root.canonicalize().ok()?);
    (!inside || !is_markdown).then_some(target)
}
