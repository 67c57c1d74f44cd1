//! Picks in this context's pages. `porthole_pick` finds their sources, and this adds their
//! pictures.

use porthole_cdp::Element;
use porthole_protocol::{
    BrowserUpdate, Image, PageRect, Pick, PickCommand, PickUpdate, SourcePlace, StackFrame,
};
use porthole_tool::ProjectFiles;

use crate::page::Page;
use crate::{BrowserContext, Result};

/// The picture of an element shows this many pixels of its surroundings.
const PICTURE_MARGIN: f64 = 12.0;

impl BrowserContext {
    /// Carries out the panel's command, and sends the panel its outcome.
    pub(crate) async fn run_pick_command(
        &self,
        command: PickCommand,
        project: Option<&ProjectFiles>,
    ) -> Result<()> {
        let page = self.active_page()?;
        let is_taking =
            matches!(command, PickCommand::Take { .. } | PickCommand::TakeRegion { .. });
        let _real = if is_taking { Some(self.real_page().await) } else { None };
        let Some(mut update) =
            self.browser.picker.command(page.frame_tree(), project, command).await?
        else {
            return Ok(());
        };
        let mut taken = None;
        if let PickUpdate::Taken { pick, .. } = &mut update {
            if let Some(project) = project {
                self.browser.secrets.learn(&*project.mask().await);
            }
            pick.picture = self.picture_of(&page, pick).await;
            taken = Some((pick.clone(), self.browser.recording_pick.lock().await));
        }
        self.emit(BrowserUpdate::Pick { update: self.browser.secrets.hide_in(update)? });
        // This is slow on a large page, and only a proof needs it.
        if let Some((pick, _recording)) = taken {
            self.record_pick(&page, &pick).await;
        }
        Ok(())
    }

    pub(crate) async fn pick(
        &self,
        page: &Page,
        element: &Element,
        project: &ProjectFiles,
    ) -> Result<Pick> {
        let mut pick = self.browser.picker.describe(element, Some(project)).await?;
        pick.picture = self.picture_of(page, &pick).await;
        Ok(pick)
    }

    /// The innermost call of a stack that lies in the project.
    pub(crate) async fn source_of(&self, page: &Page, stack: &[StackFrame]) -> Option<SourcePlace> {
        let project = self.store.read(|state| state.project.as_ref()?.upgrade())?;
        self.browser.picker.source_of(page.frame_tree(), Some(&project), stack).await
    }

    /// The picture shows the part that is in view. A pick is still of use without one.
    async fn picture_of(&self, page: &Page, Pick { bounds, region, .. }: &Pick) -> Option<Image> {
        if bounds.width + bounds.height == 0.0 {
            return None;
        }
        let margin = if region.is_some() { 0.0 } else { PICTURE_MARGIN };
        let (width, height) = (bounds.width + 2.0 * margin, bounds.height + 2.0 * margin);
        let shown = PageRect { x: bounds.x - margin, y: bounds.y - margin, width, height };
        let jpeg = page.screenshot(Some(shown)).await.ok()?;
        self.browser.options.pictures.keep(jpeg, "image/jpeg").await.ok()
    }
}
