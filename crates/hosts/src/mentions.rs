//! Reads hosts out of settings: `.env`, YAML, TOML, INI and JSON files, line by line.

use std::sync::LazyLock;

use porthole_protocol::Endpoint;
use regex::Regex;
use serde::{Deserialize, Serialize};

const USUAL_PORTS: [(&str, &[u16]); 9] = [
    ("http ws", &[80, 443]),
    ("https wss", &[443]),
    ("postgres postgresql pgsql postgis psql pg", &[5432]),
    ("mysql mysql2 mariadb trilogy", &[3306]),
    ("redis rediss valkey", &[6379]),
    ("mongodb mongo", &[27017]),
    ("amqp amqps rabbitmq", &[5672, 5671]),
    ("smtp smtps", &[25, 465, 587]),
    ("sqlserver mssql", &[1433]),
];

/// Settings whose values are for people to read, or name the origins that a server lets in.
const NON_DESTINATION_KEYS: [&str; 6] =
    ["$schema", "cors", "origin", "allowed_hosts", "homepage", "image"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([A-Za-z][\w+.-]*)://(?:[^/\s"']*@)?(\[[0-9A-Fa-f:]+\]|[\w.-]+)(?::([0-9]+))?(.?)"#)
});
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^[\s{-]*(?:export\s+)?["']?([\w.$-]+)["']?\s*[=:]\s*["']?([^"'\s,#]*)"#)
});
static HOST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\w.-]+)(?::([0-9]+))?$"));
/// A port that a Compose file publishes, as in `- "127.0.0.1:5432:5432"`.
static PUBLISHED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^\s*(?:-|ports:\s*\[)\s*["']?(?:[0-9.]+:)?(?:\$\{\w+:?-)?([0-9]+)\}?:[0-9]+"#)
});
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)"));

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mention {
    /// A leading dot means any host below that domain.
    pub host: String,
    /// `None` matches any port.
    pub port: Option<u16>,
}

impl Mention {
    /// Localhost counts only together with a port.
    fn new(host: &str, port: Option<u16>) -> Option<Self> {
        let endpoint = Endpoint::new(host, 0);
        (port.is_some() || !endpoint.is_localhost()).then_some(Self { host: endpoint.host, port })
    }

    pub fn covers(&self, endpoint: &Endpoint) -> bool {
        let is_below = self.host.starts_with('.') && endpoint.host.ends_with(&self.host);
        (is_below || self.host == endpoint.host) && self.port.is_none_or(|it| it == endpoint.port)
    }
}

struct Setting {
    /// The name in lower case.
    name: String,
    value: String,
}

pub(crate) fn in_settings(text: &str) -> Vec<Mention> {
    let written: Vec<Setting> = lines(text).filter_map(setting).collect();
    let lines: Vec<String> = lines(text).map(|line| expand(line, &written)).collect();
    let settings: Vec<Setting> = lines.iter().filter_map(|line| setting(line)).collect();
    let mut mentions = Vec::new();
    for line in &lines {
        let name = setting(line).map(|setting| setting.name).unwrap_or_default();
        if NON_DESTINATION_KEYS.iter().any(|word| name.contains(word)) {
            continue;
        }
        mentions.extend(in_urls(line));
        let published = PUBLISHED.captures(line).and_then(|found| found[1].parse().ok());
        mentions.extend(published.and_then(|port| Mention::new("localhost", Some(port))));
    }
    mentions.extend(settings.iter().flat_map(|setting| in_setting(setting, &settings)));
    mentions
}

/// The lines of `text`, without comments.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let is_comment =
            ["#", ";", "//", "/*", "*", "<!--"].iter().any(|it| line.trim().starts_with(it));
        let code = [" #", "\t#", " // "]
            .iter()
            .fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
        (!is_comment).then_some(code)
    })
}

