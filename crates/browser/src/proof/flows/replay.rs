//! Plays a flow in a sealed context, and looks at the page after each step.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use porthole_cdp::domains::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use porthole_cdp::domains::network;
use porthole_cdp::domains::page::AddScriptToEvaluateOnNewDocumentParams;
use porthole_cdp::domains::target::DisposeBrowserContextParams;
use porthole_protocol::{ConsoleLevel, Millis, ProofAction, ProofStep, ProofTarget, Still};
use porthole_tool::DenyRules;
use porthole_workspace::{NetworkPolicy, Workspace};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use url::{Position, Url};

use super::{Flow, Live, Look, Seal};
use crate::page::{Navigation, Page, script};
use crate::proof::dialogs::Dialogs;
use crate::proof::only_target;
use crate::proof::requests::host_of;
use crate::{Browser, BrowserContext, BrowserError, Result, address};

const TIMEOUT: Duration = Duration::from_secs(120);
/// A page that a script keeps changing is taken as it is after this long.
const STEADY_TIMEOUT: Duration = Duration::from_secs(2);
const STEADY_POLL: Duration = Duration::from_millis(120);
const LEAVE_TIMEOUT: Duration = Duration::from_secs(3);
/// A dev bundle with its source map is larger than what Chromium keeps for the panel.
const MAX_BODY: i64 = 40 << 20;
/// A sign-in is answered from the recording, so a replay needs no password.
const STAND_IN_PASSWORD: &str = "Stand-in-4-password";

#[derive(Clone)]
pub struct FlowReplay {
    pub live: Live,
    /// Only the code is wanted, so the steps that load none are left out.
    pub is_for_code: bool,
    /// The origin of the server that stands in for the flow's own.
    pub origin: String,
    /// Replays with one seed get the same random numbers. It is not 0.
    pub seed: u32,
    /// The elements to mark in each look.
    pub targets: Vec<ProofTarget>,
    pub shots: Vec<Shot>,
    pub deny_rules: DenyRules,
    pub workspace: Arc<dyn Workspace>,
    /// The policy that starts services, for a workspace whose loopback is not the real localhost.
    pub network: Option<Arc<dyn NetworkPolicy>>,
}

/// A screenshot to take at one look, with one of its nodes in view.
#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    pub look: usize,
    pub node: Option<usize>,
}

pub struct Replayed {
    /// The page as it opened, and after each step up to the first that could not be taken.
    pub looks: Vec<Look>,
    /// One for each of the shots.
    pub stills: Vec<Still>,
    /// The flow with the code that this replay was served.
    pub flow: Flow,
}

struct Player<'a> {
    context: BrowserContext,
    seal: Arc<Seal>,
    replay: &'a FlowReplay,
    looks: Vec<Look>,
    stills: Vec<Still>,
    selectors: HashMap<usize, String>,
}

/// A page may send a beacon as it goes, so the context stays sealed until Chromium has ended it.
impl Drop for Player<'_> {
    fn drop(&mut self) {
        let context = self.context.clone();
        tokio::spawn(async move {
            if let (Ok(page), Ok(blank)) = (context.active_page(), Url::parse(address::BLANK)) {
                let leaving = async {
                    page.navigate(&Navigation::To(blank)).await?;
                    page.wait_for_navigation().await
                };
                let _ = timeout(LEAVE_TIMEOUT, leaving).await;
            }
            let running = context.store.read(|state| state.running.clone());
            if let Some((root, Some(id))) = running.map(|it| (it.root, it.context)) {
                let _ = root.execute(DisposeBrowserContextParams::new(id)).await;
            }
            context.store.update(|state| state.running = None);
            context.close().await;
        });
    }
}

impl Browser {
    /// A replay in the background neither starts Chromium nor opens a window on the desktop.
    pub fn can_replay_flows(&self) -> bool {
        let is_headless = |context: &BrowserContext| {
            context.store.read(|state| state.running.is_some() && !state.real_window)
        };
        self.contexts().iter().any(is_headless)
    }

