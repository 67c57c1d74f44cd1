//! Replays the flows on the code before a round and after it, and gives the side effects.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use porthole_browser::{Flow, Live, Shot};
use porthole_project::LoadedProject;
use porthole_protocol::{ErrorCode, ProofTarget, SideEffect, Still, failure};
use url::{Position, Url};

use crate::baselines::{Baseline, last_write};
use crate::compare::Change;
use crate::findings::{Finding, FlowLooks, Sifted, sift};
use crate::replayer::{Replayer, Take};
use crate::work::Work;
use crate::{Result, describe};

/// A server that watches its files needs this long to notice the last edit.
const WATCHER_LAG: Duration = Duration::from_millis(1500);
const MAX_FINDINGS: usize = 8;
/// Noise that a second take weeds out may have stood in front of another finding.
const MAX_SIFTINGS: usize = 4;

/// The screenshots before and after, by a finding's place.
type Stills = HashMap<(usize, usize, String), (Still, Still)>;

#[derive(Default)]
pub(crate) struct Checked {
    /// Each with the index of the session whose hunk it is.
    pub found: Vec<(usize, SideEffect)>,
    pub gone: Vec<String>,
    /// The flows as the new code serves them.
    pub flows: Vec<Baseline>,
}

struct Checker<'a> {
    project: &'a LoadedProject,
    work: &'a Work,
    replayer: Replayer<'a>,
    /// The edited files that no page loads, such as a server's.
    unseen: Vec<&'a String>,
}

pub(crate) async fn check(
    project: &LoadedProject,
    work: &Arc<Work>,
    baselines: Vec<Baseline>,
) -> Result<Checked> {
    if work.files.is_empty() || baselines.is_empty() {
        return Ok(Checked { flows: baselines, ..Checked::default() });
    }
    tokio::time::sleep(WATCHER_LAG).await;
    project.services().refresh().await;
    let is_unseen = |file: &&String| !baselines.iter().any(|it| it.flow.mentions(file));
    let unseen = work.files.iter().filter(is_unseen).collect();
    let checker = Checker { project, work, replayer: Replayer::new(project).await?, unseen };

    let (mut checked, mut differing) = (Checked::default(), Vec::new());
    for baseline in &baselines {
        let (after, looks) = checker.first_take(baseline).await?;
        checked.flows.extend(after);
        differing.extend(looks);
    }
    let (flows, mut looks): (Vec<Flow>, Vec<FlowLooks>) = differing.into_iter().unzip();
    let mut stills = Stills::new();
    for siftings in 1.. {
        let shared = Arc::clone(work);
        let sifting = tokio::task::spawn_blocking(move || (sift(&shared, &looks), looks));
        let sifted = sifting.await.map_err(failure(ErrorCode::Internal))?;
        let Sifted { mut findings, gone } = sifted.0;
        looks = sifted.1;
        findings.truncate(MAX_FINDINGS);
        let is_new = |finding: &&Finding| !stills.contains_key(&place_of(finding));
        let new: Vec<&Finding> = findings.iter().filter(is_new).collect();
        if new.is_empty() || siftings == MAX_SIFTINGS {
            for finding in findings.iter().filter(|it| looks[it.flow].repeated.is_some()) {
                let stills = stills.get(&place_of(finding)).cloned().unwrap_or_default();
                checked.found.push(checker.side_effect(&flows[finding.flow], finding, stills)?);
            }
            checked.gone = gone;
            break;
        }
        for (index, flow) in flows.iter().enumerate() {
            let own: Vec<&Finding> = new.iter().copied().filter(|it| it.flow == index).collect();
            if !own.is_empty() {
                stills.extend(checker.second_take(flow, &mut looks[index], &own).await);
            }
        }
    }
    Ok(checked)
}

