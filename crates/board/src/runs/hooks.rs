//! Holds a card's commit to the repository's hooks.

use porthole_project::LoadedProject;
use porthole_protocol::{Card, ErrorCode, Failure, GateRun};
use porthole_workspace::HookRun;
use porthole_worktrees::{InstallConsent, run_command, set_up};

use super::CardRuns;
use super::checkout::CardBranch;
use crate::Result;

impl CardRuns {
    /// Runs the hooks in the sandbox, on the commit that the worktree is at, and fails if one refuses.
    /// What they change is left uncommitted. Gives the message as they left it, if any ran.
    pub(crate) async fn run_hooks(
        &self,
        card: &Card,
        git: &CardBranch,
        project: &LoadedProject,
        commit: &str,
    ) -> Result<Option<String>> {
        let worktree = git.worktree.as_ref();
        let Some(run) = git.repository.hooks_for(commit, worktree.remote().is_some()).await? else {
            return Ok(None);
        };
        self.show_step(&card.id, "Setting up for the hooks").await?;
        set_up(worktree, project, InstallConsent::Given, &self.state.closing).await?;
        let was_set_up = worktree.is_set_up().await?;
        worktree.stage_for_hooks(run.stage.clone()).await?;
        // Like a set-up, hooks leave caches and logs that are no work.
        let start = worktree.begin_set_up().await?;
        let refusal = self.first_refusal(card, project, &run).await;
        worktree.end_set_up(start, was_set_up).await?;
        let message = worktree.unstage().await?;
        let Some((name, run)) = refusal? else { return Ok(message) };

        let said = format!(
            "The repository's {name} hook refuses the commit ({}).\n{}",
            run.ending,
            run.output.trim()
        );
        let advice = if name == "pre-commit" {
            let remember = |card: &mut Card| card.run.merge_failure = Some(said.clone());
            self.store.update_card(&card.id, remember).await?;
            "Send the card back, and its agent is told this. If the hook lacks a tool that your checkout \
             has, install it with \"kanban.setup\" in the config"
        } else {
            "The message begins with the card's title, so change that and try again"
        };
        Err(Failure::new(ErrorCode::Gate, format!("{said}\n{advice}")))
    }

    async fn first_refusal(
        &self,
        card: &Card,
        project: &LoadedProject,
        run: &HookRun,
    ) -> Result<Option<(&'static str, GateRun)>> {
        for (name, line) in &run.hooks {
            self.show_step(&card.id, &format!("Running the {name} hook")).await?;
            // A hook has the rights of a gate. The line that starts it is Porthole's own.
            let mut command = project.accepted_command(name).await?;
            command.line.clone_from(line);
            if let Some(limits) = &mut command.limits {
                limits.readable.extend(run.readable.iter().cloned());
            }
            let ended = run_command(project, command, &self.state.closing).await?;
            if !ended.passed {
                return Ok(Some((name, ended)));
            }
        }
        Ok(None)
    }
}
