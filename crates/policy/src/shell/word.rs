use crate::pattern::{ANY_NAME, ANY_TEXT};

/// One argument, with its quotes and escapes taken off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// The word with its variables, substitutions and globs as they were written.
    pub text: String,
    /// The word with a marker in place of each of those. It agrees with `text` up to the first
    /// marker.
    pub shape: String,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        let mut word = Self::default();
        word.push_str(text);
        word
    }

    /// Something that is known only when the command runs.
    pub fn computed(written: &str) -> Self {
        Self { text: written.to_owned(), shape: ANY_TEXT.to_string() }
    }

    pub fn push(&mut self, character: char) {
        self.text.push(character);
        self.shape.push(character);
    }

    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
        self.shape.push_str(text);
    }

    pub fn push_unknown(&mut self, written: &str, mark: char) {
        self.text.push_str(written);
        self.shape.push(mark);
    }

    pub fn is_literal(&self) -> bool {
        !self.shape.contains([ANY_TEXT, ANY_NAME])
    }

    /// Whether the word could expand to anything, including an option or several words. A glob
    /// cannot.
    pub fn is_computed(&self) -> bool {
        self.shape.contains(ANY_TEXT)
    }

    /// The text up to the first unknown part.
    pub fn known_start(&self) -> &str {
        self.shape.split([ANY_TEXT, ANY_NAME]).next().unwrap_or_default()
    }

    /// What follows the first `length` bytes of [`Self::known_start`].
    pub fn tail(&self, length: usize) -> Self {
        Self { text: self.text[length..].to_owned(), shape: self.shape[length..].to_owned() }
    }

    /// The program's name without its folder, in lower case since macOS ignores case.
    pub fn program(&self) -> String {
        self.text.rsplit('/').next().unwrap_or_default().to_ascii_lowercase()
    }

    /// The word as a path, resolved against `folder`.
    pub fn within(&self, folder: &Self) -> Self {
        if self.shape.starts_with('/') {
            return self.clone();
        }
        Self {
            text: format!("{}/{}", folder.text, self.text),
            shape: format!("{}/{}", folder.shape, self.shape),
        }
    }

    /// The word with each `placeholder` marked as unknown, since `find` or `xargs` fills it in.
    pub fn with_placeholder(&self, placeholder: &str) -> Self {
        if placeholder.is_empty() {
            return self.clone();
        }
        let shape = self.shape.replace(placeholder, &ANY_TEXT.to_string());
        Self { text: self.text.clone(), shape }
    }

    /// Splits the word at its spaces, as bash splits an unquoted variable.
    pub fn fields(&self) -> Vec<Self> {
        if self.is_literal() {
            self.text.split_whitespace().map(Self::literal).collect()
        } else {
            vec![self.clone()]
        }
    }

    pub fn joined(words: &[Self]) -> Self {
        let join = |part: fn(&Self) -> &str| words.iter().map(part).collect::<Vec<_>>().join(" ");
        Self { text: join(|word| &word.text), shape: join(|word| &word.shape) }
    }
}

/// Follows the unquoted characters of a word, to find `{a,b}`, `{1..9}` and `[a-z]` in it.
#[derive(Default)]
pub struct Group {
    /// Where in the shape the first `{` or `[` stands.
    start: Option<usize>,
    has_brace: bool,
    has_choices: bool,
}

impl Group {
    pub fn push(&mut self, word: &mut Word, character: char) {
        if matches!(character, '{' | '[') {
            self.start.get_or_insert(word.shape.len());
        }
        self.has_brace |= character == '{';
        self.has_choices |= self.has_brace && matches!(character, ',' | '.');
        word.push(character);

        let Some(start) = self.start else { return };
        let mark = match character {
            '}' if self.has_choices => ANY_TEXT,
            ']' if word.shape[start..].contains([ANY_TEXT, '/']) => ANY_TEXT,
            ']' => ANY_NAME,
            _ => return,
        };
        word.shape.truncate(start);
        word.shape.push(mark);
    }
}

/// Whether `name` is among the names of a list that is written with spaces between them.
pub fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
