//! Runs the gate, and makes sense of what it printed.

use std::time::{Duration, Instant};

use porthole_protocol::GateRun;
use tokio_util::sync::CancellationToken;

use crate::{Command, Ending, Finished, ProcessError, Watch, Workspace};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const KEPT_LINES: usize = 80;
const KEPT_BYTES: usize = 6000;

pub async fn run_gate(
    workspace: &dyn Workspace,
    command: Command,
    cancel: &CancellationToken,
    output: &(dyn Fn(&str) + Send + Sync),
) -> Result<GateRun, ProcessError> {
    let line = command.line.clone();
    let started = Instant::now();
    let watch = Watch { timeout: TIMEOUT, cancel, output };
    let Finished { output, ending } = workspace.run(command, watch).await?;
    let passed = ending == Ending::Exited(0);
    let root = workspace.root().to_string_lossy();
    Ok(GateRun {
        command: line,
        is_hook: false,
        passed,
        ending: describe(ending),
        duration_ms: u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
        problems: if passed { Vec::new() } else { porthole_text::find_problems(&output, &root) },
        output: shortened(&output),
    })
}

fn describe(ending: Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exit {code}"),
        Ending::TimedOut => format!("stopped after {} minutes", TIMEOUT.as_secs() / 60),
        Ending::Cancelled => "stopped".to_owned(),
        Ending::Flooded => "stopped for printing too much".to_owned(),
    }
}

fn shortened(output: &str) -> String {
    match porthole_text::ends(output, KEPT_LINES, KEPT_BYTES) {
        Some(ends) => {
            format!(
                "{}\n[{} lines left out]\n{}",
                ends.head.trim_end(),
                ends.omitted_lines,
                ends.tail
            )
        }
        None => output.to_owned(),
    }
}
