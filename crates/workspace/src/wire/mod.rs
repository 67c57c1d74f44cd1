//! What Porthole and its worker say to each other.
//!
//! A launcher's input and output carry a [`ResumableStream`], which outlasts them. Yamux divides that into
//! streams, and each stream is one [`Call`]: its answer follows on it, and closing it cancels it.

mod calls;
pub(crate) mod fields;
mod resumable;
mod streams;
mod terminal;

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub(crate) use self::calls::*;
pub(crate) use self::resumable::{Disconnect, ResumableStream};
pub(crate) use self::streams::{Opener, Stream, accept_streams};
pub(crate) use self::terminal::{serve_terminal, use_terminal};

/// Above the largest file that a tool takes, and the most that a command's output keeps.
const MAX_MESSAGE_BYTES: u32 = 256 << 20;

/// The first thing said on every connection.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub version: String,
    /// Whoever comes back must know the one that the worker was started with.
    pub key: String,
    /// How many bytes of the link have arrived.
    pub received: u64,
    /// How long the worker waits for Porthole to come back.
    pub reconnect_timeout: Duration,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Welcome {
    Ready {
        received: u64,
        folder: std::path::PathBuf,
    },
    OtherVersion(String),
    /// The worker to come back to has ended.
    Gone,
}

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) async fn send(
    to: &mut (impl AsyncWrite + Unpin),
    message: &(impl Serialize + Sync),
) -> io::Result<()> {
    let body = rmp_serde::to_vec_named(message).map_err(io::Error::other)?;
    let length = checked_length(body.len())?;
    to.write_all(&[&length.to_be_bytes()[..], &body].concat()).await?;
    to.flush().await
}

/// Reads one message and no byte more. If it is cancelled, the stream is of no further use.
pub(crate) async fn receive<T: DeserializeOwned>(
    from: &mut (impl AsyncRead + Unpin),
) -> io::Result<T> {
    let length = checked_length(from.read_u32().await? as usize)?;
    let mut body = vec![0; length as usize];
    from.read_exact(&mut body).await?;
    rmp_serde::from_slice(&body).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// Returns when the other side has closed a stream on which it has nothing more to say.
pub(crate) async fn closed(stream: &mut (impl AsyncRead + Unpin)) {
    let _ = stream.read_u8().await;
}

fn checked_length(length: usize) -> io::Result<u32> {
    let fitting = u32::try_from(length).ok().filter(|length| *length <= MAX_MESSAGE_BYTES);
    fitting.ok_or_else(|| {
        let fault = format!("a message is over the limit of {} MB", MAX_MESSAGE_BYTES >> 20);
        io::Error::new(io::ErrorKind::InvalidData, fault)
    })
}
