//! The responses that hold the value that a page shows.

use porthole_protocol::{NetworkEntry, TracedResponse};
use porthole_text::clip;
use serde_json::Value;

use super::report::{MAX_VALUE, show};
use super::shown::Shown;
use crate::Result;
use crate::page::{Page, response_body};
use crate::state::{Request, SecretFilter};

const MAX_SEARCHED: usize = 40;
const MAX_FOUND: usize = 3;
const MAX_VISITED: usize = 200_000;

/// The newest first. The document counts only for a text that no script wrote.
pub(super) async fn holding(
    page: &Page,
    shown: &Shown,
    is_from_script: bool,
    secrets: &SecretFilter,
) -> Result<Vec<TracedResponse>> {
    let is_data = |request: &&Request| match request.entry.kind.as_str() {
        "fetch" | "xhr" => true,
        kind => kind == "document" && !is_from_script,
    };
    let requests: Vec<Request> = page.read(|tab| {
        tab.network.requests().rev().filter(is_data).take(MAX_SEARCHED).cloned().collect()
    })?;
    let mut found: Vec<TracedResponse> = Vec::new();
    for request in requests {
        let Some(body) = response_body(&request).await else { continue };
        let place = match serde_json::from_str::<Value>(&body) {
            Ok(json) => in_json(&secrets.hide_in(json)?, shown),
            Err(_) => in_text(&secrets.hide(&body), shown).map(|line| (None, line)),
        };
        let Some((path, excerpt)) = place else { continue };
        let NetworkEntry { method, url, status, .. } = request.entry;
        if found.iter().all(|it| it.url != url) {
            let (status, excerpt) = (status.unwrap_or_default(), clip(&excerpt, MAX_VALUE).into());
            found.push(TracedResponse { method, url, status, path, excerpt });
        }
        if found.len() == MAX_FOUND {
            break;
        }
    }
    Ok(found)
}

/// The path of the value whose neighbours fit the page best, and the value.
fn in_json(json: &Value, shown: &Shown) -> Option<(Option<String>, String)> {
    let mut best: Option<(usize, String, &Value)> = None;
    let mut pending = vec![(String::new(), json, json)];
    for _ in 0..MAX_VISITED {
        let Some((path, value, parent)) = pending.pop() else { break };
        match value {
            Value::Array(items) => {
                let items = items.iter().enumerate().rev();
                pending.extend(items.map(|(index, it)| (format!("{path}[{index}]"), it, it)));
            }
            Value::Object(fields) => {
                let fields = fields.iter().rev();
                pending.extend(fields.map(|(key, it)| (format!("{path}.{key}"), it, value)));
            }
            _ if shown.is(value) => {
                let neighbours = parent.as_object().into_iter().flat_map(|it| it.values());
                let plain = neighbours.filter(|it| !it.is_array() && !it.is_object());
                let (.., fit) = shown.fit(plain.take(100).collect::<Vec<_>>().into_iter());
                if best.as_ref().is_none_or(|(most, ..)| fit > *most) {
                    best = Some((fit, path, value));
                }
            }
            _ => {}
        }
    }
    let (_, path, value) = best?;
    let path = Some(path.trim_start_matches('.').to_owned()).filter(|path| !path.is_empty());
    Some((path, show(value, MAX_VALUE)))
}

/// The text with what stands around it, where it is all of the body or of an element.
fn in_text(body: &str, shown: &Shown) -> Option<String> {
    const MARGIN: usize = 60;
    let text = Some(shown.text.as_str()).filter(|text| !text.is_empty())?;
    let stands_alone = |(start, _): &(usize, &str)| {
        let (before, after) = (body[..*start].trim_end(), body[start + text.len()..].trim_start());
        (before.is_empty() || before.ends_with(['>', '"']))
            && (after.is_empty() || after.starts_with(['<', '"']))
    };
    let (start, _) = body.match_indices(text).find(stands_alone)?;
    let from = body.floor_char_boundary(start.saturating_sub(MARGIN));
    let to = body.floor_char_boundary(start + text.len() + MARGIN);
    Some(body[from..to].split_whitespace().collect::<Vec<_>>().join(" "))
}
