use std::path::PathBuf;

use porthole_protocol::{Access, Credentials, EnvFileAccess};

/// Proof that the rules, or the user, allowed a call. Only this crate can make one.
///
/// It carries the accesses that were allowed. Its public fields say what the sandbox lets a
/// command do.
#[derive(Clone, Debug)]
pub struct Grant {
    pub(crate) accesses: Vec<Access>,
    /// The command may reach any host, and the real localhost. Otherwise each host is judged when
    /// it is reached.
    pub network: bool,
    /// A rule denies some host, which holds even for a command that has the network.
    pub denies_hosts: bool,
    /// The command installs packages, so it may reach their registries.
    pub installs: bool,
    /// The command is the project's service, gate or setup command.
    pub is_projects_own: bool,
    /// The command gets the secrets of the `.env` files, and not just their plain settings.
    pub env_files: bool,
    pub env_file_access: EnvFileAccess,
    pub credentials: Credentials,
    /// Paths that a rule or the user opened: outside the project, protected, or `.env` files.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Paths that stay unchanged, though they lie in the project.
    pub protected: Vec<PathBuf>,
}

impl Grant {
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// Keeps only what both grants allow.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.accesses.retain(|access| other.accesses.contains(access));
        self.network &= other.network;
        self.denies_hosts |= other.denies_hosts;
        self.installs &= other.installs;
        self.is_projects_own &= other.is_projects_own;
        self.env_files &= other.env_files;
        self.env_file_access.writable &= other.env_file_access.writable;
        self.env_file_access.closed.extend(other.env_file_access.closed);
        self.credentials = self.credentials.min(other.credentials);
        self.readable.retain(|path| other.readable.contains(path));
        self.writable.retain(|path| other.writable.contains(path));
        let more: Vec<PathBuf> =
            other.protected.into_iter().filter(|path| !self.protected.contains(path)).collect();
        self.protected.extend(more);
        self
    }
}
