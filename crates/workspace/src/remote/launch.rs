//! Starting the worker on another machine, after copying it there where it is missing.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::{Destination, Launcher, RemoteError};
use crate::ServerLog;
use crate::local::{blocking, environment_without};
use crate::wire::{self, Hello, Welcome};

/// Each script is one line with no quote that needs escaping, since it passes through whichever
/// login shell the user has there. The first two parameters are the folder and the program's name.
const PLACES: &str = r#"data=${1:-.porthole-worker}; data=${data#\~/}; case $data in /*) ;; *) data=$HOME/$data;; esac; program=$data/programs/$2"#;
const START: &str = r#"echo; if [ -x "$program" ]; then echo porthole: ready; shift 2; exec "$program" "$@" "$data"; fi; echo porthole: missing $(uname -sm)"#;
/// The size tells a whole copy from one that was cut short.
const INSTALL: &str = r#"umask 077; mkdir -p "$data/programs" && part=$(mktemp "$data/programs/.part.XXXXXX") || exit; if cat >"$part" && [ $(wc -c <"$part") -eq "$3" ] && chmod 700 "$part"; then for old in "$data"/programs/*; do [ "$old" = "$program" ] || rm -f "$old"; done; mv -f "$part" "$program"; else rm -f "$part"; exit 1; fi"#;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(45);
const COPY_TIMEOUT: Duration = Duration::from_secs(600);
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);
/// A shared ssh connection holds the error output open after its client has gone.
const STDERR_TIMEOUT: Duration = Duration::from_secs(1);
/// The most that a login script may print before the worker starts.
const MAX_GREETING_BYTES: u64 = 1 << 20;

type Result<T> = std::result::Result<T, RemoteError>;

/// The launcher's process. Dropping it ends the process.
pub(super) struct Launched {
    process: Child,
    pub input: ChildStdin,
    pub output: BufReader<ChildStdout>,
    log: ServerLog,
    logging: JoinHandle<()>,
}

/// How the worker is called there.
pub(super) struct Launch<'a> {
    pub destination: &'a Destination,
    /// `start` or `resume`.
    pub verb: &'a str,
    /// Tells this worker from others on that machine.
    pub name: &'a str,
}

struct Program {
    /// The name follows from the content, so another version is never taken for this one.
    name: String,
    content: Vec<u8>,
}

