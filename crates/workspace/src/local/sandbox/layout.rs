//! Decides what a command may see and write, whichever sandbox enforces it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_protocol::{Credentials, PROOFS_FOLDER};

use super::caches;
use super::git::Repository;
use super::home::View;
use super::secrets::{EnvFile, Share};
use super::signing::SignerAccess;
use super::sockets::Sockets;
use crate::SandboxLimits;
use crate::local::LocalOptions;
use crate::local::environment::Environment;
use crate::local::resolve::{follow, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    ReadOnly,
    Writable,
    /// The path is writable for this one command, which may also create or delete it.
    Granted,
    Hidden,
    /// A path in the user's home or a data folder. It looks empty, and a grant can open it.
    Private,
    /// A file whose secrets are withheld.
    Secret,
}

#[derive(Default)]
pub(super) struct Layout {
    /// An entry holds for all below it, down to the next entry. The rest is read-only.
    pub(super) paths: BTreeMap<PathBuf, Exposure>,
    /// The protected paths in writable folders, as they were named: they may be links, or absent.
    pub(super) protected: Vec<PathBuf>,
    /// What stands in for the settings in the home that hold a login.
    pub(super) settings: Vec<(PathBuf, String)>,
    pub(super) env_files: Vec<(Arc<EnvFile>, Share)>,
    pub(super) network: bool,
    /// The agents of ssh and GPG, for a command that gets all of the user's credentials.
    pub(super) key_agents: Option<Vec<PathBuf>>,
    pub(super) signer: Option<SignerAccess>,
}

impl Layout {
    pub(super) fn exposure(&self, path: &Path) -> Exposure {
        let nearest = path.ancestors().find_map(|ancestor| self.paths.get(ancestor));
        nearest.copied().unwrap_or(Exposure::ReadOnly)
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        matches!(self.exposure(path), Exposure::Writable | Exposure::Granted)
    }

    fn set(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, exposure: Exposure) {
        self.paths.extend(paths.into_iter().map(|path| (real_path(path.as_ref()), exposure)));
    }

    /// Following links takes a system call for each part of a path, before every command.
    fn set_resolved<'a>(
        &mut self,
        paths: impl IntoIterator<Item = &'a PathBuf>,
        exposure: Exposure,
    ) {
        self.paths.extend(paths.into_iter().map(|path| (path.clone(), exposure)));
    }

    pub(super) fn withhold(&mut self, settings: PathBuf, stand_in: String) {
        if self.exposure(&settings) == Exposure::ReadOnly {
            self.paths.insert(settings.clone(), Exposure::Secret);
            self.settings.push((settings, stand_in));
        }
    }

    fn share(&mut self, file: &Arc<EnvFile>, share: Share) {
        if self.exposure(&file.path) == Exposure::Hidden {
            return;
        }
        let exposure = match share {
            Share::Control => {
                (self.exposure(&file.path) == Exposure::Private).then_some(Exposure::ReadOnly)
            }
            Share::Named | Share::Everything => Some(Exposure::ReadOnly),
            // Seatbelt has no stand-ins, but can show a file that needs none.
            Share::Settings if cfg!(target_os = "macos") && file.redacted.secrets.is_empty() => {
                Some(Exposure::ReadOnly)
            }
            Share::Settings | Share::Nothing => Some(Exposure::Secret),
        };
        self.paths.extend(exposure.map(|exposure| (file.path.clone(), exposure)));
        self.env_files.push((Arc::clone(file), share));
    }

    fn protect(&mut self, path: &Path, root: &Path) {
        let real = match path.strip_prefix(root) {
            Ok(inside) => follow(root.to_owned(), inside, &mut 0).unwrap_or_else(|| path.into()),
            Err(_) => real_path(path),
        };
        if self.paths.get(&real) == Some(&Exposure::Granted) {
            return;
        }
        if self.is_writable(path) {
            self.protected.push(path.to_owned());
        }
        if self.is_writable(&real) {
            self.protected.extend((real != path).then(|| real.clone()));
            self.paths.insert(real, Exposure::ReadOnly);
        }
    }
}

/// What is the same for every command in a project.
pub(super) struct SandboxContext {
    root: PathBuf,
    home: Option<PathBuf>,
    temporary: Vec<PathBuf>,
    /// Caches, and what the config adds.
    writable: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    repository: Option<Repository>,
    /// The other object stores that the repository borrows from.
    alternates: Vec<PathBuf>,
    sockets: Sockets,
}

impl SandboxContext {
    pub(super) fn find(options: &LocalOptions, environment: &Environment) -> Self {
        // The checkpoints hold copies of `.env` files, and of other projects.
        let hidden = options.hidden.iter().chain([&options.checkpoint_folder]);
        // A folder that does not exist yet cannot be covered. If this fails, it stays empty.
        let _ = std::fs::create_dir_all(&options.checkpoint_folder);
        let writable = [caches::find(environment), options.extra_writable.clone()].concat();
        let repository = Repository::around(&options.root);
        Self {
            root: options.root.clone(),
            home: environment.path("HOME").map(|home| real_path(&home)),
            temporary: environment.path("TMPDIR").into_iter().chain(["/tmp".into()]).collect(),
            writable: writable.iter().map(|path| real_path(path)).collect(),
            hidden: hidden.map(|path| real_path(path)).collect(),
            alternates: repository.iter().flat_map(Repository::alternates).collect(),
            repository,
            sockets: Sockets::find(environment),
        }
    }

