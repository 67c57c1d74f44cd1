//! One call of the tool: it waits for its turn, acts, and waits for the page to react.

use std::sync::Arc;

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
use crate::state::{Notice, TabState};
use crate::{BrowserContext, BrowserError, Result};

pub(super) struct Call<'a> {
    pub context: &'a BrowserContext,
    pub cx: &'a RunContext,
    pub guard: Arc<AccessGuard>,
    pub label: Mutex<Label>,
    /// Where the action's target lay.
    pub frame: Mutex<Option<Frame>>,
}

/// Shows the panel that the agent is at work, until it is dropped.
struct ActivityGuard<'a>(&'a BrowserContext);

impl Drop for ActivityGuard<'_> {
    fn drop(&mut self) {
        self.0.store.update(|state| {
            state.agent.doing = None;
            state.agent.typing = false;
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
        Self { context, cx, guard, label: label.into(), frame: Mutex::default() }
    }

    pub async fn run(&self, action: Action) -> Result<Output> {
        let _lock = self.context.agent_lock.lock().await;
        let _activity = ActivityGuard(self.context);
        self.context.apply_rules(self.guard.deny_rules(), &*self.cx.workspace().mask().await);
        if !matches!(action, Action::AskPick { .. } | Action::AskTakeOver { .. }) {
            self.begin().await;
        }
        self.context.browser.recover().await;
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
        let doing = self.label.lock().doing.clone();
        store.update(|state| {
            state.agent.waiting = false;
            state.agent.doing = Some(doing);
            if project.is_readable() {
                state.project = Some(project.downgrade());
            }
        });
        self.context.restore_windows();
    }

    async fn act_and_observe(&self, act: Act) -> Result<Report> {
        let store = &self.context.store;
        let since = store.read(|state| state.clock);
        let reports_no_change =
            !matches!(act, Act::Evaluate(_) | Act::Wait { .. } | Act::Scroll(..));
        let mut said = None;
        let acting = async {
            said = Some(self.act(act).await?);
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
        let mut report = Report::new(said.unwrap_or_else(|| self.what_was_done()));
        self.observe(&mut report, reports_no_change).await?;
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
