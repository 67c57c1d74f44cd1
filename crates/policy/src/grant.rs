use std::path::PathBuf;

use porthole_protocol::{Credentials, EnvTerms};

/// Proof that the rules, or the person, allowed a call. Only this crate can make one.
///
/// Its fields say what the sandbox lets a command do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grant {
    /// It may reach any host, and the real localhost. Otherwise each is judged as it is reached.
    pub network: bool,
    /// A rule denies some host, which holds even for a command that has the network.
    pub denies_hosts: bool,
    /// It installs packages, so it may reach their registries.
    pub installs: bool,
    /// It is the project's service, gate or set-up command.
    pub is_projects_own: bool,
    /// It gets the secrets of the `.env` files, and not just their plain settings.
    pub env_files: bool,
    pub env_terms: EnvTerms,
    pub credentials: Credentials,
    /// Paths that a rule or the person opened: outside the project, protected, or `.env` files.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Paths that stay unchanged, though they lie in the project.
    pub protected: Vec<PathBuf>,
}

impl Grant {
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.network &= other.network;
        self.denies_hosts |= other.denies_hosts;
        self.installs &= other.installs;
        self.is_projects_own &= other.is_projects_own;
        self.env_files &= other.env_files;
        self.env_terms.writable &= other.env_terms.writable;
        self.env_terms.closed.extend(other.env_terms.closed);
        self.credentials = self.credentials.min(other.credentials);
        self.readable.retain(|path| other.readable.contains(path));
        self.writable.retain(|path| other.writable.contains(path));
        let more: Vec<PathBuf> =
            other.protected.into_iter().filter(|path| !self.protected.contains(path)).collect();
        self.protected.extend(more);
        self
    }
}
