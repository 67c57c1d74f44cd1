//! A project as its files say at this moment, seen from the folder that the work is done in.

use std::path::PathBuf;
use std::sync::Arc;

use porthole_config::{Agent, Settings};
use porthole_models::secret_variables;
use porthole_protocol::{
    Answer, Ask, Card, ErrorCode, Failure, SERVICE_KEY, TurnOptions, bad_request, failure,
};
use porthole_services::{Services, declared_lines};
use porthole_store::ProjectConsent;
use porthole_toolrun::command_hooks::CommandHooks;
use porthole_workspace::{Command, Remote, Workspace};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::network::WorkspaceNetwork;
use crate::projects::Projects;
use crate::rules::rules_for;
use crate::services::services_under;

#[derive(Clone)]
pub struct LoadedProject {
    pub projects: Arc<Projects>,
    /// The folder whose settings, trust and answers hold.
    pub root: PathBuf,
    /// Where the work is done: `primary`, or a worktree.
    pub workspace: Arc<dyn Workspace>,
    /// Where the project's chats work: `local`, or a folder on another machine.
    pub primary: Arc<dyn Workspace>,
    /// The workspace that holds `root`.
    pub local: Arc<dyn Workspace>,
    pub settings: Settings,
    pub consent: ProjectConsent,
    /// The card that the work is for, whose scope and browser then hold.
    pub card: Option<Arc<Card>>,
}

impl LoadedProject {
    /// The same project, with the work done in a worktree. Without one, in the primary workspace.
    pub fn working_in(
        self,
        remote: Option<&Remote>,
        worktree: Option<PathBuf>,
        card: Option<&Card>,
    ) -> Result<Self> {
        let workspace = match worktree {
            Some(root) => self.projects.workspaces.open_worktree(&self, remote, &root)?,
            None => Arc::clone(&self.primary),
        };
        Ok(Self { workspace, card: card.cloned().map(Arc::new), ..self })
    }

    pub fn is_in_worktree(&self) -> bool {
        !Arc::ptr_eq(&self.workspace, &self.primary)
    }

    /// The gate that its card is held to.
    pub fn card_gate(&self) -> Option<String> {
        self.gate(self.card.as_ref()?.choices.gate.as_deref())
    }

    /// An empty `chosen` gate switches the configured one off.
    pub fn gate(&self, chosen: Option<&str>) -> Option<String> {
        let gate = chosen.or(self.settings.config.gate.as_deref())?.trim();
        (!gate.is_empty()).then(|| gate.to_owned())
    }

    /// Without a name, the default agent.
    pub fn agent(&self, name: Option<&str>) -> Result<&Agent> {
        let Some(name) = name else {
            return Ok(self.settings.default_agent());
        };
        self.settings.agent(name).ok_or_else(|| {
            let names: Vec<&str> = self.settings.agents.iter().map(|a| a.name.as_str()).collect();
            let message =
                format!("There is no agent {name:?}. Choose one of: {}", names.join(", "));
            Failure::new(ErrorCode::BadRequest, message)
        })
    }

    /// Checks options that are stored now and used later.
    pub fn check_options(&self, choices: &TurnOptions) -> Result<()> {
        self.agent(choices.agent.as_deref())?;
        match choices.r#loop.as_deref().filter(|name| !name.is_empty()) {
            Some(name) => self.settings.runnable_loop(name).map(drop).map_err(bad_request),
            None => Ok(()),
        }
    }

    /// The services of its workspace, under its card's options if it has a card.
    pub fn services(&self) -> Services {
        let options = self.card.as_ref().map(|card| card.choices.clone());
        services_under(self, options.unwrap_or_default())
    }

    /// The lines of the services that the person set or confirmed.
    pub fn accepted_services(&self) -> Vec<String> {
        let mut lines = declared_lines(&self.settings.config);
        lines.extend(self.consent.accepted_dev_command.clone());
        lines.extend(self.remembered_under(SERVICE_KEY).cloned());
        lines
    }

    pub(crate) fn remembered_under(&self, key: &str) -> impl Iterator<Item = &String> {
        self.consent.remembered.iter().filter(move |it| it.key == key).map(|it| &it.pattern)
    }

    /// A command that the user set or started, ready to run with the secrets of `.env` files.
    pub async fn accepted_command(&self, line: &str) -> Result<Command> {
        let accepting = TurnOptions { gate: Some(line.to_owned()), ..TurnOptions::default() };
        let rules = rules_for(self, &accepting, None).await?;
        rules.accepted_command(line, &secret_variables(&self.settings)).await
    }

    pub fn command_hooks(&self) -> CommandHooks {
        let own = self.projects.folders.dirs.claude_folder.iter();
        let folders = own.flat_map(|folder| ["hooks", "scripts"].map(|name| folder.join(name)));
        let has_checkout = self.is_in_worktree() && self.workspace.location().is_none();
        CommandHooks {
            hooks: self.settings.hooks.clone(),
            script_folders: folders.collect(),
            checkout: has_checkout.then(|| self.root.clone()),
        }
    }

    /// Asks outside any chat. None where nobody is there.
    pub async fn ask(&self, ask: Ask) -> Option<Answer> {
        porthole_toolrun::ProjectNetwork::ask(WorkspaceNetwork::new(self).as_ref(), ask).await
    }

    /// Hides the passwords that the user typed in the browser, in what a program printed.
    pub fn hide_passwords<T: Serialize + DeserializeOwned>(&self, output: T) -> Result<T> {
        let passwords = self.projects.browser.password_mask();
        passwords.apply_to_all(output).map_err(failure(ErrorCode::Internal))
    }

    /// Masks the secrets of `.env` files in what is stored outside a session's log.
    pub async fn mask<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<T> {
        self.workspace.mask().await.apply_to_all(value).map_err(failure(ErrorCode::Internal))
    }
}
