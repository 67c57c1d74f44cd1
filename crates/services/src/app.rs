//! What there is to run in a project. Nothing here does any I/O.

use std::path::{Component, Path, PathBuf};

use porthole_config::Config;
use porthole_protocol::{Remembered, SERVICE_KEY, SETUP_KEY};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct App {
    pub services: Vec<Service>,
    /// The setup steps, in the order in which they run.
    pub setup: Vec<Step>,
    /// A script of the root that starts all of the services, such as `pnpm run dev`.
    pub(crate) root_script: Option<String>,
    pub(crate) has_env_files: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Service {
    pub name: String,
    pub command: String,
    /// The folder relative to the project's root, which is "".
    pub cwd: String,
    pub port: Option<u16>,
    /// The config names the port. A detected port gives way to what the server prints.
    pub(crate) is_port_declared: bool,
    /// What goes between the command and a port, for a server that ignores `$PORT`.
    pub(crate) port_flag: Option<String>,
    pub(crate) after: Vec<String>,
    pub(crate) ready: Option<String>,
    pub(crate) role: Role,
    pub(crate) reload: Reload,
    /// A server of plain files would hand the `.env` files to anyone who asks.
    pub(crate) is_denied_secrets: bool,
}

/// The later a role, the better its claim to the app's front page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The service need not listen on a port, like a queue worker or a compiler.
    #[default]
    Worker,
    /// The service serves what another's pages need, such as their scripts and styles.
    Support,
    Backend,
    Frontend,
}

/// How a service picks up a change to its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reload {
    #[default]
    Never,
    /// The service restarts itself a moment later.
    Watcher,
    /// The service follows the app's code, but goes on with a config that it could not start with.
    Hot,
    /// The service answers from the files as they are, or runs none of them.
    NotNeeded,
}

impl Reload {
    pub(crate) fn follows_edits(self) -> bool {
        matches!(self, Self::Hot | Self::NotNeeded)
    }
}

/// One command of the setup.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub command: String,
    pub cwd: String,
    pub(crate) kind: StepKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepKind {
    /// The install has been run if one of these paths exists. With no paths, it is cheap to run
    /// again.
    Install { leaves: Vec<PathBuf> },
    /// A migration follows an install in a fresh checkout. Cards share a database server, so they
    /// skip it.
    Migrate { is_shared: bool },
}

impl App {
    /// The service whose address is the app's own.
    pub fn front(&self) -> Option<&Service> {
        // Among equals, `max_by_key` takes the last.
        self.services.iter().rev().max_by_key(|service| service.role)
    }

    pub fn service(&self, name: &str) -> Option<&Service> {
        self.services.iter().find(|service| service.name == name)
    }

    pub fn started_by(&self, typed: &TypedCommand) -> Option<&Service> {
        let own = self.services.iter().find(|service| typed.is(&service.line()));
        let starts_all = self.root_script.as_deref().is_some_and(|script| typed.is(script));
        let alike = || self.services.iter().find(|service| typed.is_short_for(&service.line()));
        own.or_else(|| self.front().filter(|_| starts_all)).or_else(alike)
    }

    pub fn step_of(&self, typed: &TypedCommand) -> Option<&Step> {
        self.setup.iter().find(|step| typed.is(&step.line()))
    }

    /// The services as the window shows them.
    pub fn listed(&self) -> Vec<porthole_protocol::Service> {
        let listed = |service: &Service| porthole_protocol::Service {
            name: service.name.clone(),
            command: service.line(),
            port: service.port,
            is_front: self.front() == Some(service),
        };
        self.services.iter().map(listed).collect()
    }

    /// The answers that are saved when the user confirms the app's commands.
    pub fn answers(&self) -> Vec<Remembered> {
        let answer = |key: &str, pattern| Remembered { key: key.to_owned(), pattern };
        let steps = self.setup.iter().map(|step| answer(SETUP_KEY, step.line()));
        steps.chain(self.services.iter().map(|it| answer(SERVICE_KEY, it.line()))).collect()
    }

    /// Every command, as a shell script with a comment on each.
    pub fn script(&self) -> String {
        let mut lines = Vec::new();
        if !self.setup.is_empty() {
            lines.push("# Set-up, where it is missing".to_owned());
            lines.extend(self.setup.iter().map(Step::line));
        }
        for service in &self.services {
            lines.push(format!("# {}", service.title()));
            lines.push(service.line());
        }
        lines.join("\n")
    }

