//! What the person does in the panel.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{BrowserCommand, BrowserUpdate, ChosenFile, MouseAction, PickCommand};
use porthole_tool::ProjectFiles;
use porthole_workspace::Workspace;
use tempfile::TempDir;
use tokio::fs;
use tokio::time::{Instant, timeout};

use crate::launch::OUTGOING;
use crate::page::{Navigation, Page, Point};
use crate::state::Takeover;
use crate::{Browser, BrowserError, Result, address};

/// Input that a busy page has not taken by then stays queued, and the panel may send more.
const INPUT_WAIT: Duration = Duration::from_secs(1);

impl Browser {
    /// The sources of picks and console errors are looked for in `project`.
    pub async fn command(
        &self,
        command: BrowserCommand,
        project: Option<&Arc<dyn Workspace>>,
    ) -> Result<()> {
        let project = project.cloned().map(ProjectFiles::new);
        self.in_panel().obey(command, project.as_ref()).await
    }

    /// The page that a command would load in the shared context. None for a card's.
    pub fn page_loaded_by(&self, command: &BrowserCommand) -> Option<String> {
        let shown = Some(self.in_panel()).filter(|shown| shown.id().is_none())?;
        match command {
            BrowserCommand::Open { url } | BrowserCommand::NewTab { url: Some(url) } => {
                address::complete(url).ok().map(String::from)
            }
            BrowserCommand::Reload => shown.active_page().ok().map(|page| page.url()),
            _ => None,
        }
    }

    async fn obey(&self, command: BrowserCommand, project: Option<&ProjectFiles>) -> Result<()> {
        use BrowserCommand as Command;

        // A card's sources are in its own folder, which its agent's calls have named.
        let own = self.id().and(self.store.read(|state| state.project.as_ref()?.upgrade()));
        let project = own.as_ref().or(project);

        if let Some(project) = project {
            self.store.update(|state| state.project = Some(project.downgrade()));
        }
        let is_only_bookkeeping =
            matches!(command, Command::Resize { .. } | Command::HandBack | Command::Show { .. });
        if !is_only_bookkeeping && !self.screencast.is_running() {
            self.wake();
            self.rest_later();
        }
        if matches!(command, Command::Open { .. } | Command::NewTab { .. }) {
            // A capture that was cancelled has left it set.
            self.store.update(|state| state.is_capturing = false);
        }
        match command {
            Command::Open { url } => self.go(Navigation::To(address::complete(&url)?), None).await,
            Command::Back => self.go(Navigation::Back, None).await,
            Command::Forward => self.go(Navigation::Forward, None).await,
            Command::Reload => self.go(Navigation::Reload, None).await,
            Command::Show { context } => {
                self.show(context.as_deref());
                Ok(())
            }
            Command::Stop => self.active_page().map(|page| page.stop()),
            Command::NewTab { url } => {
                let url = url.as_deref().map(address::complete).transpose()?;
                self.open_tab(url.as_ref(), None).await
            }
            Command::SwitchTab { tab } => self.switch_tab(&tab),
            Command::CloseTab { tab } => self.close_tab(&tab).await,
            Command::Resize { viewport } => self.resize(viewport),
            Command::RealWindow { open } => {
                if open {
                    self.active_page()?;
                }
                self.set_real_window(open).await
            }
            Command::TakeOver => {
                self.store.update(|state| {
                    state.takeover.get_or_insert(Takeover { reason: None });
                });
                Ok(())
            }
            Command::HandBack => {
                self.store.update(|state| state.takeover = None);
                Ok(())
            }
            Command::RequestDetail { tab, id } => {
                let detail = self.page(&tab)?.request_detail(id).await?;
                self.emit(BrowserUpdate::RequestDetail { tab, detail });
                Ok(())
            }
            Command::Pick { command } => {
                let is_taken =
                    matches!(command, PickCommand::Take { .. } | PickCommand::TakeRegion { .. });
                if let Some(project) = project.filter(|_| is_taken) {
                    self.host.secrets.learn(&*project.mask().await);
                }
                let update =
                    self.host.picker.command(&self.active_page()?, project, command).await?;
                let update = self.hide_secrets(update)?;
                update.into_iter().for_each(|update| self.emit(BrowserUpdate::Pick { update }));
                Ok(())
            }
            input => self.give_input(input).await,
        }
    }

