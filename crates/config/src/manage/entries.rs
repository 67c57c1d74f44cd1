use std::path::Path;

use porthole_protocol::{ConfigEntry, ConfigEntryKind};
use serde_json::{Value, json};

use super::{ConfigChangeError, Manager, OWN_FOLDER};
use crate::agent::is_built_in;
use crate::config::TF_CODE_ONLY;
use crate::node::Node;
use crate::validate::same_name;
use crate::{Agent, Definition, file, loops, schema};

/// Any text in these sections may be an API key.
const SECRET_SECTIONS: [&str; 5] = ["mcp", "provider", "toothfairyai", "voice", "websearch"];

impl Manager<'_> {
    pub fn entries(&self, kind: ConfigEntryKind) -> Result<Vec<ConfigEntry>, ConfigChangeError> {
        let settings = self.settings;
        Ok(match kind {
            ConfigEntryKind::Agent => {
                settings.agents.iter().map(|agent| self.agent(agent)).collect()
            }
            ConfigEntryKind::Skill => {
                settings.skills.iter().map(|skill| self.skill(skill)).collect()
            }
            ConfigEntryKind::Loop => {
                let entry = |(name, found): (&String, &loops::Loop)| {
                    let file = settings.defined_in("loops", name);
                    self.entry(name, &found.description, file, json!(found))
                };
                settings.config.loops.named.iter().map(entry).collect()
            }
            ConfigEntryKind::Section => self.sections()?,
        })
    }

    pub fn find(
        &self,
        kind: ConfigEntryKind,
        name: &str,
    ) -> Result<ConfigEntry, ConfigChangeError> {
        let is_section = kind == ConfigEntryKind::Section;
        let name =
            if is_section && same_name(name, "loops_settings") { "loops" } else { name.trim() };
        let entries = self.entries(kind)?;
        let is_meant =
            |own: &str| own.eq_ignore_ascii_case(name) || is_section && same_name(own, name);
        entries.iter().find(|entry| is_meant(&entry.name)).cloned().ok_or_else(|| {
            let known: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
            ConfigChangeError::Unknown {
                kind: kind.name(),
                name: name.to_owned(),
                known: known.join(", "),
            }
        })
    }

    /// What all layers together say of a section, fit for a model to read.
    pub fn in_effect(&self, section: &str) -> Value {
        let mut value = section_of(&self.settings.merged.0, section);
        if SECRET_SECTIONS.contains(&section) {
            hide_text(&mut value);
        }
        value
    }

    fn agent(&self, agent: &Agent) -> ConfigEntry {
        let Agent { name, description, prompt, mode, .. } = agent;
        let mut value = json!({ "description": description, "mode": mode, "prompt": prompt });
        if let Some(configured) = self.settings.merged.0["agent"].get(name) {
            crate::node::merge(&mut value, configured.clone());
        }
        let file = self.settings.defined_in("agent", name).filter(|_| !is_built_in(name));
        self.entry(name, description, file, value)
    }

    fn skill(&self, Definition { name, description, path, body, .. }: &Definition) -> ConfigEntry {
        let value = json!({ "description": description, "content": body });
        self.entry(name, description, Some(path), value)
    }

    fn entry(&self, name: &str, about: &str, file: Option<&Path>, value: Value) -> ConfigEntry {
        let source = match file {
            None => "built in".to_owned(),
            Some(file) if file.starts_with(self.dirs.synced()) => "synced".to_owned(),
            Some(file) => self.shown(file),
        };
        let is_own = |file: &Path| {
            file == self.config_file() || file.starts_with(self.root.join(OWN_FOLDER))
        };
        let (name, description) = (name.to_owned(), about.to_owned());
        ConfigEntry { name, description, source, editable: file.is_some_and(is_own), value }
    }

    fn sections(&self) -> Result<Vec<ConfigEntry>, ConfigChangeError> {
        let file = self.config_file();
        let text = file::read_lines(&file, &mut Vec::new())?.unwrap_or_default();
        let written = Node::parse(&text).map_err(|diagnostic| diagnostic.in_file(&file))?.to_json();
        let sections = schema()["properties"].as_object().into_iter().flatten();
        let entry = |(name, schema): (&String, &Value)| {
            let about = match schema["description"].as_str() {
                Some(description) => description,
                None if TF_CODE_ONLY.contains(&name.as_str()) => "TF Code's. It does nothing here.",
                None => "",
            };
            self.entry(name, about, Some(&file), section_of(&written, name))
        };
        Ok(sections.filter(|(name, _)| *name != "$schema").map(entry).collect())
    }
}

/// Loops are entries of their own, so their section is only the settings.
fn section_of(config: &Value, name: &str) -> Value {
    let mut sections = config.as_object().into_iter().flatten();
    let found = sections.rfind(|(written, _)| same_name(written, name));
    let mut value = found.map(|(_, value)| value.clone()).unwrap_or_default();
    if let ("loops", Some(entries)) = (name, value.as_object_mut()) {
        entries.retain(|key, _| loops::SETTINGS.iter().any(|setting| same_name(setting, key)));
    }
    value
}

fn hide_text(value: &mut Value) {
    match value {
        Value::String(text) => "(hidden)".clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(hide_text),
        Value::Object(entries) => entries.values_mut().for_each(hide_text),
        _ => {}
    }
}
