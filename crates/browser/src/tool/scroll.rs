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

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scroller {
    point: Point,
    top: f64,
    end: f64,
    left: f64,
    left_end: f64,
    right_end: f64,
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
        let mut by = distance(way.as_deref().unwrap_or("down"), &before)?;
        let is_across = by.x != 0.0;
        // A wheel past the side is a swipe, which goes back or forward. Right-to-left text scrolls
        // through negative numbers.
        by.x = by.x.max(before.left_end - before.left).min(before.right_end - before.left);
        let (left, top) = scroller.frame.offset().await?;
        let at = Point { x: before.point.x + left, y: before.point.y + top };
        page.wheel(at, by, Modifiers::default()).await?;

        let progress =
            |it: Scroller| if is_across { (it.left, it.right_end) } else { (it.top, it.end) };
        let (start, mut end) = progress(before);
        let goal = if is_across { start + by.x } else { (start + by.y).min(end).max(0.0) };
        let mut now = start;
        for _ in 0..FRAMES_TO_MOVE {
            page.wait_until_stable(&scroller.frame).await;
            (now, end) = progress(state_of(&scroller).await?);
            if (now - goal).abs() < 1.0 {
                break;
            }
        }
        let verb = if now == start { "Nothing scrolled. It stays at" } else { "Scrolled to" };
        Ok(format!("{verb} {now:.0} of {end:.0} px{}.", if is_across { " across" } else { "" }))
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
