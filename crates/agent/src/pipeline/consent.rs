//! The rules' verdict, and the person's where the rules say ask.

use std::sync::atomic::Ordering;

use porthole_policy::{Grant, Question, Verdict};
use porthole_protocol::{Access, Answer, Approval, Ask, Confinement, Label, Remembered};
use porthole_tool::{Result, ToolError};

use super::call::{Call, Shown};
use crate::network::Asker;

impl Call {
    pub async fn consent(&self, accesses: &[Access]) -> Result<Grant> {
        match self.turn.setup.rules.judge(&self.tool, accesses).await {
            Verdict::Allow(grant) => Ok(grant),
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
            Verdict::Ask(question) => {
                let shown = self.shown.lock().clone();
                self.approve(accesses, question, shown).await
            }
        }
    }

    /// For what a call finds that it needs along the way, which its plan did not show.
    pub async fn consent_to_more(&self, access: Access, question: Question) -> Result<()> {
        let label = match &access {
            Access::Origin { origin } => Label::new("Opening", "Opened", origin),
            Access::Named { key, subject } => {
                Label::new(&format!("Using {key} on"), &format!("Used {key} on"), subject)
            }
            Access::Command { command, .. } => Label::new("Starting", "Started", command),
            Access::Read { path, .. } => {
                let root = self.turn.setup.workspace.root();
                Label::new("Reading", "Read", porthole_workspace::display_path(root, path))
            }
            _ => self.shown.lock().label.clone(),
        };
        self.approve(&[access], question, Shown { label, preview: None }).await.map(drop)
    }

    async fn approve(
        &self,
        accesses: &[Access],
        question: Question,
        shown: Shown,
    ) -> Result<Grant> {
        let approval = Box::new(Approval {
            question: question_about(accesses).to_owned(),
            label: shown.label,
            preview: shown.preview,
            reason: question.reason.clone(),
            always: question.always.clone(),
            confinement: self.confinement(accesses, &question),
        });
        if self.ask_person(Ask::Approval { approval }).await? == Answer::Always {
            self.remember(&question.always).await?;
        }
        Ok(question.approve())
    }

    /// Any answer that it gives is a yes of some kind.
    pub async fn ask_person(&self, ask: Ask) -> Result<Answer> {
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
        self.turn.setup.attended && is_open
    }

    async fn answer_to(&self, ask: Ask) -> Result<Answer> {
        let answering = match &self.turn.setup.parent {
            Some(parent) => parent.session.ask(&parent.call, ask),
            None => self.turn.session.ask(&self.id, ask),
        };
        let answer = self.ended.run_until_cancelled(answering).await.ok_or(ToolError::Cancelled)?;
        answer.map_err(ToolError::failed)
    }

    async fn remember(&self, answers: &[Remembered]) -> Result<()> {
        let store = self.turn.session.store();
        for answer in answers {
            store.remember(&self.turn.setup.project, answer).await.map_err(ToolError::failed)?;
            self.turn.setup.rules.remember(answer);
        }
        Ok(())
    }

    fn confinement(&self, accesses: &[Access], question: &Question) -> Option<Confinement> {
        let unsandboxed = accesses.iter().find_map(|access| match access {
            Access::Command { unsandboxed, .. } => Some(*unsandboxed),
            _ => None,
        })?;
        Some(if unsandboxed || !self.turn.setup.sandboxed {
            Confinement::Unsandboxed
        } else if question.network() {
            Confinement::SandboxedWithNetwork
        } else {
            Confinement::Sandboxed
        })
    }
}

#[async_trait::async_trait]
impl Asker for Call {
    async fn ask(&self, ask: Ask) -> Option<Answer> {
        if self.can_ask() { self.answer_to(ask).await.ok() } else { None }
    }
}

fn question_about(accesses: &[Access]) -> &'static str {
    let any = |test: fn(&Access) -> bool| accesses.iter().any(test);
    if any(|access| matches!(access, Access::Command { .. })) {
        "Run this command?"
    } else if any(|access| matches!(access, Access::Write { .. })) {
        "Make this change?"
    } else if any(|access| matches!(access, Access::Origin { .. })) {
        "Use this site?"
    } else if any(|access| matches!(access, Access::Read { .. })) {
        "Read this?"
    } else if any(|access| matches!(access, Access::Named { key, .. } if key == "doom_loop")) {
        "Make the same call again?"
    } else if any(|access| matches!(access, Access::Named { key, .. } if key == "screenshot")) {
        "Show the model your screen?"
    } else if any(|access| matches!(access, Access::Named { key, .. } if key == "computer")) {
        "Let the agent see your screen, and use your mouse and keyboard?"
    } else {
        "Allow this?"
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
        Some(reason) => format!("The user refused, and said: {reason}"),
        None => "The user refused. Go on without it, or ask what they would like.".to_owned(),
    }
}
