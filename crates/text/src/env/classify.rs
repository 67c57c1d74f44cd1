//! Tells secrets from settings, by a variable's name and by the look of its value.

use std::ops::Range;

/// A word of a name that ends in one of these, such as `PGPASSWORD`, names a secret.
const SECRET_ENDINGS: &str = "SECRET SECRETS PASSWORD PASSWD PASSPHRASE TOKEN APIKEY SECRETKEY \
    ACCESSKEY PRIVATEKEY MNEMONIC";
const SECRET_WORDS: &str = "KEY KEYS PASS PWD PW SALT PEPPER CREDENTIAL CREDENTIALS CREDS";
/// `BASIC_AUTH` is a secret, and `AUTH_PROVIDER` is none.
const SECRET_LAST_WORDS: &str = "AUTH AUTHORIZATION BEARER PAT PIN PRIVATE SIGNATURE HMAC";
/// After a secret's word, these words make the name a setting about the secret:
/// `TOKEN_EXPIRE_MINUTES`.
const SETTING_WORDS: &str = "AGE ALG ALGO ALGORITHM AUDIENCE COOKIE COST DAYS DIR DISABLED DRIVER \
    DURATION ENABLED ENDPOINT EXPIRATION EXPIRE EXPIRES EXPIRY FIELD FILE FORMAT HASHER HEADER \
    HOST HOURS ID ISSUER LENGTH LIFETIME LIMIT LOCATION MAX METHOD MIN MINUTES MODE NAME PATH \
    POLICY PORT PREFIX PROVIDER REGION REQUIRED RESET ROUNDS SCOPE SECONDS SIZE STORAGE STORE \
    STRATEGY TIMEOUT TTL TYPE URI URL VERSION";
/// Before `KEY`, these words mean that the value is no secret.
const OPEN_KEYS: &str = "ANON CACHE FOREIGN PARTITION PRIMARY PUBLIC PUBLISHABLE ROUTING SITE SORT";
/// Names that end in these have values that look random and are none the more secret.
const IDENTIFIERS: &str = "ARN BUCKET COMMIT DOMAIN HOST HOSTNAME ID IDS IMAGE MODEL NAME REGION \
    RELEASE REVISION SERVER SHA TAG VERSION";
/// Bundlers put these variables into the page.
const PUBLIC_PREFIXES: &str = "EXPO_PUBLIC_ GATSBY_ NEXT_PUBLIC_ NG_APP_ NUXT_PUBLIC_ PUBLIC_ \
    REACT_APP_ STORYBOOK_ VITE_ VUE_APP_";

/// How providers begin their secret keys. The longer of two comes first.
const KEY_PREFIXES: &str = "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sk-ant- sk-proj- sk- ghp_ \
    gho_ ghs_ ghu_ github_pat_ glpat- xoxb- xoxp- xapp- AKIA ASIA SG. hf_ npm_ pypi- shpat_ \
    sb_secret_ GOCSPX- base64:";
const MIN_KEY_BODY: usize = 12;

/// Default values from templates and container images. They protect nothing, and are common in
/// source code.
const WELL_KNOWN: &str = "0 admin change-me change_me changeit changeme changethis default dev \
    development disabled dummy empty enabled example false guest local localhost mariadb \
    minioadmin mongo mysql no none null off on pass password placeholder postgres postgresql redis \
    root secret test testing todo true undefined user yes";
const FILE_ENDINGS: &str = ".cer .crt .jks .json .key .p12 .p8 .pem .pfx .pub .txt";

