//! What differs in the requests that a step would have sent to change data.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use porthole_browser::blur;
use regex::Regex;
use serde_json::Value;

use super::{Change, Kind};

const HIDDEN: &str = "…";

/// Each write is a request, such as `POST /items`, and its body.
pub(super) fn changes(before: &[(String, String)], after: &[(String, String)]) -> Vec<Change> {
    let [before, after] = [before, after].map(|writes| {
        let each = writes.iter().map(|(request, body)| (request.as_str(), fields_of(body)));
        each.collect::<BTreeMap<_, _>>()
    });
    let mut changes = Vec::new();
    let new_ones = after.keys().filter(|request| !before.contains_key(*request));
    for request in before.keys().chain(new_ones) {
        let (was, is) = match (before.get(request), after.get(request)) {
            (Some(was), Some(is)) if was == is => continue,
            (Some(was), Some(is)) => (beyond(was, is), beyond(is, was)),
            (Some(_), None) => ((*request).to_owned(), String::new()),
            (None, _) => (String::new(), (*request).to_owned()),
        };
        changes.push(Change::of(Kind::Write((*request).to_owned()), was, is));
    }
    changes
}

fn beyond(fields: &BTreeMap<String, String>, others: &BTreeMap<String, String>) -> String {
    let own = fields.iter().filter(|(name, value)| others.get(*name) != Some(value));
    own.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
}

/// The fields of JSON or of a form. Of a credential, only its presence counts.
fn fields_of(body: &str) -> BTreeMap<String, String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n([^\r]*)"#).expect("valid")
    });
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)csrf|xsrf|token|nonce|secret|pass|pwd|key|session|signature")
            .expect("valid")
    });
    let mut fields = Vec::new();
    match serde_json::from_str(body) {
        Ok(json) => flatten(String::new(), &json, &mut fields),
        Err(_) if body.starts_with("--") => {
            fields.extend(PART.captures_iter(body).map(|it| (it[1].to_owned(), it[2].to_owned())));
        }
        Err(_) => fields.extend(url::form_urlencoded::parse(body.as_bytes()).into_owned()),
    }
    let shown = |(name, value): (String, String)| {
        let value =
            if CREDENTIAL.is_match(&name) { HIDDEN.into() } else { blur(&value).into_owned() };
        (name, value)
    };
    fields.into_iter().map(shown).collect()
}

fn flatten(path: String, value: &Value, fields: &mut Vec<(String, String)>) {
    let inner =
        |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    match value {
        Value::Object(all) => all.iter().for_each(|(name, it)| flatten(inner(name), it, fields)),
        Value::Array(all) => {
            for (index, item) in all.iter().enumerate() {
                flatten(inner(&index.to_string()), item, fields);
            }
        }
        plain => fields.push((path, plain.to_string())),
    }
}
