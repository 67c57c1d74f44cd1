use std::path::{Path, PathBuf};

use porthole_text::{Document, FilePatch, PatchHunk, apply_hunks, parse_patch};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::{Change, Original, editing};
use crate::format::pluralize;

pub struct ApplyPatch;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    patch_text: String,
}

const DESCRIPTION: &str = "\
Add, change, move and delete several files at once, all or none. Read existing files first. \
Takes a unified diff, or:
*** Begin Patch
*** Add File: path
+line
*** Update File: path
*** Move to: new path (optional)
@@ a line above the change (optional)
 context
-old
+new
*** Delete File: path
*** End Patch";

impl Tool for ApplyPatch {
    type Args = Args;
    type Prepared = Change;

    const SPEC: Spec<'static> = Spec::new("apply_patch", DESCRIPTION)
        .key("edit")
        .kind(ToolKind::Edit)
        .category(Category::Write)
        .aliases(&["patch"])
        .claude_code_names(&["Edit", "MultiEdit"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Change>> {
        let patches =
            parse_patch(&args.patch_text).map_err(|e| ToolError::invalid(e.to_string()))?;
        let mut drafts = Drafts { files: Vec::new(), cx };
        for patch in patches {
            drafts.apply(patch).await.map_err(|error| match error {
                ToolError::Invalid(cause) => {
                    ToolError::invalid(format!("No part of the patch was applied. {cause}"))
                }
                other => other,
            })?;
        }
        let subject = match &drafts.files[..] {
            [only] => cx.display(&only.path),
            files => pluralize(files.len(), "file"),
        };
        Ok(drafts.into_change()?.plan(editing(subject)))
    }

    async fn run(&self, change: Change, cx: &RunContext) -> Result<Output> {
        change.apply(cx).await
    }
}

/// The files as the patch has left them so far. One file may come up in it several times.
struct Drafts<'a> {
    files: Vec<Draft>,
    cx: &'a PrepareContext,
}

struct Draft {
    path: PathBuf,
    original: Option<Original>,
    content: Option<Vec<u8>>,
    moved_to: Option<PathBuf>,
}

impl Drafts<'_> {
    async fn apply(&mut self, patch: FilePatch) -> Result<()> {
        match patch {
            FilePatch::Add { path, content } => self.draft(&path).await?.replace(content),
            FilePatch::Delete { path } => {
                self.refuse_link(&path).await?;
                let draft = self.draft(&path).await?;
                draft.content.take().ok_or_else(|| missing(&path))?;
                draft.original.as_ref().map_or(Ok(()), Original::require_unchanged)
            }
            FilePatch::Update { path, move_to, hunks } => {
                self.draft(&path).await?.update(&path, hunks)?;
                match move_to {
                    Some(target) => self.rename(&path, &target).await,
                    None => Ok(()),
                }
            }
        }
    }

    async fn rename(&mut self, name: &str, target_name: &str) -> Result<()> {
        self.refuse_link(name).await?;
        let target = self.cx.resolve(target_name).await?;
        let taken = self.cx.stat(&target).await?.is_some() || self.is_used(&target);
        let draft = self.draft(name).await?;
        if target == draft.path {
            return Ok(());
        }
        if taken {
            return Err(ToolError::invalid(format!(
                "{target_name} exists, so nothing can move there."
            )));
        }
        draft.original.as_ref().map_or(Ok(()), Original::require_unchanged)?;
        draft.moved_to = Some(target);
        Ok(())
    }

    fn is_used(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file.path == path || file.moved_to.as_deref() == Some(path))
    }

    async fn draft(&mut self, name: &str) -> Result<&mut Draft> {
        let path = self.cx.resolve(name).await?;
        if let Some(index) = self.files.iter().position(|f| f.path == path && f.moved_to.is_none())
        {
            return Ok(&mut self.files[index]);
        }
        if self.is_used(&path) {
            let message = format!("{name} is part of a move. Change it again in a second patch.");
            return Err(ToolError::invalid(message));
        }
        let original = Original::find(&path, self.cx).await?;
        let content = original.as_ref().map(|original| original.bytes.clone());
        Ok(self.files.push_mut(Draft { path, original, content, moved_to: None }))
    }

    /// Paths are resolved, so deleting or moving a link would take the file that it leads to.
    async fn refuse_link(&self, name: &str) -> Result<()> {
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        if self.cx.resolve(folder).await?.join(file) != self.cx.resolve(name).await? {
            let message = format!("{name} is a link. Delete or move it with a command.");
            return Err(ToolError::invalid(message));
        }
        Ok(())
    }

    fn into_change(self) -> Result<Change> {
        let mut change = Change::default();
        let mut changed = false;
        for Draft { path, original, content, moved_to } in self.files {
            let shown = self.cx.display(&path);
            match (original, content, moved_to) {
                (None, None, _) => continue,
                (Some(original), Some(content), None) if original.bytes == content => continue,
                (None, Some(content), target) => {
                    let path = target.unwrap_or(path);
                    change.say(format!("Created {}.", self.cx.display(&path)));
                    change.create(path, content, self.cx);
                }
                (Some(original), None, _) => {
                    change.say(format!("Deleted {shown}."));
                    change.delete(&original);
                }
                (Some(original), Some(content), None) => {
                    change.say(format!("Edited {shown}."));
                    change.update(&original, content);
                }
                (Some(original), Some(content), Some(target)) => {
                    change.say(format!("Moved {shown} to {}.", self.cx.display(&target)));
                    change.rename(&original, target, content, self.cx);
                }
            }
            changed = true;
        }
        changed.then_some(change).ok_or_else(|| ToolError::invalid("The patch changes nothing."))
    }
}

impl Draft {
    fn replace(&mut self, text: String) -> Result<()> {
        self.content = Some(match &self.original {
            None => text.into_bytes(),
            Some(original) => {
                original.require_unchanged()?;
                original.document().rewrite(&text).map_err(|cause| original.error(cause))?
            }
        });
        Ok(())
    }

    fn update(&mut self, name: &str, mut hunks: Vec<PatchHunk>) -> Result<()> {
        if let Some(original) = &self.original {
            hunks.iter_mut().for_each(|hunk| hunk.map_lines(|line| original.secrets.restore(line)));
        }
        let document = Document::new(self.content.as_ref().ok_or_else(|| missing(name))?);
        let patched = apply_hunks(&document, &hunks);
        self.content =
            Some(patched.map_err(|cause| ToolError::invalid(format!("{name}, {cause}")))?);
        Ok(())
    }
}

fn missing(name: &str) -> ToolError {
    ToolError::invalid(format!("{name} does not exist."))
}
