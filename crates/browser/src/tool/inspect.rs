//! The tabs, the console and a page's health, as text.

use porthole_protocol::{ConsoleEntry, ConsoleLevel};
use serde::Deserialize;

use super::call::Call;
use super::network::request_line;
use super::report::{describe_entry, heading, served_place};
use crate::state::{Request, SecretFilter, TabState};
use crate::{Result, address};

const MAX_CONSOLE: usize = 8000;
const MAX_FINDINGS: usize = 10;
const SLOW_MS: u64 = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Audit {
    accessibility: Vec<String>,
    elements: usize,
    load_ms: f64,
}

impl Call<'_> {
    /// Lists the tabs. For a tab that the user drives, only the origin is given.
    pub fn list_tabs(&self) -> String {
        self.context.store.read(|state| {
            let line = |(index, tab): (usize, &TabState)| {
                let shown = match tab.guard {
                    Some(_) => format!("{:?} {}", tab.title, state.secrets.clip(&tab.url(), 200)),
                    None => address::origin(&tab.url()),
                };
                let mark = if state.active.as_ref() == Some(&tab.id) { " (in front)" } else { "" };
                format!("{}. {shown}{mark}", index + 1)
            };
            section("Tabs", state.tabs.iter().enumerate().map(line).collect())
        })
    }

    /// Where not all fit, errors go before the rest, and new entries before old ones.
    pub async fn console(&self) -> Result<String> {
        let page = self.permitted_page().await?;
        page.take(|tab, _| Some(tab.console.take_problems()));
        page.read(|tab| {
            let mut entries: Vec<&ConsoleEntry> = tab.console.entries().rev().collect();
            let total = entries.len() + tab.console.dropped;
            entries.sort_by_key(|entry| entry.level != ConsoleLevel::Error);
            let mut used = 0;
            let lines = entries.into_iter().map(|entry| (entry.id, console_line(entry)));
            let fits = |(_, line): &(u64, String)| {
                used += line.len() + 1;
                used <= MAX_CONSOLE
            };
            let mut lines: Vec<(u64, String)> = lines.take_while(fits).collect();
            lines.sort();
            let title = match total - lines.len() {
                0 => "Console".to_owned(),
                left_out => {
                    format!("Console ({left_out} entries left out; reload to start afresh)")
                }
            };
            section(&title, lines.into_iter().map(|(_, line)| line).collect())
        })
    }

    pub async fn diagnostics(&self) -> Result<String> {
        let page = self.page().await?;
        let audit: Audit = page.main().evaluate("porthole.audit()").await?;
        let load = match audit.load_ms {
            0.0 => "It has not finished loading".to_owned(),
            ms => format!("It loaded in {ms:.0} ms"),
        };
        page.take(|tab, _| Some(tab.console.take_problems()));
        let secrets = &self.context.browser.secrets;
        page.read(|tab| {
            let errors = tab.console.entries().filter(|it| it.level == ConsoleLevel::Error);
            let requests = |is_one: fn(&Request) -> bool| {
                let found = tab.network.requests().filter(|request| is_one(request));
                found.map(|request| request_line(&request.entry, secrets)).collect()
            };
            let is_slow = |it: &Request| it.entry.duration_ms.is_none_or(|ms| ms >= SLOW_MS);
            let sections = [
                format!("{}\n{load}, and has {} elements.", heading(tab), audit.elements),
                findings(secrets, "Errors", errors.map(console_line).collect()),
                findings(secrets, "Failed requests", requests(Request::has_failed)),
                findings(secrets, "Slow requests", requests(is_slow)),
                findings(secrets, "Accessibility problems", audit.accessibility),
            ];
            sections.join("\n")
        })
    }
}

pub(super) fn section(title: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        format!("{title}: none")
    } else {
        format!("{title}:\n{}", lines.join("\n"))
    }
}

fn findings(secrets: &SecretFilter, title: &str, lines: Vec<String>) -> String {
    let mut shown: Vec<String> = lines
        .iter()
        .take(MAX_FINDINGS)
        .map(|line| format!("- {}", secrets.clip(line, 400)))
        .collect();
    if lines.len() > MAX_FINDINGS {
        shown.push(format!("- and {} more", lines.len() - MAX_FINDINGS));
    }
    section(title, shown)
}

fn console_line(entry: &ConsoleEntry) -> String {
    let (level, is_placed) = match entry.level {
        ConsoleLevel::Error => ("error", true),
        ConsoleLevel::Warning => ("warning", true),
        ConsoleLevel::Info => ("log", false),
    };
    let source = entry.source.as_ref().map(ToString::to_string);
    let place = source.or(served_place(&entry.stack)).filter(|_| is_placed);
    format!("{level}: {}", describe_entry(&entry.text, place, entry.count as usize))
}
