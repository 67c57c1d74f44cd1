//! The crates depend on each other as the table in ARCHITECTURE.md says.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

/// A crate for tests has no layer, and only tests may depend on it.
fn layers() -> BTreeMap<String, Option<u32>> {
    let map = include_str!("../../ARCHITECTURE.md");
    let table = map.lines().skip_while(|line| !line.starts_with("| Layer |")).skip(2);
    let mut layers = BTreeMap::new();
    for row in table.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        for name in cells[2].split('`').skip(1).step_by(2) {
            layers.insert(format!("porthole-{name}"), cells[1].parse().ok());
        }
    }
    layers
}

fn packages_in_crates() -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let folder = format!("{}/crates/", metadata["workspace_root"].as_str().unwrap());
    let mut packages = metadata["packages"].as_array().unwrap().clone();
    packages.retain(|package| package["manifest_path"].as_str().unwrap().starts_with(&folder));
    packages.sort_by_key(|package| package["name"].to_string());
    packages
}

fn name(package: &Value) -> &str {
    package["name"].as_str().unwrap()
}

#[test]
fn each_crate_is_in_the_table_and_depends_only_on_lower_layers() {
    let (layers, packages) = (layers(), packages_in_crates());
    assert_eq!(packages.iter().map(name).collect::<Vec<_>>(), Vec::from_iter(layers.keys()));
    for package in &packages {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|it| it["path"].is_string() && it["kind"] != "dev") {
            let (upper, lower) = (name(package), name(dependency));
            let is_below = layers[lower].is_some() && layers[lower] < layers[upper];
            assert!(is_below, "{upper} depends on {lower}, which is not in a lower layer");
        }
    }
}

#[test]
fn only_the_state_machine_assigns_a_cards_role_or_status() {
    let assignment = r"(\.role|run\.status|\.run)(, [^=]*\)|\))? = ";
    let mut grep = Command::new("grep");
    grep.args(["-rlE", "--include=*.rs", "--exclude=tests.rs", "--exclude-dir=tests", assignment]);
    grep.args(["board", "card", "changes", "chats", "routines", "store", "turns", "worktrees"]);
    let found = grep.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates")).output();
    assert_eq!(String::from_utf8(found.unwrap().stdout).unwrap(), "card/src/lifecycle.rs\n");
}
