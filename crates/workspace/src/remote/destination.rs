//! Another machine, and the command line that runs a script on it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// Where a container that Porthole starts has the worker's folder.
const DATA_IN_IMAGE: &str = "/porthole";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    pub launcher: Launcher,
    /// The program to run in place of `ssh`, `docker` or `kubectl`.
    pub program: Option<String>,
    /// More arguments for the launcher.
    pub options: Vec<String>,
    /// The worker's folder there, in place of `~/.porthole-worker`.
    pub data: Option<String>,
    /// The program to copy there, in place of the `porthole-worker` beside this one.
    pub worker: Option<PathBuf>,
    /// Added to the environment of commands there.
    pub variables: BTreeMap<String, String>,
    /// How long work there goes on without a connection.
    pub reconnect_timeout: Duration,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Launcher {
    Ssh {
        host: String,
    },
    Container {
        name: String,
    },
    /// The container lasts as long as its connection, so the worker's folder is one from here.
    Image {
        image: String,
        data_here: PathBuf,
        project: Option<Mount>,
    },
    Pod {
        pod: String,
        container: Option<String>,
        namespace: Option<String>,
        context: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mount {
    pub here: PathBuf,
    pub there: PathBuf,
}

impl Launcher {
    pub fn label(&self) -> String {
        match self {
            Self::Ssh { host } => format!("ssh {host}"),
            Self::Container { name } => format!("container {name}"),
            Self::Image { image, .. } => format!("image {image}"),
            Self::Pod { pod, .. } => format!("pod {pod}"),
        }
    }

    pub(super) fn advice(&self) -> &'static str {
        match self {
            Self::Ssh { .. } => "Check that `ssh` gets there with no password and no question",
            Self::Container { .. } => "Check that the engine is up, and that the container runs",
            Self::Image { .. } => "Check that the engine is up, and pull or build the image first",
            Self::Pod { .. } => "Check the context and the namespace, and that the pod runs",
        }
    }
}

impl Destination {
    pub(super) fn program(&self) -> &str {
        let has = |name: &str| which::which(name).is_ok();
        match (&self.program, &self.launcher) {
            (Some(program), _) => program,
            (None, Launcher::Ssh { .. }) => "ssh",
            (None, Launcher::Pod { .. }) => "kubectl",
            (None, _) if !has("docker") && has("podman") => "podman",
            (None, _) => "docker",
        }
    }

    /// Empty for the usual one.
    pub(super) fn data_there(&self) -> &str {
        match self.launcher {
            Launcher::Image { .. } => DATA_IN_IMAGE,
            _ => self.data.as_deref().unwrap_or_default(),
        }
    }

    /// The program's arguments, for `sh` to run a script there on this side's input and output.
    pub(super) fn arguments(&self, script: &str, parameters: &[&str]) -> Vec<String> {
        let for_sh = words(&[&["-c", script, "porthole"], parameters].concat());
        let options = self.options.clone();
        let parts = match &self.launcher {
            Launcher::Ssh { host } => {
                // A login shell, for the PATH that the user has there.
                let line = format!("exec sh -l {}", shell_words::join(for_sh));
                // Of two values for an option, ssh takes the first. Nobody is there to type.
                let own = ["-T", "-oBatchMode=yes", "-oConnectTimeout=15", "-oRemoteCommand=none"];
                vec![options, words(&own), words(&["--", host, &line])]
            }
            Launcher::Container { name } => {
                let own = words(&["exec", "--interactive", NO_DETACH_KEYS]);
                vec![own, options, words(&["--", name, "sh"]), for_sh]
            }
            Launcher::Image { image, data_here, project } => {
                let data = Mount { here: data_here.clone(), there: DATA_IN_IMAGE.into() };
                let mounts = [&data].into_iter().chain(project).map(Mount::argument).collect();
                vec![self.run_arguments(), mounts, options, words(&["--", image]), for_sh]
            }
            Launcher::Pod { pod, container, namespace, context } => {
                let named =
                    [("context", context), ("namespace", namespace), ("container", container)];
                let flag = |(name, value): (&str, &Option<String>)| {
                    value.as_ref().map(|value| format!("--{name}={value}"))
                };
                let flags = named.into_iter().filter_map(flag).collect();
                let own = words(&["exec", "--stdin"]);
                vec![own, flags, options, words(&[pod, "--", "sh"]), for_sh]
            }
        };
        parts.concat()
    }

    fn run_arguments(&self) -> Vec<String> {
        let mut arguments = words(&["run", "--rm", "--interactive", NO_DETACH_KEYS]);
        // A pull could take minutes with nothing to show, and a log would keep every file sent.
        arguments.extend(words(&["--pull=never", "--log-driver=none", "--entrypoint=sh"]));
        // Docker's root would own the files that it makes. Podman's root is the user already.
        if !self.program().ends_with("podman") {
            let (user, group) = (rustix::process::getuid(), rustix::process::getgid());
            arguments.push(format!("--user={}:{}", user.as_raw(), group.as_raw()));
            arguments.push(format!("--env=HOME={DATA_IN_IMAGE}/home"));
        }
        arguments
    }
}

/// Podman looks for these keys in its input even without a terminal, and the input is binary.
const NO_DETACH_KEYS: &str = "--detach-keys=";

impl Mount {
    fn argument(&self) -> String {
        format!("--volume={}:{}", self.here.display(), self.there.display())
    }
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}
