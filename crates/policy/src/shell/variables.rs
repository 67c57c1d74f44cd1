//! What a command line has put into variables so far.

use std::collections::HashMap;
use std::path::Path;

use super::word::{Word, listed};

/// Keeps `a=$a$a; a=$a$a; …` from doubling without end.
const MAX_VALUE: usize = 256;

const LOADING_NAMES: &str = "ENV HOME IFS SHELL SHELLOPTS BASHOPTS PS4 ZDOTDIR VISUAL BROWSER CC \
    CXX CPP LD AR MAKE MAKEFILES RUSTC RUSTDOC PERL5DB LESSOPEN LESSCLOSE GOENV GOPROXY GOTOOLCHAIN \
    GLOBIGNORE VIRTUAL_ENV";
const LOADING_STARTS: &str = "LD_ DYLD_ BASH_ GIT_ NPM_CONFIG_ YARN_ CARGO_ RUSTUP_ RUSTC_ PYTHON \
    PYTEST_ PIP_ UV_ BUNDLE_ GEM_ DOTNET_ XDG_ OPENSSL_";
const LOADING_ENDS: &str = "PATH LIB _OPTIONS OPTS OPT FLAGS _COMMAND _CMD _PROGRAM _SHELL PAGER \
    EDITOR _HOME ASKPASS RC CONFIG _CONFIG_FILE _CONFIG_DIR _PRELOAD _PLUGINS _RSH";
/// Common variables that the lists above would catch, though they only change how output looks.
const HARMLESS: &str = "CARGO_TERM_COLOR CARGO_INCREMENTAL PYTHONUNBUFFERED PYTHONUTF8 \
    PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING GIT_TERMINAL_PROMPT GIT_AUTHOR_NAME \
    GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE";

#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

impl Assignment {
    /// Parses a word such as `NAME=value`.
    pub fn parse(word: &Word) -> Option<Self> {
        let (name, _) = word.known_start().split_once('=')?;
        Some(Self { name: name.trim_end_matches('+').to_owned(), value: word.tail(name.len() + 1) })
    }

    /// Whether the assignment can make a harmless program run other code.
    pub fn loads_code(&self) -> bool {
        let name = self.name.to_ascii_uppercase();
        let is_self_contained =
            name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let no_pager = name.ends_with("PAGER") && matches!(self.value.text.as_str(), "" | "cat");
        if no_pager || listed(HARMLESS, &name) {
            return false;
        }
        // Lowercase names are a script's own, as in `for path in …`. npm alone reads such ones.
        if is_self_contained && name != self.name && !name.starts_with("NPM_CONFIG_") {
            return false;
        }
        !is_self_contained
            || listed(LOADING_NAMES, &name)
            || LOADING_STARTS.split_ascii_whitespace().any(|start| name.starts_with(start))
            || LOADING_ENDS.split_ascii_whitespace().any(|end| name.ends_with(end))
    }

    pub fn written(&self) -> String {
        format!("{}={}", self.name, self.value.text)
    }
}

#[derive(Debug, Default)]
pub struct Variables {
    /// Likely values. An assignment may not have run, so these only ever add to what is judged.
    guesses: HashMap<String, String>,
    home: Option<String>,
    /// The first assignment that can load code into every later command.
    loader: Option<String>,
}

impl Variables {
    pub fn new(home: Option<&Path>) -> Self {
        let home = home.map(|home| home.display().to_string());
        let mut guesses = HashMap::from([("PWD".to_owned(), ".".to_owned())]);
        guesses.extend(home.clone().map(|home| ("HOME".to_owned(), home)));
        Self { guesses, home, loader: None }
    }

    pub fn set(&mut self, assignment: &Assignment) {
        self.guess_from(assignment);
        if self.loader.is_none() && assignment.loads_code() {
            self.loader = Some(assignment.written().chars().take(MAX_VALUE).collect());
        }
    }

    pub fn guess_from(&mut self, Assignment { name, value }: &Assignment) {
        if !value.is_computed() && value.text.len() <= MAX_VALUE {
            self.guesses.insert(name.clone(), value.text.clone());
        }
    }

    pub fn guess(&self, name: &str) -> Option<&str> {
        self.guesses.get(name).map(String::as_str)
    }

    pub fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    pub fn loader(&self) -> Option<&str> {
        self.loader.as_deref()
    }
}
