//! What a running tool may ask of its session.

use std::path::Path;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use porthole_policy::{Caller, Grant, Verdict};
use porthole_protocol::{Access, Answer, Ask, Live, Todo};
use porthole_session::StoredPictures;
use porthole_tool::{
    DenyRules, PermissionCheck, Ports, Progress, Registered, Result, SessionState, Spec, ToolError,
    ToolRisk, UserPrompter,
};
use porthole_workspace::CommandPolicy;

use super::call::Call;
use super::nested::CallsPort;
use crate::rules::Rules;

/// A tool may keep this after its call, as the browser does to judge a page that navigates by
/// itself. So it holds the call weakly: the session and its lock must not live on with it.
struct CallPort {
    call: Weak<Call>,
    tool: String,
    key: String,
    risk: ToolRisk,
    rules: Arc<Rules>,
}

pub(super) fn ports_of(call: &Arc<Call>) -> Ports {
    let rules = Arc::clone(&call.runner.setup.rules);
    let Spec { name, key, risk, .. } = call.spec();
    let port = Arc::new(CallPort {
        call: Arc::downgrade(call),
        tool: name.to_owned(),
        key: key.to_owned(),
        risk,
        rules,
    });
    Ports {
        permissions: port.clone(),
        prompter: port.clone(),
        session: port.clone(),
        progress: port,
        calls: Arc::new(CallsPort { parent: Arc::downgrade(call), of_hook: false }),
        pictures: Arc::new(StoredPictures(call.runner.session.store().clone())),
    }
}

#[async_trait]
impl PermissionCheck for CallPort {
    async fn require(&self, access: Access) -> Result<()> {
        let is_known = matches!(&access, Access::Read { path, .. } if self.seen(path).is_some());
        let caller = Caller { name: &self.tool, key: &self.key, risk: self.risk };
        match self.rules.judge(caller, std::slice::from_ref(&access)).await {
            Verdict::Allow(_) => Ok(()),
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
            Verdict::Ask(_) if is_known => Ok(()),
            Verdict::Ask(question) => match self.call.upgrade() {
                Some(call) => call.authorize_more(access, question).await,
                None => Err(ToolError::Refused(question.reason)),
            },
        }
    }

    async fn denial_of(&self, command: &str) -> Option<String> {
        match self.rules.judge_with_network(command).await {
            Verdict::Deny(refusal) => Some(refusal.to_string()),
            Verdict::Allow(_) | Verdict::Ask(_) => None,
        }
    }

    fn deny_rules(&self) -> DenyRules {
        self.rules.deny_rules(&self.tool)
    }

    fn may_show(&self, path: &Path) -> bool {
        self.rules.may_show(path)
    }

    fn network_policy(&self, line: &str, grant: &Grant, is_job: bool) -> CommandPolicy {
        self.rules.network_policy(line, grant, (!is_job).then(|| self.call.clone() as _))
    }
}

#[async_trait]
impl UserPrompter for CallPort {
    async fn ask(&self, ask: Ask) -> Result<Answer> {
        let call = self.call.upgrade().ok_or(ToolError::Cancelled)?;
        call.ask_user(ask).await
    }
}

impl SessionState for CallPort {
    fn seen(&self, path: &Path) -> Option<String> {
        self.call.upgrade()?.runner.session.conversation().seen.get(path).cloned()
    }

    fn todos(&self) -> Vec<Todo> {
        let call = self.call.upgrade();
        call.map(|call| call.runner.session.conversation().todos.clone()).unwrap_or_default()
    }

    fn deferred_tools(&self) -> Vec<Arc<Registered>> {
        self.call.upgrade().map(|call| call.runner.deferred_tools()).unwrap_or_default()
    }
}

impl Progress for CallPort {
    fn output(&self, text: &str) {
        if let Some(call) = self.call.upgrade() {
            call.runner
                .session
                .live(Live::Output { call: call.id.clone(), delta: text.to_owned() });
        }
    }
}
