use std::sync::Arc;

use gen_lsp_types::{
    CodeActionContext, CodeActionKind, CodeActionParams, CodeActionRequest, CodeActionResponse,
    FileRename, Position, Range, RenameFilesParams, RenameParams, RenameRequest,
    WillRenameFilesRequest,
};
use porthole_protocol::{Access, Label, View};
use porthole_text::Document;
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolRisk,
};
use porthole_workspace::FileWrite;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::documents::MAX_FILE_BYTES;
use crate::edits::Edits;
use crate::error::LspError;
use crate::positions::{document_id, position_at, uri_of};
use crate::queries::Query;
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

pub enum Operation {
    Report(String),
    Write(Vec<FileWrite>),
}

impl Tool for Lsp {
    type Args = Args;
    type Prepared = Operation;

    const SPEC: Spec<'static> = Spec::new(
        "lsp",
        "Ask a language server: a symbol's definition, references, type (hover), \
         the files that a change would touch (impact), or all of these (context); a file's \
         symbols or errors (diagnostics). It can rename a symbol or move a file with all that \
         refers to it, and organize imports.",
    )
    .risk(ToolRisk::Reading)
    .category(Category::Write)
    .action_aliases(&[
        ("symbol_search", "symbols"),
        ("find_references", "references"),
        ("go_to_definition", "definition"),
        ("type_at", "hover"),
        ("symbol_context", "context"),
        ("rename_symbol", "rename"),
        ("impact", "impact"),
        ("diagnostics", "diagnostics"),
        ("move_file", "move_file"),
        ("organize_imports", "organize_imports"),
    ]);

    /// Only the server's answer tells which files an edit writes, so the asking is done here.
    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Operation>> {
        let path = cx.resolve(&args.file_path).await?;
        let file = cx.display(&path);
        cx.require(Self::SPEC.access(&file)).await?;
        let bytes = cx.read(&path, MAX_FILE_BYTES).await?;
        let text = Document::new(&bytes).text().to_owned();
        let client = self.pool.client(&path, self.launcher.as_ref(), cx).await?;
        client.sync_open_documents(cx).await;
        client.sync_document(&path, &text);
        client.wait_until_idle().await;

        let query = Query { client: &client, path: &path, text: &text, cx };
        let subject = args.symbol.clone().unwrap_or(file);
        let edits = match answer(&query, &args).await? {
            Answer::Edits(edits) if !edits.writes.is_empty() => edits,
            Answer::Edits(_) => {
                return Ok(report_plan("There is nothing to change.".into(), subject));
            }
            Answer::Text(text) => return Ok(report_plan(text, subject)),
        };
        let accesses =
            edits.writes.iter().map(|it| Access::Write { path: it.path.clone() }).collect();
        let plan = Plan::new(
            Operation::Write(edits.writes),
            Label::new("Refactoring", "Refactored", subject),
        );
        Ok(Plan { accesses, ..plan.preview(View::Diff { files: edits.diffs }) })
    }

    async fn run(&self, operation: Operation, cx: &RunContext) -> Result<Output> {
        match operation {
            Operation::Report(text) => Ok(Output::text(text)),
            Operation::Write(writes) => {
                let files: Vec<String> =
                    writes.iter().map(|write| cx.display(&write.path)).collect();
                cx.workspace().write(writes).await?;
                Ok(Output::text(format!("Changed {}.", files.join(", "))))
            }
        }
    }
}

enum Answer {
    Text(String),
    Edits(Edits),
}

fn report_plan(text: String, subject: String) -> Plan<Operation> {
    let text = if text.trim().is_empty() { "There are none.".to_owned() } else { text };
    Plan::new(Operation::Report(text), Label::new("Looking up", "Looked up", subject))
}

async fn answer(query: &Query<'_>, args: &Args) -> Result<Answer> {
    let position = || query.locate(args.symbol.as_deref(), args.line, args.column);
    let new_name = || args.new_name.as_deref().ok_or(LspError::Missing("newName"));
    Ok(Answer::Text(match args.action {
        Action::Definition => query.definition(position().await?).await?,
        Action::References => query.references(position().await?).await?,
        Action::Hover => query.hover(position().await?).await?,
        Action::Impact => query.impact(position().await?).await?,
        Action::Context => {
            let at = position().await?;
            [query.definition(at).await?, query.hover(at).await?, query.impact(at).await?]
                .join("\n\n")
        }
        Action::Diagnostics => query.diagnostics().await?,
        Action::Symbols => match &args.symbol {
            Some(wanted) => query.search(wanted).await?,
            None => query.outline().await?,
        },
        Action::Rename => {
            return rename(query, position().await?, new_name()?).await.map(Answer::Edits);
        }
        Action::MoveFile => return move_file(query, new_name()?).await.map(Answer::Edits),
        Action::OrganizeImports => return organize_imports(query).await.map(Answer::Edits),
    }))
}

async fn rename(query: &Query<'_>, position: Position, new_name: &str) -> Result<Edits> {
    let params = RenameParams {
        text_document_position_params: query.at(position),
        new_name: new_name.to_owned(),
        work_done_progress_params: Default::default(),
    };
    Edits::of(query.client.request::<RenameRequest>(params).await?, None, query.cx).await
}

async fn move_file(query: &Query<'_>, to: &str) -> Result<Edits> {
    let to = query.cx.resolve(to).await?;
    if query.cx.stat(&to).await?.is_some() {
        return Err(LspError::Missing("a newName at which there is no file yet").into());
    }
    let files = vec![FileRename { old_uri: uri_of(query.path), new_uri: uri_of(&to) }];
    let edit = query.client.request::<WillRenameFilesRequest>(RenameFilesParams { files }).await?;
    Edits::of(edit, Some((query.path, &to)), query.cx).await
}

async fn organize_imports(query: &Query<'_>) -> Result<Edits> {
    let only = Some(vec![CodeActionKind::SourceOrganizeImports]);
    let params = CodeActionParams {
        text_document: document_id(query.path),
        range: Range { start: Position::default(), end: position_at(query.text, query.text.len()) },
        context: CodeActionContext { only, ..Default::default() },
        work_done_progress_params: Default::default(),
        partial_result_params: Default::default(),
    };
    let actions = query.client.request::<CodeActionRequest>(params).await?;
    let edit = actions.into_iter().flatten().find_map(|action| match action {
        CodeActionResponse::CodeAction(action) => action.edit,
        CodeActionResponse::Command(_) => None,
    });
    Edits::of(edit, None, query.cx).await
}
