//! All that is settled before a turn's first step, and again when its state changes.

use std::path::Path;
use std::sync::Arc;

use porthole_agent::{AgentSetup, SystemPrompt};
use porthole_browser::BrowserTool;
use porthole_config::{Agent, Instruction, PLAN_AGENT, Settings};
use porthole_models::{ModelHandle, ProjectModels, secret_variables, variant_reasoning};
use porthole_project::{LoadedProject, browser_for, rules_for, services_under};
use porthole_proofs::ProofTool;
use porthole_protocol::{CardScope, LoopStep, Mode, Preset, SessionId, Trust, TurnOptions};
use porthole_services::Services;
use porthole_session::{Budget, TurnState};
use porthole_tool::{Registry, Tool};
use porthole_toolrun::{Rules, ToolSetup};
use porthole_tools::{
    Bash, LoopDone, LoopNext, LoopState, PlanEnter, ServerErrors, StartApp, WithServices,
};
use porthole_worktrees::WorktreeTool;

use crate::Result;
use crate::guests::{GuestTurn, keep_served_tools};
use crate::long_sessions::{add_model_tools, compaction, recall, stream_rules};
use crate::providers::ToolScope;
use crate::start::Turns;
use crate::subagents::ProjectSubagents;
use crate::toolbox::Toolbox;
use crate::worker::{BackendSetup, Worker};

const CHAT_PROMPT: &str = "This is chat mode: you have no tools for the project. If the user wants \
    files read or changed, tell them to switch to plan or edit mode.";
const PLAN_PROMPT: &str = "This is plan mode: you change nothing, and only read-only commands run. \
    Study the code, and ask about what only the user can decide. Write the plan to a Markdown file \
    in .porthole/plans/, with a numbered list under `## Steps`. Give each step the files that it \
    touches and how to check it. Then call plan_exit.";

pub struct TurnSetup {
    pub(crate) request: Box<TurnRequest>,
    pub(crate) agent: String,
    pub(crate) preset: Preset,
    pub(crate) variant: Option<String>,
    pub(crate) budget: Budget,
    pub(crate) tools: ToolSetup,
    pub(crate) backend: BackendSetup,
    /// False for a turn that could not fix what a proof finds, and for a subagent.
    pub(crate) replays_proofs: bool,
}

/// What a set-up is made from.
pub(crate) struct TurnRequest {
    pub turns: Turns,
    pub project: LoadedProject,
    pub session: SessionId,
    pub options: TurnOptions,
    pub worker: Worker,
    pub state: TurnState,
}

impl TurnRequest {
    /// Reads the project again, since a call has changed the mode, the step, the folder or the settings.
    pub async fn reconfigure(mut self, state: TurnState) -> Result<TurnSetup> {
        let worktrees = &self.turns.worktrees;
        let project = worktrees.project_for(&self.project.root, Some(&self.session)).await?;
        worktrees.check_has_worktree(&project, &self.session).await?;
        // The agent that only plans hands an accepted plan to the one that builds.
        let was_accepted = (self.state.mode, state.mode) == (Mode::Plan, Mode::Edit);
        if was_accepted && project.agent(self.options.agent.as_deref())?.name == PLAN_AGENT {
            self.options.agent = Some(porthole_config::DEFAULT_AGENT.to_owned());
        }
        Self { project, state, ..self }.set_up().await
    }

