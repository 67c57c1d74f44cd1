//! The package registries: the public ones, and those that the user's settings name.

use std::sync::LazyLock;

use futures::future::join_all;
use porthole_protocol::Endpoint;
use porthole_workspace::Workspace;
use regex::Regex;

use crate::files::read_text;
use crate::mentions::{Mention, in_urls, lines};

const HTTPS_PORT: u16 = 443;

/// Node's own site has the headers that a native module is built against.
const PUBLIC: &str = "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io \
    npm.jsr.io pypi.org files.pythonhosted.org index.crates.io static.crates.io proxy.golang.org \
    sum.golang.org rubygems.org index.rubygems.org packagist.org repo.packagist.org \
    repo.maven.apache.org repo1.maven.org plugins.gradle.org api.nuget.org";

const PROJECT_FILES: &str =
    ".npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml pip.conf pyproject.toml pipfile gemfile";

const USER_FILES: &str = ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pip/pip.conf \
    .pip/pip.conf /etc/pip.conf .config/uv/uv.toml .cargo/config.toml .config/go/env .gemrc \
    .bundle/config .m2/settings.xml .config/composer/config.json";

/// These files also name home pages and proxies, which are no registries.
static NAMES_A_REGISTRY: LazyLock<Regex> = LazyLock::new(|| {
    let keys = r#"registry|index|mirror|find[-_]links|goproxy|^\s*("?url"?\s*[=:]|<url>|source\s+["']|-[if] |(- )?https?://)"#;
    Regex::new(&format!("(?i){keys}")).expect("the pattern is valid")
});

pub(crate) fn is_package_file(folder: &str, name: &str) -> bool {
    PROJECT_FILES.split(' ').any(|known| known == name)
        || (name.starts_with("requirements") && name.ends_with(".txt"))
        || (folder, name) == (".cargo", "config.toml")
}

pub(crate) fn in_package_file(text: &str) -> Vec<Mention> {
    // Only what stands before the address says what it is for.
    let is_registry = |line: &&str| {
        let end = line.find("://").map_or(0, |start| start + 3);
        NAMES_A_REGISTRY.is_match(&line[..end])
    };
    lines(text).filter(is_registry).flat_map(in_urls).collect()
}

/// Whether `endpoint` is a public registry, or one that the user's global settings name. No
/// sandboxed command can change those.
pub(crate) async fn is_global_registry(endpoint: &Endpoint, workspace: &dyn Workspace) -> bool {
    if endpoint.port == HTTPS_PORT && PUBLIC.split(' ').any(|host| host == endpoint.host) {
        return true;
    }
    let home = workspace.machine().await.ok().and_then(|machine| machine.home);
    let paths: Vec<_> =
        home.iter().flat_map(|home| USER_FILES.split(' ').map(|it| home.join(it))).collect();
    let files = join_all(paths.iter().map(|path| read_text(workspace, path))).await;
    let variables =
        std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let mut texts = files.into_iter().flatten().chain(variables);
    texts.any(|text| in_package_file(&text).iter().any(|mention| mention.covers(endpoint)))
}
