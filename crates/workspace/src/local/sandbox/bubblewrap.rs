//! The sandbox on Linux: a layout as bubblewrap's mounts and namespaces.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::layout::{Exposure, Layout, real_path};
use super::stand_ins::{self, StandIns};
use super::{sockets, user_namespaces};
use crate::local::checkpoints::Store;
use crate::local::environment::Environment;

/// The supervisor is process 1, so the kernel ends all others when it ends.
const ISOLATION: [&str; 7] = [
    "--unshare-pid",
    "--unshare-ipc",
    "--as-pid-1",
    "--new-session",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
];

const BASE: [&str; 7] = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

/// What root needs in order to work on files that others own. None of them undoes a mount.
const ROOT_KEEPS: [&str; 3] = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER"];

/// Starts bubblewrap under Porthole's AppArmor profile. `packaging/apparmor.sh` installs both.
const APPARMOR_LAUNCHER: &str = "/usr/libexec/porthole/bwrap";

const MAX_NEIGHBOURS: usize = 300;

/// Tries it too, since many systems and containers forbid what it needs.
pub(super) fn find(environment: &Environment) -> Result<PathBuf, String> {
    let program = environment.find_program("bwrap").ok_or(
        "bubblewrap is not installed. Install the package \"bubblewrap\", then start Porthole again",
    )?;
    first_that_starts(program, Path::new(APPARMOR_LAUNCHER)).map_err(|complaint| {
        let advice = user_namespaces::advice(Path::new("/proc/sys"));
        format!("bubblewrap cannot start ({complaint}). {advice}")
    })
}

/// The error is what the system's own bubblewrap said.
pub(super) fn first_that_starts(program: PathBuf, launcher: &Path) -> Result<PathBuf, String> {
    match try_start(&program) {
        Ok(()) => Ok(program),
        Err(_) if try_start(launcher).is_ok() => Ok(launcher.to_owned()),
        Err(complaint) => Err(complaint),
    }
}