pub(crate) fn in_urls(line: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    // What follows the host shows whether a variable that is not known stands for a part of it.
    for url in URL.captures_iter(line).filter(|url| !["$", "{", "<"].contains(&&url[4])) {
        let (scheme, host) = (url[1].to_ascii_lowercase(), &url[2]);
        if scheme.ends_with("+srv") {
            // An SRV record's servers are named at run time, and have to lie in the same domain.
            let domain = host.find('.').map(|dot| &host[dot..]).filter(|it| it[1..].contains('.'));
            mentions.extend(domain.and_then(|domain| Mention::new(domain, None)));
        } else if let Some(port) = url.get(3) {
            mentions.extend(port.as_str().parse().ok().and_then(|it| Mention::new(host, Some(it))));
        } else if !["file", "sqlite", "sqlite3", "unix"].iter().any(|it| scheme.starts_with(it)) {
            mentions.extend(on_ports(host, usual_ports(&scheme)));
        }
    }
    mentions
}

/// Reads a setting such as `DB_HOST=localhost`, whose port is in `DB_PORT` or follows from the kind
/// of database.
fn in_setting(setting: &Setting, all: &[Setting]) -> Vec<Mention> {
    let Setting { name, value } = setting;
    let values_of = |names: &[String]| -> Vec<&str> {
        all.iter().filter(|it| names.contains(&it.name)).map(|it| it.value.as_str()).collect()
    };
    // Rails reaches a database with no host through its socket, which counts as its usual port.
    if name == "adapter" && values_of(&["host".into(), "url".into()]).is_empty() {
        return on_ports("localhost", usual_ports(value));
    }
    let endings = ["hostname", "host", "server", "address", "addr", "endpoint"];
    let prefix = endings.iter().find_map(|ending| name.strip_suffix(ending));
    let (Some(prefix), Some(found)) = (prefix, HOST.captures(value)) else {
        return Vec::new();
    };
    let named = |endings: &[&str]| {
        values_of(&endings.iter().map(|ending| format!("{prefix}{ending}")).collect::<Vec<_>>())
    };
    let written = found.get(2).map_or_else(|| named(&["port"]), |port| vec![port.as_str()]);
    let mut ports: Vec<u16> = written.iter().filter_map(|port| port.parse().ok()).collect();
    if ports.is_empty() {
        let kinds =
            named(&["connection", "engine", "adapter", "driver", "dialect", "client", "type"]);
        ports.extend(kinds.into_iter().chain([prefix]).flat_map(usual_ports));
    }
    let is_a_name = found[1].contains(|letter: char| letter == '.' || letter.is_alphabetic());
    if is_a_name { on_ports(&found[1], ports) } else { Vec::new() }
}

fn on_ports(host: &str, ports: Vec<u16>) -> Vec<Mention> {
    let ports = if ports.is_empty() { vec![None] } else { ports.into_iter().map(Some).collect() };
    ports.into_iter().filter_map(|port| Mention::new(host, port)).collect()
}

/// The default ports for a scheme, a driver or a prefix, such as `postgresql+psycopg` or `redis_`.
fn usual_ports(kind: &str) -> Vec<u16> {
    let words: Vec<&str> = kind.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
    let is_meant = |names: &str| names.split(' ').any(|name| words.contains(&name));
    let known = USUAL_PORTS.iter().find(|(names, _)| is_meant(names));
    known.map(|(_, ports)| ports.to_vec()).unwrap_or_default()
}

fn setting(line: &str) -> Option<Setting> {
    let found = SETTING.captures(line)?;
    Some(Setting { name: found[1].to_ascii_lowercase(), value: found[2].to_owned() })
}

/// Fills in the variables that the same file sets, or that have a default.
fn expand(line: &str, settings: &[Setting]) -> String {
    let filled = VARIABLE.replace_all(line, |found: &regex::Captures<'_>| {
        let name = found.get(1).or(found.get(3)).map_or("", |name| name.as_str());
        let is_it = |it: &&Setting| it.name.eq_ignore_ascii_case(name) && !it.value.contains('$');
        let value = settings.iter().rfind(is_it).map(|setting| setting.value.as_str());
        value.or(found.get(2).map(|default| default.as_str())).unwrap_or(&found[0]).to_owned()
    });
    filled.into_owned()
}
