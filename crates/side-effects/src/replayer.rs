//! Replays flows against the servers of one workspace, under its project's rules.

use porthole_browser::{Flow, FlowReplay, Live, Replayed, Shot};
use porthole_project::{LoadedProject, WorkspaceNetwork, is_serving, rules_for, serve};
use porthole_protocol::{Job, ProofTarget, TurnOptions};
use porthole_services::{Freshness, loopback_port};
use porthole_tool::DenyRules;
use url::Url;

use crate::Result;

pub(crate) struct Replayer<'a> {
    project: &'a LoadedProject,
    deny_rules: DenyRules,
}

#[derive(Clone, Default)]
pub(crate) struct Take {
    /// A second take has other random numbers.
    pub is_second: bool,
    pub is_for_code: bool,
    pub targets: Vec<ProofTarget>,
    pub shots: Vec<Shot>,
}

impl<'a> Replayer<'a> {
    pub async fn new(project: &'a LoadedProject) -> Result<Self> {
        let rules = rules_for(project, &TurnOptions::default(), None).await?;
        Ok(Self { project, deny_rules: rules.deny_rules("browser") })
    }

    /// None where the page does not open, as when its server is down.
    pub async fn replay(&self, flow: &Flow, live: Live, take: Take) -> Option<Replayed> {
        let LoadedProject { projects, workspace, .. } = self.project;
        if !projects.browser.can_replay_flows() {
            return None;
        }
        let replay = FlowReplay {
            live,
            is_for_code: take.is_for_code,
            origin: self.origin_of(flow).await?,
            seed: if take.is_second { 1_234_567_891 } else { 987_654_321 },
            targets: take.targets,
            shots: take.shots,
            deny_rules: self.deny_rules.clone(),
            workspace: workspace.clone(),
            network: self
                .project
                .is_in_worktree()
                .then(|| WorkspaceNetwork::new(self.project) as _),
        };
        let replayed = Box::pin(projects.browser.replay_flow(flow, &replay)).await;
        replayed.inspect_err(|error| tracing::debug!("a flow was not replayed: {error}")).ok()
    }

    /// A worktree is reached only through its own servers, and none is started for a replay.
    async fn origin_of(&self, flow: &Flow) -> Option<String> {
        let mut url = Url::parse(&flow.url).ok()?;
        if self.project.is_in_worktree() {
            (is_serving(self.project) && !self.is_of_another_app(flow).await).then_some(())?;
            let served = serve(self.project, Some(&url), Freshness::IfChanged).await.ok()?;
            url = Url::parse(&served.url).ok()?;
        }
        Some(url.origin().ascii_serialization())
    }

    /// The user may browse other apps on `localhost`. That can be told only while their own is up.
    async fn is_of_another_app(&self, flow: &Flow) -> bool {
        let checkout = self.project.clone().working_in(None, None, None);
        let (Ok(checkout), Some(port)) = (checkout, loopback_port(&flow.url)) else { return false };
        is_serving(&checkout)
            && !has_port(&checkout, port).await
            && !has_port(self.project, port).await
    }
}

async fn has_port(project: &LoadedProject, port: u16) -> bool {
    let services = project.services();
    let app = services.app().await;
    let is_there = |job: &Job| job.url.as_deref().and_then(loopback_port) == Some(port);
    services.at_port(&app, port).is_some() || project.workspace.jobs().borrow().iter().any(is_there)
}
