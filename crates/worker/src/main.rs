//! `porthole-worker`. It links nothing but the workspace, so it is quick to copy and to build for
//! another machine.

use std::process::ExitCode;

use porthole_workspace::{WorkerError, run_worker};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(if matches!(error, WorkerError::Usage) { 2 } else { 1 })
        }
    }
}

fn run() -> Result<(), WorkerError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(run_worker(&arguments));
    // A relay's read of its input cannot be cancelled, and waiting for it would hang the exit.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    outcome
}
