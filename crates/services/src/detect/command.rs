//! What a command line says of the server that it starts.

use std::sync::LazyLock;

use regex::Regex;

use crate::app::Reload::{self, Hot, Never, NotNeeded, Watcher};
use crate::app::Role::{self, Backend, Frontend};

pub(super) struct KnownServer {
    pattern: &'static str,
    pub port: u16,
    pub role: Role,
    pub reload: Reload,
    /// The flag that sets the port, for a server that ignores `$PORT`.
    pub port_flag: Option<&'static str>,
}

const FLAG: Option<&str> = Some(" --port ");

const fn server(
    pattern: &'static str,
    port: u16,
    role: Role,
    reload: Reload,
    port_flag: Option<&'static str>,
) -> KnownServer {
    KnownServer { pattern, port, role, reload, port_flag }
}

const SERVERS: &[KnownServer] = &[
    server(r"(vite|vitepress|vp)( dev| serve)?( -|\s*$|\s*[;&|\x22'])", 5173, Frontend, Hot, FLAG),
    server(r"(react-router dev|remix vite:dev)", 5173, Frontend, Hot, FLAG),
    server(r"next( dev| -|\s*$)", 3000, Frontend, Hot, None),
    server(r"(nuxt|nuxi)( dev| -|\s*$)", 3000, Frontend, Hot, None),
    server(r"(react-scripts|craco|react-app-rewired) start", 3000, Frontend, Hot, None),
    server(r"(docusaurus start|rsbuild dev|vinxi dev)", 3000, Frontend, Hot, FLAG),
    server(r"astro dev", 4321, Frontend, Hot, FLAG),
    server(r"(ng serve|ember serve)", 4200, Frontend, Hot, FLAG),
    server(r"(webpack serve|webpack-dev-server)", 8080, Frontend, Hot, FLAG),
    server(r"vue-cli-service serve", 8080, Frontend, Hot, None),
    server(r"gatsby develop", 8000, Frontend, Hot, FLAG),
    server(r"parcel( serve| \S+\.html|\s*$)", 1234, Frontend, Hot, None),
    server(r"(http-server|live-server)", 8080, Frontend, NotNeeded, None),
    server(r"-m http\.server", 8000, Frontend, NotNeeded, None),
    server(r"nest start", 3000, Backend, Never, None),
    server(r"wrangler dev", 8787, Backend, Watcher, FLAG),
    server(r"(\S*/)?manage\.py runserver", 8000, Backend, Watcher, Some(" ")),
    server(r"(\S*/)?flask( .*)? run", 5000, Backend, Never, FLAG),
    server(r"(\S*/)?fastapi dev", 8000, Backend, Watcher, FLAG),
    server(r"(\S*/)?uvicorn ", 8000, Backend, Never, FLAG),
    server(r"(\S*/)?rails s(erver)?\b", 3000, Backend, Hot, None),
    server(r"artisan serve", 8000, Backend, NotNeeded, FLAG),
];

pub(super) fn known_server(command: &str) -> Option<&'static KnownServer> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let compile = |server: &KnownServer| {
            let pattern = format!(r"(?m)(^|[ \t;&|\x22']){}", server.pattern);
            Regex::new(&pattern).expect("the pattern is valid")
        };
        SERVERS.iter().map(compile).collect()
    });
    SERVERS.iter().zip(&*PATTERNS).find(|(_, it)| it.is_match(command)).map(|(server, _)| server)
}

pub(crate) fn is_known_server(command: &str) -> bool {
    known_server(command).is_some()
}

/// The port that a command names, as a flag, a variable or an address.
pub(super) fn named_port(command: &str) -> Option<u16> {
    let named = regex!(
        r"(?:--port[= ]|\s-p ?|\bPORT=|\{PORT:?-|(?:runserver|http\.server|--bind|-b|-S)\s+(?:\S*:)?)([0-9]{2,5})(?:[^0-9.]|$)"
    );
    let at_the_end = regex!(r"http\.server .* ([0-9]{2,5})\s*$");
    let found = named.captures(command).or_else(|| at_the_end.captures(command))?;
    found[1].parse().ok()
}

pub(super) fn reload_of(command: &str) -> Reload {
    let watches =
        regex!(r"\b(nodemon|ts-node-dev|tsx watch|watchfiles)\b|--(watch|reload|hot|debug)\b");
    let runs_own_code = regex!(r"\b(node|tsx|ts-node) ");
    let runs_none = regex!(
        r"\b(redis-server|valkey-server|postgres|mysqld|mongod|mailpit|docker|php -S|tailwindcss)\b"
    );
    match known_server(command).map(|server| server.reload) {
        _ if watches.is_match(command) => Watcher,
        _ if command.contains("--noreload") => Never,
        // One command may start several servers, as in `concurrently "node api.js" vite`.
        Some(Hot | NotNeeded)
            if runs_own_code.is_match(command) && command.contains("concurrently") =>
        {
            Never
        }
        Some(reload) => reload,
        None if runs_none.is_match(command) => NotNeeded,
        None => Never,
    }
}

/// Whether an argument at the end of a script goes to its server.
pub(super) fn ends_with_server(script: &str) -> bool {
    let last = script.rsplit("&&").next().unwrap_or_default();
    !last.contains(['|', ';', '&', '"', '\'']) && known_server(last.trim()).is_some()
}
