//! Running cards, reviewing them, and merging them.

use porthole_card::lifecycle::Event;
use porthole_project::{forwarded, guarded_browser_for, project_root};
use porthole_protocol::request::{
    DiscardCardWork, GetCardDiff, MergeCard, OpenPullRequest, PreviewCard, Rehearse,
    ResolveCardConflict, RunCard, SendCardBack, StopCard,
};
use porthole_protocol::{
    BrowserCommand, Card, CommentAuthor, ErrorCode, FileDiff, Handle, MergeResult, Rehearsal,
    bad_request, failure,
};
use porthole_worktrees::InstallConsent;

use crate::fields::add_comment;
use crate::{Boards, Result};

impl Handle<Boards> for RunCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.runs.enqueue(&self.card, |_| Ok(())).await
    }
}

impl Handle<Boards> for StopCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.runs.dispatch(&self.card, Event::Stopped).await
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
        boards.runs.refresh_evidence(&boards.store.card(&self.card).await?).await;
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

impl Handle<Boards> for PreviewCard {
    async fn handle(self, boards: &Boards) -> Result<String> {
        let card = boards.store.card(&self.card).await?;
        let for_card = async || {
            boards.worktrees.for_card(boards.projects.load(&card.project).await?, &card).await
        };
        // Asking for a preview confirms the services, as the Start button does.
        let services = for_card().await?.services();
        services.confirm(&services.app().await).await?;
        let url = boards.runs.preview(&card.id).await?;
        // Again, since the preview may have made its worktree anew.
        let project = for_card().await?;
        let (browser, workspace) = (guarded_browser_for(&project).await?, &project.workspace);
        browser.show_in_panel();
        let opened =
            browser.command(BrowserCommand::Open { url: url.clone() }, Some(workspace)).await;
        opened.map_err(failure(ErrorCode::Browser))?;

        // A window lives on, and must leave the app's own ports to the person's copy.
        let keeps_ports = !boards.projects.options.resident;
        let services = project.services();
        for service in services.app().await.services.iter().filter(|_| keeps_ports) {
            if let Some(url) = services.url(service) {
                forwarded(workspace.as_ref(), &url, true).await?;
            }
        }
        forwarded(workspace.as_ref(), &url, keeps_ports).await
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
