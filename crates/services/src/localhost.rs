//! This machine's own loopback, where the user's servers are.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::is_loopback_host;
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// The port of an address on the loopback.
pub fn loopback_port(url: &str) -> Option<u16> {
    let url = Url::parse(url).ok()?;
    let is_loopback = is_loopback_host(url.host_str()?);
    url.port_or_known_default().filter(|_| is_loopback)
}

pub(crate) fn free_port() -> Option<u16> {
    Some(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok()?.local_addr().ok()?.port())
}

pub(crate) async fn listens_on(port: u16) -> bool {
    let connecting = tokio::net::TcpStream::connect(("localhost", port));
    matches!(tokio::time::timeout(CONNECT_TIMEOUT, connecting).await, Ok(Ok(_)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    ThisProject,
    /// Another project's program. Ports such as 3000 are everyone's default.
    Other,
    /// A program that cannot be inspected, such as a container's proxy or another user's.
    Unknown,
}

/// Whose program listens on a port.
pub(crate) async fn owner(port: u16, root: &Path) -> Owner {
    let owners = tokio::task::spawn_blocking(move || owners(port)).await.unwrap_or_default();
    // A port that Porthole itself listens on belongs to another project's job.
    let is_here = |(id, folder): &(u32, PathBuf)| {
        let is_above = root.starts_with(folder) && folder.join(".git").exists();
        *id != std::process::id() && (folder.starts_with(root) || is_above)
    };
    match owners.as_slice() {
        [] => Owner::Unknown,
        owners if owners.iter().any(is_here) => Owner::ThisProject,
        _ => Owner::Other,
    }
}

/// The processes that listen on a port, each with its working folder.
#[cfg(target_os = "linux")]
fn owners(port: u16) -> Vec<(u32, PathBuf)> {
    use std::fs::{read_dir, read_link, read_to_string};
    const LISTENING: &str = "0A";

    let tables =
        ["/proc/net/tcp", "/proc/net/tcp6"].map(|it| read_to_string(it).unwrap_or_default());
    let socket_of = |row: &str| {
        let cells: Vec<&str> = row.split_whitespace().collect();
        let is_it = cells.get(1)?.ends_with(&format!(":{port:04X}")) && *cells.get(3)? == LISTENING;
        cells.get(9).filter(|_| is_it).map(|inode| PathBuf::from(format!("socket:[{inode}]")))
    };
    let sockets: Vec<_> = tables.iter().flat_map(|it| it.lines()).filter_map(socket_of).collect();
    let owner = |process: std::fs::DirEntry| {
        let id = process.file_name().to_str()?.parse().ok()?;
        let mut open = read_dir(process.path().join("fd")).ok()?.flatten();
        open.find(|file| read_link(file.path()).is_ok_and(|target| sockets.contains(&target)))?;
        Some((id, read_link(process.path().join("cwd")).ok()?))
    };
    read_dir("/proc").into_iter().flatten().flatten().filter_map(owner).collect()
}

#[cfg(not(target_os = "linux"))]
fn owners(port: u16) -> Vec<(u32, PathBuf)> {
    let lsof = |arguments: &[&str]| {
        let output = std::process::Command::new("lsof").args(arguments).output();
        output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default()
    };
    let owner = |id: &str| {
        let fields = lsof(&["-a", "-p", id, "-d", "cwd", "-Fn"]);
        Some((id.parse().ok()?, fields.lines().find_map(|line| line.strip_prefix('n'))?.into()))
    };
    lsof(&["-t", &format!("-iTCP:{port}"), "-sTCP:LISTEN"]).lines().filter_map(owner).collect()
}
