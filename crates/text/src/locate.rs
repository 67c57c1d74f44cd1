//! Finds lines in a document: exactly, ignoring spacing, or the nearest match.

use std::borrow::Cow;
use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::{Document, EditError, clip};

/// How many matches an "ambiguous" error names.
pub(crate) const MAX_NAMED_MATCHES: usize = 8;

const NEAREST_SEARCHED_LINES: usize = 100_000;
const NEAREST_SHOWN_LINES: usize = 30;
const NEAREST_LINE_BYTES: usize = 400;
/// The share of the wanted text that a place must have to be worth showing.
const MIN_SIMILARITY: f64 = 0.1;

/// Maps a line to the form in which it is compared.
type Key = fn(&str) -> Cow<'_, str>;

/// A document's lines, joined so that a run of them is found by one substring search.
pub(crate) struct LineIndex {
    key: Key,
    joined: String,
    /// Where the `\n` before each line stands, and the one after the last.
    breaks: Vec<usize>,
}

impl LineIndex {
    pub fn exact(document: &Document) -> Self {
        Self::new(document.lines(), |line| line.into())
    }

    /// An index that ignores what a reader cannot see or retype: the space around a line, and how
    /// its accents, spaces and quotes are encoded.
    pub fn loose(document: &Document) -> Self {
        Self::new(document.lines(), look)
    }

    fn new<'a>(lines: impl Iterator<Item = &'a str>, key: Key) -> Self {
        let (mut joined, mut breaks) = (String::from("\n"), vec![0]);
        for line in lines {
            joined.push_str(&key(line));
            breaks.push(joined.len());
            joined.push('\n');
        }
        Self { key, joined, breaks }
    }

    /// The indexes of the lines, from `from` on, where `wanted` starts. Places may overlap.
    pub fn places(&self, wanted: &[&str], from: usize) -> impl Iterator<Item = usize> {
        let wanted = Self::new(wanted.iter().copied(), self.key).joined;
        let start = self.breaks.get(from).copied().unwrap_or(self.joined.len());
        occurrences(&self.joined[start..], wanted.into())
            .map(move |at| self.breaks.partition_point(|line| *line < start + at))
    }

    pub fn stands_at(&self, wanted: &[&str], index: usize) -> bool {
        let wanted = Self::new(wanted.iter().copied(), self.key).joined;
        self.breaks.get(index).is_some_and(|start| self.joined[*start..].starts_with(&wanted))
    }
}

fn look(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    if line.is_ascii() {
        return line.into();
    }
    let plain = line.nfc().map(|character| match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{a0}' | '\u{202f}' => ' ',
        other => other,
    });
    plain.collect::<String>().into()
}

/// Every offset at which `wanted` starts, also inside an earlier occurrence.
pub(crate) fn occurrences(text: &str, wanted: Cow<str>) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = from + text[from..].find(wanted.as_ref())?;
        from = text.ceil_char_boundary(at + 1);
        Some(at)
    })
}

pub(crate) fn ambiguous(indexes: impl IntoIterator<Item = usize>) -> EditError {
    let mut lines: Vec<usize> =
        indexes.into_iter().take(MAX_NAMED_MATCHES).map(|i| i + 1).collect();
    lines.dedup();
    EditError::Ambiguous { lines }
}

pub(crate) fn not_found(document: &Document, wanted: &[&str]) -> EditError {
    let nearest = nearest(document, wanted).map(|start| {
        let shown = wanted.len().min(NEAREST_SHOWN_LINES) + 2;
        let lines = document.lines().zip(1..).skip(start.saturating_sub(1)).take(shown);
        let numbered = lines.map(|(line, n)| format!("{n}\t{}", clip(line, NEAREST_LINE_BYTES)));
        numbered.collect::<Vec<_>>().join("\n")
    });
    EditError::NotFound { nearest }
}

/// The start of the run of lines that shares the most three-byte pieces with `wanted`.
fn nearest(document: &Document, wanted: &[&str]) -> Option<usize> {
    let known: HashSet<&[u8]> = wanted.iter().flat_map(|line| trigrams(line)).collect();
    let mut sums = vec![0.0];
    for (index, line) in document.lines().take(NEAREST_SEARCHED_LINES).enumerate() {
        let shared = trigrams(line).filter(|piece| known.contains(piece)).count().min(known.len());
        // The score is weighted by its share of the line, or a long line would be near to
        // everything.
        let score = (shared * shared) as f64 / trigrams(line).len().max(1) as f64;
        sums.push(sums[index] + score);
    }
    let height = wanted.len().min(sums.len() - 1);
    let scores = sums.windows(height + 1).map(|run| run[height] - run[0]);
    let (start, best) = scores.enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (best > known.len() as f64 * MIN_SIMILARITY).then_some(start)
}

fn trigrams(line: &str) -> std::slice::Windows<'_, u8> {
    let line = line.trim().as_bytes();
    line[..line.len().min(NEAREST_LINE_BYTES)].windows(3)
}
