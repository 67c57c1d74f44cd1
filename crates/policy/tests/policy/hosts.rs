//! The hosts that a running command connects to.

use porthole_protocol::Action::{Allow, Ask, Deny};
use porthole_protocol::HostTrust::{self, Granted, Listed, New};
use porthole_protocol::{Access, Endpoint};

use crate::support::*;

fn reach(host: &str, port: u16, standing: HostTrust) -> Call {
    Call("bash".into(), Access::Host { endpoint: Endpoint::new(host, port), standing })
}

#[test]
fn always_saves_a_host_and_only_one_port_of_localhost() {
    let mut policy = policy(&[("bash", "*", Allow)]);
    reach("tea.example", 443, New).always(&mut policy);
    reach("127.0.0.1", 5432, New).always(&mut policy);
    let later = [("tea.example", 22), ("a.tea.example", 443), ("::1", 5432), ("localhost", 6379)];
    let actions = later.map(|(host, port)| reach(host, port, New).under(&policy));
    assert_eq!(actions, [Allow, Ask, Allow, Ask]);
}

#[test]
fn a_deny_rule_holds_for_a_listed_host_and_a_command_with_the_network() {
    let policy = policy(&[("*", "*", Ask), ("network", "*.example", Deny)]);
    assert!(online("curl a").question(&policy).approve().denies_hosts);
    let under = |host| [New, Listed, Granted].map(|it| reach(host, 443, it).under(&policy));
    assert_eq!(under("tea.example"), [Deny; 3]);
    assert_eq!(under("tea.test"), [Ask, Ask, Allow]);
}
