//! A scratch project with a home, a temporary folder and a data folder of its own.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "commands are tested on Linux"))]

use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::environment::Environment;
use super::processes::LocalProcesses;
use super::{LocalOptions, LocalWorkspace};
use crate::{Command, Finished, SandboxLimits, Watch, Workspace};

pub(crate) const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Project {
    pub(crate) workspace: Box<dyn Workspace>,
    pub(crate) options: LocalOptions,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    environment: Environment,
    _scratch: TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        // The folder is not in `/tmp`, which every sandboxed command may write.
        let scratch = tempfile::tempdir_in("/var/tmp").unwrap();
        let [root, home, data, temporary] = ["project", "home", "data", "tmp"].map(|name| {
            let folder = scratch.path().canonicalize().unwrap().join(name);
            std::fs::create_dir(&folder).unwrap();
            folder
        });
        let options = LocalOptions {
            root: root.clone(),
            checkpoint_folder: data.join("checkpoints"),
            hidden: ["keys", "browser", "checkpoints"].map(|name| data.join(name)).to_vec(),
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: true,
        };
        let mut environment = Environment::of_this_process();
        environment.0.retain(|name, _| name == "PATH");
        let workspace = Box::new(LocalWorkspace::open(options.clone()).unwrap());
        let project = Self { workspace, options, root, home, environment, _scratch: scratch };
        let home = project.home.clone();
        project
            .with_variable("HOME", home)
            .with_variable("TMPDIR", temporary)
            .with_variable("EMAIL", "test@example.com")
            .with_variable("GIT_AUTHOR_NAME", "Test")
            .with_variable("GIT_COMMITTER_NAME", "Test")
    }

    pub(crate) fn with_variable(mut self, name: &str, value: impl Into<PathBuf>) -> Self {
        self.environment.0.insert(name.into(), value.into().into());
        self.reopen()
    }

    /// Call it after a change to the options.
    pub(crate) fn reopen(mut self) -> Self {
        #[cfg(target_os = "linux")]
        {
            let text = |text: &std::ffi::OsStr| text.to_string_lossy().into_owned();
            let variables = self.environment.0.iter().map(|(name, it)| (text(name), text(it)));
            let remote =
                crate::remote::tests::over_ssh_if_asked(&self.options, variables.collect());
            if let Some(workspace) = remote {
                return Self { workspace, ..self };
            }
        }
        let mut workspace = LocalWorkspace::open(self.options.clone()).unwrap();
        workspace.processes =
            LocalProcesses::with_environment(&self.options, self.environment.clone());
        self.workspace = Box::new(workspace);
        self
    }

    /// Runs a script as the user would, and gives its output. Every line must succeed.
    pub(crate) fn shell(&self, script: &str) -> String {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.root).env_clear().envs(&self.environment.0);
        let output = bash.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub(crate) fn command(&self, line: &str, limits: Option<SandboxLimits>) -> Command {
        let workdir = self.options.root.clone();
        Command { line: line.to_owned(), workdir, limits, secret_variables: Vec::new() }
    }

    pub(crate) async fn run(&self, command: Command) -> Finished {
        let watch = Watch { timeout: TIMEOUT, cancel: &CancellationToken::new(), output: &|_| {} };
        self.workspace.run(command, watch).await.unwrap()
    }
}

pub(crate) async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    assert!(tokio::time::timeout(TIMEOUT, wait).await.is_ok(), "it never happened that {what}");
}
