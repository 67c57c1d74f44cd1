//! Runs a cloud's CLI for what it prints, which is a secret.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use porthole_llm::KNOWN_PROVIDERS;
use tokio::process::Command;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_QUOTE: usize = 300;

/// A relative folder on the `PATH` is passed over, since a project could supply the program there.
pub(super) fn find(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let mut folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.find_map(|folder| which::which(folder.join(program)).ok())
}

/// The error quotes only what the program wrote to standard error.
pub(super) async fn output(
    program: &str,
    words: &[&str],
    workdir: &Path,
) -> Result<String, String> {
    let path = find(program).ok_or_else(|| format!("{program} is not installed"))?;
    let mut command = Command::new(path);
    command.args(words).current_dir(workdir).stdin(Stdio::null()).kill_on_drop(true);
    for name in KNOWN_PROVIDERS.iter().flat_map(|known| known.key_variables) {
        command.env_remove(name);
    }
    let output = tokio::time::timeout(TIME_LIMIT, command.output()).await;
    let output = output.map_err(|_| format!("{program} did not answer in time"))?;
    let output = output.map_err(|error| format!("{program} did not start: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    if output.status.success() && !printed.is_empty() {
        return Ok(printed);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let words = complaint.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    Err(match line.chars().take(MAX_QUOTE).collect::<String>() {
        line if line.is_empty() => format!("{program} gave no token"),
        line => format!("{program}: {line}"),
    })
}
