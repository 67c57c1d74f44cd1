//! The `worktree` tool, by which a chat moves in the middle of a turn.

use std::sync::Arc;

use porthole_protocol::{Access, Label};
use porthole_tool::{Output, Plan, PrepareContext, RunContext, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::course::TurnCourse;

pub(crate) struct Worktree(pub Arc<TurnCourse>);

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Args {
    action: Action,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Enter,
    Exit,
}

impl Tool for Worktree {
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
        let TurnCourse { engine, project, session, changes, .. } = self.0.as_ref();
        let automation = engine.automation();
        let told = match action {
            Action::Enter => automation.enter_worktree(project, session, cx.cancelled()).await,
            Action::Exit => automation.leave_worktree(project, session).await,
        };
        let told = told.map_err(ToolError::failed)?;
        changes.note_move();
        Ok(Output::text(told.trim_end()))
    }
}
