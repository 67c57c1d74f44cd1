//! The gate and the proofs that a card's merge is held to.

use std::path::Path;

use porthole_card::merge::required_proofs;
use porthole_proofs::Prover;
use porthole_protocol::{Card, GateRun, MergeResult, ProofReport, SessionId};
use porthole_worktrees::{InstallConsent, run_command, set_up};

use super::CardRuns;
use super::checkout::CardCheckout;
use crate::Result;

const OLD_PAGE: &str = "The page was looked at before the last change to the card's files.";

impl CardRuns {
    /// Runs them on the card's files, into its evidence. Gives the result of a merge that they refuse.
    pub(crate) async fn run_checks(
        &self,
        card: &Card,
        checkout: &CardCheckout,
    ) -> Result<Option<MergeResult>> {
        let names = self.remember_proofs(card).await?;
        let gate = self.run_gate(card, checkout).await?;
        let failed_gate = gate.clone().filter(|gate| !gate.passed);
        let proofs = match failed_gate {
            None if !names.is_empty() => self.replay(card, checkout, &names).await?,
            _ => Vec::new(),
        };
        let unproved: Vec<_> = proofs.iter().filter(|proof| !proof.passed()).cloned().collect();
        let failures = failed_gate.iter().map(ToString::to_string);
        let failures: Vec<_> = failures.chain(unproved.iter().map(ToString::to_string)).collect();

        let note = |Card { run, .. }: &mut Card| {
            run.merge_failure = (!failures.is_empty()).then(|| failures.join("\n"));
            let evidence = run.evidence.get_or_insert_default();
            let is_noted = evidence.notes.iter().any(|note| note == OLD_PAGE);
            if evidence.outdated.take().is_some() && evidence.page.is_some() && !is_noted {
                evidence.notes.push(OLD_PAGE.to_owned());
            }
            evidence.commit.clone_from(&run.commit);
            evidence.configured_gate = Some(checkout.project.card_gate().unwrap_or_default());
            evidence.gate = gate;
            evidence.proofs = proofs;
        };
        self.store.update_card(&card.id, note).await?;
        Ok(match failed_gate {
            Some(gate) => Some(MergeResult::GateFailed { gate }),
            None => (!unproved.is_empty()).then_some(MergeResult::Unproved { proofs: unproved }),
        })
    }

    /// Before a chat is deleted, its card takes over its proofs.
    pub async fn release_chat(&self, project: &Path, session: &SessionId) -> Result<()> {
        match self.store.card_of_session(project, session).await? {
            Some(card) => self.remember_proofs(&card).await.map(drop),
            None => Ok(()),
        }
    }

    /// Copies the names of its chat's proofs to the card, and gives all that it is held to.
    pub(crate) async fn remember_proofs(&self, card: &Card) -> Result<Vec<String>> {
        let of_chat = match &card.run.session {
            Some(session) => self.proofs_of(session).await?,
            None => Vec::new(),
        };
        let note = |card: &mut Card| card.run.proofs = required_proofs(card, &of_chat);
        Ok(self.store.update_card(&card.id, note).await?.run.proofs)
    }

    async fn run_gate(&self, card: &Card, checkout: &CardCheckout) -> Result<Option<GateRun>> {
        let project = &checkout.project;
        let Some(line) = project.card_gate() else { return Ok(None) };
        self.show_step(&card.id, &format!("Running {line}")).await?;
        self.install(checkout).await?;
        let command = project.accepted_command(&line).await?;
        run_command(project, command, &self.state.closing).await.map(Some)
    }

    async fn replay(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        names: &[String],
    ) -> Result<Vec<ProofReport>> {
        self.show_step(&card.id, "Replaying its proofs").await?;
        self.install(checkout).await?;
        let before = self.work_before(&card.id, checkout).await?;
        let proofs = Prover(&checkout.project).prove_all(names).await?;
        self.attribute_to_services(&card.id, checkout, before).await?;
        Ok(proofs)
    }

    async fn install(&self, CardCheckout { project, git }: &CardCheckout) -> Result<()> {
        if let Some(git) = git {
            let stop = &self.state.closing;
            set_up(git.worktree.as_ref(), project, InstallConsent::Given, stop).await?;
        }
        Ok(())
    }
}
