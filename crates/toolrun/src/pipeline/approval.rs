//! The rules' verdict, and the person's where the rules say ask.

use std::sync::atomic::Ordering;

use porthole_policy::{DOOM_LOOP_KEY, Grant, Question, Verdict};
use porthole_protocol::{Access, Answer, Approval, Ask, Confinement, Label, Remembered};
use porthole_tool::{Result, Spec, ToolError};

use super::call::{Call, Presentation};
use crate::network::CallPrompter;

/// Begins a refusal that holds the user's own words.
pub const USERS_REASON: &str = "The user refused, and said:";

impl Call {
    pub async fn authorize(&self, accesses: &[Access]) -> Result<Grant> {
        match self.runner.setup.rules.judge(self.spec(), accesses).await {
            Verdict::Allow(grant) => Ok(grant),
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
            Verdict::Ask(question) => {
                let shown = self.shown.lock().clone();
                self.approve(accesses, question, shown).await
            }
        }
    }

    /// Asks about what a call finds that it needs along the way, which its plan did not show.
    pub async fn authorize_more(&self, access: Access, question: Question) -> Result<()> {
        let label = match &access {
            Access::Origin { origin } => Label::new("Opening", "Opened", origin),
            Access::Named { key, subject } => {
                Label::new(&format!("Using {key} on"), &format!("Used {key} on"), subject)
            }
            Access::Command { command, .. } => Label::new("Starting", "Started", command),
            Access::Read { path, .. } => {
                let root = self.runner.setup.workspace.root();
                Label::new("Reading", "Read", porthole_workspace::display_path(root, path))
            }
            _ => self.shown.lock().label.clone(),
        };
        self.approve(&[access], question, Presentation { label, preview: None }).await.map(drop)
    }

    async fn approve(
        &self,
        accesses: &[Access],
        question: Question,
        shown: Presentation,
    ) -> Result<Grant> {
        let approval = Box::new(Approval {
            question: question_about(accesses, self.spec()).to_owned(),
            label: shown.label,
            preview: shown.preview,
            reason: question.reason.clone(),
            always: question.always.clone(),
            confinement: self.confinement(accesses, &question),
        });
        if self.ask_user(Ask::Approval { approval }).await? == Answer::Always {
            self.remember(&question.always).await?;
        }
        Ok(question.approve())
    }

    /// A refusal is an error, so every answer that comes back is a yes.
    pub async fn ask_user(&self, ask: Ask) -> Result<Answer> {
        if !self.can_ask() {
            return Err(nobody_to_ask(&ask));
        }
        match self.answer_to(ask).await? {
            Answer::Refuse { reason } => Err(ToolError::Refused(refusal_text(reason.as_deref()))),
            answer => Ok(answer),
        }
    }

    fn can_ask(&self) -> bool {
        let is_open = self.may_ask.load(Ordering::Relaxed) && !self.ended.is_cancelled();
        self.runner.setup.attended && is_open
    }

    async fn answer_to(&self, ask: Ask) -> Result<Answer> {
        let answering = match &self.runner.setup.parent {
            Some(parent) => parent.session.ask(&parent.call, ask),
            None => self.runner.session.ask(&self.id, ask),
        };
        let answer = self.ended.run_until_cancelled(answering).await.ok_or(ToolError::Cancelled)?;
        answer.map_err(ToolError::failed)
    }

    async fn remember(&self, answers: &[Remembered]) -> Result<()> {
        let store = self.runner.session.store();
        for answer in answers {
            store.remember(&self.runner.setup.project, answer).await.map_err(ToolError::failed)?;
            self.runner.setup.rules.remember(answer);
        }
        Ok(())
    }

    fn confinement(&self, accesses: &[Access], question: &Question) -> Option<Confinement> {
        let unsandboxed = accesses.iter().find_map(|access| match access {
            Access::Command { unsandboxed, .. } => Some(*unsandboxed),
            _ => None,
        })?;
        Some(if unsandboxed || !self.runner.setup.sandboxed {
            Confinement::Unsandboxed
        } else if question.network() {
            Confinement::SandboxedWithNetwork
        } else {
            Confinement::Sandboxed
        })
    }
}

#[async_trait::async_trait]
impl CallPrompter for Call {
    async fn ask(&self, ask: Ask) -> Option<Answer> {
        if self.can_ask() { self.answer_to(ask).await.ok() } else { None }
    }
}

fn question_about<'a>(accesses: &[Access], tool: Spec<'a>) -> &'a str {
    let any = |test: fn(&Access) -> bool| accesses.iter().any(test);
    if any(|access| matches!(access, Access::Command { .. })) {
        "Run this command?"
    } else if any(|access| matches!(access, Access::Write { .. })) {
        "Make this change?"
    } else if any(|access| matches!(access, Access::Origin { .. })) {
        "Use this site?"
    } else if any(|access| matches!(access, Access::Read { .. })) {
        "Read this?"
    } else if any(|access| matches!(access, Access::Named { key, .. } if key == DOOM_LOOP_KEY)) {
        "Make the same call again?"
    } else {
        tool.question
    }
}

fn nobody_to_ask(ask: &Ask) -> ToolError {
    ToolError::Refused(match ask {
        Ask::Approval { approval } => format!(
            "Refused: this needs the user's approval, and nobody is there to give it. {} Go on \
             without it, or say in your answer what you need.",
            approval.reason
        ),
        _ => "Nobody is there to answer. Use your own judgement, and say what you assumed.".into(),
    })
}

pub(crate) fn refusal_text(reason: Option<&str>) -> String {
    match reason.map(str::trim).filter(|reason| !reason.is_empty()) {
        Some(reason) => format!("{USERS_REASON} {reason}"),
        None => "The user refused. Go on without it, or ask what they would like.".to_owned(),
    }
}
