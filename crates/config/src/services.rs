//! The servers and workers of a project's app.

use std::path::{Component, Path};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Config;

/// The name of the service that `dev` stands for.
const DEV: &str = "dev";

/// A server or a worker of your app. It starts when it is first needed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ServiceConfig {
    /// The command that runs it.
    pub command: String,
    /// The folder that it runs in, from the project's.
    pub cwd: String,
    /// The port that it listens on. It gets it as `$PORT`.
    #[schemars(range(min = 1))]
    pub port: Option<u16>,
    /// The services that have to be ready before it starts.
    pub after: Vec<String>,
    /// A path such as /health that answers once it is ready, or a text that it then prints.
    pub ready: Option<String>,
    /// Whether it is restarted when files change. By default it is, unless it is known to reload by itself.
    pub restart: Option<bool>,
}

impl ServiceConfig {
    /// The service's `cwd`, normalised so that the project's root is "".
    pub fn folder(&self) -> String {
        let parts = Path::new(&self.cwd).components().filter(|part| *part != Component::CurDir);
        parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

impl Config {
    /// `services`, with the one that `dev` is short for.
    pub fn all_services(&self) -> IndexMap<String, ServiceConfig> {
        let mut all = self.services.clone();
        if let Some(command) = self.dev.clone()
            && !all.values().any(|it| it.command == command && it.folder().is_empty())
        {
            all.entry(DEV.to_owned()).or_insert(ServiceConfig { command, ..Default::default() });
        }
        all
    }

    /// The first service that cannot be run as it is written, and what is wrong with it.
    pub(crate) fn broken_service(&self) -> Option<(String, String)> {
        let all = self.all_services();
        all.iter().find_map(|(name, service)| {
            let fault = problem_with(name, service, &all)?;
            Some((name.clone(), format!("The service `{name}` {fault}.")))
        })
    }
}

fn problem_with(
    name: &str,
    service: &ServiceConfig,
    all: &IndexMap<String, ServiceConfig>,
) -> Option<String> {
    if service.command.trim().is_empty() {
        return Some("has no `command`. Give it one".to_owned());
    }
    if service.cwd.starts_with(['/', '~']) {
        let advice = "Give it from the project's folder, so that a card runs its own files";
        return Some(format!("has an absolute `cwd`. {advice}"));
    }
    if service.port == Some(0) {
        return Some("has the port 0. Give the one that it listens on, or none".to_owned());
    }
    if let Some(unknown) = service.after.iter().find(|after| !all.contains_key(*after)) {
        let names: Vec<&str> = all.keys().map(String::as_str).collect();
        return Some(format!("comes after `{unknown}`, which is none of {}", names.join(", ")));
    }
    let mut earlier = all.iter().take_while(|(other, _)| *other != name);
    if let Some(port) = service.port
        && let Some((other, _)) = earlier.find(|(_, other)| other.port == Some(port))
    {
        return Some(format!("has the port {port}, as `{other}` does. Give each its own"));
    }
    let mut path = vec![name];
    leads_back(&mut path, &mut Vec::new(), all)
        .then(|| format!("waits for itself: {} after {name}. Remove one", path.join(" after ")))
}

/// Whether `after` leads from the path's end to its start. The path then holds the way.
fn leads_back<'a>(
    path: &mut Vec<&'a str>,
    visited: &mut Vec<&'a str>,
    all: &'a IndexMap<String, ServiceConfig>,
) -> bool {
    let last = path.last().and_then(|name| all.get(*name));
    for next in last.into_iter().flat_map(|service| &service.after) {
        if path.first() == Some(&next.as_str()) {
            return true;
        }
        if !visited.contains(&next.as_str()) {
            visited.push(next);
            path.push(next);
            if leads_back(path, visited, all) {
                return true;
            }
            path.pop();
        }
    }
    false
}
