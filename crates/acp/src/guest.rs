//! Which guests there are, and how each is started.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_config::{AcpConfig, Config};
use porthole_protocol::{
    Endpoint, ErrorCode, Failure, GUEST_PROVIDER, KeySource, MissingAdapter, ModelInfo, ModelRef,
    Provider, ProviderState,
};
use porthole_workspace::{SandboxLimits, SettingsFolder, Workspace};

use crate::Result;
use crate::known::{
    KNOWN_AGENTS, KnownAgent, KnownFolder, PROJECT_SETTINGS, USUAL_SETTINGS, known,
};

const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

/// The guests of this machine.
pub struct Guests {
    /// Holds the adapters that Porthole installed.
    adapters: PathBuf,
}

#[derive(Clone)]
pub struct Guest {
    /// `acp/NAME`, or `acp/NAME/MODEL` for one of the guest's own models.
    pub id: ModelRef,
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) command: Vec<String>,
    pub(crate) variables: Vec<(String, String)>,
    pub(crate) timeout: Duration,
    known: Option<&'static KnownAgent>,
    is_on_this_machine: bool,
}

impl Guests {
    pub fn new(data_folder: &Path) -> Self {
        Self { adapters: data_folder.join("adapters") }
    }

    /// The guests that the config adds, and then the known ones whose program is there.
    pub fn installed(&self, config: &Config) -> Vec<ModelRef> {
        let added = config.acp.iter().filter(|(_, own)| !own.command.is_empty());
        let mut names: Vec<&str> = added.map(|(name, _)| name.as_str()).collect();
        for agent in KNOWN_AGENTS {
            if !names.contains(&agent.name) && self.has(agent) {
                names.push(agent.name);
            }
        }
        names.into_iter().map(model_of).collect()
    }

    /// The installed guests, as the models of one provider. Their limits are their own business.
    pub fn provider(&self, config: &Config) -> Option<Provider> {
        let describe = |id| ModelInfo {
            id,
            context: 0,
            output: 0,
            vision: true,
            price: None,
            variants: Vec::new(),
        };
        let models: Vec<ModelInfo> = self.installed(config).into_iter().map(describe).collect();
        let is_offered = !models.is_empty() && !config.provider.contains_key(GUEST_PROVIDER);
        is_offered.then(|| Provider {
            id: GUEST_PROVIDER.to_owned(),
            name: "Other agents".to_owned(),
            base_url: String::new(),
            local: false,
            key: KeySource::None,
            state: ProviderState::Ready,
            models,
        })
    }

    pub fn missing_adapters(&self) -> Vec<MissingAdapter> {
        let lacks_adapter = |agent: &&KnownAgent| {
            agent.adapted.is_some_and(|program| which::which(program).is_ok()) && !self.has(agent)
        };
        let describe = |agent: &KnownAgent| MissingAdapter {
            name: agent.name.to_owned(),
            title: agent.title.to_owned(),
            package: agent.package.to_owned(),
        };
        KNOWN_AGENTS.iter().filter(lacks_adapter).map(describe).collect()
    }

    /// Fails where the guest is unknown, or its program is not on the workspace's machine.
    pub async fn find(
        &self,
        config: &Config,
        id: &ModelRef,
        workspace: &dyn Workspace,
    ) -> Result<Guest> {
        let name = id.model.split_once('/').map_or(id.model.as_str(), |(name, _)| name);
        let (known, is_on_this_machine) = (known(name), workspace.location().is_none());
        let AcpConfig { mut command, environment, timeout } =
            config.acp.get(name).cloned().unwrap_or_default();
        if let Some(agent) = known.filter(|_| command.is_empty()) {
            command = owned(agent.command.iter().copied());
            let own = self.own_program(agent);
            if is_on_this_machine && own.exists() && which::which(&command[0]).is_err() {
                command[0] = own.display().to_string();
            }
        }
        let usual = known.iter().flat_map(|agent| agent.variables);
        let usual = usual.map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        let guest = Guest {
            id: id.clone(),
            name: name.to_owned(),
            title: known.map_or(name, |agent| agent.title).to_owned(),
            command,
            variables: usual.chain(environment).collect(),
            timeout: Duration::from_secs(timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS).max(1).into()),
            known,
            is_on_this_machine,
        };
        let program = guest.command.first().ok_or_else(|| unknown(name))?;
        match workspace.has_program(program).await {
            Ok(true) => Ok(guest),
            Ok(false) => Err(guest.missing(program, workspace.location())),
            Err(error) => Err(Failure::new(ErrorCode::Workspace, error)),
        }
    }

    pub(crate) fn folder_of(&self, agent: &KnownAgent) -> PathBuf {
        self.adapters.join(agent.name)
    }

    fn own_program(&self, agent: &KnownAgent) -> PathBuf {
        self.folder_of(agent).join("node_modules/.bin").join(agent.command[0])
    }

    fn has(&self, agent: &KnownAgent) -> bool {
        which::which(agent.command[0]).is_ok() || self.own_program(agent).exists()
    }
}

