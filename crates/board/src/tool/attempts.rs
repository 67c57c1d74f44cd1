//! The actions that start several attempts at a card, and keep one.

use porthole_protocol::request::{KeepAttempt, StartAttempts};
use porthole_protocol::{AttemptChoice, Card, Handle, View, bad_request};
use porthole_tool::Plan;

use super::{KanbanCall, Work, card_label, decision, is_decision, plan, runs_a_card};
use crate::Result;
use crate::attempts::{attempt_choice, describe_choice};

impl KanbanCall<'_> {
    pub(super) fn start_attempts(self) -> Result<Plan<Work>> {
        let (card, boards) = (self.card()?, self.boards);
        let written = self.args.attempts.unwrap_or_default();
        let attempts = written.iter().map(|it| attempt_choice(it)).collect::<Result<Vec<_>>>()?;
        let workers: Vec<String> = attempts.iter().map(describe_choice).collect();
        let loosens = attempts.iter().any(|choice| loosens(&card, choice));
        let label = card_label("Starting attempts at", "Started attempts at", &card);
        let plan = plan(label, async move {
            let card = StartAttempts { card: card.id, attempts }.handle(&boards).await?;
            Ok(boards.stored_overview(&card.project).await?.describe_attempts(&card))
        });
        let preview = View::Code { language: "text".into(), code: workers.join("\n") };
        let plan = runs_a_card(plan.preview(preview));
        if loosens {
            return Ok(plan.needs(decision(format!("Have it worked by {}", workers.join(", ")))));
        }
        Ok(plan)
    }

    pub(super) fn keep_attempt(self) -> Result<Plan<Work>> {
        let attempt = self.card()?;
        if attempt.attempt.is_none() {
            return Err(bad_request("Give the attempt as `id`, with its letter, as in 12b"));
        }
        let code = self.overview.describe_keeping(&attempt)?;
        let boards = self.boards;
        let plan = plan(card_label("Keeping attempt", "Kept attempt", &attempt), async move {
            let card = KeepAttempt { attempt: attempt.id }.handle(&boards).await?;
            Ok(format!(
                "It is now the work of card #{}, which is {}.",
                card.number, card.run.status
            ))
        });
        Ok(is_decision(plan.preview(View::Code { language: "text".into(), code })))
    }
}

/// Another agent may have more rights, and a model with no known price never reaches a cost limit.
fn loosens(card: &Card, choice: &AttemptChoice) -> bool {
    let changes_agent = choice.agent.is_some() && choice.agent != card.choices.agent;
    let changes_model = choice.model.is_some() && choice.model != card.choices.model;
    changes_agent || changes_model && card.choices.max_cost.is_some()
}