impl Checker<'_> {
    /// Gives the flow on the new code, and its looks on both sides if that code differs.
    async fn first_take(
        &self,
        baseline: &Baseline,
    ) -> Result<(Option<Baseline>, Option<(Flow, FlowLooks)>)> {
        let flow = &baseline.flow;
        let is_touched = |file: &String| self.unseen.contains(&file) || flow.mentions(file);
        let touched: Vec<&String> = self.work.files.iter().filter(|it| is_touched(it)).collect();
        if touched.is_empty() {
            return Ok((Some(baseline.clone()), None));
        }
        let at = porthole_store::now();
        let take = Take { targets: self.targets_on(flow), ..Take::default() };
        let Some(mut after) = self.replayer.replay(flow, self.live_code(), take.clone()).await
        else {
            return Ok((None, None));
        };
        let mut next = Some(Baseline::of(after.flow.clone(), at));
        let has_data_file = touched.iter().any(|file| file.ends_with(".json"));
        if after.flow.has_same_code(flow) && !has_data_file {
            return Ok((next, None));
        }
        let Some(before) = self.replayer.replay(flow, Live::Nothing, take.clone()).await else {
            return Ok((next, None));
        };
        // Only now is it known where a step's target was, which the edit may have renamed.
        if after.looks.len() < before.looks.len()
            && let Some(further) = self.replayer.replay(&before.flow, self.live_code(), take).await
        {
            next = Some(Baseline::of(further.flow.clone(), at));
            after = further;
        }
        let was_written =
            self.work.may_have_written_data || last_write(self.project)? >= baseline.at;
        let hunks = self.work.hunks.iter().enumerate();
        let looks = FlowLooks {
            may_differ_by_data: was_written
                && flow.is_server_rendered()
                && !after.flow.has_same_markup(flow),
            hunks: hunks
                .filter(|(_, it)| touched.contains(&&it.file.path))
                .map(|it| it.0)
                .collect(),
            before: before.looks,
            after: after.looks,
            repeated: None,
        };
        Ok((next, Some((before.flow, looks))))
    }

    /// A finding counts if this take shows it too. Where a server's code was edited, it reads the
    /// server's data, since the recorded responses may no longer be what that sends.
    async fn second_take(
        &self,
        flow: &Flow,
        looks: &mut FlowLooks,
        findings: &[&Finding],
    ) -> Stills {
        let take = |node: fn(&Change) -> Option<usize>| {
            let shots = findings.iter().map(|it| Shot { look: it.look, node: node(&it.change) });
            Take { is_second: true, shots: shots.collect(), ..Take::default() }
        };
        let old = take(|it| it.old.first().copied().or(it.beside.map(|it| it.0)));
        let new = take(|it| it.new.first().copied().or(it.beside.map(|it| it.1)));
        let live = if self.unseen.is_empty() { self.live_code() } else { Live::CodeAndData };
        let after = self.replayer.replay(flow, live, new).await;
        let before = self.replayer.replay(flow, Live::Nothing, old).await;
        let (Some(before), Some(after)) = (before, after) else {
            looks.add_second_take(&[], &[]);
            return Stills::new();
        };
        looks.add_second_take(&before.looks, &after.looks);
        let pairs = before.stills.into_iter().zip(after.stills);
        findings.iter().map(|finding| place_of(finding)).zip(pairs).collect()
    }

    /// It comes with the index of its author.
    fn side_effect(
        &self,
        flow: &Flow,
        Finding { change, look, summary, hunks, others, .. }: &Finding,
        (mut before_still, mut after_still): (Still, Still),
    ) -> Result<(usize, SideEffect)> {
        // What is missing on one side has no outline there.
        before_still.target.take_if(|_| change.old.is_empty());
        after_still.target.take_if(|_| change.new.is_empty());
        let steps = self.project.projects.browser.describe_steps(flow);
        let steps = steps.map_err(failure(ErrorCode::Browser))?;
        let hunks: Vec<_> = hunks.iter().map(|it| &self.work.hunks[*it]).collect();
        let effect = SideEffect {
            summary: summary.clone(),
            before: describe::value(&change.before),
            after: describe::value(&change.after),
            page: describe::value(&address_of(&flow.url, Position::AfterFragment)),
            steps: steps.iter().take(*look).map(|it| describe::value(it)).collect(),
            others: *others,
            before_still,
            after_still,
            hunks: hunks.iter().map(|hunk| hunk.file.clone()).collect(),
        };
        Ok((hunks.first().map_or(0, |hunk| hunk.author), self.project.hide_passwords(effect)?))
    }

    fn live_code(&self) -> Live {
        let names = self.work.files.iter().filter_map(|file| file.rsplit('/').next());
        Live::Code(names.map(str::to_owned).collect())
    }

    /// A script may have led from the flow's address to the pick's, where no server renders the pages.
    fn targets_on(&self, flow: &Flow) -> Vec<ProofTarget> {
        let own = address_of(&flow.url, Position::AfterPath);
        let is_here = |page: &String| *page == own || !flow.is_server_rendered();
        let targets = self.work.request.targets.iter().filter(|(page, _)| is_here(page));
        targets.map(|(_, target)| target.clone()).collect()
    }
}

fn place_of(finding: &Finding) -> (usize, usize, String) {
    (finding.flow, finding.look, finding.summary.clone())
}

fn address_of(url: &str, end: Position) -> String {
    Url::parse(url).map(|url| url[Position::BeforePath..end].to_owned()).unwrap_or_default()
}
