//! Cards and their results as plain text, for a terminal and for a model.

use porthole_proofs::describe_proofs;
use porthole_protocol::{
    Board, Card, CardStatus, CommentAuthor, ErrorCode, Evidence, Failure, FileDiff, MergeResult,
    Rehearsal, RehearsalVerdict, Spending,
};

use crate::Result;
use crate::overview::Overview;

impl Overview {
    /// Each board with its columns and lanes, then its cards, a line each.
    pub fn listing(&self) -> String {
        let mut lines = Vec::new();
        for board in &self.boards {
            lines.push(describe_board(board));
            let mut column = None;
            for card in self.cards.iter().filter(|card| card.board == board.id) {
                if column.replace(&card.column) != Some(&card.column) {
                    lines.push(format!("  {}", self.column_name(card)));
                }
                lines.push(format!("    {}", self.line(card)));
            }
            if column.is_none() {
                lines.push("  No cards.".to_owned());
            }
        }
        lines.join("\n")
    }

    pub fn details(&self, card: &Card) -> String {
        let Card { choices, scope, run, .. } = card;
        let list = |paths: &[String]| (!paths.is_empty()).then(|| paths.join(", "));
        let changed = run.changed;
        let spent = Spending { steps: run.steps, usage: run.usage, cost: run.cost };
        let facts = [
            ("Column", card.attempt.is_none().then(|| self.column_name(card).to_owned())),
            ("Agent", choices.agent.clone()),
            ("Loop", choices.r#loop.clone()),
            ("Model", choices.model.as_ref().map(ToString::to_string)),
            ("Gate", choices.gate.clone().map(|it| if it.is_empty() { "none".into() } else { it })),
            ("Most steps", choices.max_steps.map(|steps| steps.to_string())),
            ("Most cost", choices.max_cost.map(dollars)),
            ("May edit", list(&scope.files)),
            ("Reads first", list(&scope.context)),
            ("Read-only", list(&scope.read_only)),
            (
                "Attachments",
                (!card.attachments.is_empty()).then(|| card.attachments.len().to_string()),
            ),
            ("Workspace", run.workspace.clone().or(card.workspace.clone())),
            ("Worktree", run.worktree.as_ref().map(|path| path.display().to_string())),
            ("Branch", run.branch.clone()),
            ("Target branch", run.base_branch.clone()),
            ("Session", run.session.as_ref().map(ToString::to_string)),
            ("App", run.url.clone()),
            ("Pull request", run.pull_request.clone()),
            ("Spent", (run.steps > 0).then(|| describe_spending(spent))),
            (
                "Files changed",
                (changed.files > 0).then(|| {
                    format!("{} (+{} -{})", changed.files, changed.added, changed.removed)
                }),
            ),
        ];
        let facts = facts.into_iter().filter_map(|(name, fact)| Some(format!("{name}: {}", fact?)));
        let head: Vec<String> = std::iter::once(self.line(card)).chain(facts).collect();
        let evidence = run.evidence.as_ref().map(describe_evidence).unwrap_or_default();
        let parts = [
            head.join("\n"),
            card.body.clone(),
            self.describe_attempts(card),
            evidence,
            clashes(card),
            comments(card),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    fn line(&self, card: &Card) -> String {
        let lane = self.lane_of(card).map(|lane| format!("lane {}", lane.name));
        let after = card.after.iter().map(|number| format!("after #{number}"));
        let is_outdated = card.run.evidence.as_ref().is_some_and(|it| it.outdated.is_some());
        let status = match &card.run.status {
            CardStatus::Idle => None,
            CardStatus::Attempts => {
                let attempts = self.attempts_of(card).into_iter();
                let each = attempts.map(|it| format!("{} {}", it.reference(), it.run.status));
                let each: Vec<String> =
                    each.filter_map(|it| Some(it.lines().next()?.into())).collect();
                Some(format!("attempts: {}", each.join("; ")))
            }
            CardStatus::Done if card.run.changed.files == 0 => Some("no changes".to_owned()),
            CardStatus::Review if is_outdated => Some("evidence out of date".to_owned()),
            CardStatus::Review if !card.run.clashes.is_empty() => {
                Some("failed its rehearsal".to_owned())
            }
            status => Some(status.to_string()),
        };
        let status = status.and_then(|status| status.lines().next().map(str::to_owned));
        let notes: Vec<String> =
            card.labels.iter().cloned().chain(lane).chain(after).chain(status).collect();
        match notes.as_slice() {
            [] => format!("#{} {}", card.reference(), card.title),
            notes => format!("#{} {} ({})", card.reference(), card.title, notes.join(", ")),
        }
    }
}

/// Fails where nothing landed.
pub fn describe_merge(card: &Card, result: &MergeResult) -> Result<String> {
    let number = card.number;
    match result {
        MergeResult::Merged { commit: Some(commit) } => {
            let target = card.run.base_branch.as_deref().unwrap_or("its target");
            Ok(format!("Merged #{number} as {commit}, on {target}."))
        }
        MergeResult::Merged { commit: None } => Ok(format!("#{number} is done.")),
        MergeResult::NoChanges => Ok(format!("#{number} is done. It had no changes to merge.")),
        MergeResult::Conflict { files } => Err(Failure::new(
            ErrorCode::Files,
            format!(
                "Card #{number} conflicts in {}. Both sides are as they were. `porthole board \
                 resolve {number}` hands the conflict to its agent",
                files.join(", ")
            ),
        )),
        MergeResult::Unproved { proofs } => Err(Failure::new(
            ErrorCode::Gate,
            format!(
                "Card #{number} was not merged. {}\nSend it back, or land it anyway with \
                 `porthole board merge {number} --override`",
                describe_proofs(proofs)
            ),
        )),
        MergeResult::GateFailed { gate } => Err(Failure::new(
            ErrorCode::Gate,
            format!(
                "Card #{number} was not merged. {gate}\nSend it back, or land it anyway with \
                 `porthole board merge {number} --override`"
            ),
        )),
    }
}

pub fn describe_rehearsal(rehearsal: &Rehearsal) -> String {
    if rehearsal.cards.is_empty() {
        return "No card is in review.".to_owned();
    }
    let mut lines = Vec::new();
    if rehearsal.cards.iter().all(|card| card.verdict == RehearsalVerdict::Unchecked) {
        lines.push("Nothing was checked, since no card has a gate and no proof passes.".to_owned());
    }
    for card in &rehearsal.cards {
        let verdict = match (card.verdict, &card.gate) {
            (RehearsalVerdict::Cleared, Some(gate)) => format!("Cleared. {gate}"),
            (RehearsalVerdict::Cleared, None) => {
                "Cleared by the proofs. It has no gate.".to_owned()
            }
            (RehearsalVerdict::Unchecked, _) => "It merges, and has no gate.".to_owned(),
            (RehearsalVerdict::Clashes, _) => "It clashes.".to_owned(),
        };
        lines.push(format!("#{} {}: {verdict}", card.number, card.title));
    }
    let passing = rehearsal.proofs.iter().filter(|proof| proof.passed());
    lines.extend(passing.map(ToString::to_string));
    lines.extend(
        rehearsal.failing_before.iter().map(|name| {
            format!("The proof {name} does not pass, with these cards or without them.")
        }),
    );
    lines.extend(rehearsal.clashes.iter().map(|clash| format!("\n{clash}")));
    lines.join("\n")
}

pub fn describe_diff(files: &[FileDiff]) -> String {
    let mut lines = Vec::new();
    for file in files {
        lines.push(format!("{} (+{} -{})", file.path, file.added, file.removed));
        for hunk in &file.hunks {
            lines.push("@@".to_owned());
            lines.extend(hunk.lines.iter().map(ToString::to_string));
        }
        lines.extend(file.omitted.as_ref().map(|omitted| format!("({omitted})")));
    }
    if lines.is_empty() { "It has changed nothing.".to_owned() } else { lines.join("\n") }
}

pub fn describe_board(board: &Board) -> String {
    let columns: Vec<&str> = board.columns.iter().map(|column| column.name.as_str()).collect();
    let lanes: Vec<&str> = board.lanes.iter().map(|lane| lane.name.as_str()).collect();
    let lists = [
        ("columns", columns.join(", ")),
        ("lanes", lanes.join(", ")),
        ("workspaces", board.workspaces.join(", ")),
    ];
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    let lists: Vec<String> = lists.map(|(kind, list)| format!("{kind}: {list}")).collect();
    format!("{} ({})", board.name, lists.join("; "))
}

pub(crate) fn describe_spending(Spending { steps, usage, cost }: Spending) -> String {
    let read: u64 = [usage.input, usage.cache_read, usage.cache_write].map(u64::from).iter().sum();
    let cost = match cost {
        Some(cost) => format!(", {}", dollars(cost)),
        None if steps > 0 => ", cost unknown".to_owned(),
        None => String::new(),
    };
    // A guest reports no tokens.
    if steps > 0 && read == 0 && usage.output == 0 {
        return format!("{steps} steps, tokens unknown{cost}");
    }
    format!(
        "{steps} steps, {read} tokens in ({} cached), {} out{cost}",
        usage.cache_read, usage.output
    )
}

fn dollars(amount: f64) -> String {
    format!("${amount:.2}")
}

fn describe_evidence(evidence: &Evidence) -> String {
    let commit = evidence.commit.as_ref().map(|commit| format!(" from commit {commit}"));
    let mut lines = vec![format!("Collected by Porthole{}:", commit.unwrap_or_default())];
    lines.extend(evidence.outdated.map(|why| format!("This is out of date: {why}.")));
    lines.push(evidence.gate.as_ref().map_or("No gate was run.".to_owned(), ToString::to_string));
    lines.extend(evidence.proofs.iter().map(ToString::to_string));
    if let Some(page) = &evidence.page {
        let Evidence { console_errors, failed_requests, .. } = evidence;
        for (what, found) in
            [("console errors", console_errors), ("failed requests", failed_requests)]
        {
            lines.push(format!("New {what} on {page}: {}", found.len()));
            lines.extend(found.iter().map(|one| format!("- {one}")));
        }
    }
    lines.extend(evidence.side_effects.iter().map(|it| format!("Also changed. {it}")));
    lines.extend(evidence.notes.iter().cloned());
    if !evidence.summary.is_empty() {
        lines.push(format!("\nIts agent says:\n{}", evidence.summary));
    }
    lines.join("\n")
}

fn clashes(card: &Card) -> String {
    let open = card.run.clashes.iter().filter(|_| card.run.status != CardStatus::Done);
    open.map(|clash| format!("In the last rehearsal, {clash}")).collect::<Vec<_>>().join("\n")
}

fn comments(card: &Card) -> String {
    let lines = card.comments.iter().map(|comment| {
        let author = match comment.author {
            CommentAuthor::Person => "User",
            CommentAuthor::Agent => "Agent",
            CommentAuthor::Porthole => "Porthole",
        };
        let author = if comment.outdated { &format!("{author} (outdated)") } else { author };
        let place =
            comment.place.as_ref().map(|place| format!(" on {}:{}", place.path, place.line));
        // Indented, so that a comment's second line cannot pass for another author's comment.
        format!("{author}{}: {}", place.unwrap_or_default(), comment.text.replace('\n', "\n  "))
    });
    lines.collect::<Vec<_>>().join("\n")
}
