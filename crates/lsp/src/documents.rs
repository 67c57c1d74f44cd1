//! Keeps the server's copies of files in step with the disk, and collects their diagnostics.

use std::path::{Path, PathBuf};
use std::time::Duration;

use gen_lsp_types::{
    Diagnostic, DidChangeTextDocumentNotification, DidChangeTextDocumentParams,
    DidCloseTextDocumentNotification, DidCloseTextDocumentParams, DidOpenTextDocumentNotification,
    DidOpenTextDocumentParams, DidSaveTextDocumentNotification, DidSaveTextDocumentParams,
    TextDocumentContentChangeWholeDocument, TextDocumentItem, VersionedTextDocumentIdentifier,
};
use porthole_text::Document;
use porthole_tool::PrepareContext;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::client::{Client, ServerState};
use crate::languages::Dialect;
use crate::positions::{document_id, uri_of};

pub const MAX_FILE_BYTES: u64 = 4_000_000;
/// Some servers report syntax errors first, and type errors a moment later.
const SECOND_REPORT_TIMEOUT: Duration = Duration::from_millis(400);

#[derive(Deserialize)]
struct Report {
    items: Vec<Diagnostic>,
}

pub struct OpenDocument {
    version: i32,
    text: String,
}

/// A file's text as the server counts it: no byte order mark, and one kind of line ending.
pub async fn text_of(path: &Path, cx: &PrepareContext) -> Option<String> {
    Some(Document::new(&cx.read_if_shown(path, MAX_FILE_BYTES).await?).text().to_owned())
}

impl Client {
    /// Commands and the user change files too, so every open document is read again.
    pub async fn sync_open_documents(&self, cx: &PrepareContext) {
        let open: Vec<PathBuf> = self.documents.lock().keys().cloned().collect();
        for path in open {
            match text_of(&path, cx).await {
                Some(text) => self.sync_document(&path, &text),
                None => self.close_document(&path),
            }
        }
    }

    /// Opens the document, or sends its text if that has changed.
    pub fn sync_document(&self, path: &Path, text: &str) {
        let mut documents = self.documents.lock();
        let known = documents.get(path);
        if known.is_some_and(|known| known.text == text) {
            return;
        }
        let version = known.map_or(1, |known| known.version + 1);
        self.state().send_modify(|state| drop(state.diagnostics.remove(path)));
        match known {
            None => self.send_opened(path, version, text.to_owned()),
            Some(_) => self.send_changed(path, version, text.to_owned()),
        }
        documents.insert(path.to_owned(), OpenDocument { version, text: text.to_owned() });
    }

    fn send_opened(&self, path: &Path, version: i32, text: String) {
        let language_id = self.language.id_for(path).unwrap_or_default().into();
        let text_document = TextDocumentItem { uri: uri_of(path), language_id, version, text };
        self.notify::<DidOpenTextDocumentNotification>(DidOpenTextDocumentParams { text_document });
    }

    fn send_changed(&self, path: &Path, version: i32, text: String) {
        let text_document_identifier = document_id(path);
        self.notify::<DidChangeTextDocumentNotification>(DidChangeTextDocumentParams {
            text_document: VersionedTextDocumentIdentifier { version, text_document_identifier },
            content_changes: vec![TextDocumentContentChangeWholeDocument { text }.into()],
        });
        self.notify::<DidSaveTextDocumentNotification>(DidSaveTextDocumentParams {
            text_document: document_id(path),
            text: None,
        });
    }

    fn close_document(&self, path: &Path) {
        self.documents.lock().remove(path);
        self.notify::<DidCloseTextDocumentNotification>(DidCloseTextDocumentParams {
            text_document: document_id(path),
        });
    }

    /// Returns `None` if the server reports nothing for the file within `limit`.
    pub async fn diagnostics(&self, path: &Path, limit: Duration) -> Option<Vec<Diagnostic>> {
        if self.program.dialect != Dialect::Push {
            let params = json!({ "textDocument": document_id(path) });
            let asking = self.call::<Report>("textDocument/diagnostic".to_owned(), params);
            return Some(timeout(limit, asking).await.ok()?.ok()?.items);
        }
        let mut state = self.state().subscribe();
        if !state.borrow().diagnostics.contains_key(path) {
            let has_reported =
                |state: &ServerState| state.diagnostics.contains_key(path) || state.has_ended;
            drop(timeout(limit, state.wait_for(has_reported)).await.ok()?);
            let _ = timeout(SECOND_REPORT_TIMEOUT, state.changed()).await;
        }
        state.borrow().diagnostics.get(path).cloned()
    }
}
