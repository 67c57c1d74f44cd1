use std::sync::Arc;

use porthole_protocol::{Access, Label, View};
use porthole_text::Document;
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool};
use porthole_workspace::FileWrite;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::documents::MAX_FILE_BYTES;
use crate::edits::Edits;
use crate::error::LspError;
use crate::places::{position_at, uri_of};
use crate::queries::{Query, listed};
use crate::servers::{Launcher, Pool};

pub struct Lsp {
    pub pool: Arc<Pool>,
    pub launcher: Arc<dyn Launcher>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    action: Action,
    file_path: String,
    /// A name in that file. For symbols: what to look for in the whole project
    symbol: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    /// For rename; for move_file, the new path
    new_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Definition,
    References,
    Hover,
    Symbols,
    Diagnostics,
    Impact,
    Context,
    Rename,
    MoveFile,
    OrganizeImports,
}

pub enum Job {
    Tell(String),
    Write(Vec<FileWrite>),
}

impl Tool for Lsp {
    type Args = Args;
    type Job = Job;

    fn spec(&self) -> Spec<'_> {
        let description = "Ask a language server: a symbol's definition, references, type (hover), \
            the files that a change would touch (impact), or all of these (context); a file's \
            symbols or errors (diagnostics). It can rename a symbol or move a file with all that \
            refers to it, and organize imports.";
        Spec { name: "lsp", key: "lsp", description, deferred: true }
    }

    /// Only the server's answer tells which files an edit writes, so the asking is done here.
    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Job>> {
        let path = cx.resolve(&args.file_path).await?;
        let file = cx.display(&path);
        cx.require(Access::Named { key: "lsp".to_owned(), subject: file.clone() }).await?;
        let bytes = cx.read(&path, MAX_FILE_BYTES).await?;
        let text = Document::new(&bytes).text().to_owned();
        let client = self.pool.client(&path, self.launcher.as_ref(), cx).await?;
        client.refresh(cx).await;
        client.show(&path, &text);
        client.wait_until_idle().await;

        let query = Query { client: &client, path: &path, text: &text, cx };
        let subject = args.symbol.clone().unwrap_or(file);
        let edits = match answer(&query, &args).await? {
            Answer::Edits(edits) if !edits.writes.is_empty() => edits,
            Answer::Edits(_) => return Ok(telling("There is nothing to change.".into(), subject)),
            Answer::Words(words) => return Ok(telling(words, subject)),
        };
        let accesses =
            edits.writes.iter().map(|it| Access::Write { path: it.path.clone() }).collect();
        let plan =
            Plan::new(Job::Write(edits.writes), Label::new("Refactoring", "Refactored", subject));
        Ok(Plan { accesses, ..plan.preview(View::Diff { files: edits.diffs }) })
    }

    async fn run(&self, job: Job, cx: &RunContext) -> Result<Output> {
        match job {
            Job::Tell(words) => Ok(Output::text(words)),
            Job::Write(writes) => {
                let files: Vec<String> =
                    writes.iter().map(|write| cx.display(&write.path)).collect();
                cx.workspace().write(writes).await?;
                Ok(Output::text(format!("Changed {}.", files.join(", "))))
            }
        }
    }
}

enum Answer {
    Words(String),
    Edits(Edits),
}

fn telling(words: String, subject: String) -> Plan<Job> {
    let words = if words.trim().is_empty() { "There are none.".to_owned() } else { words };
    Plan::new(Job::Tell(words), Label::new("Looking up", "Looked up", subject))
}

async fn answer(query: &Query<'_>, args: &Args) -> Result<Answer> {
    let position = || query.locate(args.symbol.as_deref(), args.line, args.column);
    let new_name = || args.new_name.as_deref().ok_or(LspError::Missing("newName"));
    Ok(Answer::Words(match args.action {
        Action::Definition => query.definition(&position().await?).await?,
        Action::References => query.references(&position().await?).await?,
        Action::Hover => query.hover(&position().await?).await?,
        Action::Impact => query.impact(&position().await?).await?,
        Action::Context => {
            let at = position().await?;
            [query.definition(&at).await?, query.hover(&at).await?, query.impact(&at).await?]
                .join("\n\n")
        }
        Action::Diagnostics => query.diagnostics().await?,
        Action::Symbols => match &args.symbol {
            Some(wanted) => query.search(wanted).await?,
            None => query.outline().await?,
        },
        Action::Rename => {
            let params = json!({ "position": position().await?, "newName": new_name()? });
            return Edits::of(&query.ask("rename", params).await?, None, query.cx)
                .await
                .map(Answer::Edits);
        }
        Action::MoveFile => return move_file(query, new_name()?).await.map(Answer::Edits),
        Action::OrganizeImports => return organize_imports(query).await.map(Answer::Edits),
    }))
}

async fn move_file(query: &Query<'_>, to: &str) -> Result<Edits> {
    let to = query.cx.resolve(to).await?;
    if query.cx.stat(&to).await?.is_some() {
        return Err(LspError::Missing("a newName at which there is no file yet").into());
    }
    let files = json!({ "files": [{ "oldUri": uri_of(query.path), "newUri": uri_of(&to) }] });
    let edit = query.client.request("workspace/willRenameFiles", files).await?;
    Edits::of(&edit, Some((query.path, &to)), query.cx).await
}

async fn organize_imports(query: &Query<'_>) -> Result<Edits> {
    let [start, end] = [0, query.text.len()].map(|offset| position_at(query.text, offset));
    let context = json!({ "diagnostics": [], "only": ["source.organizeImports"] });
    let params = json!({ "range": { "start": start, "end": end }, "context": context });
    let actions = query.ask("codeAction", params).await?;
    let edit = listed(&actions).find_map(|action| action.get("edit"));
    Edits::of(edit.unwrap_or(&Value::Null), None, query.cx).await
}
