//! One call of the tool: it waits for its turn, acts, and waits for the page to react.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_cdp::Frame;
use porthole_cdp::domains::runtime::TerminateExecutionParams;
use porthole_protocol::{Access, Label};
use porthole_tool::{Output, RunContext};
use tokio::time::Instant;

use super::args::{Act, Action};
use super::report::{Report, describe_dialog};
use crate::guard::AccessGuard;
use crate::page::Page;
use crate::state::{Notice, State, TabState};
use crate::{BrowserContext, BrowserError, Result};

pub(super) struct Call<'a> {
    pub context: &'a BrowserContext,
    pub cx: &'a RunContext,
    pub guard: Arc<AccessGuard>,
    pub label: Mutex<Label>,
    /// Where the action's target lay.
    pub frame: Mutex<Option<Frame>>,
    /// How long the action may wait, where the model said.
    pub timeout: Option<Duration>,
}

/// Shows the panel that the agent is at work, until it is dropped.
struct ActivityGuard<'a>(&'a BrowserContext);

impl Drop for ActivityGuard<'_> {
    fn drop(&mut self) {
        self.0.store.update(|state| {
            state.agent.doing = None;
            state.agent.typing = false;
            state.agent.deadline = None;
            state.agent.waiting = false;
            state.agent.last_acted = Some(Instant::now());
            // In a real window the user's input does not pass through us, and cannot lift the
            // guard.
            if state.real_window {
                state.tabs.iter_mut().for_each(|tab| tab.guard = None);
            }
        });
        self.0.minimize_later();
    }
}

impl<'a> Call<'a> {
    pub fn new(
        context: &'a BrowserContext,
        cx: &'a RunContext,
        label: Label,
        granted: Vec<Access>,
    ) -> Self {
        let guard = Arc::new(AccessGuard::new(cx, granted));
        Self { context, cx, guard, label: label.into(), frame: Mutex::default(), timeout: None }
    }

    pub async fn run(&self, action: Action) -> Result<Output> {
        let _lock = self.context.agent_lock.lock().await;
        let _activity = ActivityGuard(self.context);
        self.context.apply_rules(self.guard.deny_rules(), &*self.cx.workspace().mask().await);
        let mut _real = None;
        if !matches!(action, Action::AskPick { .. } | Action::AskTakeOver { .. }) {
            self.begin().await;
            _real = Some(self.context.real_page().await);
        }
        self.context.browser.recover().await;
        self.start_timeout();
        let report = match action {
            Action::Act(act) => self.act_and_observe(act).await,
            Action::Query(query) => self.query(query).await,
            Action::AskPick { reason } => self.ask_for_pick(reason).await,
            Action::AskTakeOver { reason } => self.ask_to_take_over(reason).await,
            Action::Close { tab } => self.close(tab).await,
        };
        if let (Err(BrowserError::Unresponsive), Ok(page)) = (&report, self.context.active_page()) {
            // An endless loop would otherwise burn a core until someone came back to this tab.
            page.session().send(TerminateExecutionParams {});
        }
        Ok(self.finish(report?).await)
    }

    /// Waits for as long as the user has the browser.
    async fn begin(&self) {
        let store = &self.context.store;
        if store.read(|state| state.takeover.is_some()) {
            self.cx.ports().progress.output("Waiting for you to hand the browser back.\n");
            store.update(|state| state.agent.waiting = true);
            store.until(|state| state.takeover.is_none()).await;
            let text = "The user had taken over the browser, and has handed it back.";
            store.update(|state| state.notify(Notice::plain(text)));
        }
        let project = self.cx.workspace().project_files();
        self.show_activity();
        store.update(|state| {
            state.agent.waiting = false;
            if project.is_readable() {
                state.project = Some(project.downgrade());
            }
        });
        self.context.restore_windows();
    }

    fn start_timeout(&self) {
        let deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        self.context.store.update(|state| state.agent.deadline = deadline);
    }

    /// Tells the panel what the call is doing, and to what.
    pub fn show_activity(&self) {
        let label = self.label.lock().clone();
        let doing =
            self.context.browser.secrets.hide(&format!("{} {}", label.doing, label.subject));
        self.context.store.update(|state| state.agent.doing = Some(doing));
    }

