//! What a project uses of the folders beside it: local packages, and its Python.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::git::Repository;
use super::layout::real_path;

/// A folder with one of these is a package, and they can name other packages by their paths.
const MANIFESTS: [&str; 14] = [
    "Cargo.toml",
    "Gemfile",
    "composer.json",
    "deno.json",
    "go.mod",
    "go.work",
    "mix.exs",
    "package.json",
    "pnpm-workspace.yaml",
    "pubspec.yaml",
    "pyproject.toml",
    "requirements.txt",
    "setup.py",
    "tsconfig.json",
];
const MAX_PACKAGES: usize = 100;

static UPWARD_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\.\./)+[\w@./-]*").expect("it is valid"));

/// The packages in the home or a data folder that the project lies in, names or links, and those
/// that they do. Only a package counts, so an edited manifest opens no folder of documents.
pub(super) fn packages(root: &Path, home: &Path, data_folders: &[PathBuf]) -> Vec<PathBuf> {
    let is_hidden = |path: &Path| {
        let is_in_data = data_folders.iter().any(|data| path.starts_with(data));
        (path.starts_with(home) || is_in_data) && !home.starts_with(path)
    };
    let is_dotted = |path: &Path| {
        let first = path.strip_prefix(home).ok().and_then(|rest| rest.iter().next());
        first.is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut found: Vec<PathBuf> = Vec::new();
    let mut unread = vec![root.to_owned()];
    while let Some(package) = unread.pop().filter(|_| found.len() < MAX_PACKAGES) {
        let above = package.ancestors().skip(1).map(Path::to_owned);
        let named = named_by(&package).into_iter().chain(installed_links(&package)).chain(above);
        for other in named.filter(|it| is_hidden(it) && !is_dotted(it) && !it.starts_with(root)) {
            if is_package(&other) && !found.contains(&other) {
                found.push(other.clone());
                unread.push(other);
            }
        }
    }
    // A package of a monorepo needs the files at its top.
    let tops = found.iter().filter_map(|package| Repository::around(package)).map(|git| git.top);
    found.extend(tops.filter(|top| is_hidden(top)).collect::<Vec<_>>());
    found.sort();
    found.dedup();
    found
}

/// The Pythons that the project's virtual environments were made from.
pub(super) fn interpreters(root: &Path) -> Vec<PathBuf> {
    let links = [".venv", "venv"].map(|name| real_path(&root.join(name).join("bin/python")));
    let is_python = |program: &PathBuf| {
        let is_named =
            program.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"py"));
        is_named && program.is_file() && program.parent().is_some_and(|it| it.ends_with("bin"))
    };
    links.into_iter().filter(is_python).collect()
}

/// Where the project's installed packages are, which may be a link to another disk or checkout.
pub(super) fn installs(root: &Path) -> Vec<PathBuf> {
    let folders = ["node_modules", ".venv", "venv"].map(|name| real_path(&root.join(name)));
    let is_install = |it: &PathBuf| it.ends_with("node_modules") || it.join("pyvenv.cfg").is_file();
    folders.into_iter().filter(is_install).collect()
}

fn is_package(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

fn package_around(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| is_package(folder)).map(Path::to_owned)
}

fn named_by(package: &Path) -> Vec<PathBuf> {
    let files = MANIFESTS.iter().map(|name| package.join(name)).filter(|file| file.is_file());
    let mut paths = Vec::new();
    for text in files.filter_map(|file| std::fs::read_to_string(file).ok()) {
        let named = UPWARD_PATH.find_iter(&text).map(|it| real_path(&package.join(it.as_str())));
        // A path may lead into a package, as to its `src`.
        paths.extend(named.filter_map(|it| package_around(&it)));
    }
    paths
}

/// What `npm link` and its like left in `node_modules`.
fn installed_links(package: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let mut all: Vec<_> = entries(package.join("node_modules")).collect();
    let scopes = all.iter().filter(|it| it.file_name().as_encoded_bytes().starts_with(b"@"));
    all.extend(scopes.flat_map(|scope| entries(scope.path())).collect::<Vec<_>>());
    all.extend(entries(package.join("node_modules/.bin")));
    let links = all.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.filter_map(|link| package_around(&real_path(&link.path()))).collect()
}
