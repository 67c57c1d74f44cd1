//! The actions that read and write cards.

use porthole_card::lifecycle::{self, Event};
use porthole_protocol::request::{DeleteCard, UpdateCard};
use porthole_protocol::{
    Access, Card, CardFields, CardStatus, ColumnRole, CommentAuthor, ErrorCode, Failure, Handle,
    Label, SECRETS, View,
};
use porthole_tool::Plan;

use super::loosening::{Limits, loosened};
use super::{KanbanCall, Work, card_label, decision, is_decision, plan, runs_a_card};
use crate::Result;

impl KanbanCall<'_> {
    pub(super) fn list(self) -> Plan<Work> {
        let Self { boards, mut overview, args, .. } = self;
        let query = args.query.unwrap_or_default();
        plan(Label::new("Listing the cards", "Listed the cards", &query), async move {
            boards.narrow(&mut overview, &args.place, &query).await?;
            Ok(overview.listing())
        })
    }

    pub(super) fn show(self) -> Result<Plan<Work>> {
        let card = self.card()?;
        let details = self.overview.details(&card);
        Ok(plan(card_label("Reading card", "Read card", &card), async { Ok(details) }))
    }

    pub fn add(self) -> Result<Plan<Work>> {
        let fields = self.fields(None)?;
        let (request, role) = self.overview.adding(&self.args.place, fields.clone())?;
        let title = fields.title.clone().unwrap_or_default();
        let boards = self.boards.clone();
        let plan = plan(Label::new("Adding the card", "Added the card", title), async move {
            Ok(format!("Added card #{}.", request.handle(&boards).await?.number))
        });
        let plan = self.with_limits_judged(plan, None, &fields);
        Ok(if role == ColumnRole::Running { runs_a_card(plan) } else { plan })
    }

    pub(super) fn update(self) -> Result<Plan<Work>> {
        let card = self.card()?;
        let fields = self.fields(Some(&card))?;
        let request = UpdateCard { card: card.id.clone(), fields: fields.clone() };
        let (boards, judged) = (self.boards.clone(), card.clone());
        let plan = plan(card_label("Changing card", "Changed card", &card), async move {
            let now = boards.store.card(&judged.id).await?;
            if (now.role, &now.choices, &now.scope) != (judged.role, &judged.choices, &judged.scope)
            {
                let message = "The card was changed meanwhile. Look at it again";
                return Err(Failure::new(ErrorCode::Busy, message));
            }
            Ok(format!("Changed card #{}.", request.handle(&boards).await?.number))
        });
        let plan = self.with_limits_judged(plan, Some(&card), &fields);
        // A card that waits its turn will do what it then says, and may start once it waits for none.
        let steers = fields.title.is_some() || fields.body.is_some() || fields.after.is_some();
        Ok(if steers && card.role == ColumnRole::Running { runs_a_card(plan) } else { plan })
    }

    pub(super) fn move_card(self) -> Result<Plan<Work>> {
        let card = self.card()?;
        let (request, role) = self.overview.moving(&card, &self.args.place)?;
        if card.run.status != CardStatus::Attempts {
            lifecycle::check(&card, Event::Moved { to: role, is_blocked: false })?;
        }
        let Self { boards, overview, .. } = self;
        let plan = plan(card_label("Moving card", "Moved card", &card), async move {
            let card = request.handle(&boards).await?;
            Ok(format!("Card #{} is in {}.", card.number, overview.column_name(&card)))
        });
        Ok(if role == ColumnRole::Running { runs_a_card(plan) } else { plan })
    }

    pub(super) fn comment(self) -> Result<Plan<Work>> {
        let card = self.card()?;
        let text = self.args.text.or(self.args.edit.body).unwrap_or_default();
        let boards = self.boards;
        // A card that has yet to begin is given all of its comments to act on.
        let steers = card.role == ColumnRole::Running && card.run.steps == 0;
        let plan = plan(card_label("Commenting on card", "Commented on card", &card), async move {
            boards.comment_on_card(&card.id, CommentAuthor::Agent, &text).await?;
            Ok(format!("Commented on card #{}.", card.reference()))
        });
        Ok(if steers { runs_a_card(plan) } else { plan })
    }

    pub(super) fn delete(self) -> Result<Plan<Work>> {
        let (card, boards) = (self.card()?, self.boards);
        Ok(is_decision(plan(card_label("Deleting card", "Deleted card", &card), async move {
            DeleteCard { card: card.id }.handle(&boards).await?;
            Ok(format!("Deleted card #{}.", card.number))
        })))
    }

    fn fields(&self, card: Option<&Card>) -> Result<CardFields> {
        let mut edit = self.args.edit.clone();
        // From a model, an empty gate is an argument left out.
        edit.gate.take_if(|gate| gate.trim().is_empty());
        edit.fields(card)
    }

    fn with_limits_judged(
        &self,
        mut plan: Plan<Work>,
        card: Option<&Card>,
        fields: &CardFields,
    ) -> Plan<Work> {
        let before = Limits {
            choices: card.map(|card| card.choices.clone()).unwrap_or_default(),
            scope: card.map(|card| card.scope.clone()).unwrap_or_default(),
        };
        let after = Limits {
            choices: fields.choices.clone().unwrap_or_else(|| before.choices.clone()),
            scope: fields.scope.clone().unwrap_or_else(|| before.scope.clone()),
        };
        let mut changes = loosened(&before, &after, self.project);
        if card.is_some() && after.choices.agent != before.choices.agent {
            let agent = after.choices.agent.as_deref().unwrap_or("the default one");
            changes.push(format!("Change its agent to {agent}"));
        }
        // A loop brings agents of its own, and may hold a review.
        if card.is_some() && after.choices.r#loop != before.choices.r#loop {
            let name = after.choices.r#loop.as_deref().unwrap_or("none");
            changes.push(format!("Change its loop to {name}"));
        }
        if !changes.is_empty() {
            plan = plan.needs(decision(changes.join(". ")));
        }
        if let Some(command) = after.choices.gate
            && before.choices.gate.as_ref() != Some(&command)
        {
            changes.push(format!("Whenever the card is checked, run: {command}"));
            // From now on it runs unasked, and with the secrets of the .env files.
            let secrets = Access::Named { key: SECRETS.to_owned(), subject: command.clone() };
            let workdir = self.project.workspace.root().to_owned();
            let running = Access::Command { command, workdir, network: false, unsandboxed: false };
            plan = plan.needs(running).needs(secrets);
        }
        if changes.is_empty() {
            return plan;
        }
        plan.preview(View::Code { language: "text".into(), code: changes.join("\n") })
    }
}
