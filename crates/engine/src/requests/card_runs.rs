//! Running cards, reviewing them, and merging them.

use porthole_automation::{Consent, forwarded};
use porthole_protocol::request::{
    DiscardCardWork, GetCardDiff, MergeCard, OpenPullRequest, PreviewCard, Rehearse,
    ResolveCardConflict, RunCard, SendCardBack, StopCard,
};
use porthole_protocol::{
    BrowserCommand, Card, CommentAuthor, ErrorCode, FileDiff, MergeResult, Rehearsal,
};

use super::bad_request;
use crate::board::add_comment;
use crate::project::project_root;
use crate::{Engine, Handle, Result, failure};

impl Handle for RunCard {
    async fn handle(self, engine: &Engine) -> Result<Card> {
        engine.automation().enqueue(&self.card, |_| Ok(())).await
    }
}

impl Handle for StopCard {
    async fn handle(self, engine: &Engine) -> Result<Card> {
        engine.automation().stop(&self.card).await
    }
}

impl Handle for SendCardBack {
    async fn handle(self, engine: &Engine) -> Result<Card> {
        let general = Some((self.text, None)).filter(|(text, _)| !text.trim().is_empty());
        let on_lines = self.lines.into_iter().map(|line| (line.text, Some(line.place)));
        let remarks: Vec<_> = general.into_iter().chain(on_lines).collect();
        if remarks.is_empty() {
            return Err(bad_request("Say what should change, in words or on a line of the diff"));
        }
        let comment = |card: &mut Card| {
            for (text, place) in remarks {
                add_comment(card, CommentAuthor::Person, &text, place)?;
            }
            Ok(())
        };
        engine.automation().enqueue(&self.card, comment).await
    }
}

impl Handle for GetCardDiff {
    async fn handle(self, engine: &Engine) -> Result<Vec<FileDiff>> {
        engine.automation().diff(&self.card).await
    }
}

impl Handle for MergeCard {
    async fn handle(self, engine: &Engine) -> Result<MergeResult> {
        engine.automation().merge(&self.card, self.override_gate).await
    }
}

impl Handle for ResolveCardConflict {
    async fn handle(self, engine: &Engine) -> Result<Card> {
        engine.automation().resolve_conflict(&self.card).await
    }
}

impl Handle for OpenPullRequest {
    async fn handle(self, engine: &Engine) -> Result<String> {
        engine.automation().open_pull_request(&self.card).await
    }
}

impl Handle for PreviewCard {
    async fn handle(self, engine: &Engine) -> Result<String> {
        let card = engine.store.card(&self.card).await?;
        let as_card_has_it =
            async || engine.as_card_has_it(engine.load_project(&card.project).await?, &card).await;
        // Asking for a preview confirms the services, as the Start button does.
        let services = engine.services(&as_card_has_it().await?);
        services.confirm(&services.app().await).await?;
        let url = engine.automation().preview(&card.id).await?;
        // Again, since the preview may have made its worktree anew.
        let project = as_card_has_it().await?;
        let (browser, workspace) =
            (engine.guarded_browser_for(&project).await?, &project.workspace);
        browser.show_in_panel();
        let opened =
            browser.command(BrowserCommand::Open { url: url.clone() }, Some(workspace)).await;
        opened.map_err(failure(ErrorCode::Browser))?;

        // A window lives on, and must leave the app's own ports to the person's copy.
        let keeps_ports = !engine.options.resident;
        let services = engine.services(&project);
        for service in services.app().await.services.iter().filter(|_| keeps_ports) {
            if let Some(url) = services.url(service) {
                forwarded(workspace.as_ref(), &url, true).await?;
            }
        }
        forwarded(workspace.as_ref(), &url, keeps_ports).await
    }
}

impl Handle for DiscardCardWork {
    async fn handle(self, engine: &Engine) -> Result<Card> {
        engine.automation().discard(&self.card).await
    }
}

impl Handle for Rehearse {
    async fn handle(self, engine: &Engine) -> Result<Rehearsal> {
        let project = project_root(&self.project)?;
        engine.automation().rehearse(&project, self.board.as_ref(), Consent::Given).await
    }
}
