//! The `worktree` tool, by which a chat moves in the middle of a turn.

use std::path::PathBuf;

use porthole_protocol::{Access, Effect, Label, SessionId};
use porthole_tool::{Output, Plan, PrepareContext, RunContext, Spec, Tool, ToolError};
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
    type Job = Action;

    fn spec(&self) -> Spec<'_> {
        let description = "enter: go on in a git worktree on a new branch, apart from the user's \
            files. exit: commit to that branch, and come back. Make it the last call of a reply.";
        Spec { name: "worktree", key: "worktree", description, deferred: true }
    }

    async fn prepare(&self, args: Args, _: &PrepareContext) -> porthole_tool::Result<Plan<Action>> {
        let (label, subject) = match args.action {
            Action::Enter => (Label::new("Entering", "Entered", "a worktree"), "enter"),
            Action::Exit => (Label::new("Leaving", "Left", "the worktree"), "exit"),
        };
        let access = Access::Named { key: "worktree".to_owned(), subject: subject.to_owned() };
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
