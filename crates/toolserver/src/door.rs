//! The socket on which the window takes the calls of `porthole mcp serve`.
//!
//! Each call has a connection of its own, so the window can open and close while an agent runs.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use porthole_protocol::SessionId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::request::{ToolReply, ToolRequest};

const SOCKET: &str = "mcp.sock";
const MAX_MESSAGE_BYTES: u64 = 64_000_000;

/// Where the calls of one `porthole mcp serve` belong.
#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub project: PathBuf,
    /// The chat that shows them.
    pub chat: SessionId,
}

#[derive(Serialize, Deserialize)]
struct Forwarded {
    visit: Visit,
    client: String,
    tool: String,
    arguments: Value,
}

pub struct Door {
    /// The socket is named through this, since a socket's path may have only about 100 bytes.
    _folder: File,
    path: PathBuf,
}

impl Door {
    /// `folder` has to be one that no sandboxed command can see.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let opened = File::open(folder)?;
        let short = PathBuf::from(format!("/proc/self/fd/{}", opened.as_raw_fd()));
        let path = if short.exists() { short.join(SOCKET) } else { folder.join(SOCKET) };
        Ok(Self { _folder: opened, path })
    }

    /// Takes calls until the future is dropped. Returns at once where another process takes them.
    pub async fn answer(&self, calls: mpsc::Sender<(Visit, ToolRequest)>) -> io::Result<()> {
        if UnixStream::connect(&self.path).await.is_ok() {
            return Ok(());
        }
        // The socket of a process that has ended stays behind.
        let _ = std::fs::remove_file(&self.path);
        let listener = UnixListener::bind(&self.path)?;
        std::fs::set_permissions(&self.path, std::fs::Permissions::from_mode(0o600))?;
        loop {
            let (connection, _) = listener.accept().await?;
            tokio::spawn(take_call(BufReader::new(connection), calls.clone()));
        }
    }

    /// Has the window run the call. Gives none where no window is open.
    pub async fn forward(&self, visit: &Visit, request: &ToolRequest) -> Option<ToolReply> {
        let mut window = BufReader::new(UnixStream::connect(&self.path).await.ok()?);
        let call = Forwarded {
            visit: visit.clone(),
            client: request.client.clone(),
            tool: request.tool.clone(),
            arguments: request.arguments.clone(),
        };
        let asking = async {
            send(&mut window, &call).await?;
            receive(&mut window).await
        };
        let reply = request.abandoned.run_until_cancelled(asking).await.and_then(Result::ok);
        Some(reply.unwrap_or_else(ToolReply::cut_off))
    }
}

async fn take_call(
    mut agent: BufReader<UnixStream>,
    calls: mpsc::Sender<(Visit, ToolRequest)>,
) -> io::Result<()> {
    let Forwarded { visit, client, tool, arguments } = receive(&mut agent).await?;
    let (abandoned, (reply, replied)) = (CancellationToken::new(), oneshot::channel());
    let _when_closed = abandoned.clone().drop_guard();
    let request = ToolRequest { client, tool, arguments, abandoned, reply };
    calls.send((visit, request)).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
    let reply = tokio::select! {
        reply = replied => reply.unwrap_or_else(|_| ToolReply::cut_off()),
        _ = agent.read_u8() => return Ok(()),
    };
    send(&mut agent, &reply).await
}

async fn send(peer: &mut BufReader<UnixStream>, message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    peer.write_all(line.as_bytes()).await
}

async fn receive<T: DeserializeOwned>(peer: &mut BufReader<UnixStream>) -> io::Result<T> {
    let mut line = Vec::new();
    peer.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
