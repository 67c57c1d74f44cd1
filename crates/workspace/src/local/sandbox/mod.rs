//! Confines commands: with bubblewrap on Linux, and with Seatbelt on macOS.
//!
//! `layout` decides what a command may see and write, and the two back ends translate that.

mod bubblewrap;
mod caches;
mod credentials;
mod data_folders;
mod env_files;
mod env_git;
mod git;
mod git_config;
mod guard;
mod home;
mod layout;
mod linked;
mod output_filter;
mod reads;
mod seatbelt;
mod secrets;
mod settings_folders;
mod signing;
mod sockets;
mod stand_ins;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod uncovered;
mod user_namespaces;
mod variables;
mod wrapper;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use porthole_protocol::Credentials;
use tokio::process::Command;

use self::credentials::CredentialGuard;
pub(super) use self::git::{Repository as GitFolders, registrations};
use self::git_config::GitConfig;
pub(super) use self::guard::Guard;
use self::layout::SandboxContext;
pub(super) use self::output_filter::OutputFilter;
use self::reads::Reads;
pub(super) use self::secrets::Secrets;
use self::signing::{Signer, SignerAccess};
pub(super) use self::uncovered::UncoveredFiles;
pub(super) use self::wrapper::Wrapper;
use super::LocalOptions;
use super::checkpoints::Store;
use super::environment::Environment;
use super::network::PrivateNetwork;
use crate::SandboxLimits;

pub(super) struct Sandbox {
    options: LocalOptions,
    environment: Environment,
    backend: OnceLock<Result<Backend, String>>,
    /// Found before the first command runs, so that no command can steer it.
    context: OnceLock<Arc<SandboxContext>>,
    pub(super) secrets: Arc<Secrets>,
    reads: Arc<Reads>,
    logins: OnceLock<Arc<CredentialGuard>>,
    signer: Mutex<Option<Signer>>,
}

/// What confines one command.
pub(super) struct Confined {
    pub wrapper: Wrapper,
    pub guard: Guard,
    pub uncovered: UncoveredFiles,
}

enum Backend {
    Bubblewrap(PathBuf),
    Seatbelt,
}

impl Sandbox {
    pub(super) fn new(options: LocalOptions, environment: Environment) -> Self {
        let (backend, context) = (OnceLock::new(), OnceLock::new());
        let secrets = Arc::new(Secrets::new(options.root.clone()));
        Self {
            options,
            environment,
            backend,
            context,
            secrets,
            reads: Arc::default(),
            logins: OnceLock::new(),
            signer: Mutex::default(),
        }
    }

    pub(super) fn name(&self) -> Result<&'static str, String> {
        match self.backend() {
            Ok(Backend::Bubblewrap(_)) => Ok("bubblewrap"),
            Ok(Backend::Seatbelt) => Ok("Seatbelt"),
            Err(reason) => Err(reason.clone()),
        }
    }

    pub(super) fn bubblewrap(&self) -> Option<&Path> {
        match self.backend() {
            Ok(Backend::Bubblewrap(program)) => Some(program),
            _ => None,
        }
    }

    /// Gives nothing where there is no sandbox. `network` is the one that the command starts in.
    pub(super) fn confine(
        &self,
        limits: &SandboxLimits,
        network: Option<&PrivateNetwork>,
    ) -> Option<Confined> {
        let backend = self.backend().as_ref().ok()?;
        let limits = &settings_folders::with_mount_points(limits);
        let context = self.context();
        let logins = self.logins();
        let git = logins.git_config();
        let env_files = self.secrets.search(&context.sibling_checkouts(), &logins.home.linked);
        let home = logins.home.view(limits, &git.needed_paths());
        let mut layout = context.layout(limits, &env_files, home);
        let settings = logins.settings();
        self.secrets.learn(&logins.secrets(&settings));
        if limits.credentials == Credentials::None {
            settings.into_iter().for_each(|(path, redacted)| layout.withhold(path, redacted.text));
        }
        let guard = Guard::new(
            &layout.protected,
            &self.options.root,
            self.options.checkpoint_folder.join("set-aside"),
        );
        let wrapper = match backend {
            Backend::Bubblewrap(program) => {
                if git.signs() && limits.credentials != Credentials::All {
                    let warn = |error: &_| tracing::warn!(%error, "commands cannot sign commits");
                    layout.signer = self.signer(&git).inspect_err(warn).ok();
                }
                let store = Store::new(&self.options.checkpoint_folder);
                let mut arguments = bubblewrap::arguments(&layout, &store, &self.environment);
                arguments.extend(settings_folders::bubblewrap_arguments(limits, &self.options));
                if let Some(network) = network {
                    let folder = self.options.checkpoint_folder.join("network");
                    arguments.extend(network.bubblewrap_arguments(limits, &folder));
                } else if !limits.network {
                    arguments.push("--unshare-net".into());
                }
                Wrapper::Bubblewrap { program: program.clone(), arguments }
            }
            Backend::Seatbelt => {
                settings_folders::open_in_place(limits, &mut layout);
                let listeners = seatbelt::Listeners::find();
                let profile = seatbelt::profile(&layout, &self.options.root, &listeners);
                Wrapper::Seatbelt { profile }
            }
        };
        let uncovered = UncoveredFiles::new(&layout, limits, &self.options.root);
        Some(Confined { wrapper, guard, uncovered })
    }

    /// Adds to the mask all that a command outside the sandbox could print.
    pub(super) fn learn_secrets(&self) {
        let logins = self.logins();
        self.secrets.search(&[], &logins.home.linked);
        self.secrets.learn(&logins.secrets(&logins.settings()));
    }

    /// Takes the secrets that a confined command does not get out of its environment.
    pub(super) fn withhold_variables(&self, limits: &SandboxLimits, program: &mut Command) {
        for (name, must_be_set) in self.logins().withheld_variables(limits) {
            // Yarn refuses to start if its settings name a variable that is not set.
            if must_be_set {
                program.env(name, "withheld");
            } else {
                program.env_remove(name);
            }
        }
    }

    fn signer(&self, git: &GitConfig) -> std::io::Result<SignerAccess> {
        let mut kept = self.signer.lock();
        let signer = match kept.take().filter(Signer::is_reachable) {
            Some(signer) => signer,
            None => {
                let private = self.options.checkpoint_folder.join("signing");
                Signer::start(&private, &self.options.root, &self.environment)?
            }
        };
        kept.insert(signer).access(git)
    }

    fn context(&self) -> &Arc<SandboxContext> {
        let find = || Arc::new(SandboxContext::find(&self.options, &self.environment));
        self.context.get_or_init(find)
    }

    fn logins(&self) -> &Arc<CredentialGuard> {
        self.logins
            .get_or_init(|| Arc::new(CredentialGuard::find(&self.options, &self.environment)))
    }

    fn backend(&self) -> &Result<Backend, String> {
        self.backend.get_or_init(|| {
            if !self.options.sandbox {
                Err("The sandbox is switched off under \"sandbox\" in the config".to_owned())
            } else if cfg!(target_os = "linux") {
                bubblewrap::find(&self.environment).map(Backend::Bubblewrap)
            } else if Path::new(seatbelt::PROGRAM).exists() {
                Ok(Backend::Seatbelt)
            } else {
                Err("Porthole has a sandbox only for Linux and macOS".to_owned())
            }
        })
    }
}
