use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_project::{forwarded, guarded_browser_for};
use porthole_protocol::request::{
    AcknowledgeOutput, CloseTerminal, FindTerminalFiles, MaskTerminalText, OpenTerminal,
    OpenTerminalUrl, ResizeTerminal, WriteToTerminal,
};
use porthole_protocol::{
    BrowserCommand, ErrorCode, Handle, TerminalSize, TerminalTab, bad_request, failure,
};
use porthole_services::loopback_port;
use porthole_workspace::{FileKind, Shell, Workspace, display_path};

use crate::terminal::Terminal;
use crate::{Result, Terminals, login_shell};

const MAX_INPUT_BYTES: usize = 1_000_000;
const MAX_SELECTION_BYTES: usize = 100_000;
const MAX_PATHS: usize = 64;

impl Handle<Terminals> for OpenTerminal {
    async fn handle(self, terminals: &Terminals) -> Result<TerminalTab> {
        let session = self.session.as_ref();
        let worktrees = &terminals.worktrees;
        let project = worktrees.project_for(&self.project, session).await?;
        let mut candidates = self.reuse.iter().filter_map(|id| terminals.get(id).ok());
        if let Some(terminal) = candidates.find(|it| it.is_shell_in(&project.workspace)) {
            return Ok(terminal.tab());
        }
        project.workspace.machine().await?;
        let shell = Shell {
            size: checked(self.size.unwrap_or_default())?,
            machine_network: self.machine_network,
            ..login_shell(&project)
        };
        Ok(terminals.start(&project, session, shell).await?.0.tab())
    }
}

impl Handle<Terminals> for WriteToTerminal {
    async fn handle(self, terminals: &Terminals) -> Result<()> {
        if self.base64.len() / 4 * 3 > MAX_INPUT_BYTES {
            return Err(bad_request("That is over 1 MB, which is too much to paste. Use a file"));
        }
        let bytes = BASE64_STANDARD.decode(self.base64).map_err(failure(ErrorCode::BadRequest))?;
        terminals.get(&self.id)?.write(bytes)
    }
}

impl Handle<Terminals> for ResizeTerminal {
    async fn handle(self, terminals: &Terminals) -> Result<()> {
        terminals.get(&self.id)?.resize(checked(self.size)?);
        Ok(())
    }
}

impl Handle<Terminals> for AcknowledgeOutput {
    async fn handle(self, terminals: &Terminals) -> Result<()> {
        // A page draws its last output after the terminal has closed.
        if let Ok(terminal) = terminals.get(&self.id) {
            terminal.output.acknowledge(&self.viewer, self.end);
        }
        Ok(())
    }
}

impl Handle<Terminals> for CloseTerminal {
    async fn handle(self, terminals: &Terminals) -> Result<()> {
        terminals.close_where(|terminal| terminal.id == self.id);
        Ok(())
    }
}

impl Handle<Terminals> for MaskTerminalText {
    async fn handle(self, terminals: &Terminals) -> Result<String> {
        if self.text.len() > MAX_SELECTION_BYTES {
            return Err(bad_request("That is over 100 kB, which is too much to send. Select less"));
        }
        let workspace = terminals.workspace_of(&*terminals.get(&self.id)?).await?;
        Ok(workspace.mask().await.apply(&self.text).into_owned())
    }
}

impl Handle<Terminals> for FindTerminalFiles {
    async fn handle(self, terminals: &Terminals) -> Result<Vec<Option<String>>> {
        let terminal = terminals.get(&self.id)?;
        let workspace = terminals.workspace_of(&terminal).await?;
        let folder = terminal.tab().status.folder;
        let paths = self.paths.iter().take(MAX_PATHS);
        let finding = paths.map(|path| find_file(workspace.as_ref(), folder.as_deref(), path));
        Ok(futures::future::join_all(finding).await)
    }
}

impl Handle<Terminals> for OpenTerminalUrl {
    async fn handle(self, terminals: &Terminals) -> Result<()> {
        if loopback_port(&self.url).is_none() {
            return Err(bad_request(format!("{} is not on localhost", self.url)));
        }
        let terminal = terminals.get(&self.id)?;
        let session = terminal.tab().session;
        let project = terminals.worktrees.project_for(&terminal.project, session.as_ref()).await?;
        // A worktree's browser is in its network already.
        let url = if project.workspace.location().is_some() && !project.is_in_worktree() {
            forwarded(project.workspace.as_ref(), &self.url, true).await?
        } else {
            self.url
        };
        guarded_browser_for(&project).await?.show_in_panel();
        let open = BrowserCommand::Open { url };
        Ok(project.projects.browser.command(open, Some(&project.workspace)).await?)
    }
}

impl Terminals {
    /// The one that it was opened in, or else the one that has replaced that.
    async fn workspace_of(&self, terminal: &Terminal) -> Result<Arc<dyn Workspace>> {
        match (terminal.workspace.upgrade(), terminal.tab().session) {
            (Some(workspace), _) => Ok(workspace),
            (None, Some(session)) => self.worktrees.workspace_for(&session).await,
            (None, None) => self.worktrees.projects.workspace(&terminal.project).await,
        }
    }
}

async fn find_file(workspace: &dyn Workspace, folder: Option<&Path>, path: &str) -> Option<String> {
    for base in folder.into_iter().chain([workspace.root()]) {
        let Ok(file) = workspace.resolve(&base.join(path)).await else { continue };
        if let Ok(Some(stat)) = workspace.stat(&file).await
            && stat.kind == FileKind::File
        {
            return Some(display_path(workspace.root(), &file));
        }
    }
    None
}

fn checked(size: TerminalSize) -> Result<TerminalSize> {
    if size.columns == 0 || size.rows == 0 {
        return Err(bad_request("A terminal needs at least one row and one column"));
    }
    Ok(size)
}
