//! Attempts as they are typed, and as plain text.

use porthole_protocol::{AttemptChoice, Card, CardRun, DroppedAttempt, Spending, bad_request};

use crate::Result;
use crate::overview::Overview;
use crate::wording::describe_spending;

/// Stands for the card's own agent and model.
const DEFAULT: &str = "default";

/// Reads `PROVIDER/MODEL`, `AGENT`, `AGENT@PROVIDER/MODEL` or `default`.
pub fn attempt_choice(written: &str) -> Result<AttemptChoice> {
    let written = written.trim();
    // A model's own name may have an @ too, after its provider.
    let (agent, model) = match written.split_once('@') {
        Some((agent, model)) if !agent.contains('/') => (agent, Some(model)),
        _ if written.contains('/') => (DEFAULT, Some(written)),
        _ => (written, None),
    };
    Ok(AttemptChoice {
        agent: Some(agent.to_owned()).filter(|agent| !agent.is_empty() && agent != DEFAULT),
        model: model.map(str::parse).transpose().map_err(bad_request)?,
    })
}

impl Overview {
    /// The card's attempts with how each has fared, and what the dropped ones spent.
    pub fn describe_attempts(&self, card: &Card) -> String {
        let live = self.attempts_of(card).into_iter().map(describe_attempt);
        let dropped =
            card.dropped_attempts.iter().map(|DroppedAttempt { letter, choice, spent, .. }| {
                let (worker, spent) = (describe_choice(choice), describe_spending(*spent));
                format!("#{}{letter} {worker}: dropped\n  {spent}", card.number)
            });
        live.chain(dropped).collect::<Vec<_>>().join("\n")
    }

    /// What keeping this attempt removes.
    pub fn describe_keeping(&self, kept: &Card) -> Result<String> {
        let card = self.card(&kept.number.to_string())?;
        let others = self.attempts_of(card).into_iter().filter(|it| it.id != kept.id);
        let lines: Vec<String> = others.map(describe_attempt).collect();
        if lines.is_empty() {
            return Ok("There is no other attempt to remove.".to_owned());
        }
        Ok(format!(
            "These attempts are stopped, and lose their servers, worktrees, branches and \
             databases:\n{}",
            lines.join("\n")
        ))
    }
}

pub(crate) fn describe_choice(choice: &AttemptChoice) -> String {
    match (&choice.agent, &choice.model) {
        (Some(agent), Some(model)) => format!("{agent}@{model}"),
        (Some(agent), None) => agent.clone(),
        (None, Some(model)) => model.to_string(),
        (None, None) => DEFAULT.to_owned(),
    }
}

fn describe_attempt(attempt: &Card) -> String {
    let Card { choices, run, .. } = attempt;
    let choice = AttemptChoice { agent: choices.agent.clone(), model: choices.model.clone() };
    let status = run.status.to_string();
    let status = status.lines().next().unwrap_or_default();
    let head = format!("#{} {}: {status}", attempt.reference(), describe_choice(&choice));
    let changed = run.changed;
    let mut facts =
        vec![format!("files: {} (+{} -{})", changed.files, changed.added, changed.removed)];
    facts.extend(describe_checks(run));
    facts.push(describe_spending(Spending { steps: run.steps, usage: run.usage, cost: run.cost }));
    facts.push(format!("{} s", run.worked / 1000));
    format!("{head}\n  {}", facts.join("; "))
}

fn describe_checks(run: &CardRun) -> Vec<String> {
    let Some(evidence) = &run.evidence else { return Vec::new() };
    let gate = match &evidence.gate {
        Some(gate) if gate.passed => "the gate passed",
        Some(_) => "the gate failed",
        None => "no gate was run",
    };
    let mut checks = vec![gate.to_owned()];
    if !evidence.proofs.is_empty() {
        let passed = evidence.proofs.iter().filter(|proof| proof.passed()).count();
        checks.push(format!("{passed} of {} proofs passed", evidence.proofs.len()));
    }
    checks.extend(evidence.outdated.map(|why| format!("that is out of date: {why}")));
    checks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_written_as_it_is_read() {
        for (written, agent, model) in [
            ("default", None, None),
            ("build", Some("build"), None),
            ("acp/codex", None, Some("acp/codex")),
            ("vertex/claude@2025", None, Some("vertex/claude@2025")),
            ("build@vertex/claude@2025", Some("build"), Some("vertex/claude@2025")),
        ] {
            let choice = attempt_choice(written).unwrap();
            assert_eq!(choice.agent.as_deref(), agent);
            assert_eq!(choice.model.as_ref().map(ToString::to_string).as_deref(), model);
            assert_eq!(describe_choice(&choice), written);
        }
        assert!(attempt_choice("build@sonnet").is_err());
    }
}