/// The parts of a value, as it is written, that are secret.
pub(super) fn secret_parts(name: &str, value: &str) -> Vec<Range<usize>> {
    let words = words_of(name);
    let has_word = |list| words.iter().any(|word| listed(list, word));
    let is_public = each(PUBLIC_PREFIXES).any(|prefix| name.starts_with(prefix));
    let is_open = is_public || has_word("KEY") && has_word(OPEN_KEYS);
    let is_named = names_a_secret(&words) && (!is_open || has_word("SECRET PASSWORD PRIVATE"));
    let is_identifier = words.last().is_some_and(|word| listed(IDENTIFIERS, word));
    let trusts_looks = !is_open && !is_identifier && !is_path(value);

    let is_one_word = !value.contains(char::is_whitespace) && !value.contains("://");
    let is_whole = is_named && !is_setting(&words, value)
        || value.contains("PRIVATE KEY-----")
        || is_one_word && has_key_prefix(value);
    if is_whole {
        return std::iter::once(0..value.len()).collect();
    }
    let mut parts = url_passwords(value);
    parts.extend(named_parameters(value).filter(|_| !is_open));
    if trusts_looks {
        let tokens = random_tokens(value);
        if is_one_word && parts.is_empty() && !tokens.is_empty() && !value.starts_with(['{', '[']) {
            return std::iter::once(0..value.len()).collect();
        }
        let overlaps = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        let is_new = |token: &Range<usize>| !parts.iter().any(|part| overlaps(part, token));
        let more: Vec<_> = tokens.into_iter().filter(is_new).collect();
        parts.extend(more);
    }
    parts
}

/// Whether the value is a well-known default, or a blank that was never filled in.
pub(super) fn is_placeholder(name: &str, value: &str) -> bool {
    let lowercase = value.trim().to_ascii_lowercase();
    listed(WELL_KNOWN, &lowercase)
        || value.eq_ignore_ascii_case(name)
        || lowercase.chars().all(|letter| "x*.".contains(letter))
        || lowercase.starts_with('<') && lowercase.ends_with('>') && !looks_random(value)
        || lowercase.starts_with("your") && lowercase.ends_with("here")
}

/// The start that tells what kind of key it is, and nothing of the key.
pub(super) fn key_prefix(value: &str) -> &'static str {
    each(KEY_PREFIXES).find(|prefix| value.starts_with(prefix)).unwrap_or_default()
}

pub(super) fn is_secret_name(name: &str) -> bool {
    names_a_secret(&words_of(name))
}

pub(super) fn is_well_known(value: &str) -> bool {
    listed(WELL_KNOWN, &value.to_lowercase())
}

/// The words of a text that look like keys. A URL's host is none of them.
pub(super) fn random_tokens(text: &str) -> Vec<Range<usize>> {
    let hosts: Vec<Range<usize>> = urls(text).map(|url| host_of(text, url)).collect();
    let is_of_token = |letter: char| {
        letter.is_ascii_alphanumeric()
            || "+_-".contains(letter)
            || letter == '/' && hosts.is_empty()
    };
    let tokens = text.split(|letter| !is_of_token(letter));
    let keys = tokens.filter(|token| looks_random(token) || has_key_prefix(token));
    let ranges = keys.map(|token| range_in(text, token));
    let outside_hosts = ranges.filter(|range| !hosts.iter().any(|it| it.contains(&range.start)));
    // In `\nMIIEv`, the `n` belongs to the escape.
    let escaped = |range: &Range<usize>| usize::from(text[..range.start].ends_with('\\'));
    outside_hosts.map(|range| range.start + escaped(&range)..range.end).collect()
}

pub(super) fn url_passwords(text: &str) -> Vec<Range<usize>> {
    let password = |url: Range<usize>| {
        let login = text[url.start..host_of(text, url).start].strip_suffix('@')?;
        Some(range_in(text, login.split_once(':')?.1))
    };
    // Go's MySQL driver takes `user:password@tcp(host)`.
    let login = text.split_once("@tcp(").filter(|_| !text.contains("://"));
    let of_mysql = login.and_then(|(login, _)| Some(range_in(text, login.split_once(':')?.1)));
    urls(text).filter_map(password).chain(of_mysql).collect()
}

fn names_a_secret(words: &[String]) -> bool {
    let is_secret = |word: &String| {
        listed(SECRET_WORDS, word) || each(SECRET_ENDINGS).any(|ending| word.ends_with(ending))
    };
    match words.iter().rposition(is_secret) {
        Some(at) => !words[at + 1..].iter().any(|word| listed(SETTING_WORDS, word)),
        None => words.last().is_some_and(|word| listed(SECRET_LAST_WORDS, word)),
    }
}

