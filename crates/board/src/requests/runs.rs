//! Running cards, reviewing them, and merging them.

use porthole_card::lifecycle::{Event, Refusal};
use porthole_project::project_root;
use porthole_protocol::request::{
    DiscardCardWork, GetCardDiff, KeepAttempt, MergeCard, OpenPullRequest, Rehearse,
    ResolveCardConflict, RunCard, SendCardBack, StartAttempts, StopCard,
};
use porthole_protocol::{
    Card, CardStatus, CommentAuthor, FileDiff, Handle, MergeResult, Rehearsal, bad_request,
};
use porthole_worktrees::InstallConsent;

use crate::fields::add_comment;
use crate::{Boards, Result};

impl Handle<Boards> for RunCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        let card = boards.store.card(&self.card).await?;
        if card.run.status == CardStatus::Attempts {
            let is_blocked = boards.runs.is_blocked(&card.project, &card.after).await?;
            return boards.runs.command_attempts(&card.id, Event::Enqueued { is_blocked }).await;
        }
        boards.runs.enqueue(&self.card, |_| Ok(())).await
    }
}

impl Handle<Boards> for StopCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        match boards.store.card(&self.card).await?.run.status {
            CardStatus::Attempts => boards.runs.command_attempts(&self.card, Event::Stopped).await,
            _ => boards.runs.dispatch(&self.card, Event::Stopped).await,
        }
    }
}

impl Handle<Boards> for SendCardBack {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        let general = Some((self.text, None)).filter(|(text, _)| !text.trim().is_empty());
        let on_lines = self.lines.into_iter().map(|line| (line.text, Some(line.place)));
        let comments: Vec<_> = general.into_iter().chain(on_lines).collect();
        if comments.is_empty() {
            return Err(bad_request("Say what should change, in words or on a line of the diff"));
        }
        let comment = |card: &mut Card| {
            for (text, place) in comments {
                add_comment(card, CommentAuthor::Person, &text, place)?;
            }
            Ok(())
        };
        boards.runs.enqueue(&self.card, comment).await
    }
}

impl Handle<Boards> for GetCardDiff {
    async fn handle(self, boards: &Boards) -> Result<Vec<FileDiff>> {
        let card = boards.store.card(&self.card).await?;
        if card.run.status == CardStatus::Attempts {
            return Err(Refusal::HasAttempts.about(&card));
        }
        boards.runs.refresh_evidence(&card).await;
        boards.runs.diff(&self.card).await
    }
}

impl Handle<Boards> for MergeCard {
    async fn handle(self, boards: &Boards) -> Result<MergeResult> {
        boards.runs.merge(&self.card, self.override_gate).await
    }
}

impl Handle<Boards> for ResolveCardConflict {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.runs.resolve_conflict(&self.card).await
    }
}

impl Handle<Boards> for OpenPullRequest {
    async fn handle(self, boards: &Boards) -> Result<String> {
        boards.runs.open_pull_request(&self.card).await
    }
}

impl Handle<Boards> for StartAttempts {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        let project = boards.projects.load(&boards.store.card(&self.card).await?.project).await?;
        for attempt in &self.attempts {
            project.agent(attempt.agent.as_deref())?;
        }
        boards.runs.start_attempts(&self.card, &self.attempts).await
    }
}

impl Handle<Boards> for KeepAttempt {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.runs.keep_attempt(&self.attempt).await
    }
}

impl Handle<Boards> for DiscardCardWork {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.runs.discard(&self.card).await
    }
}

impl Handle<Boards> for Rehearse {
    async fn handle(self, boards: &Boards) -> Result<Rehearsal> {
        let project = project_root(&self.project)?;
        boards.runs.rehearse(&project, self.board.as_ref(), InstallConsent::Given).await
    }
}
