//! Each flow as a known version of the files served it.
//!
//! A flow's own recording will do while the files and the server's data are as they were. Otherwise
//! it is replayed when a turn begins, which counts only if it ends before the turn's first edit.

use std::collections::HashMap;

use porthole_browser::{Flow, Live, Look};
use porthole_project::{LoadedProject, browser_for};
use porthole_protocol::Millis;
use url::Url;

use crate::Result;
use crate::replayer::{Replayer, Take};

const MAX_FLOWS: usize = 12;
/// Others may change a server's data, so what it rendered is asked for again after this long.
const MARKUP_LIFE: Millis = 120_000;
const REDIRECT_TIME: Millis = 2000;

#[derive(Default)]
pub(crate) struct Baselines {
    /// By the flow's id.
    replayed: HashMap<u64, Baseline>,
}

#[derive(Clone)]
pub(crate) struct Baseline {
    pub flow: Flow,
    /// The fingerprint of the files that served it.
    files: u64,
    /// When its replay or its recording began.
    pub at: Millis,
}

impl Baseline {
    pub fn of(flow: Flow, at: Millis) -> Self {
        Self { flow, files: 0, at }
    }
}

impl Baselines {
    pub fn has_flows(&self, project: &LoadedProject) -> Result<bool> {
        Ok(!flows_of(project, Millis::MAX)?.is_empty())
    }

    pub async fn refresh(&mut self, project: &LoadedProject, files: u64) -> Result<()> {
        let mut flows = flows_of(project, Millis::MAX)?;
        self.replayed.retain(|id, _| flows.iter().any(|flow| flow.id == *id));
        let oldest = last_write(project)?.max(porthole_store::now() - MARKUP_LIFE);
        flows.retain(|flow| match self.best(project, flow, files) {
            Some(it) if it.flow.steps().len() < flow.steps().len() => true,
            Some(it) => it.at <= oldest && it.flow.is_server_rendered(),
            None => true,
        });
        if flows.is_empty() {
            return Ok(());
        }
        project.services().refresh().await;
        let replayer = Replayer::new(project).await?;
        for flow in flows {
            let at = porthole_store::now();
            let take = Take { is_for_code: true, ..Take::default() };
            let replayed = replayer.replay(&flow, Live::Code(Vec::new()), take).await;
            if project.workspace.fingerprint(Vec::new()).await.ok() != Some(files) {
                break;
            }
            if let Some(replayed) = replayed.filter(|it| is_its_page(&it.flow, &it.looks)) {
                self.replayed.insert(flow.id, Baseline { flow: replayed.flow, files, at });
            }
        }
        Ok(())
    }

    /// The flows that are known for the files with this fingerprint, as far as they went by `until`.
    pub fn before(
        &self,
        project: &LoadedProject,
        files: u64,
        until: Millis,
    ) -> Result<Vec<Baseline>> {
        let flows = flows_of(project, until)?;
        Ok(flows.iter().filter_map(|flow| self.best(project, flow, files)).collect())
    }

    /// A check's "after" is the next one's "before".
    pub fn advance(&mut self, checked: Vec<Baseline>, files: u64) {
        self.replayed.extend(checked.into_iter().map(|it| (it.flow.id, Baseline { files, ..it })));
    }

    fn best(&self, project: &LoadedProject, flow: &Flow, files: u64) -> Option<Baseline> {
        let own = (project.workspace.root().to_owned(), files);
        let is_whole = flow.files.as_ref() == Some(&own) && flow.has_all_code();
        let recorded = is_whole.then(|| Baseline { flow: flow.clone(), files, at: flow.began });
        let replayed = self.replayed.get(&flow.id).filter(|it| it.files == files).cloned();
        recorded.into_iter().chain(replayed).max_by_key(|it| (it.flow.steps().len(), it.at))
    }
}

/// A page may have moved or gone since, or its sign-in have ended.
fn is_its_page(flow: &Flow, looks: &[Look]) -> bool {
    let is_there = |look: &Look| {
        let path = Url::parse(&flow.url).map(|url| url.path().to_owned()).unwrap_or_default();
        !flow.is_server_rendered() || look.address.split(['?', '#']).next() == Some(&path)
    };
    looks.first().is_some_and(|look| look.status < 400 && is_there(look))
}

/// The newest flows that no other covers. A worktree has the user's, besides its own.
fn flows_of(project: &LoadedProject, until: Millis) -> Result<Vec<Flow>> {
    let mut all = project.projects.browser.shared_context().kept_flows();
    all.retain(|flow| flow.files.as_ref().is_some_and(|(root, _)| root == project.primary.root()));
    if project.is_in_worktree() || project.card.is_some() {
        all.extend(browser_for(project)?.kept_flows());
    }
    let all: Vec<Flow> = all.into_iter().filter_map(|flow| flow.until(until)).collect();
    let is_covered = |flow: &Flow| {
        let rank = |it: &Flow| (it.steps().len(), it.id);
        all.iter().any(|other| rank(other) > rank(flow) && flow.is_part_of(other))
    };
    Ok(all.iter().rev().filter(|flow| !is_covered(flow)).take(MAX_FLOWS).cloned().collect())
}

/// The page that a write leads to may show a message that it shows only once, so it counts too.
pub(crate) fn last_write(project: &LoadedProject) -> Result<Millis> {
    Ok(browser_for(project)?.last_write() + REDIRECT_TIME)
}
