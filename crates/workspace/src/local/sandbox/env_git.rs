//! Keeps git in the sandbox from committing a `.env` file or its stand-in, and from tripping over one.
//!
//! A file that is not committed is ignored. For one that is, a filter gives git the committed
//! content, so that it has nothing to commit, stash or reset.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::git::Repository;
use super::layout::{Layout, real_path};
use super::secrets::Share;

/// A file that can be written is no stand-in, but one that the command made or checked out.
/// Without `required`, git takes the stand-in itself where nothing is committed.
const FILTER: [(&str, &str); 3] = [
    ("filter.porthole-hidden.clean", "if [ -w %f ]; then cat; else git cat-file blob :%f; fi"),
    ("filter.porthole-hidden.smudge", "cat"),
    ("filter.porthole-hidden.required", "true"),
];
const ATTRIBUTES: &str = "filter=porthole-hidden -text -ident";

/// The supervisor runs this before a command that mentions git.
const BEFORE_GIT: &str = "PORTHOLE_BEFORE_GIT";

#[derive(Default)]
pub(super) struct GitView {
    /// What is mounted over git's `info/exclude` and `info/attributes`.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    before_git: String,
}

impl GitView {
    pub fn of(layout: &Layout) -> io::Result<Self> {
        let mut view = Self::default();
        let is_left_to_git = |share: &Share| matches!(share, Share::Named | Share::Control);
        for (file, share) in &layout.env_files {
            let path = file.path.as_path();
            let Some(repository) = Repository::around(path) else { continue };
            if is_left_to_git(share) {
                continue;
            }
            let inside = path.strip_prefix(&repository.top).unwrap_or(path);
            // Matched by its name alone, a file is still covered after its folder was moved.
            let mut namesakes =
                layout.env_files.iter().filter(|(it, _)| it.path.file_name() == path.file_name());
            let pattern = match path.file_name() {
                Some(name) if !namesakes.any(|(_, it)| is_left_to_git(it)) => {
                    pattern(name.as_ref())
                }
                _ => format!("/{}", pattern(inside)),
            };
            let info = repository.common.join("info");
            view.add(info.join("exclude"), &format!("{pattern}\n!{pattern}/"))?;
            // With the real file in place, git would note it as unchanged for the user too.
            if *share != Share::Everything {
                view.add(info.join("attributes"), &format!("{pattern} {ATTRIBUTES}"))?;
                if path.parent().is_some_and(|folder| layout.is_writable(folder)) {
                    view.refresh_index(&repository.top, inside);
                }
            }
        }
        Ok(view)
    }

    pub fn settings(&self) -> &'static [(&'static str, &'static str)] {
        if self.files.is_empty() { &[] } else { &FILTER }
    }

    pub fn variable(&self) -> Option<(String, String)> {
        (!self.files.is_empty()).then(|| (BEFORE_GIT.to_owned(), self.before_git.clone()))
    }

    fn add(&mut self, file: PathBuf, lines: &str) -> io::Result<()> {
        if !self.files.contains_key(&file) {
            self.files.insert(file.clone(), read_or_create(&file)?);
        }
        self.files.entry(file).or_default().extend(format!("\n{lines}\n").bytes());
        Ok(())
    }

    /// Git asks no filter about a file whose size is not the one in the index, as when the user
    /// has edited it, and cannot ask about one that it is moving. So the index gets the stand-in's
    /// size and times, and keeps the committed content.
    fn refresh_index(&mut self, top: &Path, file: &Path) {
        let git = format!("git -C {}", shell_words::quote(&top.to_string_lossy()));
        let file = file.to_string_lossy();
        let file = shell_words::quote(&file);
        self.before_git += &format!(
            "if [ -n \"$({git} ls-files -- {file})\" ]; then {git} update-index -- {file}; fi\n"
        );
    }
}

/// The two files quote differently, so a byte that might need it is matched by `?`.
fn pattern(path: &Path) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
    let bytes = path.as_os_str().as_bytes().iter();
    bytes.map(|byte| if is_plain(byte) { char::from(*byte) } else { '?' }).collect()
}

/// A mount needs a file to cover. An empty one means the same to git as none.
fn read_or_create(file: &Path) -> io::Result<Vec<u8>> {
    // A command can write here, so a link could lead Porthole to a file that is hidden from it.
    if real_path(file) != file || file.exists() && !file.is_file() {
        return Err(io::Error::other(format!("{} is not a plain file", file.display())));
    }
    if !file.exists() {
        std::fs::create_dir_all(file.parent().unwrap_or(file))?;
        std::fs::File::create_new(file)?;
    }
    std::fs::read(file)
}
