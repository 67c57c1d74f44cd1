//! The sockets through which a command could act outside the sandbox. A read-only mount does not
//! stop a connection, so they have to be out of sight.

use std::path::{Path, PathBuf};

use super::layout::real_path;
use crate::local::environment::Environment;

/// A program that finds these set would try, and fail slowly.
pub(super) const VARIABLES: [&str; 5] =
    ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "DOCKER_HOST", "WAYLAND_DISPLAY", "XAUTHORITY"];

/// `/run` has those of Wayland, D-Bus, systemd, Docker and Podman.
const SYSTEM_SOCKETS: [&str; 4] =
    ["/run", "/var/run/docker.sock", "/tmp/.X11-unix", "/tmp/.ICE-unix"];

const HOME_SOCKETS: [&str; 6] =
    [".Xauthority", ".docker/run", ".docker/desktop", ".colima", ".lima", ".orbstack/run"];

/// Programs and disks that some systems keep under `/run`.
const UNRELATED: [&str; 3] = ["/run/current-system", "/run/opengl-driver", "/run/media"];

/// Name resolution and local databases.
const NETWORK_SOCKETS: [&str; 5] =
    ["/etc/resolv.conf", "/run/systemd/resolve", "/run/nscd", "/run/postgresql", "/run/mysqld"];

pub(super) struct Sockets {
    pub(super) hidden: Vec<PathBuf>,
    /// Lie in a hidden folder, and stay visible.
    pub(super) unrelated: Vec<PathBuf>,
    /// Visible to a command that has the network.
    pub(super) network: Vec<PathBuf>,
    /// The agents of ssh and GPG, which act with the user's keys.
    pub(super) key_agents: Vec<PathBuf>,
}

impl Sockets {
    pub(super) fn find(environment: &Environment) -> Self {
        let user = rustix::process::getuid().as_raw();
        let home = environment.path("HOME");
        let mut hidden = Vec::from(SYSTEM_SOCKETS.map(PathBuf::from));
        hidden.push(format!("/tmp/tmux-{user}").into());
        hidden.extend(home.iter().flat_map(|home| HOME_SOCKETS.map(|name| home.join(name))));
        hidden.extend(environment.path("XDG_RUNTIME_DIR").filter(|dir| dir != Path::new("/tmp")));
        hidden.extend(VARIABLES.iter().filter_map(|name| socket_in(environment.text(name)?)));

        // Version managers put links under `/run` on the PATH, so these are kept as they are named.
        let unrelated = UNRELATED.map(PathBuf::from).into_iter();
        let gpg_agent = environment.path("XDG_RUNTIME_DIR").map(|folder| folder.join("gnupg"));
        let key_agents = environment.path("SSH_AUTH_SOCK").into_iter().chain(gpg_agent);
        let network = NETWORK_SOCKETS.map(PathBuf::from).into_iter();
        Self {
            hidden: hidden.iter().map(|path| real_path(path)).collect(),
            unrelated: unrelated.chain(environment.program_folders()).collect(),
            network: network.map(|path| real_path(&path)).collect(),
            key_agents: key_agents.map(|path| real_path(&path)).collect(),
        }
    }
}

/// The path in `/a`, `unix:///a` or `unix:path=/a,guid=1`.
fn socket_in(address: &str) -> Option<PathBuf> {
    let path =
        ["unix://", "unix:path=", ""].iter().find_map(|start| address.strip_prefix(start))?;
    let path = Path::new(path.split(',').next()?);
    path.is_absolute().then(|| path.to_owned())
}

/// X11 and D-Bus also listen on abstract sockets, which no mount hides from a command that shares
/// the network. This binds the calling thread and all that it starts, from Linux 6.12 on.
#[cfg(target_os = "linux")]
pub(super) fn forbid_abstract_sockets() -> Result<(), landlock::RulesetError> {
    use landlock::{Ruleset, RulesetAttr, Scope};

    Ruleset::default().scope(Scope::AbstractUnixSocket)?.create()?.restrict_self()?;
    Ok(())
}
