//! Variables, arithmetic and substitutions within a word.

use super::Lexer;
use crate::pattern::ANY_TEXT;
use crate::shell::word::Word;
use crate::shell::{MAX_DEPTH, Uncertainty};

impl Lexer<'_> {
    /// Reads an expansion. The cursor is just after the `$` or the backtick at `start`.
    pub(super) fn expansion(&mut self, word: &mut Word, start: usize) {
        if self.since(start) == "`" {
            self.backticks();
        } else if self.rest().starts_with("((") && !self.source.ends.contains_key(&self.at) {
            self.at += 1;
            self.enclosed('(', ')');
        } else if self.rest().starts_with('(') {
            self.substitution();
        } else if self.eat("{") {
            self.enclosed('{', '}');
        } else if self.eat("[") {
            self.enclosed('[', ']');
        } else if !self.variable_name() {
            return word.push('$');
        }
        let written = self.since(start);
        if written.ends_with("@P}") {
            self.lexed.uncertainty = Some(Uncertainty::Computed);
        }
        let name = written.trim_start_matches(['$', '{']).trim_end_matches('}');
        match self.variables.guess(name) {
            Some(value) if self.guessing => word.push_str(value),
            _ => word.push_unknown(written, ANY_TEXT),
        }
    }

    fn variable_name(&mut self) -> bool {
        let rest = self.rest();
        let in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let length = match rest.find(|letter| !in_name(letter)).unwrap_or(rest.len()) {
            0 => usize::from(rest.starts_with(['@', '*', '#', '?', '-', '$', '!'])),
            length => length,
        };
        self.at += length;
        length > 0
    }

    /// The inside of `${…}` or of arithmetic, which matters only for its substitutions.
    fn enclosed(&mut self, opener: char, closer: char) {
        if self.depth == MAX_DEPTH {
            self.at = self.end;
            return self.lexed.uncertainty = Some(Uncertainty::TooLarge);
        }
        self.depth += 1;
        let (mut open, mut in_quotes, mut inside) = (1, false, Word::default());
        while open > 0 {
            let start = self.at;
            let Some(next) = self.next() else { break };
            match next {
                '\\' => inside.push_str(self.escaped()),
                '\'' => in_quotes = !in_quotes,
                '"' => self.quoted(&mut inside, Some('"')),
                '$' | '`' => self.expansion(&mut inside, start),
                '<' | '>' if opener == '{' && self.rest().starts_with('(') => self.substitution(),
                _ if next == opener && opener != '{' => open += 1,
                _ if next == closer => open -= 1,
                _ => {}
            }
        }
        if open > 0 || in_quotes {
            self.lexed.uncertainty.get_or_insert(Uncertainty::Syntax);
        }
        self.depth -= 1;
    }

    /// Reads a substitution. The cursor is at the `(` of `$(…)` or `<(…)`.
    pub(super) fn substitution(&mut self) {
        let known = self.source.ends.get(&self.at).copied().filter(|end| *end <= self.end);
        let end = known.or_else(|| Some(self.at + balanced_length(self.rest())?));
        let inside = self.source.text.get(self.at + 1..end.map_or(self.end, |end| end - 1));
        if end.is_none() || inside.is_none() {
            self.lexed.uncertainty = Some(Uncertainty::Syntax);
        }
        self.lexed.nested.extend(inside.map(str::to_owned));
        self.at = end.unwrap_or(self.end);
    }

    fn backticks(&mut self) {
        let mut script = String::new();
        loop {
            match self.next() {
                Some('`') => break,
                Some('\\') if self.rest().starts_with(['`', '$', '\\']) => script += self.escaped(),
                Some(other) => script.push(other),
                None => {
                    self.lexed.uncertainty = Some(Uncertainty::Syntax);
                    break;
                }
            }
        }
        self.lexed.nested.push(script);
    }
}

/// The length up to the `)` that closes the leading `(`. If that `)` is really in quotes, the text
/// between does not parse, and the line counts as unclear.
fn balanced_length(text: &str) -> Option<usize> {
    let mut open = 0;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '#' => return None,
            '(' => open += 1,
            ')' if open == 1 => return Some(at + 1),
            ')' => open -= 1,
            _ => {}
        }
    }
    None
}
