use std::path::PathBuf;

use porthole_protocol::{ConfigAction, ConfigChange, ConfigEntry, ConfigEntryKind, Trust};
use serde_json::{Map, Value};

use super::{ConfigChangeError, Manager, OWN_FOLDER, Proposal, front_matter};
use crate::config::TF_CODE_ONLY;
use crate::load::load_with;
use crate::validate::same_name;
use crate::{edit, loops, node};

const MAX_NAME: usize = 64;

type Result<T> = std::result::Result<T, ConfigChangeError>;

impl Manager<'_> {
    pub fn propose(&self, change: &ConfigChange) -> Result<Proposal> {
        let target = match (change.action, change.kind) {
            (ConfigAction::Create, kind) if kind != ConfigEntryKind::Section => {
                self.new_entry(change)?
            }
            _ => self.editable_entry(change)?,
        };
        let path = self.root.join(&target.source);
        let value = (change.action != ConfigAction::Delete).then_some(&change.value);
        let in_config = |keys: &[&str], value: Option<&Value>| {
            edit::merged(&path, keys, value.cloned().unwrap_or_default()).map(Some)
        };
        let after = match change.kind {
            ConfigEntryKind::Section if target.name == "loops" => {
                in_config(&["loops"], Some(&loop_settings(value)?))?
            }
            ConfigEntryKind::Section => in_config(&[&target.name], value)?,
            ConfigEntryKind::Loop => {
                self.check_loop(&target.name, value)?;
                in_config(&["loops", &target.name], value)?
            }
            ConfigEntryKind::Agent if path == self.config_file() => {
                in_config(&["agent", &target.name], value)?
            }
            ConfigEntryKind::Agent | ConfigEntryKind::Skill => {
                value.map(|value| markdown(&path, change.kind, &target, value)).transpose()?
            }
        };
        self.checked(path, after, &target.name)
    }

    fn new_entry(
        &self,
        ConfigChange { kind, name, value, .. }: &ConfigChange,
    ) -> Result<ConfigEntry> {
        let name = name.trim().to_owned();
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
        let is_setting = loops::SETTINGS.iter().any(|setting| same_name(setting, &name));
        if !(1..=MAX_NAME).contains(&name.len()) || !name.chars().all(is_plain) || is_setting {
            return Err(ConfigChangeError::BadName(name));
        }
        let source = match kind {
            ConfigEntryKind::Agent => format!("{OWN_FOLDER}/agent/{name}.md"),
            ConfigEntryKind::Skill => format!("{OWN_FOLDER}/skill/{name}/SKILL.md"),
            ConfigEntryKind::Loop | ConfigEntryKind::Section => self.shown(&self.config_file()),
        };
        // An entry that is disabled, broken or untrusted is not listed, and must not be overwritten
        // either.
        let is_unlisted = match kind {
            ConfigEntryKind::Loop => edit::has(&self.config_file(), &["loops", &name])?,
            _ => self.root.join(&source).symlink_metadata().is_ok(),
        };
        let listed = self.find(*kind, &name).ok().map(|entry| entry.source);
        if let Some(place) = listed.or(is_unlisted.then(|| source.clone())) {
            return Err(ConfigChangeError::Exists { kind: kind.name(), name, place });
        }
        let has_description = value["description"].as_str().is_some_and(|it| !it.trim().is_empty());
        match kind {
            ConfigEntryKind::Skill if !has_description => {
                Err(ConfigChangeError::Missing("skill", "a description"))
            }
            ConfigEntryKind::Loop if value["steps"].is_null() => {
                Err(ConfigChangeError::Missing("loop", "steps"))
            }
            _ => {
                let (description, value) = Default::default();
                Ok(ConfigEntry { name, description, source, editable: true, value })
            }
        }
    }

    fn editable_entry(&self, change: &ConfigChange) -> Result<ConfigEntry> {
        let entry = self.find(change.kind, &change.name)?;
        if entry.editable {
            return Ok(entry);
        }
        Err(ConfigChangeError::ReadOnly {
            kind: change.kind.name(),
            name: entry.name,
            place: entry.source,
        })
    }

    fn check_loop(&self, name: &str, value: Option<&Value>) -> Result<()> {
        let Some(steps) = value.and_then(|value| value.get("steps")) else { return Ok(()) };
        let steps: Vec<_> = serde_json::from_value(steps.clone())
            .map_err(|error| ConfigChangeError::Diagnostic(error.to_string()))?;
        Ok(self.settings.check_steps(name, &steps)?)
    }

    /// The proposal is loaded as untrusted, since a message could otherwise quote what `{file:…}`
    /// names.
    fn checked(&self, path: PathBuf, after: Option<String>, name: &str) -> Result<Proposal> {
        let before = std::fs::read(&path).ok();
        let unchanged = before.as_deref().unwrap_or(edit::EMPTY.as_bytes());
        if after.as_ref().is_some_and(|after| after.as_bytes() == unchanged) {
            return Err(ConfigChangeError::NoChange(self.shown(&path)));
        }
        let proposal = Proposal { path, before, after, needs_trust: Vec::new() };
        let load = |proposal| load_with(self.dirs, Some(self.root), None, proposal);
        let known = load(None)?.warnings;
        let settings =
            load(Some(&proposal)).map_err(|error| ConfigChangeError::Diagnostic(error.message))?;

        // A warning starts with its place, which moves when lines are added.
        let cause = |warning: &String| warning.split_once(": ").unwrap_or_default().1.to_owned();
        let known: Vec<String> = known.iter().map(cause).collect();
        let new = settings.warnings.iter().map(cause).find(|cause| !known.contains(cause));
        if let Some(cause) = new.filter(|_| !TF_CODE_ONLY.contains(&name)) {
            return Err(ConfigChangeError::Diagnostic(cause));
        }
        Ok(match settings.trust {
            Trust::Untrusted { settings, .. } => Proposal { needs_trust: settings, ..proposal },
            _ => proposal,
        })
    }
}

/// Without a value, each setting is removed. The loops beside them stay.
fn loop_settings(value: Option<&Value>) -> Result<Value> {
    let Some(value) = value else {
        return Ok(loops::SETTINGS.into_iter().map(|key| (key, Value::Null)).collect());
    };
    let keys =
        value.as_object().ok_or(ConfigChangeError::Missing("section", "an object here"))?.keys();
    let is_setting = |key: &str| loops::SETTINGS.iter().any(|setting| same_name(setting, key));
    match keys.into_iter().find(|key| !is_setting(key)) {
        Some(other) => Err(ConfigChangeError::NoLoopSetting(other.clone())),
        None => Ok(value.clone()),
    }
}

fn markdown(
    path: &std::path::Path,
    kind: ConfigEntryKind,
    target: &ConfigEntry,
    value: &Value,
) -> Result<String> {
    let mut fields = Map::new();
    let (mark, text) = edit::editable_text(path)?.unwrap_or_default();
    if kind == ConfigEntryKind::Skill && text.is_empty() {
        fields.insert("name".to_owned(), target.name.as_str().into());
    }
    for (key, given) in value.as_object().into_iter().flatten() {
        let mut merged = target.value[key].clone();
        node::merge(&mut merged, given.clone());
        fields.insert(key.clone(), merged);
    }
    let body =
        fields.shift_remove(if kind == ConfigEntryKind::Skill { "content" } else { "prompt" });
    let body = body.as_ref().map(|body| body.as_str().unwrap_or_default());
    Ok(format!("{mark}{}", front_matter::edited(&text, &fields, body)))
}
