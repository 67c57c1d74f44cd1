mod diff;
mod env;
mod patch;
mod properties;
mod replace;

use crate::{Document, EditError};

fn edit(file: impl AsRef<[u8]>, old: &str, new: &str) -> Result<Vec<u8>, EditError> {
    crate::replace(&Document::new(file.as_ref()), old, new, false).map(|replaced| replaced.bytes)
}

fn edit_text(file: &str, old: &str, new: &str) -> String {
    String::from_utf8(edit(file, old, new).unwrap()).unwrap()
}
