//! Expectations that have held count only if they still do once the page has settled.

use std::time::Duration;

use porthole_cdp::domains::page::AddScriptToEvaluateOnNewDocumentParams;
use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::{Evaluation, Session};
use porthole_protocol::{ProofEnding, ProofStep};
use tokio::time::{Instant, sleep};

use super::health::{self, uncaught_error};
use super::requests::SentRequest;
use super::step::{POLL, STEP_TIMEOUT, StepResult};
use crate::page::Page;
use crate::{BrowserContext, Result};

/// A read that takes longer may be a long poll, so the replay goes on without it.
const READ_TIMEOUT: Duration = Duration::from_secs(10);
const WRITE_TIMEOUT: Duration = Duration::from_secs(45);
/// A longer timer is likelier to take a toast away than to finish what an action began.
const SHORT_TIMER: Duration = Duration::from_secs(1);

pub(crate) fn watch_timers(session: &Session) {
    let source = include_str!("../page/scripts/timers.js");
    session.send(AddScriptToEvaluateOnNewDocumentParams::new(source));
}

/// An expectation that has held since the last action.
pub(super) struct Held {
    pub number: usize,
    pub step: ProofStep,
    pub before: Option<Observation>,
}

/// How an expectation stood before that action.
pub(super) struct Observation {
    pub holds: bool,
    pub text: Option<String>,
}

/// Why a replay ends before it has passed.
pub(super) struct Stop {
    pub number: usize,
    pub ending: ProofEnding,
    pub cause: String,
}

impl Stop {
    pub fn failed(number: usize, cause: String) -> Self {
        Self { number, ending: ProofEnding::Failed, cause }
    }

