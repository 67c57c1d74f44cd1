//! Chromium's life: its start on first use, its move to a real window, its return after a crash.

use std::time::Duration;

use porthole_cdp::Session;
use porthole_cdp::domains::browser::{
    BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use porthole_cdp::domains::fetch;
use porthole_cdp::domains::storage::GetCookiesParams;
use porthole_cdp::domains::target::{CreateBrowserContextParams, DisposeBrowserContextParams};
use porthole_protocol::BrowserStatus;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Browser, BrowserContext};
use crate::events::{Events, auto_attach};
use crate::launch::{self, Chromium, INCOMING, NO_BYPASS};
use crate::state::{Notice, RunningContext, SavedTab};
use crate::{BrowserError, Result};

/// More crashes than this in so short a time will not end by starting again.
const MAX_CRASHES: usize = 3;
const CRASH_PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Process {
    chromium: Option<Chromium>,
    real_window: bool,
    crashes: Vec<Instant>,
}

/// What a context takes along from one Chromium to the next.
struct SavedContext {
    context: BrowserContext,
    tabs: Vec<SavedTab>,
    /// A card's cookies are never on disk.
    cookies: Option<Cookies>,
}

/// The cookies stay untyped, so that each goes back with all of its fields.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Cookies {
    cookies: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CreatedContext {
    browser_context_id: BrowserContextId,
}

impl Browser {
    /// Starts Chromium ahead of its first use. A failure shows at that use, which tries again.
    pub fn warm_up(&self) {
        let browser = self.clone();
        tokio::spawn(async move {
            let mut process = browser.process.lock().await;
            if process.chromium.is_none() {
                process.chromium = browser.launch(process.real_window).await.ok();
            }
        });
    }

    /// Ends Chromium, after it has saved its cookies. The next use starts it again.
    pub async fn close(&self) {
        let mut process = self.process.lock().await;
        self.contexts().iter().for_each(|context| drop(context.detach()));
        process.real_window = false;
        if let Some(chromium) = process.chromium.take() {
            chromium.quit().await;
        }
    }

    /// Chromium is headless or not for its whole life, so this starts it again.
    pub(crate) async fn set_real_window(&self, open: bool) -> Result<()> {
        if open && !launch::has_display() {
            return Err(BrowserError::invalid(
                "There is no display for a real window here. Go on in the panel.",
            ));
        }
        self.run_detached(async move |browser| {
            let process = &mut *browser.process.lock().await;
            if process.real_window == open {
                return Ok(());
            }
            let saved = browser.stop(process).await;
            process.real_window = open;
            let outcome = resume(process, &saved).await;
            if outcome.is_err() && open {
                browser.stop(process).await;
                process.real_window = false;
                resume(process, &saved).await?;
            }
            outcome
        })
        .await
    }

    /// Starts Chromium again, with its tabs, if it has died. Otherwise it only waits for a start
    /// that is under way.
    pub(crate) async fn recover(&self) {
        let restart = async |browser: Self| {
            let mut process = browser.process.lock().await;
            browser.restart_if_dead(&mut process).await
        };
        // A failure shows in the status, and again at the next use.
        let _ = self.run_detached(restart).await;
    }

    /// A caller that is cancelled must not leave Chromium half started.
    async fn run_detached<T, Work>(&self, work: impl FnOnce(Self) -> Work) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        tokio::spawn(work(self.clone())).await.unwrap_or(Err(BrowserError::Gone))
    }

    async fn restart_if_dead(&self, process: &mut Process) -> Result<()> {
        if !process.chromium.as_ref().is_some_and(|chromium| chromium.root.is_closed()) {
            return Ok(());
        }
        let saved = self.stop(process).await;
        process.real_window = false;
        process.crashes.retain(|crash| crash.elapsed() < CRASH_PERIOD);
        process.crashes.push(Instant::now());
        if process.crashes.len() > MAX_CRASHES {
            fail(&saved, "The browser keeps crashing. Open a page to try once more.");
            return Ok(());
        }
        for SavedContext { context, .. } in &saved {
            let text = "The browser crashed, and was started again with its tabs reloaded.";
            context.store.update(|state| state.notify(Notice::plain(text)));
        }
        resume(process, &saved).await
    }

    async fn stop(&self, process: &mut Process) -> Vec<SavedContext> {
        let mut saved = Vec::new();
        for context in self.contexts() {
            let Some(running) = context.store.read(|state| state.running.clone()) else { continue };
            let command = GetCookiesParams { browser_context_id: running.context };
            let cookies = running.root.call(command).await.ok();
            let tabs = context.store.update(|state| {
                state.status = BrowserStatus::Starting;
                state.take_tabs()
            });
            saved.push(SavedContext { context, tabs, cookies });
        }
        if let Some(chromium) = process.chromium.take() {
            chromium.quit().await;
        }
        saved
    }

    async fn launch(&self, real_window: bool) -> Result<Chromium> {
        let events = Events(self.downgrade());
        let proxy = self.shared_context().proxy()?.setting();
        let chromium = Chromium::launch(&self.options, real_window, &proxy, events).await?;
        let hold_all = fetch::EnableParams { patterns: None, handle_auth_requests: Some(true) };
        chromium.root.execute(hold_all).await?;
        chromium.root.execute(auto_attach(&["page", "shared_worker", "service_worker"])).await?;
        Ok(chromium)
    }
}

