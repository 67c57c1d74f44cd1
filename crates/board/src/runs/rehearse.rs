//! A rehearsal, which finds the cards in review that pass only alone.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use porthole_card::clashes::{self, Findings, Results, Set, Step};
use porthole_protocol::{
    BoardId, Card, CardStatus, Clash, ColumnRole, ErrorCode, Failure, ProofReport, Rehearsal,
    RehearsalVerdict, RehearsedCard,
};
use porthole_worktrees::InstallConsent;

use super::CardRuns;
use super::trial::{Trial, TrialRunner};
use crate::Result;

impl CardRuns {
    /// Changes no branch and no card's files. Each card keeps the clashes that it is part of.
    pub async fn rehearse(
        &self,
        project: &Path,
        board: Option<&BoardId>,
        consent: InstallConsent,
    ) -> Result<Rehearsal> {
        let _task = self.state.tasks.token();
        let _lock = self.lock("rehearsal", project).await?;
        let mut by_target: BTreeMap<Option<String>, Vec<Card>> = BTreeMap::new();
        for card in self.store.cards(project).await? {
            // Attempts exclude each other, so their card joins in once one is kept.
            let has_work =
                card.role == ColumnRole::Review && card.run.status != CardStatus::Attempts;
            if has_work && board.is_none_or(|board| card.board == *board) {
                by_target.entry(card.run.base_branch.clone()).or_default().push(card);
            }
        }
        let mut rehearsal = Rehearsal::default();
        for cards in by_target.values() {
            let runner = TrialRunner::new(self, project, cards, consent).await?;
            let mut search = Search { cards, trials: HashMap::new(), failing_on_target: None };
            let findings = self.find_clashes(&runner, &mut search).await?;
            search.report(&findings, &mut rehearsal);
        }
        for card in by_target.values().flatten() {
            let own = rehearsal.clashes.iter().filter(|clash| clash.cards.contains(&card.number));
            let note = |now: &mut Card| {
                if now.run.commit == card.run.commit {
                    now.run.clashes = own.cloned().collect();
                }
            };
            self.store.update_card(&card.id, note).await?;
        }
        Ok(rehearsal)
    }

    /// A clash says nothing of a card whose work has changed, or is gone.
    pub(crate) async fn forget_clashes_with(&self, card: &Card) -> Result<()> {
        let has_it = |clash: &Clash| clash.cards.contains(&card.number);
        for other in self.store.cards(&card.project).await? {
            if other.run.clashes.iter().any(has_it) {
                let forget = |other: &mut Card| other.run.clashes.retain(|clash| !has_it(clash));
                self.store.update_card(&other.id, forget).await?;
            }
        }
        Ok(())
    }

    async fn find_clashes(
        &self,
        runner: &TrialRunner<'_>,
        search: &mut Search<'_>,
    ) -> Result<Findings> {
        let all: Set = search.cards.iter().map(|card| card.number).collect();
        let mut results = Results::new();
        loop {
            let set = match clashes::next_step(&all, &results) {
                Step::Done(findings) => return Ok(findings),
                Step::Try(set) if set == all || runner.can_leave_cards_out() => set,
                Step::Try(_) => return Ok(Findings { clashes: vec![all], cleared: Vec::new() }),
            };
            let passed = search.try_set(runner, &set).await?;
            // A gate that was stopped has not failed.
            if self.state.closing.is_cancelled() {
                return Err(Failure::new(ErrorCode::Busy, "Porthole is closing"));
            }
            results.insert(set, passed);
        }
    }
}

/// The trials so far of cards that have the same target.
struct Search<'a> {
    cards: &'a [Card],
    trials: HashMap<Set, Trial>,
    /// The proofs that fail with no card merged. They are replayed only when that matters.
    failing_on_target: Option<Vec<String>>,
}

impl Search<'_> {
    async fn try_set(&mut self, runner: &TrialRunner<'_>, set: &Set) -> Result<bool> {
        let trial = runner.run(set).await?;
        let is_in_doubt = |proof: &ProofReport| !proof.passed() && !self.is_required(proof, set);
        if self.failing_on_target.is_none() && trial.proofs.iter().any(is_in_doubt) {
            let alone = match runner.can_leave_cards_out() {
                true => runner.run(&[]).await?.proofs,
                false => Vec::new(),
            };
            let failing = alone.into_iter().filter(|proof| !proof.passed());
            self.failing_on_target = Some(failing.map(|proof| proof.name).collect());
        }
        self.trials.insert(set.clone(), trial);
        Ok(!self.failures(set).has_failure())
    }

    fn is_required(&self, proof: &ProofReport, set: &Set) -> bool {
        let mut cards = self.cards.iter().filter(|card| set.contains(&card.number));
        cards.any(|card| card.run.proofs.contains(&proof.name))
    }

    /// Whether the proof failed before these cards, and none of them was to fix it.
    fn is_excused(&self, proof: &ProofReport, set: &Set) -> bool {
        let failed_before = self.failing_on_target.iter().flatten().any(|it| *it == proof.name);
        failed_before && !self.is_required(proof, set)
    }

    fn failures(&self, set: &Set) -> Clash {
        let mut clash = Clash { cards: set.clone(), ..Clash::default() };
        let Some(trial) = self.trials.get(set) else { return clash };
        clash.conflicts.clone_from(&trial.conflicts);
        for (_, gate) in &trial.gates {
            if !gate.passed && !clash.gates.contains(gate) {
                clash.gates.push(gate.clone());
            }
        }
        let failing = trial.proofs.iter().filter(|it| !it.passed() && !self.is_excused(it, set));
        clash.proofs = failing.cloned().collect();
        clash
    }

    fn report(&self, findings: &Findings, rehearsal: &mut Rehearsal) {
        rehearsal.cards.extend(self.cards.iter().map(|card| self.verdict_on(card, findings)));
        rehearsal.clashes.extend(findings.clashes.iter().map(|set| self.failures(set)));
        let merged = self.trials.iter().filter(|(_, trial)| trial.conflicts.is_empty());
        if let Some((set, trial)) = merged.max_by_key(|(set, _)| (set.len(), *set)) {
            let excused = trial.proofs.iter().filter(|it| !it.passed() && self.is_excused(it, set));
            rehearsal.failing_before.extend(excused.map(|proof| proof.name.clone()));
            rehearsal.proofs.extend(trial.proofs.iter().cloned());
        }
    }

    fn verdict_on(&self, card: &Card, findings: &Findings) -> RehearsedCard {
        let sets = findings.clashes.iter().chain([&findings.cleared]);
        let sets = sets.filter(|set| set.contains(&card.number));
        let trials: Vec<&Trial> = sets.filter_map(|set| self.trials.get(set)).collect();
        let mut gates = trials.iter().flat_map(|trial| &trial.gates);
        let gate = gates.find(|(number, _)| *number == card.number).map(|(_, run)| run.clone());
        let has_proof = trials.iter().flat_map(|trial| &trial.proofs).any(ProofReport::passed);
        let verdict = match findings.cleared.contains(&card.number) {
            false => RehearsalVerdict::Clashes,
            true if gate.is_some() || has_proof => RehearsalVerdict::Cleared,
            true => RehearsalVerdict::Unchecked,
        };
        let conflicts = trials.iter().flat_map(|trial| trial.conflicts.clone()).collect();
        RehearsedCard { number: card.number, title: card.title.clone(), verdict, conflicts, gate }
    }
}
