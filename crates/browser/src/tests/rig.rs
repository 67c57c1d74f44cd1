//! A browser in a scratch folder, with a stand-in for the agent's session.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use porthole_policy::{Policy, PolicyConfig, Verdict};
use porthole_protocol::{
    Access, Answer, Ask, BlobId, BrowserCommand, BrowserState, BrowserUpdate, Image, Proof,
    ProofRun, Todo,
};
use porthole_tool::{
    Calls, DenyRules, InnerCall, InnerResult, Limits, Output, PermissionCheck, Pictures, Ports,
    PrepareContext, Progress, Registered, Registry, Result, RunContext, SessionState, SubagentTask,
    ToolError, TurnContext, UserPrompter,
};
use porthole_workspace::{LocalOptions, LocalWorkspace, Workspace};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::{Browser, BrowserContext, BrowserTool, Options, Replay, ReplayInputs};

pub const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Rig {
    pub browser: Browser,
    /// The context that the agent works in.
    pub context: BrowserContext,
    pub folder: PathBuf,
    pub agent: Arc<Agent>,
    pub vision: bool,
    pub(super) _scratch: Arc<TempDir>,
}

#[derive(Default)]
pub struct Agent {
    /// The origins and the files that a rule denies.
    pub denied: Arc<Mutex<Vec<String>>>,
    /// The origins that need an answer, which is no.
    pub refused: Mutex<Vec<String>>,
    /// The origins that the rules were asked about.
    pub checked: Mutex<Vec<String>>,
    pub pictures: Mutex<Vec<Vec<u8>>>,
}

impl Rig {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        let agent = Arc::<Agent>::default();
        let browser = browser_in(&folder, &agent);
        Self {
            context: browser.shared_context(),
            browser,
            folder,
            agent,
            vision: false,
            _scratch: Arc::new(scratch),
        }
    }

    pub fn with(&self, context: BrowserContext) -> Self {
        Self { browser: context.browser.clone(), context, ..self.clone() }
    }

    pub async fn call(&self, arguments: Value) -> Result<Output> {
        let mut registry = Registry::default();
        registry.add(BrowserTool::new(self.context.clone()));
        let cx = self.inspect();
        let plan = registry.find("browser").unwrap().prepare(arguments, &cx).await?;
        for access in plan.accesses.clone() {
            self.agent.require(access).await?;
        }
        // The agent above has judged the accesses, so this only makes their grant.
        let policy = Policy::new(PolicyConfig::default());
        let grant = match policy.judge("browser", &plan.accesses, &HashMap::new()) {
            Verdict::Allow(grant) => grant,
            Verdict::Ask(question) => question.approve(),
            Verdict::Deny(refusal) => panic!("{refusal}"),
        };
        plan.prepared.run(RunContext::new(cx, grant, CancellationToken::new())).await
    }

    /// What the model is told by a call that works.
    pub async fn tell(&self, arguments: Value) -> String {
        let output = self.call(arguments.clone()).await;
        let output = output.unwrap_or_else(|error| panic!("{arguments}: {error}"));
        assert!(!output.failed, "{arguments}: {}", output.text);
        output.text
    }

    /// What the model is told by a call that fails, in either way.
    pub async fn failure(&self, arguments: Value) -> String {
        match self.call(arguments.clone()).await {
            Ok(output) if output.failed => output.text,
            Ok(output) => panic!("{arguments} worked: {}", output.text),
            Err(error) => error.to_string(),
        }
    }

    pub async fn open(&self, url: &str) -> String {
        self.tell(json!({ "action": "open", "url": url })).await
    }

    pub async fn just(&self, action: &str) -> String {
        self.tell(json!({ "action": action })).await
    }

    pub async fn click(&self, selector: &str) -> String {
        self.tell(json!({ "action": "click", "selector": selector })).await
    }

    pub async fn set(&self, action: &str, selector: &str, value: &str) -> String {
        self.tell(json!({ "action": action, "selector": selector, "value": value })).await
    }

    pub async fn evaluate(&self, expression: &str) -> String {
        self.tell(json!({ "action": "evaluate", "expression": expression })).await
    }

    pub async fn wait_for(&self, text: &str) -> String {
        self.tell(json!({ "action": "wait", "text": text, "timeout": 60_000 })).await
    }

    pub async fn user(&self, command: BrowserCommand) {
        self.browser.command(command, None).await.unwrap();
    }

    /// Waits until the panel is shown such a state.
    pub async fn state(&self, holds: impl Fn(&BrowserState) -> bool) -> BrowserState {
        let fitting = |update| match update {
            BrowserUpdate::State { state } if holds(&state) => Some(state),
            _ => None,
        };
        next_where(&mut self.browser.updates(), fitting).await
    }

    /// Waits until the tab in front has loaded a page that the user opens.
    pub async fn user_opens(&self, url: &str) {
        self.user(BrowserCommand::Open { url: url.to_owned() }).await;
        self.state(|state| state.tabs.iter().any(|tab| tab.url == url && !tab.loading)).await;
    }

    pub async fn replay(&self, proof: Proof) -> ProofRun {
        self.replay_with(proof, ReplayInputs::default()).await
    }

    pub async fn replay_with(&self, proof: Proof, inputs: ReplayInputs) -> ProofRun {
        let replay = Replay {
            recorded_at: proof.url.clone(),
            proof,
            saved_secrets: HashMap::new(),
            permissions: self.agent.clone(),
            workspace: self.workspace(),
            network: None,
            before: None,
            inputs,
        };
        self.browser.replay(replay).await
    }

    pub fn workspace(&self) -> Arc<dyn Workspace> {
        let workspace = LocalWorkspace::open(LocalOptions {
            root: self.folder.clone(),
            checkpoint_folder: self.folder.join("shadow"),
            hidden: vec![self.folder.join("profile")],
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: false,
        });
        Arc::new(workspace.unwrap())
    }

    fn inspect(&self) -> PrepareContext {
        let turn = TurnContext {
            vision: self.vision,
            limits: Limits::FULL,
            gate: None,
            secret_variables: Vec::new(),
        };
        let agent = || self.agent.clone();
        let ports = Ports {
            permissions: agent(),
            prompter: agent(),
            session: agent(),
            pictures: agent(),
            progress: agent(),
            calls: agent(),
        };
        PrepareContext::new(self.workspace(), Arc::new(turn), ports)
    }
}

