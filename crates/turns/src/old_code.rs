//! Replays a proof on other versions of the code. A pass counts as a fix only if the code on which
//! the proof failed still fails it on the same data.

use std::time::Duration;

use porthole_project::LoadedProject;
use porthole_proofs::{EarlierFailure, Prover};
use porthole_protocol::{
    Failure, OldCodeResult, Proof, ProofEnding, ProofReport, ProofRun, bad_request,
};
use porthole_text::clip;
use porthole_workspace::{Repository, WorkingFiles, is_database_file};
use porthole_worktrees::{InstallConsent, Scratch, Worktrees};
use tokio_util::sync::CancellationToken;

use crate::Result;

const WORKTREE: &str = "old-code";
const LOCK_POLL: Duration = Duration::from_millis(500);
const MAX_REASON: usize = 300;

/// Replays versions in a scratch worktree. Stop it with `stop`, and never by dropping its future.
#[derive(Clone, Copy)]
pub struct VersionProver<'a> {
    pub worktrees: &'a Worktrees,
    /// Its workspace holds the present files.
    pub project: &'a LoadedProject,
    pub consent: InstallConsent,
    pub stop: &'a CancellationToken,
}

impl VersionProver<'_> {
    /// A version that cannot be set up "could not run".
    pub async fn replay(
        &self,
        scratch: &mut Scratch,
        commit: &str,
        proof: &Proof,
    ) -> Result<ProofRun> {
        let version = scratch.switch_to(commit).await?;
        let replaying = async {
            match scratch.set_up(&version, commit, self.consent, self.stop).await {
                Ok(()) => Prover(&version).try_out(proof, Default::default()).await,
                Err(Failure { message, .. }) => ProofRun { message, ..ProofRun::default() },
            }
        };
        let run = self.stop.run_until_cancelled(Box::pin(replaying)).await;
        run.filter(|_| !self.stop.is_cancelled()).ok_or_else(stopped)
    }

    /// Keeps the result with the proof, and gives its report.
    pub async fn confirm_fix(&self, name: &str) -> Result<ProofReport> {
        let prover = Prover(self.project);
        let file = prover.file(name).await?;
        let failure = prover.earlier_failure(&file).await?;
        let result = match Box::pin(self.compare_in_scratch(&failure)).await {
            Ok(result) => result,
            Err(_) if self.stop.is_cancelled() => return Err(stopped()),
            Err(Failure { message, .. }) => {
                let message = self.project.mask(message).await?;
                OldCodeResult::Unknown { reason: clip(&message, MAX_REASON).into_owned() }
            }
        };
        prover.note_old_code(&file, &failure, result).await
    }

    async fn compare_in_scratch(&self, failure: &EarlierFailure) -> Result<OldCodeResult> {
        let mut scratch = self.wait_for_scratch().await?;
        let result = self.compare(&mut scratch, failure).await;
        let removed = scratch.remove().await;
        result.and_then(|result| removed.map(|()| result))
    }

    /// Cards that end together take turns.
    async fn wait_for_scratch(&self) -> Result<Scratch> {
        let repository = Repository::around(&self.project.root).await?;
        let repository =
            repository.ok_or_else(|| bad_request("The project has no git repository"))?;
        loop {
            if let Some(scratch) =
                Scratch::reserve(self.worktrees, self.project, &repository, WORKTREE)?
            {
                return Ok(scratch);
            }
            self.stop
                .run_until_cancelled(tokio::time::sleep(LOCK_POLL))
                .await
                .ok_or_else(stopped)?;
        }
    }

    async fn compare(
        &self,
        scratch: &mut Scratch,
        failure: &EarlierFailure,
    ) -> Result<OldCodeResult> {
        let EarlierFailure { proof, run: first, code } = failure;
        let now = scratch.create().await?.now;
        let old = commit_with_data(&scratch.private_repository()?, code, &now).await?;
        let run = self.replay(scratch, &old, proof).await?;
        match run.ending {
            ProofEnding::Passed => return Ok(OldCodeResult::Passes),
            ProofEnding::Failed if run.stills.len() == first.stills.len() => {}
            ProofEnding::Failed => {
                return Err(bad_request(format!("The old code fails elsewhere. {}", run.message)));
            }
            ProofEnding::CouldNotRun => {
                return Err(bad_request(format!("The old code could not run. {}", run.message)));
            }
        }
        // Otherwise it may be the copy of the app that fails the proof, and not the old code.
        let run = self.replay(scratch, &now, proof).await?;
        if run.ending != ProofEnding::Passed {
            let fault = "On a copy of the data, the new code does not pass either.";
            return Err(bad_request(format!("{fault} {}", run.message)));
        }
        Ok(OldCodeResult::Fails)
    }
}

/// A commit of the old code. The databases that git does not ignore are those of `now`.
async fn commit_with_data(
    repository: &Repository,
    code: &WorkingFiles,
    now: &str,
) -> Result<String> {
    let mut files = code.changed.clone();
    for path in repository.changed_paths(&code.head, now).await? {
        if is_database_file(&path) {
            let file = repository.file_at(now, &path).await?;
            files.push((path, file));
        }
    }
    Ok(repository.commit_files(&code.head, &files).await?)
}

fn stopped() -> Failure {
    bad_request("The replays were stopped")
}
