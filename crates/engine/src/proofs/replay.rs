//! A replay has nobody to ask, so the rules alone say where it may go.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_agent::Rules;
use porthole_browser::Replay;
use porthole_policy::Verdict;
use porthole_protocol::{Access, Image, Proof, ProofAuthor, ProofRun, TurnOptions};
use porthole_tool::{DenyRules, PermissionCheck, ToolError};
use url::Url;

use super::passwords::SavedPasswords;
use crate::Result;
use crate::cards::ProjectSite;
use crate::masking::masked;

impl ProjectSite {
    pub(crate) async fn replay_in_browser(
        &self,
        proof: Proof,
        recorded_at: &str,
        before: Option<ProofRun>,
    ) -> Result<ProofRun> {
        let Self { engine, project } = self;
        let rules = engine.rules(project, &TurnOptions::default(), None).await?;
        let agreed = (proof.author == ProofAuthor::Agent).then(|| origins(&proof));
        let stills = before.map(|run| run.stills).unwrap_or_default();
        let picture = self.picture(stills.last().and_then(|still| still.image.as_ref())).await;
        let replay = Replay {
            saved_secrets: self.saved_passwords().read(&proof, recorded_at).await,
            proof,
            recorded_at: recorded_at.to_owned(),
            gate: Arc::new(Unasked { rules, agreed }),
            workspace: Arc::clone(&project.workspace),
            network: project.is_in_worktree().then(|| engine.network_of(project) as _),
            before: picture.map(|picture| (stills.len() - 1, picture)),
        };
        masked(project, engine.browser.replay(replay).await).await
    }

    pub(super) fn saved_passwords(&self) -> SavedPasswords {
        SavedPasswords::new(self.engine.folders.proof_passwords(), &self.project.root)
    }

    pub(crate) async fn picture(&self, image: Option<&Image>) -> Option<Vec<u8>> {
        self.engine.store.blob(&image?.blob).await.ok()
    }
}

/// Those that it opens by itself.
pub(super) fn origins(proof: &Proof) -> Vec<Access> {
    let urls = proof.urls().filter_map(|url| Url::parse(url).ok());
    urls.map(|url| Access::Origin { origin: url.origin().ascii_serialization() }).collect()
}

struct Unasked {
    rules: Rules,
    /// What was allowed when an agent saved the proof. The person's own may go wherever it leads.
    agreed: Option<Vec<Access>>,
}

#[async_trait]
impl PermissionCheck for Unasked {
    async fn require(&self, access: Access) -> porthole_tool::Result<()> {
        let is_agreed = self.agreed.as_ref().is_none_or(|agreed| agreed.contains(&access));
        match self.rules.judge("proof", &[access]).await {
            Verdict::Deny(refusal) => Err(ToolError::Refused(refusal.to_string())),
            Verdict::Ask(_) if !is_agreed => Err(ToolError::Refused(
                "That needs the user's consent. Name the address in a step with the action open."
                    .to_owned(),
            )),
            _ => Ok(()),
        }
    }

    fn deny_rules(&self) -> DenyRules {
        self.rules.deny_rules("proof")
    }

    fn may_show(&self, _: &Path) -> bool {
        false
    }
}
