//! What Porthole saw of a card's work. No model has a say in it.

use std::path::Path;

use porthole_policy::EditScope;
use porthole_project::{LoadedProject, Served, capture_page, is_serving};
use porthole_protocol::{
    Card, CardStatus, ChangeCounts, ErrorCode, Evidence, Failure, FileDiff, PROOFS_FOLDER, PageLook,
};
use porthole_services::Freshness;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::place::Place;
use super::tally::Tally;
use super::{CardRuns, server};
use crate::Result;

pub(crate) struct Saved {
    pub commit: Option<String>,
    files: Vec<FileDiff>,
}

impl CardRuns {
    /// Commits the card's files, and notes on the card how much they differ.
    pub(crate) async fn save(&self, card: &Card, place: &Place) -> Result<Saved> {
        let saved = match &place.git {
            Some(git) => {
                let commit = Some(git.worktree.commit(&card.title).await?);
                Saved { commit, files: git.changed_files(card).await? }
            }
            None => Saved { commit: None, files: self.diff(&card.id).await? },
        };
        let changed = ChangeCounts {
            added: saved.files.iter().map(|file| file.added).sum(),
            removed: saved.files.iter().map(|file| file.removed).sum(),
            files: saved.files.len() as u32,
        };
        let commit = saved.commit.clone();
        let note = |card: &mut Card| (card.run.commit, card.run.changed) = (commit, changed);
        self.store.update_card(&card.id, note).await?;
        Ok(saved)
    }

    pub(crate) async fn look_before(
        &self,
        card: &Card,
        site: &LoadedProject,
        stop: &CancellationToken,
    ) -> Result<()> {
        if site.services().app().await.front().is_some() {
            self.announce(card, CardStatus::SettingUp, "Looking at the page as it is").await?;
            let before = look(card, site, Freshness::IfChanged, stop).await.ok().map(|it| it.0);
            self.store.update_card(&card.id, |card| card.run.before = before).await?;
        }
        Ok(())
    }

    pub(crate) async fn record_evidence(
        &self,
        card: &Card,
        place: &Place,
        tally: &Tally,
        mut saved: Saved,
        stop: &CancellationToken,
    ) -> Result<()> {
        let mut evidence = Evidence {
            gate: tally.gate.clone(),
            proofs: tally.proofs.clone(),
            summary: tally.final_message.clone(),
            ..Evidence::default()
        };
        let site = &place.site;
        if site.services().app().await.front().is_some() || is_serving(site) {
            self.announce(card, CardStatus::Checking, "Looking at the page").await?;
            let before = self.work_before(&card.id, place).await?;
            // A card that runs in place shares its services with the person's chats.
            let freshness =
                if place.git.is_some() { Freshness::Certain } else { Freshness::IfChanged };
            match look(card, site, freshness, stop).await {
                Ok((after, errors)) => {
                    compare(&mut evidence, card.run.before.as_ref(), after);
                    evidence.notes.extend(errors);
                }
                Err(failure) => evidence.notes.push(format!("No screenshots. {failure}")),
            }
            self.attribute_to_services(&card.id, place, before).await?;
            // Only now may a service have generated what follows from the last edit.
            saved = self.save(card, place).await?;
        }
        evidence.notes.extend(strays(card, &saved.files));
        evidence.notes.extend(self.repository_notes(place, &saved.files).await?);
        evidence.commit = saved.commit;
        // A turn in plan mode runs no check, and those of the same commit still hold.
        if let Some(earlier) = &card.run.evidence
            && card.run.chat_choices.is_some()
            && (earlier.commit.is_some() && earlier.commit == evidence.commit)
            && (evidence.gate.is_none() && evidence.proofs.is_empty())
        {
            evidence.gate.clone_from(&earlier.gate);
            evidence.proofs.clone_from(&earlier.proofs);
        }
        self.store.update_card(&card.id, |card| card.run.evidence = Some(evidence)).await?;
        Ok(())
    }
}

/// Also gives what went wrong with the card's services meanwhile.
async fn look(
    card: &Card,
    site: &LoadedProject,
    freshness: Freshness,
    stop: &CancellationToken,
) -> Result<(PageLook, Vec<String>)> {
    let before = card.run.before.as_ref().map(|look| &look.image);
    let look = async {
        let Served { url, mut errors } = server::serve_card(card, site, freshness).await?;
        // What was logged until now may be of code that is gone.
        site.services().new_errors().await;
        let look = capture_page(site, &url, before).await?;
        errors.extend(site.services().new_errors().await);
        Ok((look, errors))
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
fn strays(card: &Card, files: &[FileDiff]) -> Option<String> {
    let bounds = EditScope::new(&card.scope);
    let paths = files.iter().map(|file| file.path.as_str());
    let paths = paths.filter(|path| !path.starts_with(PROOFS_FOLDER));
    let strays: Vec<&str> = paths.filter(|path| !bounds.allows(Path::new(path))).collect();
    let list = strays.join(", ");
    (!strays.is_empty())
        .then(|| format!("Changed outside its scope: {}", porthole_text::clip(&list, 1000)))
}
