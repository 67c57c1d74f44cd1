//! The sandbox on macOS: a layout as a Seatbelt profile, in which the last matching rule wins.

mod listeners;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use self::listeners::Listeners;
use super::layout::{Exposure, Layout};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The services are those for users and groups, logs and file events. The window server, Launch
/// Services, the pasteboard and the keychain are not among them. `kern.procargs` would give
/// the environment of other processes, with their API keys.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read* sysctl-read user-preference-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-write* file-ioctl
  (regex #"^/dev/(null|zero|ptmx|tty|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.sysmond")
  (global-name "com.apple.FSEvents"))
"#;

/// A test's server listens on localhost.
const LISTENING: &str = r#"(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
"#;

/// Internet sockets, name resolution and certificate checks.
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.networkd")
  (global-name "com.apple.trustd.agent"))
"#;

/// git's credential helper and `gh` keep their tokens in the keychain.
const KEYCHAIN: &str = r#"(allow mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.securityd.xpc"))
"#;

/// Homebrew's PostgreSQL and MySQL listen in `/tmp`, under names that start like this.
const DATABASE_SOCKETS: [&str; 2] = [".s.PGSQL.", "mysql"];

pub(super) fn profile(layout: &Layout, root: &Path, listeners: &Listeners) -> String {
    let mut profile = BASE.to_owned();
    if layout.network {
        profile += NETWORK;
    } else {
        profile += &localhost_rules(listeners);
    }
    profile += &socket_rules(layout, root, listeners);
    if let Some(key_agents) = &layout.key_agents {
        profile += KEYCHAIN;
        profile.extend(key_agents.iter().map(|agent| connection_rule("allow", agent)));
    }
    profile + &file_rules(layout)
}

/// A command reaches the servers that it starts, and none that was there before it.
fn localhost_rules(listeners: &Listeners) -> String {
    let mut rules = LISTENING.to_owned();
    if let Some(ports) = &listeners.ports {
        rules += "(allow network-outbound (remote tcp \"localhost:*\"))\n";
        for port in ports {
            rules += &format!("(deny network-outbound (remote tcp \"localhost:{port}\"))\n");
        }
    }
    rules
}

/// A command uses Unix sockets where it may write, but not those that other programs keep in the
/// temporary folders: editors, launchd and container engines act for whoever connects.
fn socket_rules(layout: &Layout, root: &Path, listeners: &Listeners) -> String {
    let mut rules = String::new();
    for path in layout.paths.keys() {
        let is_checked = listeners.sockets.is_some() || path.starts_with(root);
        if layout.is_writable(path) && is_checked {
            let place = format!("(local unix-socket (subpath {}))", quoted(path));
            rules += &format!("(allow network-bind network-inbound {place})\n");
            rules += &connection_rule("allow", path);
        } else if path.parent().is_some_and(|folder| layout.is_writable(folder)) {
            rules += &connection_rule("deny", path);
        }
    }
    let is_foreign = |socket: &&PathBuf| layout.is_writable(socket) && !socket.starts_with(root);
    for socket in listeners.sockets.iter().flatten().filter(is_foreign) {
        if !(layout.network && is_database(socket)) {
            rules += &connection_rule("deny", socket);
        }
    }
    rules
}

fn connection_rule(verdict: &str, path: &Path) -> String {
    format!("({verdict} network-outbound (remote unix-socket (subpath {})))\n", quoted(path))
}

fn is_database(socket: &Path) -> bool {
    let name = socket.file_name().unwrap_or_default().to_string_lossy();
    DATABASE_SOCKETS.iter().any(|start| name.starts_with(start))
}

fn file_rules(layout: &Layout) -> String {
    let mut rules = String::new();
    // The map's order puts a folder before what is in it.
    for (path, exposure) in &layout.paths {
        let place = format!("(subpath {})", quoted(path));
        rules += &match exposure {
            Exposure::Writable | Exposure::Granted => {
                format!("(allow file-read-data file-write* {place})\n")
            }
            Exposure::ReadOnly => {
                format!("(allow file-read-data {place})\n(deny file-write* {place})\n")
            }
            Exposure::Hidden | Exposure::Private | Exposure::Secret => {
                format!("(deny file-read-data file-write* {place})\n")
            }
        };
    }
    // Rules go by path, so renaming a folder would carry a file out from under its rule.
    let secrets = layout.paths.iter().filter(|(_, exposure)| **exposure == Exposure::Secret);
    let pinned = layout.protected.iter().chain(secrets.map(|(path, _)| path));
    let folders = pinned.flat_map(|path| path.ancestors().skip(1));
    let folders: BTreeSet<_> = folders.filter(|f| layout.is_writable(f)).collect();
    for folder in folders {
        rules += &format!("(deny file-write-unlink (literal {}))\n", quoted(folder));
    }
    rules
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}
