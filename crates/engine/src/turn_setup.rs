//! All that is settled before a turn's first step, and again when its stage changes.

use std::sync::Arc;

use porthole_agent::{Briefing, Budget, Stage, TurnSetup};
use porthole_browser::BrowserTool;
use porthole_config::{Agent, MANAGE_AGENT, PLAN_AGENT, Settings};
use porthole_llm::Model;
use porthole_protocol::{LoopStep, Mode, SessionId, TurnOptions};
use porthole_tool::Registry;
use porthole_tools::{
    Bash, InLoop, LoopDone, LoopNext, PlanEnter, PlanExit, ServerErrors, WithServices,
};

use crate::board::{Kanban, PlanCards};
use crate::cards::{ProjectSite, Worktree};
use crate::course::{Changed, TurnCourse};
use crate::models::secret_variables;
use crate::project::LoadedProject;
use crate::proofs::ProofTool;
use crate::steering::{self, ProjectModels};
use crate::subagents::ProjectSubagents;
use crate::toolbox::Toolbox;
use crate::{Engine, Result, variants};

const CHAT_PROMPT: &str = "This is chat mode: you have no tools for the project. If the user wants \
    files read or changed, tell them to switch to plan or edit mode.";
const PLAN_PROMPT: &str = "This is plan mode: you change nothing, and only read-only commands run. \
    Study the code, and ask about what only the user can decide. Write the plan to a Markdown file \
    in .porthole/plans/, as a numbered list of steps, each with the files that it touches and how \
    to check it. Then call plan_exit.";
const CHAT_TOOLS: &[&str] = &[
    "escalate",
    "model_swap",
    "package_docs",
    "package_info",
    "question",
    "recall",
    "reviewer",
    "skill",
    "think",
    "tool_search",
    "voice_update",
    "webfetch",
    "websearch",
];

impl Engine {
    pub(crate) async fn chosen_model(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        choices: &TurnOptions,
    ) -> Result<Arc<dyn Model>> {
        let (config, agent) = (&project.settings.config, project.agent(choices.agent.as_deref())?);
        let swapped = self.swapped_model(config, session).await?;
        let named = [&choices.model, &swapped, &agent.model, &config.model];
        self.model(config, named.into_iter().find_map(Option::as_ref)).await
    }

    /// A session that is in a loop moves to its step before the model is first asked.
    pub(crate) async fn set_up_turn(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        choices: &TurnOptions,
        model: Arc<dyn Model>,
    ) -> Result<TurnSetup> {
        let only_plans = project.agent(choices.agent.as_deref())?.name == PLAN_AGENT;
        let mode = match choices.mode.unwrap_or_default() {
            Mode::Edit if only_plans => Mode::Plan,
            chosen => chosen,
        };
        self.set_up_stage(project, session, choices, model, Stage { mode, run: None }).await
    }

