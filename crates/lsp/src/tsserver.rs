//! Gives the diagnostics of `tsserver` over LSP.
//!
//! Nearly every TypeScript project has `tsserver`, and few have a language server.

use std::path::PathBuf;

use porthole_workspace::Server;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use url::Url;

use crate::wire;

const PIPE_BYTES: usize = 64 * 1024;
const METHOD_NOT_FOUND: i32 = -32601;
const ONLY_DIAGNOSTICS: &str = "it gives only diagnostics here. For the rest, ask the user to \
    install typescript-language-server, or use grep and edit.";

struct Tsserver {
    input: Box<dyn AsyncWrite + Send + Sync + Unpin>,
    output: BufReader<Box<dyn AsyncRead + Send + Sync + Unpin>>,
    last_id: u64,
}

pub fn as_language_server(Server { input, output, errors, owner }: Server) -> Server {
    let (client, adapter) = tokio::io::duplex(PIPE_BYTES);
    let tsserver = Tsserver { input, output: BufReader::new(output), last_id: 0 };
    tokio::spawn(tsserver.serve(BufReader::new(adapter)));
    let (output, input) = tokio::io::split(client);
    Server { input: Box::new(input), output: Box::new(output), errors, owner }
}

impl Tsserver {
    /// Ends when either side does.
    async fn serve(mut self, mut client: BufReader<DuplexStream>) -> Option<()> {
        loop {
            let message = wire::read(&mut client).await?;
            let params = &message["params"];
            let file = file_of(&params["textDocument"]["uri"]);
            let mut reply = json!({ "jsonrpc": "2.0", "id": message["id"] });
            match message["method"].as_str()? {
                "initialize" => reply["result"] = json!({}),
                "textDocument/didOpen" => self.open(file, &params["textDocument"]["text"]).await?,
                "textDocument/didChange" => {
                    self.open(file, &params["contentChanges"][0]["text"]).await?;
                }
                "textDocument/didClose" => {
                    self.call("updateOpen", json!({ "closedFiles": [file] })).await?;
                }
                "textDocument/diagnostic" => reply["result"] = self.diagnostics(file).await?,
                _ => {
                    reply["error"] =
                        json!({ "code": METHOD_NOT_FOUND, "message": ONLY_DIAGNOSTICS })
                }
            }
            if !message["id"].is_null() {
                client.write_all(&wire::encode(&reply)).await.ok()?;
            }
        }
    }

    async fn open(&mut self, file: Option<PathBuf>, text: &Value) -> Option<()> {
        let files = json!({ "openFiles": [{ "file": file, "fileContent": text }] });
        self.call("updateOpen", files).await.map(drop)
    }

    async fn diagnostics(&mut self, file: Option<PathBuf>) -> Option<Value> {
        let mut items = Vec::new();
        for command in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let found = self.call(command, json!({ "file": file })).await?;
            items.extend(found.as_array().into_iter().flatten().map(diagnostic));
        }
        Some(json!({ "kind": "full", "items": items }))
    }

    /// Gives the body of the response.
    async fn call(&mut self, command: &str, arguments: Value) -> Option<Value> {
        self.last_id += 1;
        let request = json!({ "seq": self.last_id, "type": "request", "command": command, "arguments": arguments });
        self.input.write_all(format!("{request}\n").as_bytes()).await.ok()?;
        loop {
            let mut message = wire::read(&mut self.output).await?;
            if message["type"] == "response" && message["request_seq"] == self.last_id {
                return Some(message["body"].take());
            }
        }
    }
}

fn file_of(uri: &Value) -> Option<PathBuf> {
    Url::parse(uri.as_str()?).ok()?.to_file_path().ok()
}

/// tsserver counts lines and columns from 1.
fn diagnostic(found: &Value) -> Value {
    let position = |at: &Value| {
        let from_zero = |key| at[key].as_u64().unwrap_or(1).saturating_sub(1);
        json!({ "line": from_zero("line"), "character": from_zero("offset") })
    };
    let severity = if found["category"] == "error" { 1 } else { 2 };
    let range = json!({ "start": position(&found["start"]), "end": position(&found["end"]) });
    json!({ "range": range, "severity": severity, "message": found["text"] })
}
