mod page;
mod pdf;
mod picture;

use std::path::{Path, PathBuf};

use page::{Page, Source};
use porthole_decode::is_picture;
use porthole_protocol::{Access, Effect, Label};
use porthole_text::{Document, content_hash, is_binary};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use porthole_workspace::FileKind;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::MAX_TEXT_BYTES;
use crate::format::{short_hash, size};
use crate::notebook::Notebook;

/// How much of a huge file is fetched for one page.
const WINDOW_BYTES: u64 = 4 << 20;
const SUGGESTIONS: usize = 3;

const NOT_UTF8: &str = "This file is not UTF-8: bytes that are not are shown as \u{fffd}. \
                        Edits keep them, but can add only ASCII.";

pub struct Read;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    file_path: String,
    /// First line, from 1
    offset: Option<usize>,
    /// Most lines to give
    limit: Option<usize>,
}

pub struct ReadRequest {
    path: PathBuf,
    page: Page,
}

impl Tool for Read {
    type Args = Args;
    type Prepared = ReadRequest;

    const SPEC: Spec<'static> = Spec::new(
        "read",
        "Read a text file (each line after its number and a tab), an image, a \
         PDF, a notebook or a folder. Paths are relative to the project.",
    )
    .always_loaded()
    .kind(ToolKind::Read)
    .risk(ToolRisk::Reading)
    .category(Category::Readonly)
    .aliases(&["read_file", "file_read", "view", "view_file", "cat"]);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<ReadRequest>> {
        let path = cx.resolve(&args.file_path).await?;
        let label = Label::new("Reading", "Read", cx.display(&path));
        let access = Access::Read { key: "read", path: path.clone() };
        let page = Page::new(args.offset, args.limit, cx.turn_context().limits);
        Ok(Plan::new(ReadRequest { path, page }, label).needs(access).overlapping())
    }

    async fn run(&self, request: ReadRequest, cx: &RunContext) -> Result<Output> {
        match cx.workspace().stat(&request.path).await? {
            None => Err(not_found(&request.path, cx).await),
            Some(stat) if stat.kind == FileKind::Folder => request.folder(cx).await,
            Some(stat) if stat.size > MAX_TEXT_BYTES => request.huge_file(stat.size, cx).await,
            Some(_) => request.file(cx).await,
        }
    }
}

impl ReadRequest {
    async fn folder(&self, cx: &RunContext) -> Result<Output> {
        let listing = crate::list::Listing::of_all(self.path.clone()).show(cx).await?;
        let output = self.page.show(Source::plain(&listing.text))?;
        Ok(Output { note: listing.note, ..output })
    }

    async fn file(&self, cx: &RunContext) -> Result<Output> {
        let shown = cx.display(&self.path);
        let bytes = cx.workspace().read(&self.path, MAX_TEXT_BYTES).await?;
        if bytes.starts_with(b"%PDF-") {
            return pdf::read(&bytes, &shown, self.page, cx).await;
        }
        if is_binary(&bytes) {
            if is_picture(&bytes) {
                return picture::read(bytes, &shown, cx).await;
            }
            return Err(binary(&shown, bytes.len() as u64));
        }
        let (document, hash) = (Document::new(&bytes), content_hash(&bytes));
        let output = match self.notebook_cells(document.text()) {
            Some(cells) => {
                let heading = vec!["A notebook. Change its cells with notebook_edit.".to_owned()];
                self.page.show(Source { heading, ..Source::plain(&cells) })?
            }
            None => {
                let mut heading = vec![format!("hash: {}", short_hash(&hash))];
                heading.extend(document.has_unknown_encoding().then(|| NOT_UTF8.to_owned()));
                self.page.show(Source {
                    heading,
                    numbered: true,
                    ..Source::plain(document.text())
                })?
            }
        };
        Ok(output.effect(Effect::Seen { path: self.path.clone(), hash }))
    }

    /// A notebook that does not parse is shown as text, so that it can be fixed.
    fn notebook_cells(&self, text: &str) -> Option<String> {
        self.path.extension().filter(|extension| extension.eq_ignore_ascii_case("ipynb"))?;
        Notebook::parse(text).and_then(|notebook| notebook.render()).ok()
    }

    async fn huge_file(&self, bytes: u64, cx: &RunContext) -> Result<Output> {
        let skipped = self.page.first - 1;
        let window = cx.workspace().read_after(&self.path, skipped, WINDOW_BYTES).await?;
        if is_binary(&window) {
            return Err(binary(&cx.display(&self.path), bytes));
        }
        let document = Document::new(&window);
        let complete = (window.len() as u64) < WINDOW_BYTES;
        let text = match document.text().rfind('\n') {
            Some(last_whole_line) if !complete => &document.text()[..=last_whole_line],
            _ => document.text(),
        };
        let mut heading = vec![format!("This file has {}: too much to edit.", size(bytes))];
        let malformed = document.has_unknown_encoding() && text.contains('\u{fffd}');
        heading.extend(malformed.then(|| "Some of its bytes are not UTF-8.".to_owned()));
        self.page.show(Source { heading, text, numbered: true, skipped, complete })
    }
}

fn binary(shown: &str, bytes: u64) -> ToolError {
    ToolError::invalid(format!(
        "{shown} is a binary file of {}. read takes text, and PNG, JPEG, GIF, WebP and PDF files \
         of up to {}. Use a command on it.",
        size(bytes),
        size(MAX_TEXT_BYTES)
    ))
}

async fn not_found(path: &Path, cx: &RunContext) -> ToolError {
    let similar = cx.workspace().similar_paths(path, SUGGESTIONS).await.unwrap_or_default();
    let advice = match similar[..] {
        [] => "Look for it with glob.".to_owned(),
        _ => format!("Did you mean {}?", similar.join(" or ")),
    };
    ToolError::invalid(format!("{} does not exist. {advice}", cx.display(path)))
}