pub fn browser_in(folder: &Path, agent: &Arc<Agent>) -> Browser {
    Browser::new(Options {
        profile: folder.join("profile"),
        downloads: folder.join("downloads"),
        executable: None,
        pictures: agent.clone(),
    })
}

pub async fn next_where<T>(
    updates: &mut BoxStream<'static, BrowserUpdate>,
    pick: impl Fn(BrowserUpdate) -> Option<T>,
) -> T {
    loop {
        let update = timeout(TIMEOUT, updates.next()).await.expect("no such update came");
        if let Some(found) = pick(update.unwrap()) {
            return found;
        }
    }
}

/// Whether it came to hold.
pub async fn eventually(holds: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + TIMEOUT;
    while !holds() && Instant::now() < deadline {
        sleep(Duration::from_millis(20)).await;
    }
    holds()
}

/// The ref in the first line that names `label`.
pub fn ref_of(text: &str, label: &str) -> String {
    let line = text.lines().find(|line| line.contains(label) && line.contains("[ref="));
    let (_, from_ref) = line.and_then(|line| line.split_once("[ref=")).expect(text);
    from_ref.split(']').next().unwrap().to_owned()
}

#[async_trait]
impl PermissionCheck for Agent {
    async fn require(&self, access: Access) -> Result<()> {
        let Access::Origin { origin } = access else { return Ok(()) };
        self.checked.lock().push(origin.clone());
        if self.denied.lock().contains(&origin) {
            return Err(ToolError::Refused(format!("A rule denies {origin}.")));
        }
        if self.refused.lock().contains(&origin) {
            return Err(ToolError::Refused(format!("The user refused {origin}.")));
        }
        Ok(())
    }

    fn deny_rules(&self) -> DenyRules {
        let denied = self.denied.clone();
        Arc::new(move |access| match access {
            Access::Origin { origin } if denied.lock().contains(origin) => {
                Some(format!("A rule denies {origin}."))
            }
            Access::Read { path, .. } if denied.lock().iter().any(|it| path == Path::new(it)) => {
                Some("A rule denies this file.".to_owned())
            }
            _ => None,
        })
    }

    fn may_show(&self, _: &Path) -> bool {
        true
    }
}

/// The user answers only through the panel.
#[async_trait]
impl UserPrompter for Agent {
    async fn ask(&self, _: Ask) -> Result<Answer> {
        std::future::pending().await
    }
}

impl SessionState for Agent {
    fn seen(&self, _: &Path) -> Option<String> {
        None
    }

    fn todos(&self) -> Vec<Todo> {
        Vec::new()
    }

    fn deferred_tools(&self) -> Vec<Arc<Registered>> {
        Vec::new()
    }
}

#[async_trait]
impl Pictures for Agent {
    async fn keep(&self, bytes: Vec<u8>, media_type: &str) -> Result<Image> {
        let mut pictures = self.pictures.lock();
        pictures.push(bytes);
        Ok(Image { blob: BlobId::new(pictures.len().to_string()), media_type: media_type.into() })
    }
}

impl Progress for Agent {
    fn output(&self, _: &str) {}
}

#[async_trait]
impl Calls for Agent {
    fn tools(&self) -> Vec<Arc<Registered>> {
        Vec::new()
    }

    async fn run(&self, _: Vec<InnerCall>) -> Result<Vec<InnerResult>> {
        unreachable!("the browser tool calls no other")
    }

    fn run_in_background(&self, _: InnerCall) -> Result<()> {
        unreachable!("the browser tool calls no other")
    }

    async fn run_subagent(&self, _: SubagentTask) -> Result<String> {
        unreachable!("the browser tool starts no agent")
    }
}
