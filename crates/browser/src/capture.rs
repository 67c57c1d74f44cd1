//! Evidence of how a page fares, recorded by Porthole and not by a model.

use std::sync::Arc;

use porthole_protocol::{ChangedRegion, ConsoleLevel, Image, Viewport};
use porthole_text::clip;
use porthole_workspace::Workspace;
use tokio::time::Instant;

use crate::page::Navigation;
use crate::state::TabState;
use crate::{BrowserContext, BrowserError, Result, address};

const MAX_LISTED: usize = 50;
const MAX_TEXT: usize = 500;

#[derive(Debug)]
pub struct Capture {
    pub image: Image,
    pub regions: Vec<ChangedRegion>,
    /// The errors include uncaught exceptions.
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
}

impl BrowserContext {
    /// Loads a URL afresh in the tab in front, and leaves it open. The picture always has the
    /// default size, so that it can be compared with one from `before`.
    pub async fn capture(
        &self,
        url: &str,
        before: Option<(Vec<u8>, &Arc<dyn Workspace>)>,
    ) -> Result<Capture> {
        let url = address::complete(url)?;
        let _lock = self.agent_lock.lock().await;
        self.store.until(|state| state.takeover.is_none()).await;
        let _real = self.real_page().await;
        let viewport = self.store.update(|state| {
            state.agent.last_acted = Some(Instant::now());
            (state.is_capturing, state.last_input) = (true, None);
            state.end_overrides("Porthole recorded evidence of the real page");
            state.viewport
        });
        self.restore_windows();
        self.set_viewport(Viewport::default());
        let is_there = self.active_page().is_ok_and(|page| page.url() == url.as_str());
        let navigation = if is_there { Navigation::Reload } else { Navigation::To(url) };
        let capture = self.record(navigation, before).await;
        self.store.update(|state| state.is_capturing = false);
        self.set_viewport(viewport);
        self.minimize_later();
        capture
    }

    async fn record(
        &self,
        navigation: Navigation,
        before: Option<(Vec<u8>, &Arc<dyn Workspace>)>,
    ) -> Result<Capture> {
        let since = self.store.read(|state| state.clock);
        self.go(navigation, None).await?;
        let page = self.active_page()?;
        let screenshot = async {
            self.settle(since).await?;
            match page.read(TabState::error)? {
                Some(error) => Err(BrowserError::Invalid(error)),
                None => page.screenshot(None).await,
            }
        };
        let jpeg = tokio::select! {
            jpeg = screenshot => jpeg?,
            never = page.dismiss_dialogs() => match never {},
        };
        let regions = match before {
            Some((before, project)) => self.changed_regions(before, jpeg.clone(), project).await,
            None => Vec::new(),
        };
        let kept = self.browser.options.pictures.keep(jpeg, "image/jpeg").await;
        let image = kept.map_err(|error| BrowserError::Invalid(error.to_string()))?;

        let (errors, failures): (Vec<String>, Vec<String>) = page.read(|tab| {
            let errors = tab.console.entries().filter(|entry| entry.level == ConsoleLevel::Error);
            let failures =
                tab.network.requests().filter_map(|request| request.problem(&self.browser.secrets));
            (errors.map(|entry| entry.text.clone()).collect(), failures.collect())
        })?;
        let shown = |lines: Vec<String>| {
            let hidden = |line: &String| self.browser.secrets.hide(line);
            lines
                .iter()
                .take(MAX_LISTED)
                .map(|line| clip(&hidden(line), MAX_TEXT).into_owned())
                .collect()
        };
        Ok(Capture {
            image,
            regions,
            console_errors: shown(errors),
            failed_requests: shown(failures),
        })
    }
}
