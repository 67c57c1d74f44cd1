//! Tells a change that gives a card's agent more room from one that gives it less.

use std::path::Path;

use porthole_policy::EditScope;
use porthole_project::LoadedProject;
use porthole_protocol::{CardScope, TurnOptions};

pub(super) struct Limits {
    pub choices: TurnOptions,
    pub scope: CardScope,
}

/// A phrase for each limit that the change may loosen.
pub(super) fn loosened(before: &Limits, after: &Limits, project: &LoadedProject) -> Vec<String> {
    let (old, new) = (&before.choices, &after.choices);
    let mut changes = Vec::new();
    // Nothing tells which of two commands is the stricter.
    let new_gate = project.gate(new.gate.as_deref());
    if let Some(gate) = project.gate(old.gate.as_deref()).filter(|it| Some(it) != new_gate.as_ref())
    {
        changes.push(format!("Replace the gate {gate} with {}", or_none(new_gate)));
    }
    if is_raised(old.max_steps, new.max_steps) {
        changes.push(format!("Raise the limit on steps to {}", or_none(new.max_steps)));
    }
    if is_raised(old.max_cost, new.max_cost) {
        changes.push(format!("Raise the limit on dollars to {}", or_none(new.max_cost)));
    }
    // A model with no known price would never reach the limit.
    if old.max_cost.is_some() && old.model != new.model {
        changes.push(format!("Spend its budget on the model {}", or_none(new.model.as_ref())));
    }
    changes.extend(widened_files(&before.scope.files, &after.scope.files));
    let freed = before.scope.read_only.iter().filter(|path| !after.scope.read_only.contains(path));
    changes.extend(freed.map(|path| format!("Let it edit the read-only {path}")));
    changes
}

fn widened_files(old: &[String], new: &[String]) -> Option<String> {
    if old.is_empty() {
        return None;
    }
    let new: Vec<&str> = new.iter().map(|path| path.trim()).filter(|it| !it.is_empty()).collect();
    if new.is_empty() {
        return Some("Let it edit every file".to_owned());
    }
    let bounds = EditScope::new(&CardScope { files: old.to_vec(), ..CardScope::default() });
    let is_within = |path: &str| {
        let is_plain = !path.contains(['*', '?']) && Path::new(path).is_relative();
        old.iter().any(|kept| kept == path) || is_plain && bounds.allows(Path::new(path))
    };
    let more: Vec<&str> = new.into_iter().filter(|path| !is_within(path)).collect();
    (!more.is_empty()).then(|| format!("Let it edit {}", more.join(", ")))
}

fn is_raised<T: PartialOrd>(old: Option<T>, new: Option<T>) -> bool {
    old.is_some_and(|old| new.is_none_or(|new| new > old))
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "none".to_owned(), |value| value.to_string())
}
