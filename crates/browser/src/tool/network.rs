//! A tab's requests as text: the page's own calls first, and its files in sum.

use std::collections::BTreeMap;

use porthole_protocol::{NetworkEntry, RequestDetail};
use porthole_text::clip;

use super::call::Call;
use super::inspect::section;
use crate::Result;
use crate::page::Page;
use crate::state::{Request, SecretFilter, is_file_kind};

const MAX_LISTED: usize = 40;
/// More files than this that loaded well are only counted.
const MAX_FILES: usize = 8;
/// The list shows the start of the newest answers to the page's own calls.
const MAX_PREVIEWS: usize = 5;
const MAX_PREVIEW: usize = 500;
const MAX_DETAILS: usize = 3;

impl Call<'_> {
    pub async fn network(&self, filter: Option<&str>) -> Result<String> {
        let page = self.permitted_page().await?;
        let all = page.read(|tab| tab.network.changed_after(0))?;
        // A filter must not tell whether a guess is a part of a password.
        let all = self.context.browser.secrets.hide_in(all)?;
        match filter {
            Some(filter) => matching(&page, &all, filter).await,
            None => overview(&page, &all).await,
        }
    }

    /// Names the requests that an action set off and that have no answer yet.
    pub fn unanswered_since(&self, since: u64) -> Option<String> {
        let secrets = &self.context.browser.secrets;
        let is_open =
            |it: &&Request| it.created > since && it.is_awaited() && it.entry.status.is_none();
        let open = self.context.active_page().ok()?.read(|tab| {
            let may_read = tab.guard.is_some() && !tab.is_stalled();
            let open = tab.network.requests().filter(|_| may_read).filter(is_open);
            open.take(MAX_DETAILS).map(|it| request_line(&it.entry, secrets)).collect::<Vec<_>>()
        });
        let lines = open.ok()?;
        (!lines.is_empty()).then(|| section("The page still waits for", lines))
    }
}

async fn overview(page: &Page, all: &[NetworkEntry]) -> Result<String> {
    let line_of = |entry| request_line(entry, &page.secrets());
    let (files, calls): (Vec<_>, Vec<_>) = all.iter().partition(|it| is_file_kind(&it.kind));
    let has_loaded =
        |it: &&NetworkEntry| it.failure.is_none() && it.status.is_some_and(|it| it < 400);
    let (loaded, troubled): (Vec<_>, Vec<_>) = files.into_iter().partition(has_loaded);

    let mut lines = Vec::new();
    let mut previews = 0;
    for entry in calls.iter().rev().take(MAX_LISTED) {
        let mut line = line_of(*entry);
        if entry.kind != "document" && previews < MAX_PREVIEWS {
            let preview = preview(entry, page.request_detail(entry.id).await?);
            previews += usize::from(preview.is_some());
            line.extend(preview.map(|text| format!("\n  {}", clip(&text, MAX_PREVIEW))));
        }
        lines.push(line);
    }
    lines.extend(left_out(calls.len(), "earlier calls"));
    lines.reverse();
    lines.extend(troubled.iter().copied().take(MAX_LISTED).map(line_of));
    lines.extend(left_out(troubled.len(), "more files that did not load"));
    if loaded.len() > MAX_FILES {
        lines.push(sum_up(&loaded));
    } else {
        lines.extend(loaded.into_iter().map(line_of));
    }
    let title = format!("{} requests (give a number or a part of a URL as value)", all.len());
    Ok(section(&title, lines))
}

/// The start of a body, or a stream's last message.
fn preview(entry: &NetworkEntry, detail: RequestDetail) -> Option<String> {
    let body = detail.response_body?;
    let is_stream = matches!(entry.kind.as_str(), "websocket" | "eventsource");
    let text = if is_stream { body.lines().next_back()? } else { body.trim() };
    (!text.is_empty()).then(|| text.to_owned())
}

fn left_out(count: usize, what: &str) -> Option<String> {
    (count > MAX_LISTED).then(|| format!("({} {what})", count - MAX_LISTED))
}

fn sum_up(files: &[&NetworkEntry]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files {
        *counts.entry(&file.kind).or_default() += 1;
    }
    let counts: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    let kilobytes = files.iter().map(|file| file.bytes).sum::<u64>() / 1000;
    format!("{} files loaded, {kilobytes} kB: {}.", files.len(), counts.join(", "))
}

async fn matching(page: &Page, all: &[NetworkEntry], filter: &str) -> Result<String> {
    let line_of = |entry| request_line(entry, &page.secrets());
    let number = filter.trim_start_matches('#').parse::<u64>().ok();
    // A number that is no request's may be a port, or an id in a URL.
    let number = number.filter(|number| all.iter().any(|entry| entry.id == *number));
    let matches = |it: &&NetworkEntry| number.map_or(it.url.contains(filter), |n| n == it.id);
    let mut found: Vec<&NetworkEntry> = all.iter().rev().filter(matches).collect();
    // `/api` also matches the modules of `src/api`, whose bodies are of no use beside the calls.
    found.sort_by_key(|entry| is_file_kind(&entry.kind));
    let calls = found.iter().filter(|entry| !is_file_kind(&entry.kind)).count();
    let (detailed, others) = found.split_at(calls.clamp(1, MAX_DETAILS).min(found.len()));
    let mut lines = Vec::new();
    for entry in detailed {
        lines.push(describe_detail(page.request_detail(entry.id).await?, &page.secrets()));
    }
    if !others.is_empty() {
        lines.push("Others that match:".to_owned());
        lines.extend(others.iter().copied().take(MAX_LISTED).map(line_of));
        lines.extend(left_out(others.len(), "more"));
    }
    Ok(section(&format!("The newest requests that match {filter}"), lines))
}

pub(super) fn request_line(entry: &NetworkEntry, secrets: &SecretFilter) -> String {
    let NetworkEntry { id, method, kind, bytes, .. } = entry;
    let outcome = match (&entry.failure, entry.status) {
        (Some(failure), _) => failure.clone(),
        (None, Some(status)) if entry.mocked => format!("{status}, mocked"),
        (None, Some(status)) => status.to_string(),
        (None, None) if entry.duration_ms.is_some() => "cancelled".to_owned(),
        (None, None) => "pending".to_owned(),
    };
    let cost = entry.duration_ms.map(|ms| format!(", {ms} ms, {bytes} B")).unwrap_or_default();
    format!("#{id} {method} {} {outcome} ({kind}{cost})", secrets.clip(&entry.url, 200))
}

fn describe_detail(detail: RequestDetail, secrets: &SecretFilter) -> String {
    let headers = |headers: Vec<(String, String)>| {
        headers.into_iter().map(|(name, value)| format!("  {name}: {value}")).collect()
    };
    let mut parts = vec![
        request_line(&detail.entry, secrets),
        section("Request headers", headers(detail.request_headers)),
    ];
    parts.extend(detail.request_body.map(|body| format!("Request body:\n{body}")));
    parts.push(section("Response headers", headers(detail.response_headers)));
    let is_stream = matches!(detail.entry.kind.as_str(), "websocket" | "eventsource");
    parts.push(match (detail.response_body, is_stream) {
        (messages, true) => section("Messages", messages.into_iter().collect()),
        (Some(body), false) => format!("Response body:\n{body}"),
        (None, false) => {
            "Response body: not kept (a redirect, too large, or not read to its end)".to_owned()
        }
    });
    parts.join("\n")
}
