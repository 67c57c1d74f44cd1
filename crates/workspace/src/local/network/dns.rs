//! The private network's name server.
//!
//! It gives each name an address that stands for it, and asks nobody: a real lookup would itself
//! carry text to a host that was never allowed. Porthole resolves the name once it is allowed.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, io};

use indexmap::IndexSet;
use parking_lot::Mutex;
use porthole_protocol::{Endpoint, is_loopback};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};
use tokio::net::UdpSocket;
use tokio_util::task::AbortOnDropHandle;

use crate::NetworkPolicy;

/// 198.18.0.0/15 is set aside for benchmarks, so no real host has one of these.
const FIRST_FAKE_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
const MAX_NAMES: usize = 65_000;
const TTL_SECONDS: u32 = 3600;
const MAX_PACKET: usize = 4096;
const DNS_PORT: u16 = 53;
const UPSTREAM_TIMEOUT: Duration = Duration::from_secs(5);

const RESOLV_CONF: &str = "/etc/resolv.conf";
const HOSTS: &str = "/etc/hosts";
/// Through these, a name would be resolved without this server.
const OTHER_RESOLVERS: [&str; 2] = ["/run/systemd/resolve", "/run/nscd"];

pub(super) struct Resolver {
    zone: Arc<Zone>,
    _serving: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Zone {
    names: Mutex<IndexSet<String>>,
    /// The policies of the running commands, the oldest first.
    policies: Mutex<Vec<Weak<dyn NetworkPolicy>>>,
}

impl Resolver {
    pub fn start(socket: std::net::UdpSocket) -> io::Result<Self> {
        let zone = Arc::new(Zone::default());
        let serving = serve(Arc::new(UdpSocket::from_std(socket)?), Arc::clone(&zone));
        Ok(Self { zone, _serving: AbortOnDropHandle::new(tokio::spawn(serving)) })
    }

    /// The name that an address stands for.
    pub fn name_of(&self, address: IpAddr) -> Option<String> {
        let IpAddr::V4(address) = address.to_canonical() else { return None };
        let index = address.to_bits().checked_sub(FIRST_FAKE_ADDRESS)?;
        self.zone.names.lock().get_index(index as usize).cloned()
    }

    /// A query does not say which command sent it, so the newest one's policy judges it.
    pub fn add_policy(&self, policy: &Arc<dyn NetworkPolicy>) {
        let mut policies = self.zone.policies.lock();
        policies.retain(|policy| policy.strong_count() > 0);
        policies.push(Arc::downgrade(policy));
    }
}

async fn serve(socket: Arc<UdpSocket>, zone: Arc<Zone>) {
    let mut buffer = vec![0; MAX_PACKET];
    while let Ok((length, asker)) = socket.recv_from(&mut buffer).await {
        let (query, socket, zone) = (buffer[..length].to_vec(), socket.clone(), zone.clone());
        tokio::spawn(async move {
            let answer = zone.answer(&query).await?;
            socket.send_to(&answer, asker).await.ok()
        });
    }
}

impl Zone {
    async fn answer(&self, query: &[u8]) -> Option<Vec<u8>> {
        let query = Packet::parse(query).ok()?;
        let question = query.questions.first()?.clone();
        let name = question.qname.to_string().to_ascii_lowercase();
        let mut reply = Packet::new_reply(query.id());
        reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
        reply.questions.push(question.clone());
        match question.qtype {
            _ if !is_host_name(&name) => *reply.rcode_mut() = RCODE::NameError,
            QTYPE::TYPE(TYPE::A) => match self.address_of(&name) {
                Some(address) => {
                    let data = RData::A(address.into());
                    let record = ResourceRecord::new(question.qname, CLASS::IN, TTL_SECONDS, data);
                    reply.answers.push(record);
                }
                None => *reply.rcode_mut() = RCODE::ServerFailure,
            },
            // Nothing can stand in for these, as `mongodb+srv://` needs them.
            QTYPE::TYPE(TYPE::SRV | TYPE::TXT | TYPE::MX) => {
                // A new packet, so that nothing but the judged name leaves.
                let mut forwarded = Packet::new_query(query.id());
                forwarded.set_flags(PacketFlag::RECURSION_DESIRED);
                forwarded.questions.push(question);
                match self.ask_upstream(&name, &forwarded.build_bytes_vec().ok()?).await {
                    Some(answer) => return Some(answer),
                    None => *reply.rcode_mut() = RCODE::Refused,
                }
            }
            _ => {}
        }
        reply.build_bytes_vec().ok()
    }

