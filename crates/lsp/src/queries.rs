//! Queries a server about one file, and formats the responses for the model.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gen_lsp_types::{
    Contents, Definition, DefinitionParams, DefinitionRequest, DefinitionResponse, Diagnostic,
    DiagnosticSeverity, DocumentSymbol, DocumentSymbolParams, DocumentSymbolRequest,
    DocumentSymbolResponse, HoverParams, HoverRequest, Location, Message, Position, Range,
    ReferenceContext, ReferenceParams, ReferencesRequest, TextDocumentPositionParams,
    WorkspaceSymbolLocation, WorkspaceSymbolParams, WorkspaceSymbolRequest,
    WorkspaceSymbolResponse,
};
use porthole_tool::{PrepareContext, Result};

use crate::client::Client;
use crate::documents::text_of;
use crate::error::LspError;
use crate::positions::{
    document_id, line_of, line_start, occurrences, offset_of, path_of, position_at,
};

const MAX_LOCATIONS: usize = 200;
/// How many occurrences of a name are tried, since the first ones may be in comments.
const MAX_TRIES: usize = 20;
const DIAGNOSTICS_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Query<'a> {
    pub client: &'a Client,
    pub path: &'a Path,
    pub text: &'a str,
    pub cx: &'a PrepareContext,
}

/// One symbol of a file's outline.
struct OutlineEntry {
    name: String,
    range: Range,
    depth: usize,
}

type LinesByFile = BTreeMap<PathBuf, BTreeSet<usize>>;

