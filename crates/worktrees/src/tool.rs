//! The `worktree` tool, by which a chat moves in the middle of a turn.

use std::path::PathBuf;

use porthole_protocol::{Effect, Label, Mode, SessionId};
use porthole_tool::{Output, Plan, PrepareContext, RunContext, Spec, Tool, ToolError, ToolRisk};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::locate::Worktrees;

pub struct WorktreeTool {
    pub worktrees: Worktrees,
    pub project: PathBuf,
    pub session: SessionId,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Action,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Enter,
    Exit,
}

impl Tool for WorktreeTool {
    type Args = Args;
    type Prepared = Action;

    const SPEC: Spec<'static> = Spec::new(
        "worktree",
        "enter: go on in a git worktree on a new branch, apart from the user's \
         files. exit: commit to that branch, and come back. Make it the last call of a reply.",
    )
    .risk(ToolRisk::Internal)
    .modes(&[Mode::Edit])
    .not_for_subagents()
    .action_aliases(&[("enter_worktree", "enter"), ("exit_worktree", "exit")]);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> porthole_tool::Result<Plan<Action>> {
        let (label, subject) = match args.action {
            Action::Enter => (Label::new("Entering", "Entered", "a worktree"), "enter"),
            Action::Exit => (Label::new("Leaving", "Left", "the worktree"), "exit"),
        };
        let access = Self::SPEC.access(subject);
        Ok(Plan::new(args.action, label).needs(access))
    }

    async fn run(&self, action: Action, cx: &RunContext) -> porthole_tool::Result<Output> {
        let worktree = self.worktrees.of_chat(&self.project, &self.session);
        let told = match action {
            Action::Enter => worktree.enter(cx.cancelled()).await,
            Action::Exit => worktree.leave().await,
        };
        let told = told.map_err(ToolError::failed)?;
        Ok(Output::text(told.trim_end()).effect(Effect::WorkspaceChanged))
    }
}