impl BrowserContext {
    /// Ends a card's or a replay's context for good. Closing the shared one closes the browser.
    pub async fn close(&self) {
        if self.is_shared() {
            return self.browser.close().await;
        }
        let _process = self.browser.process.lock().await;
        self.unregister();
        if let Some(RunningContext { root, context: Some(id), .. }) = self.detach() {
            let _ = root.execute(DisposeBrowserContextParams::new(id)).await;
        }
    }

    /// Closes this context's tabs, and Chromium too if nobody else is using it.
    pub(crate) async fn close_all_tabs(&self) -> Result<()> {
        let others_use_it =
            self.browser.contexts().iter().any(|it| !it.is_shared() && it.is_running());
        if self.is_shared() && !others_use_it {
            self.close().await;
        }
        while let Ok(page) = self.active_page() {
            self.close_tab(page.id()).await?;
        }
        self.store.update(|state| state.end_overrides("the browser was closed"));
        Ok(())
    }

    pub(crate) async fn start(&self) -> Result<Session> {
        if !self.is_registered() {
            return Err(BrowserError::invalid(
                "This card's browser is closed. Run the card again.",
            ));
        }
        let context = self.clone();
        let start = move |browser: Browser| async move {
            let mut process = browser.process.lock().await;
            browser.restart_if_dead(&mut process).await?;
            context.attach(&mut process, None).await
        };
        self.browser.run_detached(start).await
    }

    fn is_running(&self) -> bool {
        self.store.read(|state| state.running.is_some())
    }

    fn detach(&self) -> Option<RunningContext> {
        self.store.update(|state| {
            let running = state.running.clone();
            state.take_tabs();
            state.end_overrides("the browser was closed");
            state.status = BrowserStatus::Closed;
            state.real_window = false;
            running
        })
    }

    /// Creates this context in Chromium, which is started if need be.
    async fn attach(&self, process: &mut Process, cookies: Option<Cookies>) -> Result<Session> {
        if let Some(running) = self.store.read(|state| state.running.clone()) {
            return Ok(running.root);
        }
        self.store.update(|state| state.status = BrowserStatus::Starting);
        let running = self.set_up(process, cookies).await;
        self.store.update(|state| {
            let running = running.inspect_err(|error| {
                state.status = BrowserStatus::Failed { message: error.to_string() };
            })?;
            if running.temporary_profile {
                state.notify(Notice::plain(
                    "Another Porthole is using the browser's profile. This one has a temporary \
                     profile, without the user's sign-ins.",
                ));
            }
            state.status = BrowserStatus::Running;
            state.real_window = process.real_window;
            Ok(state.running.insert(running).root.clone())
        })
    }

    async fn set_up(
        &self,
        process: &mut Process,
        mut cookies: Option<Cookies>,
    ) -> Result<RunningContext> {
        let chromium = match process.chromium.take() {
            Some(chromium) => chromium,
            None => self.browser.launch(process.real_window).await?,
        };
        let Chromium { root, profile, version, .. } = process.chromium.insert(chromium);
        let mut running = RunningContext {
            root: root.clone(),
            context: None,
            version: version.clone(),
            profile: profile.folder.clone(),
            temporary_profile: profile.is_temporary(),
        };
        if !self.is_shared() {
            let command = CreateBrowserContextParams {
                proxy_server: Some(self.proxy()?.setting()),
                proxy_bypass_list: Some(NO_BYPASS.to_owned()),
                ..CreateBrowserContextParams::default()
            };
            let created: CreatedContext = root.call(command).await?;
            self.inherited.lock().await.clear();
            running.context = Some(created.browser_context_id);
            if cookies.is_none() && self.inherits() {
                cookies = Some(root.call(GetCookiesParams::default()).await?);
            }
        }
        for cookie in cookies.unwrap_or_default().cookies {
            // Cookies are set one by one, so that a refused one does not take the rest with it.
            let mut params = json!({ "cookies": [cookie] });
            if let Some(id) = &running.context {
                params["browserContextId"] = json!(id);
            }
            root.send_raw("Storage.setCookies", params);
        }
        root.execute(SetDownloadBehaviorParams {
            behavior: SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: running.context.clone(),
            download_path: Some(profile.folder.join(INCOMING).to_string_lossy().into_owned()),
            events_enabled: Some(true),
        })
        .await?;
        Ok(running)
    }
}

async fn resume(process: &mut Process, saved: &[SavedContext]) -> Result<()> {
    for (index, SavedContext { context, tabs, cookies }) in saved.iter().enumerate() {
        let joined = context.attach(process, cookies.clone()).await;
        let root = joined.inspect_err(|error| fail(&saved[index..], &error.to_string()))?;
        context.restore(&root, tabs).await?;
    }
    Ok(())
}

fn fail(saved: &[SavedContext], message: &str) {
    for SavedContext { context, .. } in saved {
        let status = BrowserStatus::Failed { message: message.to_owned() };
        context.store.update(|state| state.status = status);
    }
}
