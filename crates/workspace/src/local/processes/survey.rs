//! What a project's own files say of its stack, and of how to check it.

use std::path::Path;

use serde_json::Value;

use super::package::{package, package_manager};
use crate::Survey;

/// Packages whose major version changes how code is written.
const FRAMEWORKS: &[&str] = &[
    "typescript",
    "react",
    "next",
    "vue",
    "nuxt",
    "svelte",
    "@angular/core",
    "solid-js",
    "astro",
    "express",
    "vite",
    "tailwindcss",
    "vitest",
    "jest",
    "@playwright/test",
];

/// A file in the root, the stack that it stands for, and the usual check.
const MARKERS: &[(&str, &str, Option<&str>)] = &[
    ("Cargo.toml", "Rust (cargo)", Some("cargo test")),
    ("go.mod", "Go", Some("go test ./...")),
    ("pytest.ini", "pytest", Some("pytest -q")),
    ("conftest.py", "pytest", Some("pytest -q")),
    ("pyproject.toml", "Python", None),
    ("requirements.txt", "Python", None),
    ("Gemfile", "Ruby (bundler)", None),
    ("pom.xml", "Java (Maven)", Some("mvn -q test")),
];

pub(super) fn of(root: &Path) -> Survey {
    let (mut stack, mut checks) = (Vec::new(), Vec::new());
    if let Some(package) = package(root) {
        let manager = package_manager(root);
        stack.push(format!("Node.js ({manager})"));
        stack.extend(frameworks(&package));
        checks
            .extend(checking_scripts(&package).iter().map(|name| format!("{manager} run {name}")));
    }
    for (file, name, check) in MARKERS {
        if root.join(file).is_file() && !stack.iter().any(|known| known == name) {
            stack.push((*name).to_owned());
            checks.extend(check.map(str::to_owned));
        }
    }
    if configures_pytest(&root.join("pyproject.toml")) {
        checks.push("pytest -q".to_owned());
    }
    checks.dedup();
    Survey { stack, gate: (!checks.is_empty()).then(|| checks.join(" && ")) }
}

fn configures_pytest(file: &Path) -> bool {
    file.is_file() && std::fs::read_to_string(file).is_ok_and(|text| text.contains("pytest"))
}

fn frameworks(package: &Value) -> impl Iterator<Item = String> {
    FRAMEWORKS.iter().filter_map(|name| {
        let range = package["dependencies"].get(name).or(package["devDependencies"].get(name))?;
        let mut numbers = range.as_str()?.split(|letter: char| !letter.is_ascii_digit());
        Some(match numbers.find(|digits| !digits.is_empty()) {
            Some(major) => format!("{name} {major}"),
            None => (*name).to_owned(),
        })
    })
}

fn checking_scripts(package: &Value) -> Vec<&'static str> {
    // `npm init` writes a test script that always fails.
    let is_real = |name: &&str| {
        package["scripts"][*name]
            .as_str()
            .is_some_and(|script| !script.contains("no test specified"))
    };
    let choices: [&[&str]; 3] = [&["check"], &["typecheck", "lint", "test"], &["build"]];
    let found = choices.map(|names| names.iter().copied().filter(is_real).collect::<Vec<_>>());
    found.into_iter().find(|names| !names.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survey_of(files: &[(&str, &str)]) -> (String, Option<String>) {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join(".git")).unwrap();
        for (name, content) in files {
            std::fs::write(root.path().join(name), content).unwrap();
        }
        let Survey { stack, gate } = of(root.path());
        (stack.join(", "), gate)
    }

    #[test]
    fn names_the_stack_and_suggests_a_gate() {
        let app = r#"{"scripts": {"test": "vitest", "lint": "eslint", "build": "vite build"},
                      "dependencies": {"react": "^19.1.0"}, "devDependencies": {"vite": "latest"}}"#;
        let (stack, gate) = survey_of(&[("package.json", app), ("yarn.lock", ""), ("go.mod", "")]);
        assert_eq!(stack, "Node.js (yarn), react 19, vite, Go");
        assert_eq!(gate.unwrap(), "yarn run lint && yarn run test && go test ./...");

        let fresh = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert_eq!(survey_of(&[("package.json", fresh)]).1, None);
        let python = [("pyproject.toml", "[tool.pytest.ini_options]"), ("requirements.txt", "")];
        assert_eq!(survey_of(&python), ("Python".to_owned(), Some("pytest -q".to_owned())));
    }
}
