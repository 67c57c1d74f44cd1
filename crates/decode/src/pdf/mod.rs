//! A PDF's text, page by page. A page that ends its decoder costs only that page.

mod drawing;
mod pages;

use std::time::{Duration, Instant};

pub(crate) use pages::Pages;

use crate::DecodeError;
use crate::decoder::Decoder;
use crate::message::{Job, Reply};

const MEMORY_MB: u64 = 512;
/// No page is begun after this time, or with this much text.
const MAX_TIME: Duration = Duration::from_secs(60);
const MAX_TEXT_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct PdfText {
    /// Each page begins with a line such as `[page 3]`.
    pub text: String,
    pub pages: usize,
    pub pages_read: usize,
    /// How many of those are scans, blank or damaged.
    pub pages_without_text: usize,
    page_starts: Vec<usize>,
    lines: usize,
    is_cut_off: bool,
}

/// Stops after the page that holds line `last_line`.
pub async fn pdf_text(file: &[u8], last_line: usize) -> Result<PdfText, DecodeError> {
    let started = Instant::now();
    let mut read = PdfText::default();
    loop {
        let job = Job::Pdf { file: file.to_vec().into(), skipped_pages: read.pages_read };
        let mut decoder = Decoder::start(job, MEMORY_MB).await?;
        let outcome = read.take_pages(&mut decoder, last_line, started).await;
        decoder.end().await;
        outcome?;
        if !read.wants_more(last_line, started) {
            break;
        }
    }
    if !read.is_complete() && read.lines < last_line {
        let next = read.pages_read + 1;
        read.add_line(&format!("[Not read from page {next} on: too slow or long. Try pdftotext.]"));
        read.is_cut_off = true;
    }
    Ok(read)
}

impl PdfText {
    /// Asking for more lines would give no more.
    pub fn is_complete(&self) -> bool {
        self.pages_read >= self.pages || self.is_cut_off
    }

    /// The number of the page that holds this offset into the text.
    pub fn page_at(&self, offset: usize) -> usize {
        self.page_starts.partition_point(|start| *start < offset)
    }

    fn wants_more(&self, last_line: usize, started: Instant) -> bool {
        let is_within_limits = started.elapsed() < MAX_TIME && self.text.len() < MAX_TEXT_BYTES;
        !self.is_complete() && self.lines < last_line && is_within_limits
    }

    /// Until there are enough, or one of them has ended the decoder.
    async fn take_pages(
        &mut self,
        decoder: &mut Decoder,
        last_line: usize,
        started: Instant,
    ) -> Result<(), DecodeError> {
        let Reply::PageCount(pages) = decoder.next().await? else {
            return Err(decoder.crashed());
        };
        self.pages = pages;
        while self.wants_more(last_line, started) {
            match decoder.next().await {
                Ok(Reply::Page(Some(text))) if text.trim().is_empty() => {
                    self.add_page(": no text, perhaps a scan", "");
                }
                Ok(Reply::Page(Some(text))) => self.add_page("", &text),
                Ok(_) => self.add_page(" cannot be read: it is damaged", ""),
                Err(error) => {
                    self.add_page(&format!(" cannot be read: {error}"), "");
                    break;
                }
            }
        }
        Ok(())
    }

    fn add_page(&mut self, remark: &str, text: &str) {
        self.pages_read += 1;
        self.pages_without_text += usize::from(text.is_empty());
        self.page_starts.push(self.text.len());
        self.add_line(&format!("[page {}{remark}]", self.pages_read));
        text.lines().filter(|line| !line.trim().is_empty()).for_each(|line| self.add_line(line));
    }

    fn add_line(&mut self, line: &str) {
        if self.lines > 0 {
            self.text.push('\n');
        }
        self.text.push_str(line);
        self.lines += 1;
    }
}
