//! Installs an adapter from npm, into Porthole's own folder.

use std::process::Stdio;
use std::time::Duration;

use porthole_protocol::{ErrorCode, Failure, ModelRef, bad_request};
use tokio::process::Command;

use crate::Result;
use crate::guest::{Guests, model_of};
use crate::known::known;

const TIMEOUT: Duration = Duration::from_secs(900);
const SHOWN_LINES: usize = 8;

impl Guests {
    /// Also updates an adapter that is installed. npm chooses the newest that this Node.js can run.
    pub async fn install(&self, name: &str, secret_variables: &[String]) -> Result<ModelRef> {
        let agent = known(name).filter(|agent| agent.adapted.is_some()).ok_or_else(|| {
            bad_request(format!("Porthole has no adapter for {name:?}. Choose claude or codex"))
        })?;
        let failed = |cause: String| {
            Failure::new(ErrorCode::Guest, format!("{} was not installed. {cause}", agent.package))
        };
        let npm = which::which("npm")
            .map_err(|_| failed("npm was not found. Install Node.js, and try again".to_owned()))?;
        let folder = self.folder_of(agent);
        tokio::fs::create_dir_all(&folder).await.map_err(|error| failed(error.to_string()))?;

        let mut command = Command::new(npm);
        command.args(["install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"]);
        command.arg("--prefix").arg(&folder).arg(agent.package);
        command.current_dir(&folder).stdin(Stdio::null()).kill_on_drop(true);
        for name in secret_variables {
            command.env_remove(name);
        }
        let output = tokio::time::timeout(TIMEOUT, command.output()).await;
        let output =
            output.map_err(|_| failed("npm took too long. Check the network".to_owned()))?;
        let output = output.map_err(|error| failed(format!("npm did not start: {error}")))?;
        if output.status.success() {
            return Ok(model_of(name));
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<&str> = errors.lines().take(SHOWN_LINES).collect();
        Err(failed(format!("npm said:\n{}", lines.join("\n"))))
    }
}
