//! What the user does in the panel.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{BrowserCommand, BrowserUpdate, ChosenFile, MouseAction};
use porthole_tool::ProjectFiles;
use porthole_workspace::Workspace;
use tempfile::TempDir;
use tokio::fs;
use tokio::time::{Instant, timeout};

use crate::launch::OUTGOING;
use crate::page::{Navigation, Page, Point, set_files};
use crate::state::{Notice, Takeover};
use crate::{Browser, BrowserContext, BrowserError, Result, address};

/// Input that a busy page has not taken by then stays queued, and the panel may send more.
const INPUT_WAIT: Duration = Duration::from_secs(1);

impl Browser {
    /// Carries out a command in the context that the panel shows.
    pub async fn command(
        &self,
        command: BrowserCommand,
        project: Option<&Arc<dyn Workspace>>,
    ) -> Result<()> {
        self.shown_context().command(command, project).await
    }

    /// The page that a command would load, if the panel shows the shared context.
    pub fn page_loaded_by(&self, command: &BrowserCommand) -> Option<String> {
        let shown = Some(self.shown_context()).filter(|shown| shown.is_shared())?;
        match command {
            BrowserCommand::Open { url } | BrowserCommand::NewTab { url: Some(url) } => {
                address::complete(url).ok().map(String::from)
            }
            BrowserCommand::Reload => shown.active_page().ok().map(|page| page.url()),
            _ => None,
        }
    }
}

impl BrowserContext {
    /// The sources of picks and console errors are looked for in `project`.
    pub async fn command(
        &self,
        command: BrowserCommand,
        project: Option<&Arc<dyn Workspace>>,
    ) -> Result<()> {
        let project = project.cloned().map(ProjectFiles::new);
        let project = project.as_ref();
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
            self.restore_windows();
            self.minimize_later();
        }
        if matches!(command, Command::Open { .. } | Command::NewTab { .. }) {
            // A capture that was cancelled has left this flag set.
            self.store.update(|state| state.is_capturing = false);
        }
        match command {
            Command::Open { url } => self.go(Navigation::To(address::complete(&url)?), None).await,
            Command::Back => self.go(Navigation::Back, None).await,
            Command::Forward => self.go(Navigation::Forward, None).await,
            Command::Reload => self.go(Navigation::Reload, None).await,
            Command::Show { context } => {
                self.browser.show(context.as_deref());
                Ok(())
            }
            Command::Stop => self.active_page().map(|page| page.stop()),
            Command::NewTab { url } => {
                let url = url.as_deref().map(address::complete).transpose()?;
                self.open_tab(url.as_ref(), None).await
            }
            Command::SwitchTab { tab } => self.switch_tab(&tab),
            Command::CloseTab { tab } => self.close_tab(&tab).await,
            Command::Resize { viewport } => {
                self.resize(viewport)?;
                self.store.update(|state| state.panel_viewport = state.viewport);
                Ok(())
            }
            Command::Emulate { emulation } => {
                self.store.update(|state| {
                    state.change_conditions(|state| state.emulation = emulation);
                    state.notify(Notice::plain("The user changed the network or colour scheme."));
                });
                Ok(())
            }
            Command::EndMock { id } => {
                self.store.update(|state| state.end_mock_for_user(id));
                Ok(())
            }
            Command::AnswerSignIn { login } => self.answer_sign_in(login).await,
            Command::RealWindow { open } => {
                if open {
                    self.active_page()?;
                }
                self.browser.set_real_window(open).await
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
            Command::Pick { command } => self.run_pick_command(command, project).await,
            input => self.send_input(input).await,
        }
    }

    async fn send_input(&self, input: BrowserCommand) -> Result<()> {
        let page = self.active_page()?;
        if is_deliberate(&input) {
            // A recorded step must not name a text that only the preview has.
            drop(self.real_page().await);
            // From here on, where the page goes is the user's doing.
            self.store.update(|state| {
                let agent_is_acting = state.agent.doing.is_some() && state.takeover.is_none();
                if let Some(tab) = state.tab_mut(page.id()).filter(|_| !agent_is_acting) {
                    tab.guard = None;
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
            Command::Mouse { mouse } if mouse.action == MouseAction::Move && mouse.buttons == 0 => {
                with_input_timeout(page.send_move(mouse)).await
            }
            Command::Mouse { mouse } => with_input_timeout(page.mouse(mouse)).await,
            Command::Wheel { x, y, delta_x, delta_y, modifiers } => {
                let by = Point { x: delta_x, y: delta_y };
                with_input_timeout(page.wheel(Point { x, y }, by, modifiers)).await
            }
            Command::Key { key } => with_input_timeout(page.key(&key)).await,
            Command::InsertText { text } => with_input_timeout(page.insert_text(&text)).await,
            Command::Compose { text } => with_input_timeout(page.compose(&text)).await,
            Command::Copy { cut } => {
                self.emit(BrowserUpdate::Copied { text: page.copy(cut).await? });
                Ok(())
            }
            Command::AnswerSelect { index } => page.answer_select(index).await,
            Command::AnswerSuggestion { index } => page.answer_suggestion(index).await,
            Command::AnswerFiles { files } if files.is_empty() => {
                page.take_chooser();
                Ok(())
            }
            Command::AnswerFiles { files } => {
                let paths = self.keep_uploads(files).await?;
                let field = page.take_file_input().await?;
                page.record_upload(None, &paths).await;
                set_files(&field, &paths).await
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

async fn with_input_timeout(input: impl Future<Output = Result<()>>) -> Result<()> {
    timeout(INPUT_WAIT, input).await.unwrap_or(Ok(()))
}
