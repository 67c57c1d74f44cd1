//! Turns a server's edits into writes, which are shown, judged and checkpointed like any other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{DocumentChange, Edit, TextEdit, Uri, WorkspaceEdit};
use porthole_protocol::FileDiff;
use porthole_text::{Document, Splice, content_hash, diff, normalize};
use porthole_tool::{PrepareContext, Result};
use porthole_workspace::FileWrite;

use crate::documents::MAX_FILE_BYTES;
use crate::error::LspError;
use crate::positions::{offset_of, path_of};

#[derive(Default)]
pub struct Edits {
    pub writes: Vec<FileWrite>,
    pub diffs: Vec<FileDiff>,
}

impl Edits {
    /// `moved` is the old and the new path of a file that also moves.
    pub async fn of(
        edit: Option<WorkspaceEdit>,
        moved: Option<(&Path, &Path)>,
        cx: &PrepareContext,
    ) -> Result<Self> {
        let mut by_file = by_file(edit.unwrap_or_default())?;
        if let Some((from, _)) = moved {
            by_file.entry(from.to_owned()).or_default();
        }
        let mut edits = Self::default();
        for (named, changes) in by_file {
            let path = cx.resolve(&named.to_string_lossy()).await?;
            let before = cx.read(&path, MAX_FILE_BYTES).await?;
            let after = apply(&before, &changes)?;
            match moved.filter(|(from, _)| *from == path) {
                Some((_, to)) => {
                    edits.add(to, None, Some(after), Some(path.clone()), cx);
                    edits.add(&path, Some(&before), None, None, cx);
                }
                None if after != before => edits.add(&path, Some(&before), Some(after), None, cx),
                None => {}
            }
        }
        Ok(edits)
    }

    fn add(
        &mut self,
        path: &Path,
        before: Option<&[u8]>,
        content: Option<Vec<u8>>,
        moved_from: Option<PathBuf>,
        cx: &PrepareContext,
    ) {
        self.diffs.push(diff(&cx.display(path), before, content.as_deref()));
        let (path, expected) = (path.to_owned(), before.map(content_hash));
        self.writes.push(FileWrite { path, content, expected, moved_from });
    }
}

fn by_file(edit: WorkspaceEdit) -> Result<BTreeMap<PathBuf, Vec<TextEdit>>, LspError> {
    let mut by_uri: Vec<(Uri, Vec<TextEdit>)> = edit.changes.into_iter().flatten().collect();
    for change in edit.document_changes.into_iter().flatten() {
        let DocumentChange::TextDocumentEdit(change) = change else {
            return Err(LspError::BadEdit("it moves, makes or deletes files".into()));
        };
        let edits = change.edits.into_iter().map(text_edit).collect::<Result<_, _>>()?;
        by_uri.push((change.text_document.text_document_identifier.uri, edits));
    }
    let mut by_file: BTreeMap<PathBuf, Vec<TextEdit>> = BTreeMap::new();
    for (uri, edits) in by_uri {
        let path = path_of(&uri).ok_or_else(|| LspError::BadEdit(format!("{uri} is no file")))?;
        by_file.entry(path).or_default().extend(edits);
    }
    Ok(by_file)
}

fn text_edit(edit: Edit) -> Result<TextEdit, LspError> {
    match edit {
        Edit::TextEdit(edit) => Ok(edit),
        Edit::AnnotatedTextEdit(annotated) => Ok(annotated.text_edit),
        Edit::SnippetTextEdit(_) => Err(LspError::BadEdit("it inserts a snippet".into())),
    }
}

fn apply(bytes: &[u8], edits: &[TextEdit]) -> Result<Vec<u8>, LspError> {
    let document = Document::new(bytes);
    let splice = |edit: &TextEdit| {
        let start = offset_of(document.text(), edit.range.start);
        let end = offset_of(document.text(), edit.range.end);
        Splice { range: start..end.max(start), text: normalize(&edit.new_text).into_owned() }
    };
    let spliced = document.splice(edits.iter().map(splice).collect());
    spliced.map_err(|error| LspError::BadEdit(error.to_string()))
}
