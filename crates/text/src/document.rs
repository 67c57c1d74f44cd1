use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use porthole_protocol::{LineEnding, TextEncoding, TextFormat};

use crate::{EditError, Splice, decode};

/// A file's bytes, seen as text whose lines all end in `\n`.
///
/// Edits are worked out on that text and then spliced into the bytes. The file is never encoded
/// anew, so what an edit does not touch stays as it is.
pub struct Document<'a> {
    bytes: &'a [u8],
    encoding: &'static Encoding,
    malformed: bool,
    text: String,
    line_starts: Vec<usize>,
    /// Each line's ending as it is in the bytes. The last line may have none.
    line_ends: Vec<&'static str>,
}

/// Puts `lines` in the place of the lines in `range`, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineSplice {
    pub range: Range<usize>,
    pub lines: Vec<String>,
}

impl<'a> Document<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let decoded = decode(bytes);
        // A lone CR ends a line only in a file that has no other kind of line ending.
        let (separator, kinds): (char, &[&'static str]) =
            if decoded.text.contains('\n') { ('\n', &["\r\n", "\n"]) } else { ('\r', &["\r"]) };
        let mut text = String::with_capacity(decoded.text.len());
        let (mut line_starts, mut line_ends) = (Vec::new(), Vec::new());
        for line in decoded.text.split_inclusive(separator) {
            line_starts.push(text.len());
            match kinds.iter().find(|end| line.ends_with(**end)) {
                Some(end) => {
                    text.push_str(&line[..line.len() - end.len()]);
                    text.push('\n');
                    line_ends.push(*end);
                }
                None => text.push_str(line),
            }
        }
        let (encoding, malformed) = (decoded.encoding, decoded.malformed);
        Self { bytes, encoding, malformed, text, line_starts, line_ends }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the file has no byte order mark, and is not UTF-8 either.
    pub fn has_unknown_encoding(&self) -> bool {
        self.malformed && self.encoding == UTF_8
    }

    /// Whether some bytes are not of the file's encoding, and stand as U+FFFD in the text.
    pub fn is_malformed(&self) -> bool {
        self.malformed
    }

    pub fn format(&self) -> TextFormat {
        let encoding = match Encoding::for_bom(self.bytes) {
            None => TextEncoding::Utf8,
            Some((encoding, _)) if encoding == UTF_16LE => TextEncoding::Utf16Le,
            Some((encoding, _)) if encoding == UTF_16BE => TextEncoding::Utf16Be,
            Some(_) => TextEncoding::Utf8Bom,
        };
        let line_ending = match self.line_end_at(0) {
            "\r\n" => LineEnding::Crlf,
            "\r" => LineEnding::Cr,
            _ => LineEnding::Lf,
        };
        TextFormat { encoding, line_ending }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    pub(crate) fn line(&self, index: usize) -> &str {
        self.text[self.line_start(index)..self.line_start(index + 1)].trim_end_matches('\n')
    }

    /// The index of the line that holds this offset into the text.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset).saturating_sub(1)
    }

    fn line_start(&self, index: usize) -> usize {
        self.line_starts.get(index).copied().unwrap_or(self.text.len())
    }

    /// The file with all of its text replaced, in its own encoding and with its own line endings.
    pub fn rewrite(&self, text: &str) -> Result<Vec<u8>, EditError> {
        if self.bytes.is_empty() {
            return Ok(text.into());
        }
        self.splice(vec![Splice { range: 0..self.text.len(), text: normalize(text).into_owned() }])
    }

    /// The file with these parts of its text replaced.
    pub fn splice(&self, mut splices: Vec<Splice>) -> Result<Vec<u8>, EditError> {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        if let Some(pair) = splices.windows(2).find(|pair| pair[0].range.end > pair[1].range.start)
        {
            return Err(EditError::Overlap(self.line_at(pair[1].range.start) + 1));
        }
        // Text that is repeated unchanged would not always be encoded as the bytes it came from.
        if self.malformed || self.line_ends.windows(2).any(|pair| pair[0] != pair[1]) {
            splices = splices.iter().flat_map(|splice| splice.narrowed(&self.text)).collect();
        }
        let mark = Encoding::for_bom(self.bytes).map_or(0, |(_, length)| length);
        let mut result = self.bytes[..mark].to_vec();
        let (mut rest, mut done) = (&self.bytes[mark..], 0);
        for Splice { range, text } in splices {
            let added = text.chars().find(|c| !c.is_ascii());
            if let Some(added) = added.filter(|_| self.has_unknown_encoding()) {
                return Err(EditError::NotUtf8(added));
            }
            let (kept, from_splice) = self.split_after(rest, &self.text[done..range.start]);
            result.extend(kept);
            result.extend(self.encode(&text.replace('\n', self.line_end_at(range.start))));
            done = range.end;
            rest = self.split_after(from_splice, &self.text[range]).1;
        }
        result.extend(rest);
        Ok(result)
    }

    /// The file with these lines replaced. Whether it ends in a line ending stays as it is, unless
    /// `ends_line` says.
    pub fn splice_lines(
        &self,
        splices: Vec<LineSplice>,
        ends_line: Option<bool>,
    ) -> Result<Vec<u8>, EditError> {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            // With the last line closed for the time being, it needs no rules of its own.
            let closed = [self.bytes, &self.encode(self.line_end_at(self.text.len()))].concat();
            return Document::new(&closed).splice_closed_lines(splices, ends_line.unwrap_or(false));
        }
        self.splice_closed_lines(splices, ends_line.unwrap_or(true))
    }

    fn splice_closed_lines(
        &self,
        splices: Vec<LineSplice>,
        ends_line: bool,
    ) -> Result<Vec<u8>, EditError> {
        let in_text = splices.into_iter().map(|LineSplice { range, lines }| Splice {
            range: self.line_start(range.start)..self.line_start(range.end),
            text: lines.into_iter().map(|line| line + "\n").collect(),
        });
        let mut bytes = self.splice(in_text.collect())?;
        if !ends_line {
            let ends = ["\r\n", "\n", "\r"].map(|end| self.encode(end));
            let last = ends.iter().find(|end| bytes.ends_with(end));
            bytes.truncate(bytes.len() - last.map_or(0, Vec::len));
        }
        Ok(bytes)
    }

    /// New lines end as the line does where they are put.
    fn line_end_at(&self, offset: usize) -> &'static str {
        self.line_ends.get(self.line_at(offset)).or(self.line_ends.last()).unwrap_or(&"\n")
    }

    /// Splits `bytes` after the part that `text` was decoded from.
    fn split_after(&self, bytes: &'a [u8], text: &str) -> (&'a [u8], &'a [u8]) {
        let crlf = self.encode("\r\n");
        let mut length = 0;
        for character in text.chars() {
            let rest = &bytes[length..];
            length += match character {
                '\n' if rest.starts_with(&crlf) => crlf.len(),
                _ if self.encoding != UTF_8 => rest.len().min(2 * character.len_utf16()),
                char::REPLACEMENT_CHARACTER => bstr::decode_utf8(rest).1,
                _ => character.len_utf8(),
            };
        }
        bytes.split_at(length)
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs has no encoder for UTF-16.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }
}

/// A file of one empty line. Text that is spliced into it takes on its format.
pub fn sample_of(format: TextFormat) -> Vec<u8> {
    let line = match format.line_ending {
        LineEnding::Lf => "\n",
        LineEnding::Crlf => "\r\n",
        LineEnding::Cr => "\r",
    };
    let marked = format!("\u{feff}{line}");
    match format.encoding {
        TextEncoding::Utf8 => line.into(),
        TextEncoding::Utf8Bom => marked.into(),
        TextEncoding::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        TextEncoding::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Brings a model's text into the form of a document's: no byte order mark, and `\n` line endings.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
}
