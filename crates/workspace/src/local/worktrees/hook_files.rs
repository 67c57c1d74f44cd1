//! Which files say what a repository's hooks do.

use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};

use serde_json::{Map, Value};

/// How the names of hook managers' settings and folders begin.
const MANAGER_FILES: [&str; 13] = [
    ".commitlintrc",
    ".husky",
    ".lefthook",
    ".lintstagedrc",
    ".overcommit.yml",
    ".pre-commit-config.",
    ".simple-git-hooks.",
    "commitlint.config.",
    "husky.config.",
    "lefthook-local.",
    "lefthook.",
    "lint-staged.config.",
    "simple-git-hooks.",
];

/// The same settings in a `package.json`.
const MANAGER_KEYS: [&str; 4] = ["commitlint", "husky", "lint-staged", "simple-git-hooks"];

/// Words after which a path is a script that runs, and not a file that is checked.
const RUNNERS: [&str; 14] = [
    ".", "bash", "bun", "entry:", "exec", "node", "perl", "python", "python3", "ruby", "run:",
    "sh", "source", "tsx",
];

/// `path` is from the top of the repository.
pub(super) fn is_manager_file(path: &str) -> bool {
    path.split('/').any(|part| MANAGER_FILES.iter().any(|start| part.starts_with(start)))
}

/// The paths, from the top of the repository, that a hook or its settings seem to run.
pub(super) fn scripts_run_by(text: &str) -> Vec<String> {
    let mut scripts = Vec::new();
    for command in text.split(['\n', ';', '&', '|']) {
        let command = command.replace("$(git rev-parse --show-toplevel)", ".");
        let command = command.replace(['"', '\''], "");
        let mut is_run = true;
        for word in command.split_whitespace().take_while(|word| !word.starts_with('#')) {
            let path = word.trim_start_matches("./");
            let is_inside =
                Path::new(path).components().all(|it| matches!(it, Component::Normal(_)));
            if is_run && is_inside && word.contains(['/', '.']) {
                scripts.push(path.to_owned());
            }
            is_run = RUNNERS.contains(&word) || is_run && ["if", "!", "then"].contains(&word);
        }
    }
    scripts
}

/// The card's `package.json` with the person's hook settings. None where it has those already.
pub(super) fn with_hook_settings(cards: &[u8], persons: &[u8]) -> Option<Vec<u8>> {
    let parse = |bytes: &[u8]| {
        serde_json::from_str::<Map<String, Value>>(&porthole_text::decode(bytes).text).ok()
    };
    let (mut cards, persons) = (parse(cards)?, parse(persons)?);
    if MANAGER_KEYS.iter().all(|key| cards.get(*key) == persons.get(*key)) {
        return None;
    }
    for key in MANAGER_KEYS {
        match persons.get(key) {
            Some(value) => cards.insert(key.to_owned(), value.clone()),
            None => cards.remove(key),
        };
    }
    Some(format!("{:#}\n", Value::Object(cards)).into_bytes())
}

/// The names of the files in a folder that git would run as hooks.
pub(super) fn executables(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let programs = entries.filter(|entry| is_executable(&entry.path()));
    let names = programs.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| !name.ends_with(".sample")).collect()
}

pub(super) fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_runs_is_told_from_a_file_that_is_checked() {
        let hook = "#!/bin/sh\n./bin/lint src/a.js && node 'tools/check.js' b.js\n\
            grep x src/c.js # sh old.sh\n  entry: scripts/scan.py\nsh ../outside.sh\n\
            exec \"$(git rev-parse --show-toplevel)/ci/hook\"";
        let expected = ["bin/lint", "tools/check.js", "scripts/scan.py", "ci/hook"];
        assert_eq!(scripts_run_by(hook), expected);
    }

    #[test]
    fn only_the_hook_settings_of_a_package_are_replaced() {
        let persons = br#"{"version": "1", "lint-staged": {"*": "eslint"}}"#;
        let same = br#"{"version": "2", "lint-staged": {"*": "eslint"}}"#;
        assert_eq!(with_hook_settings(same, persons), None);
        let fixed = with_hook_settings(br#"{"version": "2", "husky": {}}"#, persons).unwrap();
        let parse = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
        assert_eq!(parse(&fixed), parse(same));
    }
}
