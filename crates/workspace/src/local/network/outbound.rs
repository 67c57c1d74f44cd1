//! The machine's own network, as the commands of a private one reach it.

use std::ffi::OsString;
use std::io;

use hyper_util::client::proxy::matcher::Matcher;
use porthole_protocol::Endpoint;
use url::Url;

use crate::local::environment::Environment;
use crate::network::{Dialed, SocketTables, SystemProxy};

const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];

/// Without these variables, tools would have the user asked about a host that the work does not need.
const NO_TELEMETRY: [(&str, &str); 12] = [
    ("ASTRO_TELEMETRY_DISABLED", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DO_NOT_TRACK", "1"),
    ("GATSBY_TELEMETRY_DISABLED", "1"),
    ("NEXT_TELEMETRY_DISABLED", "1"),
    ("NG_CLI_ANALYTICS", "false"),
    ("NUXT_TELEMETRY_DISABLED", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("STORYBOOK_DISABLE_TELEMETRY", "1"),
    ("YARN_ENABLE_TELEMETRY", "0"),
    ("npm_config_update_notifier", "false"),
];

pub(super) struct Outbound {
    system_proxy: SystemProxy,
    /// The HTTP proxies that the environment names. What a command asks of them can be judged.
    http_proxies: Vec<Endpoint>,
    /// The variables that name any other kind. Porthole uses those in the command's place.
    other_proxies: Vec<&'static str>,
}

impl Outbound {
    pub fn new(environment: &Environment) -> Self {
        let setting = |name: &str| {
            let value = environment.text(name).or(environment.text(&name.to_lowercase()));
            value.unwrap_or_default().to_owned()
        };
        let matcher = Matcher::builder()
            .all(setting("ALL_PROXY"))
            .http(setting("HTTP_PROXY"))
            .https(setting("HTTPS_PROXY"))
            .no(setting("NO_PROXY"));
        let (mut http_proxies, mut other_proxies) = (Vec::new(), Vec::new());
        for name in PROXY_VARIABLES {
            match environment.text(name).map(http_proxy) {
                Some(Some(proxy)) => http_proxies.push(proxy),
                Some(None) => other_proxies.push(name),
                None => {}
            }
        }
        Self { system_proxy: SystemProxy::new(matcher.build()), http_proxies, other_proxies }
    }

    pub fn bubblewrap_arguments(&self) -> Vec<OsString> {
        let unset = self.other_proxies.iter().flat_map(|name| ["--unsetenv", name]);
        let set = NO_TELEMETRY.into_iter().flat_map(|(name, value)| ["--setenv", name, value]);
        unset.chain(set).map(OsString::from).collect()
    }

    pub fn is_http_proxy(&self, endpoint: &Endpoint) -> bool {
        self.http_proxies.contains(endpoint)
    }

    pub fn localhost_listens_on(&self, port: u16) -> bool {
        SocketTables::of_this_machine().listeners().iter().any(|listener| listener.port() == port)
    }

    /// Many proxies carry only the web's ports, and this program would have gone without one.
    pub async fn dial(&self, endpoint: &Endpoint) -> io::Result<Dialed> {
        match self.system_proxy.dial(endpoint).await {
            Err(error) if self.system_proxy.proxy_for(endpoint).is_some() => {
                SystemProxy::dial_directly(endpoint).await.map_err(|_| error)
            }
            dialed => dialed,
        }
    }
}

fn http_proxy(value: &str) -> Option<Endpoint> {
    let with_scheme = if value.contains("://") { value.into() } else { format!("http://{value}") };
    let url = Url::parse(&with_scheme).ok().filter(|url| url.scheme() == "http")?;
    Some(Endpoint::new(url.host_str()?, url.port_or_known_default()?))
}
