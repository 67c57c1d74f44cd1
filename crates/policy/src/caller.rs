//! Who makes a call, as far as the rules care.

/// The permission key of commands.
pub const COMMAND_KEY: &str = "bash";
/// The permission key of changes to files.
pub const EDIT_KEY: &str = "edit";
/// The permission key that may write proof files.
pub const PROOF_KEY: &str = "proof";
/// The permission key for repeating a call that keeps giving the same result.
pub const DOOM_LOOP_KEY: &str = "doom_loop";

/// The tool whose call is judged.
#[derive(Clone, Copy, Debug)]
pub struct Caller<'a> {
    /// Rules and switches under this name apply to the call.
    pub name: &'a str,
    /// The tool's permission key, which several tools may share.
    pub key: &'a str,
    pub risk: ToolRisk,
}

/// How the presets treat a tool's named accesses. Paths, commands and origins have their own risks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolRisk {
    /// The tool touches only Porthole's own state, or each thing that it does is judged separately.
    Internal,
    Reading,
    /// The tool reaches beyond the project, as a web or MCP tool does.
    External,
    /// The tool sees or controls the desktop, which no preset allows.
    Desktop,
}

/// Work that no tool call does, such as the gate, is judged under a permission key alone.
impl<'a> From<&'a str> for Caller<'a> {
    fn from(key: &'a str) -> Self {
        Self { name: key, key, risk: ToolRisk::External }
    }
}
