//! One tool for each kind of set-up. They differ only in their arguments.

use std::marker::PhantomData;

use porthole_config::{ConfigChangeError, Manager, Proposal};
use porthole_project::LoadedProject;
use porthole_protocol::{Access, ConfigAction, ConfigChange, ConfigEntryKind, Effect, Label, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError,
};
use porthole_turns::{ToolProvider, ToolScope};

use crate::SettingsEditor;
use crate::arguments::{
    Action, AgentFields, Arguments, ConfigArgs, EntryArgs, LoopFields, SkillFields,
};
use crate::definitions::diff_of;

struct SettingsTool<A> {
    editor: SettingsEditor,
    project: std::path::PathBuf,
    arguments: PhantomData<A>,
}

enum Job {
    Tell(String),
    Change(Box<LoadedProject>, Proposal),
}

impl ToolProvider for SettingsEditor {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        tools.add(SettingsTool::<EntryArgs<AgentFields>>::new(self, scope.project));
        tools.add(SettingsTool::<EntryArgs<SkillFields>>::new(self, scope.project));
        tools.add(SettingsTool::<EntryArgs<LoopFields>>::new(self, scope.project));
        tools.add(SettingsTool::<ConfigArgs>::new(self, scope.project));
    }
}

impl<A> SettingsTool<A> {
    fn new(editor: &SettingsEditor, project: &LoadedProject) -> Self {
        Self { editor: editor.clone(), project: project.root.clone(), arguments: PhantomData }
    }
}

impl<A: Arguments> Tool for SettingsTool<A> {
    type Args = A;
    type Prepared = Job;

    const SPEC: Spec<'static> = A::SPEC;

    async fn prepare(&self, args: A, cx: &PrepareContext) -> Result<Plan<Job>> {
        let (action, name, value) = args.parts();
        let name = name.unwrap_or_default();
        let label = label(A::KIND, action, &name);
        let access = Self::SPEC.access(&name);
        // An earlier call of this reply may have changed the settings.
        let project = self.editor.projects.load(&self.project).await.map_err(ToolError::failed)?;
        let action = match action {
            Action::Create => ConfigAction::Create,
            Action::Update if value.is_null() => return Err(ToolError::invalid("Give a value.")),
            Action::Update => ConfigAction::Update,
            Action::Delete => ConfigAction::Delete,
            Action::List | Action::Describe | Action::Read => {
                let told =
                    self.editor.manage(&project, move |it| tell(&it, A::KIND, action, &name));
                let job = Job::Tell(told.await.map_err(ToolError::failed)?);
                return Ok(Plan::new(job, label).needs(access));
            }
        };
        if cx.root() != project.root {
            let why = "The set-up is the project's own, and cannot be changed from a worktree.";
            return Err(ToolError::invalid(why));
        }
        let change = ConfigChange { kind: A::KIND, name, action, value };
        let proposal = self.editor.propose(&project, change).await.map_err(ToolError::failed)?;
        let preview = View::Diff { files: vec![diff_of(&project.root, &proposal)] };
        let write = Access::Write { path: proposal.path.clone() };
        let job = Job::Change(Box::new(project), proposal);
        Ok(Plan::new(job, label).needs(access).needs(write).preview(preview))
    }

    async fn run(&self, job: Job, cx: &RunContext) -> Result<Output> {
        let (project, proposal) = match job {
            Job::Tell(text) => return Ok(Output::text(text)),
            Job::Change(project, proposal) => (project, proposal),
        };
        let file = cx.display(&proposal.path);
        let is_trusted = self.editor.apply(&project, proposal).await.map_err(ToolError::failed)?;
        let reservation = match is_trusted {
            true => "",
            false => " What needs trust waits until the user trusts this project.",
        };
        let text = format!("Changed {file}. It holds from your next reply on.{reservation}");
        Ok(Output::text(text).effect(Effect::SettingsChanged))
    }
}

fn tell(
    manager: &Manager<'_>,
    kind: ConfigEntryKind,
    action: Action,
    name: &str,
) -> std::result::Result<String, ConfigChangeError> {
    if action == Action::List {
        let lines = manager.entries(kind)?.into_iter().map(|entry| match kind {
            ConfigEntryKind::Section => format!("{}: {}", entry.name, entry.description),
            _ => format!("{} ({}): {}", entry.name, entry.source, entry.description),
        });
        let lines: Vec<String> = lines.collect();
        return Ok(if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") });
    }
    let entry = manager.find(kind, name)?;
    if kind != ConfigEntryKind::Section {
        return Ok(format!("{} ({}):\n{:#}", entry.name, entry.source, entry.value));
    }
    let value = match manager.in_effect(&entry.name) {
        serde_json::Value::Null => "It is not set.".to_owned(),
        value => format!("Its value, from all config files together:\n{value:#}"),
    };
    Ok(match action {
        Action::Describe => {
            format!(
                "Its schema:\n{}\n{value}",
                porthole_config::schema()["properties"][&entry.name]
            )
        }
        _ => value,
    })
}

fn label(kind: ConfigEntryKind, action: Action, name: &str) -> Label {
    let kind = if kind == ConfigEntryKind::Section { "setting" } else { kind.name() };
    let (doing, done) = match action {
        Action::List => return Label::new("Listing", "Listed", format!("the {kind}s")),
        Action::Describe | Action::Read => ("Reading", "Read"),
        Action::Create => ("Creating", "Created"),
        Action::Update => ("Changing", "Changed"),
        Action::Delete => ("Deleting", "Deleted"),
    };
    Label::new(&format!("{doing} the {kind}"), &format!("{done} the {kind}"), name)
}