impl Query<'_> {
    pub fn at(&self, position: Position) -> TextDocumentPositionParams {
        TextDocumentPositionParams { text_document: document_id(self.path), position }
    }

    /// `line` and `column` count from 1.
    pub async fn locate(
        &self,
        symbol: Option<&str>,
        line: Option<usize>,
        column: Option<usize>,
    ) -> Result<Position> {
        let start = line.map(|line| line_start(self.text, line.saturating_sub(1)));
        let offset = match (symbol, start) {
            (Some(symbol), start) => self.find(symbol, start).await?,
            (None, Some(start)) => {
                let mut offsets = self.text[start..].char_indices().map(|(at, _)| start + at);
                offsets.nth(column.unwrap_or(1).saturating_sub(1)).unwrap_or(start)
            }
            (None, None) => {
                return Err(LspError::Missing("a symbol, or a line and a column").into());
            }
        };
        Ok(position_at(self.text, offset))
    }

    /// The offset of the symbol's declaration in the file, or else of its first use.
    async fn find(&self, symbol: &str, from: Option<usize>) -> Result<usize> {
        let name = symbol.rsplit(['.', ':']).next().unwrap_or(symbol);
        let declared = self.outline_entries().await?.into_iter().find(|entry| entry.name == name);
        let declared = declared.map(|entry| offset_of(self.text, entry.range.start));
        let from = from.or(declared).unwrap_or_default();
        for at in occurrences(self.text, name).filter(|at| *at >= from).take(MAX_TRIES) {
            if !self.hover(position_at(self.text, at)).await?.is_empty() {
                return Ok(at);
            }
        }
        Err(LspError::NoSymbol { symbol: symbol.to_owned(), file: self.cx.display(self.path) }
            .into())
    }

    pub async fn hover(&self, position: Position) -> Result<String> {
        let params = HoverParams {
            text_document_position_params: self.at(position),
            work_done_progress_params: Default::default(),
        };
        let hover = self.client.request::<HoverRequest>(params).await?;
        Ok(hover.map(|hover| hover_text(hover.contents)).unwrap_or_default())
    }

    pub async fn definition(&self, position: Position) -> Result<String> {
        let params = DefinitionParams {
            text_document_position_params: self.at(position),
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        let locations = match self.client.request::<DefinitionRequest>(params).await? {
            None => Vec::new(),
            Some(DefinitionResponse::Definition(Definition::Location(one))) => vec![one],
            Some(DefinitionResponse::Definition(Definition::LocationList(all))) => all,
            Some(DefinitionResponse::DefinitionLinkList(links)) => links
                .into_iter()
                .map(|link| Location { uri: link.target_uri, range: link.target_selection_range })
                .collect(),
        };
        Ok(self.describe(lines_by_file(locations)).await)
    }

    pub async fn references(&self, position: Position) -> Result<String> {
        Ok(self.describe(self.reference_lines(position).await?).await)
    }

    pub async fn impact(&self, position: Position) -> Result<String> {
        let references = self.reference_lines(position).await?;
        let line = |(path, lines): (&PathBuf, &BTreeSet<usize>)| {
            let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
            format!("{}:{}\n", self.cx.display(path), numbers.join(", "))
        };
        let files: String = references.iter().take(MAX_LOCATIONS).map(line).collect();
        Ok(format!("Files that name it: {}\n{files}", references.len()))
    }

    pub async fn outline(&self) -> Result<String> {
        let file = self.cx.display(self.path);
        let line = |OutlineEntry { name, range, depth }| {
            format!("{file}:{}: {}{name}\n", line_of(range), "  ".repeat(depth))
        };
        Ok(self.outline_entries().await?.into_iter().map(line).collect())
    }

    pub async fn search(&self, query: &str) -> Result<String> {
        let params = WorkspaceSymbolParams { query: query.to_owned(), ..Default::default() };
        let locations = match self.client.request::<WorkspaceSymbolRequest>(params).await? {
            None => Vec::new(),
            Some(WorkspaceSymbolResponse::SymbolInformationList(symbols)) => {
                symbols.into_iter().map(|symbol| symbol.location).collect()
            }
            Some(WorkspaceSymbolResponse::WorkspaceSymbolList(symbols)) => {
                symbols.into_iter().map(|symbol| with_range(symbol.location)).collect()
            }
        };
        Ok(self.describe(lines_by_file(locations)).await)
    }

    pub async fn diagnostics(&self) -> Result<String> {
        let found = self.client.diagnostics(self.path, DIAGNOSTICS_TIMEOUT).await;
        let found = found.ok_or(LspError::TooSlow(self.client.program.name))?;
        let file = self.cx.display(self.path);
        Ok(found.iter().map(|diagnostic| describe_diagnostic(&file, diagnostic)).collect())
    }

    async fn outline_entries(&self) -> Result<Vec<OutlineEntry>> {
        let params = DocumentSymbolParams {
            text_document: document_id(self.path),
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        Ok(match self.client.request::<DocumentSymbolRequest>(params).await? {
            None => Vec::new(),
            Some(DocumentSymbolResponse::DocumentSymbolList(symbols)) => flatten(symbols, 0),
            Some(DocumentSymbolResponse::SymbolInformationList(symbols)) => symbols
                .into_iter()
                .map(|symbol| OutlineEntry {
                    name: symbol.base_symbol_information.name,
                    range: symbol.location.range,
                    depth: 0,
                })
                .collect(),
        })
    }

    async fn reference_lines(&self, position: Position) -> Result<LinesByFile> {
        let params = ReferenceParams {
            text_document_position_params: self.at(position),
            context: ReferenceContext { include_declaration: true },
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        let locations = self.client.request::<ReferencesRequest>(params).await?;
        Ok(lines_by_file(locations.unwrap_or_default()))
    }

    /// A line's text is shown only where a search would show it.
    async fn describe(&self, files: LinesByFile) -> String {
        let total: usize = files.values().map(BTreeSet::len).sum();
        let mut described = Vec::new();
        for (path, numbers) in files.iter().take(MAX_LOCATIONS) {
            let text = text_of(path, self.cx).await.unwrap_or_default();
            let lines: Vec<&str> = text.lines().collect();
            for number in numbers {
                let code = porthole_text::clip(lines.get(number - 1).unwrap_or(&"").trim(), 200);
                described.push(format!("{}:{number}: {code}", self.cx.display(path)));
            }
        }
        if total > MAX_LOCATIONS {
            described.truncate(MAX_LOCATIONS);
            described.push(format!("and {} more", total - MAX_LOCATIONS));
        }
        described.join("\n")
    }
}

pub fn describe_diagnostic(file: &str, diagnostic: &Diagnostic) -> String {
    let severity = match diagnostic.severity {
        Some(DiagnosticSeverity::Error) | None => "error",
        Some(DiagnosticSeverity::Warning) => "warning",
        Some(_) => "hint",
    };
    let message = match &diagnostic.message {
        Message::String(text) => text,
        Message::MarkupContent(markup) => &markup.value,
    };
    let message = porthole_text::clip(message, 500);
    format!("{file}:{}: {severity}: {message}\n", line_of(diagnostic.range))
}

#[expect(deprecated, reason = "servers still send marked strings")]
fn hover_text(contents: Contents) -> String {
    use gen_lsp_types::MarkedString;
    let text_of = |part| match part {
        MarkedString::String(text) => text,
        MarkedString::MarkedStringWithLanguage(code) => code.value,
    };
    match contents {
        Contents::MarkupContent(markup) => markup.value,
        Contents::MarkedString(part) => text_of(part),
        Contents::MarkedStringList(parts) => {
            parts.into_iter().map(text_of).collect::<Vec<_>>().join("\n")
        }
    }
}

fn lines_by_file(locations: Vec<Location>) -> LinesByFile {
    let mut files = LinesByFile::new();
    for location in locations {
        if let Some(path) = path_of(&location.uri) {
            files.entry(path).or_default().insert(line_of(location.range));
        }
    }
    files
}

/// A location without a range stands for the start of its file.
fn with_range(location: WorkspaceSymbolLocation) -> Location {
    match location {
        WorkspaceSymbolLocation::Location(location) => location,
        WorkspaceSymbolLocation::LocationUriOnly(file) => {
            Location { uri: file.uri, range: Range::default() }
        }
    }
}

fn flatten(symbols: Vec<DocumentSymbol>, depth: usize) -> Vec<OutlineEntry> {
    let mut entries = Vec::new();
    for symbol in symbols {
        entries.push(OutlineEntry { name: symbol.name, range: symbol.selection_range, depth });
        entries.extend(flatten(symbol.children.unwrap_or_default(), depth + 1));
    }
    entries
}
