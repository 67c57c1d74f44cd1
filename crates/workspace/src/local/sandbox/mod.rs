//! Confines commands: with bubblewrap on Linux, and with Seatbelt on macOS.
//!
//! `layout` decides what a command may see and write, and the two back ends translate that.

mod bubblewrap;
mod caches;
mod env_files;
mod env_git;
mod git;
mod guard;
mod layout;
mod reads;
mod screen;
mod seatbelt;
mod secrets;
mod sockets;
mod stand_ins;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod wrapper;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) use self::git::Repository as GitFolders;
pub(super) use self::guard::Guard;
use self::layout::Surroundings;
use self::reads::Reads;
pub(super) use self::screen::Screen;
use self::screen::Withheld;
pub(super) use self::secrets::Secrets;
use self::secrets::{EnvFile, Share};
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
    surroundings: OnceLock<Surroundings>,
    pub(super) secrets: Arc<Secrets>,
    reads: Arc<Reads>,
}

enum Backend {
    Bubblewrap(PathBuf),
    Seatbelt,
}

impl Sandbox {
    pub(super) fn new(options: LocalOptions, environment: Environment) -> Self {
        let (backend, surroundings) = (OnceLock::new(), OnceLock::new());
        let secrets = Arc::new(Secrets::new(options.root.clone()));
        Self { options, environment, backend, surroundings, secrets, reads: Arc::default() }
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
    ) -> Option<(Wrapper, Guard)> {
        let backend = self.backend().as_ref().ok()?;
        let surroundings =
            self.surroundings.get_or_init(|| Surroundings::find(&self.options, &self.environment));
        let env_files = self.secrets.search(&surroundings.twins());
        let layout = surroundings.layout(limits, &env_files);
        let guard = Guard::new(&layout.protected, self.options.shadow_folder.join("set-aside"));
        let wrapper = match backend {
            Backend::Bubblewrap(program) => {
                let store = Store::new(&self.options.shadow_folder);
                let mut arguments = bubblewrap::arguments(&layout, &store, &self.environment);
                if let Some(network) = network {
                    let folder = self.options.shadow_folder.join("network");
                    arguments.extend(network.bubblewrap_arguments(limits, &folder));
                } else if !limits.network {
                    arguments.push("--unshare-net".into());
                }
                Wrapper::Bubblewrap { program: program.clone(), arguments }
            }
            Backend::Seatbelt => Wrapper::Seatbelt { profile: seatbelt::profile(&layout) },
        };
        Some((wrapper, guard))
    }

    /// For a command that is about to start. `limits` are those that it was just confined to.
    pub(super) fn screen(&self, limits: Option<&SandboxLimits>, is_job: bool) -> Screen {
        let mut withheld = Vec::new();
        if let Some(limits) = limits {
            let lacks = |file: &Arc<EnvFile>| {
                !file.redacted.withheld.is_empty() && file.share(limits) == Share::Settings
            };
            withheld
                .extend(self.secrets.files().into_iter().filter(lacks).map(|it| self.watch(it)));
        } else {
            self.secrets.search(&[]);
        }
        let may_load = limits.is_some_and(|limits| limits.env_terms.may_load);
        Screen::new(Arc::clone(&self.secrets), withheld, may_load, is_job)
    }

    fn watch(&self, file: Arc<EnvFile>) -> Withheld {
        let store = Store::new(&self.options.shadow_folder);
        let stand_in = stand_ins::of(&file, Share::Settings, &store).ok();
        Withheld {
            shown: crate::display_path(&self.options.root, &file.path),
            stand_in: stand_in.and_then(|path| self.reads.watch(&path)),
            is_mentioned: false,
            file,
        }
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
