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
use crate::wire::{self, Hello, Line, Parting, Welcome};

const HELLO_PATIENCE: Duration = Duration::from_secs(45);

pub(super) async fn run(name: &str, folder: PathBuf) -> io::Result<()> {
    let listener =
        std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let mut told_to_end = signal(SignalKind::terminate())?;

    let (line, users_end) = Line::new();
    let worker = Arc::new(Worker::new(folder.clone()));
    let mut calls = JoinSet::new();
    let answering = wire::accept_streams(users_end, |stream| {
        while calls.try_join_next().is_some() {}
        calls.spawn(Arc::clone(&worker).answer(stream));
    });
    let last_socket = tokio::select! {
        biased;
        socket = keep_up(line, &listener, &folder) => socket,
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
async fn keep_up(mut line: Line, listener: &UnixListener, folder: &Path) -> Option<UnixStream> {
    let (mut socket, mut hello) =
        timeout(HELLO_PATIENCE, next_hello(listener, None)).await.ok()??;
    if hello.version != wire::VERSION {
        let _ = wire::send(&mut socket, &Welcome::OtherVersion(wire::VERSION.to_owned())).await;
        return None;
    }
    let (key, patience) = (hello.key.clone(), hello.patience);
    loop {
        // Porthole may notice a break first, and be back while the old connection still looks well.
        let coming_back = next_hello(listener, Some(&key));
        tokio::pin!(coming_back);
        let back = tokio::select! {
            parting = carry(&mut line, &mut socket, &hello, folder) => match parting {
                Parting::Goodbye => return Some(socket),
                Parting::Broken => None,
            },
            back = &mut coming_back => Some(back?),
        };
        drop(socket);
        (socket, hello) = match back {
            Some(back) => back,
            None => timeout(patience, coming_back).await.ok()??,
        };
    }
}

async fn carry(line: &mut Line, socket: &mut UnixStream, hello: &Hello, folder: &Path) -> Parting {
    let welcome = Welcome::Ready { received: line.received(), folder: folder.to_owned() };
    if wire::send(socket, &welcome).await.is_err() {
        return Parting::Broken;
    }
    let (input, output) = socket.split();
    line.carry(input, output, hello.received).await
}

async fn next_hello(listener: &UnixListener, key: Option<&str>) -> Option<(UnixStream, Hello)> {
    loop {
        let (mut socket, _) = listener.accept().await.ok()?;
        if let Ok(Ok(hello)) = timeout(HELLO_PATIENCE, wire::receive::<Hello>(&mut socket)).await
            && key.is_none_or(|key| key == hello.key)
        {
            return Some((socket, hello));
        }
    }
}
