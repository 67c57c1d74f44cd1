//! The policy, joined to the file system in which its paths are resolved.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::RwLock;
use porthole_policy::{COMMAND_KEY, Caller, Grant, Policy, Verdict};
use porthole_protocol::{
    Access, Answer, Approval, Ask, Confinement, ErrorCode, Explanation, Failure, Label, Remembered,
    View, failure,
};
use porthole_tool::{DenyRules, Spec};
use porthole_workspace::{Command, CommandPolicy, SandboxLimits, Workspace};

use crate::network::{CallPrompter, CommandNetwork, ProjectNetwork};

pub struct Rules {
    policies: Policies,
    workspace: Arc<dyn Workspace>,
    network: Arc<dyn ProjectNetwork>,
}

#[derive(Clone)]
pub(crate) struct Policies {
    own: Arc<RwLock<Policy>>,
    /// A subagent's parent's, which can only tighten its own.
    parent: OnceLock<Arc<RwLock<Policy>>>,
}

impl Policies {
    pub fn judge(
        &self,
        caller: Caller<'_>,
        accesses: &[Access],
        resolved: &HashMap<PathBuf, PathBuf>,
    ) -> Verdict {
        let verdict = |policy: &RwLock<Policy>| policy.read().judge(caller, accesses, resolved);
        match self.parent.get() {
            Some(parent) => verdict(&self.own).and(verdict(parent)),
            None => verdict(&self.own),
        }
    }

    pub fn remember(&self, answer: &Remembered) {
        self.all().for_each(|policy| policy.write().remember(answer.clone()));
    }

    fn all(&self) -> impl Iterator<Item = &Arc<RwLock<Policy>>> {
        std::iter::once(&self.own).chain(self.parent.get())
    }
}

impl Rules {
    pub fn new(
        policy: Policy,
        workspace: Arc<dyn Workspace>,
        network: Arc<dyn ProjectNetwork>,
    ) -> Self {
        let policies = Policies { own: Arc::new(RwLock::new(policy)), parent: OnceLock::new() };
        Self { policies, workspace, network }
    }

