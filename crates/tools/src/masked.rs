//! The model reads a label where a secret stands. No label may end up in a file or a command.

use porthole_text::{Mask, decode, mask_labels};
use porthole_tool::{Result, ToolError};

/// The labels that `new` has and `old` does not.
pub fn new_labels(new: &[u8], old: &[u8]) -> Vec<String> {
    let is_new = |label: &&str| !decode(old).text.contains(label);
    mask_labels(&decode(new).text).filter(is_new).map(str::to_owned).collect()
}

pub fn refuse_labels(labels: &[String], mask: &Mask) -> Result<()> {
    match labels.iter().find(|label| mask.has_label(label)) {
        Some(label) => Err(ToolError::invalid(format!(
            "Nothing was done: {label} only stands for a secret of a .env file, which you are not \
             shown. Have the code read that variable, or ask the user to put the value in."
        ))),
        None => Ok(()),
    }
}
