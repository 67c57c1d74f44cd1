//! Finds a running service's address, and whether it is ready there.

use std::time::Duration;

use porthole_protocol::Job;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::{Instant, timeout};
use url::Url;

use crate::app::Role;
use crate::context::ServiceContext;
use crate::supervisor::Phase;
use crate::{App, Service, loopback_port};

/// How long a worker has to last to count as started.
const WORKER_START: Duration = Duration::from_secs(1);
const NODE_INSPECTOR_PORT: u16 = 9229;
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(20);
const BODY_TIMEOUT: Duration = Duration::from_millis(500);

pub(crate) struct Probe<'a> {
    pub context: &'a ServiceContext,
    pub app: &'a App,
    pub service: &'a Service,
}

/// Where a job that was just started may come to listen.
pub(crate) struct Ports {
    pub expected: Vec<u16>,
    /// A port that another program has. Without a private network, its answers would pass for the
    /// service's.
    pub taken: Option<u16>,
    /// The workspace's ports from before the job started, where that was seen.
    pub before: Option<Vec<u16>>,
}

impl Probe<'_> {
    /// Checks once whether the service is ready. The error says what is still missing.
    pub async fn check(
        &self,
        job: &Job,
        ports: &Ports,
        log: &str,
        began: Instant,
    ) -> Result<Phase, String> {
        let service = self.service;
        let path = service.ready.as_deref().and_then(ready_path);
        if let Some(text) = service.ready.as_ref().filter(|_| path.is_none()) {
            if !log.contains(text) {
                return Err(format!("has not printed {text:?}"));
            }
        } else if service.role == Role::Worker && path.is_none() && began.elapsed() < WORKER_START {
            return Err("has only just started".to_owned());
        }
        let Some((port, url)) = self.address(job, ports).await else {
            return match ports.expected.first().filter(|_| service.port.is_some()) {
                _ if service.role == Role::Worker && path.is_none() => {
                    Ok(Phase::Ready { url: None })
                }
                Some(port) => Err(format!("does not listen on port {port}")),
                None => Err("gave no address to open. Set its \"port\" in porthole.json".into()),
            };
        };
        if let (Some(path), Some(port)) = (path, port) {
            match timeout(RESPONSE_TIMEOUT, self.status_of(port, &path)).await.ok().flatten() {
                Some(..400) => {}
                Some(status) => return Err(format!("answers {path} with status {status}")),
                None => return Err(format!("does not answer {path}")),
            }
        }
        self.context.supervisor.update(service, |slot| slot.port = port);
        Ok(Phase::Ready { url: Some(url) })
    }

    /// The port that the service listens on in its workspace, and the URL at which the browser
    /// reaches it.
    pub async fn address(&self, job: &Job, ports: &Ports) -> Option<(Option<u16>, String)> {
        let service = self.service;
        let expected = self.first_listening(&ports.expected).await;
        // What a chat's job on another machine printed has been turned into an address on this one.
        if self.context.is_forwarded() && job.url.is_some() && !service.is_port_declared {
            return job.url.clone().map(|url| (expected, url));
        }
        let printed = job.url.as_deref().and_then(loopback_port);
        if let Some(port) = expected {
            let usual = self.context.url_of(port).await?;
            let url = job.url.clone().filter(|_| printed == loopback_port(&usual));
            return Some((expected, url.unwrap_or(usual)));
        }
        let is_anothers = |port: &u16| {
            let mut others = self.app.services.iter().filter(|it| it.name != service.name);
            ports.taken == Some(*port) || others.any(|other| other.port == Some(*port))
        };
        let may_differ = !service.is_port_declared || ports.taken.is_some();
        let printed = printed.filter(|port| may_differ && !is_anothers(port));
        Some((Some(self.first_listening(printed.as_slice()).await?), job.url.clone()?))
    }

    /// The one port that has been opened since the service started, if it answers HTTP.
    pub async fn unannounced_port(&self, ports: &Ports) -> Option<u16> {
        let before = ports.before.as_ref().filter(|_| self.service.port.is_none())?;
        let is_anothers = |port: u16| {
            port == NODE_INSPECTOR_PORT || self.app.services.iter().any(|it| it.port == Some(port))
        };
        let mut opened = self.context.workspace.private_ports().await;
        opened.retain(|port| !before.contains(port) && !is_anothers(*port));
        let [port] = opened[..] else { return None };
        let status = timeout(RESPONSE_TIMEOUT, self.status_of(port, "/")).await.ok()?;
        status.map(|_| port)
    }

    pub async fn first_listening(&self, ports: &[u16]) -> Option<u16> {
        for port in ports {
            if self.context.workspace.listens_on(*port).await {
                return Some(*port);
            }
        }
        None
    }

    /// The stream may lead into another namespace or machine, which no HTTP client of ours takes.
    async fn status_of(&self, port: u16, path: &str) -> Option<u16> {
        let mut stream = self.context.workspace.connect(port).await.ok()?;
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: localhost:{port}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).await.ok()?;
        let mut answer = BufReader::new(stream.take(1 << 20));
        let mut status_line = String::new();
        answer.read_line(&mut status_line).await.ok()?;
        // A server logs an error when its answer is cut off.
        let _ = timeout(BODY_TIMEOUT, tokio::io::copy(&mut answer, &mut tokio::io::sink())).await;
        status_line.split(' ').nth(1)?.trim().parse().ok()
    }
}

/// The path that `ready` names, encoded for a request. None where it is a text to be printed.
pub(crate) fn ready_path(ready: &str) -> Option<String> {
    let is_address = ready.starts_with('/') || loopback_port(ready).is_some();
    let url = Url::parse("http://localhost/").ok()?.join(ready).ok().filter(|_| is_address)?;
    Some(url[url::Position::BeforePath..url::Position::AfterQuery].to_owned())
}
