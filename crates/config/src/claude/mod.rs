//! Claude Code's `settings.json`. Its rules that only tighten hold at once. Its allow rules and its
//! hooks wait for the user.

mod hooks;
mod rules;

use std::path::{Path, PathBuf};

use porthole_protocol::{Action, CommandHook, Layer, Rule};

use crate::error::Diagnostic;
use crate::node::Node;
use crate::{ConfigError, file};

/// These settings change what Claude Code may do or run, so it matters that they are not read.
const UNREAD: [&str; 4] = ["env", "enabledPlugins", "sandbox", "apiKeyHelper"];

pub(crate) struct ClaudeSettings {
    pub file: PathBuf,
    /// Its ask rules, and then its deny rules.
    pub restrictions: Vec<Rule>,
    pub allowed: Vec<Rule>,
    pub hooks: Vec<CommandHook>,
    /// What is not understood, apart from restrictions. It matters only once the file is in use.
    pub warnings: Vec<String>,
}

/// What holds of the user's settings and the project's.
#[derive(Default)]
pub(crate) struct ClaudeLayers {
    pub restrictions: Vec<Rule>,
    pub allowed: Vec<Rule>,
    pub hooks: Vec<CommandHook>,
    /// The settings and the hooks' scripts, which must be protected.
    pub files: Vec<PathBuf>,
}

impl ClaudeLayers {
    /// Gives the folder's settings, for what else they hold.
    pub fn add_restrictions(
        &mut self,
        folder: &Path,
        layer: Layer,
        warnings: &mut Vec<String>,
    ) -> Vec<ClaudeSettings> {
        let found = read(folder, layer, warnings);
        for settings in &found {
            self.files.push(settings.file.clone());
            self.restrictions.extend(settings.restrictions.clone());
        }
        // One file's ask must not come after another's deny.
        self.restrictions.sort_by_key(|rule| rule.action == Action::Deny);
        found
    }

    pub fn add_grants(&mut self, found: Vec<ClaudeSettings>, warnings: &mut Vec<String>) {
        for mut settings in found {
            settings.hooks.retain(|hook| !self.hooks.contains(hook));
            self.files.extend(settings.hooks.iter().flat_map(|hook| hook.scripts.clone()));
            self.hooks.extend(settings.hooks);
            self.allowed.extend(settings.allowed);
            warnings.extend(settings.warnings);
        }
    }
}

/// `folder` is a `.claude` folder.
pub(crate) fn read(folder: &Path, layer: Layer, warnings: &mut Vec<String>) -> Vec<ClaudeSettings> {
    let mut found = Vec::new();
    for name in ["settings.json", "settings.local.json"] {
        match read_file(&folder.join(name), layer, warnings) {
            Ok(settings) => found.extend(settings),
            Err(error) => warnings.push(format!("{error} Until then its deny rules do not hold.")),
        }
    }
    found
}

fn read_file(
    path: &Path,
    layer: Layer,
    warnings: &mut Vec<String>,
) -> Result<Option<ClaudeSettings>, ConfigError> {
    let Some(text) = file::read_lines(path, warnings)? else { return Ok(None) };
    let root = Node::parse(&text).map_err(|diagnostic| diagnostic.in_file(path))?;
    let placed = |mistake: Diagnostic| mistake.in_file(path).to_string();

    let mut mistakes = Vec::new();
    let restrictions = [Action::Ask, Action::Deny]
        .map(|action| rules::read(&root, action, (path, layer), &mut mistakes))
        .concat();
    warnings.extend(mistakes.drain(..).map(placed));

    let allowed = rules::read(&root, Action::Allow, (path, layer), &mut mistakes);
    let folder = (path.parent().unwrap_or(path), layer);
    let are_hooks_off = root.all("disableAllHooks").any(|it| it.is(true));
    let hooks = if are_hooks_off { Vec::new() } else { hooks::read(&root, folder, &mut mistakes) };
    for (key, node) in root.entries() {
        if UNREAD.contains(&key.as_str()) {
            mistakes
                .push(Diagnostic::new(node.line, format!("`{key}` has no effect in Porthole.")));
        }
    }
    let warnings = mistakes.into_iter().map(placed).collect();
    Ok(Some(ClaudeSettings { file: path.to_owned(), restrictions, allowed, hooks, warnings }))
}
