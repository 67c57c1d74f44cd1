//! Finds an app's services and their setup steps in its files. It only reads, and runs nothing.

mod command;
mod database;
mod declared;
mod folder;
mod node;
mod others;
mod python;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use futures::future::join_all;
use indexmap::IndexMap;
use porthole_config::ServiceConfig;
use porthole_workspace::{FileKind, Workspace};

pub(crate) use self::command::is_known_server;
use self::folder::Folder;
use self::node::Package;
use self::python::Python;
use crate::app::Role;
use crate::{App, Service, Step};

/// Folders that hold build output, dependencies, or files that only accompany an app.
const NON_APP_FOLDERS: &str = "node_modules vendor venv env target dist build out tmp coverage \
    docs doc example examples demo demos sample samples playground playgrounds sandbox storybook \
    e2e test tests fixtures bench benches benchmarks template templates scripts tools tooling \
    email emails migrations static assets third_party";

/// Folders whose subfolders are apps, where no package workspace lists them.
const GROUPS: [&str; 3] = ["apps", "services", "packages"];

const MAX_FOLDERS: usize = 100;

/// Nobody runs all the apps of a monorepo that has more than this.
const MAX_SERVICES: usize = 8;

#[derive(Default)]
struct Found {
    services: Vec<Service>,
    setup: Vec<Step>,
}

/// `primary` is the user's own checkout, of which `workspace` may be a worktree.
pub(crate) async fn app(
    workspace: &dyn Workspace,
    primary: &dyn Workspace,
    declared: &IndexMap<String, ServiceConfig>,
) -> App {
    let root = Folder::open(workspace, String::new()).await;
    let package = Package::of(&root).await;
    let members = match &package {
        Some(package) => package.member_patterns().await,
        None => Vec::new(),
    };
    let folders = subfolders(&root, &members).await;
    let root_env = root.env_text().await;

    let Found { services: at_root, mut setup } = in_folder(&root, primary, "").await;
    let mut below = Vec::new();
    let found = join_all(folders.iter().map(|folder| in_folder(folder, primary, &root_env))).await;
    for (folder, mut found) in folders.iter().zip(found) {
        let is_declared = declared.values().any(|service| service.folder() == folder.path);
        if !found.services.is_empty() || is_declared {
            let is_member = members.iter().any(|pattern| lists(pattern, &folder.path));
            found.setup.retain(|step| !(is_member && is_node_install(step)));
            setup.extend(found.setup);
            below.extend(found.services);
        }
    }
    setup.sort_by_key(Step::migrates);

    let mut app = App { setup, ..App::default() };
    if declared.is_empty() {
        (app.services, app.root_script) = choose(&root, &folders, at_root, below).await;
        make_unique(&mut app.services);
        app.setup.retain(|step| {
            step.cwd.is_empty()
                || app.services.iter().any(|it| it.cwd.is_empty() || it.cwd == step.cwd)
        });
    } else {
        app.services = declared::services(workspace, declared).await;
    }
    let is_used = |folder: &&Folder<'_>| app.services.iter().any(|it| it.cwd == folder.path);
    let mut used = folders.iter().filter(is_used).chain([&root]);
    app.has_env_files = used.any(|folder| folder.has(".env") || folder.has(".env.local"));
    app
}

/// The folders in the root, and those in its groups of apps.
async fn subfolders<'a>(root: &Folder<'a>, members: &[String]) -> Vec<Folder<'a>> {
    let below = |folder: &Folder<'a>| -> Vec<String> {
        let names =
            folder.names(FileKind::Folder).into_iter().filter(|name| !is_non_app_folder(name));
        names.map(|name| folder.child(name)).collect()
    };
    let open = |paths: Vec<String>| {
        join_all(paths.into_iter().take(MAX_FOLDERS).map(|it| Folder::open(root.workspace, it)))
    };
    let mut folders = open(below(root)).await;
    let is_group = |folder: &&Folder<'a>| {
        let holds_members =
            |it: &String| it.trim_start_matches("./").starts_with(&folder.child(""));
        GROUPS.contains(&folder.name()) || members.iter().any(holds_members)
    };
    let grouped = folders.iter().filter(is_group).flat_map(below).collect();
    folders.extend(open(grouped).await);
    folders
}

