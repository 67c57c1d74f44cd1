//! Whether a page works well enough for an expectation on it to mean anything.

use porthole_protocol::{ConsoleEntry, ConsoleLevel};
use porthole_text::clip;
use serde::Deserialize;

use super::requests::{SentRequest, is_same_site};
use crate::page::Page;
use crate::{BrowserContext, Result};

const MAX_ERROR: usize = 500;
const MAX_NAMED_REQUESTS: usize = 3;

/// What `pageHealth` in `expect.js` gives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Health {
    /// The text of a dev server's error overlay.
    overlay: Option<String>,
    is_blank: bool,
    pub offers_sign_in: bool,
}

impl Health {
    pub async fn of(page: &Page) -> Result<Self> {
        Ok(page.main().evaluate("porthole.pageHealth()").await?)
    }
}

pub(super) fn console_error(page: &Page) -> Result<Option<String>> {
    first_error(page, |_| true)
}

/// An exception from the app's own scripts. One from an advert or an analytics script is not.
pub(super) fn uncaught_error(page: &Page) -> Result<Option<String>> {
    let url = page.url();
    first_error(page, |entry| {
        let is_own = entry.stack.iter().any(|frame| is_same_site(&frame.url, &url));
        entry.text.starts_with("Uncaught") && (is_own || entry.stack.is_empty())
    })
}

fn first_error(page: &Page, is_meant: impl Fn(&ConsoleEntry) -> bool) -> Result<Option<String>> {
    page.read(|tab| {
        let mut errors = tab.console.entries().filter(|entry| entry.level == ConsoleLevel::Error);
        errors.find(|entry| is_meant(entry)).map(|it| clip(&it.text, MAX_ERROR).into_owned())
    })
}

impl BrowserContext {
    /// Says how the page has crashed, if it has.
    pub(super) async fn crash(&self, page: &Page) -> Result<Option<String>> {
        let Health { overlay, is_blank, .. } = Health::of(page).await?;
        if let Some(text) = overlay {
            return Ok(Some(format!("The page crashed, and its dev server says {text:?}.")));
        }
        if !is_blank {
            return Ok(None);
        }
        let cause = match uncaught_error(page)?.or(console_error(page)?) {
            Some(error) => Some(format!("{error:?}.")),
            None => named(&self.failed_in(page)?),
        };
        Ok(cause.map(|cause| format!("The page crashed, and is blank: {cause}")))
    }

    /// The app's scripts and API requests that failed for the present document.
    pub(super) fn failed_in(&self, page: &Page) -> Result<Vec<SentRequest>> {
        let first = page.read(|tab| tab.network.requests().map(|it| it.created).min())?;
        let since = first.map_or(u64::MAX, |first| first - 1);
        let mut sent = self.sent_since(since, |tab| tab == page.id());
        sent.retain(|it| {
            let matters = it.is_to_api() || ["script", "document"].contains(&&*it.entry.kind);
            it.is_apps && matters && it.problem.is_some()
        });
        Ok(sent)
    }

    /// What else went wrong on the page, which may be why a step did.
    pub(super) fn likely_causes(&self) -> Vec<String> {
        let Ok(page) = self.active_page() else { return Vec::new() };
        let failed = self.failed_in(&page).ok().and_then(|failed| named(&failed));
        let thrown = uncaught_error(&page).ok().flatten();
        failed.into_iter().chain(thrown.map(|error| format!("The page threw {error:?}."))).collect()
    }
}

/// The newest of these failed requests, as sentences.
pub(super) fn named(failed: &[SentRequest]) -> Option<String> {
    let mut problems: Vec<&str> = failed.iter().filter_map(|it| it.problem.as_deref()).collect();
    problems.dedup();
    let newest = &problems[problems.len().saturating_sub(MAX_NAMED_REQUESTS)..];
    (!newest.is_empty()).then(|| format!("{}.", newest.join(". ")))
}
