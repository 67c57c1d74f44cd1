//! The person's terminals, and the commands that an agent hands over to them.
//!
//! Input comes only by a request of the window. The one tool here can ask, and then wait.

mod hand_over;
mod requests;
mod scrollback;
mod terminal;
mod transcript;
mod viewers;

use std::path::Path;
use std::sync::Arc;

use futures::StreamExt;
pub use hand_over::SPECS;
use porthole_models::secret_variables;
use porthole_project::{LoadedProject, WorkspaceNetwork};
use porthole_protocol::{
    ErrorCode, Failure, SessionId, TerminalId, TerminalSize, TerminalTab, Update, bad_request,
    failure,
};
use porthole_session::{Updates, without_repeats};
use porthole_workspace::{CommandPolicy, Shell, real_path};
use porthole_worktrees::Worktrees;
use tokio::sync::watch;

use crate::terminal::{Ending, Terminal};

type Result<T> = std::result::Result<T, Failure>;

const MAX_TERMINALS: usize = 32;

#[derive(Clone)]
pub struct Terminals {
    worktrees: Worktrees,
    /// It also changes when one of their tabs does.
    open: watch::Sender<Vec<Arc<Terminal>>>,
}

impl Terminals {
    pub fn new(worktrees: Worktrees) -> Self {
        Self { worktrees, open: watch::Sender::default() }
    }

    pub fn follow_tabs(&self, project: &Path) -> Updates {
        let mut open = self.open.subscribe();
        open.mark_changed();
        let start = (open, real_path(project));
        let updates = futures::stream::unfold(start, |(mut open, project)| async move {
            open.changed().await.ok()?;
            let tabs = tabs_of(&open.borrow_and_update(), &project);
            Some((Update::Terminals { tabs }, (open, project)))
        });
        without_repeats(updates.boxed())
    }

    pub fn follow_output(&self, id: &TerminalId, viewer: String) -> Result<Updates> {
        Ok(self.get(id)?.output.follow(viewer))
    }

    /// The programs that would be cut off if Porthole ended now.
    pub fn running_programs(&self) -> Vec<String> {
        self.open.borrow().iter().filter_map(|terminal| terminal.tab().status.program).collect()
    }

    /// Closing a workspace ends its shells. This also takes those that have ended, and those whose
    /// workspace a change of settings has replaced.
    pub fn close_project(&self, project: &Path) {
        self.close_where(|terminal| terminal.project == project);
    }

    fn close_where(&self, is_meant: impl Fn(&Terminal) -> bool) {
        self.open.send_modify(|open| {
            open.extract_if(.., |terminal| is_meant(terminal)).for_each(|it| it.closing.cancel());
        });
    }

    fn get(&self, id: &TerminalId) -> Result<Arc<Terminal>> {
        let found = self.open.borrow().iter().find(|terminal| terminal.id == *id).cloned();
        found.ok_or_else(|| {
            Failure::new(ErrorCode::NotFound, "That terminal is closed. Open a new one")
        })
    }

    /// Also gives the task that ends with the shell.
    async fn start(
        &self,
        project: &LoadedProject,
        session: Option<&SessionId>,
        shell: Shell,
    ) -> Result<(Arc<Terminal>, tokio::task::JoinHandle<Ending>)> {
        if self.open.borrow().len() >= MAX_TERMINALS {
            return Err(bad_request(format!(
                "{MAX_TERMINALS} terminals are open. Close one first"
            )));
        }
        let pty = project.workspace.open_terminal(shell.clone()).await;
        let pty = pty.map_err(failure(ErrorCode::Workspace))?;
        let (terminal, events) = Terminal::new(project, session, &shell, pty);
        self.open.send_modify(|open| open.push(Arc::clone(&terminal)));
        let (terminals, followed) = (self.clone(), Arc::clone(&terminal));
        let following = tokio::spawn(async move {
            let ending = followed.follow(events, || terminals.open.send_modify(|_| ())).await;
            if !followed.stays_after(ending) {
                terminals.close_where(|terminal| terminal.id == followed.id);
            }
            ending
        });
        Ok((terminal, following))
    }
}

fn tabs_of(open: &[Arc<Terminal>], project: &Path) -> Vec<TerminalTab> {
    open.iter().filter(|it| it.project == project).map(|it| it.tab()).collect()
}

/// The person's login shell in the workspace's root. The workspace has to be connected.
fn login_shell(project: &LoadedProject) -> Shell {
    Shell {
        line: None,
        workdir: project.workspace.root().to_owned(),
        size: TerminalSize::default(),
        secret_variables: secret_variables(&project.settings),
        machine_network: false,
        policy: CommandPolicy(Some(WorkspaceNetwork::new(project))),
    }
}
