//! What a command sees of the home folder: your files, and of its dot files only what builds need.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use porthole_protocol::Credentials;

use super::layout::{Exposure, real_path};
use crate::SandboxLimits;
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
    .claude/skills .opencode/skill .opencode/skills .tfcode/skill .tfcode/skills \
    .config/composer .config/fontconfig .config/git .config/go .config/mise .config/nix \
    .config/NuGet .config/nvm .config/opencode/skill .config/opencode/skills .config/pip \
    .config/pnpm .config/porthole/skill .config/porthole/skills .config/pypoetry .config/ruff \
    .config/tfcode/skill .config/tfcode/skills .config/uv .config/yarn \
    .local/bin .local/include .local/lib .local/lib64 .local/pipx .local/state/fnm_multishells \
    .local/state/mise .local/state/nix .local/share/fnm .local/share/fonts .local/share/gem \
    .local/share/hatch .local/share/mamba .local/share/mise .local/share/nvm .local/share/pdm \
    .local/share/pipx .local/share/pnpm .local/share/porthole .local/share/pypoetry \
    .local/share/uv .local/share/virtualenvs";

/// Hidden wherever their links lead, and whatever else lies in them or around them.
const CREDENTIALS: &str = ".aws .azure .claude .codex .docker .fly .gnupg .kube .opencode .pulumi \
    .ssh .git-credentials .android/adbkey .cache/chromium .cache/google-chrome .cache/mozilla \
    .cache/huggingface/stored_tokens .cache/huggingface/token .config/git/credentials \
    .gem/credentials .local/share/gem/credentials snap Library/Cookies Library/Keychains \
    Library/Safari";
const BROWSERS_ON_MACOS: &str = "Arc BraveSoftware Chromium Firefox Google";
const CREDENTIAL_VARIABLES: &str = "AWS_SHARED_CREDENTIALS_FILE CLOUDSDK_CONFIG DOCKER_CONFIG \
    GH_CONFIG_DIR GNUPGHOME GOOGLE_APPLICATION_CREDENTIALS HISTFILE KUBECONFIG";

/// Settings that builds need, and that may hold a registry's login.
const REGISTRY_SETTINGS: &str = ".bundle/config .bunfig.toml .cargo/config.toml .cargo/credentials \
    .cargo/credentials.toml .composer/auth.json .condarc .config/composer/auth.json \
    .config/git/config .config/go/env .config/pip/pip.conf .config/pnpm/rc .config/pypoetry/auth.toml \
    .config/uv/uv.toml .gemrc .gitconfig .gradle/gradle.properties .m2/settings.xml .netrc .npmrc \
    .ivy2/.credentials .sbt/.credentials .pub-cache/credentials.json \
    .local/share/uv/credentials/credentials.toml .pip/pip.conf .yarnrc .yarnrc.yml";

/// Variables with these endings say where a toolchain or its certificates are.
const LOCATING: &str = "_HOME _ROOT _DIR _PREFIX _ENV PATH _CERTS _BUNDLE _CERT_FILE _CONFIG_FILE \
    _USERCONFIG _CONFIG_GLOBAL GOROOT";
/// These hold many programs' files, so one program does not open all of it.
const SHARED: &str = ".config .local .local/share .local/state snap";

#[derive(Default)]
pub(super) struct Home {
    /// With its links resolved.
    folder: Option<PathBuf>,
    root: PathBuf,
    credentials: Vec<PathBuf>,
    needed: Vec<PathBuf>,
}

