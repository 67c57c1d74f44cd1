//! What the two processes tell each other. A reply is MessagePack, after its length in four bytes.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Picture;

/// Makes a program run as a decoder. Its value is the memory limit in MB.
pub const DECODER_VARIABLE: &str = "PORTHOLE_DECODER_MB";

#[derive(Serialize, Deserialize)]
pub enum Job {
    Pdf { file: ByteBuf, skipped_pages: usize },
    FitPicture(ByteBuf),
    ToPng(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Comes before a PDF's pages.
    PageCount(usize),
    /// None for one that is damaged.
    Page(Option<String>),
    Picture(Picture),
    Invalid(String),
}
