use porthole_text::{Splice, normalize};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::ser::PrettyFormatter;
use serde_json::value::RawValue;
use serde_json::{Serializer, Value, json};

use super::Notebook;
use crate::change::{Change, Original, editing};
use crate::format::pluralize;

pub struct NotebookEdit;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    file_path: String,
    /// From 0. An inserted cell gets this number
    cell: usize,
    source: Option<String>,
    #[serde(default)]
    mode: Mode,
    /// Of an inserted cell
    #[serde(default)]
    cell_type: CellType,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Replace,
    Insert,
    Delete,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum CellType {
    #[default]
    Code,
    Markdown,
    Raw,
}

#[derive(Debug, thiserror::Error)]
enum NotebookError {
    #[error("it is not a Jupyter notebook of format 4 ({0}). Use edit on it")]
    Format(#[from] serde_json::Error),
    #[error("it has {}, numbered from 0, so {cell} is out of range", pluralize(*.count, "cell"))]
    NoSuchCell { cell: usize, count: usize },
    #[error("source is missing")]
    NoSource,
}

impl Tool for NotebookEdit {
    type Args = Args;
    type Prepared = Change;

    const SPEC: Spec<'static> = Spec::new(
        "notebook_edit",
        "Replace, insert or delete a cell of a Jupyter notebook that you have read.",
    )
    .key("edit")
    .kind(ToolKind::Edit)
    .category(Category::Write)
    .aliases(&["edit_notebook"])
    .claude_code_names(&["NotebookEdit"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Change>> {
        let original = Original::load(&cx.resolve(&args.file_path).await?, cx).await?;
        original.require_unchanged()?;
        let document = original.document();
        let splice = splice(document.text(), &args).map_err(|cause| original.error(cause))?;
        let bytes = document.splice(vec![splice]).map_err(|cause| original.error(cause))?;
        let (cell, shown) = (args.cell, &original.shown);
        let mut change = Change::default();
        change.say(match args.mode {
            Mode::Replace => format!("Replaced cell {cell} of {shown}. It was not run again."),
            Mode::Insert => format!("Inserted cell {cell} in {shown}. Later cells count one more."),
            Mode::Delete => format!("Deleted cell {cell} of {shown}. Later cells count one less."),
        });
        change.update(&original, bytes);
        Ok(change.plan(editing(shown)))
    }

    async fn run(&self, change: Change, cx: &RunContext) -> Result<Output> {
        change.apply(cx).await
    }
}

fn splice(text: &str, args: &Args) -> Result<Splice, NotebookError> {
    let notebook = Notebook::parse(text)?;
    let (cell, count) = (args.cell, notebook.cells.len());
    if cell >= count + usize::from(args.mode == Mode::Insert) {
        return Err(NotebookError::NoSuchCell { cell, count });
    }
    let source = || args.source.as_deref().map(normalize).ok_or(NotebookError::NoSource);
    Ok(match args.mode {
        Mode::Replace => notebook.replace(cell, &source()?)?,
        Mode::Insert => notebook.insert(cell, &notebook.new_cell(args.cell_type, &source()?))?,
        Mode::Delete => notebook.delete(cell),
    })
}

impl Notebook<'_> {
    fn replace(&self, index: usize, source: &str) -> serde_json::Result<Splice> {
        #[derive(Deserialize)]
        struct Cell<'a> {
            #[serde(borrow)]
            source: &'a RawValue,
        }
        let old = serde_json::from_str::<Cell>(self.cells[index].get())?.source;
        let new = if old.get().starts_with('"') { json!(source) } else { source_lines(source) };
        let range = self.span(old);
        Ok(Splice { text: self.format(&new, self.indent_at(range.start))?, range })
    }

    fn insert(&self, index: usize, cell: &Value) -> serde_json::Result<Splice> {
        let Some(last) = self.cells.last() else {
            let range = self.span(self.list);
            return Ok(Splice {
                text: self.format(&json!([cell]), self.indent_at(range.start))?,
                range,
            });
        };
        let indent = self.indent_at(self.span(last).start);
        let gap = if self.indent_step().is_empty() { String::new() } else { format!("\n{indent}") };
        let cell = self.format(cell, indent)?;
        let (at, text) = match self.cells.get(index) {
            Some(next) => (self.span(next).start, format!("{cell},{gap}")),
            None => (self.span(last).end, format!(",{gap}{cell}")),
        };
        Ok(Splice { range: at..at, text })
    }

    /// Takes one of the commas beside the cell with it.
    fn delete(&self, index: usize) -> Splice {
        let (cell, list) = (self.span(self.cells[index]), self.span(self.list));
        let range = match (self.cells[..index].last(), self.cells.get(index + 1)) {
            (_, Some(next)) => cell.start..self.span(next).start,
            (Some(previous), None) => self.span(previous).end..cell.end,
            (None, None) => list.start + 1..list.end - 1,
        };
        Splice { range, text: String::new() }
    }

    /// Builds a cell with its keys sorted, as Jupyter writes them.
    fn new_cell(&self, kind: CellType, source: &str) -> Value {
        let mut cell = json!({ "cell_type": kind, "metadata": {}, "source": source_lines(source) });
        if kind == CellType::Code {
            cell["execution_count"] = Value::Null;
            cell["outputs"] = json!([]);
        }
        if self.has_ids {
            cell["id"] = json!(uuid::Uuid::new_v4().simple().to_string()[..8]);
        }
        cell.sort_all_objects();
        cell
    }

    /// Lays a value out as the file does, for a line that has this indentation.
    fn format(&self, value: &Value, indent: &str) -> serde_json::Result<String> {
        if self.indent_step().is_empty() {
            return Ok(value.to_string());
        }
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_step().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8_lossy(&bytes).replace('\n', &format!("\n{indent}")))
    }

    fn indent_step(&self) -> &str {
        self.indent_at(self.span(self.list).start)
    }

    fn indent_at(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }
}

fn source_lines(source: &str) -> Value {
    source.split_inclusive('\n').collect()
}
