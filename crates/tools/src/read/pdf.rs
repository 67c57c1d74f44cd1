use porthole_decode::pdf_text;
use porthole_tool::{Output, Result, RunContext, ToolError};

use super::page::{Page, Source};
use crate::format::pluralize;

pub async fn read(bytes: &[u8], shown: &str, page: Page, cx: &RunContext) -> Result<Output> {
    let request = cx.cancelled().run_until_cancelled(pdf_text(bytes, page.last()));
    let pdf = request.await.ok_or(ToolError::Cancelled)?.map_err(|cause| {
        ToolError::invalid(format!("{shown} cannot be read as a PDF: {cause}. Try pdftotext."))
    })?;
    let heading = vec![format!("The text of a PDF of {}.", pluralize(pdf.pages, "page"))];
    page.show(Source { heading, complete: pdf.is_complete(), ..Source::plain(&pdf.text) })
}
