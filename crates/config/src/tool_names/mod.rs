//! The built-in tools' names, which settings mention.
//!
//! This crate lies below the tools, so a test generates the table from their specs.

#[rustfmt::skip]
mod generated;

use generated::TOOLS;

/// The permission key of a tool. Any other name is its own key.
pub(crate) fn permission_key(name: &str) -> &str {
    TOOLS.iter().find(|(tool, ..)| *tool == name).map_or(name, |(_, key, _)| key)
}

/// The tools that a name of Claude Code's stands for, the closest match first.
pub(crate) fn from_claude_code(written: &str) -> impl Iterator<Item = &'static str> {
    let is_meant = move |name: &&str| name.eq_ignore_ascii_case(written);
    TOOLS.iter().filter(move |(.., names)| names.iter().any(is_meant)).map(|(tool, ..)| *tool)
}
