//! The built-in tools, a module each.

mod apply_patch;
mod batch;
mod change;
mod check;
mod conventions;
mod edit;
mod edit_lines;
mod folder_instructions;
mod format;
mod git_context;
mod glob;
mod grep;
mod hot_reload;
mod list;
mod loops;
mod masked;
mod notebook;
mod other_models;
mod plan_mode;
mod question;
mod read;
mod recall;
mod services;
mod shell;
mod skill;
mod task;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod think;
mod todos;
mod tool_search;
mod write;

pub use check::Check;
pub use conventions::PullConventions;
pub use folder_instructions::FolderInstructions;
pub use hot_reload::HotReloadLag;
pub use loops::{LoopDone, LoopNext, LoopState};
pub use other_models::{Escalate, ModelSwap, Reviewer};
pub use plan_mode::{PlanEnter, PlanExit};
use porthole_tool::{Registry, Spec, Tool};
pub use recall::Recall;
pub use services::{ServerErrors, WithServices};
pub use shell::{Bash, Delegate, StartApp, TfDesign};
pub use skill::{Guide, Skill};
pub use task::Task;

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[
    read::Read::SPEC,
    write::Write::SPEC,
    edit::Edit::SPEC,
    edit_lines::EditLines::SPEC,
    apply_patch::ApplyPatch::SPEC,
    notebook::NotebookEdit::SPEC,
    grep::Grep::SPEC,
    glob::Glob::SPEC,
    list::List::SPEC,
    git_context::GitContext::SPEC,
    Bash::SPEC,
    shell::Jobs::SPEC,
    Check::SPEC,
    todos::TodoWrite::SPEC,
    todos::TodoRead::SPEC,
    question::AskQuestions::SPEC,
    tool_search::ToolSearch::SPEC,
    batch::Batch::SPEC,
    think::Think::SPEC,
    Recall::SPEC,
    Task::SPEC,
    Delegate::SPEC,
    TfDesign::SPEC,
    Skill::SPEC,
    PullConventions::SPEC,
    PlanEnter::SPEC,
    PlanExit::SPEC,
    LoopNext::SPEC,
    LoopDone::SPEC,
    Reviewer::SPEC,
    Escalate::SPEC,
    ModelSwap::SPEC,
];

/// Adds the tools that need no settings. Models are offered them in this order.
pub fn register(registry: &mut Registry) {
    registry.add(read::Read);
    registry.add(write::Write);
    registry.add(edit::Edit);
    registry.add(grep::Grep);
    registry.add(glob::Glob);
    registry.add(Bash::default());
    registry.add(todos::TodoWrite);
    registry.add(question::AskQuestions);
    registry.add(tool_search::ToolSearch);

    registry.add(list::List);
    registry.add(apply_patch::ApplyPatch);
    registry.add(edit_lines::EditLines);
    registry.add(notebook::NotebookEdit);
    registry.add(shell::Jobs);
    registry.add(git_context::GitContext);
    registry.add(todos::TodoRead);
    registry.add(batch::Batch);
    registry.add(think::Think);
}
