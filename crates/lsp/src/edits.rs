//! Turns a server's edits into writes, which are shown, judged and checkpointed like any other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use porthole_protocol::FileDiff;
use porthole_text::{Document, Splice, content_hash, diff, normalize};
use porthole_tool::{PrepareContext, Result};
use porthole_workspace::FileWrite;
use serde_json::Value;

use crate::documents::MAX_FILE_BYTES;
use crate::error::LspError;
use crate::places::{offset_of, path_of};
use crate::queries::listed;

#[derive(Default)]
pub struct Edits {
    pub writes: Vec<FileWrite>,
    pub diffs: Vec<FileDiff>,
}

impl Edits {
    /// `moved` is a file that moves too, and its new place.
    pub async fn of(
        edit: &Value,
        moved: Option<(&Path, &Path)>,
        cx: &PrepareContext,
    ) -> Result<Self> {
        let mut by_file = by_file(edit)?;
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

fn by_file(edit: &Value) -> Result<BTreeMap<PathBuf, Vec<&Value>>, LspError> {
    let plain = edit["changes"].as_object().into_iter().flatten();
    let plain = plain.map(|(uri, edits)| (path_of(&uri.as_str().into()), edits));
    let versioned = listed(&edit["documentChanges"]);
    let versioned = versioned.map(|it| (path_of(&it["textDocument"]["uri"]), &it["edits"]));
    let mut by_file: BTreeMap<PathBuf, Vec<&Value>> = BTreeMap::new();
    for (path, edits) in plain.chain(versioned) {
        let path =
            path.ok_or_else(|| LspError::BadEdit("it moves, makes or deletes files".into()))?;
        by_file.entry(path).or_default().extend(listed(edits));
    }
    Ok(by_file)
}

fn apply(bytes: &[u8], changes: &[&Value]) -> Result<Vec<u8>, LspError> {
    let document = Document::new(bytes);
    let splice = |change: &&Value| {
        let [start, end] =
            ["start", "end"].map(|it| offset_of(document.text(), &change["range"][it]));
        let text = normalize(change["newText"].as_str().unwrap_or_default()).into_owned();
        Splice { range: start..end.max(start), text }
    };
    let spliced = document.splice(changes.iter().map(splice).collect());
    spliced.map_err(|error| LspError::BadEdit(error.to_string()))
}