    pub async fn replay_flow(&self, flow: &Flow, replay: &FlowReplay) -> Result<Replayed> {
        let own =
            Url::parse(&flow.url).map_err(|error| BrowserError::invalid(error.to_string()))?;
        let url = address::complete(&format!("{}{}", replay.origin, &own[Position::BeforePath..]))?;
        if let Some(refusal) = address::accesses(url.as_str())?.iter().find_map(&*replay.deny_rules)
        {
            return Err(BrowserError::Forbidden(refusal));
        }
        let mut player = Player {
            context: self.new_replay_context(),
            seal: Arc::new(Seal::new(flow.clone(), replay.origin.clone(), replay.live.clone())),
            replay,
            looks: Vec::new(),
            selectors: flow.selectors.clone(),
            stills: vec![Still::default(); replay.shots.len()],
        };
        let playing = timeout(TIMEOUT, Box::pin(player.play(flow, url))).await;
        playing.map_err(|_| BrowserError::Unresponsive)??;

        let served = player.context.kept_flows().pop().ok_or(BrowserError::Gone)?;
        let selectors = std::mem::take(&mut player.selectors);
        let flow = Flow {
            tape: flow.tape.with_code_of(&served.tape, &replay.live),
            selectors,
            ..flow.clone()
        };
        let looks = self.secrets.hide_in(std::mem::take(&mut player.looks))?;
        Ok(Replayed { looks, stills: std::mem::take(&mut player.stills), flow })
    }

    /// A flow's steps in words, with no secrets.
    pub fn describe_steps(&self, flow: &Flow) -> Result<Vec<String>> {
        let hidden = |step: &ProofStep| Ok(self.secrets.hide_in(step.clone())?.to_string());
        flow.steps().map(hidden).collect()
    }
}

