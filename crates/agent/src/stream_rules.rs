//! Stops a reply where a pattern shows up in it.

use std::path::Path;

use globset::GlobSet;
use parking_lot::Mutex;
use porthole_protocol::{Event, Part, Reply};
use porthole_tool::Registry;
use regex::Regex;
use tokio::sync::Notify;

use crate::partial_json::WrittenText;

/// A longer part is looked at each time it has grown by a sixteenth, so that the work stays linear.
const ALWAYS_LOOKED_AT: usize = 2000;
const MAX_QUOTED_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct StreamRule {
    pub name: String,
    pub patterns: Vec<Regex>,
    pub guidance: String,
    /// With any of these, the rule holds only for calls to those tools.
    pub tools: GlobSet,
    /// With any of these, the rule holds only for calls on those files.
    pub files: GlobSet,
}

/// Watches one reply.
pub(crate) struct RuleWatch<'a> {
    rules: &'a [StreamRule],
    tools: &'a Registry,
    root: &'a Path,
    /// The length of each part when it was last looked at.
    looked_at: Mutex<Vec<usize>>,
    broken: Mutex<Option<Event>>,
    alarm: Notify,
}

impl<'a> RuleWatch<'a> {
    pub fn new(rules: &'a [StreamRule], tools: &'a Registry, root: &'a Path) -> Self {
        let (looked_at, broken) = Default::default();
        Self { rules, tools, root, looked_at, broken, alarm: Notify::new() }
    }

    pub fn look_at(&self, parts: &[Part]) {
        if self.rules.is_empty() {
            return;
        }
        let mut looked_at = self.looked_at.lock();
        looked_at.resize(parts.len(), 0);
        for (part, before) in parts.iter().zip(looked_at.iter_mut()) {
            let length = match part {
                Part::Text { text, .. } => text.len(),
                Part::Call { call } => call.arguments.len(),
                Part::Reasoning { .. } => continue,
            };
            let step = if length < ALWAYS_LOOKED_AT { 1 } else { *before / 16 };
            if length < *before + step {
                continue;
            }
            *before = length;
            if let Some(broken) = self.judge(part, false) {
                self.broken.lock().get_or_insert(broken);
                self.alarm.notify_one();
            }
        }
    }

    /// Forgets the reply so far, when its request is sent again.
    pub fn start_again(&self) {
        self.looked_at.lock().clear();
    }

    /// Waits until the stream breaks a rule.
    pub async fn broken(&self) -> Event {
        loop {
            self.alarm.notified().await;
            if let Some(broken) = self.broken.lock().take() {
                return broken;
            }
        }
    }

    pub fn judge_whole(&self, reply: &Reply) -> Option<Event> {
        self.rules.first()?;
        reply.parts.iter().find_map(|part| self.judge(part, true))
    }

    fn judge(&self, part: &Part, is_whole: bool) -> Option<Event> {
        let (tool, written) = match part {
            Part::Text { text, .. } => (None, WrittenText::text(text)),
            Part::Call { call } => {
                let known = self.tools.find(&call.name).map(|tool| tool.spec().name.to_owned());
                (known.or(Some(call.name.clone())), WrittenText::arguments(&call.arguments))
            }
            Part::Reasoning { .. } => return None,
        };
        let mut rules = self.rules.iter().filter(|rule| {
            (rule.tools.is_empty() || tool.as_ref().is_some_and(|tool| rule.tools.is_match(tool)))
                && (rule.files.is_empty() || written.files.iter().any(|it| self.covers(rule, it)))
        });
        rules.find_map(|rule| {
            let found = written.texts.iter().find_map(|text| rule.find(text, is_whole))?;
            Some(Event::RuleBroken {
                rule: rule.name.clone(),
                found: porthole_text::clip(found, MAX_QUOTED_BYTES).into_owned(),
                guidance: rule.guidance.clone(),
            })
        })
    }

    fn covers(&self, rule: &StreamRule, file: &str) -> bool {
        let file = Path::new(file);
        let relative = file.strip_prefix(self.root).or_else(|_| file.strip_prefix("."));
        rule.files.is_match(relative.unwrap_or(file))
    }
}

impl StreamRule {
    /// A match at the very end of a stream may be undone by what follows: `any\b` by "anything".
    fn find<'a>(&self, text: &'a str, is_whole: bool) -> Option<&'a str> {
        let mut matches = self.patterns.iter().filter_map(|pattern| pattern.find(text));
        matches.find(|found| is_whole || found.end() < text.len()).map(|found| found.as_str())
    }
}
