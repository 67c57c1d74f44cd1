//! Spares a new worktree an install of Node packages that was done before.

use porthole_workspace::{Command, PackageCopy, PackageInstall, Workspace, Worktree, run_gate};
use tokio_util::sync::CancellationToken;

use crate::Step;

/// Each install that can be shared, and the command that completes a copy of its result. That finds
/// the packages there, and only runs the project's own install scripts. `npm ci` would start anew.
const INSTALLS: [(&str, &str); 5] = [
    ("npm ci", "npm install --no-save --no-audit --no-fund --prefer-offline"),
    (
        "npm install --no-package-lock",
        "npm install --no-save --no-audit --no-fund --prefer-offline",
    ),
    // With that setting on, pnpm would skip the scripts.
    ("pnpm install", "pnpm install --config.optimistic-repeat-install=false"),
    ("yarn install", "yarn install"),
    ("bun install", "bun install"),
];

/// Native packages are built for one version of Node, and `NODE_ENV` can leave some out.
const TOOLCHAIN: &str = r#"node --version; uname -sm; echo "$NODE_ENV""#;

/// The worktree that is being set up.
#[derive(Clone, Copy)]
pub struct NewWorktree<'a> {
    pub worktree: &'a dyn Worktree,
    /// No agent has worked in it or on its files, so later worktrees can trust what it installs.
    pub is_untouched: bool,
}

pub(crate) struct SharedInstall<'a> {
    target: NewWorktree<'a>,
    workspace: &'a dyn Workspace,
    stop: &'a CancellationToken,
    install: PackageInstall,
    completion: Command,
}

impl<'a> SharedInstall<'a> {
    /// None for a step of another kind. `command` is the step's, which may run.
    pub async fn of(
        step: &Step,
        command: &Command,
        target: NewWorktree<'a>,
        workspace: &'a dyn Workspace,
        stop: &'a CancellationToken,
    ) -> Option<Self> {
        let (_, completion) = INSTALLS.iter().find(|(install, _)| *install == step.command)?;
        let in_its_place = |line: &str| {
            let line = Step { command: line.to_owned(), ..step.clone() }.line();
            Command { line, ..command.clone() }
        };
        let toolchain = run_gate(workspace, in_its_place(TOOLCHAIN), stop, &|_| {}).await.ok()?;
        let install = PackageInstall {
            command: step.command.clone(),
            cwd: step.cwd.clone(),
            toolchain: toolchain.passed.then_some(toolchain.output)?,
        };
        Some(Self { target, workspace, stop, install, completion: in_its_place(completion) })
    }

    /// Whether the worktree now has its packages. If not, the install has to run.
    pub async fn copy(&self) -> bool {
        match self.target.worktree.copy_packages(self.install.clone()).await {
            Ok(PackageCopy::Unavailable) => false,
            Ok(PackageCopy::Complete) => true,
            Ok(PackageCopy::NeedsInstall) => {
                let run = run_gate(self.workspace, self.completion.clone(), self.stop, &|_| {});
                run.await.is_ok_and(|run| run.passed)
            }
            Err(error) => {
                tracing::info!(%error, "the packages are installed, since they were not copied");
                false
            }
        }
    }

    pub async fn share(self) {
        if self.target.is_untouched
            && let Err(error) = self.target.worktree.share_packages(self.install).await
        {
            tracing::info!(%error, "no packages were kept for the next worktree");
        }
    }
}
