//! Builds the UI where nobody has yet, as under `cargo install`.

use std::path::Path;
use std::process::Command;

const ROOT: &str = "../..";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_embedded = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    if is_embedded {
        // Cargo follows the files that were embedded, but would miss a new one.
        println!("cargo::rerun-if-changed={ROOT}/ui/dist");
    }
    if let Err(fault) = build_missing_ui() {
        // A debug build reads the UI from disk, so it can still get one later.
        let level = if is_embedded { "error" } else { "warning" };
        println!("cargo::{level}=The interface was not built: {fault}");
    }
}

fn build_missing_ui() -> Result<(), String> {
    let has = |path| Path::new(ROOT).join(path).exists();
    if has("ui/dist/index.html") {
        return Ok(());
    }
    if !has("node_modules/.package-lock.json") {
        npm("ci --include=dev --ignore-scripts")?;
    }
    npm("run build")
}

fn npm(arguments: &str) -> Result<(), String> {
    let mut npm = Command::new("npm");
    // Cargo takes this program's standard output for instructions.
    npm.args(arguments.split(' ')).current_dir(ROOT).stdout(std::io::stderr());
    match npm.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {arguments}` failed. Run cargo with -vv to see why")),
        Err(error) => Err(format!("npm did not start ({error}). Install Node.js")),
    }
}
