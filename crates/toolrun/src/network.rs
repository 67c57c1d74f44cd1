//! Judges the hosts that one command connects to, and asks the person about new ones.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_policy::{COMMAND_KEY, Grant, NETWORK_KEY, Question, Verdict};
use porthole_protocol::{
    Access, Answer, Approval, Ask, Endpoint, HostTrust, Label, Remembered, View,
};
use porthole_workspace::NetworkPolicy;

use crate::rules::Policies;

/// What a workspace's commands need of their project. A job keeps it, so it must not keep the
/// workspace alive.
#[async_trait]
pub trait ProjectNetwork: Send + Sync {
    /// As [`NetworkPolicy::start_service`].
    async fn start_service(&self, port: u16) -> Option<Result<(), String>>;

    /// Whether the person's own settings name it. Package registries count for an install.
    async fn lists(&self, endpoint: &Endpoint, installs: bool) -> bool;

    /// The "Always" answers as they are now, since a job outlives its turn.
    async fn answers(&self) -> Vec<Remembered>;

    async fn remember(&self, answer: &Remembered) -> Result<(), String>;

    /// Asks outside any chat. None where nobody is there.
    async fn ask(&self, ask: Ask) -> Option<Answer>;
}

/// The tool call that waits for a command, in whose chat a question then shows.
#[async_trait]
pub(crate) trait CallPrompter: Send + Sync {
    /// Gives no answer where nobody is there to ask.
    async fn ask(&self, ask: Ask) -> Option<Answer>;
}

/// Locked while its host is judged, so that many connections make one question.
type Decision = Arc<tokio::sync::Mutex<Option<Result<(), String>>>>;

pub(crate) struct CommandNetwork {
    policies: Policies,
    project: Arc<dyn ProjectNetwork>,
    call: Option<Weak<dyn CallPrompter>>,
    line: String,
    has_network: bool,
    installs: bool,
    /// What the command exists to reach, each as `host` or `host:port`. Only a rule can deny these.
    pub own_hosts: Vec<String>,
    /// A yes or a no lasts as long as the command.
    decisions: Mutex<HashMap<Endpoint, Decision>>,
}

impl CommandNetwork {
    pub fn new(
        policies: Policies,
        project: Arc<dyn ProjectNetwork>,
        call: Option<Weak<dyn CallPrompter>>,
        line: &str,
        grant: &Grant,
    ) -> Self {
        let (has_network, installs) = (grant.network, grant.installs);
        let (line, decisions) = (line.to_owned(), Mutex::default());
        Self {
            policies,
            project,
            call,
            line,
            has_network,
            installs,
            own_hosts: Vec::new(),
            decisions,
        }
    }

    async fn judge(&self, endpoint: &Endpoint) -> Verdict {
        let judge = |standing| {
            let access = Access::Host { endpoint: endpoint.clone(), standing };
            self.policies.judge(COMMAND_KEY.into(), &[access], &HashMap::new())
        };
        let is_own = |host: &String| *host == endpoint.host || *host == endpoint.to_string();
        if self.has_network || self.own_hosts.iter().any(is_own) {
            return judge(HostTrust::Granted);
        }
        let verdict = judge(HostTrust::New);
        if !matches!(verdict, Verdict::Ask(_)) {
            return verdict;
        }
        let answers = self.project.answers().await;
        answers.iter().filter(|it| it.key == NETWORK_KEY).for_each(|it| self.policies.remember(it));
        let is_listed = self.project.lists(endpoint, self.installs).await;
        judge(if is_listed { HostTrust::Listed } else { HostTrust::New })
    }

    async fn ask(&self, endpoint: &Endpoint, question: &Question) -> Result<(), String> {
        let approval = Box::new(Approval {
            question: format!("Let this command reach {endpoint}?"),
            label: Label::new("Connecting to", "Connected to", endpoint.to_string()),
            preview: Some(View::Terminal { command: self.line.clone(), job: None }),
            reason: format!("{} The command waits for your answer.", question.reason),
            always: question.always.clone(),
            confinement: None,
        });
        let ask = Ask::Approval { approval };
        let answer = match self.call.as_ref().and_then(Weak::upgrade) {
            Some(call) => call.ask(ask).await,
            None => self.project.ask(ask).await,
        };
        match answer {
            Some(Answer::Refuse { reason }) => {
                Err(crate::pipeline::refusal_text(reason.as_deref()))
            }
            Some(Answer::Always) => self.remember(&question.always).await,
            Some(_) => Ok(()),
            None => Err(nobody_to_ask(endpoint)),
        }
    }

    async fn remember(&self, answers: &[Remembered]) -> Result<(), String> {
        for answer in answers {
            self.project.remember(answer).await?;
            self.policies.remember(answer);
        }
        Ok(())
    }
}

#[async_trait]
impl NetworkPolicy for CommandNetwork {
    async fn start_service(&self, port: u16) -> Option<Result<(), String>> {
        self.project.start_service(port).await
    }

    async fn permit(&self, endpoint: &Endpoint) -> Result<(), String> {
        let decision = Arc::clone(self.decisions.lock().entry(endpoint.clone()).or_default());
        let mut decision = decision.lock().await;
        if let Some(Ok(())) = *decision {
            return Ok(());
        }
        // Also after a no, since the person may have said "Always" to another command by now.
        let outcome = match (self.judge(endpoint).await, decision.take()) {
            (Verdict::Allow(_), _) => Ok(()),
            (Verdict::Deny(refusal), _) => Err(refusal.to_string()),
            (Verdict::Ask(_), Some(earlier)) => earlier,
            (Verdict::Ask(question), None) => self.ask(endpoint, &question).await,
        };
        decision.insert(outcome).clone()
    }
}

fn nobody_to_ask(endpoint: &Endpoint) -> String {
    format!(
        "It needs the user's approval, and nobody is there to give it. They can allow it with \
         \"permission\": {{\"{NETWORK_KEY}\": {{\"{endpoint}\": \"allow\"}}}} in the config."
    )
}
