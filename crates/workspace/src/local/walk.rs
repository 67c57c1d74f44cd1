use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

use super::git;
use super::resolve::Hidden;
use crate::{FileError, display_path};

const SHOWN_PATH_BYTES: usize = 200;

/// The files under `start` that are not ignored. Dotfiles count, and links are not followed.
pub(super) struct Walk {
    pub root: PathBuf,
    pub start: PathBuf,
    pub hidden: Hidden,
    pub stop: CancellationToken,
    /// The first folder that could not be opened, and why.
    pub skipped: OnceLock<String>,
}

impl Walk {
    /// Visits all but folders, in parallel. Each thread gets a visitor of its own.
    pub fn run<Visitor>(&self, visitor: impl Fn() -> Visitor)
    where
        Visitor: FnMut(&DirEntry) -> ControlFlow<()> + Send,
    {
        let in_git = git::top_folder(&self.start).is_some();
        let hidden = self.hidden.clone();
        let wanted = move |entry: &DirEntry| {
            let name = entry.file_name();
            // Without git there is seldom a .gitignore to say so.
            let skipped = name == ".git" || (!in_git && name == "node_modules");
            !skipped && !hidden.paths().iter().any(|path| path.as_os_str() == entry.path())
        };
        let mut builder = WalkBuilder::new(&self.start);
        // Requiring git where there is one keeps out the ignore files above the repository.
        builder.hidden(false).require_git(in_git).current_dir(&self.root).filter_entry(wanted);
        builder.build_parallel().run(|| {
            let mut visit = visitor();
            Box::new(move |entry| {
                let entry = entry.inspect_err(|error| self.note_skipped(error));
                let file =
                    entry.ok().filter(|entry| entry.file_type().is_some_and(|t| !t.is_dir()));
                let done = self.stop.is_cancelled() || file.is_some_and(|f| visit(&f).is_break());
                if done { WalkState::Quit } else { WalkState::Continue }
            })
        });
    }

    fn note_skipped(&self, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.note_skipped(err),
            ignore::Error::WithPath { path, err } => {
                let is_real = |cause: &&std::io::Error| cause.kind() != ErrorKind::NotFound;
                let Some(cause) = err.io_error().filter(is_real) else { return };
                let mut name = display_path(&self.root, path);
                if name.len() > SHOWN_PATH_BYTES {
                    name.replace_range(name.floor_char_boundary(SHOWN_PATH_BYTES).., "…");
                }
                self.skipped.get_or_init(|| format!("{name} ({})", cause));
            }
            _ => {}
        }
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.start).unwrap_or(path)
    }
}

/// A glob over the files of a walk. A leading `!` turns it round.
pub(super) struct PathGlob {
    matcher: GlobSet,
    by_name: bool,
    negated: bool,
}

impl PathGlob {
    pub fn new(pattern: &str) -> Result<Self, FileError> {
        let negated = pattern.starts_with('!');
        let mut pattern = pattern[usize::from(negated)..].to_owned();
        let by_name = !pattern.contains('/');
        if pattern.ends_with('/') {
            pattern.push_str("**");
        }
        if pattern.contains(',') && !pattern.contains(['{', '[']) {
            pattern = format!("{{{}}}", pattern.replace(", ", ","));
        }
        let pattern = pattern.trim_start_matches("./");
        // Routers name folders `[lang]`, so brackets are also taken as they stand.
        let literal =
            pattern.contains('[').then(|| pattern.replace('[', r"\[").replace(']', r"\]"));
        let build = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).build();
        let literal = literal.filter(|_| pattern.contains(']')).and_then(|it| build(&it).ok());
        let invalid = |error: globset::Error| FileError::Pattern(error.to_string());
        let mut globs = GlobSetBuilder::new();
        match (build(pattern), literal) {
            (Ok(glob), Some(literal)) => globs.add(glob).add(literal),
            (Ok(glob), None) | (Err(_), Some(glob)) => globs.add(glob),
            (Err(error), None) => return Err(invalid(error)),
        };
        Ok(Self { matcher: globs.build().map_err(invalid)?, by_name, negated })
    }

    pub fn matches(&self, walk: &Walk, entry: &DirEntry) -> bool {
        if self.by_name {
            return self.matcher.is_match(entry.file_name()) != self.negated;
        }
        // Models write a pattern from the folder searched as often as from the project's root.
        let forms = [Ok(walk.relative(entry.path())), entry.path().strip_prefix(&walk.root)];
        forms.into_iter().flatten().any(|path| self.matcher.is_match(path)) != self.negated
    }
}
