//! Files that were written for another agent. A bad one is left out, and stops no turn.

use std::path::Path;

use porthole_protocol::{Action, Layer, Rule, RuleSource};

use crate::source::Source;
use crate::{ConfigError, placeholder, rules};

const FOLDERS: [&str; 3] = [".claude", ".opencode", ".tfcode"];

/// `opencode.json` and `tfcode.json` do not count as foreign: they replace our config, with all of
/// its rules.
pub(crate) fn is_foreign(file: &Path, project: &Path) -> bool {
    file == project.join(".mcp.json") || FOLDERS.iter().any(|it| file.starts_with(project.join(it)))
}

/// Finds the mistakes that would otherwise show only when the layers are merged.
pub(crate) fn checked(source: Source) -> Result<Source, ConfigError> {
    let mut trial = source.clone();
    if trial.has_placeholders {
        placeholder::remove_all(&mut trial.root);
    }
    let outcome = trial.validate().and_then(|()| rules::rules(&trial));
    outcome.map_err(|diagnostic| diagnostic.in_file(&source.file))?;
    Ok(source)
}

/// A bad file may have been meant to restrict an agent that exists without it, such as `build`.
pub(crate) fn fallback_rules(agent_file: &Path) -> [Rule; 2] {
    let source = RuleSource {
        layer: Layer::Project,
        file: Some(agent_file.to_owned()),
        line: None,
        agent: agent_file.file_stem().map(|name| name.to_string_lossy().into_owned()),
        tighten_only: true,
    };
    ["edit", "bash"].map(|key| Rule {
        key: key.to_owned(),
        pattern: "*".to_owned(),
        action: Action::Ask,
        source: source.clone(),
    })
}
