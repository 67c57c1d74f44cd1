//! Decides what answers each request of a flow's replay. Only a plain read reaches a server.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use porthole_protocol::Millis;
use regex::Regex;
use url::{Position, Url};

use super::tape::{Exchange, address_on};
use super::{Flow, blur};
use crate::address;

/// What a replay takes from the app's servers. All else comes from the recording.
#[derive(Clone, Debug, PartialEq)]
pub enum Live {
    Nothing,
    /// Markup, scripts and styles, and the files with these names that the page fetches as data.
    Code(Vec<String>),
    CodeAndData,
}

pub(crate) struct Asked<'a> {
    pub method: &'a str,
    pub url: &'a str,
    /// Chromium's resource type, such as `Script`.
    pub kind: &'a str,
    pub body: &'a str,
    pub is_main_frame: bool,
}

pub(crate) enum Answer {
    Recorded(Arc<Exchange>),
    Server,
    Refusal,
}

pub(crate) struct Seal {
    flow: Flow,
    origin: String,
    live: Live,
    /// How many steps have begun.
    pub(super) step: AtomicUsize,
    /// The flow's document has arrived. Where a step leads from there is another flow.
    pub(super) is_open: AtomicBool,
    /// The recording lacks code that the page asked for, so the page is not as it was.
    pub(super) lacks_code: AtomicBool,
    pub(super) writes: Mutex<Vec<(String, String)>>,
    used: Mutex<HashSet<usize>>,
}

/// Some apps change data on a GET, and nearly all of those say so in the address.
pub(super) fn may_write(url: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let verbs = "(log|sign)[_-]?(out|off)|delete|destroy|remove|clear|purge|reset|revoke|\
            cancel|confirm|verify|approve|reject|accept|(de)?activate|enable|disable|toggle|\
            (un)?(subscribe|follow|like|archive|publish)|vote|mark|send|save|update|callback|\
            token|csrf|xsrf|nonce|_?wpnonce|_method";
        Regex::new(&format!("(^|[^a-zA-Z])(?i:{verbs})([^a-z]|$)")).expect("valid")
    });
    Url::parse(url)
        .ok()
        .is_none_or(|url| WORDS.is_match(&url[Position::BeforePath..Position::AfterQuery]))
}

/// A source file may well be named `delete-button.tsx`.
fn names_file(url: &str) -> bool {
    static ENDING: LazyLock<Regex> = LazyLock::new(|| {
        let endings = "[cm]?[jt]sx?|vue|svelte|astro|mdx?|s?css|less|svg|png|jpe?g|webp|avif|ico|woff2?|[ot]tf";
        Regex::new(&format!(r"(?i)\.({endings})$")).expect("valid")
    });
    Url::parse(url).is_ok_and(|url| ENDING.is_match(url.path()))
}

impl Live {
    pub(super) fn names(&self, address: &str) -> bool {
        let name = address.split('?').next().and_then(|path| path.rsplit('/').next());
        matches!(self, Self::Code(files) if files.iter().any(|file| Some(file.as_str()) == name))
    }
}

impl Asked<'_> {
    pub fn is_read(&self) -> bool {
        self.method == "GET" && (names_file(self.url) || !may_write(self.url))
    }
}

impl Seal {
    pub(super) fn new(flow: Flow, origin: String, live: Live) -> Self {
        Self {
            flow,
            origin,
            live,
            step: AtomicUsize::new(0),
            is_open: AtomicBool::new(false),
            lacks_code: AtomicBool::new(false),
            writes: Mutex::default(),
            used: Mutex::default(),
        }
    }

    /// When the present step was taken in the recording.
    pub(super) fn recorded_time(&self) -> Millis {
        let taken = self.flow.steps.iter().take(self.step.load(Ordering::Relaxed));
        taken.map(|(at, _)| *at).max().unwrap_or(self.flow.began)
    }

    pub fn answer(&self, asked: &Asked<'_>) -> Answer {
        let address = address_on(&self.origin, asked.url);
        let is_local = address::is_local(asked.url);
        let is_read = asked.is_read();
        // A dev server's own paths start with an underscore.
        if asked.method != "GET" && is_local && !address.starts_with("/_") {
            let request = format!("{} {}", asked.method, blur(&address));
            self.writes.lock().push((request, asked.body.to_owned()));
        }
        let is_document = asked.kind == "Document";
        if is_document && (!asked.is_main_frame || self.is_open.load(Ordering::Relaxed)) {
            return Answer::Refusal;
        }
        let recorded = self.recorded(asked, &address);
        let is_code = is_document
            || matches!(asked.kind, "Script" | "Stylesheet")
            || recorded.as_ref().is_some_and(|it| it.is_code);
        let is_wanted_live = match &self.live {
            Live::Nothing => false,
            Live::Code(_) => is_code || self.live.names(&address),
            Live::CodeAndData => true,
        };
        if is_read && is_local && is_wanted_live {
            return Answer::Server;
        }
        if let Some(recorded) = recorded.filter(|it| !it.lacks_code()) {
            return Answer::Recorded(recorded);
        }
        if is_code && is_local {
            self.lacks_code.store(self.live == Live::Nothing, Ordering::Relaxed);
            return Answer::Refusal;
        }
        let is_asset = matches!(asked.kind, "Script" | "Stylesheet" | "Image" | "Font");
        let is_stream = matches!(asked.kind, "EventSource" | "Media" | "Ping");
        if is_read && (is_asset || is_local && !is_stream) {
            Answer::Server
        } else {
            Answer::Refusal
        }
    }

    /// The response from the same step, in its order, or else the nearest one.
    fn recorded(&self, asked: &Asked<'_>, address: &str) -> Option<Arc<Exchange>> {
        let all = self.flow.tape.exchanges.iter().enumerate();
        let mut alike: Vec<_> = all.filter(|(_, it)| it.is_like(asked.method, address)).collect();
        let is_exact = |it: &Exchange| it.address == address && it.sent == asked.body;
        if alike.iter().any(|(_, it)| is_exact(it)) {
            alike.retain(|(_, it)| is_exact(it));
        }
        let step = self.step.load(Ordering::Relaxed);
        let step_of = |it: &Exchange| self.flow.step_at(it.at);
        let mut used = self.used.lock();
        let next = alike.iter().find(|(index, it)| step_of(it) == step && !used.contains(index));
        let last = || alike.iter().rfind(|(_, it)| step_of(it) <= step);
        let (index, exchange) = next.or_else(last).or(alike.first())?;
        used.insert(*index);
        Some(Arc::clone(exchange))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_names_an_action_may_write() {
        let may = |path: &str| may_write(&format!("http://localhost:3000{path}"));
        for path in ["/auth/logout", "/items/3/delete", "/?action=removeTask", "/a?csrf_token=1"] {
            assert!(may(path), "{path}");
        }
        for path in ["/market", "/updates", "/user/ann?page=2", "/followers", "/#/delete"] {
            assert!(!may(path), "{path}");
        }
    }
}
