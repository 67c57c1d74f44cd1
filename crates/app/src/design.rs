//! The requests of design by hand.

use porthole_proofs::Prover;
use porthole_protocol::request::{InspectElement, PreviewDesign, ProveDesign, TakeBackdrop};
use porthole_protocol::{Backdrop, Handle, InspectedElement, Preview, ProofReport};

use crate::{App, Result};

impl Handle<App> for InspectElement {
    async fn handle(self, app: &App) -> Result<InspectedElement> {
        Ok(Box::pin(app.projects.browser.inspect_element(self)).await?)
    }
}

impl Handle<App> for PreviewDesign {
    async fn handle(self, app: &App) -> Result<Preview> {
        Ok(Box::pin(app.projects.browser.preview_design(&self.edits)).await?)
    }
}

impl Handle<App> for TakeBackdrop {
    async fn handle(self, app: &App) -> Result<Backdrop> {
        Ok(Box::pin(app.projects.browser.backdrop(self.bounds)).await?)
    }
}

impl Handle<App> for ProveDesign {
    async fn handle(self, app: &App) -> Result<ProofReport> {
        let project = app.worktrees.project_for(&self.project, self.session.as_ref()).await?;
        let prover = Prover(&project);
        let file = prover.file(&self.name).await?;
        Box::pin(prover.prove(&file, None)).await
    }
}