/// A file's path or a small number, under a name that sounds like a secret's.
fn is_setting(words: &[String], value: &str) -> bool {
    let is_password = words.last().is_some_and(|word| word.contains("PASS") || word == "PIN");
    let is_count = value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    !is_password && (is_count || is_path(value))
}

pub(super) fn is_path(value: &str) -> bool {
    let is_rooted = value.starts_with('/') && !looks_random(value);
    let is_file = each(FILE_ENDINGS).any(|ending| value.ends_with(ending));
    (is_rooted || is_file || each("./ ../ ~/").any(|start| value.starts_with(start)))
        && !value.contains("://")
}

pub(super) fn has_key_prefix(value: &str) -> bool {
    let prefix = key_prefix(value);
    let body = &value[prefix.len()..];
    // `sk-learn-pipeline` and `ASIA_PACIFIC_REGION` are words.
    let has_long_run = runs(body).any(|run| run.len() >= MIN_KEY_BODY);
    !prefix.is_empty() && has_long_run
}

/// Words and versions change between letters, digits and case far less often than keys do.
fn looks_random(token: &str) -> bool {
    let changes = |run: &str, test: fn(&u8) -> bool| {
        run.as_bytes().windows(2).filter(|pair| test(&pair[0]) != test(&pair[1])).count()
    };
    let is_random = |run: &str| {
        let (digits, case) =
            (changes(run, u8::is_ascii_digit), changes(run, u8::is_ascii_uppercase));
        run.len() >= 12 && digits >= 3 || run.len() >= 20 && (digits + case) * 5 >= run.len() * 2
    };
    let is_hex = token.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    runs(token).any(is_random) || is_hex && token.len() >= 32
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
}

/// The range of each URL in the text, from after its `://`.
fn urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").map(|(at, mark)| {
        let start = at + mark.len();
        let rest = text[start..].split("://").next().unwrap_or_default();
        start..start + rest.find(char::is_whitespace).unwrap_or(rest.len())
    })
}

/// The range of a URL's host and port. People leave `/`, `#` and `@` in passwords unescaped.
fn host_of(text: &str, url: Range<usize>) -> Range<usize> {
    let rest = &text[url.clone()];
    let end_from = |from: usize| rest[from..].find(['/', '?']).map_or(rest.len(), |it| from + it);
    let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let starts_login = rest[..end_from(0)].split_once(':').is_some_and(|(_, it)| !is_port(it));
    let first_sign = rest.find('@').filter(|_| starts_login);
    let last_sign = first_sign.and_then(|first| {
        let query = rest[first..].find('?').map_or(rest.len(), |length| first + length);
        rest[..query].rfind('@')
    });
    let end = end_from(last_sign.unwrap_or_default());
    url.start + rest[..end].rfind('@').map_or(0, |at| at + 1)..url.start + end
}

/// The values of `password=…` and `"token": "…"` in a query, a connection string or JSON.
fn named_parameters(value: &str) -> impl Iterator<Item = Range<usize>> {
    value.match_indices(['=', ':']).filter_map(|(at, sign)| {
        let before = value[..at].trim_end_matches(['"', '\\']);
        if sign == ":" && before.len() == at {
            return None;
        }
        let name = before.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()?;
        let rest = value[at + 1..].trim_start_matches([' ', '\\']);
        let secret = match rest.strip_prefix(['"', '\'']) {
            Some(inside) => inside.split(&rest[..1]).next()?.trim_end_matches('\\'),
            None => rest.split([';', '&', ' ', ',', '}', '\n', '\r']).next()?,
        };
        (is_secret_name(name) || name == "sig").then(|| range_in(value, secret))
    })
}

/// The words of a name, in capitals. `apiKey` and `API_KEY` have the same words.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for letter in name.chars() {
        if after_lowercase && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = letter.is_ascii_lowercase();
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_uppercase() } else { ' ' });
    }
    each(&spaced).map(str::to_owned).collect()
}

/// Where `part`, which was cut from `text`, stands in it.
pub(super) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn each(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}

fn listed(list: &str, word: &str) -> bool {
    each(list).any(|listed| listed == word)
}
