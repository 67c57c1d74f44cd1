//! The rules that follow from a project's settings and from what the person has agreed to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_policy::{Policy, PolicyConfig};
use porthole_protocol::{Mode, TurnOptions};
use porthole_toolrun::Rules;
use porthole_workspace::real_path;

use crate::Result;
use crate::loaded::LoadedProject;
use crate::network::WorkspaceNetwork;

pub async fn rules_for(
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
        own_skills.filter(|it| !is_outer(it) || real_path(it) == *it).map(PathBuf::from);
    let open_folders = saved_outputs
        .into_iter()
        .chain([project.projects.folders.downloads()])
        .chain(skill_folders);
    let mut own_config: Vec<_> = settings.own_config.iter().map(|it| real_path(it)).collect();
    if is_elsewhere {
        own_config.extend(porthole_policy::settings_in(&project.root));
    }
    // In a worktree, also its own copies of the settings above the project.
    let above_root = workspace.root().ancestors().skip(1).take(settings.outer_folders.len());
    let outer_folders = settings.outer_folders.iter().map(PathBuf::as_path).chain(above_root);
    own_config.extend(outer_folders.flat_map(porthole_policy::settings_in));
    let policy = Policy::new(PolicyConfig {
        root: workspace.root().to_owned(),
        project: project.root.clone(),
        home: machine.home,
        preset: choices.preset.unwrap_or(settings.config.approval),
        rules: settings.rules_for(agent),
        remembered: consent.remembered.clone(),
        disabled_tools: settings.disabled_tools(agent),
        sandboxed: workspace.sandbox().await.is_ok(),
        own_config,
        private: [project.projects.folders.private(), machine.private].concat(),
        open_folders: open_folders.map(|path| real_path(&path)).collect(),
        temp_folders: machine.temp_folders,
        accepted_commands: project.accepted_services().into_iter().chain(gate).collect(),
        read_only: agent.read_only || choices.mode.is_some_and(|mode| mode != Mode::Edit),
        scope: project.card.as_ref().map(|card| card.scope.clone()).unwrap_or_default(),
    });
    Ok(Rules::new(policy, Arc::clone(workspace), WorkspaceNetwork::new(project)))
}
