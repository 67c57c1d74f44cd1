//! What the user points at, across shadow roots and frames.

use porthole_cdp::{Element, Frame, FrameTree};
use porthole_protocol::PageRect;
use serde_json::json;

use super::scripts::POINTER;
use crate::{PickError, Result};

/// The highlighted element, last, and before it those that `parent` came up from.
#[derive(Default)]
pub struct Selection {
    trail: Vec<Element>,
}

impl Selection {
    pub fn element(&self) -> Option<&Element> {
        self.trail.last()
    }

    pub fn point_at(&mut self, element: Option<Element>) {
        self.trail = element.into_iter().collect();
    }

    pub async fn parent(&mut self) -> Result<()> {
        let Some(element) = self.element() else { return Ok(()) };
        let parent = match POINTER.find(element, "parent", &[]).await? {
            Some(parent) => Some(parent),
            None => element.frame.owner().await?,
        };
        self.trail.extend(parent);
        Ok(())
    }

    pub async fn child(&mut self) -> Result<()> {
        if self.trail.len() > 1 {
            self.trail.pop();
            return Ok(());
        }
        let Some(element) = self.element() else { return Ok(()) };
        let child = match element.content_frame().await? {
            Some(frame) => Some(body_of(&frame).await?),
            None => POINTER.find(element, "firstChild", &[]).await?,
        };
        self.move_to(child);
        Ok(())
    }

    pub async fn sibling(&mut self, step: i32) -> Result<()> {
        let Some(element) = self.element() else { return Ok(()) };
        let sibling = POINTER.find(element, "sibling", &[json!(step)]).await?;
        self.move_to(sibling);
        Ok(())
    }

    fn move_to(&mut self, element: Option<Element>) {
        if element.is_some() {
            self.point_at(element);
        }
    }
}

pub async fn body_of(frame: &Frame) -> Result<Element> {
    let body = frame.find("document.body ?? document.documentElement").await?;
    body.ok_or(PickError::EmptyPage)
}

/// The innermost element at a point of the tab's viewport.
pub async fn element_at(frames: &FrameTree, x: f64, y: f64) -> Result<Option<Element>> {
    let mut frame = frames.main();
    let mut found = None;
    loop {
        let (left, top) = frame.offset().await?;
        let point = [json!(x - left), json!(y - top)];
        let Some(element) = POINTER.find(&body_of(&frame).await?, "elementAt", &point).await?
        else {
            return Ok(found);
        };
        match element.content_frame().await? {
            Some(inner) => frame = inner,
            None => return Ok(Some(element)),
        }
        found = Some(element);
    }
}

/// The smallest element around a region, and the outermost ones inside it.
pub async fn elements_of_region(
    frames: &FrameTree,
    region: PageRect,
) -> Result<(Element, Vec<Element>)> {
    let (x, y) = (region.x + region.width / 2.0, region.y + region.height / 2.0);
    let middle = match element_at(frames, x, y).await? {
        Some(element) => element,
        None => body_of(&frames.main()).await?,
    };
    let (left, top) = middle.frame.offset().await?;
    let in_frame = [json!(PageRect { x: region.x - left, y: region.y - top, ..region })];
    let around = POINTER.find(&middle, "around", &in_frame).await?.unwrap_or(middle);
    let inside = POINTER.find_all(&around, "inside", &in_frame).await?;
    Ok((around, inside))
}
