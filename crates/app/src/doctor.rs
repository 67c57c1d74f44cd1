//! What was found and what is missing, each with its remedy.

use std::path::Path;

use porthole_config::{Config, Settings};
use porthole_models::NO_MODEL;
use porthole_protocol::{Check, Provider, ProviderState, Trust};
use porthole_workspace::Remote;

use crate::{App, Result};

const NO_PRIVATE_NETWORK: &str = "This system gives it no private network, so services and the \
    gate can reach any host. See docs/network.md.";

impl App {
    pub(crate) async fn doctor(&self, project: Option<&Path>) -> Vec<Check> {
        let settings = self.projects.settings(project).await;
        let defaults = Config::default();
        let config = settings.as_ref().map_or(&defaults, |settings| &settings.config);
        let mut providers = self.models.providers(config).await;
        let guests = porthole_acp::Guests::new(&self.projects.folders.dirs.data);
        providers.extend(guests.provider(config));
        let mut checks = vec![
            self.check_config(&settings),
            check_model(config, &providers),
            check_browser(config),
            self.check_sandbox(project).await,
            check_display(),
            porthole_devices::check_sound().await,
            self.check_data().await,
        ];
        if let Some(project) = project
            && let Ok(project) = self.projects.load(project).await
        {
            let remotes = self.projects.remotes.remotes_of(&project).into_iter();
            let remotes = remotes.filter_map(|(name, remote)| Some(check_remote(name, remote?)));
            checks.extend(futures::future::join_all(remotes).await);
        }
        checks
    }

    fn check_config(&self, settings: &Result<Settings>) -> Check {
        let settings = match settings {
            Ok(settings) => settings,
            Err(failure) => return Check::missing("config", "It has a mistake.", failure),
        };
        let file = &self.projects.folders.dirs.config_file;
        let state = if file.exists() { "" } else { " (not written yet)" };
        let mut lines = vec![format!("{}{state}", file.display())];
        lines.extend(settings.warnings.iter().cloned());
        if matches!(settings.trust, Trust::Untrusted { .. }) {
            lines.push("Some of this project's settings wait for `porthole trust`.".to_owned());
        }
        Check::found("config", lines.join("\n"))
    }

    async fn check_data(&self) -> Check {
        let checking = async {
            self.store.check().await?;
            self.store.projects_with_work().await
        };
        let projects = match checking.await {
            Ok(projects) => projects,
            Err(error) => return Check::missing("data", "The database cannot be used.", error),
        };
        let mut lines = vec![self.store.file().display().to_string()];
        for gone in projects.iter().filter(|project| !project.is_dir()) {
            let gone = gone.display();
            lines.push(format!(
                "Work is kept for {gone}, which no longer exists. If it has moved, run \
                 `porthole project move '{gone}' NEW`."
            ));
        }
        Check::found("data", lines.join("\n"))
    }

    async fn check_sandbox(&self, project: Option<&Path>) -> Check {
        let none =
            |remedy| Check::missing("sandbox", "There is none, so commands ask first.", remedy);
        let workspace = match self
            .projects
            .workspace(project.unwrap_or(&self.projects.folders.dirs.data))
            .await
        {
            Ok(workspace) => workspace,
            Err(failure) => return none(failure.message),
        };
        match workspace.sandbox().await {
            Ok(name) if workspace.has_private_network().await => Check::found(
                "sandbox",
                format!("{name}, with a private network for each workspace"),
            ),
            Ok(name) => Check::found("sandbox", format!("{name}\n{NO_PRIVATE_NETWORK}")),
            Err(remedy) => none(remedy),
        }
    }
}

async fn check_remote(name: String, remote: Remote) -> Check {
    let check = format!("workspace {name}");
    match remote.worktrees_folder().await {
        Ok(_) => Check::found(&check, remote.label()),
        Err(error) => Check::missing(&check, "It cannot be used.", error),
    }
}

fn check_model(config: &Config, providers: &[Provider]) -> Check {
    let Some(chosen) = &config.model else {
        let mut ready = providers.iter().filter(|provider| provider.state == ProviderState::Ready);
        return match ready.find_map(|provider| provider.models.first()) {
            Some(model) => {
                Check::found("model", format!("{} (the first that was found)", model.id))
            }
            None => Check::missing("model", "None was found.", NO_MODEL),
        };
    };
    let provider = providers.iter().find(|provider| provider.id == chosen.provider);
    let remedy = match provider.map(|provider| &provider.state) {
        Some(ProviderState::Ready) => return Check::found("model", chosen),
        Some(ProviderState::Failed { message }) => message.clone(),
        Some(ProviderState::NotSetUp) => {
            format!(
                "Start its server, or add its key with `porthole auth login {}`",
                chosen.provider
            )
        }
        None => "Give its provider a base URL in the config, or choose another model".to_owned(),
    };
    Check::missing("model", &format!("{chosen} cannot be used."), remedy)
}

fn check_browser(config: &Config) -> Check {
    match porthole_browser::find_executable(config.browser.executable.as_deref()) {
        Ok(program) => Check::found("browser", program.display()),
        Err(error) => {
            Check::missing("browser", "None was found, so pages cannot be opened.", error)
        }
    }
}

fn check_display() -> Check {
    if !cfg!(target_os = "linux") {
        return Check::found("display", "The system's own");
    }
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find(is_set) {
        Some(name) => Check::found("display", format!("{name} is set")),
        None => {
            let remedy = "Run `porthole serve`, and open its URL in a web browser";
            Check::missing("display", "There is none, so the window cannot open.", remedy)
        }
    }
}
