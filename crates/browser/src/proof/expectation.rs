//! Checks one expectation against the page as it is now.

use porthole_protocol::{ProofStep, ProofTarget};
use serde_json::json;

use super::health::console_error;
use super::requests::{self, SentRequest};
use super::step::StepResult;
use super::target;
use crate::page::Page;
use crate::state::Request;
use crate::{BrowserContext, BrowserError, Result};

impl BrowserContext {
    /// An error means that it cannot be checked.
    pub(super) async fn check(&self, page: &Page, step: &ProofStep) -> Result<StepResult> {
        let mismatch = match (step.target(), &step.request, &step.url) {
            (Some(target), ..) => return check_target(page, step, &target).await,
            (_, Some(pattern), _) => request_mismatch(step, pattern, &self.all_sent_since(0)),
            (_, _, Some(pattern)) => {
                let url = page.url();
                (!requests::url_fits(&url, pattern)).then(|| format!("It is {url}."))
            }
            _ => console_error(page)?.map(|text| format!("The console says {text:?}.")),
        };
        Ok(StepResult::of(None, mismatch))
    }
}

async fn check_target(page: &Page, step: &ProofStep, target: &ProofTarget) -> Result<StepResult> {
    let found = target::find(page, target).await?;
    let expected = if step.expects_absence() { Some(0) } else { step.count };
    if let Some(expected) = expected {
        let count = found.count();
        if count == 0 && expected == 0 {
            require_own_document(page)?;
        }
        let mismatch = (count != expected as usize).then(|| match count {
            1 if expected == 0 => "It is there.".to_owned(),
            count => format!("Its count is {count}."),
        });
        return Ok(StepResult::of(found.one(), mismatch));
    }
    if step.visible.is_some() && found.count() == 0 {
        return Ok(StepResult::of(None, Some(target::describe_absence(page, target).await?)));
    }
    let element = target::only(page, target, found).await?;
    let mismatch: Option<String> = element.run("mismatch", &[json!(step)]).await?;
    Ok(StepResult::of(Some(element), mismatch.map(|instead| format!("{instead}."))))
}

/// The newest request that fits decides, so an earlier success cannot hide a later failure.
fn request_mismatch(step: &ProofStep, pattern: &str, sent: &[SentRequest]) -> Option<String> {
    let fitting: Vec<&SentRequest> = sent.iter().filter(|it| it.fits(pattern)).collect();
    let expected = if step.expects_absence() { Some(0) } else { step.count };
    if expected.is_some_and(|count| count as usize != fitting.len()) {
        return Some(format!("Its count is {}.", fitting.len()));
    }
    if expected == Some(0) {
        return None;
    }
    let Some(newest) = fitting.last() else {
        let others = requests::listed(sent.iter().filter(|it| it.is_to_api()));
        let instead = if others.is_empty() { "nothing".to_owned() } else { others.join(", ") };
        return Some(format!("It was not sent. The page sent {instead}."));
    };
    match (newest.entry.status, &newest.entry.failure) {
        (Some(status), _) if step.status.map_or(status < 400, |wanted| wanted == status) => None,
        (Some(status), _) => Some(format!("It was answered with {status}.")),
        (None, Some(failure)) => Some(format!("It failed: {failure}.")),
        (None, None) => Some("It has no answer.".to_owned()),
    }
}

/// Everything is absent from a server's error page, which proves nothing.
fn require_own_document(page: &Page) -> Result<()> {
    let status = page.read(|tab| {
        let is_page =
            |request: &&Request| request.entry.kind == "document" && request.loader == tab.loader;
        tab.network.requests().rfind(is_page)?.entry.status
    })?;
    match status.filter(|status| *status >= 400) {
        Some(status) => Err(BrowserError::invalid(format!("{} answered {status}.", page.url()))),
        None => Ok(()),
    }
}
