//! Secrets outside `.env` files: in the settings of package managers, and in the environment.

use std::ops::Range;

use super::Secret;
use super::classify::{
    has_key_prefix, is_path, is_placeholder, is_secret_name, range_in, url_passwords,
};
use super::redact::{Redacted, placeholder_for};

/// Redacts a file such as `.npmrc`, `.netrc`, `pip.conf` or Maven's `settings.xml`, called `name`.
pub fn redact_credentials(name: &str, text: &str) -> Redacted {
    let mut redacted = Redacted { text: text.to_owned(), ..Redacted::default() };
    let mut section = "";
    for line in text.lines() {
        if line.trim_start().starts_with('[') {
            section = line.trim();
        }
        // Git's `user.signingKey` names a key and holds none. A stand-in there would break signing.
        if section.eq_ignore_ascii_case("[user]") {
            continue;
        }
        let urls = url_passwords(line).into_iter().map(|range| &line[range]);
        for value in urls.chain(keys(line)).chain(named_values(line)) {
            if !is_placeholder(name, value) && !value.starts_with('$') {
                redacted.text.replace_range(range_in(text, value), &placeholder_for(value));
                redacted.secrets.push(Secret::new(name, value));
            }
        }
    }
    redacted
}

/// The secrets in a variable of the environment. A random look does not count, as paths have it too.
pub fn variable_secrets(name: &str, value: &str) -> Vec<Secret> {
    let is_setting = name.starts_with("GIT_CONFIG_KEY_")
        || name.ends_with("PWD") && value.starts_with('/')
        || is_path(value)
        || value.len() < 4;
    let parts: Vec<Range<usize>> = if is_secret_name(name) && !is_setting || has_key_prefix(value) {
        std::iter::once(0..value.len()).collect()
    } else {
        url_passwords(value)
    };
    let lines = parts.into_iter().flat_map(|part| value[part].lines());
    let secrets = lines.filter(|line| !is_placeholder(name, line) && !line.starts_with("-----"));
    secrets.map(|line| Secret::new(name, line)).collect()
}

fn keys(line: &str) -> impl Iterator<Item = &str> {
    let words =
        line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
    words.filter(|word| has_key_prefix(word))
}

/// What follows a secret's name in `a=b`, `a: b`, `"a": "b"`, `<a>b</a>` or `password b`.
fn named_values(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices(['=', ':', '>', ' ']).filter_map(|(at, sign)| {
        let before = line[..at].trim_end_matches([' ', '"']);
        let name = before.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()?;
        let rest = line[at + 1..].trim_start();
        let value = match rest.strip_prefix(['"', '\'']) {
            Some(inside) => inside.split(&rest[..1]).next()?,
            None => rest.split([' ', '<']).next()?,
        };
        let is_named = match sign {
            " " => name == "password" && !rest.starts_with(['=', ':']),
            // Bundler keeps a login under its host's name.
            _ => is_secret_name(name) || name.starts_with("BUNDLE_") && is_login(name, value),
        };
        (is_named && !is_path(value) && !value.starts_with(['{', '['])).then_some(value)
    })
}

fn is_login(name: &str, value: &str) -> bool {
    name.contains("__") && value.contains(':') && !value.contains("://")
}