    fn address_of(&self, name: &str) -> Option<Ipv4Addr> {
        if Endpoint::new(name, 0).is_localhost() {
            return Some(Ipv4Addr::LOCALHOST);
        }
        let mut names = self.names.lock();
        let has_room = names.len() < MAX_NAMES || names.contains(name);
        let index = has_room.then(|| names.insert_full(name.to_owned()).0)?;
        Some(Ipv4Addr::from_bits(FIRST_FAKE_ADDRESS + u32::try_from(index).ok()?))
    }

    async fn ask_upstream(&self, name: &str, query: &[u8]) -> Option<Vec<u8>> {
        let policy = self.policies.lock().iter().rev().find_map(Weak::upgrade)?;
        // `_mongodb._tcp.cluster.example` is a service of `cluster.example`.
        let labels: Vec<&str> = name.split('.').skip_while(|it| it.starts_with('_')).collect();
        policy.permit(&Endpoint::new(&labels.join("."), DNS_PORT)).await.ok()?;

        let settings = tokio::fs::read_to_string(RESOLV_CONF).await.ok()?;
        let mut servers = settings.lines().filter_map(|line| line.strip_prefix("nameserver"));
        let server: IpAddr = servers.find_map(|server| server.trim().parse().ok())?;
        let any = if server.is_ipv6() { "[::]:0" } else { "0.0.0.0:0" };
        let socket = UdpSocket::bind(any).await.ok()?;
        socket.connect((server, DNS_PORT)).await.ok()?;
        socket.send(query).await.ok()?;
        let mut answer = Vec::with_capacity(MAX_PACKET);
        tokio::time::timeout(UPSTREAM_TIMEOUT, socket.recv_buf(&mut answer)).await.ok()?.ok()?;
        Some(answer)
    }
}

/// A name goes into questions and rules, so it holds nothing that a host's name cannot.
fn is_host_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let never_exists = [".invalid", ".arpa"].iter().any(|end| name.ends_with(end));
    !name.is_empty() && name.bytes().all(is_plain) && !never_exists
}

/// The mounts that send a command's lookups to this server. Their files are kept in `folder`.
pub(super) fn bubblewrap_arguments(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    for resolver in OTHER_RESOLVERS.into_iter().filter(|path| Path::new(path).is_dir()) {
        arguments.extend(["--tmpfs".into(), resolver.into()]);
    }
    let mut cover = |path: &str, content: &str| {
        let Ok(target) = fs::canonicalize(path) else { return Ok(()) };
        let file = folder.join(porthole_text::content_hash(content.as_bytes()));
        if !file.exists() {
            fs::create_dir_all(folder)?;
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&draft, content)?;
            draft.persist(&file)?;
        }
        arguments.extend(["--ro-bind".into(), file.into(), target.into()]);
        io::Result::Ok(())
    };
    cover(RESOLV_CONF, "nameserver 127.0.0.1\n")?;
    let hosts = fs::read_to_string(HOSTS).unwrap_or_default();
    if hosts.lines().any(names_another_machine) {
        let kept = hosts.lines().filter(|line| !names_another_machine(line));
        cover(HOSTS, &kept.map(|line| format!("{line}\n")).collect::<String>())?;
    }
    Ok(arguments)
}

/// Such a line would give a command an address, and Porthole no name to judge.
fn names_another_machine(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let address = words.next().and_then(|address| address.parse().ok());
    // Debian lists multicast groups under names such as `ip6-allnodes`.
    address.is_some_and(|address| !is_loopback(address)) && !words.all(|it| it.starts_with("ip6-"))
}
