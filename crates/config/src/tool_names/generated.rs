// Generated from the tools' specs. To refresh it:
// UPDATE_GENERATED=1 cargo test --workspace --test product references

/// Each tool's name, its permission key, and its names in Claude Code.
pub const TOOLS: &[(&str, &str, &[&str])] = &[
    ("write", "edit", &[]),
    ("edit", "edit", &["Edit", "MultiEdit"]),
    ("edit_lines", "edit", &["Edit", "MultiEdit"]),
    ("apply_patch", "edit", &["Edit", "MultiEdit"]),
    ("notebook_edit", "edit", &["NotebookEdit"]),
    ("list", "list", &["LS"]),
    ("bash", "bash", &["Bash"]),
    ("job", "bash", &["Bash"]),
    ("todoread", "todowrite", &[]),
    ("question", "question", &["AskUserQuestion"]),
    ("task", "task", &["Agent"]),
    ("plan_enter", "plan", &[]),
    ("plan_exit", "plan", &[]),
    ("loop_next", "loop", &[]),
    ("loop_done", "loop", &[]),
    ("diagnose", "proof", &[]),
    ("skill_manage", "skill", &[]),
    ("config", "tfcode_config", &[]),
];
