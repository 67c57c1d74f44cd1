//! Which of the person's own logins a command line gets.

use porthole_protocol::{Action, Credentials};

use super::Hearing;
use super::secrets::only_serves;
use crate::rules::{Query, Scope};
use crate::shell::{Role, Script, SimpleCommand};

/// A rule under this key gives a command all of them, or none.
const KEY: &str = "credentials";

impl Hearing<'_> {
    pub(super) fn share_credentials(&mut self, script: &Script) {
        let ruled = |command: &SimpleCommand| {
            let query =
                Query { key: KEY, tool: None, subject: &command.subject, scope: Scope::OwnKey };
            let ruling = self.policy.rules.decide(query, Action::Ask);
            ruling.suspect.or(ruling.rule).map(|rule| rule.action)
        };
        let working: Vec<_> = script.commands.iter().filter(|it| !only_serves(it)).collect();
        // A rule or `auto-all` allows the line the network, or it runs only if the person does.
        let is_agreed = self.grant.network || self.wants_network && !self.grant.is_projects_own;
        let is_entitled = |command: &&SimpleCommand| match ruled(command) {
            Some(action) => action == Action::Allow,
            None => is_agreed && command.logs_in,
        };
        let is_barred =
            |command: &&SimpleCommand| ruled(command).is_some_and(|it| it != Action::Allow);

        self.grant.credentials = if working.iter().any(is_barred) {
            Credentials::None
        } else if working.iter().any(is_entitled)
            && working.iter().all(|it| is_entitled(it) || it.role == Role::Git)
            && self.is_plain(script)
        {
            Credentials::All
        } else if self.grant.installs || self.grant.is_projects_own {
            Credentials::Registries
        } else {
            Credentials::None
        };
    }
}