    pub async fn set_up(self) -> Result<TurnSetup> {
        let Self { turns, project, session, state, .. } = &self;
        let LoadedProject { root, workspace, settings, .. } = project;
        let machine = workspace.machine().await?;
        let step = state.run.as_ref().and_then(|run| run.step());
        let (options, worker) = self.for_step(step).await?;
        let model = worker.model();
        let options = TurnOptions { mode: Some(state.mode), ..options };
        let agent = project.agent(options.agent.as_deref())?;
        let may_change = !agent.read_only && state.mode == Mode::Edit;
        // An agent that may change nothing could not fix what a gate finds.
        let gate = project.gate(options.gate.as_deref()).filter(|_| may_change);
        let services = services_under(project, options.clone());
        let app = services.app().await;

        let models = Arc::new(ProjectModels {
            models: turns.models.clone(),
            config: settings.config.clone(),
        });
        let Toolbox { mut tools, mut hooks, .. } = match model {
            Some(_) => Toolbox::of(turns, project).await,
            None => Toolbox::bare(turns),
        };
        if gate.is_some() {
            tools.add(porthole_tools::Check);
        }
        add_app_tools(project, &services, app.clone(), &mut tools);
        hooks.push(Arc::new(ServerErrors(services.clone())));
        add_model_tools(&models, &mut tools, agent);
        tools.add(recall(project, session));
        let vision = model.is_none_or(|model| model.info().vision);
        let scope = ToolScope { project, session, agent, vision };
        self.add_feature_tools(&scope, may_change, &mut tools);
        self.add_state_tools(&mut tools);
        if model.is_none() {
            tools.add(StartApp(services));
            keep_served_tools(&mut tools);
        }
        tools.restrict_to_mode(state.mode);

        let role = model.map_or(agent.prompt.clone(), |_| role(settings, agent, state.mode, step));
        let saved_outputs = turns.projects.store.outputs_folder(session);
        let rules = rules_for(project, &options, Some(saved_outputs)).await?;
        let system_prompt = SystemPrompt {
            root: workspace.root(),
            system: &machine.system,
            location: workspace.location(),
            gate: gate.as_deref(),
            stack: &workspace.survey().await.stack,
            services: app.prompt_section().filter(|_| may_change),
            role: role.as_deref(),
            instructions: readable_instructions(settings, &rules).await,
        };
        let goes_on_by_itself = step.is_some() && settings.config.loops.auto;
        let preset = options.preset.unwrap_or(settings.config.approval);
        let sandboxed = workspace.sandbox().await.is_ok();
        // Another agent runs the hooks of its own settings.
        let command_hooks = model.map(|_| project.command_hooks()).unwrap_or_default();
        let subagents = model.map(|model| ProjectSubagents {
            turns: turns.clone(),
            project: project.clone(),
            model: Arc::clone(model),
            preset,
        });
        let backend = match worker {
            Worker::Model(model) => {
                let (chosen, agents) = (options.variant.as_deref(), agent.variant.as_deref());
                let reasoning =
                    variant_reasoning(&settings.config, &model.info().id, chosen, agents)?;
                BackendSetup::Own(Box::new(AgentSetup {
                    model: ModelHandle { model, reasoning },
                    models,
                    compaction: compaction(&settings.config, step.is_some()),
                    stream_rules: stream_rules(&settings.config)?,
                    system_prompt: system_prompt.render(),
                    temperature: agent.temperature,
                    top_p: agent.top_p,
                    implied_call: goes_on_by_itself.then(|| LoopNext::SPEC.name.to_owned()),
                }))
            }
            Worker::Guest(guest) => {
                let (options, facts, is_in_loop) = (&options, &system_prompt, step.is_some());
                let rules = &settings.rules_for(agent);
                let has_scope =
                    project.card.as_ref().is_some_and(|card| card.scope != CardScope::default());
                let turn = GuestTurn {
                    options,
                    preset,
                    rules,
                    has_scope,
                    waits_for_trust: matches!(settings.trust, Trust::Untrusted { .. }),
                    may_change,
                    is_in_loop,
                    sandboxed,
                    facts,
                };
                BackendSetup::Guest(Box::new(turn.set_up(&guest)?))
            }
            Worker::Visitor(visitor) => BackendSetup::Visitor(visitor),
        };
        let browser = turns.projects.browser.clone();
        let tools = ToolSetup {
            tools: Arc::new(tools),
            hooks,
            command_hooks,
            rules: Arc::new(rules),
            workspace: Arc::clone(workspace),
            project: root.clone(),
            gate,
            secret_variables: secret_variables(settings),
            passwords: Box::new(move || browser.password_mask()),
            attended: turns.projects.options.attended,
            sandboxed,
            state: Some(state.clone()),
            subagents: subagents.map(|subagents| Arc::new(subagents) as _),
            parent: None,
        };
        Ok(TurnSetup {
            agent: agent.name.clone(),
            preset,
            budget: Budget::new(options.max_steps.or(agent.steps), options.max_cost),
            variant: options.variant,
            tools,
            backend,
            replays_proofs: may_change,
            request: Box::new(self),
        })
    }

