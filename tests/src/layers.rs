//! The crates depend on each other as the table in ARCHITECTURE.md says.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

struct Row {
    /// A crate for tests has no layer, and only tests may depend on it.
    layer: Option<u32>,
    excluded: Vec<String>,
    has_no_io: bool,
}

fn crates_in(cell: &str) -> Vec<String> {
    cell.split('`').skip(1).step_by(2).map(|name| format!("porthole-{name}")).collect()
}

fn table() -> BTreeMap<String, Row> {
    let map = include_str!("../../ARCHITECTURE.md");
    let lines = map.lines().skip_while(|line| !line.starts_with("| Layer |")).skip(2);
    let mut table = BTreeMap::new();
    for line in lines.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        for name in crates_in(cells[2]) {
            let row = Row {
                layer: cells[1].parse().ok(),
                excluded: crates_in(cells[4]),
                has_no_io: cells[4] == "I/O",
            };
            table.insert(name, row);
        }
    }
    table
}

/// The files under `paths` that match, apart from tests.
fn files_matching(pattern: &str, folder: &str, paths: &[&str]) -> String {
    let mut grep = Command::new("grep");
    grep.args(["-rlE", "--exclude=tests.rs", "--exclude-dir=tests", pattern]).args(paths);
    let found = grep.current_dir(format!("{}/../{folder}", env!("CARGO_MANIFEST_DIR"))).output();
    let found = found.unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stderr), "");
    String::from_utf8(found.stdout).unwrap()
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
    let (table, packages) = (table(), packages_in_crates());
    assert_eq!(packages.iter().map(name).collect::<Vec<_>>(), Vec::from_iter(table.keys()));
    for package in &packages {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|it| it["path"].is_string() && it["kind"] != "dev") {
            let (upper, lower) = (name(package), name(dependency));
            let is_below = table[lower].layer.is_some() && table[lower].layer < table[upper].layer;
            assert!(is_below, "{upper} depends on {lower}, which is not in a lower layer");
            assert!(!table[upper].excluded.iter().any(|it| it == lower), "{upper} uses {lower}");
        }
    }
}

#[test]
fn a_crate_without_io_touches_no_file_process_or_socket() {
    let table = table();
    let pure = table.iter().filter(|(_, row)| row.has_no_io);
    let sources: Vec<String> =
        pure.map(|(name, _)| name.replace("porthole-", "") + "/src").collect();
    let sources: Vec<&str> = sources.iter().map(String::as_str).collect();
    let io = r"\b(tokio|fs|process)::|\b(TcpStream|TcpListener|UdpSocket)\b";
    // That module is a test, which writes the generated types.
    assert_eq!(files_matching(io, "crates", &sources), "protocol/src/typescript.rs\n");
}

#[test]
fn one_file_of_the_interface_imports_tauri() {
    assert_eq!(files_matching("@tauri-apps/", "ui", &["src"]), "src/api/desktop.ts\n");
}

#[test]
fn only_the_state_machine_assigns_a_cards_role_or_status() {
    let assignment = r"(\.role|run\.status|\.run)(, [^=]*\)|\))? = ";
    let crates = ["board", "card", "changes", "chats", "routines", "store", "turns", "worktrees"];
    assert_eq!(files_matching(assignment, "crates", &crates), "card/src/lifecycle.rs\n");
}
