//! Single pictures of a tab.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::PageRect;
use serde_json::{Value, json};

use super::Page;
use super::cover::paint_over;
use crate::cdp::Fields;
use crate::{BrowserError, Result};

pub(crate) const JPEG_QUALITY: u8 = 80;

impl Page {
    /// A JPEG of the viewport, or of a part of it, with its passwords and secrets covered.
    pub async fn screenshot(&self, part: Option<PageRect>) -> Result<Vec<u8>> {
        // The page may change meanwhile, so it is searched on both sides of the picture.
        let mut places = self.secret_places().await?;
        let jpeg =
            decode_picture(self.uncovered_in_base64(part).await?.as_str().unwrap_or_default())?;
        places.extend(self.secret_places().await?);
        if places.is_empty() {
            return Ok(jpeg);
        }
        let shown = match part {
            Some(part) => {
                let width = self.clip_to_viewport(part).await?.number("width");
                PageRect { x: part.x.max(0.0), y: part.y.max(0.0), width, ..part }
            }
            None => serde_json::from_value(self.main().evaluate("porthole.viewBounds()").await?)?,
        };
        let painting = tokio::task::spawn_blocking(move || paint_over(&jpeg, shown, &places));
        painting.await.ok().flatten().ok_or_else(broken_picture)
    }

    /// As it is, which only the person's panel may show.
    ///
    /// Chromium resizes the view for a screenshot, and then puts back the size that it found. So
    /// two must not overlap, and each is seen through to the end, when the right size is set again.
    pub async fn uncovered_in_base64(&self, part: Option<PageRect>) -> Result<Value> {
        let mut params = json!({ "format": "jpeg", "quality": JPEG_QUALITY });
        if let Some(part) = part {
            params["clip"] = self.clip_to_viewport(part).await?;
        }
        let camera = self.read(|tab| tab.camera.clone())?.lock_owned().await;
        let page = self.clone();
        let taking = tokio::spawn(async move {
            let taken = page.session.call("Page.captureScreenshot", params).await;
            page.store.read(|state| state.tab(&page.id).map(|tab| tab.fit(state.emulated())));
            drop(camera);
            taken
        });
        Ok(taking.await.unwrap_or(Err(BrowserError::Gone))?["data"].take())
    }

    async fn clip_to_viewport(&self, part: PageRect) -> Result<Value> {
        let layout = self.session.call("Page.getLayoutMetrics", json!({})).await?;
        let viewport = &layout["cssVisualViewport"];
        let (left, top) = (part.x.max(0.0), part.y.max(0.0));
        let width = (part.x + part.width).min(viewport.number("clientWidth")) - left;
        let height = (part.y + part.height).min(viewport.number("clientHeight")) - top;
        if width < 1.0 || height < 1.0 {
            return Err(BrowserError::invalid(
                "That lies outside the viewport. Scroll to it first.",
            ));
        }
        let (x, y) = (left + viewport.number("pageX"), top + viewport.number("pageY"));
        Ok(json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 }))
    }
}

pub(crate) fn decode_picture(base64: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(base64).map_err(|_| broken_picture())
}

fn broken_picture() -> BrowserError {
    BrowserError::invalid("The browser gave a broken picture. Try again.")
}