fn try_start(program: &Path) -> Result<(), String> {
    let mut trial = Command::new(program);
    trial.env_clear().args(ISOLATION).args(BASE).args(["--unshare-net", "/bin/sh", "-c", ":"]);
    match trial.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

enum Mount {
    ReadOnly,
    Writable,
    EmptyFolder,
    /// Read-only, so that no command believes that it has saved a key there.
    SealedFolder,
    EmptyFile,
    File(PathBuf),
    Link(PathBuf),
}

pub(super) fn arguments(
    layout: &Layout,
    store: &Store,
    environment: &Environment,
) -> Vec<OsString> {
    let mut words: Vec<&str> = [ISOLATION, BASE].concat();
    if rustix::process::geteuid().is_root() {
        words.extend(ROOT_KEEPS.into_iter().flat_map(|capability| ["--cap-add", capability]));
    }
    words.extend(sockets::VARIABLES.into_iter().flat_map(|name| ["--unsetenv", name]));
    let mut arguments: Vec<OsString> = words.into_iter().map(OsString::from).collect();

    let mut mounts = mounts(layout);
    match stand_ins::make(layout, store, environment) {
        Ok(StandIns { files, variables }) => {
            mounts.extend(files.into_iter().map(|(path, file)| (path, Mount::File(file))));
            for (name, value) in variables {
                arguments.extend(["--setenv".into(), name.into(), value.into()]);
            }
        }
        Err(error) => tracing::warn!(%error, ".env files are unreadable, with no stand-in"),
    }

    // Programs fail on settings that they cannot read, and go on with empty ones.
    let empty = mounts
        .values()
        .any(|it| matches!(it, Mount::EmptyFile))
        .then(|| store.keep_as_file(&[], &[]));
    let empty = empty.and_then(Result::ok).unwrap_or_else(|| "/dev/null".into());
    let sealed = mounts.iter().filter(|(_, mount)| matches!(mount, Mount::SealedFolder));
    let seals: Vec<OsString> =
        sealed.flat_map(|(path, _)| ["--remount-ro".into(), path.into()]).collect();

    // The map's order puts a folder before what is in it.
    for (path, mount) in mounts {
        arguments.extend(match mount {
            Mount::ReadOnly => vec!["--ro-bind-try".into(), path.clone().into()],
            Mount::Writable => vec!["--bind-try".into(), path.clone().into()],
            Mount::EmptyFolder | Mount::SealedFolder => vec!["--tmpfs".into()],
            Mount::EmptyFile => vec!["--ro-bind".into(), empty.clone().into()],
            Mount::File(file) => vec!["--ro-bind".into(), file.into()],
            Mount::Link(target) => vec!["--symlink".into(), target.into()],
        });
        arguments.push(path.into());
    }
    // A home in a hidden folder, as in `/home`, still has to exist.
    if let Some(home) = environment.path("HOME").filter(|home| home.is_dir()) {
        let home = real_path(&home);
        if layout.exposure(&home) == Exposure::Private {
            arguments.extend(["--dir".into(), home.into()]);
        }
    }
    arguments.extend(seals);
    arguments
}

fn mounts(layout: &Layout) -> BTreeMap<PathBuf, Mount> {
    let mut mounts = BTreeMap::new();
    for (path, exposure) in &layout.paths {
        let around = path.parent().map(|parent| layout.exposure(parent));
        let mount = match exposure {
            Exposure::Granted => continue,
            _ if !path.exists() => continue,
            Exposure::Hidden if around == Some(Exposure::Hidden) => continue,
            Exposure::Private if around == Some(Exposure::Private) => continue,
            Exposure::Hidden if around == Some(Exposure::Private) => continue,
            Exposure::Private => private(path),
            Exposure::Hidden if path.is_dir() => Mount::EmptyFolder,
            Exposure::Hidden | Exposure::Secret => Mount::File("/dev/null".into()),
            // As a link, it leads to what is mounted in its target too.
            Exposure::ReadOnly if around == Some(Exposure::Private) && path.is_symlink() => {
                Mount::Link(real_path(path))
            }
            Exposure::ReadOnly if around != Some(Exposure::Hidden) && path.is_symlink() => continue,
            Exposure::ReadOnly => Mount::ReadOnly,
            Exposure::Writable => Mount::Writable,
        };
        mounts.insert(path.clone(), mount);
    }
    for (path, _) in layout.paths.iter().filter(|(_, exposure)| **exposure == Exposure::Granted) {
        open(path, layout, &mut mounts);
    }
    // A folder can be renamed with the mounts in it, and made anew. A mount point cannot.
    for path in layout.protected.iter().filter(|path| layout.paths.contains_key(*path)) {
        let above = path.ancestors().skip(1).take_while(|above| !layout.paths.contains_key(*above));
        for folder in above.filter(|_| path.exists()) {
            mounts.entry(folder.to_owned()).or_insert(Mount::Writable);
        }
    }
    mounts
}

/// Creating, replacing or deleting a path takes the right to write the folder that it is in. So
/// that folder is opened, and what else is in it stays read-only.
fn open(path: &Path, layout: &Layout, mounts: &mut BTreeMap<PathBuf, Mount>) {
    let Some(folder) = path.ancestors().skip(1).find(|folder| folder.exists()) else { return };
    // Mounting these again would bring back the host's devices and processes.
    if layout.is_writable(folder) || ["/dev", "/proc", "/sys"].iter().any(|p| path.starts_with(p)) {
        return;
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let neighbours: Vec<_> = entries.map(|entry| entry.path()).take(MAX_NEIGHBOURS + 1).collect();
    if folder.parent().is_none() || neighbours.len() > MAX_NEIGHBOURS {
        mounts.insert(path.to_owned(), Mount::Writable);
        return;
    }
    mounts.insert(folder.to_owned(), Mount::Writable);
    for neighbour in neighbours {
        let mount = match layout.exposure(&neighbour) {
            // The real link is there now.
            _ if neighbour.is_symlink() => {
                mounts.remove(&neighbour);
                continue;
            }
            Exposure::Granted => continue,
            Exposure::Private | Exposure::Hidden => private(&neighbour),
            _ => Mount::ReadOnly,
        };
        mounts.entry(neighbour).or_insert(mount);
    }
}

fn private(path: &Path) -> Mount {
    if path.is_dir() { Mount::SealedFolder } else { Mount::EmptyFile }
}
