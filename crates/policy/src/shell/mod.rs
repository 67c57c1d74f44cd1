//! What a bash command line would do, as far as its text tells.
//!
//! tree-sitter finds the statements (`walk`), `lexer` reads their words as bash would, and
//! `invoke` follows each command through its wrappers to the program that does the work.

mod arguments;
mod credentials;
mod folders;
mod git;
mod installs;
mod invoke;
mod lexer;
mod programs;
mod readers;
mod redirect;
mod sed;
mod subject;
mod testing;
mod variables;
mod walk;
mod word;
mod wrappers;

use std::path::{Path, PathBuf};

use invoke::Shell;
pub use testing::Role;
use word::Word;

use crate::path_class::normalize;
use crate::pattern::{ANY_NAME, ANY_TEXT, Subject};

const MAX_BYTES: usize = 256 * 1024;
/// The most commands, and the most paths, in one line.
const MAX_PARTS: usize = 2000;
const MAX_DEPTH: usize = 48;

#[derive(Debug, Default)]
pub struct Script {
    /// There is always at least one command.
    pub commands: Vec<SimpleCommand>,
    pub paths: Vec<PathUse>,
    /// Why the lists above may be incomplete.
    pub uncertainty: Option<Uncertainty>,
    source: String,
}

#[derive(Debug)]
pub struct SimpleCommand {
    pub subject: Subject,
    pub class: CommandClass,
    pub role: Role,
    /// The command uses the user's keys or accounts, as `git push` does.
    pub uses_credentials: bool,
    /// The command's first words, if they say what it does: `git commit`, `npm run build`.
    pub command_prefix: Option<String>,
    /// The directories that the command may run in.
    folders: Vec<Word>,
    moves: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandClass {
    /// The command only starts another, as `timeout` does.
    Transparent,
    ReadOnly,
    /// The command is read-only, but a variable decides what it reads.
    ReadsAnywhere,
    Ordinary,
    Destructive,
}

impl CommandClass {
    pub fn has_effects(self) -> bool {
        self >= Self::Ordinary
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// A command runs in the folder.
    Enter,
    /// Only names and sizes are seen.
    List,
    Read,
    /// The path is read recursively.
    Search,
    /// The file's content is written, as by a redirect.
    Write,
    /// The path is created, moved or removed.
    Change,
}

impl Usage {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Change)
    }
}

#[derive(Debug, PartialEq)]
pub struct PathUse {
    /// The path is absolute but not normalised: `..` after a symlink does not undo the symlink.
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
pub enum Uncertainty {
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
        let both_clear = self.uncertainty.is_none() && other.uncertainty.is_none();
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
pub fn is_read_only_line(line: &str) -> bool {
    let script = analyze(line, Path::new("/"), None);
    let only_asks = |command: &SimpleCommand| {
        word::listed("curl jq", command.subject.shown().split(' ').next().unwrap_or_default())
    };
    script.uncertainty.is_none()
        && script.commands.iter().all(|command| !command.class.has_effects() || only_asks(command))
        && !script.paths.iter().any(|used| used.usage.changes())
}

pub fn analyze(line: &str, workdir: &Path, home: Option<&Path>) -> Script {
    let mut shell = Shell::new(workdir, home);
    shell.run(line);
    Script { source: line.to_owned(), ..shell.finish(line) }
}
