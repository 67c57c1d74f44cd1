use porthole_protocol::is_loopback_host;
use url::Url;

use super::{Evaluation, Part, Remember};
use crate::pattern::{Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, Scope};

impl Evaluation<'_> {
    pub(super) fn origin(&mut self, origin: &str) {
        let url = Url::parse(origin).ok();
        let subject = url.as_ref().and_then(site).unwrap_or_else(|| Subject::named(origin));
        let local = url.as_ref().is_some_and(is_local);
        self.apply_rules(Part {
            query: Query {
                key: "browser",
                tool: Some(self.caller.name),
                subject: &subject,
                scope: Scope::All,
            },
            risk: if local { Risk::LocalBrowsing } else { Risk::OtherOrigin },
            remember: Remember::Pattern(escape_pattern(subject.shown())),
        });
    }
}

/// People write a site as its origin, with a slash after it, or as its host alone.
fn site(url: &Url) -> Option<Subject> {
    // `example.com.` is the same host as `example.com`.
    let host = url.host_str()?.trim_end_matches('.');
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let origin = format!("{}://{host}{port}", url.scheme());
    let spellings = vec![origin.clone(), origin + "/", format!("{host}{port}"), host.to_owned()];
    Some(Subject { spellings, ..Subject::default() })
}

fn is_local(url: &Url) -> bool {
    match url.host_str() {
        // Which files may be opened is for the rules on reading.
        None if url.scheme() == "file" => true,
        _ if url.scheme() == "file" => false,
        Some(host) => is_loopback_host(host),
        None => matches!(url.scheme(), "about" | "data"),
    }
}
