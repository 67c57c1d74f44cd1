//! Splits a program's arguments into options and operands, as getopt would.

use super::word::Word;

#[derive(Default)]
pub struct Arguments<'a> {
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
    /// The arguments include a `--`.
    pub separated: bool,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, with spaces between them.
    pub fn parse(words: &'a [Word], valued: &str) -> Self {
        let mut arguments = Self::default();
        let mut rest = arguments.take_options(words, valued);
        while let Some((operand, after)) = rest.split_first() {
            arguments.operands.push(operand);
            rest = if arguments.separated { after } else { arguments.take_options(after, valued) };
        }
        arguments
    }

    /// Parses a wrapper's options, which end at the first operand. Also returns the remaining
    /// words.
    pub fn leading(words: &'a [Word], valued: &str) -> (Self, &'a [Word]) {
        let mut arguments = Self::default();
        let rest = arguments.take_options(words, valued);
        (arguments, rest)
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(option, _)| is_one_of(option, names))
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(option, _)| is_one_of(option, names))
    }

    pub fn values(&self, names: &str) -> Vec<Word> {
        let wanted = self.options.iter().filter(|(option, _)| is_one_of(option, names));
        wanted.filter_map(|(_, value)| value.clone()).collect()
    }

    pub fn operand(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |word| &word.text)
    }

    fn take_options(&mut self, words: &'a [Word], valued: &str) -> &'a [Word] {
        let mut rest = words;
        while let Some((word, after)) = rest.split_first() {
            if word.text == "--" {
                self.separated = true;
                return after;
            }
            if !word.shape.starts_with('-') || word.text == "-" {
                break;
            }
            rest = after;
            let is_long = word.shape.starts_with("--");
            let needs_value =
                if is_long { self.long(word, valued) } else { self.short(word, valued) };
            if needs_value && let Some((value, after)) = rest.split_first() {
                if let Some((_, slot)) = self.options.last_mut() {
                    *slot = Some(value.clone());
                }
                rest = after;
            }
        }
        rest
    }

    /// Records a long option. Returns whether the next word is its value.
    fn long(&mut self, word: &Word, valued: &str) -> bool {
        let known = word.known_start();
        let (name, value) = match known.split_once('=') {
            Some((name, _)) => (name, Some(word.tail(name.len() + 1))),
            None => (known, None),
        };
        let needs_value = value.is_none() && is_one_of(name, valued);
        self.options.push((name.to_owned(), value));
        needs_value
    }

    /// Records short options such as `-abc`. Returns whether the next word is the last one's value.
    fn short(&mut self, word: &Word, valued: &str) -> bool {
        for (at, letter) in word.known_start().char_indices().skip(1) {
            let name = format!("-{letter}");
            if is_one_of(&name, valued) {
                let value =
                    Some(word.tail(at + letter.len_utf8())).filter(|it| !it.text.is_empty());
                let needs_value = value.is_none();
                self.options.push((name, value));
                return needs_value;
            }
            self.options.push((name, None));
        }
        false
    }
}

/// A long option may be cut short: `--rec` is `--recursive`.
fn is_one_of(option: &str, names: &str) -> bool {
    let may_be_short = option.starts_with("--") && option.len() > 2;
    let mut names = names.split_ascii_whitespace();
    names.any(|name| name == option || (may_be_short && name.starts_with(option)))
}
