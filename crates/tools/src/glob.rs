use std::path::PathBuf;

use porthole_protocol::{Access, Label, Tone};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::{not_searched, pluralize};

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Such as src/**/*.ts, or a part of a path
    pattern: String,
    /// Folder to search
    #[serde(default)]
    path: String,
}

pub struct Search {
    folder: PathBuf,
    pattern: String,
}

impl Tool for Glob {
    type Args = Args;
    type Prepared = Search;

    const SPEC: Spec<'static> = Spec::new("glob", "Find files by path. Skips what git ignores.")
        .always_loaded()
        .kind(ToolKind::Search)
        .risk(ToolRisk::Reading)
        .category(Category::Readonly)
        .aliases(&["search_files", "find_files", "file_search"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Search>> {
        let (folder, pattern) = match split_off_folder(&args.pattern) {
            Some((folder, rest)) if folder.starts_with("..") && !args.path.is_empty() => {
                (format!("{}/{folder}", args.path), rest)
            }
            Some((folder, rest)) => (folder.to_owned(), rest),
            None => (args.path, args.pattern.clone()),
        };
        let folder = cx.resolve(&folder).await?;
        let access = Access::Read { key: "glob", path: folder.clone() };
        let label = Label::new("Looking for", "Looked for", args.pattern);
        Ok(Plan::new(Search { folder, pattern }, label).needs(access).overlapping())
    }

    async fn run(&self, search: Search, cx: &RunContext) -> Result<Output> {
        let found = cx.workspace().glob(&search.folder, &search.pattern).await?;
        let mut lines: Vec<String> = found.items.iter().map(|path| cx.display(path)).collect();
        let note = pluralize(lines.len(), "file");
        if found.cut_short {
            lines.push("(There are more. Narrow the pattern or the path.)".to_owned());
        } else if lines.is_empty() {
            lines.push("No files found. Ignored folders are searched only as the path.".to_owned());
        }
        lines.extend(found.skipped.map(not_searched));
        Ok(Output::text(lines.join("\n")).note(Tone::Plain, note))
    }
}

/// A pattern that leads out of the folder names the real one in its start, which must be judged.
fn split_off_folder(pattern: &str) -> Option<(&str, String)> {
    ["/", "~/", "../"].iter().find(|start| pattern.starts_with(**start))?;
    let plain = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
    let (folder, rest) = pattern.split_at(plain.rfind('/')? + 1);
    Some((folder, format!("./{rest}")))
}
