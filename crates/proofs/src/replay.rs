//! A replay has nobody to ask, so the rules alone say where it may go.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_browser::{Replay, ReplayInputs, SharedSignIn, SignIn, Tracer};
use porthole_policy::{PROOF_KEY, Verdict};
use porthole_project::{LoadedProject, WorkspaceNetwork, rules_for, stored_picture};
use porthole_protocol::{Access, Proof, ProofAuthor, ProofNeed, ProofRun, TurnOptions};
use porthole_tool::{DenyRules, PermissionCheck, ToolError};
use porthole_toolrun::Rules;
use url::Url;

use crate::Result;
use crate::passwords::SavedPasswords;
use crate::prover::with_origin;
use crate::reset::reset;
use crate::sign_ins::{SignIns, sign_in_variable};
use crate::uploads::read_uploads;

#[derive(Clone, Default)]
pub struct ReplayOptions {
    pub tracer: Option<Arc<Tracer>>,
    /// The sign-in for a proof that names none. It is not kept.
    pub sign_in: Option<SignIn>,
}

/// `recorded_at` is the address in the proof's file, and `before` the replay that failed.
pub(crate) async fn replay(
    project: &LoadedProject,
    proof: Proof,
    recorded_at: &str,
    before: Option<ProofRun>,
    options: ReplayOptions,
) -> ProofRun {
    // Boxed, since the compiler limits how deeply futures nest.
    let run = Box::pin(try_replay(project, proof, recorded_at, before, options)).await;
    run.unwrap_or_else(|failure| ProofRun { message: failure.message, ..ProofRun::default() })
}

async fn try_replay(
    project: &LoadedProject,
    proof: Proof,
    recorded_at: &str,
    before: Option<ProofRun>,
    options: ReplayOptions,
) -> Result<ProofRun> {
    let rules = rules_for(project, &TurnOptions::default(), None).await?;
    let uploads = read_uploads(project, &proof, &rules.deny_rules(PROOF_KEY)).await?;
    let sign_ins = SignIns::of(project);
    let mut kept = options.sign_in.map(|sign_in| moved(sign_in, &proof.url));
    if let Some(name) = &proof.sign_in {
        let Some(sign_in) = sign_ins.read(name, recorded_at).await? else {
            return Ok(lacking_sign_in(name));
        };
        kept = Some(moved(sign_in, &proof.url));
    }
    if let Some(command) = &proof.reset
        && let Some(refusal) = reset(project, command).await?
    {
        return Ok(refusal);
    }
    let signing_in = kept.iter().filter_map(|sign_in| sign_in.steps.as_ref());
    let opened = signing_in.chain([&proof]).flat_map(origins).collect();
    let agreed = (proof.author == ProofAuthor::Agent).then_some(opened);
    // A copy of the app has sessions of its own.
    let is_at_home = !project.is_in_worktree() && proof.url == recorded_at;
    let renewed_as = proof.sign_in.clone().filter(|_| is_at_home);
    let sign_in = kept.clone().map(|sign_in| SharedSignIn::new(sign_in.into()));
    let stills = before.map(|run| run.stills).unwrap_or_default();
    let picture =
        stored_picture(project, stills.last().and_then(|still| still.image.as_ref())).await;
    let replay = Replay {
        saved_secrets: SavedPasswords::of(project, proof.author).read(&proof, recorded_at).await,
        proof,
        recorded_at: recorded_at.to_owned(),
        permissions: Arc::new(UnattendedPermissions { rules, agreed }),
        workspace: Arc::clone(&project.workspace),
        network: project.is_in_worktree().then(|| WorkspaceNetwork::new(project) as _),
        before: picture.map(|picture| (stills.len() - 1, picture)),
        inputs: ReplayInputs { sign_in: sign_in.clone(), uploads, tracer: options.tracer },
    };
    let run = project.projects.browser.replay(replay).await;
    let renewed = sign_in.map(|it| it.lock().clone()).filter(|it| Some(it) != kept.as_ref());
    if let (Some(name), Some(renewed)) = (renewed_as, renewed) {
        sign_ins.write(&name, recorded_at, &renewed).await?;
    }
    project.mask(run).await
}

fn lacking_sign_in(name: &str) -> ProofRun {
    let message = format!(
        "The sign-in {name:?} is not on this machine. Sign in in the browser and keep it in the \
         Proofs view, or set {}.",
        sign_in_variable(name)
    );
    let need = Some(ProofNeed::SignIn { name: name.to_owned() });
    ProofRun { message, need, ..ProofRun::default() }
}

/// The sign-in for the server at `url`, which may stand in for the one that it was made at.
fn moved(mut sign_in: SignIn, url: &str) -> SignIn {
    sign_in.steps = sign_in.steps.map(|steps| with_origin(&steps, Some(url.to_owned())));
    sign_in.move_to(url);
    sign_in
}

/// The origins that the proof opens by itself.
pub fn origins(proof: &Proof) -> Vec<Access> {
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
