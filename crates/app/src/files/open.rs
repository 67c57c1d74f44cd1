//! Turns a file of any kind and size into something that the window can show at once.

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_decode::{fit_picture, is_picture, pdf_text};
use porthole_protocol::request::OpenFile;
use porthole_protocol::{FileContent, Handle, OpenedFile, ReadOnlyReason};
use porthole_text::{Document, clip, content_hash, is_binary};
use porthole_workspace::{FileError, FileKind, blocking};

use super::{Checkout, MAX_FILE_BYTES, PDF_SIGNATURE, file_failure};
use crate::{App, Result};

/// Unsaved text is kept in the window's local storage, which holds about five times this.
const MAX_EDITED_BYTES: usize = 1 << 20;
const MAX_SHOWN_BYTES: usize = 5 << 20;
const PART_BYTES: u64 = 512 << 10;
const LINES_BEFORE_TARGET: u32 = 20;
const MAX_LINE_BYTES: usize = 100_000;
const MAX_PDF_LINES: usize = 20_000;

impl Handle<App> for OpenFile {
    async fn handle(self, app: &App) -> Result<Option<OpenedFile>> {
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let checkout = checkout.require(&self.copy)?;
        let file = checkout.resolve(&self.path).await?;
        let path = checkout.display(&file);
        let Some(stat) = checkout.workspace.stat(&file).await.map_err(file_failure)? else {
            let content = FileContent::Missing;
            return Ok(Some(OpenedFile { path, size: 0, version: None, content }));
        };
        let bytes = match checkout.workspace.read(&file, MAX_FILE_BYTES).await {
            Err(FileError::TooLarge { .. }) if stat.kind == FileKind::File => None,
            other => Some(other.map_err(file_failure)?),
        };
        let is_shown_whole = |bytes: &Vec<u8>| {
            bytes.len() <= MAX_SHOWN_BYTES || bytes.starts_with(PDF_SIGNATURE) || is_binary(bytes)
        };
        let skipped_lines = self.line.unwrap_or_default().saturating_sub(LINES_BEFORE_TARGET);
        let (bytes, is_whole) = match bytes.filter(is_shown_whole) {
            Some(bytes) => (bytes, true),
            None => (read_part(&checkout, &file, skipped_lines).await?, false),
        };
        let version = Some(match is_whole {
            true => content_hash(&bytes),
            false => format!("{} {skipped_lines} {}", stat.size, content_hash(&bytes)),
        });
        if version == self.known {
            return Ok(None);
        }
        let content = match is_whole {
            true => content_of(bytes).await,
            false => content_of_part(&bytes, skipped_lines),
        };
        Ok(Some(OpenedFile { path, size: stat.size, version, content }))
    }
}

async fn read_part(checkout: &Checkout, file: &Path, skipped_lines: u32) -> Result<Vec<u8>> {
    let reading = checkout.workspace.read_after(file, skipped_lines as usize, PART_BYTES);
    reading.await.map_err(file_failure)
}

async fn content_of(bytes: Vec<u8>) -> FileContent {
    if bytes.starts_with(PDF_SIGNATURE) {
        return match pdf_text(&bytes, MAX_PDF_LINES).await {
            Ok(pdf) if pdf.is_complete() => read_only(&pdf.text, 1, ReadOnlyReason::Pdf),
            Ok(pdf) => {
                let text = format!("{}\n[Later pages are not shown.]", pdf.text);
                read_only(&text, 1, ReadOnlyReason::Pdf)
            }
            Err(error) => FileContent::Binary { cause: Some(error.to_string()) },
        };
    }
    if !is_binary(&bytes) {
        return blocking(move || content_of_text(&bytes)).await;
    }
    if !is_picture(&bytes) {
        return FileContent::Binary { cause: None };
    }
    match fit_picture(bytes).await {
        Ok(picture) => FileContent::Picture {
            base64: BASE64_STANDARD.encode(picture.bytes),
            media_type: picture.media_type,
            width: picture.size.0,
            height: picture.size.1,
        },
        Err(error) => FileContent::Binary { cause: Some(error.to_string()) },
    }
}

fn content_of_text(bytes: &[u8]) -> FileContent {
    let document = Document::new(bytes);
    let reason = if document.lines().any(|line| line.len() > MAX_LINE_BYTES) {
        ReadOnlyReason::LongLines
    } else if document.is_malformed() {
        ReadOnlyReason::UnknownEncoding
    } else if bytes.len() > MAX_EDITED_BYTES {
        ReadOnlyReason::Large
    } else {
        return FileContent::Text { text: document.text().to_owned(), format: document.format() };
    };
    read_only(document.text(), 1, reason)
}

fn content_of_part(bytes: &[u8], skipped_lines: u32) -> FileContent {
    if bytes.starts_with(PDF_SIGNATURE) || is_binary(bytes) {
        return FileContent::Binary { cause: None };
    }
    let document = Document::new(bytes);
    let text = document.text();
    let is_cut = bytes.len() as u64 == PART_BYTES;
    let whole_lines = text.rsplit_once('\n').filter(|_| is_cut).map_or(text, |(lines, _)| lines);
    read_only(whole_lines, skipped_lines + 1, ReadOnlyReason::Partial)
}

fn read_only(text: &str, first_line: u32, reason: ReadOnlyReason) -> FileContent {
    let lines: Vec<_> = text.split('\n').map(|line| clip(line, MAX_LINE_BYTES)).collect();
    FileContent::ReadOnly { text: lines.join("\n"), first_line, reason }
}