    pub(crate) async fn set_up_stage(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        choices: &TurnOptions,
        model: Arc<dyn Model>,
        stage: Stage,
    ) -> Result<TurnSetup> {
        let LoadedProject { root, workspace, settings, .. } = project;
        let machine = workspace.machine().await?;
        let course = Arc::new(TurnCourse {
            engine: self.clone(),
            project: root.clone(),
            session: session.clone(),
            choices: choices.clone(),
            model: Arc::clone(&model),
            mode: stage.mode,
            changes: Arc::default(),
        });
        let step = stage.run.as_ref().and_then(|run| run.step());
        let (choices, model) = self.for_step(project, step, choices, model).await?;
        let choices = TurnOptions { mode: Some(stage.mode), ..choices };
        let agent = project.agent(choices.agent.as_deref())?;
        let may_change = !agent.read_only && stage.mode == Mode::Edit;
        // An agent that may change nothing could not mend what a gate finds.
        let gate = project.gate(choices.gate.as_deref()).filter(|_| may_change);
        let services = self.services_under(project, choices.clone());
        let app = services.app().await;

        let models = Arc::new(ProjectModels { engine: self.clone(), project: project.clone() });
        let Toolbox { mut tools, mut listeners, .. } = self.toolbox(project).await;
        if gate.is_some() {
            tools.add(porthole_tools::Check);
        }
        let site = ProjectSite { engine: self.clone(), project: project.clone() };
        match self.browser_for(project) {
            Ok(browser) => tools.add(WithServices {
                tool: BrowserTool::new(browser),
                services: services.clone(),
                needs_server: |job| job.loads_a_page(),
            }),
            Err(failure) => tracing::warn!("the turn has no browser: {failure}"),
        }
        let tool = ProofTool(site.clone());
        tools.add(WithServices { tool, services: services.clone(), needs_server: |_| true });
        tools.add(Bash { services: Some((services.clone(), app.clone())) });
        listeners.push(Arc::new(ServerErrors(services)));
        if model.info().vision {
            self.offer_desktop(session, &settings.config, &mut tools);
        }
        models.equip(&mut tools, agent);
        self.offer_for_session(project, session, agent, &course.changes, &mut tools);
        // A card has a worktree already, and a chat's would be on this machine.
        if may_change && project.card.is_none() && workspace.location().is_none() {
            tools.add(Worktree(Arc::clone(&course)));
        }
        self.offer_for_stage(project, &stage, &mut tools);

        let (chosen, agents) = (choices.variant.as_deref(), agent.variant.as_deref());
        let reasoning = variants::reasoning(&settings.config, &model.info().id, chosen, agents)?;
        let role = role(settings, agent, stage.mode, step);
        let instructions = settings.instructions.iter();
        let briefing = Briefing {
            root: workspace.root(),
            system: &machine.system,
            location: workspace.location(),
            gate: gate.as_deref(),
            stack: &workspace.survey().await.stack,
            services: app.briefing().filter(|_| may_change),
            role: role.as_deref(),
            instructions: instructions
                .map(|file| (file.path.as_path(), file.text.as_str()))
                .collect(),
        };
        let saved_outputs = self.store.outputs_folder(session);
        let goes_on_by_itself = step.is_some() && settings.config.loops.auto;
        Ok(TurnSetup {
            agent: agent.name.clone(),
            preset: choices.preset.unwrap_or(settings.config.approval),
            model,
            variant: choices.variant.clone(),
            reasoning,
            models,
            compaction: steering::compaction(&settings.config, step.is_some()),
            stream_rules: steering::stream_rules(&settings.config)?,
            system_prompt: briefing.render(),
            temperature: agent.temperature,
            top_p: agent.top_p,
            budget: Budget::new(choices.max_steps.or(agent.steps), choices.max_cost),
            tools: Arc::new(tools),
            listeners,
            subagents: Some(Arc::new(ProjectSubagents {
                engine: self.clone(),
                project: project.clone(),
            })),
            implied_call: goes_on_by_itself.then(|| LoopNext::NAME.to_owned()),
            stage,
            course: Some(course),
            parent: None,
            rules: Arc::new(self.rules(project, &choices, Some(saved_outputs)).await?),
            workspace: Arc::clone(workspace),
            project: root.clone(),
            gate,
            prover: may_change.then(|| Arc::new(site) as _),
            secret_variables: secret_variables(settings),
            attended: self.options.attended,
            sandboxed: workspace.sandbox().await.is_ok(),
        })
    }

    /// A loop's step can have an agent and a model of its own.
    async fn for_step(
        &self,
        project: &LoadedProject,
        step: Option<&LoopStep>,
        choices: &TurnOptions,
        model: Arc<dyn Model>,
    ) -> Result<(TurnOptions, Arc<dyn Model>)> {
        let Some(step) = step else { return Ok((choices.clone(), model)) };
        let agent = step.agent.as_deref().map(|name| project.agent(Some(name))).transpose()?;
        let choices =
            TurnOptions { agent: step.agent.clone().or(choices.agent.clone()), ..choices.clone() };
        match step.model.as_ref().or(agent.and_then(|agent| agent.model.as_ref())) {
            Some(own) => {
                let model = self.model(&project.settings.config, Some(own)).await?;
                Ok((TurnOptions { variant: None, ..choices }, model))
            }
            None => Ok((choices, model)),
        }
    }

    fn offer_for_session(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        agent: &Agent,
        changes: &Arc<Changed>,
        tools: &mut Registry,
    ) {
        self.offer_voice(session, tools);
        tools.add(self.recall(session));
        let deferred = agent.name != MANAGE_AGENT;
        tools.add(Kanban { engine: self.clone(), project: project.clone(), deferred });
        self.offer_channels(project, session, agent, tools);
        self.offer_routines(project, agent, tools);
        self.offer_setup(project, changes, tools);
    }

    fn offer_for_stage(&self, project: &LoadedProject, stage: &Stage, tools: &mut Registry) {
        match stage.mode {
            Mode::Chat => tools.keep_only(CHAT_TOOLS),
            Mode::Plan => {
                let cards = PlanCards { engine: self.clone(), project: project.root.clone() };
                tools.add(PlanExit(Arc::new(cards)));
            }
            Mode::Edit => tools.add(PlanEnter),
        }
        if let Some(run) = stage.run.clone() {
            let loops = &project.settings.config.loops;
            let (max_step_repeats, max_transitions) =
                (loops.max_step_repeats, loops.max_transitions);
            let in_loop = InLoop { run, max_step_repeats, max_transitions };
            tools.add(LoopNext(in_loop.clone()));
            tools.add(LoopDone(in_loop));
        }
    }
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
