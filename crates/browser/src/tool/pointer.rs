//! Clicks, hovers and drags: on an element, at a point in it, or at a point of the viewport.

use porthole_cdp::Element;
use porthole_protocol::{Modifiers, PageRect};
use porthole_text::clip;
use serde::Deserialize;
use serde_json::json;

use super::call::Call;
use super::locate::{FOR_HOVER, FOR_INPUT};
use crate::page::{Actionability, Click, HitTest, Page, Point, Target, describe, hit_test};
use crate::{BrowserError, Result};

const MAX_SELECTION: usize = 200;

pub(super) enum Place {
    /// An element, and perhaps a point that counts from its corner.
    In(Target, Option<Point>),
    Viewport(Point),
}

/// Where a drag goes. It has a target, points, or both.
pub(super) struct Route {
    pub target: Option<Target>,
    /// They count from the target's corner, or else as the point at which the drag starts does.
    pub points: Vec<Point>,
}

/// Where the mouse has to go for a [`Place`].
struct Aim {
    page: Page,
    point: Point,
    element: Option<Element>,
}

/// What `pressOutcome` in `presses.js` gives.
#[derive(Default, Deserialize)]
struct PressOutcome {
    instead: Option<String>,
    slipped: bool,
}

impl Call<'_> {
    pub async fn click(&self, place: &Place, click: Click) -> Result<String> {
        let Aim { page, point, element } = self.aim(place, FOR_INPUT).await?;
        page.move_and_click(point, click).await?;
        let Some(element) = element else { return Ok(self.what_was_done()) };
        let asking = element.frame.evaluate("porthole.pressOutcome()");
        let PressOutcome { instead, slipped } =
            page.unless_leaving(asking).await.unwrap_or_default();
        if let Some(other) = instead {
            return Err(BrowserError::Ineffective(format!(
                "The click missed {}: {other} came in the way, and got it. If it changed as the \
                 mouse arrived, click again.",
                self.label.lock().subject
            )));
        }
        if slipped {
            return Ok(format!(
                "The mouse went down on {}, which moved away before it came up. If nothing \
                 happened, click again.",
                self.label.lock().subject
            ));
        }
        let selection = if click.count > 1 { selection_in(&page, &element).await } else { None };
        Ok(self.what_was_done() + &selection.unwrap_or_default())
    }

    pub async fn hover_at(&self, place: &Place) -> Result<()> {
        let Aim { page, point, .. } = self.aim(place, FOR_HOVER).await?;
        page.move_to(point).await
    }

    pub async fn drag(&self, from: &Place, route: &Route, modifiers: Modifiers) -> Result<String> {
        let onto = match &route.target {
            Some(target) => Some(self.find(target).await?.1),
            None => None,
        };
        let Aim { page, point, element } = self.aim(from, FOR_INPUT).await?;
        match onto {
            Some(onto) if route.points.is_empty() && modifiers == Modifiers::default() => {
                drag_onto(&page, point, &onto).await?;
            }
            _ => {
                let path = match (&onto, from) {
                    (Some(onto), _) => path_in(onto, &route.points).await?,
                    (None, Place::In(_, Some(offset))) => {
                        moved_by(&route.points, point.x - offset.x, point.y - offset.y)
                    }
                    (None, _) => route.points.clone(),
                };
                for &point in &path {
                    self.look_at(&page, point).await?;
                }
                page.drag(point, &path, modifiers).await?;
            }
        }
        let selection = match element {
            Some(element) => selection_in(&page, &element).await,
            None => None,
        };
        Ok(self.what_was_done() + &selection.unwrap_or_default())
    }

    /// Waits until the mouse can reach a place, which from then on names the call.
    async fn aim(&self, place: &Place, needs: Actionability) -> Result<Aim> {
        match place {
            Place::In(target, offset) => {
                let located = self.wait_until_reachable(target, needs, *offset).await?;
                if let Some(Point { x, y }) = offset {
                    self.look_at(&located.page, located.point).await?;
                    self.label.lock().subject += &format!(" at {x},{y}");
                }
                Ok(Aim { page: located.page, point: located.point, element: Some(located.element) })
            }
            &Place::Viewport(point) => {
                let page = self.page().await?;
                let there = self.look_at(&page, point).await?;
                self.label.lock().subject = format!("{there} at {},{}", point.x, point.y);
                Ok(Aim { page, point, element: None })
            }
        }
    }

    /// Names what lies at a point of the viewport, if the agent may send the mouse there.
    async fn look_at(&self, page: &Page, point: Point) -> Result<String> {
        let at = json!(point);
        let Some(hit) = page.main().find(&format!("porthole.elementAt({at})")).await? else {
            return Err(BrowserError::invalid(format!(
                "The point {:.0},{:.0} lies outside the viewport. Nothing was done. Scroll first.",
                point.x, point.y
            )));
        };
        if let Some(frame) = hit.content_frame().await? {
            for inner in page.frames().iter().filter(|inner| inner.lies_in(&frame)) {
                self.guard.permit(&inner.url()).await?;
            }
            return describe(&hit).await;
        }
        Ok(hit.run("describeHit", &[]).await?)
    }
}

/// The target is looked for after the drag has begun, since a list makes room for what is dragged.
async fn drag_onto(page: &Page, from: Point, onto: &Element) -> Result<()> {
    page.move_to(from).await?;
    page.grab(from).await?;
    let to = match hit_test(onto, FOR_HOVER).await? {
        HitTest::Free(spot) => spot.point,
        // What is being dragged often covers the way.
        HitTest::Blocked { .. } => match page.scroll_into_view(onto).await {
            Ok(rect) => middle_of(rect),
            Err(_) => {
                page.drop_at(from, from).await?;
                return Err(BrowserError::Ineffective(format!(
                    "{} is not visible, so the drag ended where it began.",
                    describe(onto).await?
                )));
            }
        },
    };
    page.drop_at(from, to).await
}

/// Points of an element as points of the viewport. With none, it is the element's middle.
async fn path_in(element: &Element, points: &[Point]) -> Result<Vec<Point>> {
    let (left, top) = element.frame.offset().await?;
    if points.is_empty() {
        return Ok(moved_by(&[middle_of(element.run("boundsOf", &[]).await?)], left, top));
    }
    let corner: Point = element.run("paddingCorner", &[]).await?;
    Ok(moved_by(points, corner.x + left, corner.y + top))
}

fn moved_by(points: &[Point], right: f64, down: f64) -> Vec<Point> {
    points.iter().map(|point| Point { x: point.x + right, y: point.y + down }).collect()
}

fn middle_of(rect: PageRect) -> Point {
    Point { x: rect.x + rect.width / 2.0, y: rect.y + rect.height / 2.0 }
}

/// A sentence on the text that is selected, which a snapshot does not show.
async fn selection_in(page: &Page, element: &Element) -> Option<String> {
    let asking = element.frame.evaluate::<String>("porthole.selectedText()");
    let selected = page.unless_leaving(asking).await?;
    let selected = page.secrets().hide(selected.trim());
    (!selected.is_empty()).then(|| format!(" Selected text: {:?}", clip(&selected, MAX_SELECTION)))
}
