//! A card's scope, and what a model may do to the board.

use std::path::Path;

use porthole_protocol::Action;

use super::{Evaluation, Part, Remember};
use crate::EDIT_KEY;
use crate::path_class::PathClass;
use crate::pattern::Subject;
use crate::preset::Risk;
use crate::rules::{Query, Scope};

/// The key for setting a card's agent to work.
pub const CARD_RUN: &str = "card_run";
/// The key for what only the user decides: to merge, to discard, to loosen a card's limits.
pub const CARD_DECISION: &str = "card_decision";

impl Evaluation<'_> {
    pub(super) fn card_run(&mut self, card: &str) {
        let subject = Subject::named(card);
        // Allowing the kanban tool does not allow starting agents with it.
        let query = Query { key: CARD_RUN, tool: None, subject: &subject, scope: Scope::All };
        self.apply_rules(Part {
            query,
            risk: Risk::RunningCard,
            remember: Remember::Pattern("*".into()),
        });
        if self.policy.config.read_only || self.policy.edit_scope.limits_anything() {
            let reason = "The card's agent could change what this one may not.";
            self.force(Action::Ask, CARD_RUN, card, reason);
        }
    }

    pub(super) fn card_decision(&mut self, decision: &str) {
        let reason = "This is the user's decision, so it is asked about whatever the rules say.";
        self.force(Action::Ask, CARD_DECISION, decision, reason);
    }

    pub(super) fn change_in_scope(&mut self, path: &Path, shape: Option<&Path>, shown: &str) {
        let (config, edit_scope) = (&self.policy.config, &self.policy.edit_scope);
        let inside = path.strip_prefix(&config.root).ok();
        if inside.is_none() && path.starts_with(&config.project) {
            let reason = format!(
                "That is the user's own checkout. Change the file in {}.",
                config.root.display()
            );
            return self.force(Action::Deny, EDIT_KEY, shown, &reason);
        }
        let listed = match inside {
            Some(inside) => edit_scope.lists(inside),
            None => !edit_scope.limits_files() || config.classify(path) == PathClass::Temp,
        };
        if !listed {
            // What a glob or a variable stands for may yet be in scope.
            let action = if shape.is_some() { Action::Ask } else { Action::Deny };
            let reason = format!("This card may edit only {}.", config.scope.files.join(", "));
            self.force(action, EDIT_KEY, shown, &reason);
        }
        let Some(inside) = inside else { return };
        let shape = shape.and_then(|shape| shape.strip_prefix(&config.root).ok());
        if edit_scope.is_read_only(inside) {
            self.force(Action::Deny, EDIT_KEY, shown, "It is read-only for this card.");
        } else if edit_scope.might_reach_read_only(inside, shape) {
            self.force(
                Action::Ask,
                EDIT_KEY,
                shown,
                "It may hold what is read-only for this card.",
            );
        }
    }
}
