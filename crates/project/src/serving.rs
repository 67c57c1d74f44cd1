//! Starts the app in a workspace, and finds the address of a page on it.

use porthole_protocol::{ErrorCode, Failure, Job, JobState};
use porthole_services::{Freshness, ServiceError, Wanted, loopback_port};
use porthole_workspace::Workspace;
use url::{Position, Url};

use crate::Result;
use crate::loaded::LoadedProject;

/// A page on the servers of the folder that is being checked.
pub struct Served {
    pub url: String,
    /// What went wrong with the app's other services.
    pub errors: Vec<String>,
}

/// The address at which other programs reach a page on a workspace's loopback. With `keep_port` it
/// is the same one, where that is free.
pub async fn forwarded(workspace: &dyn Workspace, page: &str, keep_port: bool) -> Result<String> {
    let (Ok(mut url), Some(port)) = (Url::parse(page), loopback_port(page)) else {
        return Ok(page.to_owned());
    };
    let port = workspace.forward(port, keep_port).await;
    // It fails only for a URL with no host.
    let _ = url.set_port(Some(port.map_err(|error| Failure::new(ErrorCode::Files, error))?));
    Ok(url.into())
}

/// Starts the project's services. A page stays with the service that has its port, and any other
/// moves to the one with the front page. An app with none has what the agent started by itself.
pub async fn serve(
    project: &LoadedProject,
    page: Option<&Url>,
    freshness: Freshness,
) -> Result<Served> {
    let services = project.services();
    let app = services.app().await;
    let port = page.and_then(|page| loopback_port(page.as_str()));
    let service = port.and_then(|port| services.at_port(&app, port)).or(app.front());
    let mut report = services.start(&app, Wanted::All, freshness).await;
    let error = service.and_then(|service| report.errors.shift_remove(&service.name));
    let server = match (service.and_then(|service| services.url(service)), error) {
        (Some(url), _) => url,
        (None, error @ (None | Some(ServiceError::Unconfirmed(_)))) => {
            let own = agents_server(&project.workspace.jobs().borrow(), port);
            own.ok_or(error.unwrap_or(ServiceError::NoServices))?
        }
        (None, Some(error)) => return Err(error.into()),
    };
    let url = match (page, Url::parse(&server)) {
        // Its host stays too, since CORS and cookies tell localhost from 127.0.0.1.
        (Some(page), _) if port == loopback_port(&server) => page.to_string(),
        (Some(page), Ok(server)) => {
            format!("{}{}", &server[..Position::BeforePath], &page[Position::BeforePath..])
        }
        _ => server,
    };
    report.errors.retain(|_, error| !matches!(error, ServiceError::Unconfirmed(_)));
    Ok(Served { url, errors: report.errors.values().map(ToString::to_string).collect() })
}

pub fn is_serving(project: &LoadedProject) -> bool {
    project.services().supervisor().front_url(&project.workspace.jobs().borrow()).is_some()
}

/// The job that printed an address with this port, or else the newest that printed any.
fn agents_server(jobs: &[Job], port: Option<u16>) -> Option<String> {
    let running = jobs.iter().filter(|job| job.state == JobState::Running);
    running.filter_map(|job| job.url.clone()).max_by_key(|url| loopback_port(url) == port)
}
