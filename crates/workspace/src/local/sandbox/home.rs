//! What a command sees of the home folder and the other data folders: only what builds need.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use porthole_protocol::Credentials;

use super::data_folders::DataFolders;
use super::layout::{Exposure, real_path};
use super::linked;
use crate::SandboxLimits;
use crate::local::LocalOptions;
use crate::local::environment::Environment;

/// Toolchains, and the settings of build tools. A last `*` is any rest of a name in the home.
const NEEDED: &str = ".gitattributes* .gitconfig* .githooks .git-hooks .gitignore* .gitmessage* \
    .git-template* .agents .android .asdf* .bazel* .bun .bundle .cabal .cache .cargo \
    .ccache .cmake .composer .conan* .conda* .cpan* .dart* .deno .dotnet .editorconfig .elan .fnm \
    .gem .ghcup .goenv .gradle .gvm .hex .ivy2 .jdks .jenv .julia .konan .linuxbrew .m2 .mamba* \
    .micromamba .mix .netrc .nimble .nix-* .node-* .node_modules .nodenv .npm* .nuget .nvm* .opam \
    .phpenv .pip .pixi .platformio .pnpm* .proto .pub-cache .pyenv .python-version .rbenv .rspec \
    .ruby-version .rustup .rvm .rye .sbt .sdkman .stack .swiftpm .terminfo .tool-versions .venv* \
    .virtualenvs .volta .yarn* \
    Android anaconda* Applications bin esp flutter fvm go lib mambaforge micromamba \
    miniconda* miniforge* node_modules perl5 R sdk vcpkg venv* \
    Library/Android Library/Caches Library/Developer Library/Fonts Library/Java Library/pnpm \
    Library/Preferences/pnpm Library/Python \
    .claude/skills .opencode/skill .opencode/skills .tfcode/skill .tfcode/skills \
    .config/composer .config/fontconfig .config/git .config/go .config/mise .config/nix \
    .config/NuGet .config/nvm .config/opencode/skill .config/opencode/skills .config/pip \
    .config/pnpm .config/porthole/skill .config/porthole/skills .config/pypoetry .config/ruff \
    .config/tfcode/skill .config/tfcode/skills .config/uv .config/yarn \
    .local/bin .local/include .local/lib .local/lib64 .local/pipx .local/state/fnm_multishells \
    .local/state/mise .local/state/nix .local/share/fnm .local/share/fonts .local/share/gem \
    .local/share/hatch .local/share/mamba .local/share/mise .local/share/nvm .local/share/pdm \
    .local/share/pipx .local/share/pnpm .local/share/pypoetry \
    .local/share/uv .local/share/virtualenvs";
/// The same, in macOS's `~/Library/Application Support`.
const NEEDED_ON_MACOS: &str = "fnm go hatch Herd NuGet pdm pip pipx uv virtualenv";

/// Build tools look for these in each folder above a project.
const NEEDED_ABOVE: &str = ".editorconfig .mise.toml .node-version .nvmrc .python-version \
    .ruby-version .tool-versions .venv go.work go.work.sum mise.toml node_modules rust-toolchain.toml";
/// The parts of Porthole's data folder that results point a model to.
const SHOWN_DATA: &str = "downloads outputs synced";

/// These paths are hidden wherever their symlinks lead, and whatever else lies in them or around them.
const CREDENTIALS: &str = ".aws .azure .claude .codex .docker .fly .gnupg .kube .opencode .pulumi \
    .ssh .git-credentials .android/adbkey .cache/chromium .cache/google-chrome .cache/mozilla \
    .cache/huggingface/stored_tokens .cache/huggingface/token .config/git/credentials \
    .gem/credentials .local/share/gem/credentials snap Library/Cookies Library/Keychains \
    Library/Safari Library/Caches/com.apple.Safari";
