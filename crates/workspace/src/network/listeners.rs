//! The TCP sockets of a network, as Linux lists them under `/proc/net`.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::net::{IpAddr, SocketAddr};

use parking_lot::Mutex;

const LISTEN: &str = "0A";

/// An open table goes on showing the network that it was opened in.
pub(crate) struct SocketTables(Mutex<Vec<File>>);

#[derive(Debug, PartialEq)]
struct Row {
    local: SocketAddr,
    listens: bool,
    user: u32,
}

impl SocketTables {
    pub fn new(tables: Vec<File>) -> Self {
        Self(Mutex::new(tables))
    }

    pub fn of_this_machine() -> Self {
        let tables = ["/proc/self/net/tcp", "/proc/self/net/tcp6"];
        Self::new(tables.into_iter().filter_map(|path| File::open(path).ok()).collect())
    }

    pub fn listeners(&self) -> Vec<SocketAddr> {
        let tables = self.0.lock();
        // Listening sockets come first, and a busy machine has thousands of other rows.
        let listening = |table| rows(table).take_while(|row| row.listens);
        tables.iter().flat_map(listening).map(|row| row.local).collect()
    }

    /// The user whose socket has this address.
    pub fn owner(&self, local: SocketAddr) -> Option<u32> {
        let tables = self.0.lock();
        tables.iter().flat_map(rows).find(|row| row.local == local).map(|row| row.user)
    }
}

fn rows(mut table: &File) -> impl Iterator<Item = Row> {
    let lines = table.rewind().ok().map(|()| BufReader::new(table).lines());
    lines.into_iter().flatten().map_while(Result::ok).filter_map(|line| parse(&line))
}

fn parse(line: &str) -> Option<Row> {
    let columns: Vec<&str> = line.split_whitespace().collect();
    let (address, port) = columns.get(1)?.split_once(':')?;
    Some(Row {
        local: SocketAddr::new(parse_address(address)?, u16::from_str_radix(port, 16).ok()?),
        listens: *columns.get(3)? == LISTEN,
        user: columns.get(7)?.parse().ok()?,
    })
}

/// The kernel prints an address as 32-bit words in the machine's own byte order.
fn parse_address(hex: &str) -> Option<IpAddr> {
    let mut bytes = Vec::new();
    for start in (0..hex.len()).step_by(8) {
        bytes.extend(u32::from_str_radix(hex.get(start..start + 8)?, 16).ok()?.to_ne_bytes());
    }
    match <[u8; 4]>::try_from(bytes.as_slice()) {
        Ok(octets) => Some(octets.into()),
        Err(_) => Some(IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical()),
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn lists_a_listener_while_it_lives_and_knows_who_connects() {
        let tables = SocketTables::of_this_machine();
        let listener = TcpListener::bind("127.0.0.3:0").unwrap();
        let address = listener.local_addr().unwrap();
        let visitor = TcpStream::connect(address).unwrap();
        let from = visitor.local_addr().unwrap();
        assert!(tables.listeners().contains(&address) && !tables.listeners().contains(&from));
        assert_eq!(tables.owner(from), Some(rustix::process::geteuid().as_raw()));
    }
}
