//! Both ends of a terminal's stream: [`PtyEvent`]s go one way, and [`Control`]s the other.

use std::io;

use porthole_protocol::TerminalSize;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Stream, receive, send};
use crate::terminal::PtyBackend;
use crate::{Pty, PtyEvent};

#[derive(Serialize, Deserialize)]
enum Control {
    Input(ByteBuf),
    Resize(TerminalSize),
}

/// Porthole's side. Returns when the shell has ended, or nobody listens.
pub(crate) async fn use_terminal(backend: PtyBackend, stream: Stream) -> io::Result<()> {
    let PtyBackend { mut input, mut size, events } = backend;
    let (mut from_worker, mut to_worker) = tokio::io::split(stream);
    let hearing = async {
        while events.send(receive::<PtyEvent>(&mut from_worker).await?).await.is_ok() {}
        Ok(())
    };
    let telling = async {
        loop {
            let control = tokio::select! {
                Some(bytes) = input.recv() => Control::Input(bytes.into()),
                Ok(()) = size.changed() => Control::Resize(*size.borrow()),
                else => return,
            };
            if send(&mut to_worker, &control).await.is_err() {
                // The shell's last events may still wait to be read.
                return std::future::pending().await;
            }
        }
    };
    tokio::select! {
        heard = hearing => heard,
        () = telling => Ok(()),
        () = events.closed() => Ok(()),
    }
}

/// The worker's side.
pub(crate) async fn serve_terminal(pty: Pty, stream: Stream) -> io::Result<()> {
    let Pty { input, size, mut events } = pty;
    let (mut from_porthole, mut to_porthole) = tokio::io::split(stream);
    let telling = async {
        while let Some(event) = events.recv().await {
            send(&mut to_porthole, &event).await?;
        }
        Ok(())
    };
    let hearing = async {
        loop {
            match receive(&mut from_porthole).await? {
                // What is typed after the shell's end goes nowhere.
                Control::Input(bytes) => _ = input.send(bytes.into_vec()).await,
                Control::Resize(wanted) => _ = size.send_replace(wanted),
            }
        }
    };
    tokio::select! {
        ended = telling => ended,
        ended = hearing => ended,
    }
}
