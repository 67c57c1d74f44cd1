//! Calls tools on a scratch project, with the real workspace and the real rules.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_policy::{Caller, Grant, Policy, PolicyConfig, Verdict};
use porthole_protocol::{
    Access, Action, Answer, Ask, BlobId, Effect, Image, Layer, Rule, RuleSource, Todo,
};
use porthole_tool::{
    Calls, DenyRules, InnerCall, InnerResult, Limits, Output, PermissionCheck, Pictures, Ports,
    PrepareContext, Progress, Registered, Registry, Result, RunContext, SessionState, SubagentTask,
    ToolError, TurnContext, UserPrompter,
};
use porthole_workspace::{LocalOptions, LocalWorkspace};
use serde_json::Value;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub struct Project {
    pub root: PathBuf,
    pub workspace: Arc<LocalWorkspace>,
    pub turn_context: TurnContext,
    pub session: Arc<Session>,
    pub cancel: CancellationToken,
    _scratch: TempDir,
}

/// Stands in for the agent's side of the ports.
#[derive(Default)]
pub struct Session {
    pub config: Mutex<PolicyConfig>,
    /// What the user says to any approval or question. With none, all are refused.
    pub answer: Mutex<Option<Answer>>,
    pub live_output: Mutex<String>,
    pub pictures: Mutex<Vec<Vec<u8>>>,
    seen: Mutex<HashMap<PathBuf, String>>,
    todos: Mutex<Vec<Todo>>,
}

impl Project {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let options = LocalOptions {
            root: root.clone(),
            checkpoint_folder: scratch.path().join("shadow"),
            hidden: Vec::new(),
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: true,
        };
        let config = PolicyConfig {
            root: root.clone(),
            project: root.clone(),
            sandboxed: true,
            ..PolicyConfig::default()
        };
        Self {
            root,
            workspace: Arc::new(LocalWorkspace::open(options).unwrap()),
            turn_context: TurnContext {
                vision: true,
                limits: Limits::FULL,
                gate: None,
                secret_variables: Vec::new(),
            },
            session: Arc::new(Session { config: config.into(), ..Session::default() }),
            cancel: CancellationToken::new(),
            _scratch: scratch,
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn content(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// Runs a script in the project, as its owner would.
    pub fn shell(&self, script: &str) {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.root).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
    }

    pub fn add_rule(&self, key: &str, pattern: &str, action: Action) {
        let source = RuleSource {
            layer: Layer::User,
            file: None,
            line: None,
            agent: None,
            tighten_only: false,
        };
        let rule = Rule { key: key.to_owned(), pattern: pattern.to_owned(), action, source };
        self.session.config.lock().rules.push(rule);
    }

    /// As in a session, the plan's preview stays where the output has no view of its own.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Output> {
        let mut registry = Registry::default();
        crate::register(&mut registry);
        self.call_tool(&registry.find(tool).unwrap(), arguments).await
    }

    pub async fn call_tool(&self, tool: &Registered, arguments: Value) -> Result<Output> {
        let turn = Arc::new(self.turn_context.clone());
        let cx = PrepareContext::new(self.workspace.clone(), turn, self.ports());
        let plan = tool.prepare(arguments, &cx).await?;
        let grant = self.session.judge(tool.spec().into(), &plan.accesses)?;
        let output = plan.prepared.run(RunContext::new(cx, grant, self.cancel.clone())).await?;
        output.effects.iter().for_each(|effect| self.session.apply(effect));
        Ok(Output { view: output.view.or(plan.preview), ..output })
    }

    /// What the model is told by a call that works.
    pub async fn text(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).await.unwrap().text
    }

    /// What the model is told by a call that fails.
    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).await.unwrap_err().to_string()
    }

    fn ports(&self) -> Ports {
        Ports {
            permissions: self.session.clone(),
            prompter: self.session.clone(),
            session: self.session.clone(),
            pictures: self.session.clone(),
            progress: self.session.clone(),
            calls: self.session.clone(),
        }
    }
}

impl Session {
    fn policy(&self) -> Policy {
        Policy::new(self.config.lock().clone())
    }

    fn judge(&self, tool: Caller<'_>, accesses: &[Access]) -> Result<Grant> {
        match self.policy().judge(tool, accesses, &HashMap::new()) {
            Verdict::Allow(grant) => Ok(grant),
            Verdict::Ask(ask) if *self.answer.lock() == Some(Answer::Allow) => Ok(ask.approve()),
            Verdict::Ask(ask) => Err(ToolError::Refused(ask.reason)),
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
        }
    }

    fn apply(&self, effect: &Effect) {
        if let Effect::Seen { path, hash } = effect {
            self.seen.lock().insert(path.clone(), hash.clone());
        } else if let Effect::Todos { todos } = effect {
            self.todos.lock().clone_from(todos);
        }
    }
}

#[async_trait]
impl PermissionCheck for Session {
    async fn require(&self, access: Access) -> Result<()> {
        self.judge("read".into(), &[access]).map(drop)
    }

    fn deny_rules(&self) -> DenyRules {
        let policy = self.policy();
        Arc::new(move |access| {
            match policy.judge("read", std::slice::from_ref(access), &HashMap::new()) {
                Verdict::Deny(refusal) => Some(refusal.to_string()),
                Verdict::Allow(_) | Verdict::Ask(_) => None,
            }
        })
    }

    fn may_show(&self, path: &Path) -> bool {
        self.policy().may_show(path)
    }
}

#[async_trait]
impl UserPrompter for Session {
    async fn ask(&self, _: Ask) -> Result<Answer> {
        self.answer.lock().clone().ok_or_else(|| ToolError::Refused("Nobody is there.".to_owned()))
    }
}

impl SessionState for Session {
    fn seen(&self, path: &Path) -> Option<String> {
        self.seen.lock().get(path).cloned()
    }

    fn todos(&self) -> Vec<Todo> {
        self.todos.lock().clone()
    }

    fn deferred_tools(&self) -> Vec<Arc<Registered>> {
        Vec::new()
    }
}

/// Calls that make calls need the real pipeline, so they are tested through the engine.
#[async_trait]
impl Calls for Session {
    fn tools(&self) -> Vec<Arc<Registered>> {
        Vec::new()
    }

    async fn run(&self, _: Vec<InnerCall>) -> Result<Vec<InnerResult>> {
        Err(ToolError::Cancelled)
    }

    fn run_in_background(&self, _: InnerCall) -> Result<()> {
        Err(ToolError::Cancelled)
    }

    async fn run_subagent(&self, _: SubagentTask) -> Result<String> {
        Err(ToolError::Cancelled)
    }
}

#[async_trait]
impl Pictures for Session {
    async fn keep(&self, bytes: Vec<u8>, media_type: &str) -> Result<Image> {
        let blob = BlobId::new(porthole_text::content_hash(&bytes));
        self.pictures.lock().push(bytes);
        Ok(Image { blob, media_type: media_type.to_owned() })
    }
}

impl Progress for Session {
    fn output(&self, text: &str) {
        self.live_output.lock().push_str(text);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
