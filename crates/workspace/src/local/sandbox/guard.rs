//! Protects the paths that no mount can: those that are links, and those that do not exist yet.
//!
//! A mount needs something to cover. Placeholders would show in the user's editor, in `ls` and
//! to scaffolders that want an empty folder, and would stay after a crash. So a command can make
//! such a path, and it is moved out of the project before the command's result is given.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(in crate::local) struct Guard {
    watched: Vec<(PathBuf, State)>,
    root: PathBuf,
    /// What is taken out goes here, since the user may have made it meanwhile.
    shelf: PathBuf,
}

#[derive(PartialEq, Eq)]
enum State {
    Absent,
    Present,
    /// The path, or a folder above it, is a link.
    Linked {
        link: PathBuf,
        target: PathBuf,
    },
}

impl State {
    /// `root` has no link in it, and no command can put one there.
    fn of(path: &Path, root: &Path) -> Self {
        let (mut reached, rest) = match path.strip_prefix(root) {
            Ok(inside) => (root.to_owned(), inside),
            Err(_) => (PathBuf::new(), path),
        };
        for name in rest {
            reached.push(name);
            match reached.read_link() {
                Ok(target) => return Self::Linked { link: reached, target },
                // The path exists, and is no symlink.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                Err(_) => return Self::Absent,
            }
        }
        Self::Present
    }
}

impl Guard {
    pub(super) fn new(protected: &[PathBuf], root: &Path, shelf: PathBuf) -> Self {
        let states = protected.iter().map(|path| (path.clone(), State::of(path, root)));
        let watched = states.filter(|(_, state)| *state != State::Present).collect();
        Self { watched, root: root.to_owned(), shelf }
    }

    /// Puts the paths back as they were, and stops guarding. Gives a line for each that it did.
    pub(in crate::local) fn finish(&mut self) -> String {
        let mut notes = String::new();
        for (path, before) in std::mem::take(&mut self.watched) {
            let now = State::of(&path, &self.root);
            if now == before {
                continue;
            }
            let outcome = match self.restore(&path, &before, &now) {
                Ok(Some(kept)) => {
                    format!("What the command put there is now in {}", kept.display())
                }
                Ok(None) => "It was put back".to_owned(),
                Err(error) => format!("It was changed, and putting it back failed: {error}"),
            };
            notes += &format!("\n[{} is protected. {outcome}.]\n", path.display());
        }
        notes
    }

    fn restore(&self, path: &Path, before: &State, now: &State) -> io::Result<Option<PathBuf>> {
        let intruder = match (before, now) {
            // Never what a link leads to: that may lie outside the sandbox.
            (_, State::Linked { link, .. }) | (State::Linked { link, .. }, _) => link,
            _ => path,
        };
        let kept =
            intruder.symlink_metadata().is_ok().then(|| self.quarantine(intruder)).transpose()?;
        if let State::Linked { link, target } = before {
            std::os::unix::fs::symlink(target, link)?;
        }
        Ok(kept)
    }

    fn quarantine(&self, path: &Path) -> io::Result<PathBuf> {
        std::fs::create_dir_all(&self.shelf)?;
        let folder = tempfile::Builder::new().prefix("").tempdir_in(&self.shelf)?.keep();
        // Unlike a rename, `mv` works from one file system to another.
        let moved = std::process::Command::new("/bin/mv").arg(path).arg(&folder).output()?;
        if !moved.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&moved.stderr).trim().to_owned()));
        }
        Ok(folder)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.finish();
    }
}
