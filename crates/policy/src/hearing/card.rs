//! A card's scope, and what a model may do to the board.

use std::path::Path;

use porthole_protocol::Action;

use super::{Hearing, Memory, Part};
use crate::pattern::Subject;
use crate::places::Place;
use crate::preset::Risk;
use crate::rules::{Query, Scope};

/// The key for setting a card's agent to work.
pub const CARD_RUN: &str = "card_run";
/// The key for what only the person decides: to merge, to discard, to loosen a card's limits.
pub const CARD_DECISION: &str = "card_decision";

impl Hearing<'_> {
    pub(super) fn card_run(&mut self, card: &str) {
        let subject = Subject::named(card);
        // Allowing the kanban tool does not allow starting agents with it.
        let query = Query { key: CARD_RUN, tool: None, subject: &subject, scope: Scope::All };
        self.weigh(Part { query, risk: Risk::RunningCard, memory: Memory::Pattern("*".into()) });
        if self.policy.setup.read_only || self.policy.bounds.limits_anything() {
            let reason = "The card's agent could change what this one may not.";
            self.insist(Action::Ask, CARD_RUN, card, reason);
        }
    }

    pub(super) fn card_decision(&mut self, decision: &str) {
        let reason = "This is the user's decision, so it is asked about whatever the rules say.";
        self.insist(Action::Ask, CARD_DECISION, decision, reason);
    }

    pub(super) fn change_in_scope(&mut self, path: &Path, shape: Option<&Path>, shown: &str) {
        let (setup, bounds) = (&self.policy.setup, &self.policy.bounds);
        let inside = path.strip_prefix(&setup.root).ok();
        if inside.is_none() && path.starts_with(&setup.project) {
            let reason = format!(
                "That is the user's own checkout. Change the file in {}.",
                setup.root.display()
            );
            return self.insist(Action::Deny, "edit", shown, &reason);
        }
        let listed = match inside {
            Some(inside) => bounds.lists(inside),
            None => !bounds.limits_files() || setup.place_of(path) == Place::Temp,
        };
        if !listed {
            // What a glob or a variable stands for may yet be in scope.
            let action = if shape.is_some() { Action::Ask } else { Action::Deny };
            let reason = format!("This card may edit only {}.", setup.scope.files.join(", "));
            self.insist(action, "edit", shown, &reason);
        }
        let Some(inside) = inside else { return };
        let shape = shape.and_then(|shape| shape.strip_prefix(&setup.root).ok());
        if bounds.is_read_only(inside) {
            self.insist(Action::Deny, "edit", shown, "It is read-only for this card.");
        } else if bounds.might_reach_read_only(inside, shape) {
            self.insist(Action::Ask, "edit", shown, "It may hold what is read-only for this card.");
        }
    }
}
