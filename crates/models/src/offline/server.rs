//! A `llama-server` of our own, on a free port of loopback and with a key that only we know.

use std::fs::File;
use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_llm::{ChatRequest, Endpoint, Model, ModelError};
use porthole_protocol::{ErrorCode, Failure, Live, ModelInfo, Reply, WireProtocol, failure};
use tokio::process::{Child, Command};
use url::Url;

use super::{NAME, PROVIDER};
use crate::Result;

/// A large model takes minutes to come off a slow disk.
const LONGEST_START: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(100);
const QUOTED_LINES: usize = 4;
/// The server inherits only the variables that begin so, and therefore no provider's key.
const INHERITED: [&str; 14] = [
    "PATH",
    "HOME",
    "TMPDIR",
    "XDG_",
    "LD_",
    "DYLD_",
    "LLAMA_ARG_",
    "GGML_",
    "OMP_",
    "CUDA_",
    "HIP_",
    "HSA_",
    "ROCR_",
    "VK_",
];

/// The process ends when this is dropped.
pub(super) struct Server {
    pub info: ModelInfo,
    endpoint: Endpoint,
    supervisor: Mutex<Child>,
}

impl Server {
    /// Returns once the model is loaded.
    pub async fn start(
        program: &Path,
        weights: &Path,
        info: ModelInfo,
        log: &Path,
    ) -> Result<Self> {
        let server = Self::spawn(program, weights, info, log).map_err(|error| {
            let message = format!("{} cannot be started: {error}", program.display());
            Failure::new(ErrorCode::Model, message)
        })?;
        let cause = match tokio::time::timeout(LONGEST_START, server.load()).await {
            Ok(Ok(true)) => return Ok(server),
            Ok(Ok(false)) => "ended before it had loaded",
            Ok(Err(failure)) => return Err(failure),
            Err(_) => "took over ten minutes to load",
        };
        let message = format!(
            "llama-server {cause} {}. Update llama.cpp, or free some memory. Its log, {}, ends:\n{}",
            server.info.id,
            log.display(),
            last_lines(log).await
        );
        Err(Failure::new(ErrorCode::Model, message))
    }

    pub fn is_running(&self) -> bool {
        matches!(self.supervisor.lock().try_wait(), Ok(None))
    }

    /// The server runs for as long as the model is kept.
    pub fn connect(self: &Arc<Self>) -> Result<Arc<dyn Model>> {
        let model = porthole_llm::connect(self.endpoint.clone(), self.info.clone())?;
        Ok(Arc::new(Served { model, _server: Arc::clone(self) }))
    }

    /// Returns when it is gone.
    pub async fn end(&self) {
        drop(self.supervisor.lock().stdin.take());
        while self.is_running() {
            tokio::time::sleep(POLL).await;
        }
    }

    fn spawn(program: &Path, weights: &Path, info: ModelInfo, log: &Path) -> io::Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let key = uuid::Uuid::new_v4().simple().to_string();
        let log = File::create(log)?;
        let inherited = std::env::vars_os().filter(|(name, _)| {
            INHERITED.iter().any(|start| name.to_string_lossy().starts_with(start))
        });
        let supervisor = Command::new("/bin/sh")
            .args(["-c", include_str!("supervisor.sh"), "porthole"])
            .args([program, Path::new("--model"), weights])
            .args(["--alias", &info.id.model, "--ctx-size", &info.context.to_string()])
            .args(["--host", "127.0.0.1", "--port", &port, "--parallel", "1", "--jinja"])
            .env_clear()
            .envs(inherited)
            .env("LLAMA_API_KEY", &key)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()?;
        let endpoint = Endpoint {
            id: PROVIDER.to_owned(),
            name: NAME.to_owned(),
            protocol: WireProtocol::OpenaiChat,
            base_url: format!("http://127.0.0.1:{port}/v1"),
            key: Some(key),
            tokens: None,
            headers: Vec::new(),
            service: None,
        };
        Ok(Self { info, endpoint, supervisor: Mutex::new(supervisor) })
    }

    /// Gives false when the server ended first.
    async fn load(&self) -> Result<bool> {
        let health = Url::parse(&format!("{}/health", self.endpoint.base_url));
        let health = health.map_err(failure(ErrorCode::Internal))?;
        let client = porthole_llm::client_for(&health).map_err(failure(ErrorCode::Internal))?;
        while self.is_running() {
            let answer = client.get(health.clone()).send().await;
            if answer.is_ok_and(|answer| answer.status().is_success()) {
                return Ok(true);
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(false)
    }
}

async fn last_lines(log: &Path) -> String {
    let bytes = tokio::fs::read(log).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n")
}

struct Served {
    model: Arc<dyn Model>,
    _server: Arc<Server>,
}

#[async_trait]
impl Model for Served {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn reply(
        &self,
        request: &ChatRequest<'_>,
        watch: &(dyn Fn(Live) + Send + Sync),
    ) -> std::result::Result<Reply, ModelError> {
        self.model.reply(request, watch).await
    }
}
