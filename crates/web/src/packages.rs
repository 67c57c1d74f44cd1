//! `package_info` and `package_docs`, from npm, crates.io and PyPI.

use porthole_protocol::Label;
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError,
};
use reqwest::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::error::WebError;
use crate::readable::{self, Format};
use crate::{http, untrusted};

pub struct PackageInfo;

pub struct PackageDocs;

#[derive(Clone, Copy)]
pub enum Lookup {
    Info,
    Docs,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Registry {
    #[default]
    Npm,
    #[serde(alias = "crates.io", alias = "cargo")]
    Crates,
    #[serde(alias = "pip")]
    Pypi,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    pub name: String,
    #[serde(default)]
    pub registry: Registry,
}

/// Where each registry's answer holds a fact, as a JSON pointer: npm, crates.io, PyPI.
const FACTS: [(&str, [&str; 3]); 9] = [
    ("latest", ["/version", "/crate/default_version", "/info/version"]),
    ("description", ["/description", "/crate/description", "/info/summary"]),
    ("license", ["/license", "/versions/0/license", "/info/license_expression"]),
    ("homepage", ["/homepage", "/crate/homepage", "/info/home_page"]),
    ("source", ["/repository/url", "/crate/repository", "/info/project_urls"]),
    ("needs", ["/engines", "/versions/0/rust_version", "/info/requires_python"]),
    ("dependencies", ["/dependencies", "/none", "/info/requires_dist"]),
    ("peers or features", ["/peerDependencies", "/versions/0/features", "/info/provides_extra"]),
    ("deprecated", ["/deprecated", "/versions/0/yank_message", "/info/yanked_reason"]),
];

impl Registry {
    fn host(self) -> &'static str {
        match self {
            Self::Npm => "https://registry.npmjs.org",
            Self::Crates => "https://crates.io",
            Self::Pypi => "https://pypi.org",
        }
    }
}

impl Tool for PackageInfo {
    type Args = Args;
    type Prepared = Args;

    const SPEC: Spec<'static> =
        Spec::new("package_info", "Get a package's latest version, licence and dependencies.")
            .modes(Spec::ALL_MODES)
            .category(Category::Network);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<Args>> {
        Ok(plan(Self::SPEC, args))
    }

    async fn run(&self, args: Args, cx: &RunContext) -> Result<Output> {
        Lookup::Info.run(args, cx).await
    }
}

impl Tool for PackageDocs {
    type Args = Args;
    type Prepared = Args;

    const SPEC: Spec<'static> =
        Spec::new("package_docs", "Get the README of a package's latest version.")
            .modes(Spec::ALL_MODES)
            .category(Category::Network);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<Args>> {
        Ok(plan(Self::SPEC, args))
    }

    async fn run(&self, args: Args, cx: &RunContext) -> Result<Output> {
        Lookup::Docs.run(args, cx).await
    }
}

fn plan(spec: Spec<'_>, args: Args) -> Plan<Args> {
    let label = Label::new("Looking up", "Looked up", &args.name);
    let access = spec.access(args.registry.host());
    Plan::new(args, label).needs(access).overlapping()
}

impl Lookup {
    async fn run(self, args: Args, cx: &RunContext) -> Result<Output> {
        let host = args.registry.host();
        let found = cx.cancelled().run_until_cancelled(self.look_up(host, &args)).await;
        Ok(Output::text(untrusted(host, &found.ok_or(ToolError::Cancelled)??)))
    }

    pub(crate) async fn look_up(self, host: &str, args: &Args) -> Result<String, WebError> {
        let (name, registry) = (args.name.trim(), args.registry);
        let path: &[&str] = match (registry, self) {
            (Registry::Npm, Self::Info) => &[name, "latest"],
            (Registry::Npm, Self::Docs) => &[name],
            (Registry::Crates, _) => &["api", "v1", "crates", name],
            (Registry::Pypi, _) => &["pypi", name, "json"],
        };
        let url = under(host, path)?;
        let answer = match http::get_service(&url).await {
            Err(WebError::Status { status: StatusCode::NOT_FOUND, .. }) => {
                return Err(WebError::NoPackage(registry.host(), name.to_owned()));
            }
            other => http::json_of(&url, &other?)?,
        };
        let text_at = |pointer| answer.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let readme = match (self, registry) {
            (Self::Info, _) => return Ok(facts(&answer, registry)),
            (Self::Docs, Registry::Npm) => text_at("/readme").to_owned(),
            (Self::Docs, Registry::Pypi) => text_at("/info/description").to_owned(),
            (Self::Docs, Registry::Crates) => {
                let url =
                    under(host, &[path, &[text_at("/crate/default_version"), "readme"]].concat())?;
                readable::convert(&http::get_service(&url).await?.text, &url, Format::Markdown)
            }
        };
        Ok(if readme.trim().is_empty() {
            "The registry has no README for it.".to_owned()
        } else {
            readme
        })
    }
}

/// A name stays one segment, whatever is in it.
fn under(host: &str, segments: &[&str]) -> Result<Url, WebError> {
    let bad_host = || WebError::BadUrl(host.to_owned());
    let mut url = Url::parse(host).map_err(|_| bad_host())?;
    url.path_segments_mut().map_err(|()| bad_host())?.pop_if_empty().extend(segments);
    Ok(url)
}

fn facts(answer: &Value, registry: Registry) -> String {
    let line =
        |(fact, pointers): &(&str, [&str; 3])| match answer.pointer(pointers[registry as usize])? {
            Value::Null => None,
            Value::String(text) => Some(format!("{fact}: {}\n", text.trim())),
            other => Some(format!("{fact}: {other}\n")),
        };
    FACTS.iter().filter_map(line).collect()
}
