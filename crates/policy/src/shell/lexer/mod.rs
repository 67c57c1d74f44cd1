//! Reads the words of a stretch of source as bash does.
//!
//! The grammar is made for highlighting. It splits a word at a line continuation, runs two
//! backtick substitutions together, and misses those in here-documents. So words are read from the
//! text, and wherever the two disagree the command is in doubt.

mod expansion;

use std::collections::HashMap;
use std::ops::Range;

use super::Uncertainty;
use super::variables::Variables;
use super::word::{Group, Word};
use crate::pattern::{ANY_NAME, ANY_TEXT};

/// What a program is given in place of `<(…)`.
const PIPE_PATH: &str = "/dev/fd/63";

pub struct Source<'a> {
    pub text: &'a str,
    /// Maps the `(` of each substitution that the grammar found to just past its `)`.
    pub ends: HashMap<usize, usize>,
}

#[derive(Default)]
pub struct Lexed {
    pub words: Vec<Word>,
    /// The scripts inside the words' substitutions.
    pub nested: Vec<String>,
    /// Where the first unquoted operator or line ending stands, and how many words come before it.
    pub operator: Option<(usize, usize)>,
    pub uncertainty: Option<Uncertainty>,
}

pub struct Lexer<'a> {
    source: &'a Source<'a>,
    variables: &'a Variables,
    /// Whether variables are replaced by their likely values.
    guessing: bool,
    at: usize,
    end: usize,
    depth: usize,
    lexed: Lexed,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a Source<'a>, range: Range<usize>, variables: &'a Variables) -> Self {
        let (at, end) = (range.start, range.end);
        Self { source, variables, guessing: false, at, end, depth: 0, lexed: Lexed::default() }
    }

    pub fn guessing(self) -> Self {
        Self { guessing: true, ..self }
    }

    pub fn words(mut self) -> Lexed {
        while let Some(next) = self.rest().chars().next() {
            if self.eat(" ") || self.eat("\t") || self.eat("\\\n") {
                continue;
            }
            if self.at_word_end() {
                self.lexed.operator.get_or_insert((self.at, self.lexed.words.len()));
                self.at += next.len_utf8();
            } else {
                let word = self.word();
                self.lexed.words.push(word);
            }
        }
        self.lexed
    }

    /// The body of a here-document, where quotes mean nothing, as one word.
    pub fn document(mut self) -> Lexed {
        let mut word = Word::default();
        self.quoted(&mut word, None);
        self.lexed.words.push(word);
        self.lexed
    }

    fn word(&mut self) -> Word {
        let mut word = Word::default();
        let mut group = Group::default();
        self.tilde(&mut word);
        while !self.at_word_end() {
            let start = self.at;
            let Some(next) = self.next() else { break };
            match next {
                '\\' => word.push_str(self.escaped()),
                '\'' => word.push_str(self.until('\'')),
                '"' => self.quoted(&mut word, Some('"')),
                '$' if self.eat("\"") => self.quoted(&mut word, Some('"')),
                '$' if self.eat("'") => self.ansi_quoted(&mut word, start),
                '$' | '`' => self.expansion(&mut word, start),
                '<' | '>' => {
                    self.substitution();
                    word.push_str(PIPE_PATH);
                }
                '*' | '?' => word.push_unknown(self.since(start), ANY_NAME),
                _ => group.push(&mut word, next),
            }
        }
        // Bash runs such text when it later reads the word as a number or a variable's name.
        if word.shape.contains("[$(") || word.shape.contains("[`") {
            self.lexed.uncertainty = Some(Uncertainty::Computed);
        }
        word
    }

    fn at_word_end(&self) -> bool {
        let rest = self.rest();
        let substitutes = rest.starts_with("<(") || rest.starts_with(">(");
        !substitutes && rest.starts_with([' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'])
    }

    fn tilde(&mut self, word: &mut Word) {
        if !self.eat("~") {
            return;
        }
        let own_home = self.rest().is_empty() || self.rest().starts_with('/') || self.at_word_end();
        match self.variables.home() {
            Some(home) if own_home => word.push_str(home),
            // Another user's home folder, which lies outside the project.
            _ => word.push_str("/~"),
        }
    }

    fn quoted(&mut self, word: &mut Word, closer: Option<char>) {
        loop {
            let start = self.at;
            match self.next() {
                found if found == closer => return,
                None => return self.lexed.uncertainty = Some(Uncertainty::Syntax),
                Some('\\') if self.rest().starts_with(['$', '`', '"', '\\', '\n']) => {
                    word.push_str(self.escaped());
                }
                Some('$' | '`') => self.expansion(word, start),
                Some(other) => word.push(other),
            }
        }
    }

    /// `$'…'`. Escapes that spell a character by its number leave the word unknown.
    fn ansi_quoted(&mut self, word: &mut Word, start: usize) {
        let mut text = Some(String::new());
        loop {
            let character = match self.next() {
                None => return self.lexed.uncertainty = Some(Uncertainty::Syntax),
                Some('\'') => break,
                Some('\\') => self.next().and_then(ansi_escape),
                plain => plain,
            };
            match (&mut text, character) {
                (Some(text), Some(character)) => text.push(character),
                _ => text = None,
            }
        }
        match text {
            Some(text) => word.push_str(&text),
            None => word.push_unknown(self.since(start), ANY_TEXT),
        }
    }

    /// Reads the character after a backslash. Returns nothing for a line continuation.
    fn escaped(&mut self) -> &'a str {
        let start = self.at;
        if self.next() == Some('\n') { "" } else { self.since(start) }
    }

    fn until(&mut self, closer: char) -> &'a str {
        let rest = self.rest();
        let Some((inside, _)) = rest.split_once(closer) else {
            self.lexed.uncertainty = Some(Uncertainty::Syntax);
            self.at = self.end;
            return rest;
        };
        self.at += inside.len() + closer.len_utf8();
        inside
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    fn rest(&self) -> &'a str {
        self.source.text.get(self.at..self.end).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'a str {
        &self.source.text[start..self.at]
    }
}

fn ansi_escape(letter: char) -> Option<char> {
    match letter {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '\\' | '\'' | '"' => Some(letter),
        _ => None,
    }
}