/// `root_env` is the text of the root's `.env` files, for a folder below it.
async fn in_folder(folder: &Folder<'_>, primary: &dyn Workspace, root_env: &str) -> Found {
    let env_text = folder.env_text().await + root_env;
    // A lone `app.py` below the root is a module, unless its folder is named for a server.
    let may_be_python = folder.is_root()
        || is_backend_name(folder.name())
        || folder.first_of(&["pyproject.toml", "requirements.txt", "manage.py"]).is_some();
    let python = if may_be_python { Python::of(folder, primary).await } else { None };
    let framework = others::rails(folder, &env_text).await.or(others::laravel(folder, &env_text));
    let mut found = match (framework, &python) {
        (Some(found), _) => found,
        (None, Some(python)) => python.find(folder, &env_text).await,
        (None, None) => Found::default(),
    };
    let has_framework = !found.services.is_empty();

    if let Some(package) = Package::of(folder).await {
        found.setup.extend(package.install().await);
        let is_app = package.is_app().await;
        if let Some(mut service) = package.service().await {
            if has_framework {
                // The pages are the framework's, unless the folder has an `index.html`.
                service.role = match service.role {
                    Role::Frontend if folder.has("index.html") => Role::Frontend,
                    Role::Frontend => Role::Support,
                    _ => Role::Worker,
                };
            }
            // With a framework, a `start` script is most often another way to run that.
            let is_dev = package.dev_script() == Some("dev");
            let is_wanted =
                if has_framework { is_app || is_dev } else { is_app || folder.is_root() };
            let repeats_it = has_framework
                && command::known_server(&package.expanded("dev"))
                    .is_some_and(|it| it.role == Role::Backend);
            found.services.extend((is_wanted && !repeats_it).then_some(service));
        }
    }

    let prefix = python.as_ref().map_or("", |python| python.prefix.as_str());
    let for_development = others::procfile(folder, "Procfile.dev", prefix).await;
    if !for_development.is_empty() {
        found.services = for_development;
    } else if folder.is_root() && !has_framework {
        let listed = others::procfile(folder, "Procfile", prefix).await;
        let is_better = found.services.is_empty() || !listed.iter().any(others::is_for_production);
        if !listed.is_empty() && is_better {
            found.services = listed;
        }
    }
    found
}

/// Joins the root's services and those below it, so that none runs twice. Also gives the root's
/// script where the others stand in for it.
async fn choose(
    root: &Folder<'_>,
    folders: &[Folder<'_>],
    mut at_root: Vec<Service>,
    mut below: Vec<Service>,
) -> (Vec<Service>, Option<String>) {
    // Only a Procfile has given names so far.
    if at_root.iter().any(|service| !service.name.is_empty()) {
        let is_for_production = at_root.iter().any(others::is_for_production);
        return (if is_for_production && !below.is_empty() { below } else { at_root }, None);
    }
    let mut root_script = None;
    if let Some(package) = Package::of(root).await
        && let Some(name) = package.dev_script()
        && let Some(own) =
            at_root.iter().position(|it| it.command.ends_with(&format!(" run {name}")))
    {
        let script = package.expanded(name);
        let named = named_in(&script, folders).await;
        let delegates = regex!(
            r"\b(turbo|nx|lerna|concurrently|npm-run-all|run-p|workspaces?|cd)\b|--(filter|prefix|cwd|recursive)\b| -[rwFC] "
        );
        let serves_itself = package.is_app().await && !script.contains("cd ");
        let is_named = |service: &Service| named.contains(&service.cwd);
        if delegates.is_match(&script)
            && !serves_itself
            && (1..=MAX_SERVICES).contains(&below.len())
        {
            root_script = Some(at_root.remove(own).command);
            if below.iter().any(is_named) && script.contains("--filter") {
                below.retain(|service| is_named(service) || !is_node_service(service));
            }
        } else {
            // What is left beside the root's own app is its back end, or the front end of an API.
            let is_api = at_root[own].role != Role::Frontend;
            below.retain(|service| {
                let name = service.cwd.rsplit('/').next().unwrap_or_default();
                let fits = is_backend_name(name) || (is_api && is_frontend_name(name));
                !is_named(service) && (fits || !is_node_service(service))
            });
        }
    }
    let mut services = at_root;
    services.extend(below);
    // Of several front ends, the one with a front end's name keeps its port and has the front page.
    services.sort_by_key(|it| !is_frontend_name(it.cwd.rsplit('/').next().unwrap_or_default()));
    services.truncate(MAX_SERVICES);

    let is_alone = services.is_empty();
    if !services.iter().any(|service| service.role == Role::Frontend) {
        let holds_pages = |folder: &&Folder<'_>| match folder.name() {
            "" | "public" | "www" | "site" => is_alone,
            name => (is_alone && is_frontend_name(name)) || ["frontend", "client"].contains(&name),
        };
        let mut candidates = [root].into_iter().chain(folders).filter(holds_pages);
        services.extend(candidates.find_map(others::static_files));
    }
    (services, root_script)
}

