//! A program that is spoken to over its standard input and output.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal};

use super::child::Launcher;
use crate::local::sandbox::Wrapper;
use crate::{Command, ProcessError, Server};

/// A protected path that appears later than this may be the user's own work.
const GUARD_TIME: Duration = Duration::from_secs(10);

/// The owner never waits for the child, whose id therefore cannot pass to another process.
pub(super) struct Owner(pub(super) tokio::process::Child);

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // The kill fails only where all of the processes have ended.
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }
}

impl Launcher {
    /// Blocks, and needs the runtime's context.
    pub(super) fn start_server(
        &self,
        command: &Command,
        variables: &[(String, String)],
    ) -> Result<Server, ProcessError> {
        let limits = command.limits.as_ref();
        let confined = limits.and_then(|limits| self.sandbox().confine(limits, None));
        let (wrapper, guard) = confined.map(|it| (it.wrapper, it.guard)).unzip();
        let wrapper = wrapper.unwrap_or(Wrapper::None);
        let mut program = wrapper.around(&["/bin/sh", "-c", &format!("exec {}", command.line)]);
        program
            .env_clear()
            .envs(self.environment.for_command(&command.secret_variables))
            .envs(variables.iter().cloned())
            .current_dir(&command.workdir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(limits) = limits.filter(|_| guard.is_some()) {
            self.sandbox().withhold_variables(limits, &mut program);
        }
        let mut child = wrapper.spawn(program)?;
        tokio::spawn(async move {
            tokio::time::sleep(GUARD_TIME).await;
            drop(guard);
        });
        let no_pipe = || io::Error::from(io::ErrorKind::BrokenPipe);
        Ok(Server {
            input: Box::new(child.stdin.take().ok_or_else(no_pipe)?),
            output: Box::new(child.stdout.take().ok_or_else(no_pipe)?),
            errors: Box::new(child.stderr.take().ok_or_else(no_pipe)?),
            owner: Box::new(Owner(child)),
        })
    }
}
