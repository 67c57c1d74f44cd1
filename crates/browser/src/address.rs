//! URLs: what people type, what the rules need for one, and why one did not load.

use porthole_protocol::{Access, Endpoint, is_loopback_host};
use porthole_text::clip;
use url::{Host, Url};

use crate::{BrowserError, Result};

pub(crate) const BLANK: &str = "about:blank";

/// Completes what was typed in an address bar, such as `localhost:5173/cart` or `example.com`.
pub(crate) fn complete(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let not_an_address = || {
        let typed = clip(typed, 100);
        BrowserError::invalid(format!(
            "{typed:?} is not a web address. Give one such as http://localhost:5173/."
        ))
    };
    if typed.starts_with('/') {
        return Err(not_an_address());
    }
    let url = match Url::parse(typed) {
        Ok(url) if !begins_with_port(&url) => url,
        _ => with_scheme(typed).ok_or_else(not_an_address)?,
    };
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        _ if url.as_str() == BLANK => Ok(url),
        scheme => Err(BrowserError::invalid(format!(
            "The browser does not open {scheme}: addresses. Give an http, https or file address."
        ))),
    }
}

/// `localhost:5173` parses as a URL whose scheme is `localhost`.
fn begins_with_port(url: &Url) -> bool {
    let first = url.path().split('/').next().unwrap_or_default();
    url.cannot_be_a_base() && first.parse::<u16>().is_ok()
}

fn with_scheme(typed: &str) -> Option<Url> {
    let plain = Url::parse(&format!("http://{typed}")).ok()?;
    let is_public = match plain.host()? {
        Host::Domain(name) => {
            let is_private = name.ends_with(".local") || name.ends_with(".test");
            name.contains('.') && !is_private && !Endpoint::new(name, 0).is_localhost()
        }
        Host::Ipv4(_) | Host::Ipv6(_) => false,
    };
    if is_public && plain.port().is_none_or(|port| port == 443) {
        return Url::parse(&format!("https://{typed}")).ok();
    }
    Some(plain)
}

pub(crate) fn origin(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) if url.origin().is_tuple() => url.origin().ascii_serialization(),
        Ok(url) => format!("{}://", url.scheme()),
        Err(_) => url.to_owned(),
    }
}

pub(crate) fn is_local(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| url.host_str().is_some_and(is_loopback_host))
}

/// What the agent needs in order to go to a URL, or to read the page there.
pub(crate) fn accesses(url: &str) -> Result<Vec<Access>> {
    let origin = Access::Origin { origin: origin(url) };
    let Ok(url) = Url::parse(url) else { return Ok(Vec::new()) };
    match url.scheme() {
        "http" | "https" | "blob" => Ok(vec![origin]),
        // Their content comes from the page that made them, which was checked.
        "about" | "data" => Ok(Vec::new()),
        "file" => {
            let path = url.to_file_path().unwrap_or_else(|()| url.path().into());
            let path = path.canonicalize().unwrap_or(path);
            Ok(vec![origin, Access::Read { key: "read", path }])
        }
        scheme => Err(BrowserError::Forbidden(format!(
            "The browser's own {scheme}: pages are closed to the agent. Open a web address."
        ))),
    }
}

/// Turns one of Chromium's network errors into its cause and the next step.
pub(crate) fn explain_failure(url: &str, failure: &str) -> String {
    let code = failure.trim_start_matches("net::");
    let advice = match code {
        "ERR_CONNECTION_REFUSED" => {
            "Nothing is listening on that port. Start the server, or check the port"
        }
        "ERR_CONNECTION_FAILED" => {
            "Nothing answers there. Start the server, or check the host and the port"
        }
        "ERR_NAME_NOT_RESOLVED" => "That host name is unknown. Check its spelling and the network",
        "ERR_INTERNET_DISCONNECTED" => "The browser is offline. Go online, then reload",
        "ERR_UNSAFE_PORT" => "Browsers refuse that port. Serve on another",
        "ERR_FILE_NOT_FOUND" => "There is no such file. Check the path",
        "ERR_TOO_MANY_REDIRECTS" => "It redirects in a circle. Check the server's redirects",
        "ERR_SSL_PROTOCOL_ERROR" => "The server does not speak HTTPS there. Try http://",
        "ERR_HTTP_RESPONSE_CODE_FAILURE" => {
            "The server answered with an error and no page. Check the path and the server's log"
        }
        _ if code.starts_with("ERR_CERT") => {
            "Its certificate is not trusted. Open a local server as localhost, where any is \
             accepted, or install a certificate that the system trusts"
        }
        _ => "Check that the server is running, then reload",
    };
    format!("{} did not load ({code}). {advice}.", clip(url, 300))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_what_people_type() {
        let cases = [
            (" localhost:5173/cart ", "http://localhost:5173/cart"),
            ("127.0.0.1:8080", "http://127.0.0.1:8080/"),
            ("[::1]:3000", "http://[::1]:3000/"),
            ("shop.test", "http://shop.test/"),
            ("Example.com/a?b=1", "https://example.com/a?b=1"),
            ("example.com:8080", "http://example.com:8080/"),
            ("HTTP://example.com", "http://example.com/"),
            (BLANK, BLANK),
        ];
        for (typed, url) in cases {
            assert_eq!(complete(typed).unwrap().as_str(), url);
        }
        for typed in ["", "two words", "/cart", "javascript:alert(1)", "chrome://settings"] {
            assert!(complete(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn an_origin_has_no_user_path_or_default_port() {
        assert_eq!(origin("https://localhost@Example.com:443/a"), "https://example.com");
        assert_eq!(origin("blob:http://localhost:1234/id"), "http://localhost:1234");
    }
}