    async fn act_and_observe(&self, act: Act) -> Result<Report> {
        let store = &self.context.store;
        let since = store.read(|state| state.clock);
        let reports_no_change = !matches!(
            act,
            Act::Evaluate(_) | Act::Wait { .. } | Act::Scroll(..) | Act::Override(_)
        );
        if matches!(act, Act::Hover(..)) && self.context.active_page()?.has_touch() {
            return Err(BrowserError::invalid(
                "A touch screen has no hovering. Click instead, or emulate desktop.",
            ));
        }
        let is_override = matches!(act, Act::Override(_) | Act::Resize { .. });
        let is_visual = act.is_visual();
        let is_navigation = matches!(act, Act::Go(_));
        let place = |state: &State| state.active_tab().map(|tab| (tab.document, tab.url()));
        let before = store.read(place);
        let mut said = None;
        let mut failed = false;
        let acting = async {
            said = Some(match self.act(act).await {
                Err(BrowserError::Ineffective(shortfall)) => {
                    failed = true;
                    shortfall
                }
                outcome => outcome?,
            });
            if is_navigation {
                // The time that Chromium took to start is not the page's.
                self.start_timeout();
            }
            let frame = self.frame.lock().take().filter(|frame| !frame.is_main());
            if let (Some(frame), Ok(page)) = (frame, self.context.active_page()) {
                page.wait_until_stable(&frame).await;
            }
            self.context.settle(since).await
        };
        tokio::select! {
            biased;
            outcome = acting => outcome?,
            () = self.new_dialog(since) => {}
            () = store.until(|state| state.takeover.is_some()) => {
                return Err(BrowserError::invalid(
                    "The user took over the browser in the middle of this action. Take a \
                     snapshot, which waits until they hand it back.",
                ));
            }
        }
        if is_navigation && store.read(place) == before {
            // It was a download, had no content, was blocked, or waits for a dialog's answer.
            let mut label = self.label.lock();
            label.done = format!("Tried {}", label.doing.to_lowercase());
            said = Some("No new page was loaded.".to_owned());
        }
        let mut report = Report::new(said.unwrap_or_else(|| self.what_was_done()));
        report.failed = failed;
        report.needs_picture = is_visual || failed;
        // An earlier failure to load is not the failure of a change to the settings.
        let has_no_page = |state: &State| state.active_tab().is_none_or(|it| it.error().is_some());
        if is_override && store.read(has_no_page) {
            return Ok(report);
        }
        self.observe(&mut report, reports_no_change).await?;
        report.say(self.unanswered_since(since).unwrap_or_default());
        Ok(report)
    }

    /// A dialog holds up the page, and with it whatever was sent to the page.
    pub async fn new_dialog(&self, since: u64) {
        let is_new = |tab: &TabState| tab.dialog.is_some() && tab.dialog_opened > since;
        self.context.store.until(|state| state.active_tab().is_some_and(is_new)).await;
    }

    pub fn what_was_done(&self) -> String {
        let label = self.label.lock();
        format!("{} {}.", label.done, label.subject)
    }

    /// The tab in front, once the agent may work on it. It may be showing an error or a dialog.
    pub async fn permitted_page(&self) -> Result<Page> {
        let page = self.context.active_page()?;
        self.guard.permit(&page.url()).await?;
        // The files that a page loaded while the user drove it have not been checked.
        for file in page.read(loaded_files)? {
            self.guard.permit(&file).await?;
        }
        page.change(|tab, _| tab.guard = Some(self.guard.clone()));
        Ok(page)
    }

    /// The tab in front, with a document that takes input and scripts.
    pub async fn page(&self) -> Result<Page> {
        let page = self.context.active_page()?;
        if page.read(|tab| tab.dialog.is_none())? {
            page.wait_for_navigation().await?;
        }
        let page = self.permitted_page().await?;
        match page.read(|tab| tab.dialog.as_ref().map(describe_dialog).or(tab.error()))? {
            Some(obstacle) => Err(BrowserError::Invalid(obstacle)),
            None => Ok(page),
        }
    }
}

fn loaded_files(tab: &TabState) -> Vec<String> {
    let entries = tab.network.requests().map(|request| &request.entry);
    let files = entries.filter(|entry| entry.url.starts_with("file:") && entry.status.is_some());
    files.map(|entry| entry.url.clone()).collect()
}