impl Guest {
    /// The guest's own model, where one was chosen.
    pub(crate) fn model(&self) -> Option<&str> {
        self.id.model.split_once('/').map(|(_, model)| model)
    }

    /// A known agent's provider, and a gateway that its environment names. An added agent has none.
    pub(crate) fn hosts(&self) -> Vec<String> {
        let Some(agent) = self.known else { return Vec::new() };
        let addresses = self.variables.iter().filter(|(name, _)| name.ends_with("_BASE_URL"));
        let gateways = addresses.filter_map(|(_, value)| {
            let url = url::Url::parse(value).ok()?;
            Some(Endpoint::new(url.host_str()?, url.port_or_known_default()?).to_string())
        });
        agent.hosts.split_whitespace().map(|host| format!("{host}:443")).chain(gateways).collect()
    }

    pub(crate) fn update_hosts(&self) -> Vec<&'static str> {
        self.known.iter().flat_map(|agent| agent.update_hosts.split_whitespace()).collect()
    }

    /// Adds what the guest needs of the home folder, and protects the project's agent settings.
    pub(crate) fn adjust(&self, limits: &mut SandboxLimits, root: &Path, home: Option<&Path>) {
        limits.protected.extend(PROJECT_SETTINGS.map(|path| root.join(path)));
        if self.is_on_this_machine {
            limits.readable.extend(self.program_files());
        }
        let Some((agent, home)) = self.known.zip(home) else { return };
        limits.readable.extend(agent.files.iter().map(|file| home.join(file)));
        limits.settings_folders = agent.folders.iter().map(|it| self.locate(it, home)).collect();
    }

    pub(crate) fn sign_in_advice(&self) -> String {
        let place = match self.known {
            Some(agent) => format!("Run `{}` in a terminal and sign in", agent.sign_in),
            None => "Sign in with its own program, and put the folder of its sign-in in \
                     sandbox.writable"
                .to_owned(),
        };
        format!("{place}, or give it an API key in acp.{}.environment in the config", self.name)
    }

    /// The program and the scripts that its command names, which may lie in the hidden home folder.
    fn program_files(&self) -> Vec<PathBuf> {
        let program = self.command.first().and_then(|program| which::which(program).ok());
        let scripts = self.command.iter().skip(1).map(PathBuf::from);
        let scripts = scripts.filter(|path| path.is_absolute() && path.is_file());
        let mut files = Vec::new();
        for file in program.into_iter().chain(scripts) {
            let real = file.canonicalize().unwrap_or_else(|_| file.clone());
            let packages = real.ancestors().filter(|it| it.ends_with("node_modules")).last();
            files.extend(packages.map(Path::to_owned));
            files.push(file);
        }
        files
    }

    fn locate(&self, folder: &KnownFolder, home: &Path) -> SettingsFolder {
        let (variable, below) = folder.moved_by;
        let configured = self.variables.iter().rfind(|(name, _)| name == variable);
        let inherited = std::env::var(variable).ok().filter(|_| self.is_on_this_machine);
        let moved = configured.map(|(_, value)| value.clone()).or(inherited).map(PathBuf::from);
        let moved = moved.filter(|path| path.is_absolute()).map(|path| path.join(below));
        let settings = folder.settings.split_whitespace().chain(USUAL_SETTINGS.split_whitespace());
        SettingsFolder {
            path: moved.unwrap_or_else(|| home.join(folder.in_home)).components().collect(),
            settings: owned(settings),
            sign_ins: owned(folder.sign_ins.split_whitespace()),
        }
    }

    fn missing(&self, program: &str, machine: Option<&str>) -> Failure {
        let Self { name, title, .. } = self;
        let remedy = match self.known.filter(|agent| agent.command[0] == program) {
            Some(agent) if agent.adapted.is_some() && machine.is_none() => {
                format!(
                    "Install its adapter in the settings, or with `porthole acp install {name}`"
                )
            }
            Some(agent) if !agent.package.is_empty() => {
                format!("Install it with `npm install --global {}`", agent.package)
            }
            _ => format!("Install it, or correct acp.{name}.command in the config"),
        };
        let place = machine.map(|machine| format!(" on {machine}")).unwrap_or_default();
        let message = format!("{title} cannot start: {program} was not found{place}. {remedy}");
        Failure::new(ErrorCode::Guest, message)
    }
}

pub(crate) fn model_of(name: &str) -> ModelRef {
    ModelRef { provider: GUEST_PROVIDER.to_owned(), model: name.to_owned() }
}

fn owned<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    words.map(str::to_owned).collect()
}

fn unknown(name: &str) -> Failure {
    let names: Vec<&str> = KNOWN_AGENTS.iter().map(|agent| agent.name).collect();
    let message = format!(
        "There is no agent {name:?}. Give it a command (acp.{name}.command in porthole.json), or use \
         one of: {}",
        names.join(", ")
    );
    Failure::new(ErrorCode::Config, message)
}
