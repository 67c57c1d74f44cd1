//! The rules that follow from a project's settings and from what the person has agreed to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_agent::Rules;
use porthole_policy::{Policy, Setup};
use porthole_protocol::{Mode, TurnOptions};
use porthole_workspace::Command;

use crate::folders::resolved;
use crate::models::secret_variables;
use crate::project::LoadedProject;
use crate::{Engine, Result};

impl Engine {
    pub(crate) async fn rules(
        &self,
        project: &LoadedProject,
        choices: &TurnOptions,
        saved_outputs: Option<PathBuf>,
    ) -> Result<Rules> {
        let LoadedProject { workspace, settings, consent, .. } = project;
        let machine = workspace.machine().await?;
        let is_elsewhere = workspace.location().is_some();
        let agent = project.agent(choices.agent.as_deref())?;
        let gate = project.gate(choices.gate.as_deref());
        // The user's own skills lie outside the project, and name the files beside them.
        let skill_folders = settings.skills.iter().filter_map(|skill| skill.path.parent());
        let own_skills = skill_folders.filter(|it| is_elsewhere || !it.starts_with(&project.root));
        // A repository's link must not open whatever folder it leads to.
        let is_outer = |folder: &Path| {
            let is_in_repository = settings.outer_folders.iter().any(|it| folder.starts_with(it));
            is_in_repository && !folder.starts_with(&project.root)
        };
        let skill_folders =
            own_skills.filter(|it| !is_outer(it) || resolved(it) == *it).map(PathBuf::from);
        let open_folders =
            saved_outputs.into_iter().chain([self.folders.downloads()]).chain(skill_folders);
        let mut own_config: Vec<_> = settings.own_config.iter().map(|it| resolved(it)).collect();
        if is_elsewhere {
            own_config.extend(porthole_policy::settings_in(&project.root));
        }
        // In a worktree, also its own copies of the settings above the project.
        let above_root = workspace.root().ancestors().skip(1).take(settings.outer_folders.len());
        let outer_folders = settings.outer_folders.iter().map(PathBuf::as_path).chain(above_root);
        own_config.extend(outer_folders.flat_map(porthole_policy::settings_in));
        let policy = Policy::new(Setup {
            root: workspace.root().to_owned(),
            project: project.root.clone(),
            home: machine.home,
            preset: choices.preset.unwrap_or(settings.config.approval),
            rules: settings.rules_for(agent),
            remembered: consent.remembered.clone(),
            disabled_tools: settings.disabled_tools(agent),
            sandboxed: workspace.sandbox().await.is_ok(),
            own_config,
            private: [self.folders.private(), machine.private].concat(),
            open_folders: open_folders.map(|path| resolved(&path)).collect(),
            temp_folders: machine.temp_folders,
            accepted_commands: project.accepted_services().into_iter().chain(gate).collect(),
            read_only: agent.read_only || choices.mode.is_some_and(|mode| mode != Mode::Edit),
            scope: project.card.as_ref().map(|card| card.scope.clone()).unwrap_or_default(),
        });
        Ok(Rules::new(policy, Arc::clone(workspace), self.network_of(project)))
    }

    /// A command that the person set or started, ready to run with the secrets of `.env` files.
    pub(crate) async fn accepted_command(
        &self,
        project: &LoadedProject,
        line: &str,
    ) -> Result<Command> {
        let accepting = TurnOptions { gate: Some(line.to_owned()), ..TurnOptions::default() };
        let rules = self.rules(project, &accepting, None).await?;
        rules.accepted_command(line, &secret_variables(&project.settings)).await
    }
}
