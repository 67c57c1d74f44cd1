//! One step of a replay.

use std::time::Duration;

use porthole_cdp::Element;
use porthole_protocol::{ConsoleLevel, ProofAction, ProofStep};
use porthole_text::clip;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::target::{self, Found};
use crate::page::{Actionability, HitTest, Page, Point, hit_test, parse_chord};
use crate::state::TabState;
use crate::{BrowserContext, BrowserError, Result};

pub(super) const STEP_TIMEOUT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);
const MAX_ERROR: usize = 500;

/// What a step found, once that is as it should be or the time is up.
pub(super) struct StepResult {
    pub element: Option<Element>,
    /// The point at which the mouse reaches the element.
    pub point: Option<Point>,
    /// What is there in place of what was expected.
    pub mismatch: Option<String>,
}

impl StepResult {
    fn of(element: Option<Element>, mismatch: Option<String>) -> Self {
        Self { element, point: None, mismatch }
    }
}

impl BrowserContext {
    /// An error means that the step could not be run.
    pub(super) async fn await_target(&self, step: &ProofStep) -> Result<StepResult> {
        let deadline = Instant::now() + STEP_TIMEOUT;
        loop {
            let page = self.loaded_page().await?;
            let result = match step.action {
                ProofAction::Expect if step.target().is_none() => return check_console(&page),
                ProofAction::Expect => check(&page, step).await,
                _ => locate(&page, step).await,
            };
            if result.as_ref().is_ok_and(|it| it.mismatch.is_none()) || Instant::now() > deadline {
                return result;
            }
            sleep(POLL).await;
        }
    }

    pub(super) async fn loaded_page(&self) -> Result<Page> {
        let page = self.active_page()?;
        page.wait_for_navigation().await?;
        let refusal = self.store.read(|state| {
            state.agent.notices.iter().find(|notice| notice.failed).map(|it| it.text.clone())
        });
        match refusal.or(page.read(TabState::error)?) {
            Some(cause) => Err(BrowserError::Invalid(cause)),
            None => Ok(page),
        }
    }
}

pub(super) async fn perform(page: &Page, step: &ProofStep, found: &StepResult) -> Result<()> {
    let value = step.value.as_deref().unwrap_or_default();
    match (step.action, &found.element, found.point) {
        (ProofAction::Click, _, Some(point)) => page.click(point).await,
        (ProofAction::Fill, Some(element), _) => page.fill(element, value).await,
        (ProofAction::Select, Some(element), _) => page.select(element, value).await,
        (ProofAction::Press, element, _) => {
            if let Some(element) = element {
                element.focus().await?;
            }
            page.press(parse_chord(step.key.as_deref().unwrap_or_default())?).await
        }
        _ => Ok(()),
    }
}

async fn locate(page: &Page, step: &ProofStep) -> Result<StepResult> {
    if step.target().is_none() {
        return Ok(StepResult::of(None, None));
    }
    let element = only(page, step, target::find(page, step).await?).await?;
    let (enabled, itself) = (step.action != ProofAction::Hover, step.action == ProofAction::Click);
    let point = match hit_test(&element, Actionability { enabled, itself }).await? {
        HitTest::Free(spot) => spot.point,
        HitTest::Blocked { obstacle } => {
            return Err(BrowserError::invalid(format!("It {obstacle}.")));
        }
    };
    page.move_to(point).await?;
    // Input finds its way into a frame only after that was drawn in its place.
    if !element.frame.is_main() && !element.run::<bool>("isHovered", &[]).await? {
        return Err(BrowserError::invalid("It does not get the mouse."));
    }
    Ok(StepResult { element: Some(element), point: Some(point), mismatch: None })
}

async fn check(page: &Page, step: &ProofStep) -> Result<StepResult> {
    match target::find(page, step).await? {
        Found::None if step.expects_absence() => {
            require_own_document(page)?;
            Ok(StepResult::of(None, None))
        }
        Found::None if step.visible.is_some() => {
            Ok(StepResult::of(None, Some(target::describe_absence(page, step).await?)))
        }
        Found::One(element) if step.expects_absence() => {
            Ok(StepResult::of(Some(element), Some("It is there.".to_owned())))
        }
        Found::Several(count) if step.expects_absence() => {
            Ok(StepResult::of(None, Some(format!("It is there {count} times."))))
        }
        found => {
            let element = only(page, step, found).await?;
            let mismatch: Option<String> = element.run("mismatch", &[json!(step)]).await?;
            Ok(StepResult::of(Some(element), mismatch.map(|instead| format!("{instead}."))))
        }
    }
}

async fn only(page: &Page, step: &ProofStep, found: Found) -> Result<Element> {
    match found {
        Found::One(element) => Ok(element),
        Found::None => Err(BrowserError::Invalid(target::describe_absence(page, step).await?)),
        Found::Several(count) => Err(BrowserError::invalid(format!(
            "{count} elements match. Name one of them with a selector."
        ))),
    }
}

fn check_console(page: &Page) -> Result<StepResult> {
    let error = page.read(|tab| {
        let error = tab.console.entries().find(|entry| entry.level == ConsoleLevel::Error);
        error.map(|entry| entry.text.clone())
    })?;
    let mismatch = error.map(|text| format!("The console says {:?}.", clip(&text, MAX_ERROR)));
    Ok(StepResult::of(None, mismatch))
}

/// Everything is absent from a server's error page, which proves nothing.
fn require_own_document(page: &Page) -> Result<()> {
    let status = page.read(|tab| {
        tab.network.requests().find(|request| request.entry.kind == "document")?.entry.status
    })?;
    match status.filter(|status| *status >= 400) {
        Some(status) => Err(BrowserError::invalid(format!("{} answered {status}.", page.url()))),
        None => Ok(()),
    }
}
