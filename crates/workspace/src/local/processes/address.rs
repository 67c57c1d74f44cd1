//! Finds the address that a server announces.

use std::sync::LazyLock;

use regex::Regex;

/// Enough for an address that is split between two reads.
const CARRIED_BYTES: usize = 512;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"https?://(?:\[[0-9:]+\]|[A-Za-z0-9.-]+)(?::[0-9]+)?(?:[/?][!#-&*-;=?-Z_a-z~]*)?"#)
        .expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct AddressFinder {
    carried: String,
    is_settled: bool,
}

impl AddressFinder {
    /// Gives the first loopback URL in all that was fed. One that was cut short by the end of a
    /// read is given again when it is whole.
    pub(super) fn feed(&mut self, more: &str) -> Option<String> {
        if self.is_settled {
            return None;
        }
        let text = std::mem::take(&mut self.carried) + more;
        let carry_from = text.floor_char_boundary(text.len().saturating_sub(CARRIED_BYTES));
        text[carry_from..].clone_into(&mut self.carried);
        if !text.contains("://") {
            return None;
        }
        ADDRESS.find_iter(&text).find_map(|found| {
            let url = loopback_url(found.as_str())?;
            self.is_settled = !matches!(&text[found.end()..], "" | ":");
            Some(url)
        })
    }
}

/// A server that listens on every interface is reached at `localhost`.
fn loopback_url(text: &str) -> Option<String> {
    let mut url = url::Url::parse(text.trim_end_matches(['.', ',', ';', ':', '!'])).ok()?;
    let is_loopback = porthole_protocol::is_loopback_host(url.host_str()?);
    let is_every_interface = matches!(url.host_str()?, "0.0.0.0" | "[::]");
    if is_every_interface {
        url.set_host(Some("localhost")).ok()?;
    }
    is_loopback.then(|| url.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_servers_print() {
        for (printed, url) in [
            ("  ➜  Local:   http://localhost:5173/\n", Some("http://localhost:5173/")),
            ("Serving HTTP on :: port 80 (http://[::]:8000/) ...", Some("http://localhost:8000/")),
            ("Listening on http://0.0.0.0:3000.", Some("http://localhost:3000/")),
            ("See https://a.dev, then 'http://127.0.0.1:9/?k=1'", Some("http://127.0.0.1:9/?k=1")),
            ("https://shop.localhost:8443/app\n", Some("https://shop.localhost:8443/app")),
            ("http://192.168.1.4:5173/ http://localhost.example.com/\n", None),
            ("http://localhost:99999/\n", None),
        ] {
            assert_eq!(AddressFinder::default().feed(printed).as_deref(), url, "{printed}");
        }
    }

    #[test]
    fn completes_a_split_address_and_then_keeps_it() {
        let mut finder = AddressFinder::default();
        finder.feed("at http://localhost:51");
        assert_eq!(finder.feed("73/\n").as_deref(), Some("http://localhost:5173/"));
        assert_eq!(finder.feed("and http://localhost:9/\n"), None);
    }
}
