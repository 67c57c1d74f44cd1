use porthole_text::{LineSplice, content_hash, normalize};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::{Change, Original, editing};
use crate::format::{pluralize, short_hash};

pub struct EditLines;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    file_path: String,
    /// The hash that read gave
    hash: String,
    edits: Vec<LineEdit>,
}

#[derive(Deserialize, JsonSchema)]
struct LineEdit {
    op: Operation,
    /// From 1. insert goes after this line; 0 is the top
    start: usize,
    /// The last line, if it is not start
    end: Option<usize>,
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    Replace,
    Delete,
    Insert,
}

impl Tool for EditLines {
    type Args = Args;
    type Prepared = Change;

    const SPEC: Spec<'static> = Spec::new(
        "edit_lines",
        "Replace, delete or insert lines of a file by their numbers. All edits \
         count lines as they were read.",
    )
    .key("edit")
    .kind(ToolKind::Edit)
    .category(Category::Write)
    .claude_code_names(&["Edit", "MultiEdit"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Change>> {
        let original = Original::load(&cx.resolve(&args.file_path).await?, cx).await?;
        let given = args.hash.trim_start_matches("hash:").trim().to_lowercase();
        if !given.starts_with(short_hash(&original.hash)) {
            return Err(original.error(
                "the hash is not that of its content now, so the line numbers may be wrong. \
                 Read it again",
            ));
        }
        if args.edits.is_empty() {
            return Err(original.error("edits is empty"));
        }
        let document = original.document();
        let splices = args.edits.into_iter().map(|edit| edit.splice(document.line_count()));
        let splices = splices.collect::<Result<_, _>>().map_err(|cause| original.error(cause))?;
        let bytes = document.splice_lines(splices, None).map_err(|cause| original.error(cause))?;
        let mut change = Change::default();
        change.say(format!("Edited {}.", original.shown));
        change.say(format!("hash: {}", short_hash(&content_hash(&bytes))));
        change.update(&original, bytes);
        change.echo();
        Ok(change.plan(editing(&original.shown)))
    }

    async fn run(&self, change: Change, cx: &RunContext) -> Result<Output> {
        change.apply(cx).await
    }
}

impl LineEdit {
    fn splice(self, line_count: usize) -> Result<LineSplice, String> {
        let (start, end) = (self.start, self.end.unwrap_or(self.start));
        let range = match self.op {
            Operation::Insert if start <= line_count => start..start,
            Operation::Replace | Operation::Delete
                if 0 < start && start <= end && end <= line_count =>
            {
                start - 1..end
            }
            _ => {
                let lines = pluralize(line_count, "line");
                return Err(format!("{start} to {end} is not a range of its {lines}"));
            }
        };
        let lines = match (self.op, self.text) {
            (Operation::Delete, _) => Vec::new(),
            (_, None) => return Err(format!("the edit at line {start} has no text")),
            (_, Some(text)) if text.is_empty() => vec![text],
            (_, Some(text)) => normalize(&text).lines().map(str::to_owned).collect(),
        };
        Ok(LineSplice { range, lines })
    }
}
