//! One step of a replay.

use std::path::PathBuf;
use std::time::Duration;

use porthole_cdp::Element;
use porthole_protocol::{Modifiers, PageRect, ProofAction, ProofButton, ProofStep, ProofTarget};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::target;
use crate::page::{
    Actionability, Button, Click, HitTest, Page, Point, hit_test_at, parse_chord, set_files,
};
use crate::state::{Chooser, TabState};
use crate::{BrowserContext, BrowserError, Result};

pub(super) const STEP_TIMEOUT: Duration = Duration::from_secs(5);
pub(super) const POLL: Duration = Duration::from_millis(50);
/// What a step waits for is most often there a moment later.
const FIRST_POLL: Duration = Duration::from_millis(10);
/// A dev server compiles a route when it is first asked for it.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(60);
/// A quicker request may be one of a poll, which must not keep a step waiting.
const SLOW_REQUEST: Duration = Duration::from_secs(1);

/// What a step found, once that is as it should be or the time is up.
pub(super) struct StepResult {
    pub element: Option<Element>,
    /// The point at which the mouse reaches the element.
    pub point: Option<Point>,
    /// What is there in place of what was expected.
    pub mismatch: Option<String>,
}

impl StepResult {
    pub fn of(element: Option<Element>, mismatch: Option<String>) -> Self {
        Self { element, point: None, mismatch }
    }

    /// What the element shows.
    pub async fn text(&self) -> Option<String> {
        self.element.as_ref()?.run("elementSight", &[]).await.ok()
    }
}

impl BrowserContext {
    /// An error means that the step could not be run. Its time does not run out while the page
    /// waits for a script or a slow request.
    pub(super) async fn await_target(&self, step: &ProofStep) -> Result<StepResult> {
        self.await_target_from(step, None).await
    }

    /// `mouse` is where the mouse is. A move takes a frame, even one to the same point.
    pub(super) async fn await_target_from(
        &self,
        step: &ProofStep,
        mut mouse: Option<Point>,
    ) -> Result<StepResult> {
        let (began, mut pause) = (Instant::now(), FIRST_POLL);
        let mut deadline = began + STEP_TIMEOUT;
        let mut oldest: Option<(u64, Instant)> = None;
        loop {
            let page = self.loaded_page().await?;
            let result = match step.action {
                ProofAction::Expect => self.check(&page, step).await,
                _ => locate(&page, step, mouse.take()).await,
            };
            let is_final =
                result.as_ref().is_ok_and(|it| it.mismatch.is_none() || step.never.is_some());
            if is_final || Instant::now() > deadline {
                return result;
            }
            let sent = self.sent_since(0, |tab| tab == page.id());
            if let Some(pending) = sent.iter().find(|it| it.is_apps && it.is_awaited) {
                let id = pending.entry.id;
                let (_, seen) =
                    *oldest.insert(oldest.filter(|it| it.0 == id).unwrap_or((id, Instant::now())));
                if pending.entry.kind == "script" || seen.elapsed() > SLOW_REQUEST {
                    deadline = (Instant::now() + STEP_TIMEOUT).min(began + COMPILE_TIMEOUT);
                }
            }
            sleep(pause).await;
            pause = POLL.min(pause * 2);
        }
    }

    pub(super) async fn loaded_page(&self) -> Result<Page> {
        let mut page = self.active_page()?;
        page.wait_for_navigation().await?;
        // A pop-up may have closed itself meanwhile.
        if page.read(|_| ()).is_err() {
            page = self.active_page()?;
            page.wait_for_navigation().await?;
        }
        let refusal = self.store.read(|state| {
            state.agent.notices.iter().find(|notice| notice.failed).map(|it| it.text.clone())
        });
        match refusal.or(page.read(TabState::error)?) {
            Some(cause) => Err(BrowserError::Invalid(cause)),
            None => Ok(page),
        }
    }

    /// `files` are those of an upload, on this machine.
    pub(super) async fn perform(
        &self,
        step: &ProofStep,
        found: &StepResult,
        files: &[PathBuf],
    ) -> Result<()> {
        let page = self.active_page()?;
        let value = step.value.as_deref().unwrap_or_default();
        if let (ProofAction::Press | ProofAction::Type, Some(element)) =
            (step.action, &found.element)
        {
            element.focus().await?;
        }
        match (step.action, &found.element, found.point) {
            (ProofAction::Click, _, Some(point)) => page.click_with(point, click_of(step)?).await,
            (ProofAction::Drag, ..) => self.drag(&page, step).await,
            (ProofAction::Scroll, pane, _) => self.scroll(&page, pane.clone(), step).await,
            (ProofAction::Fill, Some(element), _) => page.fill(element, value).await,
            (ProofAction::Type, ..) => page.type_keys(value).await,
            (ProofAction::Select, Some(element), _) => page.select(element, value).await,
            (ProofAction::Press, ..) => {
                page.press(parse_chord(step.key.as_deref().unwrap_or_default())?).await
            }
            (ProofAction::Upload, field, _) => upload(&page, field.clone(), files).await,
            (ProofAction::Tab, ..) => self.go_to_tab(&page, step.tab.unwrap_or_default()).await,
            (ProofAction::Resize, ..) => step.viewport.map_or(Ok(()), |it| self.resize(it.into())),
            _ => Ok(()),
        }
    }

