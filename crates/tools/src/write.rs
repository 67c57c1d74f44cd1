use std::path::Path;

use porthole_protocol::Label;
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::{Change, Original};
use crate::format::pluralize;

pub struct Write;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    file_path: String,
    content: String,
}

impl Tool for Write {
    type Args = Args;
    type Prepared = Change;

    const SPEC: Spec<'static> = Spec::new(
        "write",
        "Create a file, with any missing folders, or replace one that you have \
         read. To change a part, use edit.",
    )
    .key("edit")
    .always_loaded()
    .kind(ToolKind::Edit)
    .category(Category::Write)
    .aliases(&["write_file", "file_write", "create", "create_file"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Change>> {
        if args.file_path.ends_with('/') {
            return Err(ToolError::invalid(
                "filePath ends in a slash. Name a file in that folder.",
            ));
        }
        let path = cx.resolve(&args.file_path).await?;
        let original = Original::find(&path, cx).await?;
        plan(&path, original, args.content, cx)
    }

    async fn run(&self, change: Change, cx: &RunContext) -> Result<Output> {
        change.apply(cx).await
    }
}

pub fn plan(
    path: &Path,
    original: Option<Original>,
    content: String,
    cx: &PrepareContext,
) -> Result<Plan<Change>> {
    let (shown, lines) = (cx.display(path), pluralize(content.lines().count(), "line"));
    let mut change = Change::default();
    let Some(original) = original else {
        change.say(format!("Created {shown} ({lines})."));
        change.create(path.to_owned(), content.into_bytes(), cx);
        return Ok(change.plan(Label::new("Creating", "Created", shown)));
    };
    original.require_unchanged()?;
    let bytes = original.document().rewrite(&content).map_err(|error| original.error(error))?;
    change.say(format!("Wrote {shown} ({lines})."));
    change.update(&original, bytes);
    Ok(change.plan(Label::new("Writing", "Wrote", shown)))
}
