//! Single pictures of a tab.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_cdp::CdpError;
use porthole_cdp::domains::page::{
    self, CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams,
};
use porthole_protocol::PageRect;
use serde::Deserialize;

use super::Page;
use super::redact::paint_over;
use crate::{BrowserError, Result};

pub(crate) const JPEG_QUALITY: u8 = 80;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Screenshot {
    data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayoutMetrics {
    css_visual_viewport: VisualViewport,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VisualViewport {
    page_x: f64,
    page_y: f64,
    client_width: f64,
    client_height: f64,
}

impl Page {
    /// A JPEG of the viewport, or of a part of it, with its passwords and secrets covered.
    pub async fn screenshot(&self, part: Option<PageRect>) -> Result<Vec<u8>> {
        // The page may change meanwhile, so it is searched on both sides of the picture.
        let mut places = self.secret_rects().await?;
        let jpeg = decode_picture(&self.unredacted_base64(part).await?)?;
        places.extend(self.secret_rects().await?);
        if places.is_empty() {
            return Ok(jpeg);
        }
        let shown = match part {
            Some(part) => {
                let width = self.clip_to_viewport(part).await?.width;
                PageRect { x: part.x.max(0.0), y: part.y.max(0.0), width, ..part }
            }
            None => self.main().evaluate("porthole.viewBounds()").await?,
        };
        let painting = tokio::task::spawn_blocking(move || paint_over(&jpeg, shown, &places));
        painting.await.ok().flatten().ok_or_else(broken_picture)
    }

    /// An unredacted screenshot, which only the user's panel may show.
    ///
    /// Chromium resizes the view for a screenshot, and then puts back the size that it found. So
    /// two must not overlap, and each is seen through to the end, when the right size is set again.
    pub async fn unredacted_base64(&self, part: Option<PageRect>) -> Result<String> {
        let mut command = CaptureScreenshotParams {
            format: Some(CaptureScreenshotFormat::Jpeg),
            quality: Some(JPEG_QUALITY.into()),
            ..CaptureScreenshotParams::default()
        };
        if let Some(part) = part {
            command.clip = Some(self.clip_to_viewport(part).await?);
        }
        let screenshot_lock = self.read(|tab| tab.screenshot_lock.clone())?.lock_owned().await;
        let page = self.clone();
        let taking = tokio::spawn(async move {
            let taken = page.session.call::<Screenshot>(command).await;
            page.store.read(|state| state.tab(&page.id).map(|tab| tab.fit(state.emulated())));
            drop(screenshot_lock);
            taken
        });
        Ok(taking.await.unwrap_or(Err(CdpError::Gone))?.data)
    }

    async fn clip_to_viewport(&self, part: PageRect) -> Result<page::Viewport> {
        let layout: LayoutMetrics = self.session.call(GetLayoutMetricsParams {}).await?;
        let viewport = layout.css_visual_viewport;
        let (left, top) = (part.x.max(0.0), part.y.max(0.0));
        let width = (part.x + part.width).min(viewport.client_width) - left;
        let height = (part.y + part.height).min(viewport.client_height) - top;
        if width < 1.0 || height < 1.0 {
            return Err(BrowserError::invalid(
                "That lies outside the viewport. Scroll to it first.",
            ));
        }
        let (x, y) = (left + viewport.page_x, top + viewport.page_y);
        Ok(page::Viewport { x, y, width, height, scale: 1.0 })
    }
}

pub(crate) fn decode_picture(base64: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(base64).map_err(|_| broken_picture())
}

fn broken_picture() -> BrowserError {
    BrowserError::invalid("The browser gave a broken picture. Try again.")
}
