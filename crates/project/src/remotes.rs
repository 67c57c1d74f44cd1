//! From a workspace's settings to the other machine that they mean.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use porthole_config::{Settings, WorkspaceConfig, WorkspaceKind};
use porthole_models::secret_variables;
use porthole_protocol::{DEFAULT_WORKSPACE, LOCAL_WORKSPACE, Link, NamedWorkspace, bad_request};
use porthole_text::non_blank;
use porthole_workspace::{Destination, Launcher, Mount, Remote};

use crate::Result;
use crate::loaded::LoadedProject;

const DEFAULT_RECONNECT_SECONDS: u32 = 120;

const NOT_TRUSTED: &str = "This project's settings say that its work is done elsewhere, and they \
    wait for your trust. Trust them in the window, or with `porthole trust`";

/// A connection for each destination, which all projects and cards share.
pub struct Remotes {
    known: Mutex<HashMap<Destination, Remote>>,
    containers: PathBuf,
}

impl Remotes {
    pub(crate) fn new(containers: PathBuf) -> Self {
        Self { known: Mutex::default(), containers }
    }

    pub fn all(&self) -> Vec<Remote> {
        self.known.lock().values().cloned().collect()
    }

    pub async fn close(&self) {
        futures::future::join_all(self.all().iter().map(Remote::close)).await;
    }

    /// Gives none for this machine. A wrong name or wrong settings give a remote whose every use fails.
    pub fn remote(&self, root: &Path, settings: &Settings, name: &str) -> Option<Remote> {
        let unusable = |fault: String| Some(Remote::unusable(name, fault));
        let (config, key) = match name {
            LOCAL_WORKSPACE => return None,
            DEFAULT_WORKSPACE if settings.workspace_waits_for_trust => {
                return Some(Remote::unusable("an untrusted workspace", NOT_TRUSTED.to_owned()));
            }
            DEFAULT_WORKSPACE => (&settings.config.workspace, "workspace".to_owned()),
            _ => match settings.config.workspaces.get(name) {
                Some(config) => (config, format!("workspaces.{name}")),
                None => return unusable(unknown(name, settings)),
            },
        };
        // A card has a copy of its own, and no business with the person's files.
        let mount = (name == DEFAULT_WORKSPACE)
            .then(|| Mount { here: root.to_owned(), there: remote_path(root, config) });
        let launcher = match launcher(config, &self.containers, mount) {
            Ok(launcher) => launcher?,
            Err(fault) => return unusable(format!("\"{key}\" in the config {fault}")),
        };
        let destination = Destination {
            launcher,
            program: non_blank(&config.program).map(str::to_owned),
            options: config.options.clone(),
            data: non_blank(&config.data).map(str::to_owned),
            worker: config.worker.clone(),
            variables: config.environment.clone(),
            reconnect_timeout: Duration::from_secs(
                config.patience.unwrap_or(DEFAULT_RECONNECT_SECONDS).into(),
            ),
            secret_variables: secret_variables(settings),
        };
        let mut known = self.known.lock();
        Some(known.entry(destination.clone()).or_insert_with(|| Remote::new(destination)).clone())
    }

    /// The workspaces in the project's settings, by name.
    pub fn remotes_of(&self, project: &LoadedProject) -> Vec<(String, Option<Remote>)> {
        let with_remote =
            |name: &str| (name.to_owned(), self.remote(&project.root, &project.settings, name));
        let mut all: Vec<_> = names(&project.settings).map(with_remote).collect();
        all.retain(|(name, remote)| name != DEFAULT_WORKSPACE || remote.is_some());
        all
    }

    pub fn named_workspaces(&self, project: &LoadedProject) -> Vec<NamedWorkspace> {
        let remotes = self.remotes_of(project);
        if remotes.iter().all(|(_, remote)| remote.is_none()) {
            return Vec::new();
        }
        let named = |(name, remote): (String, Option<Remote>)| NamedWorkspace {
            name,
            location: remote.map(|remote| remote.label().to_owned()),
        };
        remotes.into_iter().map(named).collect()
    }

