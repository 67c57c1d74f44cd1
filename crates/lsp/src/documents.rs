//! Keeps the server's copies of files as they are on disk, and gathers its errors in them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_text::Document;
use porthole_tool::PrepareContext;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::client::{Client, Heard};
use crate::places::uri_of;

pub const MAX_FILE_BYTES: u64 = 4_000_000;
/// Some servers report errors of syntax first, and those of types a moment later.
const SECOND_REPORT: Duration = Duration::from_millis(400);

pub struct OpenDocument {
    version: u32,
    text: String,
}

/// As the server counts it: no byte order mark, and one kind of line end.
pub async fn text_of(path: &Path, cx: &PrepareContext) -> Option<String> {
    Some(Document::new(&cx.read_if_shown(path, MAX_FILE_BYTES).await?).text().to_owned())
}

impl Client {
    /// Commands and the person change files too, so all that are open are read again.
    pub async fn refresh(&self, cx: &PrepareContext) {
        let open: Vec<PathBuf> = self.documents.lock().keys().cloned().collect();
        for path in open {
            match text_of(&path, cx).await {
                Some(text) => self.show(&path, &text),
                None => {
                    self.documents.lock().remove(&path);
                    let document = json!({ "uri": uri_of(&path) });
                    self.notify("textDocument/didClose", json!({ "textDocument": document }));
                }
            }
        }
    }

    pub fn show(&self, path: &Path, text: &str) {
        let mut documents = self.documents.lock();
        let known = documents.get(path);
        if known.is_some_and(|known| known.text == text) {
            return;
        }
        let (uri, version) = (uri_of(path), known.map_or(1, |known| known.version + 1));
        self.heard().send_modify(|heard| drop(heard.diagnostics.remove(path)));
        if version == 1 {
            let language = self.language.name_for(path);
            let document =
                json!({ "uri": uri, "version": 1, "languageId": language, "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        } else {
            let document = json!({ "uri": uri, "version": version });
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", change);
            self.notify("textDocument/didSave", json!({ "textDocument": { "uri": uri } }));
        }
        documents.insert(path.to_owned(), OpenDocument { version, text: text.to_owned() });
    }

    /// Gives none where the server has said nothing of the file within `patience`.
    pub async fn diagnostics(&self, path: &Path, patience: Duration) -> Option<Vec<Value>> {
        let mut heard = self.heard().subscribe();
        if !heard.borrow().diagnostics.contains_key(path) {
            let has_spoken =
                |heard: &Heard| heard.diagnostics.contains_key(path) || heard.has_ended;
            drop(timeout(patience, heard.wait_for(has_spoken)).await.ok()?);
            let _ = timeout(SECOND_REPORT, heard.changed()).await;
        }
        heard.borrow().diagnostics.get(path).cloned()
    }
}
