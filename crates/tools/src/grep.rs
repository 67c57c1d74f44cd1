use porthole_protocol::{Access, Label, Tone};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use porthole_workspace::{self as workspace, FileKind, FileMatches, GrepResults};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::{not_searched, pluralize};

const MAX_CONTEXT: usize = 100;

pub struct Grep;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    /// Regular expression, matched within a line
    pattern: String,
    /// File or folder to search
    #[serde(default)]
    path: String,
    /// Files to search, such as *.{ts,tsx}
    include: Option<String>,
    #[serde(default)]
    ignore_case: bool,
    /// Lines around each match
    #[serde(default)]
    context: usize,
}

impl Tool for Grep {
    type Args = Args;
    type Prepared = workspace::Grep;

    const SPEC: Spec<'static> =
        Spec::new("grep", "Search in files; gives path:line:text. Skips what git ignores.")
            .always_loaded()
            .kind(ToolKind::Search)
            .risk(ToolRisk::Reading)
            .category(Category::Readonly)
            .aliases(&["search", "grep_search", "rg"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<workspace::Grep>> {
        if args.pattern.is_empty() {
            return Err(ToolError::invalid("The pattern is empty. To find files, use glob."));
        }
        let path = cx.resolve(&args.path).await?;
        let place =
            if path == cx.root() { String::new() } else { format!(" in {}", cx.display(&path)) };
        let label = Label::new("Searching for", "Searched for", format!("{}{place}", args.pattern));
        let mut accesses = vec![Access::Read { key: "grep", path: path.clone() }];
        if cx.stat(&path).await?.is_some_and(|stat| stat.kind == FileKind::File) {
            // Searching one file shows as much of it as reading it does.
            accesses.push(Access::Read { key: "read", path: path.clone() });
        }
        let grep = workspace::Grep {
            pattern: args.pattern,
            path,
            include: args.include.filter(|glob| !glob.is_empty()),
            ignore_case: args.ignore_case,
            context: args.context.min(MAX_CONTEXT),
        };
        Ok(Plan { accesses, ..Plan::new(grep, label).overlapping() })
    }

    async fn run(&self, grep: workspace::Grep, cx: &RunContext) -> Result<Output> {
        let with_context = grep.context > 0;
        let GrepResults { files, syntax_error } = cx.workspace().grep(grep).await?;
        let count = files.items.iter().flat_map(|file| &file.lines).filter(|l| l.matches).count();
        let mut lines = Vec::new();
        if let Some(cause) = syntax_error {
            lines.push(format!("(Searched as plain text: invalid regular expression, {cause}.)"));
        }
        for file in &files.items {
            add_file(&mut lines, file, &cx.display(&file.path), with_context);
        }
        if files.cut_short {
            lines.push("(The search stopped here. Narrow the pattern or the path.)".to_owned());
        } else if count == 0 {
            lines.push("No matches.".to_owned());
        }
        lines.extend(files.skipped.map(not_searched));
        Ok(Output::text(lines.join("\n")).note(Tone::Plain, pluralize(count, "match")))
    }
}

/// Adds a file's lines in grep's own layout: `:` marks a match, `-` context and `--` a gap.
fn add_file(lines: &mut Vec<String>, file: &FileMatches, shown: &str, with_context: bool) {
    let mut next = None;
    for line in &file.lines {
        if with_context && !lines.is_empty() && next != Some(line.number) {
            lines.push("--".to_owned());
        }
        let mark = if line.matches { ':' } else { '-' };
        lines.push(format!("{shown}{mark}{}{mark}{}", line.number, line.text));
        next = Some(line.number + 1);
    }
    if let Some(cause) = &file.failure {
        lines.push(format!("({shown} was not searched to its end: {cause}.)"));
    }
}