    pub fn links(&self, project: &LoadedProject) -> Vec<Link> {
        let remotes = self.remotes_of(project).into_iter().filter_map(|(_, remote)| remote);
        remotes.map(|it| Link { location: it.label().to_owned(), state: it.state() }).collect()
    }
}

/// The name as the settings spell it.
pub fn known_name(settings: &Settings, written: &str) -> Result<String> {
    let written = written.trim();
    let exact = names(settings).find(|name| *name == written);
    let found = exact.or_else(|| names(settings).find(|name| name.eq_ignore_ascii_case(written)));
    found.map(str::to_owned).ok_or_else(|| bad_request(unknown(written, settings)))
}

/// The names as the settings spell them, without repeats.
pub fn known_names(settings: &Settings, written: &[String]) -> Result<Vec<String>> {
    let mut known = Vec::new();
    for name in written.iter().filter(|name| !name.trim().is_empty()) {
        let name = known_name(settings, name)?;
        if !known.contains(&name) {
            known.push(name);
        }
    }
    Ok(known)
}

pub(crate) fn remote_path(root: &Path, config: &WorkspaceConfig) -> PathBuf {
    match config.path.as_deref().filter(|path| !path.as_os_str().is_empty()) {
        Some(path) if path.is_absolute() || path.starts_with("~") => path.to_owned(),
        Some(path) => Path::new("~").join(path),
        None => root.to_owned(),
    }
}

fn names(settings: &Settings) -> impl Iterator<Item = &str> {
    let own = [LOCAL_WORKSPACE, DEFAULT_WORKSPACE];
    let named = settings.config.workspaces.keys().map(String::as_str);
    own.into_iter().chain(named.filter(move |name| !own.contains(name)))
}

fn unknown(name: &str, settings: &Settings) -> String {
    format!(
        "There is no workspace {name:?}. Choose one of: {}. More go under \"workspaces\" in the \
         config, and a project's need your trust",
        names(settings).collect::<Vec<_>>().join(", ")
    )
}

/// The error goes on from the settings' name.
fn launcher(
    config: &WorkspaceConfig,
    containers: &Path,
    mount: Option<Mount>,
) -> std::result::Result<Option<Launcher>, &'static str> {
    let WorkspaceConfig { host, image, container, pod, namespace, context, .. } = config;
    let [host, image, container, pod, namespace, context] =
        [host, image, container, pod, namespace, context]
            .map(|text| non_blank(text).map(str::to_owned));
    if [&host, &image, &container, &pod].into_iter().flatten().any(|it| it.starts_with('-')) {
        return Err("has a name that begins with a dash. Flags go under \"options\"");
    }
    let launcher = match config.r#type {
        None if *config != WorkspaceConfig::default() => {
            return Err("has no \"type\". Give it one of ssh, docker, kubernetes and local");
        }
        None | Some(WorkspaceKind::Local) => return Ok(None),
        Some(WorkspaceKind::Ssh) => Launcher::Ssh { host: host.ok_or("needs a \"host\"")? },
        Some(WorkspaceKind::Kubernetes) => {
            Launcher::Pod { pod: pod.ok_or("needs a \"pod\"")?, container, namespace, context }
        }
        Some(WorkspaceKind::Docker) => match (image, container) {
            (None, Some(name)) => Launcher::Container { name },
            (Some(_), None) if mount.as_ref().is_some_and(|it| !it.there.is_absolute()) => {
                return Err("needs a \"path\" that begins with a slash, to mount the project at");
            }
            (Some(image), None) => {
                // One folder for each project and image, since a container can read all of its own.
                let user = format!("{image} {:?}", mount.as_ref().map(|mount| &mount.here));
                let data_here =
                    containers.join(&porthole_text::content_hash(user.as_bytes())[..16]);
                Launcher::Image { image, data_here, project: mount }
            }
            _ => return Err("needs either an \"image\" or a \"container\""),
        },
    };
    Ok(Some(launcher))
}
