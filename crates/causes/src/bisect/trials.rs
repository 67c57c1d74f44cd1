//! Replays versions, judges each against the present failure, and reports the progress.

use std::collections::HashMap;

use porthole_protocol::{BisectTrial, ProofEnding, ProofRun, Still, bad_request};
use porthole_text::clip;
use porthole_turns::VersionProver;
use porthole_worktrees::Scratch;

use super::Bisect;
use super::search::{Search, Verdict};
use super::versions::Version;
use crate::Result;
use crate::describe::describe_change;

const MAX_REASON: usize = 200;

pub(super) struct Trials<'a> {
    bisect: &'a Bisect,
    scratch: &'a mut Scratch,
    /// How the proof fails on the present files.
    failure: ProofRun,
    /// By the hash of a version's files.
    runs: HashMap<String, ProofRun>,
}

impl<'a> Trials<'a> {
    /// Replays the present files, which have to fail.
    pub async fn begin(bisect: &'a Bisect, scratch: &'a mut Scratch, now: &str) -> Result<Self> {
        let mut trials =
            Self { bisect, scratch, failure: ProofRun::default(), runs: HashMap::new() };
        trials.announce("the present files".to_owned());
        let run = trials.replay(now).await?;
        match run.ending {
            ProofEnding::Passed => Err(bad_request(
                "The proof passes on a fresh copy of the present files, so no change broke it. \
                 If it fails in the project, look at ignored files, the data, or a stale server",
            )),
            // A later step that cannot run, such as a click on a button that is gone, is a break.
            ProofEnding::CouldNotRun if run.stills.len() <= 1 || run.need.is_some() => {
                Err(bad_request(format!(
                    "The proof could not run on a fresh copy of the present files. {}",
                    run.message
                )))
            }
            _ => {
                trials.failure = run.clone();
                trials.conclude(now, run).await?;
                Ok(trials)
            }
        }
    }

    /// The files of two commits can be the same, and are then replayed once.
    pub async fn verdict(&mut self, commit: &str, label: String) -> Result<Verdict> {
        if let Some(run) = self.run_of(commit).await? {
            return Ok(self.judge(&run));
        }
        self.announce(label);
        let run = self.replay(commit).await?;
        self.conclude(commit, run).await
    }

    /// Narrows versions whose first fails. Gives those from the oldest that fails to the newest
    /// that passes, with only skipped ones between.
    pub async fn narrow(&mut self, versions: &[Version]) -> Result<Option<Vec<Version>>> {
        let mut search = Search::new(versions.len());
        if let [_, .., oldest] = versions
            && let Some(run) = self.run_of(&oldest.commit).await?
        {
            search.note(versions.len() - 1, self.judge(&run));
        }
        while let Some(index) = search.next() {
            let Version { commit, change, .. } = &versions[index];
            search.note(index, self.verdict(commit, describe_change(change)).await?);
        }
        Ok(search.boundary().map(|(bad, good)| versions[bad..=good].to_vec()))
    }

    /// The page at the failing step in a version that was replayed, and what was said of it.
    pub async fn outcome(&self, commit: &str) -> Result<(Still, String)> {
        let run = self.run_of(commit).await?.unwrap_or_default();
        let step = self.failure.stills.len().saturating_sub(1);
        Ok((run.stills.get(step).cloned().unwrap_or_default(), run.message))
    }

    async fn replay(&mut self, commit: &str) -> Result<ProofRun> {
        let Bisect { worktrees, project, proof, consent, stop, .. } = self.bisect;
        let versions = VersionProver { worktrees, project, consent: *consent, stop };
        versions.replay(self.scratch, commit, proof).await
    }

    fn judge(&self, run: &ProofRun) -> Verdict {
        // A page that crashed fails at the same step, but lacks that step's element.
        let has_target = |run: &ProofRun| run.stills.last().is_some_and(|it| it.target.is_some());
        let place = |run: &ProofRun| (run.ending, run.stills.len(), has_target(run));
        match run.ending {
            ProofEnding::Passed => Verdict::Passes,
            _ if place(run) == place(&self.failure) => Verdict::Fails,
            _ => Verdict::Skipped,
        }
    }

    async fn run_of(&self, commit: &str) -> Result<Option<ProofRun>> {
        Ok(self.runs.get(&self.tree_of(commit).await?).cloned())
    }

    async fn tree_of(&self, commit: &str) -> Result<String> {
        Ok(self.scratch.private_repository()?.tree_of(commit).await?)
    }

    fn announce(&self, version: String) {
        let trial = BisectTrial { version, ending: None, reason: None };
        self.bisect.trials.send_modify(|trials| trials.push(trial));
    }

    async fn conclude(&mut self, commit: &str, run: ProofRun) -> Result<Verdict> {
        let verdict = self.judge(&run);
        let message = self.bisect.project.mask(run.message.clone()).await?;
        let first_line = message.lines().next().unwrap_or_default();
        let (ending, reason) = match verdict {
            Verdict::Passes => (ProofEnding::Passed, None),
            Verdict::Fails => (ProofEnding::Failed, None),
            Verdict::Skipped => {
                (ProofEnding::CouldNotRun, Some(clip(first_line, MAX_REASON).into()))
            }
        };
        self.bisect.trials.send_modify(|trials| {
            if let Some(trial) = trials.last_mut() {
                (trial.ending, trial.reason) = (Some(ending), reason);
            }
        });
        self.runs.insert(self.tree_of(commit).await?, run);
        Ok(verdict)
    }
}
