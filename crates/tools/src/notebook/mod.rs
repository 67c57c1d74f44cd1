//! Jupyter notebooks. Their JSON is only looked into, so that an edit can splice one cell and
//! leave the rest of the file as it was written.

mod edit;
mod render;

use std::ops::Range;

pub use edit::NotebookEdit;
use serde::Deserialize;
use serde_json::value::RawValue;

pub struct Notebook<'a> {
    text: &'a str,
    /// The whole array of cells.
    list: &'a RawValue,
    cells: Vec<&'a RawValue>,
    /// From format 4.5 on cells must have ids, and before it they must not.
    has_ids: bool,
}

impl<'a> Notebook<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Outline<'a> {
            #[serde(borrow)]
            cells: &'a RawValue,
            #[serde(default)]
            nbformat_minor: u32,
        }
        let Outline { cells: list, nbformat_minor } = serde_json::from_str(text)?;
        let cells = serde_json::from_str(list.get())?;
        Ok(Self { text, list, cells, has_ids: nbformat_minor >= 5 })
    }

    /// Where a value that was borrowed from the text stands in it.
    fn span(&self, value: &RawValue) -> Range<usize> {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        start..start + value.get().len()
    }
}
