//! Decodes PDFs and pictures in a process of their own, under limits of time and memory.
//!
//! A small file can make a parser overflow its stack, fill the memory or never return, and a thread
//! contains none of those. Dropping one of the futures here ends its process.

mod child;
mod decoder;
mod message;
mod pdf;
mod picture;
#[cfg(test)]
mod tests;

pub use pdf::{PdfText, pdf_text};
pub use picture::{Picture, fit_picture, is_picture, to_png};

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("{0}")]
    Invalid(String),
    #[error("it is damaged, or needs more than {0} MB of memory")]
    Crashed(u64),
    #[error("it takes more than {0} s to decode")]
    TooSlow(u64),
    #[error("the decoder cannot be started: {0}")]
    Start(#[from] std::io::Error),
}
