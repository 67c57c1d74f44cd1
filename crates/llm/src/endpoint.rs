use std::fmt;

use porthole_protocol::WireProtocol;

use crate::providers::{KNOWN_PROVIDERS, KnownProvider};
use crate::{Tokens, address};

/// A provider's URL, and how to authenticate there.
#[derive(Clone)]
pub struct Endpoint {
    /// The `provider` of `provider/model`. A known provider's id brings its quirks.
    pub id: String,
    pub name: String,
    pub protocol: WireProtocol,
    pub base_url: String,
    pub key: Option<String>,
    /// These take the place of the key, where there is none.
    pub tokens: Option<Tokens>,
    /// These headers go with every request, and replace ours of the same name.
    pub headers: Vec<(String, String)>,
    /// Set only for ToothFairyAI.
    pub service: Option<Service>,
}

/// What a provider keeps on other hosts than its chat.
#[derive(Clone, Debug, PartialEq)]
pub struct Service {
    /// Every request names this id, if there is one.
    pub workspace: Option<String>,
    pub models_url: String,
    /// A URL that requires the API key, since the list of models is public.
    pub key_check_url: Option<String>,
}

/// Shorter values are placeholders, and hiding them would only garble a message.
const MIN_SECRET: usize = 4;

impl Endpoint {
    pub(crate) fn known(&self) -> Option<&'static KnownProvider> {
        KNOWN_PROVIDERS.iter().find(|known| known.id == self.id)
    }

    /// Whether the server is on this machine or its network, and so likely slow and with a small
    /// context window.
    pub fn is_local(&self) -> bool {
        self.known().is_some_and(|known| known.local)
            || address::base_url(self).is_ok_and(|url| address::is_nearby(&url))
    }

    pub fn workspace(&self) -> Option<&str> {
        self.service.as_ref()?.workspace.as_deref()
    }

    /// A key that was pasted or read from a file often has a line ending on it.
    pub(crate) fn clean_key(&self) -> Option<&str> {
        self.key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }

    /// Servers quote the key in their errors, and those reach logs and the screen.
    pub(crate) fn hide_secrets(&self, text: &str) -> String {
        let header_values =
            self.headers.iter().filter_map(|(_, value)| value.split_whitespace().last());
        let tokens = self.tokens.as_ref().map(Tokens::issued).unwrap_or_default();
        let tokens = tokens.iter().map(String::as_str);
        let secrets = self.clean_key().into_iter().chain(header_values).chain(tokens);
        secrets
            .filter(|secret| secret.len() >= MIN_SECRET)
            .fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("id", &self.id)
            .field("protocol", &self.protocol)
            .field("has_key", &self.key.is_some())
            .finish_non_exhaustive()
    }
}