impl Player<'_> {
    async fn play(&mut self, flow: &Flow, url: Url) -> Result<()> {
        let page = self.set_up(flow, &url).await?;
        let (context, dialogs) = (self.context.clone(), Dialogs::default());
        let last = if self.replay.is_for_code { flow.tape.last_code_time() } else { Millis::MAX };
        let steps: Vec<ProofStep> = flow.steps().take(flow.step_at(last)).cloned().collect();
        let playing = async {
            context.go(Navigation::To(url), None).await?;
            self.look(&page, 0).await?;
            for (number, step) in (1..).zip(&steps) {
                // A step's dialog has come and gone by the step's own look.
                if !step.is_dialog() {
                    let answers = steps[number..].iter().take_while(|it| it.is_dialog());
                    dialogs.expect(answers.cloned().collect());
                }
                if self.take(&page, number, step).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        tokio::select! {
            played = playing => played,
            _ = dialogs.answer_all(&context) => Ok(()),
        }
    }

    /// The tab is blank until the seal is on.
    async fn set_up(&self, flow: &Flow, url: &Url) -> Result<Page> {
        let (context, FlowReplay { workspace, network, seed, .. }) = (&self.context, self.replay);
        context.apply_rules(self.replay.deny_rules.clone(), &*workspace.mask().await);
        context.store.update(|state| {
            state.agent.typing = true;
            state.proofs.is_replay = true;
        });
        if let Some(policy) = network {
            context.route_to(workspace, policy.clone())?;
        }
        context.resize(flow.viewport.into())?;
        context.open_tab(None, None).await?;
        let (root, page) = (context.start().await?, context.active_page()?);
        context.seal_with(Arc::clone(&self.seal), flow, url.as_str(), page.id());

        let id = context.store.read(|state| state.running.as_ref()?.context.clone());
        let (old_host, host) = (host_of(&flow.url), host_of(url.as_str()));
        for mut cookie in flow.cookies.iter().cloned() {
            if cookie["domain"] == old_host.as_str() {
                cookie["domain"] = json!(host);
            }
            let params = json!({ "cookies": [cookie], "browserContextId": id });
            // A cookie that is refused leads to the sign-in page, which is then left out.
            root.execute_raw("Storage.setCookies", params).await.ok();
        }
        let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        root.execute(SetDownloadBehaviorParams { browser_context_id: id, ..no_downloads }).await?;
        let session = page.session();
        session.send(network::SetBypassServiceWorkerParams::new(true));
        session.send(network::EnableParams {
            max_total_buffer_size: Some(3 * MAX_BODY),
            max_resource_buffer_size: Some(MAX_BODY),
            max_post_data_size: Some(65_536),
            ..network::EnableParams::default()
        });
        let start = json!({ "seed": seed, "time": flow.began, "storage": *flow.storage });
        session
            .execute(AddScriptToEvaluateOnNewDocumentParams::new(script::steady(&start)))
            .await?;
        Ok(page)
    }

    async fn take(&mut self, page: &Page, number: usize, step: &ProofStep) -> Result<()> {
        let context = self.context.clone();
        self.seal.step.store(number, Ordering::Relaxed);
        // A pop-up stays blank, and must not take the flow's place.
        context.switch_tab(page.id())?;
        let since = context.store.read(|state| state.clock);
        if !step.is_dialog() {
            let mut step = self.with_present_target(page, number, step).await;
            if step.variable().is_some() {
                step.value = Some(STAND_IN_PASSWORD.to_owned());
            }
            let found = context.await_target(&step).await.inspect_err(|error| {
                let cause = error.to_string();
                let is_in_the_way =
                    cause.contains("is covered by") || cause.contains("is disabled");
                if let Some(look) = self.looks.last_mut().filter(|_| is_in_the_way) {
                    look.obstacle = Some(cause);
                }
            })?;
            if let Some(element) = &found.element
                && let Ok(selector) = element.run("selectorOf", &[]).await
            {
                self.selectors.insert(number, selector);
            }
            match step.action {
                ProofAction::Back => page.navigate(&Navigation::Back).await?,
                ProofAction::Forward => page.navigate(&Navigation::Forward).await?,
                _ => context.perform(&step, &found, &[]).await?,
            }
        }
        self.look(page, since).await
    }

    /// An edit may have renamed the step's target, which is then found by its place.
    async fn with_present_target(&self, page: &Page, number: usize, step: &ProofStep) -> ProofStep {
        let (Some(own), Some(selector)) = (step.target(), self.selectors.get(&number)) else {
            return step.clone();
        };
        let selector = Some(selector.clone());
        let by_place = ProofTarget { selector, position: own.position, ..ProofTarget::default() };
        if only_target(page, &own).await.is_some() || only_target(page, &by_place).await.is_none() {
            return step.clone();
        }
        let ProofStep { value, key, button, count, to, offset, .. } = step.clone();
        ProofStep { value, key, button, count, to, offset, ..ProofStep::on(step.action, by_place) }
    }

    async fn look(&mut self, page: &Page, since: u64) -> Result<()> {
        self.context.switch_tab(page.id())?;
        self.context.settle(since).await?;
        self.context.loaded_page().await?;
        let expression = format!("porthole.lookAtPage({})", json!(self.replay.targets));
        let deadline = Instant::now() + STEADY_TIMEOUT;
        let mut look: Look = page.main().evaluate(&expression).await?;
        loop {
            sleep(STEADY_POLL).await;
            self.context.settle(since).await?;
            let earlier = std::mem::replace(&mut look, page.main().evaluate(&expression).await?);
            let is_shown = look.nodes.iter().any(|node| node.is_item);
            if earlier == look && is_shown || Instant::now() > deadline {
                break;
            }
        }
        if self.seal.lacks_code.load(Ordering::Relaxed) {
            return Err(BrowserError::invalid("The recording lacks some of the page's code."));
        }
        (look.status, look.errors) = page.read(|tab| {
            let document = tab.network.requests().rfind(|it| it.key == tab.loader);
            let errors = tab.console.entries().filter(|it| it.level == ConsoleLevel::Error);
            let lines = errors.filter_map(|entry| entry.text.lines().next().map(str::to_owned));
            // A dev server's client fails to connect, since the seal lets no WebSocket through.
            let own = lines.filter(|it| it.starts_with("Uncaught") && !it.contains("WebSocket"));
            (document.and_then(|it| it.entry.status).unwrap_or(200), own.collect())
        })?;
        look.writes = std::mem::take(&mut *self.seal.writes.lock());
        self.shoot(page).await;
        self.looks.push(look);
        Ok(())
    }

    /// A look counts without its pictures.
    async fn shoot(&mut self, page: &Page) {
        for (shot, still) in self.replay.shots.iter().zip(&mut self.stills) {
            if shot.look != self.looks.len() {
                continue;
            }
            if let Some(node) = shot.node {
                let showing = format!("porthole.showLookedNode({node})");
                still.target = page.main().evaluate(&showing).await.ok().flatten();
            }
            if let Ok(jpeg) = page.screenshot(None).await {
                let pictures = &self.context.browser.options.pictures;
                still.image = pictures.keep(jpeg, "image/jpeg").await.ok();
            }
        }
    }
}
