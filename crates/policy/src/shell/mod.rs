//! What a bash command line would do, as far as its text tells.
//!
//! tree-sitter finds the statements (`walk`), `lexer` reads their words as bash would, and
//! `invoke` follows each command through its wrappers to the program that does the work.

mod arguments;
mod folders;
mod git;
mod installs;
mod invoke;
mod lexer;
mod logins;
mod programs;
mod readers;
mod redirect;
mod sed;
mod spelling;
mod testing;
mod variables;
mod walk;
mod word;
mod wrappers;

use std::path::{Path, PathBuf};

use crate::pattern::{ANY_NAME, ANY_TEXT, Subject};
use crate::places::normalize;
use invoke::Shell;
pub use testing::Role;
use word::Word;

const MOST_BYTES: usize = 256 * 1024;
/// Of commands, and of paths.
const MOST_PARTS: usize = 2000;
const MOST_DEPTH: usize = 48;

#[derive(Debug, Default)]
pub struct Script {
    /// Never empty.
    pub commands: Vec<SimpleCommand>,
    pub paths: Vec<PathUse>,
    /// Why the lists above may not be the whole truth.
    pub doubt: Option<Doubt>,
    source: String,
}

#[derive(Debug)]
pub struct SimpleCommand {
    pub subject: Subject,
    pub nature: Nature,
    pub role: Role,
    /// It uses the person's keys or accounts, as `git push` does.
    pub logs_in: bool,
    /// Its first words, where those say what it does: `git commit`, `npm run build`.
    pub family: Option<String>,
    /// Where it may run, and whether it is a `cd` itself.
    folders: Vec<Word>,
    moves: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// It only starts another command, as `timeout` does.
    Transparent,
    ReadOnly,
    /// Read-only, but a variable decides what it reads.
    ReadsAnywhere,
    Ordinary,
    Destructive,
}

impl Nature {
    pub fn acts(self) -> bool {
        self >= Self::Ordinary
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// A command runs in it.
    Enter,
    /// Only names and sizes are seen.
    List,
    Read,
    /// Read, with all that lies below it.
    Search,
    /// Its content is written, as by a redirect.
    Write,
    /// It is made, moved or removed.
    Change,
}

impl Usage {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Change)
    }
}

#[derive(Debug, PartialEq)]
pub struct PathUse {
    /// Absolute, and not normalised: `..` after a link does not undo the link.
    path: Word,
    pub usage: Usage,
}

impl PathUse {
    /// The whole path, or its folders before the first glob or variable.
    pub fn known_part(&self) -> &Path {
        Path::new(&self.path.text[..self.known_length().unwrap_or(self.path.text.len())])
    }

    pub fn unknown_part(&self) -> Option<Word> {
        self.known_length().map(|length| self.path.tail(length))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.usage == other.usage && Path::new(&self.path.text) == Path::new(&other.path.text)
    }

    fn known_length(&self) -> Option<usize> {
        let shape = &self.path.shape;
        let unknown = shape.find([ANY_TEXT, ANY_NAME])?;
        Some(shape[..unknown].rfind('/').map_or(0, |slash| slash + 1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("It could not be parsed as bash.")]
    Syntax,
    #[error("It works out what to run only as it runs.")]
    Computed,
    #[error("It is too long or too deeply nested to follow.")]
    TooLarge,
}

impl Script {
    pub fn installs_packages(&self) -> bool {
        self.commands.iter().any(|command| installs::is_install(command.subject.shown()))
    }

    /// Whether both run the same commands in the same folders, however they get there.
    pub fn does_the_same_as(&self, other: &Self) -> bool {
        let same_text = self.source.trim() == other.source.trim();
        let both_clear = self.doubt.is_none() && other.doubt.is_none();
        (same_text || both_clear) && self.work().eq(other.work())
    }

    fn work(&self) -> impl Iterator<Item = (&[String], Vec<PathBuf>)> {
        self.commands.iter().filter(|command| !command.moves).map(|command| {
            let normal = |folder: &Word| normalize(Path::new(&folder.text));
            (command.subject.spellings.as_slice(), command.folders.iter().map(normal).collect())
        })
    }
}

/// Whether a line only looks at files and asks servers. `curl -o` can still write a file that the
/// line names.
pub fn only_looks(line: &str) -> bool {
    let script = analyze(line, Path::new("/"), None);
    let only_asks = |command: &SimpleCommand| {
        word::listed("curl jq", command.subject.shown().split(' ').next().unwrap_or_default())
    };
    script.doubt.is_none()
        && script.commands.iter().all(|command| !command.nature.acts() || only_asks(command))
        && !script.paths.iter().any(|used| used.usage.changes())
}

pub fn analyze(line: &str, workdir: &Path, home: Option<&Path>) -> Script {
    let mut shell = Shell::new(workdir, home);
    shell.run(line);
    Script { source: line.to_owned(), ..shell.finish(line) }
}
