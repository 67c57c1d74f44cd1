//! A stream of bytes that outlasts the connections that carry it.
//!
//! Each side keeps what it sent until the other has acknowledged it, and after a break goes on from
//! the other's count. So nothing is lost, and nothing arrives twice.

use std::io;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::io::{
    AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf,
};
use tokio::sync::watch;
use tokio::time::timeout;

use super::{receive, send};

const PACKET_BYTES: usize = 32 * 1024;
const ACK_AFTER_BYTES: u64 = 512 * 1024;
const HEARTBEAT: Duration = Duration::from_secs(5);

/// A network that goes away closes nothing, so this much silence counts as a break.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
enum Packet {
    Data(#[serde(with = "serde_bytes")] Vec<u8>),
    Received(u64),
    Goodbye,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Disconnect {
    /// One side has closed the stream.
    Goodbye,
    Broken,
}

pub(crate) struct ResumableStream {
    from_user: ReadHalf<DuplexStream>,
    to_user: WriteHalf<DuplexStream>,
    unacknowledged: Mutex<Unacknowledged>,
    received: watch::Sender<u64>,
}

#[derive(Default)]
struct Unacknowledged {
    /// How many bytes came before these.
    start: u64,
    bytes: BytesMut,
}

impl ResumableStream {
    /// Gives its user's end too. That never makes a writer wait, or two sides that both write could
    /// block each other. Yamux bounds what is under way.
    pub fn new() -> (Self, DuplexStream) {
        let (own, users) = tokio::io::duplex(usize::MAX);
        let (from_user, to_user) = tokio::io::split(own);
        let (unacknowledged, received) = (Mutex::default(), watch::Sender::new(0));
        (Self { from_user, to_user, unacknowledged, received }, users)
    }

    pub fn received(&self) -> u64 {
        *self.received.borrow()
    }

    /// Runs over one connection until that ends. It can be cancelled at any moment.
    pub async fn carry(
        &mut self,
        mut input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
        other_has_received: u64,
    ) -> Disconnect {
        let Self { from_user, to_user, unacknowledged, received } = self;
        unacknowledged.lock().acknowledge(other_has_received);
        let ended = tokio::select! {
            ended = receive_packets(&mut input, to_user, unacknowledged, received) => ended,
            ended = send_packets(&mut output, from_user, unacknowledged, received.subscribe()) => ended,
        };
        ended.map_or(Disconnect::Broken, |()| Disconnect::Goodbye)
    }
}

impl Unacknowledged {
    fn acknowledge(&mut self, count: u64) {
        let acknowledged = count.saturating_sub(self.start).min(self.bytes.len() as u64);
        self.bytes.advance(acknowledged as usize);
        self.start += acknowledged;
    }
}

async fn receive_packets(
    input: &mut (impl AsyncRead + Unpin),
    to_user: &mut WriteHalf<DuplexStream>,
    unacknowledged: &Mutex<Unacknowledged>,
    received: &watch::Sender<u64>,
) -> io::Result<()> {
    loop {
        match timeout(IDLE_TIMEOUT, receive(input)).await?? {
            Packet::Data(bytes) => {
                // The write fails where the user has gone, which `send_packets` then tells the other side.
                let _ = to_user.write_all(&bytes).await;
                received.send_modify(|count| *count += bytes.len() as u64);
            }
            Packet::Received(count) => unacknowledged.lock().acknowledge(count),
            Packet::Goodbye => return Ok(()),
        }
    }
}

async fn send_packets(
    output: &mut (impl AsyncWrite + Unpin),
    from_user: &mut ReadHalf<DuplexStream>,
    unacknowledged: &Mutex<Unacknowledged>,
    mut received: watch::Receiver<u64>,
) -> io::Result<()> {
    let missed = unacknowledged.lock().bytes.to_vec();
    for bytes in missed.chunks(PACKET_BYTES) {
        send(output, &Packet::Data(bytes.to_vec())).await?;
    }
    let mut heartbeat = tokio::time::interval(HEARTBEAT);
    heartbeat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut told = *received.borrow();
    let mut buffer = vec![0; PACKET_BYTES];
    loop {
        let much_arrived = async {
            let _ = received.wait_for(|count| *count >= told + ACK_AFTER_BYTES).await;
        };
        let fresh = tokio::select! {
            length = from_user.read(&mut buffer) => Some(&buffer[..length?]),
            () = much_arrived => None,
            _ = heartbeat.tick() => None,
        };
        match fresh {
            Some([]) => return send(output, &Packet::Goodbye).await,
            Some(bytes) => {
                unacknowledged.lock().bytes.extend_from_slice(bytes);
                send(output, &Packet::Data(bytes.to_vec())).await?;
            }
            None => {
                told = *received.borrow();
                send(output, &Packet::Received(told)).await?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Passes on `length` bytes in each direction, and then breaks.
    async fn carry_until_break(
        one: &mut ResumableStream,
        other: &mut ResumableStream,
        length: u64,
    ) {
        let (one_has, other_has) = (one.received(), other.received());
        let [(one_out, other_in), (other_out, one_in)] = [(); 2].map(|()| tokio::io::duplex(999));
        let disconnects = tokio::join!(
            one.carry(one_in.take(length), one_out, other_has),
            other.carry(other_in.take(length), other_out, one_has),
        );
        assert_eq!(disconnects, (Disconnect::Broken, Disconnect::Broken));
    }

    #[tokio::test]
    async fn every_byte_arrives_once_wherever_the_connection_breaks() {
        let sent: Vec<u8> = (0..400_000u32).flat_map(u32::to_be_bytes).collect();
        let [(mut one, mut ones_user), (mut other, mut others_user)] =
            [ResumableStream::new(), ResumableStream::new()];
        ones_user.write_all(&sent).await.unwrap();
        others_user.write_all(&sent).await.unwrap();

        let mut lengths = [0, 3, 40, 33_000, 70_001, 600_000].into_iter().cycle();
        let all = sent.len() as u64;
        while one.received() < all || other.received() < all {
            let to_come = all - one.received().min(other.received());
            let length = lengths.next().unwrap();
            tokio::select! {
                () = carry_until_break(&mut one, &mut other, length) => {}
                () = tokio::time::sleep(Duration::from_millis(200)), if length > to_come => {}
            }
        }
        drop((one, other));
        for mut user in [ones_user, others_user] {
            let mut arrived = Vec::new();
            user.read_to_end(&mut arrived).await.unwrap();
            assert!(arrived == sent, "{} of {} bytes", arrived.len(), sent.len());
        }
    }
}
