//! Pictures of the active tab, made only while someone asks for them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::{BufMut, Bytes};
use parking_lot::Mutex;
use porthole_cdp::Session;
use porthole_cdp::domains::page::{
    ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams, StopScreencastParams,
};
use porthole_protocol::{FrameHeader, Viewport};
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::page::{JPEG_QUALITY, Page, decode_picture};
use crate::state::State;
use crate::{Browser, BrowserContext};

/// How long the screencast goes on after the last request, which covers the gap between two.
const LINGER: Duration = Duration::from_millis(500);

/// One count for all contexts, since a viewer moves between them.
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);

#[derive(Default)]
pub(crate) struct Screencast {
    cast: Mutex<ScreencastState>,
    newest: watch::Sender<Option<Arc<ScreencastFrame>>>,
}

#[derive(Default)]
struct ScreencastState {
    source: Option<Source>,
    viewers: usize,
    last_request: Option<Instant>,
}

/// When this changes, the pictures so far are of no use.
#[derive(Clone, PartialEq)]
struct Source {
    session: Session,
    viewport: Option<Viewport>,
    /// Chromium refuses to start a screencast while a navigation commits, so each step tries anew.
    progress: (u64, bool),
}

struct ScreencastFrame {
    header: FrameHeader,
    /// The JPEG is decoded only if a viewer comes for it before the next one.
    base64: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FrameEvent {
    data: String,
    metadata: FrameMetadata,
    session_id: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameMetadata {
    device_width: f64,
    device_height: f64,
    page_scale_factor: Option<f64>,
}

/// A viewer counts as watching until it is dropped, also by a request that was cancelled.
struct Viewer<'a>(&'a Screencast);

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        let mut cast = self.0.cast.lock();
        cast.viewers -= 1;
        cast.last_request = Some(Instant::now());
    }
}

impl Screencast {
    pub fn is_running(&self) -> bool {
        self.cast.lock().last_request.is_some()
    }

    fn publish(&self, from: &Session, width: f64, height: f64, base64: String) {
        let cast = self.cast.lock();
        if cast.source.as_ref().is_some_and(|source| source.session == *from) {
            let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
            let header = FrameHeader { number, width, height };
            self.newest.send_replace(Some(Arc::new(ScreencastFrame { header, base64 })));
        }
    }

    /// Moves the screencast to another source, and tells whether that was a change.
    fn switch(&self, cast: &mut ScreencastState, source: Option<Source>) -> bool {
        if cast.source == source {
            return false;
        }
        if let Some(old) = &cast.source {
            old.session.send(StopScreencastParams {});
        }
        if let Some(new) = &source {
            new.session.send(StartScreencastParams {
                format: Some(StartScreencastFormat::Jpeg),
                quality: Some(JPEG_QUALITY.into()),
                ..StartScreencastParams::default()
            });
        }
        cast.source = source;
        self.newest.send_replace(None);
        true
    }

    /// Tells whether the screencast has stopped.
    fn stop_if_unwatched(&self) -> bool {
        let mut cast = self.cast.lock();
        if cast.viewers > 0 || cast.last_request.is_some_and(|at| at.elapsed() < LINGER) {
            return false;
        }
        cast.last_request = None;
        self.switch(&mut cast, None);
        true
    }
}

impl Browser {
    /// The newest picture other than number `after`, laid out as [`FrameHeader`] says. It waits
    /// for as long as there is none.
    pub async fn next_frame(&self, after: u64) -> Bytes {
        let mut context_list = self.context_list.subscribe();
        loop {
            let shown = self.shown_context();
            tokio::select! {
                frame = shown.own_frame(after) => return frame,
                _ = context_list.changed() => {}
            }
        }
    }
}

impl BrowserContext {
    pub(crate) async fn own_frame(&self, after: u64) -> Bytes {
        let _viewer = self.begin_watching();
        let mut newest = self.screencast.newest.subscribe();
        loop {
            let source = self.follow_active_tab();
            let picture = newest.borrow_and_update().clone();
            if let Some(bytes) = picture.filter(|it| it.header.number != after).and_then(encode) {
                return bytes;
            }
            tokio::select! {
                _ = newest.changed() => {}
                () = self.store.until(|state| source_in(state) != source) => {}
            }
        }
    }

    pub(crate) fn on_screencast_frame(&self, session: &Session, frame: FrameEvent) {
        session.send(ScreencastFrameAckParams::new(frame.session_id));
        let FrameMetadata { device_width, device_height, page_scale_factor } = frame.metadata;
        let viewport = self.store.read(State::emulated);
        let view_scale = viewport.map_or(1.0, |it| it.scale);
        // The view has another size for a moment, during a resize or a screenshot of a part.
        let fits = |side: f64, css: u32| (side - f64::from(css) * view_scale).abs() < 2.0;
        if viewport
            .is_some_and(|it| !fits(device_width, it.width) || !fits(device_height, it.height))
        {
            return;
        }
        // A phone shrinks a wide page to fit, which gives it more CSS pixels.
        let scale = view_scale * page_scale_factor.unwrap_or(1.0);
        let [width, height] = [device_width, device_height].map(|side| (side / scale).round());
        self.screencast.publish(session, width, height, frame.data);
    }

    fn begin_watching(&self) -> Viewer<'_> {
        let mut cast = self.screencast.cast.lock();
        cast.viewers += 1;
        let was_running = cast.last_request.replace(Instant::now()).is_some();
        drop(cast);
        if !was_running {
            self.restore_windows();
            let context = self.downgrade();
            tokio::spawn(async move {
                loop {
                    sleep(LINGER).await;
                    let Some(context) = context.upgrade() else { return };
                    if context.screencast.stop_if_unwatched() {
                        return context.minimize_if_idle();
                    }
                }
            });
        }
        Viewer(&self.screencast)
    }

    fn follow_active_tab(&self) -> Option<Source> {
        let source = self.store.read(source_in);
        let switched = self.screencast.switch(&mut self.screencast.cast.lock(), source.clone());
        if switched && let Ok(page) = self.active_page() {
            let context = self.clone();
            tokio::spawn(async move { context.publish_still(&page).await });
        }
        source
    }

    /// A page that does not move may send no frames at all.
    async fn publish_still(&self, page: &Page) -> Option<()> {
        let mut newest = self.screencast.newest.subscribe();
        // After a resize, the page knows its size once it has been drawn.
        let size = "porthole.nextFrame().then(() => [innerWidth, innerHeight])";
        let (width, height) = page.main().evaluate(size).await.ok()?;
        newest.mark_unchanged();
        let still = page.unredacted_base64(None).await.ok()?;
        if !newest.has_changed().ok()? {
            self.screencast.publish(page.session(), width, height, still);
        }
        Some(())
    }
}

fn source_in(state: &State) -> Option<Source> {
    let tab = state.active_tab()?;
    let progress = (tab.document, tab.for_panel().loading);
    Some(Source { session: tab.session.clone(), viewport: state.emulated(), progress })
}

fn encode(picture: Arc<ScreencastFrame>) -> Option<Bytes> {
    let header = serde_json::to_vec(&picture.header).ok()?;
    let jpeg = decode_picture(&picture.base64).ok()?;
    let mut bytes = Vec::with_capacity(4 + header.len() + jpeg.len());
    bytes.put_u32(header.len() as u32);
    bytes.put_slice(&header);
    bytes.put_slice(&jpeg);
    Some(bytes.into())
}