    /// What the system prompt says about the app.
    pub fn prompt_section(&self) -> Option<String> {
        let listed = |service: &Service| format!("{}: `{}`", service.title(), service.line());
        let mut text = match self.services.as_slice() {
            [] => return None,
            [only] => format!(
                "To start its dev server, or get the URL of the one that runs, run exactly `{}` \
                 with bash.",
                only.line()
            ),
            several => format!(
                "Its services are {}. To start them all, or get their URLs, run exactly one of \
                 these with bash.",
                several.iter().map(listed).collect::<Vec<_>>().join("; ")
            ),
        };
        let steps: Vec<_> = self.setup.iter().map(|step| format!("`{}`", step.line())).collect();
        if !steps.is_empty() {
            text += &format!(" That also runs the set-up if needed: {}.", steps.join(", "));
        }
        Some(text)
    }
}

impl Service {
    /// The service's command as it is run from the project's root.
    pub fn line(&self) -> String {
        line_in(&self.cwd, &self.command)
    }

    fn title(&self) -> String {
        match self.port {
            Some(port) => format!("{} (port {port})", self.name),
            None => self.name.clone(),
        }
    }
}

impl Step {
    /// The step's command as it is run from the project's root.
    pub fn line(&self) -> String {
        line_in(&self.cwd, &self.command)
    }

    pub fn migrates(&self) -> bool {
        matches!(self.kind, StepKind::Migrate { .. })
    }
}

/// The lines of the services that the config names, as they are run from the project's root.
pub fn declared_lines(config: &Config) -> Vec<String> {
    config.all_services().values().map(|it| line_in(&it.folder(), &it.command)).collect()
}

fn line_in(cwd: &str, command: &str) -> String {
    if cwd.is_empty() {
        return command.to_owned();
    }
    let dot = if cwd.starts_with(['-', '~']) { "./" } else { "" };
    format!("cd {} && {command}", shell_words::quote(&format!("{dot}{cwd}")))
}

/// A command as a model typed it, less what models add to start a server.
pub struct TypedCommand {
    /// The folder relative to the project's root.
    folder: PathBuf,
    words: Vec<String>,
    is_a_server: bool,
}

impl TypedCommand {
    pub fn new(line: &str, workdir: &Path, root: &Path) -> Self {
        let (mut line, mut folder) = (line.trim(), workdir.to_owned());
        while let Some((moved, rest)) = line.strip_prefix("cd ").and_then(|it| it.split_once("&&"))
        {
            folder.push(moved.trim().trim_matches(['"', '\'']));
            line = rest.trim();
        }
        let line = line.trim_end_matches('&').trim().trim_end_matches("2>&1");
        // pnpm, Yarn and Bun run a script with or without `run`, and npm does for `start`.
        let words = line.split([' ', '\t']).filter(|word| !["", "run", "--frozen"].contains(word));
        let folder = folder.strip_prefix(root).unwrap_or(&folder);
        Self {
            folder: folder.components().filter(|part| *part != Component::CurDir).collect(),
            words: words.map(str::to_owned).collect(),
            is_a_server: crate::detect::is_known_server(line),
        }
    }

    fn is(&self, line_from_root: &str) -> bool {
        let other = Self::from_root(line_from_root);
        self.folder == other.folder && self.words == other.words
    }

    /// Whether this line starts the same known server with no other arguments, however Python is
    /// invoked.
    fn is_short_for(&self, line_from_root: &str) -> bool {
        let service = Self::from_root(line_from_root);
        let (typed, full) = (self.after_launcher(), service.after_launcher());
        self.is_a_server
            && self.folder == service.folder
            && typed.first() == full.first()
            && typed.iter().all(|word| full.contains(word))
    }

    fn after_launcher(&self) -> &[String] {
        let launcher = regex!(r"^(source|\.|&&|-m|uv|poetry|(\S*/)?(activate|python[0-9.]*))$");
        &self.words[self.words.iter().take_while(|word| launcher.is_match(word)).count()..]
    }

    fn from_root(line: &str) -> Self {
        Self::new(line, Path::new(""), Path::new(""))
    }
}
