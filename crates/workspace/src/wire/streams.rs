//! Many streams on one link, each with flow control of its own.

use std::future::poll_fn;
use std::task::Poll;

use async_compat::Compat;
use tokio::io::DuplexStream;
use tokio::sync::{mpsc, oneshot};
use yamux::{Config, Connection, Mode};

pub(crate) type Stream = Compat<yamux::Stream>;

/// Yamux ends the whole connection past this. A page of many modules opens a few hundred.
const MAX_STREAMS: usize = 4096;

fn connection(link: DuplexStream, mode: Mode) -> Connection<Compat<DuplexStream>> {
    let mut config = Config::default();
    config.set_max_num_streams(MAX_STREAMS);
    Connection::new(Compat::new(link), config, mode)
}

/// Porthole's side, which opens every stream.
pub(crate) struct Opener(mpsc::UnboundedSender<oneshot::Sender<Stream>>);

impl Opener {
    /// The streams work while the future is polled. It ends with the link, or with the opener.
    pub fn new(link: DuplexStream) -> (Self, impl Future<Output = ()>) {
        let (requests, mut queue) = mpsc::unbounded_channel::<oneshot::Sender<Stream>>();
        let mut connection = connection(link, Mode::Client);
        let mut waiting = None;
        let driving = poll_fn(move |cx| {
            loop {
                let asker = match waiting.take() {
                    Some(asker) => asker,
                    None => match queue.poll_recv(cx) {
                        Poll::Ready(Some(asker)) => asker,
                        Poll::Ready(None) => return Poll::Ready(()),
                        Poll::Pending => break,
                    },
                };
                match connection.poll_new_outbound(cx) {
                    Poll::Ready(Ok(stream)) => drop(asker.send(Compat::new(stream))),
                    Poll::Ready(Err(_)) => return Poll::Ready(()),
                    Poll::Pending => {
                        waiting = Some(asker);
                        break;
                    }
                }
            }
            // This moves the bytes. The worker opens no stream, so any result is the end.
            connection.poll_next_inbound(cx).map(drop)
        });
        (Self(requests), driving)
    }

    /// None once the link has ended.
    pub async fn open(&self) -> Option<Stream> {
        let (asker, stream) = oneshot::channel();
        self.0.send(asker).ok()?;
        stream.await.ok()
    }
}

/// The worker's side. Returns when the link has ended.
pub(crate) async fn accept_streams(link: DuplexStream, mut accept: impl FnMut(Stream)) {
    let mut connection = connection(link, Mode::Server);
    while let Some(Ok(stream)) = poll_fn(|cx| connection.poll_next_inbound(cx)).await {
        accept(Compat::new(stream));
    }
}
