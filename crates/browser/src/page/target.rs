//! Finds the element that the agent means, and the point at which the mouse reaches it.

use std::fmt;

use porthole_cdp::domains::dom::ScrollIntoViewIfNeededParams;
use porthole_cdp::{Element, Frame};
use porthole_protocol::PageRect;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Page, Point};
use crate::{BrowserError, Result};

/// Steps into a shadow root or a frame.
pub(crate) const PIERCE: &str = " >>> ";

pub(crate) enum Target {
    Ref(String),
    Selector(String),
}

/// What an action needs of its target, besides being visible and uncovered.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Actionability {
    pub enabled: bool,
    /// The point has to hit the target itself, and not a control in it.
    pub itself: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum HitTest {
    Free(HitPoint),
    /// The obstacle is a phrase such as "is disabled".
    Blocked {
        obstacle: String,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct HitPoint {
    pub point: Point,
    pub rect: PageRect,
}

impl Target {
    /// Takes a ref as it stands in a snapshot, with or without what surrounds it there.
    pub fn reference(text: &str) -> Option<Self> {
        let bare = text.trim().trim_matches(['[', ']', '@']).trim_start_matches("ref=");
        let is_ref = bare.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok());
        is_ref.then(|| Self::Ref(bare.to_owned()))
    }

    pub fn parse(text: &str) -> Self {
        Self::reference(text).unwrap_or_else(|| Self::Selector(text.to_owned()))
    }

    pub async fn find_in(&self, frame: &Frame) -> Result<Option<Element>> {
        match self {
            Self::Ref(name) => Ok(frame.find(&format!("porthole.byRef({})", json!(name))).await?),
            Self::Selector(selector) => match query_selector(frame, selector).await {
                Err(BrowserError::Script(_)) => Err(BrowserError::invalid(format!(
                    "{selector:?} is not a valid selector. Give CSS, text=Words, or a ref."
                ))),
                found => found,
            },
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Ref(text) | Self::Selector(text)) = self;
        f.write_str(text)
    }
}

async fn query_selector(frame: &Frame, selector: &str) -> Result<Option<Element>> {
    let in_document = |step: &str| format!("porthole.bySelector({})", json!(step));
    let mut steps = selector.split(PIERCE);
    let mut found = frame.find(&in_document(steps.next().unwrap_or_default())).await?;
    for step in steps {
        let Some(outer) = found else { break };
        found = match outer.content_frame().await? {
            Some(inner) => inner.find(&in_document(step)).await?,
            None => {
                let in_shadow = "function (step) { return porthole.bySelector(step, this) }";
                outer.find(in_shadow, &[json!(step)]).await?
            }
        };
    }
    Ok(found)
}

/// A frame from another site is not even laid out before it has been in view.
async fn scroll_to_frame(frame: &Frame) -> Result<()> {
    let mut frame = frame.clone();
    while let Some(owner) = frame.owner().await? {
        owner.call::<()>("function () { this.scrollIntoViewIfNeeded() }", &[]).await?;
        frame = owner.frame;
    }
    Ok(())
}

/// Finds a point in the tab's viewport, with each frame on the way checked for what covers it.
pub(crate) async fn hit_test(element: &Element, needs: Actionability) -> Result<HitTest> {
    hit_test_at(element, needs, None).await
}

/// Like [`hit_test`], for one point only. The offset counts from the corner of the element's padding
/// box, as a mouse event's `offsetX` does.
pub(crate) async fn hit_test_at(
    element: &Element,
    needs: Actionability,
    offset: Option<Point>,
) -> Result<HitTest> {
    let mut result = element.run("hitTest", &[json!(needs), json!(offset)]).await?;
    if matches!(result, HitTest::Blocked { .. }) {
        scroll_to_frame(&element.frame).await?;
    }
    let mut frame = element.frame.clone();
    while let HitTest::Free(spot) = result
        && let Some(owner) = frame.owner().await?
    {
        result = owner.run("hitTestThrough", &[json!(spot)]).await?;
        frame = owner.frame;
    }
    Ok(result)
}

async fn scroll_if_needed(element: &Element) -> Result<()> {
    let object_id = Some(element.object.clone());
    let command = ScrollIntoViewIfNeededParams { object_id, ..Default::default() };
    Ok(element.frame.session.execute(command).await?)
}

impl Page {
    /// Scrolls an element into view, and gives its place in the tab's viewport.
    pub async fn scroll_into_view(&self, element: &Element) -> Result<PageRect> {
        scroll_if_needed(element).await?;
        self.place_when_stable(element).await
    }

    /// Like [`Self::scroll_into_view`], in a page that has settled. It waits only if it scrolled.
    pub async fn reveal(&self, element: &Element) -> Result<PageRect> {
        let before: PageRect = element.run("boundsOf", &[]).await?;
        scroll_if_needed(element).await?;
        if element.frame.is_main() && before == element.run::<PageRect>("boundsOf", &[]).await? {
            return Ok(before);
        }
        self.place_when_stable(element).await
    }

    async fn place_when_stable(&self, element: &Element) -> Result<PageRect> {
        self.wait_until_stable(&element.frame).await;
        let rect: PageRect = element.run("boundsOf", &[]).await?;
        let (left, top) = element.frame.offset().await?;
        Ok(PageRect { x: rect.x + left, y: rect.y + top, ..rect })
    }
}
