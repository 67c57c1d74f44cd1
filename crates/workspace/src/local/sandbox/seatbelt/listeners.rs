//! What listens on a Mac when a command starts. The command shares the real localhost and the
//! temporary folders, so these servers are closed to it by name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::local::sandbox::layout::real_path;

#[derive(Debug, Default, PartialEq)]
pub(in crate::local::sandbox) struct Listeners {
    /// None if the system did not list its TCP sockets.
    pub ports: Option<BTreeSet<u16>>,
    /// None if it did not list its Unix sockets.
    pub sockets: Option<BTreeSet<PathBuf>>,
}

impl Listeners {
    /// Unlike lsof, netstat also lists the sockets of other users.
    pub fn find() -> Self {
        match Command::new("/usr/sbin/netstat").arg("-an").env_clear().output() {
            Ok(output) => Self::parse(&String::from_utf8_lossy(&output.stdout)),
            Err(error) => {
                tracing::warn!(%error, "commands cannot connect to their own servers");
                Self::default()
            }
        }
    }

    fn parse(table: &str) -> Self {
        let mut found = Self::default();
        for line in table.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [protocol, _, _, address, _, state, ..] if protocol.starts_with("tcp") => {
                    let port = address.rsplit('.').next().and_then(|port| port.parse::<u16>().ok());
                    found.ports.get_or_insert_default().extend(port.filter(|_| state == "LISTEN"));
                }
                [_, "stream" | "dgram", ..] => {
                    // The path is the last column, and may hold spaces.
                    let path =
                        line.find(" /").map(|space| real_path(Path::new(&line[space + 1..])));
                    found.sockets.get_or_insert_default().extend(path);
                }
                _ => {}
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TCP: &str = "Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  192.0.2.7.50112        192.0.2.9.443          ESTABLISHED
udp4       0      0  *.5353                 *.*
";
    const UNIX: &str = "Active LOCAL (UNIX) domain sockets
Address          Type   Recv-Q Send-Q            Inode             Conn             Refs          Nextref Addr
a1a1a1a1a1a1a1a1 stream      0      0                0 b2b2b2b2b2b2b2b2                0                0
c3c3c3c3c3c3c3c3 stream      0      0 d4d4d4d4d4d4d4d4                0                0                0 /private/tmp/an editor.sock
";

    #[test]
    fn netstat_gives_the_listening_ports_and_the_named_sockets() {
        let found = Listeners::parse(&[TCP, UNIX].concat());
        assert_eq!(found.ports, Some([3000, 5432, 6379].into()));
        assert_eq!(found.sockets, Some(["/private/tmp/an editor.sock".into()].into()));
    }

    #[test]
    fn a_missing_table_is_not_taken_for_an_empty_one() {
        assert_eq!(Listeners::parse(UNIX).ports, None);
        assert_eq!(Listeners::parse(TCP).sockets, None);
    }
}
