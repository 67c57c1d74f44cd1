//! A real sshd on loopback, behind a port whose connections a test can cut.

use std::io::Write;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

/// It ends when its input does, so also when the test is killed, and takes its folder with it.
const RUN_SSHD: &str = r#"
    PATH=$PATH:/usr/sbin
    "$(command -v sshd)" -D -e -f "$1/sshd_config" 2>"$1/log" &
    read -r _
    kill $!
    rm -rf "$1"
"#;

pub struct SshHost {
    /// What its ssh config calls it.
    pub name: String,
    folder: PathBuf,
    network: Arc<Network>,
    _sshd: Child,
}

#[derive(Default)]
struct Network {
    is_down: AtomicBool,
    connections: Mutex<Vec<TcpStream>>,
}

impl SshHost {
    pub fn start(name: &str) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder").keep();
        let folder = folder.canonicalize().expect("its real path");
        for key in ["host_key", "key"] {
            let mut keygen = Command::new("ssh-keygen");
            let made = keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.join(key));
            assert!(made.status().expect("ssh-keygen, from openssh-client").success());
        }
        // Root's sshd needs it, and anyone else's does not.
        let _ = std::fs::create_dir_all("/run/sshd");
        let (front, sshd_port) = (listen(), port_of(&listen()));
        write_configs(&folder, name, sshd_port, port_of(&front));

        let mut sshd = Command::new("sh");
        sshd.args(["-c", RUN_SSHD, "sh"]).arg(&folder).stdin(Stdio::piped());
        let sshd = sshd.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("sh");
        wait_for_sshd(&folder, sshd_port);
        let network = Arc::new(Network::default());
        let passing = Arc::clone(&network);
        std::thread::spawn(move || passing.pass_on(&front, sshd_port));
        Self { name: name.to_owned(), folder, network, _sshd: sshd }
    }

    /// For `ssh -F`.
    pub fn ssh_config(&self) -> PathBuf {
        self.folder.join("ssh_config")
    }

    /// The worker's folder there.
    pub fn data(&self) -> PathBuf {
        self.folder.join("worker")
    }

    /// As a workspace in a config file.
    pub fn workspace(&self) -> Value {
        json!({
            "type": "ssh",
            "host": self.name,
            "options": ["-F", self.ssh_config()],
            "data": self.data(),
            "worker": worker_program(),
            "environment": { "TEST_HOST": self.name },
        })
    }

    /// Breaks every connection, and lets no new one through.
    pub fn go_down(&self) {
        self.network.is_down.store(true, Ordering::SeqCst);
        for connection in self.network.connections.lock().drain(..) {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }

    pub fn come_up(&self) {
        self.network.is_down.store(false, Ordering::SeqCst);
    }

    /// The ids of the workers and their relays that run there.
    #[cfg(target_os = "linux")]
    pub fn workers(&self) -> Vec<u32> {
        let is_ours = |process: &PathBuf| {
            process.join("exe").read_link().is_ok_and(|program| program.starts_with(self.data()))
        };
        let processes = std::fs::read_dir("/proc").expect("/proc").flatten().map(|it| it.path());
        processes.filter(is_ours).filter_map(|it| it.file_name()?.to_str()?.parse().ok()).collect()
    }
}

impl Network {
    fn pass_on(&self, front: &TcpListener, port: u16) {
        for client in front.incoming().flatten() {
            let mut connections = self.connections.lock();
            if !self.is_down.load(Ordering::SeqCst)
                && let Ok(server) = TcpStream::connect(("127.0.0.1", port))
            {
                copy(&client, &server);
                copy(&server, &client);
                connections.extend([client, server]);
            }
        }
    }
}

fn copy(from: &TcpStream, to: &TcpStream) {
    let [mut from, mut to] = [from, to].map(|it| it.try_clone().expect("a second handle"));
    let _ = to.set_nodelay(true);
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut from, &mut to).and_then(|_| to.flush());
        let _ = to.shutdown(Shutdown::Write);
    });
}

/// Cargo puts it one folder above the tests' programs.
pub fn worker_program() -> PathBuf {
    let test = std::env::current_exe().expect("the test's own path");
    let worker = test.ancestors().nth(2).expect("cargo's folder").join("porthole-worker");
    assert!(worker.exists(), "Build the worker first: cargo build --bin porthole-worker");
    worker
}

fn write_configs(folder: &Path, name: &str, sshd_port: u16, front_port: u16) {
    let at = folder.display();
    let host_key = std::fs::read_to_string(folder.join("host_key.pub")).expect("the host's key");
    let sshd = format!(
        "ListenAddress 127.0.0.1:{sshd_port}\nHostKey {at}/host_key\nPidFile none\nUsePAM no\n\
         AuthorizedKeysFile {at}/key.pub\nStrictModes no\nPasswordAuthentication no\n\
         MaxStartups 100\nSetEnv HOME={at}\n"
    );
    let ssh = format!(
        "Host {name}\nHostName 127.0.0.1\nPort {front_port}\nIdentityFile {at}/key\n\
         IdentitiesOnly yes\nHostKeyAlias {name}\nUserKnownHostsFile {at}/known_hosts\n\
         KexAlgorithms curve25519-sha256\n"
    );
    let known = format!("{name} {host_key}");
    // A login shell resets the PATH, and the tests need the programs that they were started with.
    let profile = format!("PATH='{}'\n", std::env::var("PATH").unwrap_or_default());
    let files =
        [("sshd_config", sshd), ("ssh_config", ssh), ("known_hosts", known), (".profile", profile)];
    for (file, text) in files {
        std::fs::write(folder.join(file), text).expect("a file in the temporary folder");
    }
}

fn wait_for_sshd(folder: &Path, port: u16) {
    for _ in 0..1000 {
        if TcpStream::connect(("127.0.0.1", port)).is_ok() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let log = std::fs::read_to_string(folder.join("log")).unwrap_or_default();
    panic!("sshd, from openssh-server, did not start: {log}");
}

fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").expect("a free port")
}

fn port_of(listener: &TcpListener) -> u16 {
    listener.local_addr().expect("its address").port()
}
