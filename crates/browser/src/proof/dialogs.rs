//! Answers a replay's dialogs. One holds up the step that opens it, so this runs beside the steps.

use std::collections::VecDeque;

use porthole_protocol::{DialogKind, PagePrompt, ProofStep};
use porthole_text::clip;
use tokio::sync::watch;
use tokio::time::timeout;

use super::step::STEP_TIMEOUT;
use crate::{BrowserContext, BrowserError, Result};

#[derive(Default)]
pub(super) struct Dialogs {
    answers: watch::Sender<VecDeque<ProofStep>>,
}

impl Dialogs {
    pub fn expect(&self, answers: Vec<ProofStep>) {
        self.answers.send_replace(answers.into());
    }

    /// Waits until no more than `later` answers are left.
    pub async fn await_answered(&self, later: usize) -> Result<()> {
        let mut answers = self.answers.subscribe();
        let answered = timeout(STEP_TIMEOUT, answers.wait_for(|left| left.len() <= later)).await;
        answered.map(drop).map_err(|_| BrowserError::invalid("No dialog opened."))
    }

    /// Returns only for a dialog that has no step, which it dismisses.
    pub async fn answer_all(&self, context: &BrowserContext) -> BrowserError {
        loop {
            context
                .store
                .until(|state| state.active_tab().is_some_and(|it| it.dialog.is_some()))
                .await;
            let Ok(page) = context.active_page() else { continue };
            let Ok((Some(PagePrompt::Dialog { kind, message, .. }), opened)) =
                page.read(|tab| (tab.dialog.clone(), tab.dialog_opened))
            else {
                continue;
            };
            let is_leaving = kind == DialogKind::BeforeUnload;
            let step =
                self.answers.borrow().front().filter(|it| !is_leaving || it.dismisses()).cloned();
            let accept = step.as_ref().map_or(is_leaving, |it| !it.dismisses());
            // A page that has gone meanwhile shows in the next step.
            let _ = page.answer_dialog(accept, step.as_ref().and_then(|it| it.value.clone())).await;
            page.take(|tab, _| tab.dialog.take_if(|_| tab.dialog_opened == opened));
            if step.is_some() {
                self.answers.send_modify(|answers| drop(answers.pop_front()));
            } else if !accept {
                let value = if kind == DialogKind::Prompt { ", \"value\": \"…\"" } else { "" };
                return BrowserError::invalid(format!(
                    "The dialog {:?} has no step, and was dismissed. After the step that opens it, \
                     add {{ \"action\": \"dialog\", \"accept\": true{value} }}.",
                    clip(&message, 200)
                ));
            }
        }
    }
}
