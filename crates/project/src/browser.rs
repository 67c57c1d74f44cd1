//! The browser context that a workspace's pages open in.

use porthole_browser::BrowserContext;
use porthole_protocol::{ErrorCode, Image, PageLook, TurnOptions, failure};

use crate::Result;
use crate::loaded::LoadedProject;
use crate::network::WorkspaceNetwork;
use crate::rules::rules_for;

/// The shared context for the person's checkout. A card or a worktree has a context of its own.
pub fn browser_for(project: &LoadedProject) -> Result<BrowserContext> {
    let browser = match &project.card {
        Some(card) => project.projects.browser_of(card),
        None if project.is_in_worktree() => {
            project.projects.browser_of_worktree(project.workspace.root())
        }
        None => return Ok(project.projects.browser.shared_context()),
    };
    let routed = browser.route_to(&project.workspace, WorkspaceNetwork::new(project));
    routed.map(|()| browser).map_err(failure(ErrorCode::Browser))
}

/// [`browser_for`], held to the project's rules, for a page that no agent's call loads.
pub async fn guarded_browser_for(project: &LoadedProject) -> Result<BrowserContext> {
    let browser = browser_for(project)?;
    let rules = rules_for(project, &TurnOptions::default(), None).await?;
    browser.apply_rules(rules.deny_rules("browser"), &*project.workspace.mask().await);
    Ok(browser)
}

/// Loads a page afresh, and compares it with an earlier picture.
pub async fn capture_page(
    project: &LoadedProject,
    url: &str,
    before: Option<&Image>,
) -> Result<PageLook> {
    let before = stored_picture(project, before).await.map(|it| (it, &project.workspace));
    let seen = guarded_browser_for(project).await?.capture(url, before).await;
    let seen = seen.map_err(failure(ErrorCode::Browser))?;
    let look = PageLook {
        url: url.to_owned(),
        image: seen.image,
        regions: seen.regions,
        console_errors: seen.console_errors,
        failed_requests: seen.failed_requests,
    };
    project.mask(look).await
}

pub async fn stored_picture(project: &LoadedProject, image: Option<&Image>) -> Option<Vec<u8>> {
    project.projects.store.blob(&image?.blob).await.ok()
}
