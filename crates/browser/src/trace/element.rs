//! The element that a trace asks about, and what the page noted of the writes to it.

use std::sync::LazyLock;

use porthole_cdp::domains::page::AddScriptToEvaluateOnNewDocumentParams;
use porthole_cdp::{Element, Session};
use porthole_protocol::{ProofStep, StackFrame};
use regex::Regex;
use serde::Deserialize;

use super::debugger::function_in;
use super::shown::Shown;
use crate::Result;
use crate::page::Page;
use crate::proof::only_target;

const DESCRIBE: &str = "function () { return globalThis[Symbol.for('porthole.describe')](this) }";

static STACK_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s+at (?:async )?(?:(.*?) \()?(\w[\w-]*:\S+):(\d+):(\d+)\)?$")
        .expect("a valid pattern")
});

pub(super) struct Subject {
    pub element: Element,
    pub history: History,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct History {
    pub text: String,
    /// The text of the element's row, or of its parent.
    surroundings: String,
    /// By the machine's clock, in milliseconds. It is 0 where no change was seen.
    pub changed_at: f64,
    /// The stack of the last write, as V8 prints it.
    stack: String,
    /// A framework writes to the element, long after the project's code has run.
    pub is_rendered: bool,
}

/// Makes each document of a tab note the writes to its elements.
pub(super) async fn watch_writes(session: &Session) -> Result<()> {
    let source = format!("({})()", function_in(include_str!("writes.js")));
    let watch = AddScriptToEvaluateOnNewDocumentParams {
        run_immediately: Some(true),
        ..AddScriptToEvaluateOnNewDocumentParams::new(source)
    };
    Ok(session.execute(watch).await?)
}

impl Subject {
    pub async fn find(page: &Page, step: &ProofStep) -> Option<Self> {
        let element = only_target(page, &step.target()?).await?;
        let described = async { element.in_main_world().await?.call(DESCRIBE, &[]).await };
        let history = match described.await {
            Ok(history) => history,
            // A frame with a process of its own was not watched.
            Err(_) => {
                let text = element.call("function () { return this.textContent }", &[]).await;
                History { text: text.ok()?, ..History::default() }
            }
        };
        Some(Self { element, history })
    }

    pub fn shown(&self, step: &ProofStep) -> Shown {
        let expected = step.text.as_ref().or(step.contains.as_ref()).or(step.value.as_ref());
        let History { text, surroundings, .. } = &self.history;
        Shown::new(text, expected.map_or("", String::as_str), surroundings)
    }
}

impl History {
    /// The calls that led to the last write, the innermost first.
    pub fn calls(&self) -> Vec<StackFrame> {
        let call = |found: regex::Captures<'_>| {
            Some(StackFrame {
                function: found.get(1).map_or("", |it| it.as_str()).to_owned(),
                url: found[2].to_owned(),
                line: found[3].parse().ok()?,
                column: found[4].parse().ok()?,
            })
        };
        STACK_LINE.captures_iter(&self.stack).filter_map(call).collect()
    }
}
