//! Pick: from a spot on the page to the element there, and on to the lines that wrote and style it.

mod css;
mod describe;
mod domains;
mod pointer;
mod scripts;
mod source;

use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::{
    ChangedRegion, Image, PageRect, Pick, PickCommand, PickTarget, PickUpdate, SourcePlace,
    StackFrame,
};
use porthole_tool::Pictures;
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;

use self::domains::Domains;
use self::pointer::Pointer;
use self::source::{RecentSources, Sources};
use crate::page::{Element, Page};
use crate::{BrowserError, Result};

/// How long source maps are reused, since an edit can replace them at any time. A pick that is
/// taken always reads them afresh.
const REUSE_WHILE_HOVERING: Duration = Duration::from_secs(10);
const REUSE_FOR_CONSOLE: Duration = Duration::from_secs(1);

/// A picture shows this many pixels of the surroundings.
const PICTURE_MARGIN: f64 = 12.0;

pub struct Picker {
    pictures: Arc<dyn Pictures>,
    domains: Domains,
    pointer: Mutex<Pointer>,
    hover_sources: RecentSources,
    console_sources: RecentSources,
}

impl Picker {
    pub fn new(pictures: Arc<dyn Pictures>) -> Self {
        let domains = Domains::default();
        Self {
            pictures,
            pointer: Mutex::default(),
            hover_sources: RecentSources::new(REUSE_WHILE_HOVERING, domains.clone()),
            console_sources: RecentSources::new(REUSE_FOR_CONSOLE, domains.clone()),
            domains,
        }
    }

    pub async fn command(
        &self,
        page: &Page,
        project: Option<&ProjectFiles>,
        command: PickCommand,
    ) -> Result<Option<PickUpdate>> {
        let mut pointer = self.pointer.lock().await;
        let taken = |ticket, pick| Ok(Some(PickUpdate::Taken { ticket, pick: Box::new(pick) }));
        match command {
            PickCommand::Leave => {
                pointer.point_at(None);
                return Ok(None);
            }
            PickCommand::Take { ticket } => {
                let element = pointer.element().ok_or_else(|| {
                    BrowserError::Invalid("Nothing is highlighted. Point at something.".into())
                })?;
                return taken(ticket, self.describe(page, element, project).await?);
            }
            PickCommand::TakeRegion { ticket, bounds } => {
                return taken(ticket, self.describe_region(page, bounds, project).await?);
            }
            PickCommand::Hover { x, y } => {
                // If the search fails, a click must not take what was highlighted before.
                pointer.point_at(None);
                pointer.point_at(pointer::element_at(page, x, y).await?);
            }
            // Someone who picks with the keyboard alone begins at the top.
            _ if pointer.element().is_none() => {
                pointer.point_at(Some(pointer::body_of(&page.main()).await?));
            }
            PickCommand::Parent => pointer.parent().await?,
            PickCommand::Child => pointer.child().await?,
            PickCommand::NextSibling => pointer.sibling(1).await?,
            PickCommand::PreviousSibling => pointer.sibling(-1).await?,
        }
        let target = match pointer.element() {
            Some(element) => self.highlight(element, project).await?,
            None => None,
        };
        Ok(Some(PickUpdate::Highlighted { target }))
    }

    pub async fn describe(
        &self,
        page: &Page,
        element: &Element,
        project: Option<&ProjectFiles>,
    ) -> Result<Pick> {
        let sources = Sources::open(&element.frame, project, self.domains.clone()).await;
        let mut pick = describe::pick(element, sources.as_ref()).await?;
        pick.rules = css::winning_rules(element, &self.domains, sources.as_ref()).await?;
        pick.picture = self.picture(page, pick.bounds, PICTURE_MARGIN).await;
        Ok(pick)
    }

    /// Names each area after the element in its middle.
    pub async fn regions(
        &self,
        page: &Page,
        areas: Vec<PageRect>,
        project: &ProjectFiles,
    ) -> Vec<ChangedRegion> {
        let sources = RecentSources::new(REUSE_WHILE_HOVERING, self.domains.clone());
        let mut regions = Vec::new();
        for bounds in areas {
            let (x, y) = (bounds.x + bounds.width / 2.0, bounds.y + bounds.height / 2.0);
            let mut target = None;
            if let Ok(Some(element)) = pointer::element_at(page, x, y).await {
                let sources = sources.of(&element.frame, Some(project)).await;
                target = describe::target(&element, sources.as_deref()).await.ok().flatten();
            }
            let (element, source) = target.map(|it| (it.element, it.source)).unwrap_or_default();
            regions.push(ChangedRegion { bounds, element, source });
        }
        regions
    }

    /// The innermost call of a stack that lies in the project.
    pub async fn source_of(
        &self,
        page: &Page,
        project: Option<&ProjectFiles>,
        stack: &[StackFrame],
    ) -> Option<SourcePlace> {
        self.console_sources.of(&page.main(), project).await?.of_stack(stack).await
    }

    async fn highlight(
        &self,
        element: &Element,
        project: Option<&ProjectFiles>,
    ) -> Result<Option<PickTarget>> {
        let sources = self.hover_sources.of(&element.frame, project).await;
        describe::target(element, sources.as_deref()).await
    }

    async fn describe_region(
        &self,
        page: &Page,
        bounds: PageRect,
        project: Option<&ProjectFiles>,
    ) -> Result<Pick> {
        let (around, inside) = pointer::elements_of_region(page, bounds).await?;
        let sources = Sources::open(&around.frame, project, self.domains.clone()).await;
        let mut targets = Vec::new();
        for element in &inside {
            targets.extend(describe::target(element, sources.as_ref()).await?);
        }
        Ok(Pick {
            bounds,
            region: Some(targets),
            picture: self.picture(page, bounds, 0.0).await,
            ..describe::pick(&around, sources.as_ref()).await?
        })
    }

    /// Shows the part that is in view. A pick is still of use without a picture.
    async fn picture(&self, page: &Page, bounds: PageRect, margin: f64) -> Option<Image> {
        if bounds.width + bounds.height == 0.0 {
            return None;
        }
        let (width, height) = (bounds.width + 2.0 * margin, bounds.height + 2.0 * margin);
        let shown = PageRect { x: bounds.x - margin, y: bounds.y - margin, width, height };
        let jpeg = page.screenshot(Some(shown)).await.ok()?;
        self.pictures.keep(jpeg, "image/jpeg").await.ok()
    }
}