    pub async fn judge<'a>(&self, caller: impl Into<Caller<'a>>, accesses: &[Access]) -> Verdict {
        self.policies.judge(caller.into(), accesses, &self.resolve_paths(accesses).await)
    }

    pub async fn denies_reading(&self, path: &Path) -> bool {
        let read = Access::Read { key: "read", path: path.to_owned() };
        matches!(self.judge("read", &[read]).await, Verdict::Deny(_))
    }

    pub fn deny_rules(&self, tool: &str) -> DenyRules {
        let (policies, tool) = (self.policies.clone(), tool.to_owned());
        Arc::new(move |access| {
            match policies.judge(
                tool.as_str().into(),
                std::slice::from_ref(access),
                &HashMap::new(),
            ) {
                Verdict::Deny(refusal) => Some(refusal.to_string()),
                Verdict::Allow(_) | Verdict::Ask(_) => None,
            }
        })
    }

    pub fn limit_by(&self, parent: &Self) {
        self.policies.parent.get_or_init(|| Arc::clone(&parent.policies.own));
    }

    pub(crate) fn own_policy(&self) -> Weak<RwLock<Policy>> {
        Arc::downgrade(&self.policies.own)
    }

    pub fn offers(&self, tool: Spec<'_>) -> bool {
        self.policies.all().all(|policy| policy.read().offers(tool.name, tool.key))
    }

    pub(crate) fn may_show(&self, path: &Path) -> bool {
        self.policies.all().all(|policy| policy.read().may_show(path))
    }

    pub fn remember(&self, answer: &Remembered) {
        self.policies.remember(answer);
    }

    pub(crate) fn network_policy(
        &self,
        line: &str,
        grant: &Grant,
        call: Option<Weak<dyn CallPrompter>>,
    ) -> CommandPolicy {
        let (policies, project) = (self.policies.clone(), Arc::clone(&self.network));
        CommandPolicy(Some(Arc::new(CommandNetwork::new(policies, project, call, line, grant))))
    }

    /// Builds a command that the user set or started: the dev server, a set-up command or a gate.
    /// That is its approval. A rule can still deny it, and the sandbox holds.
    pub async fn accepted_command(
        &self,
        line: &str,
        secrets: &[String],
    ) -> Result<Command, Failure> {
        let grant = match self.judge_with_network(line).await {
            Verdict::Allow(grant) => grant,
            Verdict::Ask(question) => question.approve(),
            Verdict::Deny(refusal) => return Err(Failure::new(ErrorCode::Config, refusal)),
        };
        Ok(self.command(line, &grant, secrets))
    }

    /// Builds a command that Porthole detected. Gives none where an agent would have to ask.
    pub async fn allowed_command(&self, line: &str, secrets: &[String]) -> Option<Command> {
        match self.judge_with_network(line).await {
            Verdict::Allow(grant) => Some(self.command(line, &grant, secrets)),
            Verdict::Ask(_) | Verdict::Deny(_) => None,
        }
    }

    /// Builds a command as an agent's own call would be, with no network. Gives none where that
    /// would ask.
    pub async fn reading_command(&self, line: &str, secrets: &[String]) -> Option<Command> {
        let workdir = self.workspace.root().to_owned();
        let access = Access::Command {
            command: line.to_owned(),
            workdir: workdir.clone(),
            network: false,
            unsandboxed: false,
        };
        let Verdict::Allow(grant) = self.judge(COMMAND_KEY, &[access]).await else { return None };
        let limits = porthole_tool::sandbox_limits(&grant, CommandPolicy(None));
        let secret_variables = secrets.to_vec();
        Some(Command { line: line.to_owned(), workdir, limits: Some(limits), secret_variables })
    }

    /// Builds the command that starts a guest. It gets what any plain command of the agent would,
    /// and its provider's `hosts`. Gives none where the rules deny even the plainest command.
    pub async fn guest_command(
        &self,
        line: &str,
        hosts: Vec<String>,
        secrets: &[String],
    ) -> Option<Command> {
        let (command, workdir) = ("true".to_owned(), self.workspace.root().to_owned());
        let plain = Access::Command { command, workdir, network: false, unsandboxed: false };
        let mut grant = match self.judge(COMMAND_KEY, &[plain]).await {
            Verdict::Allow(grant) => grant,
            Verdict::Ask(question) => question.approve(),
            Verdict::Deny(_) => return None,
        };
        // What its commands print goes to its model, past any mask of ours.
        grant.env_files = false;
        let (policies, project) = (self.policies.clone(), Arc::clone(&self.network));
        let mut network = CommandNetwork::new(policies, project, None, line, &grant);
        network.own_hosts = hosts;
        let limits = porthole_tool::sandbox_limits(&grant, CommandPolicy(Some(Arc::new(network))));
        Some(Command {
            line: line.to_owned(),
            workdir: self.workspace.root().to_owned(),
            limits: Some(SandboxLimits { falls_back_to_network: true, ..limits }),
            secret_variables: secrets.to_vec(),
        })
    }

    /// Where there is no sandbox, nothing confines a guest's own commands. So its start is judged as
    /// one, and asked about outside any call.
    pub async fn authorize_unconfined(&self, line: &str, guest: &str) -> Result<(), Failure> {
        let refused = |why: &str| {
            Failure::new(ErrorCode::Guest, format!("{guest} would run with no sandbox. {why}"))
        };
        let question = match self.judge_with_network(line).await {
            Verdict::Allow(_) => return Ok(()),
            Verdict::Deny(refusal) => return Err(refused(&refusal.to_string())),
            Verdict::Ask(question) => question,
        };
        let approval = Box::new(Approval {
            question: format!("Start {guest} with no sandbox?"),
            label: Label::new("Starting", "Started", guest),
            preview: Some(View::Terminal { command: line.to_owned(), job: None }),
            reason:
                "It runs commands of its own, and Porthole judges only those that it asks about."
                    .to_owned(),
            always: question.always.clone(),
            confinement: Some(Confinement::Unsandboxed),
        });
        match self.network.ask(Ask::Approval { approval }).await {
            Some(Answer::Allow) => Ok(()),
            Some(Answer::Always) => {
                for answer in &question.always {
                    self.network.remember(answer).await.map_err(failure(ErrorCode::Storage))?;
                    self.remember(answer);
                }
                Ok(())
            }
            Some(_) => Err(refused("You did not allow that")),
            None => Err(refused("Allow its command with a bash rule, or see `porthole doctor`")),
        }
    }

    pub(crate) async fn judge_with_network(&self, line: &str) -> Verdict {
        let (command, workdir) = (line.to_owned(), self.workspace.root().to_owned());
        let access = Access::Command { command, workdir, network: true, unsandboxed: false };
        self.judge(COMMAND_KEY, &[access]).await
    }

    fn command(&self, line: &str, grant: &Grant, secrets: &[String]) -> Command {
        let mut grant = grant.clone();
        // Whatever allowed it, the agent can edit what it runs. So its hosts are judged.
        (grant.network, grant.is_projects_own) = (false, true);
        let policy = self.network_policy(line, &grant, None);
        Command {
            line: line.to_owned(),
            workdir: self.workspace.root().to_owned(),
            limits: Some(porthole_tool::sandbox_limits(&grant, policy)),
            secret_variables: secrets.to_vec(),
        }
    }

    pub async fn explain(&self, caller: Caller<'_>, accesses: &[Access]) -> Explanation {
        let resolved = self.resolve_paths(accesses).await;
        self.policies.own.read().explain(caller, accesses, &resolved)
    }

    /// A path that cannot be resolved cannot be opened either, so it is judged as it was written.
    async fn resolve_paths(&self, accesses: &[Access]) -> HashMap<PathBuf, PathBuf> {
        let named = self.policies.own.read().paths_to_resolve(accesses);
        let mut resolved = HashMap::new();
        for path in named {
            if let Ok(real) = self.workspace.resolve(&path).await {
                resolved.insert(path, real);
            }
        }
        resolved
    }
}
