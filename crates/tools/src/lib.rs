//! The built-in tools, a module each.

mod apply_patch;
mod batch;
mod change;
mod check;
mod conventions;
mod edit;
mod edit_lines;
mod folder_instructions;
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
mod wording;
mod write;

use porthole_tool::Registry;

pub use check::Check;
pub use conventions::PullConventions;
pub use folder_instructions::FolderInstructions;
pub use hot_reload::HotReloadLag;
pub use loops::{InLoop, LoopDone, LoopNext};
pub use other_models::{Escalate, ModelSwap, Reviewer};
pub use plan_mode::{PlanEnter, PlanExit};
pub use recall::Recall;
pub use services::{ServerErrors, WithServices};
pub use shell::{Bash, Delegate, TfDesign};
pub use skill::{Guide, Skill};
pub use task::Task;

/// Models are offered the tools in this order.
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