/// The folders that a script names, by their path or their package's name.
async fn named_in(script: &str, folders: &[Folder<'_>]) -> HashSet<String> {
    let words = script.split(|letter: char| letter.is_whitespace() || "\"'=;&".contains(letter));
    let words: Vec<&str> =
        words.map(|word| word.trim_start_matches("./").trim_end_matches("...")).collect();
    let mut named = HashSet::new();
    for folder in folders {
        let package = Package::of(folder).await;
        let name = package.as_ref().and_then(Package::name);
        let names_it = |word: &&str| {
            *word == folder.path || word.starts_with(&folder.child("")) || Some(*word) == name
        };
        if words.iter().any(names_it) {
            named.insert(folder.path.clone());
        }
    }
    named
}

/// Gives each service a unique name and port.
fn make_unique(services: &mut [Service]) {
    let is_alone = services.len() == 1;
    let (mut names, mut ports) = (HashSet::new(), HashSet::new());
    for service in services {
        let folder = service.cwd.rsplit('/').next().unwrap_or_default();
        let wanted = match service.role {
            _ if !service.name.is_empty() => service.name.clone(),
            Role::Worker | Role::Support => "assets".to_owned(),
            _ if !folder.is_empty() => folder.to_owned(),
            _ if is_alone => "dev".to_owned(),
            Role::Frontend => "web".to_owned(),
            Role::Backend => "server".to_owned(),
        };
        service.name = wanted.clone();
        for number in 2.. {
            if names.insert(service.name.clone()) {
                break;
            }
            service.name = format!("{wanted}-{number}");
        }
        let Some(usual) = service.port else { continue };
        service.port = (usual..=u16::MAX).find(|port| ports.insert(*port));
        if let (Some(port), Some(flag)) =
            (service.port.filter(|it| *it != usual), &service.port_flag)
        {
            service.command += &format!("{flag}{port}");
            // The command has its `--` now, and Django takes no second address.
            service.port_flag = flag.contains("--port").then(|| " --port ".to_owned());
        }
    }
}

/// A service whose command is one of the known servers.
fn service_for(folder: &Folder<'_>, command: String) -> Service {
    let known = command::known_server(&command);
    Service {
        cwd: folder.path.clone(),
        port: known.map(|server| server.port),
        port_flag: known.and_then(|server| server.port_flag).map(str::to_owned),
        role: known.map_or(Role::Backend, |server| server.role),
        reload: command::reload_of(&command),
        command,
        ..Service::default()
    }
}

/// Whether a pattern of a workspace's members, such as `apps/*`, takes in a folder.
fn lists(pattern: &str, folder: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    match pattern.split_once('*') {
        Some((start, _)) => folder.starts_with(start),
        None => pattern == folder,
    }
}

fn runs_node_manager(command: &str) -> bool {
    regex!(r"^(npm|pnpm|yarn|bun) ").is_match(command)
}

fn is_node_install(step: &Step) -> bool {
    runs_node_manager(&step.command)
}

fn is_node_service(service: &Service) -> bool {
    runs_node_manager(&service.command)
}

fn is_non_app_folder(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(['.', '_']) || NON_APP_FOLDERS.split_whitespace().any(|aside| aside == name)
}

fn is_frontend_name(name: &str) -> bool {
    ["web", "frontend", "front-end", "client", "ui", "webapp"].contains(&&*name.to_lowercase())
}

fn is_backend_name(name: &str) -> bool {
    ["api", "backend", "back-end", "server"].contains(&&*name.to_lowercase())
}
