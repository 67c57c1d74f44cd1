//! Signs a sandboxed git's commits and tags outside the sandbox, so that no key has to enter it.
//!
//! In the sandbox, git's signing program is the running Porthole under another name. It hands what
//! is to be signed to a socket, behind which the user's own gpg or ssh-keygen signs it.

#[cfg(target_os = "linux")]
mod client;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;
use tokio_util::task::AbortOnDropHandle;

use super::git_config::GitConfig;
use crate::local::blocking;
use crate::local::environment::Environment;

/// `/dev` is new in each sandbox, so these need no place on the real disk.
const PROGRAM: &str = "/dev/porthole-sign";
const SOCKET: &str = "/dev/porthole-sign.socket";
/// Names the program that git would have run, for all that needs no key of the user's.
const FALLBACK_VARIABLE: &str = "PORTHOLE_SIGNING_PROGRAM";
const MAX_REQUEST_BYTES: u64 = 16 << 20;
/// The user may have to type a passphrase, or touch a key.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
struct Request {
    /// The key that git asked gpg for. An ssh key is always the configured one.
    key: String,
    #[serde(with = "serde_bytes")]
    object: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
struct Response {
    /// Empty if it was not signed.
    signature: String,
    /// What the program wrote to standard error, where git reads gpg's status.
    messages: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    OpenPgp,
    X509,
    Ssh,
}

impl Format {
    fn of(config: &GitConfig) -> Self {
        match config.get("gpg.format") {
            Some("ssh") => Self::Ssh,
            Some("x509") => Self::X509,
            _ => Self::OpenPgp,
        }
    }

    /// The config key that names its program, and the usual program.
    fn setting(self) -> (&'static str, &'static str) {
        match self {
            Self::OpenPgp => ("gpg.openpgp.program", "gpg"),
            Self::X509 => ("gpg.x509.program", "gpgsm"),
            Self::Ssh => ("gpg.ssh.program", "ssh-keygen"),
        }
    }

    fn program(self, config: &GitConfig) -> &str {
        let (key, usual) = self.setting();
        let older = config.get_own("gpg.program").filter(|_| self == Self::OpenPgp);
        config.get_own(key).or(older).unwrap_or(usual)
    }
}

/// What a sandbox needs in order to reach the signer.
pub(super) struct SignerAccess {
    /// Each mount's path in the sandbox, and its real path.
    pub files: [(PathBuf, PathBuf); 2],
    pub git_setting: (&'static str, &'static str),
    pub variable: (&'static str, &'static str),
}

pub(super) struct Signer {
    folder: TempDir,
    _serving: AbortOnDropHandle<()>,
}

impl Signer {
    /// No command may be able to write in `private`.
    pub fn start(private: &Path, root: &Path, environment: &Environment) -> io::Result<Self> {
        std::fs::create_dir_all(private)?;
        let folder = tempfile::tempdir_in(private)?;
        // A socket's path may be only about 100 bytes long.
        let opened = File::open(&folder)?;
        let listener = UnixListener::bind(format!("/proc/self/fd/{}/socket", opened.as_raw_fd()))?;
        let server = SigningServer {
            scratch: folder.path().to_owned(),
            root: root.to_owned(),
            environment: environment.clone(),
        };
        let serving = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                if let Ok(Err(error)) = tokio::time::timeout(TIMEOUT, server.answer(stream)).await {
                    tracing::warn!(%error, "a request for a signature was not answered");
                }
            }
        });
        Ok(Self { folder, _serving: AbortOnDropHandle::new(serving) })
    }

    /// Freeing disk space deletes its socket.
    pub fn is_reachable(&self) -> bool {
        self.socket().exists()
    }

    pub fn access(&self, config: &GitConfig) -> io::Result<SignerAccess> {
        let (key, usual) = Format::of(config).setting();
        let program = std::env::current_exe()?.canonicalize()?;
        Ok(SignerAccess {
            files: [(PROGRAM.into(), program), (SOCKET.into(), self.socket())],
            git_setting: (key, PROGRAM),
            variable: (FALLBACK_VARIABLE, usual),
        })
    }

    fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }
}

/// The side that has the user's keys.
struct SigningServer {
    scratch: PathBuf,
    root: PathBuf,
    environment: Environment,
}

impl SigningServer {
    async fn answer(&self, mut stream: UnixStream) -> io::Result<()> {
        let mut bytes = Vec::new();
        (&mut stream).take(MAX_REQUEST_BYTES).read_to_end(&mut bytes).await?;
        let request = rmp_serde::from_slice(&bytes).map_err(io::Error::other)?;
        let failed = |error| Response { messages: format!("{error}\n"), ..Response::default() };
        let response = self.sign(request).await.unwrap_or_else(failed);
        stream.write_all(&rmp_serde::to_vec(&response).map_err(io::Error::other)?).await
    }

    async fn sign(&self, request: Request) -> io::Result<Response> {
        if !request.object.starts_with(b"tree ") && !request.object.starts_with(b"object ") {
            return Err(io::Error::other("Porthole signs only commits and tags"));
        }
        let (root, environment) = (self.root.clone(), self.environment.clone());
        let config = blocking(move || GitConfig::read(&root, &environment)).await;
        let format = Format::of(&config);
        let name = config.expand(format.program(&config));
        let missing = || io::Error::other(format!("{} is not installed", name.display()));
        let program = self.environment.find_program(&name.to_string_lossy()).ok_or_else(missing)?;

        let scratch = tempfile::tempdir_in(&self.scratch)?;
        let object = scratch.path().join("object");
        std::fs::write(&object, request.object)?;
        let mut command = Command::new(program);
        command.current_dir(&scratch).env_clear().envs(&self.environment.0).kill_on_drop(true);
        if format == Format::Ssh {
            let key = self.ssh_key(&config, scratch.path())?;
            command.args(["-Y", "sign", "-n", "git", "-f"]).arg(key).arg(&object);
            command.stdin(Stdio::null());
        } else {
            command.args(["--status-fd=2", "-bsau", &request.key]).stdin(File::open(&object)?);
        }
        let output = command.output().await?;
        let signature = match format {
            _ if !output.status.success() => String::new(),
            Format::Ssh => std::fs::read_to_string(object.with_extension("sig"))?,
            _ => String::from_utf8_lossy(&output.stdout).into_owned(),
        };
        Ok(Response { signature, messages: String::from_utf8_lossy(&output.stderr).into_owned() })
    }

    /// The config has either a key's path, or a public key whose private half is in the agent.
    fn ssh_key(&self, config: &GitConfig, scratch: &Path) -> io::Result<PathBuf> {
        let unset = || io::Error::other("git's user.signingkey is not set");
        let key = config.get("user.signingkey").ok_or_else(unset)?;
        let public = key.strip_prefix("key::").or(key.starts_with("ssh-").then_some(key));
        let Some(public) = public else { return Ok(self.root.join(config.expand(key))) };
        let file = scratch.join("key.pub");
        std::fs::write(&file, public).map(|()| file)
    }
}
