//! Carries the connections to a port of this machine back to Porthole.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::StreamExt;
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;

use crate::wire::{self, Stream};
use crate::{Connection, Listener, ProcessError};

/// The connections that Porthole has not fetched yet. Only it can open a stream for one.
#[derive(Default)]
pub(super) struct Arrivals {
    last_number: AtomicU64,
    waiting: Mutex<HashMap<u64, Box<dyn Connection>>>,
}

impl Arrivals {
    /// Returns when Porthole closes the stream.
    pub async fn announce(
        &self,
        listener: Result<Listener, ProcessError>,
        mut stream: Stream,
    ) -> io::Result<()> {
        let Listener { port, mut connections } = match listener {
            Ok(listener) => listener,
            Err(error) => return wire::send(&mut stream, &Err::<u16, _>(error)).await,
        };
        wire::send(&mut stream, &Ok::<_, ProcessError>(port)).await?;
        loop {
            let connection = tokio::select! {
                Some(connection) = connections.next() => connection,
                _ = stream.read_u8() => return Ok(()),
            };
            let number = self.last_number.fetch_add(1, Ordering::Relaxed);
            self.waiting.lock().insert(number, connection);
            wire::send(&mut stream, &number).await?;
        }
    }

    pub async fn accept(&self, number: u64, stream: Stream) -> io::Result<()> {
        let connection = self.waiting.lock().remove(&number).ok_or(io::ErrorKind::NotFound)?;
        crate::network::relay(connection, stream).await;
        Ok(())
    }
}
