//! Which of the user's own logins a command line gets.

use porthole_protocol::{Action, Credentials};

use super::Evaluation;
use super::secrets::is_helper;
use crate::rules::{Query, Scope};
use crate::shell::{Role, Script, SimpleCommand};

/// A rule under this key gives a command all of the user's credentials, or none.
const KEY: &str = "credentials";

impl Evaluation<'_> {
    pub(super) fn share_credentials(&mut self, script: &Script) {
        let ruled = |command: &SimpleCommand| {
            let query =
                Query { key: KEY, tool: None, subject: &command.subject, scope: Scope::OwnKey };
            let matched = self.policy.rules.decide(query, Action::Ask);
            matched.possible_match.or(matched.rule).map(|rule| rule.action)
        };
        let working: Vec<_> = script.commands.iter().filter(|it| !is_helper(it)).collect();
        // A rule or `auto-all` allows the line the network, or it runs only if the user does.
        let is_agreed = self.grant.network || self.wants_network && !self.grant.is_projects_own;
        let is_permitted = |command: &&SimpleCommand| match ruled(command) {
            Some(action) => action == Action::Allow,
            None => is_agreed && command.uses_credentials,
        };
        let is_barred =
            |command: &&SimpleCommand| ruled(command).is_some_and(|it| it != Action::Allow);

        self.grant.credentials = if working.iter().any(is_barred) {
            Credentials::None
        } else if working.iter().any(is_permitted)
            && working.iter().all(|it| is_permitted(it) || it.role == Role::Git)
            && self.is_self_contained(script)
        {
            Credentials::All
        } else if self.grant.installs || self.grant.is_projects_own {
            Credentials::Registries
        } else {
            Credentials::None
        };
    }
}