const BROWSERS_ON_MACOS: &str = "Arc BraveSoftware Chromium Firefox Google";
const CREDENTIAL_VARIABLES: &str = "AWS_SHARED_CREDENTIALS_FILE CLOUDSDK_CONFIG DOCKER_CONFIG \
    GH_CONFIG_DIR GNUPGHOME GOOGLE_APPLICATION_CREDENTIALS HISTFILE KUBECONFIG";

/// Settings that builds need, and that may hold a registry's login.
const REGISTRY_SETTINGS: &str = ".bundle/config .bunfig.toml .cargo/config.toml .cargo/credentials \
    .cargo/credentials.toml .composer/auth.json .condarc .config/composer/auth.json \
    .config/git/config .config/go/env .config/pip/pip.conf .config/pnpm/rc .config/pypoetry/auth.toml \
    .config/uv/uv.toml .gemrc .gitconfig .gradle/gradle.properties .m2/settings.xml .netrc .npmrc \
    .ivy2/.credentials .sbt/.credentials .pub-cache/credentials.json \
    Library/Preferences/pnpm/rc \
    .local/share/uv/credentials/credentials.toml .pip/pip.conf .yarnrc .yarnrc.yml";

/// Variables with these endings say where a toolchain or its certificates are.
const LOCATING: &str = "_HOME _ROOT _DIR _PREFIX _ENV PATH _CERTS _BUNDLE _CERT_FILE _CONFIG_FILE \
    _USERCONFIG _CONFIG_GLOBAL GOROOT GOBIN";
/// These folders hold many programs' files, so one program does not open all of it.
const SHARED: &str = ".config .local .local/share .local/state snap";
const PREFIX_PARTS: &str = "include lib lib64 libexec share";

pub(super) type View = BTreeMap<PathBuf, Exposure>;

#[derive(Default)]
pub(super) struct Home {
    /// The home folder, with symlinks resolved.
    folder: Option<PathBuf>,
    root: PathBuf,
    /// The folders outside the home that are hidden like it.
    data_folders: Vec<PathBuf>,
    credentials: Vec<PathBuf>,
    needed: Vec<PathBuf>,
    /// The packages outside the project that it depends on.
    pub linked: Vec<PathBuf>,
}

