//! A replay has nobody to ask, so the rules alone say where it may go.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_browser::Replay;
use porthole_policy::{PROOF_KEY, Verdict};
use porthole_project::{LoadedProject, WorkspaceNetwork, rules_for, stored_picture};
use porthole_protocol::{Access, Proof, ProofAuthor, ProofRun, TurnOptions};
use porthole_tool::{DenyRules, PermissionCheck, ToolError};
use porthole_toolrun::Rules;
use url::Url;

use crate::Result;
use crate::passwords::SavedPasswords;

/// `recorded_at` is the address in the proof's file, and `before` the replay that failed.
pub(crate) async fn replay(
    project: &LoadedProject,
    proof: Proof,
    recorded_at: &str,
    before: Option<ProofRun>,
) -> ProofRun {
    // Boxed, since the compiler limits how deeply futures nest.
    let run = Box::pin(try_replay(project, proof, recorded_at, before)).await;
    run.unwrap_or_else(|failure| ProofRun { message: failure.message, ..ProofRun::default() })
}

async fn try_replay(
    project: &LoadedProject,
    proof: Proof,
    recorded_at: &str,
    before: Option<ProofRun>,
) -> Result<ProofRun> {
    let rules = rules_for(project, &TurnOptions::default(), None).await?;
    let agreed = (proof.author == ProofAuthor::Agent).then(|| origins(&proof));
    let stills = before.map(|run| run.stills).unwrap_or_default();
    let picture =
        stored_picture(project, stills.last().and_then(|still| still.image.as_ref())).await;
    let replay = Replay {
        saved_secrets: SavedPasswords::of(project).read(&proof, recorded_at).await,
        proof,
        recorded_at: recorded_at.to_owned(),
        permissions: Arc::new(UnattendedPermissions { rules, agreed }),
        workspace: Arc::clone(&project.workspace),
        network: project.is_in_worktree().then(|| WorkspaceNetwork::new(project) as _),
        before: picture.map(|picture| (stills.len() - 1, picture)),
    };
    project.mask(project.projects.browser.replay(replay).await).await
}

/// The origins that the proof opens by itself.
pub(super) fn origins(proof: &Proof) -> Vec<Access> {
    let urls = proof.urls().filter_map(|url| Url::parse(url).ok());
    urls.map(|url| Access::Origin { origin: url.origin().ascii_serialization() }).collect()
}

struct UnattendedPermissions {
    rules: Rules,
    /// What was allowed when an agent saved the proof. The person's own may go wherever it leads.
    agreed: Option<Vec<Access>>,
}

#[async_trait]
impl PermissionCheck for UnattendedPermissions {
    async fn require(&self, access: Access) -> porthole_tool::Result<()> {
        let is_agreed = self.agreed.as_ref().is_none_or(|agreed| agreed.contains(&access));
        match self.rules.judge(PROOF_KEY, &[access]).await {
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
            Verdict::Ask(_) if !is_agreed => Err(ToolError::Refused(
                "That needs the user's consent. Name the address in a step with the action open."
                    .to_owned(),
            )),
            _ => Ok(()),
        }
    }

    fn deny_rules(&self) -> DenyRules {
        self.rules.deny_rules(PROOF_KEY)
    }

    fn may_show(&self, _: &Path) -> bool {
        false
    }
}
