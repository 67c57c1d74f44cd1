//! One call of the tool: it waits for its turn, acts, and waits for the page to react.

use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Access, Label};
use porthole_tool::{Output, RunContext};
use serde_json::json;
use tokio::time::Instant;

use super::args::{Act, Action};
use super::report::{Report, describe_dialog};
use crate::judge::Judge;
use crate::page::{Frame, Page};
use crate::state::{Notice, TabState};
use crate::{Browser, BrowserError, Result};

pub(super) struct Call<'a> {
    pub browser: &'a Browser,
    pub cx: &'a RunContext,
    pub judge: Arc<Judge>,
    pub label: Mutex<Label>,
    /// Where the action's target lay.
    pub frame: Mutex<Option<Frame>>,
}

/// Shows the panel that the agent is at work, until it is dropped.
struct AtWork<'a>(&'a Browser);

impl Drop for AtWork<'_> {
    fn drop(&mut self) {
        self.0.store.update(|state| {
            state.agent.doing = None;
            state.agent.typing = false;
            state.agent.waiting = false;
            state.agent.last_acted = Some(Instant::now());
            // There the person's input does not pass through us, and cannot lift the judge.
            if state.real_window {
                state.tabs.iter_mut().for_each(|tab| tab.judge = None);
            }
        });
        self.0.rest_later();
    }
}

impl<'a> Call<'a> {
    pub fn new(
        browser: &'a Browser,
        cx: &'a RunContext,
        label: Label,
        granted: Vec<Access>,
    ) -> Self {
        let judge = Arc::new(Judge::new(cx, granted));
        Self { browser, cx, judge, label: label.into(), frame: Mutex::default() }
    }

    pub async fn run(&self, action: Action) -> Result<Output> {
        let _turn = self.browser.agent_turn.lock().await;
        let _at_work = AtWork(self.browser);
        self.browser.follow(self.judge.deny_rules(), &*self.cx.workspace().mask().await);
        if !matches!(action, Action::AskPick { .. } | Action::AskTakeOver { .. }) {
            self.begin().await;
        }
        self.browser.recover().await;
        let report = match action {
            Action::Act(act) => self.act_and_observe(act).await,
            Action::Look(look) => self.look(look).await,
            Action::AskPick { reason } => self.ask_for_pick(reason).await,
            Action::AskTakeOver { reason } => self.ask_to_take_over(reason).await,
            Action::Close { tab } => self.close(tab).await,
        };
        if let (Err(BrowserError::Unresponsive), Ok(page)) = (&report, self.browser.active_page()) {
            // Else an endless loop would burn a core until someone came back to this tab.
            page.session().send("Runtime.terminateExecution", json!({}));
        }
        Ok(self.finish(report?).await)
    }

    /// Waits for as long as the person has the browser.
    async fn begin(&self) {
        let store = &self.browser.store;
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
        self.browser.wake();
    }

    async fn act_and_observe(&self, act: Act) -> Result<Report> {
        let store = &self.browser.store;
        let since = store.read(|state| state.clock);
        let tells_no_change = !matches!(act, Act::Evaluate(_) | Act::Wait { .. } | Act::Scroll(..));
        let mut said = None;
        let acting = async {
            said = Some(self.act(act).await?);
            let frame = self.frame.lock().take().filter(|frame| !frame.is_main());
            if let Some(frame) = frame {
                frame.calm().await;
            }
            self.browser.settle(since).await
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
        self.observe(&mut report, tells_no_change).await?;
        Ok(report)
    }

    /// A dialog holds up the page, and with it whatever was sent to the page.
    pub async fn new_dialog(&self, since: u64) {
        let is_new = |tab: &TabState| tab.dialog.is_some() && tab.dialog_opened > since;
        self.browser.store.until(|state| state.active_tab().is_some_and(is_new)).await;
    }

    pub fn what_was_done(&self) -> String {
        let label = self.label.lock();
        format!("{} {}.", label.done, label.subject)
    }

    /// The tab in front, once the agent may work on it. It may be showing an error or a dialog.
    pub async fn permitted_page(&self) -> Result<Page> {
        let page = self.browser.active_page()?;
        self.judge.permit(&page.url()).await?;
        page.change(|tab, _| tab.judge = Some(self.judge.clone()));
        Ok(page)
    }

    /// The tab in front, with a document that takes input and scripts.
    pub async fn page(&self) -> Result<Page> {
        let page = self.browser.active_page()?;
        if page.read(|tab| tab.dialog.is_none())? {
            page.arrive().await?;
        }
        let page = self.permitted_page().await?;
        match page.read(|tab| tab.dialog.as_ref().map(describe_dialog).or(tab.error()))? {
            Some(hindrance) => Err(BrowserError::Invalid(hindrance)),
            None => Ok(page),
        }
    }
}
