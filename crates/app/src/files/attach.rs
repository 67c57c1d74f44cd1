//! Makes attachments of a file's lines, and of files from outside the project.

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_decode::{is_picture, pdf_text};
use porthole_protocol::request::{AttachExcerpt, AttachUpload};
use porthole_protocol::{AttachedDocument, Attachment, Handle, bad_request, is_env_file};
use porthole_session::keep_image;
use porthole_text::{Document, Mask, is_binary, redact_env};
use porthole_workspace::FileError;

use super::{Checkout, MAX_FILE_BYTES, PDF_SIGNATURE, file_failure};
use crate::{App, Result};

/// About 50,000 tokens. The model cannot come back for more, as it can with a project's file.
const MAX_TEXT_BYTES: usize = 200_000;
const MAX_PDF_LINES: usize = 10_000;
const MAX_ENV_FILE_BYTES: u64 = 1 << 20;
const READ_IN_PARTS: &str =
    "Put it in the project and name it with @, and the agent reads it in parts";

impl Handle<App> for AttachExcerpt {
    async fn handle(self, app: &App) -> Result<Attachment> {
        let mut excerpt = self.excerpt;
        if excerpt.text.len() > MAX_TEXT_BYTES {
            return Err(bad_request(format!(
                "These lines are over {} kB. Select fewer, or name the file with @",
                MAX_TEXT_BYTES / 1000
            )));
        }
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let file = checkout.resolve(&excerpt.path).await?;
        // The read refuses a hidden file, and has the mask learn a `.env` file that no search finds.
        match checkout.workspace.read(&file, MAX_ENV_FILE_BYTES).await {
            Ok(_) | Err(FileError::NotFound(_) | FileError::TooLarge { .. }) => {}
            Err(error) => return Err(file_failure(error)),
        }
        let whole = self.unsaved_text.as_deref().unwrap_or(&excerpt.text);
        let mask = checkout.workspace.mask().await;
        excerpt.text = masked(&excerpt.text, &mask, &file, whole);
        Ok(Attachment::Excerpt { excerpt })
    }
}

/// Where `file` is a `.env` file, the secrets in its `whole` text are masked too.
fn masked(text: &str, mask: &Mask, file: &Path, whole: &str) -> String {
    let wider = is_env_file(file).then(|| mask.with(&redact_env(whole).secrets)).flatten();
    wider.as_ref().unwrap_or(mask).apply(text).into_owned()
}

impl Handle<App> for AttachUpload {
    async fn handle(self, app: &App) -> Result<Attachment> {
        let Self { name, base64 } = self;
        let decoded = BASE64_STANDARD.decode(base64);
        let bytes = decoded.map_err(|error| bad_request(format!("That is not base64: {error}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let megabytes = MAX_FILE_BYTES >> 20;
            return Err(bad_request(format!("{name} is over {megabytes} MB. {READ_IN_PARTS}")));
        }
        let document = if bytes.starts_with(PDF_SIGNATURE) {
            pdf_document(name, &bytes).await?
        } else if !is_binary(&bytes) {
            text_document(name, &bytes)?
        } else if is_picture(&bytes) {
            return Ok(Attachment::Image { image: keep_image(&app.store, bytes).await? });
        } else {
            return Err(bad_request(format!(
                "{name} is a binary file. Attach text, a PDF, or a PNG, JPEG, WebP or GIF picture"
            )));
        };
        Ok(Attachment::Document { document })
    }
}

fn text_document(name: String, bytes: &[u8]) -> Result<AttachedDocument> {
    let document = Document::new(bytes);
    let text = document.text();
    if text.trim().is_empty() {
        return Err(bad_request(format!("{name} is empty, so there is nothing to attach")));
    }
    if text.len() > MAX_TEXT_BYTES {
        let kilobytes = MAX_TEXT_BYTES / 1000;
        return Err(bad_request(format!(
            "{name} has over {kilobytes} kB of text. {READ_IN_PARTS}"
        )));
    }
    let omitted = document.is_malformed().then(|| {
        "The file is not UTF-8, so some of its characters are replaced by \u{fffd}.".to_owned()
    });
    let text = masked(text, &Mask::default(), Path::new(&name), text);
    Ok(AttachedDocument { name, text, omitted })
}

async fn pdf_document(name: String, bytes: &[u8]) -> Result<AttachedDocument> {
    let pdf = pdf_text(bytes, MAX_PDF_LINES).await.map_err(|cause| {
        bad_request(format!(
            "{name} cannot be read as a PDF: {cause}. It may be damaged or need a password. Attach \
             pictures of its pages"
        ))
    })?;
    if pdf.pages_without_text == pdf.pages_read {
        return Err(bad_request(format!(
            "{name} has no text that can be read, and may be a scan. Attach pictures of its pages"
        )));
    }
    let mut omitted = Vec::new();
    if pdf.pages_without_text > 0 {
        let (blank, all) = (pdf.pages_without_text, pdf.pages);
        omitted.push(format!("No text could be read on {blank} of its {all} pages."));
    }
    let kept = pdf.text.floor_char_boundary(MAX_TEXT_BYTES);
    if kept < pdf.text.len() || pdf.pages_read < pdf.pages {
        let (page, all) = (pdf.page_at(kept), pdf.pages);
        omitted.push(format!("The PDF is too long, so its text ends at page {page} of {all}."));
    }
    let omitted = (!omitted.is_empty()).then(|| omitted.join(" "));
    Ok(AttachedDocument { name, text: pdf.text[..kept].to_owned(), omitted })
}
