use porthole_text::{EditError, replace};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::{Change, Original, editing};
use crate::format::pluralize;

pub struct Edit;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    file_path: String,
    /// Exact text, without line numbers
    old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
}

impl Tool for Edit {
    type Args = Args;
    type Prepared = Change;

    const SPEC: Spec<'static> = Spec::new(
        "edit",
        "Replace text in a file that you have read. oldString must stand in \
         one place only, unless replaceAll is set.",
    )
    .always_loaded()
    .kind(ToolKind::Edit)
    .category(Category::Write)
    .aliases(&["edit_file", "file_edit", "replace_in_file", "str_replace"])
    .claude_code_names(&["Edit", "MultiEdit"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Change>> {
        let path = cx.resolve(&args.file_path).await?;
        // Other agents create a file by replacing nothing in it.
        if args.old_string.is_empty() && cx.stat(&path).await?.is_none_or(|stat| stat.size == 0) {
            let empty = Original::find(&path, cx).await?;
            return crate::write::plan(&path, empty, args.new_string, cx);
        }
        let original = Original::load(&path, cx).await?;
        let [old, new] =
            [&args.old_string, &args.new_string].map(|it| original.secrets.restore(it));
        let replaced = replace(&original.document(), &old, &new, args.replace_all);
        let replaced = replaced.map_err(|error| match error {
            EditError::Ambiguous { .. } => original.error(format!("{error}, or set replaceAll")),
            _ => original.error(error),
        })?;
        if replaced.count > 1 {
            // Some of the places may be in lines that the model has never seen.
            original.require_unchanged()?;
        }
        let mut change = Change::default();
        change.say(format!("Edited {} in {}.", original.shown, pluralize(replaced.count, "place")));
        change.update(&original, replaced.bytes);
        if replaced.loosely {
            change.say("oldString matched only with its spacing adjusted. The lines now read:");
            change.echo();
        }
        Ok(change.plan(editing(original.shown)))
    }

    async fn run(&self, change: Change, cx: &RunContext) -> Result<Output> {
        change.apply(cx).await
    }
}