    /// The destination is measured before the drag, which may move it aside.
    async fn drag(&self, page: &Page, step: &ProofStep) -> Result<()> {
        let to = step.to.as_deref().cloned().unwrap_or_default();
        let named = |cause: BrowserError| BrowserError::invalid(format!("{to}: {cause}"));
        // A step that only has to find its target waits for it as any other does.
        let finding = ProofStep::on(ProofAction::Press, to.clone());
        let destination = self.await_target(&finding).await.map_err(named)?.element;
        let destination = destination.ok_or(BrowserError::Gone)?;
        page.scroll_into_view(&destination).await?;
        let from = self.await_target(step).await?.point.ok_or(BrowserError::Gone)?;

        let bounds: PageRect = destination.run("boundsOf", &[]).await?;
        let (left, top) = destination.frame.offset().await?;
        let [across, down] = to.position.unwrap_or([0.5, 0.5]);
        let x = left + bounds.x + bounds.width * across;
        let y = top + bounds.y + bounds.height * down;
        page.drag(from, &[Point { x, y }], held_in(step)?).await
    }

    /// A list that loads more at its end is scrolled until the offset is there, or it stops growing.
    async fn scroll(&self, page: &Page, pane: Option<Element>, step: &ProofStep) -> Result<()> {
        let scroller = match pane {
            Some(pane) => Some(pane),
            None => {
                page.main().find("document.scrollingElement ?? document.documentElement").await?
            }
        };
        let scroller = scroller.ok_or(BrowserError::Gone)?;
        let (wanted, mut last) = (step.offset.unwrap_or_default(), None);
        let deadline = Instant::now() + COMPILE_TIMEOUT;
        loop {
            let since = self.store.read(|state| state.clock);
            let reached: [i32; 2] = scroller.run("scrollToOffset", &[json!(wanted)]).await?;
            if reached == wanted
                || last.replace(reached) == Some(reached)
                || Instant::now() > deadline
            {
                return Ok(());
            }
            page.wait_until_stable(&scroller.frame).await;
            self.settle(since).await?;
        }
    }

    async fn go_to_tab(&self, page: &Page, number: u32) -> Result<()> {
        let recorder = page.read(|tab| tab.recorder.clone())?;
        // Until a pop-up opens, the one tab has no number.
        if number == 1 && recorder.tab(1).is_none() {
            return Ok(());
        }
        self.store.within(STEP_TIMEOUT, |_| recorder.tab(number).is_some()).await;
        let tab = recorder.tab(number).ok_or_else(|| BrowserError::invalid("It did not open."))?;
        self.switch_tab(&tab).map_err(|_| BrowserError::invalid("It has closed."))
    }
}

async fn upload(page: &Page, field: Option<Element>, files: &[PathBuf]) -> Result<()> {
    let field = match field {
        Some(field) => field,
        None => {
            page.within(STEP_TIMEOUT, |tab| matches!(tab.chooser, Some(Chooser::Files { .. })))
                .await;
            page.take_file_input().await?
        }
    };
    page.take_chooser();
    set_files(&field, files).await
}

fn click_of(step: &ProofStep) -> Result<Click> {
    let button = match step.button {
        None | Some(ProofButton::Left) => Button::Left,
        Some(ProofButton::Middle) => Button::Middle,
        Some(ProofButton::Right) => Button::Right,
    };
    let count = step.count.and_then(|count| u8::try_from(count).ok()).unwrap_or(1);
    Ok(Click { button, count, modifiers: held_in(step)? })
}

fn held_in(step: &ProofStep) -> Result<Modifiers> {
    let Some(held) = &step.key else { return Ok(Modifiers::default()) };
    let chord = parse_chord(&format!("{held}+Enter"));
    let unknown = |_| BrowserError::invalid("Only Control, Alt, Meta and Shift can be held.");
    Ok(chord.map_err(unknown)?.modifiers)
}

async fn locate(page: &Page, step: &ProofStep, mouse: Option<Point>) -> Result<StepResult> {
    let Some(target) = step.target() else { return Ok(StepResult::of(None, None)) };
    if step.action == ProofAction::Upload {
        return Ok(StepResult::of(Some(target::file_field(page, &target).await?), None));
    }
    let element = target::only(page, &target, target::find(page, &target).await?).await?;
    // The mouse stays where it is, since a menu's highlight follows it.
    if matches!(step.action, ProofAction::Press | ProofAction::Type | ProofAction::Scroll) {
        return Ok(StepResult::of(Some(element), None));
    }
    let point = reach(&element, &target, step.action).await?;
    if !element.frame.is_main() || mouse.is_none_or(|it| (it.x, it.y) != (point.x, point.y)) {
        page.move_to(point).await?;
    }
    // Input finds its way into a frame only after that was drawn in its place.
    if !element.frame.is_main() && !element.run::<bool>("isHovered", &[]).await? {
        return Err(BrowserError::invalid("It does not get the mouse."));
    }
    Ok(StepResult { element: Some(element), point: Some(point), mismatch: None })
}

async fn reach(element: &Element, target: &ProofTarget, action: ProofAction) -> Result<Point> {
    let needs = Actionability {
        enabled: action != ProofAction::Hover,
        itself: matches!(action, ProofAction::Click | ProofAction::Drag),
    };
    let mut offset = None;
    if let Some(position) = target.position {
        let inner: Option<Point> = element.run("offsetAt", &[json!(position)]).await?;
        offset =
            Some(inner.ok_or_else(|| BrowserError::invalid("A control lies at that position."))?);
    }
    match hit_test_at(element, needs, offset).await? {
        HitTest::Free(spot) => Ok(spot.point),
        HitTest::Blocked { obstacle } => Err(BrowserError::invalid(format!("It {obstacle}."))),
    }
}
