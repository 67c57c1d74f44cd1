//! Reads what the dotenv libraries of Node, Python, Ruby and PHP have in common.
//!
//! dotenvy does not serve: it fails on lines that those accept, fills references in from this
//! process's environment, and does not tell where in the text a value stands.

use std::ops::Range;

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Keeps `A=$A$A` on line after line from doubling without end.
const MAX_EXPANSION: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnvVariable {
    pub name: String,
    /// The value without quotes and escapes, and with references to earlier variables filled in.
    pub value: String,
}

/// The variables of a `.env` file, in its order. Lines that assign nothing are skipped.
pub fn parse_env(text: &str) -> Vec<EnvVariable> {
    let mut variables = Vec::new();
    for assignment in Syntax::of(text).assignments {
        let value = assignment.evaluate(&text[assignment.value.clone()], &variables);
        variables.push(EnvVariable { name: assignment.name.to_owned(), value });
    }
    variables
}

#[derive(Default)]
pub(super) struct Syntax<'a> {
    pub assignments: Vec<Assignment<'a>>,
    /// Comments, and lines that could not be read.
    pub comments: Vec<Range<usize>>,
}

pub(super) struct Assignment<'a> {
    pub name: &'a str,
    /// The value's range, inside its quotes.
    pub value: Range<usize>,
    quote: Option<char>,
}

impl<'a> Syntax<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut syntax = Self::default();
        let mut at = 0;
        loop {
            let is_space = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
            at = text.len() - text[at..].trim_start_matches(is_space).len();
            if at == text.len() {
                return syntax;
            }
            if let Some(assignment) = Assignment::at(text, at) {
                at = assignment.value.end + usize::from(assignment.quote.is_some());
                syntax.assignments.push(assignment);
            } else {
                syntax.comments.push(at..line_end(text, at));
                at = line_end(text, at);
            }
        }
    }
}

impl<'a> Assignment<'a> {
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let line = &text[start..line_end(text, start)];
        let exported = line.strip_prefix("export").filter(|rest| rest.starts_with(BLANKS));
        let named = exported.unwrap_or(line).trim_start_matches(BLANKS);
        let is_of_name = |letter: char| is_of_identifier(letter) || ".-".contains(letter);
        let (name, rest) = named.split_at(named.find(|letter| !is_of_name(letter))?);
        let rest = rest.trim_start_matches(BLANKS);
        let rest = rest.strip_prefix('=').or_else(|| rest.strip_prefix(": "))?;
        if name.is_empty() {
            return None;
        }
        let from = start + line.len() - rest.len();
        let first = start + line.len() - rest.trim_start_matches(BLANKS).len();
        Some(match quoted(text, first) {
            Some((value, quote)) => Self { name, value, quote: Some(quote) },
            None => Self { name, value: first..bare_end(text, from).max(first), quote: None },
        })
    }

    /// What a loader makes of `written`, which is the value or a part of it.
    pub fn evaluate(&self, written: &str, earlier: &[EnvVariable]) -> String {
        let written = written.replace("\r\n", "\n");
        if self.quote == Some('\'') {
            return written;
        }
        let mut value = String::new();
        let mut rest = written.as_str();
        while let Some(letter) = rest.chars().next() {
            if let Some(reference) = Reference::at(rest, earlier) {
                if value.len() < MAX_EXPANSION {
                    value.push_str(reference.value(earlier));
                }
                rest = &rest[reference.length..];
                continue;
            }
            rest = &rest[letter.len_utf8()..];
            let escaped = rest.chars().next().filter(|_| letter == '\\');
            match escaped.and_then(|escaped| self.unescape(escaped)) {
                Some(meant) => {
                    value.push(meant);
                    rest = &rest[1..];
                }
                None => value.push(letter),
            }
        }
        value
    }

    /// The reference that is all of `written`.
    pub fn reference<'w>(&self, written: &'w str, all: &[EnvVariable]) -> Option<Reference<'w>> {
        let reference = Reference::at(written, all).filter(|_| self.quote != Some('\''));
        reference.filter(|reference| reference.length == written.len())
    }

    fn unescape(&self, letter: char) -> Option<char> {
        match letter {
            '$' => Some('$'),
            _ if self.quote != Some('"') => None,
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '"' | '\\' => Some(letter),
            _ => None,
        }
    }
}

/// `${NAME}`, `${NAME:-fallback}` or `$NAME`.
pub(super) struct Reference<'a> {
    pub name: &'a str,
    pub fallback: &'a str,
    length: usize,
}

impl<'a> Reference<'a> {
    fn at(text: &'a str, known: &[EnvVariable]) -> Option<Self> {
        let rest = text.strip_prefix('$')?;
        let identifier = |text: &'a str| text.split(|it| !is_of_identifier(it)).next();
        let Some(braced) = rest.strip_prefix('{') else {
            // Passwords have dollar signs too, so only a name that the file defines counts.
            let name = identifier(rest).filter(|name| known.iter().any(|it| it.name == *name))?;
            return Some(Self { name, fallback: "", length: name.len() + 1 });
        };
        let (inside, _) = braced.split_once('}')?;
        let name = identifier(inside).filter(|name| !name.is_empty())?;
        let fallback = match inside[name.len()..].trim_start_matches(':') {
            "" => "",
            message if message.starts_with('?') => "",
            other => other.strip_prefix(['-', '='])?,
        };
        Some(Self { name, fallback, length: inside.len() + 3 })
    }

    fn value(&self, known: &'a [EnvVariable]) -> &'a str {
        let variable = known.iter().rfind(|it| it.name == self.name && !it.value.is_empty());
        variable.map_or(self.fallback, |variable| &variable.value)
    }
}

/// A quote counts only if it is closed at the end of a line, or before a comment. So one that was
/// left open does not swallow the next variables.
fn quoted(text: &str, start: usize) -> Option<(Range<usize>, char)> {
    let quote = text[start..].chars().next().filter(|letter| "\"'`".contains(*letter))?;
    let mut letters = text[start + 1..].char_indices();
    while let Some((offset, letter)) = letters.next() {
        if letter == '\\' && quote == '"' {
            letters.next();
        } else if letter == quote {
            let end = start + 1 + offset;
            let after = text[end + 1..line_end(text, end)].trim_start_matches(BLANKS);
            return (after.is_empty() || after.starts_with('#')).then_some((start + 1..end, quote));
        }
    }
    None
}

/// Where a value without quotes ends. People paste a PEM block without them too.
fn bare_end(text: &str, from: usize) -> usize {
    let line = &text[from..line_end(text, from)];
    if line.trim_start().starts_with("-----BEGIN")
        && let Some(last) = text[from..].find("-----END")
    {
        return line_end(text, from + last);
    }
    let comment = [" #", "\t#"].iter().filter_map(|mark| line.find(mark)).min();
    from + line[..comment.unwrap_or(line.len())].trim_end().len()
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..].find(LINE_ENDS).map_or(text.len(), |length| from + length)
}

fn is_of_identifier(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
