//! The folders where package managers keep their downloads.
//!
//! The whole of `~/.cache` is not among them: shells run scripts from there at every start.

use std::path::PathBuf;

use crate::local::environment::Environment;

#[derive(Clone, Copy)]
enum Base {
    Home,
    /// `~/.cache`, or `~/Library/Caches`.
    Caches,
    /// `~/.local/share`, or `~/Library`.
    Data,
    Cargo,
}

/// The program that uses a cache, and where that is. A command cannot make the folder itself, so
/// it is made here where the program is installed.
const CACHES: [(Option<&str>, Base, &str); 21] = [
    (Some("npm"), Base::Home, ".npm"),
    (Some("pnpm"), Base::Caches, "pnpm"),
    (Some("pnpm"), Base::Data, "pnpm/store"),
    (Some("yarn"), Base::Caches, "yarn"),
    (Some("yarn"), Base::Home, ".yarn/berry"),
    (Some("bun"), Base::Home, ".bun/install/cache"),
    (Some("deno"), Base::Caches, "deno"),
    (Some("cargo"), Base::Cargo, "registry"),
    (Some("cargo"), Base::Cargo, "git"),
    (Some("pip3"), Base::Caches, "pip"),
    (Some("uv"), Base::Caches, "uv"),
    (Some("poetry"), Base::Caches, "pypoetry"),
    (Some("go"), Base::Caches, "go-build"),
    (Some("go"), Base::Home, "go/pkg"),
    (Some("composer"), Base::Caches, "composer"),
    (Some("mvn"), Base::Home, ".m2/repository"),
    (Some("corepack"), Base::Caches, "node/corepack"),
    (Some("npm"), Base::Caches, "node-gyp"),
    (None, Base::Caches, "ms-playwright"),
    (None, Base::Home, ".gradle/caches"),
    (None, Base::Home, ".nuget/packages"),
];

/// Without these lock files, a cargo inside would not take turns with one outside.
const CARGO_LOCKS: [&str; 2] = [".package-cache", ".package-cache-mutate"];

/// Variables that move a cache.
const VARIABLES: [&str; 8] = [
    "CARGO_TARGET_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "NPM_CONFIG_CACHE",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "YARN_CACHE_FOLDER",
    "npm_config_cache",
];

pub(super) fn find(environment: &Environment) -> Vec<PathBuf> {
    let mut found: Vec<_> = VARIABLES.iter().filter_map(|name| environment.path(name)).collect();
    for (program, base, name) in CACHES {
        let Some(folder) = base.folder(environment).map(|base| base.join(name)) else { continue };
        if !folder.exists() && program.and_then(|name| environment.find_program(name)).is_some() {
            // If this fails, the program will say that it has no cache.
            let _ = std::fs::create_dir_all(&folder);
        }
        found.push(folder);
    }
    if let Some(cargo) = Base::Cargo.folder(environment) {
        found.extend(CARGO_LOCKS.map(|name| cargo.join(name)));
    }
    found.retain(|path| path.exists());
    found
}

impl Base {
    fn folder(self, environment: &Environment) -> Option<PathBuf> {
        let home = environment.path("HOME").filter(|home| home.is_dir())?;
        let is_mac = cfg!(target_os = "macos");
        let (variable, name) = match self {
            Self::Home => return Some(home),
            Self::Caches => ("XDG_CACHE_HOME", if is_mac { "Library/Caches" } else { ".cache" }),
            Self::Data => ("XDG_DATA_HOME", if is_mac { "Library" } else { ".local/share" }),
            Self::Cargo => ("CARGO_HOME", ".cargo"),
        };
        Some(environment.path(variable).unwrap_or_else(|| home.join(name)))
    }
}