impl Home {
    pub fn find(root: &Path, environment: &Environment) -> Self {
        let folder = environment.path("HOME").map(|home| real_path(&home));
        let Some(folder) = folder.filter(|home| home.parent().is_some()) else {
            return Self::default();
        };
        let support = folder.join("Library/Application Support");
        let mut credentials: Vec<PathBuf> = each(CREDENTIALS).map(|it| folder.join(it)).collect();
        credentials.extend(each(BROWSERS_ON_MACOS).map(|name| support.join(name)));
        credentials.extend(each(CREDENTIAL_VARIABLES).filter_map(|name| environment.path(name)));

        let mut home =
            Self { folder: None, root: root.to_owned(), credentials, needed: Vec::new() };
        let located = located_by(environment, &folder);
        let toolchains: Vec<_> = located.iter().filter_map(|it| home.around(it, &folder)).collect();
        let named = each(NEEDED).filter(|name| name.contains('/')).map(|name| folder.join(name));
        home.needed = named.chain(toolchains).collect();
        home.needed.sort();
        home.needed.dedup();
        Self { folder: Some(folder), ..home }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn registry_settings(&self) -> Vec<PathBuf> {
        let named =
            self.folder.iter().flat_map(|it| each(REGISTRY_SETTINGS).map(|name| it.join(name)));
        named.filter(|file| file.is_file()).map(|file| real_path(&file)).collect()
    }

    /// What is hidden, and what in that stays visible. The folder is read anew for each command,
    /// since the person may log in to something while Porthole runs.
    pub fn view(&self, limits: &SandboxLimits) -> BTreeMap<PathBuf, Exposure> {
        let mut view = BTreeMap::new();
        let Some(folder) = self.folder().filter(|_| limits.credentials != Credentials::All) else {
            return view;
        };
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let unneeded = entries.filter(|entry| !self.is_needed(&entry.path()));
        let unneeded = unneeded.map(|entry| real_path(&entry.path()));
        let unneeded = unneeded.filter(|it| it.starts_with(folder) && !it.starts_with(&self.root));
        let known = self.credentials.iter().filter(|it| it.exists()).map(|it| real_path(it));
        let known =
            known.filter(|it| !it.starts_with(&self.root) || folder.starts_with(&self.root));
        let is_opened = |path: &Path| {
            limits.readable.iter().any(|it| path.starts_with(it) && !folder.starts_with(it))
        };
        for path in unneeded.chain(known) {
            let is_plain = path.is_dir() || path.is_file();
            if is_plain && !folder.starts_with(&path) && !is_opened(&path) {
                view.insert(path, Exposure::Private);
            }
        }
        for path in self.needed.iter().chain(&limits.readable).filter(|it| it.exists()) {
            // Its own name stays, so that a link in a hidden folder is still found.
            let named = path.parent().zip(path.file_name());
            let named = named.map(|(parent, name)| real_path(parent).join(name));
            for path in named.into_iter().chain([real_path(path)]) {
                if is_private(&view, &path) && !view.contains_key(&path) {
                    view.insert(path, Exposure::ReadOnly);
                }
            }
        }
        view
    }

    fn is_needed(&self, entry: &Path) -> bool {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let matches = |pattern: &str| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        };
        !name.starts_with('.')
            || each(NEEDED).chain(each(REGISTRY_SETTINGS)).any(matches)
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
        Some(if is_credential(top) { path } else { top }.to_owned())
    }
}

pub(super) fn is_private(view: &BTreeMap<PathBuf, Exposure>, path: &Path) -> bool {
    path.ancestors().find_map(|above| view.get(above)) == Some(&Exposure::Private)
}

/// The folders on the `PATH`, where their links lead, and what other variables point at.
fn located_by(environment: &Environment, home: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (name, value) in &environment.0 {
        let name = name.to_string_lossy().to_ascii_uppercase();
        let is_locating = each(LOCATING).any(|ending| name.ends_with(ending));
        // A `_CONFIG_DIR` is where a tool keeps its login.
        if is_locating && !name.ends_with("_CONFIG_DIR") && !name.starts_with("XDG_") {
            paths.extend(std::env::split_paths(value).filter(|path| path.is_absolute()));
        }
    }
    for folder in environment.program_folders().filter(|it| real_path(it).starts_with(home)) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        paths.extend(links.map(|entry| entry.path()));
    }
    let real: Vec<PathBuf> = paths.iter().map(|path| real_path(path)).collect();
    [paths, real].concat()
}

fn each(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}
