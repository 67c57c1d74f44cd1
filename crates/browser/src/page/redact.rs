//! Finds where a page shows passwords and secrets, and paints over those places in a picture.
//!
//! The page hands out its texts and is told places in them, so no secret is ever sent to a page.

use std::ops::Range;
use std::time::Duration;

use futures::future::join_all;
use image::Rgb;
use image::codecs::jpeg::JpegEncoder;
use porthole_cdp::{ContentCorner, Frame};
use porthole_protocol::PageRect;
use serde_json::json;
use tokio::time::timeout;

use super::{JPEG_QUALITY, Page};
use crate::state::SecretFilter;
use crate::{BrowserError, Result};

const FRAME_WAIT: Duration = Duration::from_secs(2);
const PAINT: Rgb<u8> = Rgb([64, 64, 64]);
/// Letters reach a little beyond their box, and so does what JPEG makes of them.
const MARGIN: f64 = 2.0;

impl Page {
    /// The places in the tab's viewport that show a secret.
    pub(super) async fn secret_rects(&self) -> Result<Vec<PageRect>> {
        let (secrets, frames) = (self.secrets(), self.frames());
        let found = join_all(frames.iter().map(async |frame| {
            if frame.is_main() {
                return places_in(frame, &secrets).await;
            }
            // A frame that has gone shows nothing.
            Ok(places_in_inner(frame, &secrets).await.unwrap_or_default())
        }));
        Ok(found.await.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}

async fn places_in(frame: &Frame, secrets: &SecretFilter) -> Result<Vec<PageRect>> {
    let mut parts = Vec::new();
    if !secrets.is_empty() {
        let texts: Vec<String> = frame.evaluate("porthole.textsInView()").await?;
        // Tags can split a secret, and can be all that parts it from the next word.
        parts = ["", " "].map(|gap| secret_parts(&texts, gap, secrets)).concat();
    }
    Ok(frame.evaluate(&format!("porthole.rectsToRedact({})", json!(parts))).await?)
}

/// A frame that cannot be searched is covered whole, if there is anything to find.
async fn places_in_inner(frame: &Frame, secrets: &SecretFilter) -> Result<Vec<PageRect>> {
    let (mut places, mut frame) = match timeout(FRAME_WAIT, places_in(frame, secrets)).await {
        Ok(Ok(places)) => (places, frame.clone()),
        _ if secrets.is_empty() => return Ok(Vec::new()),
        _ => {
            let owner = frame.owner().await?.ok_or(BrowserError::Gone)?;
            (vec![owner.run("boundsOf", &[]).await?], owner.frame)
        }
    };
    while !places.is_empty()
        && let Some(owner) = frame.owner().await?
    {
        let ContentCorner { x, y, scale } = owner.content_corner().await?;
        for place in &mut places {
            *place = moved(*place, scale, x, y);
        }
        frame = owner.frame;
    }
    Ok(places)
}

/// Each part is the index of a text, and a start and an end in it in UTF-16 units.
fn secret_parts(texts: &[String], gap: &str, secrets: &SecretFilter) -> Vec<[usize; 3]> {
    let found = secrets.ranges(&texts.join(gap));
    let (mut parts, mut from) = (Vec::new(), 0);
    for (index, text) in texts.iter().enumerate() {
        let to = from + text.len();
        let offset = |at: usize| text[..at.clamp(from, to) - from].encode_utf16().count();
        let inside = found.iter().filter(|it| it.start < to && it.end > from);
        parts.extend(inside.map(|Range { start, end }| [index, offset(*start), offset(*end)]));
        from = to + gap.len();
    }
    parts
}

fn moved(rect: PageRect, scale: f64, left: f64, top: f64) -> PageRect {
    let (width, height) = (rect.width * scale, rect.height * scale);
    PageRect { x: left + rect.x * scale, y: top + rect.y * scale, width, height }
}

/// The picture shows the part `shown` of the viewport.
pub(super) fn paint_over(jpeg: &[u8], shown: PageRect, places: &[PageRect]) -> Option<Vec<u8>> {
    let mut picture = image::load_from_memory(jpeg).ok()?.into_rgb8();
    let scale = f64::from(picture.width()) / shown.width;
    let span = |start: f64, length: f64, limit: u32| {
        (start - MARGIN) as u32..((start + length + MARGIN).ceil() as u32).min(limit)
    };
    for place in places {
        let place = moved(*place, scale, -shown.x * scale, -shown.y * scale);
        for y in span(place.y, place.height, picture.height()) {
            for x in span(place.x, place.width, picture.width()) {
                picture.put_pixel(x, y, PAINT);
            }
        }
    }
    let mut covered = Vec::new();
    JpegEncoder::new_with_quality(&mut covered, JPEG_QUALITY).encode_image(&picture).ok()?;
    Some(covered)
}
