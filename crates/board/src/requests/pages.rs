//! A card's own app, in the panel or beside other cards'.

use futures::stream::BoxStream;
use porthole_browser::BrowserContext;
use porthole_project::{LoadedProject, forwarded, guarded_browser_for};
use porthole_protocol::request::{CommandCardPage, OpenCardPage, PreviewCard};
use porthole_protocol::{BrowserCommand, CardId, ErrorCode, Failure, Handle, Update, failure};

use crate::{Boards, Result};

impl Handle<Boards> for PreviewCard {
    async fn handle(self, boards: &Boards) -> Result<String> {
        let (project, url) = boards.serve_page(&self.card).await?;
        let browser = guarded_browser_for(&project).await?;
        browser.show_in_panel();
        open(&browser, &project, &url).await?;

        // A window lives on, and must leave the app's own ports to the person's copy.
        let keeps_ports = !boards.projects.options.resident;
        let (services, workspace) = (project.services(), project.workspace.as_ref());
        for service in services.app().await.services.iter().filter(|_| keeps_ports) {
            if let Some(url) = services.url(service) {
                forwarded(workspace, &url, true).await?;
            }
        }
        forwarded(workspace, &url, keeps_ports).await
    }
}

impl Handle<Boards> for OpenCardPage {
    async fn handle(self, boards: &Boards) -> Result<()> {
        let before = boards.store.card(&self.card).await?;
        let (project, url) = boards.serve_page(&self.card).await?;
        let browser = guarded_browser_for(&project).await?;
        // The page stays where the person left it, and where the card's agent is using it.
        let is_in_use = before.run.url.is_some() || before.run.status.is_busy();
        if is_in_use && browser.has_page() {
            return Ok(());
        }
        open(&browser, &project, &url).await
    }
}

impl Handle<Boards> for CommandCardPage {
    async fn handle(self, boards: &Boards) -> Result<()> {
        Ok(boards.browser_of(&self.card)?.command(self.command, None).await?)
    }
}

impl Boards {
    pub fn follow_page(&self, card: &CardId) -> Result<BoxStream<'static, Update>> {
        Ok(self.browser_of(card)?.watch())
    }

    fn browser_of(&self, card: &CardId) -> Result<BrowserContext> {
        let closed =
            || Failure::new(ErrorCode::Browser, "The card's page is closed. Open it again");
        self.projects.browser.open_context(card.as_str()).ok_or_else(closed)
    }

    /// Asking for a card's page confirms the services, as the Start button does.
    async fn serve_page(&self, id: &CardId) -> Result<(LoadedProject, String)> {
        let for_card = async || {
            let card = self.store.card(id).await?;
            self.worktrees.for_card(self.projects.load(&card.project).await?, &card).await
        };
        let services = for_card().await?.services();
        services.confirm(&services.app().await).await?;
        let url = self.runs.preview(id).await?;
        // Again, since the preview may have made its worktree anew.
        Ok((for_card().await?, url))
    }
}

async fn open(browser: &BrowserContext, project: &LoadedProject, url: &str) -> Result<()> {
    let command = BrowserCommand::Open { url: url.to_owned() };
    browser.command(command, Some(&project.workspace)).await.map_err(failure(ErrorCode::Browser))
}
