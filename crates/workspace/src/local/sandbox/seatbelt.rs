//! The sandbox on macOS: a layout as a Seatbelt profile, in which the last matching rule wins.

use std::path::Path;

use super::layout::{Exposure, Layout};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The services are those for users and groups, logs and file events. The window server, Launch
/// Services, the pasteboard and the keychain are not among them.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read* sysctl-read user-preference-read ipc-posix-sem ipc-posix-shm pseudo-tty)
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

/// Internet sockets, name resolution and certificate checks. No other Unix socket is opened.
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.networkd")
  (global-name "com.apple.trustd.agent"))
"#;

pub(super) fn profile(layout: &Layout) -> String {
    let mut profile = BASE.to_owned();
    if layout.network {
        profile += NETWORK;
    }
    // The map's order puts a folder before what is in it.
    for (path, exposure) in &layout.paths {
        let place = format!("(subpath {})", quoted(path));
        profile += &match exposure {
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
    let folders: std::collections::BTreeSet<_> =
        folders.filter(|f| layout.is_writable(f)).collect();
    for folder in folders {
        profile += &format!("(deny file-write-unlink (literal {}))\n", quoted(folder));
    }
    profile
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrower_rules_come_after_wider_ones() {
        let paths = [
            ("/app/.git/hooks", Exposure::ReadOnly),
            ("/app/.env", Exposure::Secret),
            ("/keys", Exposure::Hidden),
            ("/app", Exposure::Writable),
        ];
        let layout = Layout {
            paths: paths.map(|(path, exposure)| (path.into(), exposure)).into(),
            protected: vec!["/app/.git/hooks".into()],
            ..Layout::default()
        };
        let rules = r#"(allow file-read-data file-write* (subpath "/app"))
(deny file-read-data file-write* (subpath "/app/.env"))
(allow file-read-data (subpath "/app/.git/hooks"))
(deny file-write* (subpath "/app/.git/hooks"))
(deny file-read-data file-write* (subpath "/keys"))
(deny file-write-unlink (literal "/app"))
(deny file-write-unlink (literal "/app/.git"))
"#;
        assert_eq!(profile(&layout).strip_prefix(BASE), Some(rules));
    }

    #[test]
    fn only_a_grant_opens_the_network() {
        assert!(!profile(&Layout::default()).contains("network"));
        assert!(profile(&Layout { network: true, ..Layout::default() }).ends_with(NETWORK));
    }

    #[test]
    fn a_path_cannot_end_its_string() {
        let path = Path::new(r#"/a\") (allow default"#);
        assert_eq!(quoted(path), r#""/a\\\") (allow default""#);
    }
}
