//! What a server is told of this client.

use std::path::Path;

use gen_lsp_types::{
    ClientCapabilities, ClientCodeActionKindOptions, ClientCodeActionLiteralOptions,
    CodeActionClientCapabilities, CodeActionKind, DocumentSymbolClientCapabilities,
    FileOperationClientCapabilities, InitializeParams, TextDocumentClientCapabilities,
    WindowClientCapabilities, WorkspaceClientCapabilities, WorkspaceFolder, WorkspaceFolders,
    WorkspaceFoldersInitializeParams,
};
use serde_json::json;

use crate::positions::uri_of;

#[expect(deprecated, reason = "clangd and typescript-language-server still read `rootUri`")]
pub fn initialize_params(root: &Path) -> InitializeParams {
    let folder = WorkspaceFolder { uri: uri_of(root), name: "project".to_owned() };
    InitializeParams {
        root_uri: Some(uri_of(root)),
        workspace_folders_initialize_params: WorkspaceFoldersInitializeParams {
            workspace_folders: Some(WorkspaceFolders::WorkspaceFolderList(vec![folder])),
        },
        capabilities: capabilities(),
        // TypeScript's syntax server knows one file at a time, and the sandbox has no network.
        initialization_options: Some(json!({
            "tsserver": { "useSyntaxServer": "never" },
            "disableAutomaticTypingAcquisition": true,
        })),
        ..Default::default()
    }
}

fn capabilities() -> ClientCapabilities {
    let code_action_kind =
        ClientCodeActionKindOptions { value_set: vec![CodeActionKind::SourceOrganizeImports] };
    let text_document = TextDocumentClientCapabilities {
        publish_diagnostics: Some(Default::default()),
        document_symbol: Some(DocumentSymbolClientCapabilities {
            hierarchical_document_symbol_support: Some(true),
            ..Default::default()
        }),
        code_action: Some(CodeActionClientCapabilities {
            code_action_literal_support: Some(ClientCodeActionLiteralOptions { code_action_kind }),
            ..Default::default()
        }),
        ..Default::default()
    };
    let workspace = WorkspaceClientCapabilities {
        workspace_folders: Some(true),
        file_operations: Some(FileOperationClientCapabilities {
            will_rename: Some(true),
            ..Default::default()
        }),
        ..Default::default()
    };
    let window = WindowClientCapabilities { work_done_progress: Some(true), ..Default::default() };
    ClientCapabilities {
        text_document: Some(text_document),
        workspace: Some(workspace),
        window: Some(window),
        experimental: Some(json!({ "serverStatusNotification": true })),
        ..Default::default()
    }
}
