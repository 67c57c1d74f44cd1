use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// Where files are changed and commands run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorkspaceConfig {
    pub r#type: Option<WorkspaceKind>,
    /// For ssh: a host as your own ssh knows it, such as buildbox or me@buildbox.
    pub host: Option<String>,
    /// For docker: the image to start a container from.
    pub image: Option<String>,
    /// For docker: a container that runs already. For kubernetes: one of the pod's.
    pub container: Option<String>,
    /// For kubernetes: a pod, or what stands for one, such as deploy/dev.
    pub pod: Option<String>,
    pub namespace: Option<String>,
    pub context: Option<String>,
    /// The project's folder there, by default the same as here. Cards do not need it.
    pub path: Option<PathBuf>,
    /// In place of ssh, docker or kubectl, such as podman.
    pub program: Option<String>,
    /// More arguments for that program.
    pub options: Vec<String>,
    /// Variables for the commands there.
    pub environment: BTreeMap<String, String>,
    /// The worker's folder there, by default ~/.porthole-worker.
    pub data: Option<String>,
    /// A porthole-worker on this machine that was built for that one.
    pub worker: Option<PathBuf>,
    /// How many seconds work there goes on without a connection, by default 120.
    #[schemars(range(min = 1))]
    pub patience: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WorkspaceKind {
    Local,
    Docker,
    Ssh,
    Kubernetes,
}
