//! The worker's life: from Porthole's first hello to its goodbye, or until it has been gone too long.

use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::calls::Worker;
use crate::wire::{self, Disconnect, Hello, ResumableStream, Welcome};

const HELLO_TIMEOUT: Duration = Duration::from_secs(45);

pub(super) async fn run(name: &str, folder: PathBuf) -> io::Result<()> {
    let listener =
        std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let mut told_to_end = signal(SignalKind::terminate())?;

    let (link, users_end) = ResumableStream::new();
    let worker = Arc::new(Worker::new(folder.clone()));
    let mut calls = JoinSet::new();
    let answering = wire::accept_streams(users_end, |stream| {
        while calls.try_join_next().is_some() {}
        calls.spawn(Arc::clone(&worker).answer(stream));
    });
    let last_socket = tokio::select! {
        biased;
        socket = maintain(link, &listener, &folder) => socket,
        () = answering => None,
        _ = told_to_end.recv() => None,
    };
    let _ = std::fs::remove_file(name);
    worker.end_jobs().await;
    calls.shutdown().await;
    // Porthole waits for this, and then knows that nothing is left.
    drop(last_socket);
    Ok(())
}

/// Gives the socket on which the goodbye came.
async fn maintain(
    mut link: ResumableStream,
    listener: &UnixListener,
    folder: &Path,
) -> Option<UnixStream> {
    let (mut socket, mut hello) =
        timeout(HELLO_TIMEOUT, next_hello(listener, None)).await.ok()??;
    if hello.version != wire::VERSION {
        let _ = wire::send(&mut socket, &Welcome::OtherVersion(wire::VERSION.to_owned())).await;
        return None;
    }
    let (key, reconnect_timeout) = (hello.key.clone(), hello.reconnect_timeout);
    loop {
        // Porthole may notice a break first, and be back while the old connection still looks well.
        let coming_back = next_hello(listener, Some(&key));
        tokio::pin!(coming_back);
        let back = tokio::select! {
            disconnect = carry(&mut link, &mut socket, &hello, folder) => match disconnect {
                Disconnect::Goodbye => return Some(socket),
                Disconnect::Broken => None,
            },
            back = &mut coming_back => Some(back?),
        };
        drop(socket);
        (socket, hello) = match back {
            Some(back) => back,
            None => timeout(reconnect_timeout, coming_back).await.ok()??,
        };
    }
}

async fn carry(
    link: &mut ResumableStream,
    socket: &mut UnixStream,
    hello: &Hello,
    folder: &Path,
) -> Disconnect {
    let welcome = Welcome::Ready { received: link.received(), folder: folder.to_owned() };
    if wire::send(socket, &welcome).await.is_err() {
        return Disconnect::Broken;
    }
    let (input, output) = socket.split();
    link.carry(input, output, hello.received).await
}

async fn next_hello(listener: &UnixListener, key: Option<&str>) -> Option<(UnixStream, Hello)> {
    loop {
        let (mut socket, _) = listener.accept().await.ok()?;
        if let Ok(Ok(hello)) = timeout(HELLO_TIMEOUT, wire::receive::<Hello>(&mut socket)).await
            && key.is_none_or(|key| key == hello.key)
        {
            return Some((socket, hello));
        }
    }
}
