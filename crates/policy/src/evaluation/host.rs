//! The hosts that a running command connects to.

use porthole_protocol::{Action, Endpoint, HostTrust};

use super::{Evaluation, Part, Remember};
use crate::pattern::{Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, Scope};

pub const NETWORK_KEY: &str = "network";

impl Evaluation<'_> {
    pub(super) fn host(&mut self, endpoint: &Endpoint, standing: HostTrust) {
        let spellings = vec![endpoint.to_string(), endpoint.host.clone()];
        let subject = &Subject { spellings, ..Subject::default() };
        let query = Query { key: NETWORK_KEY, tool: None, subject, scope: Scope::All };
        let risk = match standing {
            HostTrust::New if endpoint.is_localhost() => Risk::LocalPort,
            HostTrust::New => Risk::NewHost,
            HostTrust::Listed => Risk::ListedHost,
            // A rule for every key, such as `"*": "ask"`, was already applied to the command.
            HostTrust::Granted => match self.policy.rules.decide(query, Action::Allow).rule {
                Some(rule) if rule.action == Action::Deny && names_the_network(&rule.key) => {
                    Risk::NewHost
                }
                _ => return,
            },
        };
        // The ports of localhost belong to programs that have nothing to do with each other.
        let remembered = if endpoint.is_localhost() { subject.shown() } else { &endpoint.host };
        self.apply_rules(Part {
            query,
            risk,
            remember: Remember::Pattern(escape_pattern(remembered)),
        });
    }
}

fn names_the_network(key: &str) -> bool {
    key.eq_ignore_ascii_case(NETWORK_KEY)
}
