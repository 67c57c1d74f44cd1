//! Starts a decoder's process, and reads its replies.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

use crate::DecodeError;
use crate::message::{DECODER_VARIABLE, Job, Reply};

/// For one picture, or one page.
const PATIENCE: Duration = Duration::from_secs(30);
/// All that it gets of the environment, which holds keys.
const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

pub struct Decoder {
    child: Child,
    replies: BufReader<ChildStdout>,
    memory_mb: u64,
}

impl Decoder {
    pub async fn start(job: Job, memory_mb: u64) -> Result<Self, DecodeError> {
        let inherited = LOADER_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
        let mut child = Command::new(own_program()?)
            .env_clear()
            .envs(inherited.into_iter().flatten())
            .env(DECODER_VARIABLE, memory_mb.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut input, output) = pipes.ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        input.write_all(&rmp_serde::to_vec(&job).map_err(io::Error::other)?).await?;
        Ok(Self { child, replies: BufReader::new(output), memory_mb })
    }

    pub async fn next(&mut self) -> Result<Reply, DecodeError> {
        match timeout(PATIENCE, self.read_reply()).await {
            Ok(Some(Reply::Invalid(cause))) => Err(DecodeError::Invalid(cause)),
            Ok(Some(reply)) => Ok(reply),
            Ok(None) => Err(self.crashed()),
            Err(_) => Err(DecodeError::TooSlow(PATIENCE.as_secs())),
        }
    }

    pub fn crashed(&self) -> DecodeError {
        DecodeError::Crashed(self.memory_mb)
    }

    /// Returns when the process is gone.
    pub async fn end(mut self) {
        let _ = self.child.kill().await;
    }

    async fn read_reply(&mut self) -> Option<Reply> {
        let length = self.replies.read_u32().await.ok()?;
        let mut bytes = Vec::new();
        (&mut self.replies).take(length.into()).read_to_end(&mut bytes).await.ok()?;
        rmp_serde::from_slice(&bytes).ok()
    }
}

/// On Linux, the link still leads to this very program after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
