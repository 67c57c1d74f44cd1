//! Waits for an action's target to be there and within the mouse's reach.

use std::time::Duration;

use porthole_cdp::{Element, Frame};
use porthole_protocol::BrowserUpdate;
use tokio::time::{Instant, sleep};

use super::call::Call;
use crate::page::{Actionability, HitTest, Page, Point, Target, describe, hit_test_at};
use crate::{BrowserError, Result, address};

const TARGET_WAIT: Duration = Duration::from_secs(5);
/// Nothing announces that an element was uncovered, so it is looked at again this often.
pub(super) const POLL: Duration = Duration::from_millis(50);

pub(super) const FOR_INPUT: Actionability = Actionability { enabled: true, itself: false };
pub(super) const FOR_HOVER: Actionability = Actionability { enabled: false, itself: false };

/// A target, and the point at which the mouse gets to it.
pub(super) struct Located {
    pub page: Page,
    pub element: Element,
    pub point: Point,
}

impl Call<'_> {
    /// Finds the target, which from then on names the call.
    pub async fn find(&self, target: &Target) -> Result<(Page, Element)> {
        let found = self.find_by(target, Instant::now() + self.target_wait()).await?;
        self.name_after(&found.1).await?;
        Ok(found)
    }

    /// Moves the mouse to the target, once that is visible and uncovered.
    pub async fn hover(&self, target: &Target, needs: Actionability) -> Result<Located> {
        let located = self.wait_until_actionable(target, needs).await?;
        if located.element.frame.is_main() {
            located.page.move_to(located.point).await?;
        }
        Ok(located)
    }

    /// Waits until the target is visible and uncovered. In a frame, the mouse is moved there too.
    pub async fn wait_until_actionable(
        &self,
        target: &Target,
        needs: Actionability,
    ) -> Result<Located> {
        self.wait_until_reachable(target, needs, None).await
    }

    /// Like [`Self::wait_until_actionable`], and for one point of the target if one is given.
    pub async fn wait_until_reachable(
        &self,
        target: &Target,
        needs: Actionability,
        offset: Option<Point>,
    ) -> Result<Located> {
        let deadline = Instant::now() + self.target_wait();
        loop {
            let (page, element) = self.find_by(target, deadline).await?;
            let label = self.name_after(&element).await?;
            let obstacle = match hit_test_at(&element, needs, offset).await? {
                HitTest::Blocked { obstacle } => obstacle,
                HitTest::Free(spot) => {
                    if element.frame.is_main()
                        || receives_mouse(&page, &element, spot.point).await?
                    {
                        let (tab, rect) = (page.id().clone(), spot.rect);
                        self.context.emit(BrowserUpdate::Highlight { tab, rect, label });
                        return Ok(Located { page, element, point: spot.point });
                    }
                    "does not get the mouse".to_owned()
                }
            };
            if Instant::now() > deadline {
                return Err(BrowserError::invalid(format!(
                    "{label} {obstacle}, and stayed so for {} s. Nothing was done. Deal with that \
                     first; a snapshot shows the page.",
                    self.target_wait().as_secs_f64()
                )));
            }
            sleep(POLL).await;
        }
    }

    pub async fn find_by(&self, target: &Target, deadline: Instant) -> Result<(Page, Element)> {
        loop {
            let page = self.page().await?;
            if let Some(element) = self.find_now(&page, target).await? {
                self.guard.permit(&element.frame.url()).await?;
                return Ok((page, element));
            }
            match target {
                Target::Ref(name) => {
                    return Err(BrowserError::invalid(format!(
                        "The ref {name} is stale: its element is not on this page any more. Take a \
                         new snapshot, and use a ref from it."
                    )));
                }
                Target::Selector(selector) if Instant::now() > deadline => {
                    return Err(BrowserError::invalid(format!(
                        "Nothing matches {selector}. Take a snapshot, and use a ref from it."
                    )));
                }
                Target::Selector(_) => sleep(POLL).await,
            }
        }
    }

    pub async fn find_now(&self, page: &Page, target: &Target) -> Result<Option<Element>> {
        if let Some(element) = target.find_in(&page.main()).await? {
            return Ok(Some(element));
        }
        for frame in self.readable_frames(page).await.iter().filter(|frame| !frame.is_main()) {
            // A frame may go at any moment, and then holds nothing.
            if let Ok(Some(element)) = target.find_in(frame).await {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    pub async fn readable_frames(&self, page: &Page) -> Vec<Frame> {
        let mut readable = Vec::new();
        for frame in page.frames() {
            if self.may_read(page, &frame).await {
                readable.push(frame);
            }
        }
        readable
    }

    /// The answer holds for the document, or each action would ask again about every frame.
    pub async fn may_read(&self, page: &Page, frame: &Frame) -> bool {
        let url = frame.url();
        if frame.is_main() || url.starts_with("file:") {
            return self.guard.permit(&url).await.is_ok();
        }
        let origin = address::origin(&url);
        if let Ok(Some(verdict)) = page.read(|tab| tab.frame_verdicts.get(&origin).copied()) {
            return verdict;
        }
        let verdict = self.guard.permit(&url).await.is_ok();
        page.take(|tab, _| tab.frame_verdicts.insert(origin, verdict));
        verdict
    }

    fn target_wait(&self) -> Duration {
        self.timeout.unwrap_or(TARGET_WAIT)
    }

    async fn name_after(&self, element: &Element) -> Result<String> {
        let name = describe(element).await?;
        self.label.lock().subject = name.clone();
        self.show_activity();
        *self.frame.lock() = Some(element.frame.clone());
        Ok(name)
    }
}

/// Input finds its way into a frame only after that was drawn in its place.
async fn receives_mouse(page: &Page, element: &Element, at: Point) -> Result<bool> {
    page.move_to(at).await?;
    Ok(page.has_touch() || element.run("isHovered", &[]).await?)
}