impl Launch<'_> {
    pub async fn greet(&self, hello: &Hello) -> Result<(Launched, Welcome)> {
        let program = self.read_program().await?;
        let mut launched = match self.start(&program).await? {
            Ok(launched) => launched,
            Err(system) => {
                // A worker that the settings name was built for that machine.
                if self.destination.worker.is_none() {
                    check_architecture(&self.place(), &system)?;
                }
                self.install(&program).await?;
                let said = " It may not be run from that folder.".to_owned();
                let refused = |_| RemoteError::NotCopied { place: self.place(), said };
                self.start(&program).await?.map_err(refused)?
            }
        };
        let greeting = async {
            wire::send(&mut launched.input, hello).await?;
            wire::receive(&mut launched.output).await
        };
        match timeout(ANSWER_TIMEOUT, greeting).await {
            Ok(Ok(welcome)) => Ok((launched, welcome)),
            _ => {
                let said = launched.stderr_tail().await;
                Err(RemoteError::NotStarted { place: self.place(), said })
            }
        }
    }

    /// Where the program is missing, gives what `uname -sm` says there.
    async fn start(&self, program: &Program) -> Result<std::result::Result<Launched, String>> {
        let mut launched = self.spawn(START, &[&program.name, self.verb, self.name])?;
        let answer = timeout(ANSWER_TIMEOUT, launched.answer()).await;
        let said = match answer {
            Ok(Some(answer)) if answer == "ready" => return Ok(Ok(launched)),
            Ok(Some(answer)) => {
                launched.finish().await;
                return Ok(Err(answer.trim_start_matches("missing").trim().to_owned()));
            }
            Ok(None) => launched.stderr_tail().await,
            Err(_) => format!(" It gave no answer in {} s.", ANSWER_TIMEOUT.as_secs()),
        };
        let advice = self.destination.launcher.advice();
        Err(RemoteError::Unreachable { place: self.place(), said, advice })
    }

    async fn install(&self, program: &Program) -> Result<()> {
        let size = program.content.len().to_string();
        let Launched { mut process, mut input, output: _open, log, logging } =
            self.spawn(INSTALL, &[&program.name, &size])?;
        let copying = async {
            // A launcher that stops reading says why as it exits.
            let _ = input.write_all(&program.content).await;
            drop(input);
            process.wait().await
        };
        if timeout(COPY_TIMEOUT, copying).await.is_ok_and(|it| it.is_ok_and(|it| it.success())) {
            return Ok(());
        }
        let said = stderr_tail(&log, logging).await;
        Err(RemoteError::NotCopied { place: self.place(), said })
    }

    fn spawn(&self, script: &str, parameters: &[&str]) -> Result<Launched> {
        let destination = self.destination;
        let failed = |error: io::Error| RemoteError::Unreachable {
            place: self.place(),
            said: format!(" {error}."),
            advice: destination.launcher.advice(),
        };
        if let Launcher::Image { data_here, .. } = &destination.launcher {
            std::fs::create_dir_all(data_here.join("home")).map_err(failed)?;
        }
        let parameters = [&[destination.data_there()], parameters].concat();
        let mut command = Command::new(destination.program());
        command.args(destination.arguments(&format!("{PLACES}; {script}"), &parameters));
        command.env_clear().envs(environment_without(&destination.secret_variables));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // In its own group, the launcher outlives Ctrl-C for long enough to send the goodbye.
        let spawned = command.process_group(0).kill_on_drop(true).spawn();
        let mut process = spawned.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => RemoteError::NoLauncher {
                place: self.place(),
                program: destination.program().to_owned(),
            },
            _ => failed(error),
        })?;
        let (Some(input), Some(output), Some(errors)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(failed(io::ErrorKind::BrokenPipe.into()));
        };
        let log = ServerLog::default();
        let logging = tokio::spawn(log.clone().follow(errors));
        Ok(Launched { process, input, output: BufReader::new(output), log, logging })
    }

    async fn read_program(&self) -> Result<Program> {
        let path = self.destination.worker.clone().unwrap_or_else(worker_beside_this_program);
        blocking(move || match std::fs::read(&path) {
            Ok(content) => {
                let name = format!("porthole-worker-{}", &blake3::hash(&content).to_hex()[..16]);
                Ok(Program { name, content })
            }
            Err(error) => Err(RemoteError::NoWorker { path, cause: error.to_string() }),
        })
        .await
    }

    fn place(&self) -> String {
        self.destination.launcher.label()
    }
}

impl Launched {
    /// Returns when the launcher has exited, which it does once the worker has.
    pub async fn finish(mut self) {
        let _ = timeout(EXIT_TIMEOUT, self.process.wait()).await;
    }

    async fn answer(&mut self) -> Option<String> {
        let mut lines = (&mut self.output).take(MAX_GREETING_BYTES).split(b'\n');
        loop {
            let line = lines.next_segment().await.ok()??;
            if let Some(answer) = line.strip_prefix(b"porthole: ") {
                return Some(String::from_utf8_lossy(answer).into_owned());
            }
        }
    }

    async fn stderr_tail(self) -> String {
        stderr_tail(&self.log, self.logging).await
    }
}

/// A whole sentence, or nothing.
async fn stderr_tail(log: &ServerLog, logging: JoinHandle<()>) -> String {
    let _ = timeout(STDERR_TIMEOUT, logging).await;
    match log.stderr_tail() {
        words if words.is_empty() => words,
        words => format!("{}.", words.trim_end_matches('.')),
    }
}

fn worker_beside_this_program() -> PathBuf {
    std::env::current_exe().unwrap_or_default().with_file_name("porthole-worker")
}

pub(super) fn check_architecture(place: &str, uname: &str) -> Result<()> {
    let here = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let there = uname.to_lowercase().replace("darwin", "macos");
    let there = there.replace("arm64", "aarch64").replace("amd64", "x86_64");
    if there == here {
        return Ok(());
    }
    Err(RemoteError::OtherArchitecture { place: place.to_owned(), there, here })
}
