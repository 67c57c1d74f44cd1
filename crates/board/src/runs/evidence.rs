//! What Porthole saw of a card's work. No model has a say in it.

use std::path::Path;

use porthole_card::evidence::carry_over_checks;
use porthole_card::lifecycle::Activity;
use porthole_policy::EditScope;
use porthole_project::{LoadedProject, Served, capture_page, is_serving};
use porthole_protocol::{
    Card, ErrorCode, Evidence, Failure, FileDiff, PROOFS_FOLDER, PageLook, SideEffect,
};
use porthole_services::Freshness;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::checkout::CardCheckout;
use super::freshness::count_changes;
use super::progress::RunProgress;
use super::{CardRuns, server};
use crate::Result;

pub(crate) struct Saved {
    pub commit: Option<String>,
    files: Vec<FileDiff>,
}

impl CardRuns {
    /// Commits the card's files, and notes on the card how much they differ.
    pub(crate) async fn save(&self, card: &Card, checkout: &CardCheckout) -> Result<Saved> {
        let saved = match &checkout.git {
            Some(git) => {
                let commit = Some(git.worktree.commit(&card.title).await?);
                Saved { commit, files: git.changed_files(card).await? }
            }
            None => Saved { commit: None, files: self.diff(&card.id).await? },
        };
        let note = |card: &mut Card| {
            card.run.commit.clone_from(&saved.commit);
            card.run.changed = count_changes(&saved.files);
        };
        let card = self.store.update_card(&card.id, note).await?;
        if let (Some(git), Some(commit)) = (&checkout.git, &saved.commit) {
            self.compare_evidence_with(&card, git, commit).await?;
        }
        Ok(saved)
    }

    pub(crate) async fn capture_before(
        &self,
        card: &Card,
        project: &LoadedProject,
        stop: &CancellationToken,
    ) -> Result<()> {
        if project.services().app().await.front().is_some() {
            self.show_activity(&card.id, Activity::SettingUp, "Looking at the page as it is")
                .await?;
            let before =
                capture(card, project, Freshness::IfChanged, stop).await.ok().map(|it| it.0);
            self.store.update_card(&card.id, |card| card.run.before = before).await?;
        }
        Ok(())
    }

    /// Waits for the check that follows the card's turn, which needs its servers as they are.
    async fn side_effects(
        &self,
        card: &Card,
        project: &LoadedProject,
        stop: &CancellationToken,
    ) -> Result<Vec<SideEffect>> {
        let Some(session) = &card.run.session else { return Ok(Vec::new()) };
        self.show_activity(&card.id, Activity::Checking, "Checking its work").await?;
        let standing = self.turns.side_effects.standing(project, session);
        stop.run_until_cancelled(standing).await.unwrap_or(Ok(Vec::new()))
    }

