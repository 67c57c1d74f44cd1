//! The program that runs on another machine, and does there what Porthole asks.
//!
//! The process that the launcher starts only relays its input and output to a socket. The worker
//! proper listens there, so it outlives a broken connection, and a new relay finds it again.

mod arrivals;
mod calls;
mod listen;
mod policies;
mod processes;
mod worktrees;

use std::fs::DirBuilder;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::net::UnixStream;

use crate::wire::{self, Hello, Welcome};

/// The worker's folders that no tool and no sandboxed command may open.
const PRIVATE: [&str; 3] = ["checkpoints", "programs", SOCKETS];
const SOCKETS: &str = "sockets";

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("Porthole starts this program by itself, on the machines that its settings name")]
    Usage,
    #[error("Cannot use {}: {source}", folder.display())]
    Folder { folder: PathBuf, source: io::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The arguments are a verb, the worker's name and its folder.
pub async fn run_worker(arguments: &[String]) -> Result<(), WorkerError> {
    let [verb, name, folder] = arguments else { return Err(WorkerError::Usage) };
    let unusable = |source| WorkerError::Folder { folder: folder.into(), source };
    let folder = enter(Path::new(folder)).map_err(unusable)?;
    match verb.as_str() {
        "start" => {
            let listener = UnixListener::bind(name).map_err(unusable)?;
            let socket = UnixStream::connect(name).await?;
            start_listening(listener, name, &folder)?;
            relay(socket).await?;
        }
        "resume" => match UnixStream::connect(name).await {
            Ok(socket) => relay(socket).await?,
            Err(_) => report_worker_gone(name).await?,
        },
        "listen" => listen::run(name, folder).await?,
        _ => return Err(WorkerError::Usage),
    }
    Ok(())
}

/// Goes into the sockets' folder, since the whole path of one may be longer than a socket's can be.
fn enter(folder: &Path) -> io::Result<PathBuf> {
    for name in PRIVATE {
        DirBuilder::new().recursive(true).mode(0o700).create(folder.join(name))?;
    }
    let folder = folder.canonicalize()?;
    std::env::set_current_dir(folder.join(SOCKETS))?;
    Ok(folder)
}

/// The worker gets its socket as its input, ready to use.
fn start_listening(listener: UnixListener, name: &str, folder: &Path) -> io::Result<()> {
    let mut worker = tokio::process::Command::new(std::env::current_exe()?);
    worker.args(["listen", name]).arg(folder).process_group(0);
    worker.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null());
    worker.spawn().map(drop)
}

/// Ends when the worker closes the socket, which it does last of all.
async fn relay(socket: UnixStream) -> io::Result<()> {
    let (mut from_worker, mut to_worker) = socket.into_split();
    tokio::spawn(async move { tokio::io::copy(&mut tokio::io::stdin(), &mut to_worker).await });
    tokio::io::copy(&mut from_worker, &mut tokio::io::stdout()).await.map(drop)
}

async fn report_worker_gone(name: &str) -> io::Result<()> {
    // A worker that was killed has left its socket.
    let _ = std::fs::remove_file(name);
    wire::receive::<Hello>(&mut tokio::io::stdin()).await?;
    wire::send(&mut tokio::io::stdout(), &Welcome::Gone).await
}
