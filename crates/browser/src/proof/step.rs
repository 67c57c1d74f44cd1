//! One step of a replay.

use std::time::Duration;

use porthole_protocol::{ConsoleLevel, ProofAction, ProofStep};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::target::{self, Found};
use crate::clip::clip;
use crate::page::{Aim, Element, Needs, Page, Point, parse_chord};
use crate::state::TabState;
use crate::{Browser, BrowserError, Result};

pub(super) const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);
const MAX_ERROR: usize = 500;

/// What a step found, once that is as it should be or the time is up.
pub(super) struct Finding {
    pub element: Option<Element>,
    /// Where the mouse reaches it.
    pub point: Option<Point>,
    /// What is there in place of what was expected.
    pub mismatch: Option<String>,
}

impl Finding {
    fn of(element: Option<Element>, mismatch: Option<String>) -> Self {
        Self { element, point: None, mismatch }
    }
}

impl Browser {
    /// An error means that the step could not be run.
    pub(super) async fn await_target(&self, step: &ProofStep) -> Result<Finding> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let page = self.sound_page().await?;
            let finding = match step.action {
                ProofAction::Expect if step.target().is_none() => return check_console(&page),
                ProofAction::Expect => check(&page, step).await,
                _ => reach(&page, step).await,
            };
            if finding.as_ref().is_ok_and(|it| it.mismatch.is_none()) || Instant::now() > deadline {
                return finding;
            }
            sleep(POLL).await;
        }
    }

    pub(super) async fn sound_page(&self) -> Result<Page> {
        let page = self.active_page()?;
        page.arrive().await?;
        let refusal = self.store.read(|state| {
            state.agent.notices.iter().find(|notice| notice.failed).map(|it| it.text.clone())
        });
        match refusal.or(page.read(TabState::error)?) {
            Some(cause) => Err(BrowserError::Invalid(cause)),
            None => Ok(page),
        }
    }
}

pub(super) async fn operate(page: &Page, step: &ProofStep, found: &Finding) -> Result<()> {
    let value = step.value.as_deref().unwrap_or_default();
    match (step.action, &found.element, found.point) {
        (ProofAction::Click, _, Some(point)) => page.click(point).await,
        (ProofAction::Fill, Some(element), _) => element.fill(value).await,
        (ProofAction::Select, Some(element), _) => element.select(value).await,
        (ProofAction::Press, element, _) => {
            if let Some(element) = element {
                element.call("function () { this.focus() }", &[]).await?;
            }
            page.press(parse_chord(step.key.as_deref().unwrap_or_default())?).await
        }
        _ => Ok(()),
    }
}

async fn reach(page: &Page, step: &ProofStep) -> Result<Finding> {
    if step.target().is_none() {
        return Ok(Finding::of(None, None));
    }
    let element = only(page, step, target::find(page, step).await?).await?;
    let (enabled, itself) = (step.action != ProofAction::Hover, step.action == ProofAction::Click);
    let point = match element.aim(Needs { enabled, itself }).await? {
        Aim::Free(spot) => spot.point,
        Aim::Blocked { obstacle } => return Err(BrowserError::invalid(format!("It {obstacle}."))),
    };
    page.move_to(point).await?;
    // Input finds its way into a frame only after that was drawn in its place.
    if !element.frame.is_main() && !element.run::<bool>("isHovered", &[]).await? {
        return Err(BrowserError::invalid("It does not get the mouse."));
    }
    Ok(Finding { element: Some(element), point: Some(point), mismatch: None })
}

async fn check(page: &Page, step: &ProofStep) -> Result<Finding> {
    match target::find(page, step).await? {
        Found::None if step.expects_absence() => {
            require_own_document(page)?;
            Ok(Finding::of(None, None))
        }
        Found::None if step.visible.is_some() => {
            Ok(Finding::of(None, Some(target::describe_absence(page, step).await?)))
        }
        Found::One(element) if step.expects_absence() => {
            Ok(Finding::of(Some(element), Some("It is there.".to_owned())))
        }
        Found::Several(count) if step.expects_absence() => {
            Ok(Finding::of(None, Some(format!("It is there {count} times."))))
        }
        found => {
            let element = only(page, step, found).await?;
            let mismatch: Option<String> = element.run("mismatch", &[json!(step)]).await?;
            Ok(Finding::of(Some(element), mismatch.map(|instead| format!("{instead}."))))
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

fn check_console(page: &Page) -> Result<Finding> {
    let error = page.read(|tab| {
        let error = tab.console.entries().find(|entry| entry.level == ConsoleLevel::Error);
        error.map(|entry| entry.text.clone())
    })?;
    let mismatch = error.map(|text| format!("The console says {:?}.", clip(&text, MAX_ERROR)));
    Ok(Finding::of(None, mismatch))
}

/// All is absent from a server's error page, which proves nothing.
fn require_own_document(page: &Page) -> Result<()> {
    let status = page.read(|tab| {
        tab.network.requests().find(|request| request.entry.kind == "document")?.entry.status
    })?;
    match status.filter(|status| *status >= 400) {
        Some(status) => Err(BrowserError::invalid(format!("{} answered {status}.", page.url()))),
        None => Ok(()),
    }
}
