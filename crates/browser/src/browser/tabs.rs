//! Opening, switching, sizing and closing tabs.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use porthole_cdp::Session;
use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::domains::target::CreateTargetParams;
use porthole_protocol::{TabId, Viewport};
use serde::de::IgnoredAny;
use url::Url;

use super::BrowserContext;
use crate::address::BLANK;
use crate::guard::AccessGuard;
use crate::page::{CreatedTarget, Navigation, Page, close_target};
use crate::state::SavedTab;
use crate::{BrowserError, Result};

const TAB_TIMEOUT: Duration = Duration::from_secs(45);
const SIDES: RangeInclusive<u32> = 50..=7680;
/// The longest side of the picture, in device pixels.
const MAX_PIXELS: f64 = 7680.0;
/// No phone or tablet has a lower density.
const MOBILE_SCALE: f64 = 2.0;

impl BrowserContext {
    pub(crate) fn active_page(&self) -> Result<Page> {
        let page = self.store.read(|state| Some(Page::new(&self.store, state.active_tab()?)));
        page.ok_or(BrowserError::NoPage)
    }

    pub(crate) fn page(&self, id: &TabId) -> Result<Page> {
        let page = self.store.read(|state| Some(Page::new(&self.store, state.tab(id)?)));
        page.ok_or(BrowserError::Gone)
    }

    /// Begins a navigation in the active tab. A tab that hangs or has crashed is replaced.
    pub(crate) async fn go(
        &self,
        navigation: Navigation,
        guard: Option<Arc<AccessGuard>>,
    ) -> Result<()> {
        self.browser.recover().await;
        let page = match (self.active_page(), &navigation) {
            (Ok(page), _) => page,
            (Err(_), Navigation::To(url)) => return self.open_tab(Some(url), guard).await,
            (Err(error), _) => return Err(error),
        };
        page.change(|tab, _| tab.guard = guard.clone());
        if page.prepare_to_navigate().await? {
            return page.navigate(&navigation).await;
        }
        let url = match navigation {
            Navigation::To(url) => Some(url),
            Navigation::Reload => Url::parse(&page.url()).ok(),
            Navigation::Back | Navigation::Forward => return Err(BrowserError::Unresponsive),
        };
        // The old tab closes first, or the new one might share the process that hangs.
        let root = self.start().await?;
        self.store.update(|state| state.remove_tab(page.id()));
        root.execute(close_target(page.id())).await?;
        self.open_tab(url.as_ref(), guard).await
    }

    pub(crate) async fn open_tab(
        &self,
        url: Option<&Url>,
        guard: Option<Arc<AccessGuard>>,
    ) -> Result<()> {
        let root = self.start().await?;
        self.add_tab(&root, url, guard).await.map(drop)
    }

    pub(crate) fn switch_tab(&self, id: &TabId) -> Result<()> {
        self.page(id)?;
        self.store.update(|state| state.activate(Some(id.clone())));
        Ok(())
    }

    pub(crate) async fn close_tab(&self, id: &TabId) -> Result<()> {
        let page = self.page(id)?;
        self.start().await?.execute(close_target(id)).await?;
        page.within(TAB_TIMEOUT, |_| false).await;
        self.store.update(|state| {
            state.remove_tab(id);
            state.just_closed.clear();
        });
        Ok(())
    }

    pub(crate) fn resize(&self, viewport: Viewport) -> Result<()> {
        let Viewport { width, height, scale, mobile } = viewport;
        if !SIDES.contains(&width) || !SIDES.contains(&height) || !scale.is_finite() {
            let (least, most) = SIDES.into_inner();
            return Err(BrowserError::invalid(format!(
                "A page cannot be {width}×{height}. Give sides from {least} to {most} pixels."
            )));
        }
        let least = if mobile { MOBILE_SCALE } else { 1.0 };
        let scale = scale.clamp(least, 3.0).min(MAX_PIXELS / f64::from(width.max(height)));
        self.set_viewport(Viewport { scale, ..viewport });
        Ok(())
    }

    pub(crate) fn set_viewport(&self, viewport: Viewport) {
        self.store.update(|state| {
            state.change_conditions(|state| state.viewport = viewport);
            state.activate(state.active.clone());
        });
    }

    pub(super) async fn restore(&self, root: &Session, tabs: &[SavedTab]) -> Result<()> {
        let mut active = None;
        for saved in tabs {
            let url = Url::parse(&saved.url).ok();
            let page = self.add_tab(root, url.as_ref(), saved.guard.clone()).await?;
            active = active.or(saved.active.then_some(page));
        }
        active.map_or(Ok(()), |page| self.switch_tab(page.id()))
    }

    /// A tab begins blank, so that its guard is there before its first request.
    async fn add_tab(
        &self,
        root: &Session,
        url: Option<&Url>,
        guard: Option<Arc<AccessGuard>>,
    ) -> Result<Page> {
        let running = self.store.read(|state| state.running.clone()).ok_or(BrowserError::Gone)?;
        let command = CreateTargetParams {
            browser_context_id: running.context,
            ..CreateTargetParams::new(BLANK)
        };
        let created: CreatedTarget = root.call_within(TAB_TIMEOUT, command).await?;
        let id = TabId::new(created.target_id);
        self.store.within(TAB_TIMEOUT, |state| state.tab(&id).is_some()).await;
        let page = self.page(&id)?;
        page.change(|tab, _| tab.guard = guard);
        // The tab's process has started, and is set up, once it answers.
        page.session().call_within::<IgnoredAny>(TAB_TIMEOUT, EvaluateParams::new("0")).await?;
        if let Some(url) = url {
            page.navigate(&Navigation::To(url.clone())).await?;
        }
        Ok(page)
    }
}
