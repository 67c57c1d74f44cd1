//! A flow's requests, with their responses.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, OnceLock};

use porthole_protocol::Millis;
use regex::bytes::Regex;

use super::{Live, blur};
use crate::address;

/// An app's shell has no more text than a title and a line for browsers with no scripts.
const MAX_SHELL_LETTERS: usize = 30;

/// It is set when Chromium hands it over. Flows share the body of a file that has not changed.
pub(super) type Body = Arc<OnceLock<Vec<u8>>>;

#[derive(Clone, Default)]
pub(super) struct Tape {
    pub exchanges: Vec<Arc<Exchange>>,
}

pub(crate) struct Exchange {
    pub(super) at: Millis,
    pub(super) method: String,
    /// The page's own origin is left out, since a card's server may have another.
    pub(super) address: String,
    pub(super) sent: String,
    /// The app's markup, a script or a style sheet, as against its data.
    pub(super) is_code: bool,
    pub status: u16,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Body,
}

pub(super) fn address_on(origin: &str, url: &str) -> String {
    let own = url.strip_prefix(origin).filter(|rest| rest.starts_with('/'));
    own.unwrap_or(url).to_owned()
}

impl Exchange {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn is_markup(&self) -> bool {
        let kind = self.header("content-type").unwrap_or_default();
        kind.contains("html") || kind.contains("x-component")
    }

    pub(super) fn is_local(&self) -> bool {
        self.address.starts_with('/') || address::is_local(&self.address)
    }

    pub(super) fn lacks_code(&self) -> bool {
        self.is_code && (200..300).contains(&self.status) && self.body.get().is_none()
    }

    /// Whether it is the same request, but for ids and times that are new in each run.
    pub(super) fn is_like(&self, method: &str, address: &str) -> bool {
        let is_alike = || !self.is_code && blur(&self.address) == blur(address);
        self.method == method && (self.address == address || is_alike())
    }
}

impl Tape {
    pub fn cut_at(&mut self, time: Millis) {
        self.exchanges.retain(|exchange| exchange.at < time);
    }

    fn local_code(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().map(Arc::as_ref).filter(|it| it.is_code && it.is_local())
    }

    pub fn last_code_time(&self) -> Millis {
        self.local_code().map(|exchange| exchange.at).max().unwrap_or_default()
    }

    pub fn has_all_code(&self) -> bool {
        !self.local_code().any(Exchange::lacks_code)
    }

    /// A server's root may be any folder of the project, so only the path's end is looked for.
    pub fn mentions(&self, file: &str) -> bool {
        let start = file.rmatch_indices('/').nth(1).map_or(0, |(index, _)| index + 1);
        let end = &file[start..];
        let Ok(name) = Regex::new(&regex::escape(end)) else { return false };
        self.local_code().any(|it| {
            let names_it = || it.body.get().is_some_and(|body| name.is_match(body));
            it.address.contains(end) || !it.is_markup() && names_it()
        })
    }

    pub fn has_rendered_text(&self) -> bool {
        static NO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
            let blocks =
                ["head", "script", "style", "noscript"].map(|it| format!(r"<{it}\b.*?</{it}>"));
            Regex::new(&format!("(?is-u){}|<!--.*?-->|<[^>]*>", blocks.join("|"))).expect("valid")
        });
        let mut markup =
            self.local_code().filter(|it| it.is_markup()).filter_map(|it| it.body.get());
        markup.any(|body| {
            let text = NO_TEXT.replace_all(body, &b""[..]);
            text.iter().filter(|byte| !byte.is_ascii_whitespace()).count() > MAX_SHELL_LETTERS
        })
    }

    pub fn has_same_code(&self, other: &Self, is_meant: impl Fn(&Exchange) -> bool) -> bool {
        let [own, others] = [self, other].map(|tape| {
            let meant = tape.local_code().filter(|it| is_meant(it));
            meant.map(|it| (&it.address, it.status, it.body.get())).collect::<HashSet<_>>()
        });
        own == others
    }

    /// This tape's data, with the code that a replay was served and the data that only it asked for.
    pub fn with_code_of(&self, replayed: &Self, live: &Live) -> Self {
        let is_kept =
            |it: &&Arc<Exchange>| !(it.is_local() && (it.is_code || live.names(&it.address)));
        let mut exchanges: Vec<_> = self.exchanges.iter().filter(is_kept).cloned().collect();
        let is_new = |new: &&Arc<Exchange>| {
            !exchanges.iter().any(|old| old.is_like(&new.method, &new.address))
        };
        let new: Vec<_> = replayed.exchanges.iter().filter(is_new).cloned().collect();
        exchanges.extend(new);
        Self { exchanges }
    }
}
