//! Rails, Laravel, a Procfile and plain files.

use super::command::{known_server, named_port, reload_of};
use super::database::Database;
use super::folder::Folder;
use super::{Found, service_for};
use crate::app::{Reload, Role, StepKind};
use crate::{Service, Step};

/// The system's gems cannot be written from the sandbox.
const BUNDLE: &str =
    "bundle check || (bundle config set --local path vendor/bundle && bundle install)";

/// Foreman's ports: 5000 for the first process, and 100 more for each later one.
const PROCFILE_PORT: u16 = 5000;
const STATIC_PORT: u16 = 8080;

pub(super) async fn rails(folder: &Folder<'_>, env_text: &str) -> Option<Found> {
    if !folder.has("Gemfile") || !folder.text("config/application.rb").await.contains("Rails") {
        return None;
    }
    let kind = StepKind::Install { leaves: Vec::new() };
    let install = Step { command: BUNDLE.to_owned(), cwd: folder.path.clone(), kind };
    let database = Database::of(env_text, &folder.text("config/database.yml").await);
    let migration = database.migration(folder, "bin/rails db:prepare".to_owned());
    Some(Found {
        services: vec![service_for(folder, "bin/rails server".to_owned())],
        setup: [install].into_iter().chain(migration).collect(),
    })
}

pub(super) fn laravel(folder: &Folder<'_>, env_text: &str) -> Option<Found> {
    if !folder.has("artisan") || !folder.has("composer.json") {
        return None;
    }
    let kind = StepKind::Install { leaves: vec![folder.absolute().join("vendor/autoload.php")] };
    let install = Step { command: "composer install".to_owned(), cwd: folder.path.clone(), kind };
    // The flag lets Laravel create an SQLite file without asking.
    let migration =
        Database::of(env_text, "").migration(folder, "php artisan migrate --force".to_owned());
    Some(Found {
        services: vec![service_for(folder, "php artisan serve".to_owned())],
        setup: [install].into_iter().chain(migration).collect(),
    })
}

/// `python_prefix` puts a command in the folder's virtual environment.
pub(super) async fn procfile(folder: &Folder<'_>, name: &str, python_prefix: &str) -> Vec<Service> {
    let text = folder.text(name).await;
    let entries = regex!(r"(?m)^([\w-]+):[ \t]*(\S.*)$").captures_iter(&text);
    let entries = entries.filter(|entry| &entry[1] != "release");
    let ports = (PROCFILE_PORT..).step_by(100);
    let service = |(entry, given): (regex::Captures<'_>, u16)| {
        let (name, command) = (entry[1].to_owned(), entry[2].trim());
        let known = known_server(command);
        let usual = known.map(|server| server.port).filter(|_| !command.contains("$PORT"));
        let is_given_one = name == "web" || command.contains("PORT");
        let port = named_port(command).or(usual).or(is_given_one.then_some(given));
        let role = match port {
            Some(_) if name == "web" => Role::Frontend,
            Some(_) => Role::Backend,
            None => Role::Worker,
        };
        let is_compiler = role == Role::Worker && command.contains("watch");
        Service {
            reload: if is_compiler { Reload::NotNeeded } else { reload_of(command) },
            command: format!("{python_prefix}{command}"),
            cwd: folder.path.clone(),
            name,
            port,
            role,
            ..Service::default()
        }
    };
    entries.zip(ports).map(service).collect()
}

/// Whether a Procfile's service is meant for a host such as Heroku.
pub(super) fn is_for_production(service: &Service) -> bool {
    regex!(r"\b(gunicorn|uwsgi|daphne|puma|heroku|start|dist/)").is_match(&service.command)
}

pub(super) fn static_files(folder: &Folder<'_>) -> Option<Service> {
    folder.has("index.html").then(|| Service {
        port: Some(STATIC_PORT),
        is_denied_secrets: true,
        ..service_for(folder, "python3 -m http.server $PORT --bind 127.0.0.1".to_owned())
    })
}