impl Home {
    pub fn find(options: &LocalOptions, environment: &Environment) -> Self {
        let root = &options.root;
        let folder = environment.path("HOME").map(|home| real_path(&home));
        let Some(folder) = folder.filter(|home| home.parent().is_some()) else {
            return Self::default();
        };
        let support = folder.join("Library/Application Support");
        let mut credentials: Vec<PathBuf> = each(CREDENTIALS).map(|it| folder.join(it)).collect();
        for place in [&support, &folder.join("Library/Caches")] {
            credentials.extend(each(BROWSERS_ON_MACOS).map(|name| place.join(name)));
        }
        credentials.extend(each(CREDENTIAL_VARIABLES).filter_map(|name| environment.path(name)));

        let DataFolders { folders: mut data_folders, system } = DataFolders::below(Path::new("/"));
        data_folders.retain(|it| !it.starts_with(&folder) && !it.starts_with(root));
        let linked = linked::packages(root, &folder, &data_folders);
        let home =
            Self { root: root.to_owned(), data_folders, credentials, linked, ..Self::default() };
        let located = [located_by(environment, &folder), linked::interpreters(root)].concat();
        let mut needed: Vec<_> = located.iter().filter_map(|it| home.around(it, &folder)).collect();
        let elsewhere = located.iter().filter(|it| !it.starts_with(&folder));
        needed.extend(elsewhere.flat_map(|it| home.toolchain_in_data_folder(it)));
        needed.extend(system);
        needed.extend(linked::installs(root));
        let nested = each(NEEDED).chain(each(REGISTRY_SETTINGS)).filter(|name| name.contains('/'));
        needed.extend(nested.map(|name| folder.join(name)));
        needed.extend(each(NEEDED_ON_MACOS).map(|name| support.join(name)));
        needed.push(support.join("pypoetry/venv"));
        for above in root.ancestors().skip(1) {
            needed.extend(each(NEEDED_ABOVE).map(|name| above.join(name)));
        }
        needed.extend(each(SHOWN_DATA).map(|name| options.checkpoint_folder.with_file_name(name)));
        needed.extend(home.linked.iter().cloned());
        needed.sort();
        needed.dedup();
        Self { folder: Some(folder), needed, ..home }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn may_hide(&self, path: &Path) -> bool {
        self.folder.iter().chain(&self.data_folders).any(|folder| path.starts_with(folder))
    }

    pub fn registry_settings(&self) -> Vec<PathBuf> {
        let named =
            self.folder.iter().flat_map(|it| each(REGISTRY_SETTINGS).map(|name| it.join(name)));
        named.filter(|file| file.is_file()).map(|file| real_path(&file)).collect()
    }

    /// What is hidden, and what in that stays visible. The folder is read anew for each command,
    /// since the user may install something while Porthole runs.
    pub fn view(&self, limits: &SandboxLimits, also_needed: &[PathBuf]) -> View {
        let Some(folder) = self.folder().filter(|_| limits.credentials != Credentials::All) else {
            return View::new();
        };
        let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
        let entries = entries.iter().map(|entry| entry.path());
        let (named, others): (Vec<_>, Vec<_>) = entries.partition(|it| self.is_needed(it));
        let mut view = self.hidden(folder, &others, limits);

        let needed = named.iter().chain(&self.needed).chain(also_needed).chain(&limits.readable);
        let needed: Vec<_> = needed.filter(|it| !folder.starts_with(it) && it.exists()).collect();
        let opened = || needed.iter().copied().chain(&limits.readable);
        for data in self.data_folders.iter().filter(|it| !opened().any(|top| it.starts_with(top))) {
            view.insert(data.clone(), Exposure::Private);
        }
        // What lies in the project is then not shown again, which would make it read-only.
        show_one(&mut view, self.root.clone());
        for path in needed {
            show(&mut view, path, folder);
        }
        for around_home in limits.readable.iter().filter(|it| folder.starts_with(it)) {
            show_one(&mut view, around_home.clone());
        }
        // A link shows nothing by itself, and a project or a toolchain may be named through it.
        for link in others.iter().filter(|it| !is_dot_entry(it) && it.is_symlink()) {
            show_one(&mut view, link.clone());
        }
        view
    }

    fn hidden(&self, folder: &Path, unneeded: &[PathBuf], limits: &SandboxLimits) -> View {
        let holds_project = folder.starts_with(&self.root);
        let is_open = holds_project || limits.readable.iter().any(|it| folder.starts_with(it));
        let mut paths = Vec::new();
        // Opening the home opens the user's documents, and still not their dot files.
        if is_open {
            let dotted = unneeded.iter().filter(|it| is_dot_entry(it)).map(|it| real_path(it));
            paths.extend(dotted.filter(|it| it.starts_with(folder) && !it.starts_with(&self.root)));
        }
        let known = self.credentials.iter().filter(|it| it.exists()).map(|it| real_path(it));
        paths.extend(known.filter(|it| holds_project || !it.starts_with(&self.root)));

        let is_opened = |path: &Path| {
            limits.readable.iter().any(|it| path.starts_with(it) && !folder.starts_with(it))
        };
        paths.retain(|it| (it.is_dir() || it.is_file()) && !folder.starts_with(it));
        paths.retain(|it| !is_opened(it));
        paths.extend((!is_open).then(|| folder.to_owned()));
        paths.into_iter().map(|path| (path, Exposure::Private)).collect()
    }

    fn is_needed(&self, entry: &Path) -> bool {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let matches = |pattern: &str| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        };
        each(NEEDED).chain(each(REGISTRY_SETTINGS)).any(matches)
            || self.needed.iter().any(|it| it == entry)
    }

