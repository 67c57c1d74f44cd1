//! Design by hand: reads an element, and previews the user's adjustments on the page.
//!
//! Only the user may see a preview. Whatever else reads a page holds a [`RealPage`] meanwhile.

use std::time::Duration;

use porthole_cdp::{Element, Frame};
use porthole_protocol::request::InspectElement;
use porthole_protocol::{
    Backdrop, InspectedElement, PageRect, PickCommand, PickUpdate, Preview, PreviewEdit,
    PreviewedElement,
};
use serde_json::json;
use tokio::sync::{Mutex, RwLock, RwLockReadGuard};
use tokio::time::timeout;

use crate::page::{PIERCE, Page, Target};
use crate::proof::only_target;
use crate::{Browser, BrowserContext, BrowserError, Result};

/// A page that is busy, or has a dialog open, runs what it was sent before any later script.
const PAGE_WAIT: Duration = Duration::from_secs(3);
const INSPECTION_WAIT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Previews {
    /// Readers look at the real page, and the writer puts a preview on it.
    access: RwLock<()>,
    /// The frames that may show a preview.
    frames: Mutex<Vec<Frame>>,
}

/// No preview is on any page of the context until this is dropped.
pub(crate) type RealPage<'a> = RwLockReadGuard<'a, ()>;

impl BrowserContext {
    pub(crate) async fn real_page(&self) -> RealPage<'_> {
        let access = self.previews.access.read().await;
        let mut frames = self.previews.frames.lock().await;
        for frame in frames.iter() {
            // A frame that has gone shows nothing.
            timeout(PAGE_WAIT, frame.evaluate::<()>("porthole.endPreview()")).await.ok();
        }
        frames.clear();
        access
    }

    async fn preview(&self, edits: &[PreviewEdit]) -> Result<Preview> {
        if edits.is_empty() {
            drop(self.real_page().await);
            return Ok(Preview::default());
        }
        let Ok(_access) = self.previews.access.try_write() else {
            return Ok(Preview { is_paused: true, shown: Vec::new() });
        };
        let page = self.active_page()?;
        let mut frames = self.previews.frames.lock().await;
        let showing = timeout(PAGE_WAIT, show(&page, edits, &mut frames)).await;
        let shown = showing.map_err(|_| BrowserError::Unresponsive)?;
        Ok(Preview { is_paused: false, shown })
    }

    async fn inspect(&self, request: InspectElement) -> Result<InspectedElement> {
        let InspectElement { selector, properties, declared, known } = request;
        let _real = self.real_page().await;
        let page = self.active_page()?;
        let gone = || BrowserError::invalid("That element has left the page. Select it again.");
        let element = find(&page, &selector).await.ok_or_else(gone)?;
        let way = selector.rsplit_once(PIERCE).map(|(way, _)| format!("{way}{PIERCE}"));
        let arguments = [json!(way.unwrap_or_default()), json!(properties), json!(declared)];
        let mut inspected: InspectedElement = element.run("inspectForDesign", &arguments).await?;
        for (index, target) in (0..).zip(&known) {
            if let Some(found) = only_target(&page, target).await
                && found.frame.id == element.frame.id
                && found.run("isInspected", &[json!(target)]).await?
            {
                inspected.matches.push(index);
            }
        }
        Ok(inspected)
    }
}

async fn find(page: &Page, selector: &str) -> Option<Element> {
    Target::Selector(selector.to_owned()).find_in(&page.main()).await.ok().flatten()
}

/// A frame joins `frames` before it shows anything, so that a time-out leaves none unknown.
async fn show(
    page: &Page,
    edits: &[PreviewEdit],
    frames: &mut Vec<Frame>,
) -> Vec<PreviewedElement> {
    for edit in edits {
        let Some(element) = find(page, &edit.selector).await else { continue };
        if frames.iter().all(|frame| frame.id != element.frame.id) {
            frames.push(element.frame.clone());
        }
        // An element that goes meanwhile is reported as not shown.
        element.run::<()>("stagePreview", &[json!(edit)]).await.ok();
    }
    let (mut all, mut in_use) = (Vec::new(), Vec::new());
    for frame in frames.iter() {
        let Ok(mut shown) = frame.evaluate::<Vec<PreviewedElement>>("porthole.showPreview()").await
        else {
            continue;
        };
        in_use.extend((!shown.is_empty()).then(|| frame.clone()));
        let (left, top) = frame.offset().await.unwrap_or_default();
        for PreviewedElement { bounds, .. } in &mut shown {
            *bounds = PageRect { x: bounds.x + left, y: bounds.y + top, ..*bounds };
        }
        all.append(&mut shown);
    }
    *frames = in_use;
    all
}

impl Browser {
    pub async fn inspect_element(&self, request: InspectElement) -> Result<InspectedElement> {
        let context = self.shown_context();
        let inspecting = timeout(INSPECTION_WAIT, context.inspect(request)).await;
        Ok(self.secrets.hide_in(inspecting.map_err(|_| BrowserError::Unresponsive)??)?)
    }

    /// With no edits, it takes the preview off.
    pub async fn preview_design(&self, edits: &[PreviewEdit]) -> Result<Preview> {
        let shown = self.shown_context();
        let others = self.contexts().into_iter().filter(|context| context.id() != shown.id());
        for context in others {
            drop(context.real_page().await);
        }
        Ok(self.secrets.hide_in(shown.preview(edits).await?)?)
    }

    pub async fn backdrop(&self, bounds: PageRect) -> Result<Backdrop> {
        let context = self.shown_context();
        let page = context.active_page()?;
        let project = context.store.read(|state| state.project.as_ref()?.upgrade());
        if let Some(project) = &project {
            self.secrets.learn(&*project.mask().await);
        }
        let kept = self.options.pictures.keep(page.screenshot(None).await?, "image/jpeg").await;
        let picture = kept.map_err(|error| BrowserError::Invalid(error.to_string()))?;

        let _real = context.real_page().await;
        let command = PickCommand::TakeRegion { ticket: String::new(), bounds };
        // A drawing is still of use without the elements under it.
        let region = match self.picker.command(page.frame_tree(), project.as_ref(), command).await {
            Ok(Some(PickUpdate::Taken { pick, .. })) => Some(self.secrets.hide_in(*pick)?),
            _ => None,
        };
        Ok(Backdrop { picture, region })
    }
}