    async fn give_input(&self, input: BrowserCommand) -> Result<()> {
        let page = self.active_page()?;
        if is_deliberate(&input) {
            // From here on, where the page goes is the person's doing.
            self.store.update(|state| {
                let agent_is_acting = state.agent.doing.is_some() && state.takeover.is_none();
                if let Some(tab) = state.tab_mut(page.id()).filter(|_| !agent_is_acting) {
                    tab.judge = None;
                    state.last_input = Some(Instant::now());
                }
            });
        }
        if let BrowserCommand::AnswerDialog { accept, value } = input {
            self.store.update(|state| state.last_input = Some(Instant::now()));
            return page.answer_dialog(accept, value).await;
        }
        // A page with a dialog open takes no input, and acknowledges none.
        tokio::select! {
            biased;
            () = page.until(|tab| tab.dialog.is_some()) => Ok(()),
            outcome = self.dispatch(&page, input) => outcome,
        }
    }

    async fn dispatch(&self, page: &Page, input: BrowserCommand) -> Result<()> {
        use BrowserCommand as Command;

        match input {
            Command::Mouse { mouse } => briefly(page.mouse(mouse)).await,
            Command::Wheel { x, y, delta_x, delta_y, modifiers } => {
                let by = Point { x: delta_x, y: delta_y };
                briefly(page.wheel(Point { x, y }, by, modifiers)).await
            }
            Command::Key { key } => briefly(page.key(&key)).await,
            Command::InsertText { text } => briefly(page.insert_text(&text)).await,
            Command::Compose { text } => briefly(page.compose(&text)).await,
            Command::Copy { cut } => {
                self.emit(BrowserUpdate::Copied { text: page.copy(cut).await? });
                Ok(())
            }
            Command::AnswerSelect { index } => page.answer_select(index).await,
            Command::AnswerFiles { files } if files.is_empty() => {
                page.take_chooser();
                Ok(())
            }
            Command::AnswerFiles { files } => {
                let paths = self.keep_uploads(files).await?;
                page.take_file_input().await?.set_files(&paths).await
            }
            _ => Ok(()),
        }
    }

    /// Chromium reads a chosen file when the page sends it, so they stay until its next start.
    async fn keep_uploads(&self, files: Vec<ChosenFile>) -> Result<Vec<PathBuf>> {
        let outgoing =
            self.store.read(|state| Some(state.running.as_ref()?.profile.join(OUTGOING)));
        let outgoing = outgoing.ok_or(BrowserError::NoPage)?;
        fs::create_dir_all(&outgoing).await.map_err(BrowserError::folder(&outgoing))?;
        let mut paths = Vec::new();
        for ChosenFile { name, base64 } in files {
            let damaged =
                || BrowserError::invalid(format!("{name} came damaged. Choose it again."));
            let content = BASE64_STANDARD.decode(base64).map_err(|_| damaged())?;
            let folder = TempDir::new_in(&outgoing).map_err(BrowserError::folder(&outgoing))?;
            let path = folder.keep().join(Path::new(&name).file_name().ok_or_else(damaged)?);
            fs::write(&path, content).await.map_err(BrowserError::folder(&outgoing))?;
            paths.push(path);
        }
        Ok(paths)
    }
}

/// Moving the mouse over the panel, or scrolling it, is only watching.
fn is_deliberate(input: &BrowserCommand) -> bool {
    match input {
        BrowserCommand::Mouse { mouse } => mouse.action == MouseAction::Down,
        BrowserCommand::Key { key } => key.down,
        _ => false,
    }
}

async fn briefly(input: impl Future<Output = Result<()>>) -> Result<()> {
    timeout(INPUT_WAIT, input).await.unwrap_or(Ok(()))
}
