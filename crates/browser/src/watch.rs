//! A card's page outside the panel, so that several can be seen at once.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::stream::{self, BoxStream, StreamExt};
use porthole_protocol::{BrowserUpdate, FrameHeader, Update};
use tokio::sync::broadcast::error::RecvError;
use tokio::time::sleep;

use crate::{Browser, BrowserContext};

/// Frames are pushed, so this bounds what several moving pages cost the window.
const FRAME_GAP: Duration = Duration::from_millis(50);

impl Browser {
    /// None where the card has no browser, or no longer.
    pub fn open_context(&self, id: &str) -> Option<BrowserContext> {
        self.contexts().into_iter().find(|context| context.id() == Some(id))
    }
}

impl BrowserContext {
    pub fn has_page(&self) -> bool {
        self.active_page().is_ok()
    }

    /// The context's state, its passing updates and its frames, until the stream is dropped.
    pub fn watch(&self) -> BoxStream<'static, Update> {
        let updates = stream::select(self.states(), self.passing_updates());
        stream::select(updates.map(|update| Update::Browser { update }), self.frames()).boxed()
    }

    fn states(&self) -> BoxStream<'static, BrowserUpdate> {
        let states = stream::unfold((self.store.clone(), None), |(store, seen)| async move {
            store.until(|state| Some(state.for_panel()) != seen).await;
            let state = store.read(|state| state.for_panel());
            Some((BrowserUpdate::State { state: state.clone() }, (store, Some(state))))
        });
        states.boxed()
    }

    fn passing_updates(&self) -> BoxStream<'static, BrowserUpdate> {
        let updates =
            stream::unfold(self.transient_updates.subscribe(), |mut updates| async move {
                loop {
                    match updates.recv().await {
                        Ok(update) => return Some((update, updates)),
                        Err(RecvError::Lagged(_)) => {}
                        Err(RecvError::Closed) => return None,
                    }
                }
            });
        updates.boxed()
    }

    fn frames(&self) -> BoxStream<'static, Update> {
        let frames = stream::unfold((self.clone(), 0), |(context, after)| async move {
            sleep(FRAME_GAP).await;
            let (header, jpeg) = split_frame(&context.own_frame(after).await)?;
            let number = header.number;
            Some((Update::Frame { header, jpeg }, (context, number)))
        });
        frames.boxed()
    }
}

fn split_frame(frame: &[u8]) -> Option<(FrameHeader, String)> {
    let (length, rest) = frame.split_first_chunk()?;
    let (header, jpeg) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    Some((serde_json::from_slice(header).ok()?, BASE64_STANDARD.encode(jpeg)))
}