    /// The toolchain that a program or a folder belongs to. Beside credentials it is that path alone.
    fn around(&self, path: &Path, home: &Path) -> Option<PathBuf> {
        let is_shared = |it: &Path| it == home || each(SHARED).any(|name| it == home.join(name));
        let is_credential = |it: &Path| self.credentials.iter().any(|known| known == it);
        if !path.starts_with(home) || is_shared(path) || is_credential(path) {
            return None;
        }
        let top = path.ancestors().take_while(|it| !is_shared(it)).last()?;
        let toolchain = if is_credential(top) {
            path
        } else if top.strip_prefix(home).ok()?.iter().next().is_some_and(is_dot_entry) {
            top
        } else {
            install_prefix(path, home)
        };
        Some(toolchain.to_owned())
    }

    /// The same for a path in a data folder.
    fn toolchain_in_data_folder(&self, path: &Path) -> Vec<PathBuf> {
        let Some(data) = self.data_folders.iter().rfind(|data| path.starts_with(data)) else {
            return Vec::new();
        };
        let prefix = install_prefix(path, data);
        let mut parts = vec![prefix.to_owned()];
        // For `/data/bin`, the rest of `/data` stays hidden.
        if prefix.parent() == Some(data) && prefix.ends_with("bin") {
            parts.extend(each(PREFIX_PARTS).map(|name| data.join(name)));
        }
        parts
    }
}

/// `~/src/tool` for `~/src/tool/bin/run`, and not the other projects in `~/src`.
fn install_prefix<'a>(path: &'a Path, home: &Path) -> &'a Path {
    let is_inner =
        |it: &Path| !it.is_dir() || each(".bin bin sbin shims").any(|name| it.ends_with(name));
    let mut prefix = path;
    while let Some(parent) = prefix.parent().filter(|parent| *parent != home && is_inner(prefix)) {
        prefix = parent;
    }
    prefix
}

fn is_dot_entry(path: impl AsRef<Path>) -> bool {
    path.as_ref().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Shows what the path leads to, and each link on the way there.
fn show(view: &mut View, path: &Path, home: &Path) {
    let steps = path.ancestors().take_while(|it| !home.starts_with(it));
    for link in steps.filter(|it| it.is_symlink()) {
        let place = link.parent().zip(link.file_name());
        if let Some((parent, name)) = place {
            show_one(view, real_path(parent).join(name));
        }
    }
    let real = real_path(path);
    if !home.starts_with(&real) {
        show_one(view, real);
    }
}

fn show_one(view: &mut View, path: PathBuf) {
    if is_private(view, &path) {
        view.entry(path).or_insert(Exposure::ReadOnly);
    }
}

fn is_private(view: &View, path: &Path) -> bool {
    path.ancestors().find_map(|above| view.get(above)) == Some(&Exposure::Private)
}

/// The folders on the `PATH`, where their links lead, and what other variables point at.
fn located_by(environment: &Environment, home: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (name, value) in &environment.0 {
        let name = name.to_string_lossy().to_ascii_uppercase();
        let is_locating = each(LOCATING).any(|ending| name.ends_with(ending));
        // A `_CONFIG_DIR` is where a tool keeps its login.
        let is_shared = name.starts_with("XDG_") && name != "XDG_CACHE_HOME";
        if is_locating && !name.ends_with("_CONFIG_DIR") && !is_shared {
            paths.extend(std::env::split_paths(value).filter(|path| path.is_absolute()));
        }
    }
    for folder in environment.program_folders().filter(|it| may_link_home(it, home)) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        paths.extend(links.map(|entry| entry.path()));
    }
    let real: Vec<PathBuf> = paths.iter().map(|path| real_path(path)).collect();
    [paths, real].concat()
}

/// The system's own folders hold thousands of links, and none into a home.
fn may_link_home(folder: &Path, home: &Path) -> bool {
    real_path(folder).starts_with(home) || folder.starts_with("/usr/local")
}

fn each(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}
