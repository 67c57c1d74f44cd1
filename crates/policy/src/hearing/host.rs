//! The hosts that a running command connects to.

use porthole_protocol::{Action, Endpoint, HostStanding};

use super::{Hearing, Memory, Part};
use crate::pattern::{Subject, literally};
use crate::preset::Risk;
use crate::rules::{Query, Scope};

pub const NETWORK_KEY: &str = "network";

impl Hearing<'_> {
    pub(super) fn host(&mut self, endpoint: &Endpoint, standing: HostStanding) {
        let spellings = vec![endpoint.to_string(), endpoint.host.clone()];
        let subject = &Subject { spellings, ..Subject::default() };
        let query = Query { key: NETWORK_KEY, tool: None, subject, scope: Scope::All };
        let risk = match standing {
            HostStanding::New if endpoint.is_localhost() => Risk::LocalPort,
            HostStanding::New => Risk::NewHost,
            HostStanding::Listed => Risk::ListedHost,
            // A rule for every key, such as `"*": "ask"`, had its say about the command.
            HostStanding::Granted => match self.policy.rules.decide(query, Action::Allow).rule {
                Some(rule) if rule.action == Action::Deny && names_the_network(&rule.key) => {
                    Risk::NewHost
                }
                _ => return,
            },
        };
        // The ports of localhost belong to programs that have nothing to do with each other.
        let remembered = if endpoint.is_localhost() { subject.shown() } else { &endpoint.host };
        self.weigh(Part { query, risk, memory: Memory::Pattern(literally(remembered)) });
    }
}

fn names_the_network(key: &str) -> bool {
    key.eq_ignore_ascii_case(NETWORK_KEY)
}