    /// A loop's step can have an agent and a model of its own.
    async fn for_step(&self, step: Option<&LoopStep>) -> Result<(TurnOptions, Worker)> {
        let Self { turns, project, options, .. } = self;
        let worker = self.worker.clone();
        let Some(step) = step else { return Ok((options.clone(), worker)) };
        let agent = step.agent.as_deref().map(|name| project.agent(Some(name))).transpose()?;
        let options =
            TurnOptions { agent: step.agent.clone().or(options.agent.clone()), ..options.clone() };
        match step.model.as_ref().or(agent.and_then(|agent| agent.model.as_ref())) {
            Some(own) => {
                let worker = turns.worker(project, Some(own)).await?;
                Ok((TurnOptions { variant: None, ..options }, worker))
            }
            None => Ok((options, worker)),
        }
    }

    fn add_feature_tools(&self, scope: &ToolScope<'_>, may_change: bool, tools: &mut Registry) {
        let Self { turns, project, session, .. } = self;
        let providers = turns.providers.upgrade();
        for provider in providers.iter().filter_map(|it| it.get()).flatten() {
            provider.add_tools(scope, tools);
        }
        // A card has a worktree already, and a chat's would be on this machine.
        if may_change && project.card.is_none() && project.workspace.location().is_none() {
            tools.add(WorktreeTool {
                worktrees: turns.worktrees.clone(),
                project: project.root.clone(),
                session: session.clone(),
            });
        }
    }

    fn add_state_tools(&self, tools: &mut Registry) {
        let Self { project, state, .. } = self;
        tools.add(PlanEnter);
        if let Some(run) = state.run.clone() {
            let loops = &project.settings.config.loops;
            let (max_step_repeats, max_transitions) =
                (loops.max_step_repeats, loops.max_transitions);
            let in_loop = LoopState { run, max_step_repeats, max_transitions };
            tools.add(LoopNext(in_loop.clone()));
            tools.add(LoopDone(in_loop));
        }
    }
}

/// The tools that start the project's app when they need it.
fn add_app_tools(
    project: &LoadedProject,
    services: &Services,
    app: porthole_services::App,
    tools: &mut Registry,
) {
    match browser_for(project) {
        Ok(browser) => tools.add(WithServices {
            tool: BrowserTool::new(browser),
            services: services.clone(),
            needs_server: |job| job.loads_a_page(),
        }),
        Err(failure) => tracing::warn!("the turn has no browser: {failure}"),
    }
    let tool = ProofTool(project.clone());
    tools.add(WithServices { tool, services: services.clone(), needs_server: |_| true });
    tools.add(Bash { services: Some((services.clone(), app)) });
}

/// An import is no way round a rule that denies reading the file.
async fn readable_instructions<'a>(
    settings: &'a Settings,
    rules: &Rules,
) -> Vec<(&'a Path, &'a str)> {
    let mut readable = Vec::new();
    for Instruction { path, text, is_imported } in &settings.instructions {
        if !is_imported || !rules.denies_reading(path).await {
            readable.push((path.as_path(), text.as_str()));
        }
    }
    readable
}

fn role(settings: &Settings, agent: &Agent, mode: Mode, step: Option<&LoopStep>) -> Option<String> {
    let of_mode = match mode {
        Mode::Chat => Some(CHAT_PROMPT),
        Mode::Plan => Some(PLAN_PROMPT),
        Mode::Edit => None,
    };
    let skill = step.and_then(|step| settings.skill(step.skill.as_deref()?));
    let parts = [agent.prompt.as_deref(), of_mode, skill.map(|skill| skill.body.as_str())];
    let parts: Vec<&str> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}