    /// The project's place in the repository's other worktrees, which hold the same secrets.
    pub(super) fn sibling_checkouts(&self) -> Vec<PathBuf> {
        let Some(repository) = &self.repository else {
            return Vec::new();
        };
        let inside = self.root.strip_prefix(&repository.top).unwrap_or(&self.root);
        repository.other_tops().iter().map(|top| top.join(inside)).collect()
    }

    /// Each step overrides the earlier ones.
    pub(super) fn layout(
        &self,
        limits: &SandboxLimits,
        env_files: &[Arc<EnvFile>],
        home: View,
    ) -> Layout {
        let mut layout = Layout { network: limits.network, ..Layout::default() };
        layout.set(&self.temporary, Exposure::Writable);
        // In containers and tests, the home is often in the temporary folder.
        let exposed_home = self.home.as_ref().filter(|home| layout.is_writable(home));
        layout.set(exposed_home, Exposure::ReadOnly);
        for (path, exposure) in home {
            if layout.paths.get(&path) != Some(&Exposure::Writable) {
                layout.paths.insert(path, exposure);
            }
        }
        self.show_repository(&mut layout);
        self.hide_sockets(&mut layout, limits.credentials);

        layout.set_resolved(self.writable.iter().chain([&self.root]), Exposure::Writable);
        layout.set(self.repository.iter().map(|git| &git.common), Exposure::Writable);
        self.close_source(&mut layout);
        if limits.read_only {
            let git = self.repository.iter().map(|git| &git.common);
            layout.set(git.chain([&self.root]), Exposure::ReadOnly);
        }
        layout.set(limits.writable.iter().filter(|path| self.may_open(path)), Exposure::Granted);
        layout.set_resolved(&self.hidden, Exposure::Hidden);

        for path in self.protected(limits) {
            layout.protect(&path, &self.root);
        }
        for file in env_files {
            layout.share(file, Share::of(&file.path, limits));
        }
        layout
    }

    /// A project may be only a part of its repository, and git needs to find the other worktrees.
    fn show_repository(&self, layout: &mut Layout) {
        let Some(git) = &self.repository else { return };
        let mut folders =
            [vec![git.top.clone()], git.other_tops(), self.alternates.clone()].concat();
        // A repository of dot files has the whole home for its top.
        folders.retain(|it| !self.home.as_ref().is_some_and(|home| home.starts_with(it)));
        folders.retain(|it| layout.exposure(it) == Exposure::Private);
        layout.set(folders, Exposure::ReadOnly);
    }

    /// A card's commands only read the user's repository and its other checkouts, also where
    /// those lie in a temporary folder.
    fn close_source(&self, layout: &mut Layout) {
        let Some(repository) = &self.repository else { return };
        let Some(source) = repository.source() else { return };
        let mut others = repository.other_tops();
        others.extend(repository.top.parent().map(Path::to_owned));
        others.retain(|folder| layout.is_writable(folder) && !layout.paths.contains_key(folder));
        layout.set(others, Exposure::ReadOnly);
        layout.set([source.common], Exposure::ReadOnly);
        layout.set([source.registration.join("modules")], Exposure::Writable);
    }

    fn hide_sockets(&self, layout: &mut Layout, credentials: Credentials) {
        let Sockets { hidden, unrelated, network, key_agents } = &self.sockets;
        layout.set_resolved(hidden, Exposure::Hidden);
        let mut needed: Vec<&PathBuf> = unrelated.iter().collect();
        if layout.network {
            needed.extend(network);
        }
        if credentials == Credentials::All {
            needed.extend(key_agents);
            layout.key_agents = Some(key_agents.clone());
        } else {
            layout.set(key_agents, Exposure::Hidden);
        }
        for path in needed {
            if layout.exposure(path) == Exposure::Hidden {
                layout.paths.insert(path.clone(), Exposure::ReadOnly);
            }
        }
    }

    /// No grant opens Porthole's own secrets, a hidden socket, or the user's git folder to a
    /// card. A project may lie among them.
    fn may_open(&self, path: &Path) -> bool {
        let mut hidden = self.hidden.iter().chain(&self.sockets.hidden);
        let source = self.repository.as_ref().and_then(Repository::source);
        let is_in_source = source.is_some_and(|it| path.starts_with(it.common));
        path.starts_with(&self.root) || !is_in_source && !hidden.any(|it| path.starts_with(it))
    }

    fn protected(&self, limits: &SandboxLimits) -> Vec<PathBuf> {
        let git = self.root.join(".git");
        // `git init` has to make these, and a worktree has them elsewhere.
        let needs_git = |path: &Path| path.starts_with(&git) && !git.is_dir();
        // The first proof is often saved while a command runs, and must not be taken for its work.
        let has_no_proofs = |path: &Path| path.ends_with(PROOFS_FOLDER) && !path.exists();
        let is_moot = |path: &&PathBuf| needs_git(path) || has_no_proofs(path);
        let mut paths: Vec<_> = limits.protected.iter().filter(|p| !is_moot(p)).cloned().collect();
        if let Some(repository) = &self.repository
            && !limits.writable.contains(&repository.common)
        {
            paths.extend(repository.protected());
        }
        paths.sort();
        paths.dedup();
        paths
    }
}

/// Follows links, also where the path's end does not exist. A loop of them leads nowhere.
pub(super) fn real_path(path: &Path) -> PathBuf {
    resolve(Path::new("/"), path).unwrap_or_else(|_| path.to_owned())
}