    pub fn could_not_run(number: usize, cause: impl ToString) -> Self {
        Self { number, ending: ProofEnding::CouldNotRun, cause: cause.to_string() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Requests,
    Timers,
}

impl Held {
    /// An empty page would meet it too.
    fn is_negative(&self) -> bool {
        self.step.expects_absence() || self.step.no_console_errors.is_some()
    }

    /// A later expectation on the same thing says how it goes on.
    fn is_superseded_by(&self, later: &Self) -> bool {
        let subject = |step: &ProofStep| (step.target(), step.url.is_some(), step.request.clone());
        let kind = |step: &ProofStep| (step.style.is_some(), step.no_console_errors);
        subject(&self.step) == subject(&later.step) && kind(&self.step) == kind(&later.step)
    }
}

impl BrowserContext {
    pub(super) async fn observe(&self, step: &ProofStep) -> Observation {
        let checked = async { self.check(&self.active_page()?, step).await }.await;
        let Ok(result) = checked else { return Observation { holds: false, text: None } };
        Observation { holds: result.mismatch.is_none(), text: result.text().await }
    }

    /// Waits for the requests that were sent after the store's clock read `since`.
    pub(super) async fn await_answers(&self, since: u64) {
        // A page that does not load shows in the next step.
        self.outlast(Awaited::Requests, &[], since, false).await.ok();
    }

    /// A person takes the next action only when a debounce, a transition or a short delay is over.
    pub(super) async fn await_short_timers(&self, since: u64) -> Result<()> {
        let Ok(page) = self.active_page() else { return Ok(()) };
        let Some(left) = time_left(&page, SHORT_TIMER).await.filter(|it| !it.is_zero()) else {
            return Ok(());
        };
        sleep(left.min(SHORT_TIMER)).await;
        self.settle(since).await
    }

    /// `since` is the store's clock at the last action. Between steps, timers are waited for only
    /// where something has to be absent, since the next step may need a toast that one removes.
    pub(super) async fn conclude(
        &self,
        held: &[Held],
        since: u64,
        is_end: bool,
    ) -> Result<Option<Stop>> {
        let Some(last) = held.last() else { return Ok(None) };
        let stands = |(index, it): &(usize, &Held)| {
            !held[index + 1..].iter().any(|later| it.is_superseded_by(later))
        };
        let standing: Vec<&Held> = held.iter().enumerate().filter(stands).map(|it| it.1).collect();

        let has_negative = standing.iter().any(|it| it.is_negative());
        let sent_at_rest =
            if is_end && !has_negative { self.sent_if_at_rest(since).await } else { None };
        let mut stop = self.outlast(Awaited::Requests, &standing, since, false).await?;
        if stop.is_none() && (is_end || has_negative) {
            let was_quiet = sent_at_rest == Some(self.all_sent_since(since).len());
            stop = self.outlast(Awaited::Timers, &standing, since, was_quiet).await?;
        }
        if stop.is_some() {
            return Ok(stop);
        }
        let page = self.loaded_page().await?;
        if let Some(crash) = self.crash(&page).await? {
            return Ok(Some(Stop::failed(last.number, crash)));
        }
        let shows_something = |it: &Held| !it.is_negative() && it.step.target().is_some();
        match held.iter().find(|it| it.step.expects_absence()) {
            Some(absent) if !held.iter().any(shows_something) => self.doubt(&page, absent.number),
            _ => Ok(None),
        }
    }

    /// Something may be absent only because the code that would show it never ran.
    fn doubt(&self, page: &Page, number: usize) -> Result<Option<Stop>> {
        let advice = "If that is harmless, also expect something that has to be there.";
        if let Some(error) = uncaught_error(page)? {
            let cause = format!("It is absent, but the page threw {error:?}. {advice}");
            return Ok(Some(Stop::failed(number, cause)));
        }
        // A page asks for things that it may not have, and copes with a plain refusal.
        let mut failed = self.failed_in(page)?;
        failed.retain(|it| it.entry.kind == "script" || it.entry.status.is_none_or(|it| it >= 500));
        Ok(health::named(&failed).map(|failed| {
            Stop::could_not_run(number, format!("It is absent, but {failed} {advice}"))
        }))
    }

    /// How many requests the page has sent, if it waits for none of them and for no timer.
    async fn sent_if_at_rest(&self, since: u64) -> Option<usize> {
        let sent = self.all_sent_since(since);
        let is_at_rest = !sent.iter().any(|it| it.is_awaited)
            && time_left(&self.active_page().ok()?, STEP_TIMEOUT).await?.is_zero();
        is_at_rest.then_some(sent.len())
    }

    /// Waits, and checks meanwhile that nothing appears. Then it checks the rest again.
    ///
    /// The page has to be quiet twice, [`POLL`] apart: a timer that has just run may have sent a
    /// request whose event is still on its way. With `was_quiet`, the first time is past.
    async fn outlast(
        &self,
        awaited: Awaited,
        held: &[&Held],
        since: u64,
        mut was_quiet: bool,
    ) -> Result<Option<Stop>> {
        let began = Instant::now();
        loop {
            let page = self.loaded_page().await?;
            for it in held.iter().filter(|it| it.is_negative()) {
                // A check fails while the tab is between two documents.
                let result = self.check(&page, &it.step).await.ok();
                if let Some(mismatch) = result.and_then(|result| result.mismatch) {
                    return Ok(Some(Stop::failed(it.number, mismatch)));
                }
            }
            let mut pending = self.all_sent_since(since);
            pending.retain(|it| it.is_apps && it.is_awaited);
            let write = pending.iter().find(|it| it.is_write());
            if let (Some(write), Some(last)) = (write, held.last())
                && began.elapsed() > WRITE_TIMEOUT
            {
                let cause = format!("The page has not settled: {} has no answer.", write.summary());
                return Ok(Some(Stop::could_not_run(last.number, cause)));
            }
            let is_busy = began.elapsed() <= WRITE_TIMEOUT && write.is_some()
                || began.elapsed() < READ_TIMEOUT && !pending.is_empty()
                || awaited == Awaited::Timers
                    && began.elapsed() < STEP_TIMEOUT
                    && time_left(&page, STEP_TIMEOUT).await != Some(Duration::ZERO);
            if was_quiet && !is_busy {
                break;
            }
            was_quiet = !is_busy;
            sleep(POLL).await;
        }
        for it in held {
            if let Some(mismatch) = self.recheck(it, awaited, since).await? {
                let cause = format!("It held only until the page had settled. {mismatch}");
                return Ok(Some(Stop::failed(it.number, cause)));
            }
        }
        Ok(None)
    }

    /// What an action showed may go by itself, as a toast or "Copied" does. It must not turn into
    /// something else, or be taken back after a request.
    async fn recheck(&self, held: &Held, awaited: Awaited, since: u64) -> Result<Option<String>> {
        let page = self.loaded_page().await?;
        let result = match self.check(&page, &held.step).await {
            Ok(result) => result,
            Err(error) if held.is_negative() => return Err(error),
            Err(error) => StepResult::of(None, Some(error.to_string())),
        };
        let is_about_element = held.step.target().is_some() && held.step.count.is_none();
        let held_already = held.before.as_ref().is_some_and(|before| before.holds);
        if !is_about_element || held.is_negative() || held_already {
            return Ok(result.mismatch);
        }
        let has_failed = |request: &SentRequest| request.is_to_api() && request.problem.is_some();
        let has_passed_by = match (result.text().await, awaited) {
            (None, Awaited::Requests) => !self.all_sent_since(since).iter().any(has_failed),
            (None, Awaited::Timers) => true,
            (Some(_), Awaited::Requests) => false,
            (text, Awaited::Timers) => held.before.as_ref().is_some_and(|it| it.text == text),
        };
        Ok(result.mismatch.filter(|_| !has_passed_by))
    }
}

/// How long the page's timers of at most this delay still have to run. With no answer, the tab is
/// on its way to another document.
async fn time_left(page: &Page, longest: Duration) -> Option<Duration> {
    let code =
        format!("globalThis[Symbol.for('porthole.timeLeft')]?.({}) ?? 0", longest.as_millis());
    let asking = EvaluateParams { await_promise: Some(true), ..EvaluateParams::new(code) };
    let answer =
        async { page.session().call::<Evaluation>(asking).await?.into_result()?.into_value() };
    answer.await.ok().map(Duration::from_millis)
}