    pub(crate) async fn record_evidence(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        progress: &RunProgress,
        mut saved: Saved,
        stop: &CancellationToken,
    ) -> Result<()> {
        let mut evidence = Evidence {
            configured_gate: Some(checkout.project.card_gate().unwrap_or_default()),
            gate: progress.gate.clone(),
            proofs: progress.proofs.clone(),
            side_effects: self.side_effects(card, &checkout.project, stop).await?,
            summary: progress.final_message.clone(),
            ..Evidence::default()
        };
        let project = &checkout.project;
        if project.services().app().await.front().is_some() || is_serving(project) {
            self.show_activity(&card.id, Activity::Checking, "Looking at the page").await?;
            let before = self.work_before(&card.id, checkout).await?;
            // A card that runs in place shares its services with the person's chats.
            let freshness =
                if checkout.git.is_some() { Freshness::Certain } else { Freshness::IfChanged };
            match capture(card, project, freshness, stop).await {
                Ok((after, errors)) => {
                    compare(&mut evidence, card.run.before.as_ref(), after);
                    evidence.notes.extend(errors);
                }
                Err(failure) => {
                    evidence.is_page_lost = card.run.before.is_some() && !stop.is_cancelled();
                    evidence.notes.push(format!("No screenshots. {failure}"));
                }
            }
            self.attribute_to_services(&card.id, checkout, before).await?;
            // Only now may a service have generated what follows from the last edit.
            saved = self.save(card, checkout).await?;
        }
        evidence.notes.extend(out_of_scope_note(card, &saved.files));
        evidence.notes.extend(self.repository_notes(checkout, &saved.files).await?);
        evidence.commit = saved.commit;
        let earlier = card.run.evidence.as_ref();
        if let Some(earlier) = earlier.filter(|_| card.run.chat_choices.is_some()) {
            carry_over_checks(&mut evidence, earlier);
        }
        let is_new_work =
            earlier.is_some_and(|it| it.commit.is_none() || it.commit != evidence.commit);
        let note = |card: &mut Card| {
            card.run.evidence = Some(evidence);
            card.run.merge_failure.take_if(|_| is_new_work);
        };
        self.store.update_card(&card.id, note).await?;
        if is_new_work {
            self.forget_clashes_with(card).await?;
        }
        Ok(())
    }
}

/// Also gives what went wrong with the card's services meanwhile.
async fn capture(
    card: &Card,
    project: &LoadedProject,
    freshness: Freshness,
    stop: &CancellationToken,
) -> Result<(PageLook, Vec<String>)> {
    let before = card.run.before.as_ref().map(|look| &look.image);
    let look = async {
        project.projects.browser.warm_up();
        let Served { url, mut errors } = server::serve_card(card, project, freshness).await?;
        // What was logged until now may be of code that is gone.
        project.services().new_errors().await;
        let look = capture_page(project, &url, before).await?;
        errors.extend(project.services().new_errors().await);
        Ok((look, project.hide_passwords(errors)?))
    };
    let stopped = || Err(Failure::new(ErrorCode::Browser, "The card was stopped first"));
    stop.run_until_cancelled(look).await.unwrap_or_else(stopped)
}

fn compare(evidence: &mut Evidence, before: Option<&PageLook>, after: PageLook) {
    let news = |list: fn(&PageLook) -> &Vec<String>| {
        let is_old = |line: &String| {
            let is_same = |look, old| without_origin(look, old) == without_origin(&after, line);
            before.is_some_and(|look| list(look).iter().any(|old| is_same(look, old)))
        };
        list(&after).iter().filter(|line| !is_old(line)).cloned().collect()
    };
    evidence.console_errors = news(|look| &look.console_errors);
    evidence.failed_requests = news(|look| &look.failed_requests);
    evidence.before = before.map(|look| look.image.clone());
    (evidence.page, evidence.after) = (Some(after.url), Some(after.image));
    evidence.regions = after.regions;
    if before.is_none() {
        let note = "The page could not be opened before the work, so its errors may be old ones.";
        evidence.notes.push(note.to_owned());
    }
}

/// The server may have had another port at the other look.
fn without_origin(look: &PageLook, line: &str) -> String {
    match Url::parse(&look.url) {
        Ok(url) => line.replace(&url.origin().ascii_serialization(), ""),
        Err(_) => line.to_owned(),
    }
}

/// Rules hold the agent's own edits to the scope, but cannot know what a program will write.
fn out_of_scope_note(card: &Card, files: &[FileDiff]) -> Option<String> {
    let bounds = EditScope::new(&card.scope);
    let paths = files.iter().map(|file| file.path.as_str());
    let paths = paths.filter(|path| !path.starts_with(PROOFS_FOLDER));
    let outside: Vec<&str> = paths.filter(|path| !bounds.allows(Path::new(path))).collect();
    let list = outside.join(", ");
    (!outside.is_empty())
        .then(|| format!("Changed outside its scope: {}", porthole_text::clip(&list, 1000)))
}
