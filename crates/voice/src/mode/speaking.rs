use std::pin::pin;
use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Shared;
use crate::Result;
use crate::devices::Speaker;

type Piece = (String, CancellationToken);

/// Queues what is to be said.
#[derive(Clone)]
pub struct SpeechQueue {
    pieces: mpsc::UnboundedSender<Piece>,
    hushed: Arc<Mutex<CancellationToken>>,
}

/// A turn to speak, which is over once the user asks for quiet.
pub struct Turn {
    pieces: mpsc::UnboundedSender<Piece>,
    hushed: CancellationToken,
}

impl SpeechQueue {
    /// Also gives the task that does the speaking.
    pub(super) fn new(shared: Arc<Shared>) -> (Self, impl Future<Output = ()>) {
        let (pieces, queue) = mpsc::unbounded_channel();
        (Self { pieces, hushed: Arc::default() }, speak_queue(shared, queue))
    }

    pub fn turn(&self) -> Turn {
        Turn { pieces: self.pieces.clone(), hushed: self.hushed.lock().clone() }
    }

    pub fn hush(&self) {
        std::mem::take(&mut *self.hushed.lock()).cancel();
    }
}

impl Turn {
    pub fn say(&self, pieces: impl IntoIterator<Item = String>) {
        for piece in pieces {
            _ = self.pieces.send((piece, self.hushed.clone()));
        }
    }
}

async fn speak_queue(shared: Arc<Shared>, mut queue: mpsc::UnboundedReceiver<Piece>) {
    let mut last_error = None;
    while let Some((first, hushed)) = queue.recv().await {
        let later = stream::poll_fn(|cx| queue.poll_recv(cx)).filter_map(|(piece, hushed)| {
            std::future::ready((!hushed.is_cancelled()).then_some(piece))
        });
        let spoken = tokio::select! {
            biased;
            () = hushed.cancelled() => continue,
            spoken = speak(&shared, stream::iter([first]).chain(later)) => spoken,
        };
        // With no speaker each sentence fails, and once is enough to say so.
        let error = spoken.as_ref().err().map(ToString::to_string);
        if let (Err(new), true) = (spoken, error != last_error) {
            shared.status.report(new);
        }
        last_error = error;
    }
}

/// Makes each piece while the one before it plays, and returns when the speaker falls silent.
pub(super) async fn speak(shared: &Shared, pieces: impl Stream<Item = String>) -> Result<()> {
    let mut pieces = pin!(pieces);
    let Some(first) = pieces.next().await else {
        return Ok(());
    };
    let device = shared.devices.lock().speaker.clone();
    let (mut speaker, clip) =
        tokio::try_join!(Speaker::open(device), shared.speech.synthesise(&first))?;
    _ = shared.user_is_talking.subscribe().wait_for(|talking| !talking).await;

    shared.status.change(|state| state.speaking = true);
    let _speaking = shared.status.on_drop(|state| state.speaking = false);
    speaker.play(clip);
    loop {
        tokio::select! {
            biased;
            Some(piece) = pieces.next() => speaker.play(shared.speech.synthesise(&piece).await?),
            finished = speaker.finish() => return finished,
        }
    }
}
