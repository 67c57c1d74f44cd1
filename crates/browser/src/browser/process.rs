//! Chromium's life: its start on first use, its move to a real window, its return after a crash.

use std::time::Duration;

use porthole_protocol::BrowserStatus;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Browser;
use crate::cdp::{Fields, Session};
use crate::events::Events;
use crate::launch::{self, Chromium, INCOMING, NO_BYPASS};
use crate::state::{Notice, Running, SavedTab};
use crate::{BrowserError, Result};

/// More crashes than this in so short a time will not end by starting again.
const MAX_CRASHES: usize = 3;
const CRASH_MEMORY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Process {
    chromium: Option<Chromium>,
    real_window: bool,
    crashes: Vec<Instant>,
}

/// What a context takes along from one Chromium to the next.
struct Saved {
    browser: Browser,
    tabs: Vec<SavedTab>,
    /// A card's are never on disk.
    cookies: Option<Value>,
}

impl Browser {
    /// Ends a card's context for good. For the shared one it ends Chromium, after that has saved
    /// its cookies, and the next use starts it again.
    pub async fn close(&self) {
        let mut process = self.host.process.lock().await;
        if self.card.is_some() {
            self.forget();
            if let Some(running) = self.leave() {
                let _ = running.root.call("Target.disposeBrowserContext", running.scope()).await;
            }
            return;
        }
        self.contexts().iter().for_each(|context| drop(context.leave()));
        process.real_window = false;
        if let Some(chromium) = process.chromium.take() {
            chromium.quit().await;
        }
    }

    /// Closes this context's tabs, and Chromium too if nobody else is using it.
    pub(crate) async fn close_all_tabs(&self) -> Result<()> {
        let cards_use_it = self.contexts().iter().any(|it| it.card.is_some() && it.is_running());
        if self.card.is_none() && !cards_use_it {
            self.close().await;
        }
        while let Ok(page) = self.active_page() {
            self.close_tab(page.id()).await?;
        }
        Ok(())
    }

    /// Chromium is headless or not for its whole life, so this starts it again.
    pub(crate) async fn set_real_window(&self, open: bool) -> Result<()> {
        if open && !launch::has_display() {
            return Err(BrowserError::invalid(
                "There is no display for a real window here. Go on in the panel.",
            ));
        }
        self.in_own_task(async move |browser| {
            let process = &mut *browser.host.process.lock().await;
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
            let mut process = browser.host.process.lock().await;
            browser.restart_if_dead(&mut process).await
        };
        // A failure shows in the status, and again at the next use.
        let _ = self.in_own_task(restart).await;
    }

    pub(super) async fn start(&self) -> Result<Session> {
        if !self.is_known() {
            return Err(BrowserError::invalid(
                "This card's browser is closed. Run the card again.",
            ));
        }
        self.in_own_task(async |browser| {
            let mut process = browser.host.process.lock().await;
            browser.restart_if_dead(&mut process).await?;
            browser.join(&mut process, None).await
        })
        .await
    }

    /// A caller that is cancelled must not leave Chromium half started.
    async fn in_own_task<T, Work>(&self, work: impl FnOnce(Self) -> Work) -> Result<T>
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
        process.crashes.retain(|crash| crash.elapsed() < CRASH_MEMORY);
        process.crashes.push(Instant::now());
        if process.crashes.len() > MAX_CRASHES {
            fail(&saved, "The browser keeps crashing. Open a page to try once more.");
            return Ok(());
        }
        for Saved { browser, .. } in &saved {
            let text = "The browser crashed, and was started again with its tabs reloaded.";
            browser.store.update(|state| state.notify(Notice::plain(text)));
        }
        resume(process, &saved).await
    }

    async fn stop(&self, process: &mut Process) -> Vec<Saved> {
        let mut saved = Vec::new();
        for browser in self.contexts() {
            let Some(running) = browser.store.read(|state| state.running.clone()) else { continue };
            let cookies = running.root.call("Storage.getCookies", running.scope()).await.ok();
            let tabs = browser.store.update(|state| {
                state.status = BrowserStatus::Starting;
                state.take_tabs()
            });
            saved.push(Saved { browser, tabs, cookies });
        }
        if let Some(chromium) = process.chromium.take() {
            chromium.quit().await;
        }
        saved
    }

    fn is_running(&self) -> bool {
        self.store.read(|state| state.running.is_some())
    }

    fn leave(&self) -> Option<Running> {
        self.store.update(|state| {
            let running = state.running.clone();
            state.take_tabs();
            state.status = BrowserStatus::Closed;
            state.real_window = false;
            running
        })
    }

    /// Gives this context its place in Chromium, which is started if need be.
    async fn join(&self, process: &mut Process, cookies: Option<Value>) -> Result<Session> {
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

    async fn set_up(&self, process: &mut Process, mut cookies: Option<Value>) -> Result<Running> {
        let chromium = match process.chromium.take() {
            Some(chromium) => chromium,
            None => self.launch(process.real_window).await?,
        };
        let Chromium { root, profile, .. } = process.chromium.insert(chromium);
        let mut running = Running {
            root: root.clone(),
            context: None,
            profile: profile.folder.clone(),
            temporary_profile: profile.is_temporary(),
        };
        if self.card.is_some() {
            let settings =
                json!({ "proxyServer": self.proxy()?.setting(), "proxyBypassList": NO_BYPASS });
            let created = root.call("Target.createBrowserContext", settings).await?;
            self.inherited.lock().await.clear();
            running.context = Some(created.text("browserContextId").to_owned());
            if cookies.is_none() && self.inherits() {
                cookies = Some(root.call("Storage.getCookies", json!({})).await?);
            }
        }
        for cookie in cookies.iter().flat_map(|cookies| cookies.list("cookies")) {
            // One by one, so that one which Chromium refuses does not take the rest with it.
            let mut params = running.scope();
            params["cookies"] = json!([cookie]);
            root.send("Storage.setCookies", params);
        }
        let mut downloads = running.scope();
        downloads["behavior"] = json!("allowAndName");
        downloads["downloadPath"] = json!(profile.folder.join(INCOMING).to_string_lossy());
        downloads["eventsEnabled"] = json!(true);
        root.call("Browser.setDownloadBehavior", downloads).await?;
        Ok(running)
    }

    async fn launch(&self, real_window: bool) -> Result<Chromium> {
        let events = Events(self.shared().downgrade());
        let proxy = self.shared().proxy()?.setting();
        let chromium = Chromium::launch(&self.host.options, real_window, &proxy, events).await?;
        chromium.root.call("Fetch.enable", json!({})).await?;
        let pages = json!({
            "autoAttach": true,
            "waitForDebuggerOnStart": true,
            "flatten": true,
            "filter": [{ "type": "page" }],
        });
        chromium.root.call("Target.setAutoAttach", pages).await?;
        Ok(chromium)
    }
}

async fn resume(process: &mut Process, saved: &[Saved]) -> Result<()> {
    for (index, Saved { browser, tabs, cookies }) in saved.iter().enumerate() {
        let joined = browser.join(process, cookies.clone()).await;
        let root = joined.inspect_err(|error| fail(&saved[index..], &error.to_string()))?;
        browser.restore(&root, tabs).await?;
    }
    Ok(())
}

fn fail(saved: &[Saved], message: &str) {
    for Saved { browser, .. } in saved {
        let status = BrowserStatus::Failed { message: message.to_owned() };
        browser.store.update(|state| state.status = status);
    }
}
