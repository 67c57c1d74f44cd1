//! Scrolls with the wheel, as a user would.

use porthole_cdp::Element;
use porthole_protocol::Modifiers;
use serde::Deserialize;

use super::call::Call;
use crate::page::{Point, Target};
use crate::{BrowserError, Result};

/// A step leaves a little of what was in view.
const PAGE_STEP: f64 = 0.85;
/// A wheel event takes effect a frame or two after it was acknowledged.
const FRAMES_TO_MOVE: usize = 4;

#[derive(Deserialize)]
struct Scroller {
    point: Point,
    top: f64,
    end: f64,
    width: f64,
    height: f64,
}

impl Call<'_> {
    /// A target with no way is brought into view, unless it scrolls by itself.
    pub async fn scroll(&self, target: Option<Target>, way: Option<String>) -> Result<String> {
        let page = self.page().await?;
        let scroller = match target {
            None => page.main().find("porthole.scrollerOf(null)").await?,
            Some(target) => {
                let (_, element) = self.find(&target).await?;
                page.scroll_into_view(&element).await?;
                let pane = "function (always) { const pane = porthole.scrollerOf(this); \
                            return always || pane === this ? pane : null }";
                element.find(pane, &[way.is_some().into()]).await?
            }
        };
        let Some(scroller) = scroller else {
            return Ok(format!("Scrolled to {}.", self.label.lock().subject));
        };
        let before = state_of(&scroller).await?;
        let by = distance(way.as_deref().unwrap_or("down"), &before)?;
        let (left, top) = scroller.frame.offset().await?;
        let at = Point { x: before.point.x + left, y: before.point.y + top };
        page.wheel(at, by, Modifiers::default()).await?;

        let goal = (before.top + by.y).min(before.end).max(0.0);
        let mut after = before;
        for _ in 0..FRAMES_TO_MOVE {
            page.wait_until_stable(&scroller.frame).await;
            after = state_of(&scroller).await?;
            if (after.top - goal).abs() < 1.0 {
                break;
            }
        }
        Ok(format!("Scrolled to {:.0} of {:.0} px.", after.top, after.end))
    }
}

async fn state_of(scroller: &Element) -> Result<Scroller> {
    Ok(scroller.run("scrollState", &[]).await?)
}

fn distance(way: &str, scroller: &Scroller) -> Result<Point> {
    let (across, down) = (scroller.width * PAGE_STEP, scroller.height * PAGE_STEP);
    let (x, y) = match way {
        "down" => (0.0, down),
        "up" => (0.0, -down),
        "right" => (across, 0.0),
        "left" => (-across, 0.0),
        "top" => (0.0, -scroller.top),
        "bottom" | "end" => (0.0, scroller.end - scroller.top),
        pixels => match pixels.trim_end_matches("px").trim().parse::<i32>() {
            Ok(pixels) => (0.0, pixels.into()),
            Err(_) => {
                return Err(BrowserError::invalid(format!(
                    "{way:?} is no way to scroll. Give up, down, left, right, top, bottom or pixels."
                )));
            }
        },
    };
    Ok(Point { x, y })
}
