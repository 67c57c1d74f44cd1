use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};

/// How much of a file's start decides whether it is text.
pub const SNIFFED_BYTES: usize = 8192;
/// Text has at most one unreadable character in this many bytes.
const BYTES_PER_STRAY: usize = 50;

pub struct Decoded<'a> {
    /// The text without its byte order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Some bytes are not of that encoding, and stand as U+FFFD in the text.
    pub malformed: bool,
}

/// Decodes by the byte order mark, else as UTF-8.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, malformed) = UTF_8.decode(bytes);
    Decoded { text, encoding, malformed }
}

/// Treats a NUL near the start as the sign, as git does, but after decoding, so UTF-16 is text. So
/// is a readable source file with a stray NUL.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if start.find_byte(0).is_none() {
        return false;
    }
    let text = decode(start).text;
    let is_unreadable =
        |c: &char| (c.is_control() && !c.is_whitespace()) || *c == char::REPLACEMENT_CHARACTER;
    let unreadable = text.chars().filter(is_unreadable).count();
    text.contains('\0') && unreadable * BYTES_PER_STRAY > start.len()
}

/// BLAKE3, as 64 hex digits.
pub fn content_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
