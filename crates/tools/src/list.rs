use std::path::PathBuf;

use jiff::Timestamp;
use porthole_protocol::{Access, Label, Tone};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind, ToolRisk,
};
use porthole_workspace::{Entry, FileKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::{pluralize, size};

pub struct List;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(default)]
    path: String,
    /// Also names that start with a dot
    #[serde(default)]
    show_hidden: bool,
    /// Sizes and times
    #[serde(default)]
    details: bool,
}

pub struct Listing {
    folder: PathBuf,
    show_hidden: bool,
    details: bool,
}

impl Tool for List {
    type Args = Args;
    type Prepared = Listing;

    const SPEC: Spec<'static> =
        Spec::new("list", "List the entries of one folder (directory), ignored ones too.")
            .always_loaded()
            .kind(ToolKind::List)
            .risk(ToolRisk::Reading)
            .category(Category::Readonly)
            .aliases(&["ls", "list_directory", "list_dir", "list_files"])
            .claude_code_names(&["LS"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Listing>> {
        let folder = cx.resolve(&args.path).await?;
        let label = Label::new("Listing", "Listed", cx.display(&folder));
        let access = Access::Read { key: "list", path: folder.clone() };
        let listing = Listing { folder, show_hidden: args.show_hidden, details: args.details };
        Ok(Plan::new(listing, label).needs(access).overlapping())
    }

    async fn run(&self, listing: Listing, cx: &RunContext) -> Result<Output> {
        listing.show(cx).await
    }
}

impl Listing {
    pub fn of_all(folder: PathBuf) -> Self {
        Self { folder, show_hidden: true, details: false }
    }

    pub async fn show(&self, cx: &RunContext) -> Result<Output> {
        let mut entries = cx.workspace().list(&self.folder).await?;
        entries.items.sort_by_key(|entry| entry.stat.kind != FileKind::Folder);
        let shown = entries.items.iter().filter(|e| self.show_hidden || !e.name.starts_with('.'));
        let mut lines: Vec<String> = shown.map(|entry| self.line(entry)).collect();
        let (count, hidden) = (lines.len(), entries.items.len() - lines.len());
        if entries.items.is_empty() {
            lines.push("(an empty folder)".to_owned());
        }
        if hidden > 0 {
            lines.push(format!("({hidden} hidden. Set showHidden to see them.)"));
        }
        if entries.cut_short {
            lines.push("(There are more. Use glob to find the ones that you want.)".to_owned());
        }
        Ok(Output::text(lines.join("\n")).note(Tone::Plain, pluralize(count, "item")))
    }

    fn line(&self, entry: &Entry) -> String {
        let mut line = entry.name.clone();
        if entry.stat.kind == FileKind::Folder {
            line.push('/');
        }
        if let Some(target) = &entry.link {
            line += &format!(" -> {}", target.display());
        }
        if self.details {
            let bytes = (entry.stat.kind == FileKind::File).then(|| size(entry.stat.size));
            let time = entry.modified.and_then(|time| Timestamp::try_from(time).ok());
            let time = time.map(|time| time.strftime("%F %R UTC").to_string());
            line += &format!("\t{}\t{}", bytes.unwrap_or_default(), time.unwrap_or_default());
        }
        line
    }
}
