//! Sets a subagent up in its parent's place, with its own agent's prompt, model and rules.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_llm::Model;
use porthole_project::LoadedProject;
use porthole_protocol::{Preset, Prompt, TurnOptions};
use porthole_tool::SubagentTask;
use porthole_toolrun::{ParentCall, Subagent, Subagents, ToolRunner, ToolSetup};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::long_sessions::{add_model_tools, recall};
use crate::start::Turns;
use crate::turn::Turn;
use crate::worker::{BackendSetup, Worker};

pub(crate) struct ProjectSubagents {
    pub turns: Turns,
    pub project: LoadedProject,
    /// The parent's model and preset.
    pub model: Arc<dyn Model>,
    pub preset: Preset,
}

#[async_trait]
impl Subagents for ProjectSubagents {
    async fn start(
        &self,
        task: SubagentTask,
        parent: &ToolRunner,
        call: ParentCall,
        stop: CancellationToken,
    ) -> Result<Subagent> {
        let Self { turns, project, .. } = self;
        let agent = project.agent(Some(&task.agent))?;
        let model = match &agent.model {
            Some(own) => turns.models.model(&project.settings.config, Some(own)).await?,
            None => Arc::clone(&self.model),
        };
        let options = TurnOptions {
            agent: Some(agent.name.clone()),
            preset: Some(self.preset),
            // The gate judges the parent's work as a whole.
            gate: Some(String::new()),
            ..TurnOptions::default()
        };
        // Long outputs are saved under the parent, whose rules open only that folder.
        let mut setup =
            turns.set_up(project, parent.session.id(), &options, Worker::Model(model)).await?;
        let id = turns.sessions.store.create_child(parent.session.id(), &task.title).await?;

        let mut tools = parent.setup.tools.for_subagent();
        tools.add(recall(project, &id));
        if let BackendSetup::Own(own) = &setup.backend {
            add_model_tools(&own.models, &mut tools, agent);
        }
        setup.tools = ToolSetup {
            tools: Arc::new(tools),
            state: None,
            subagents: None,
            parent: Some(call),
            ..setup.tools
        };
        setup.tools.rules.limit_by(&parent.setup.rules);
        setup.budget = setup.budget.within(&parent.session.budget());
        setup.replays_proofs = false;

        let session = Arc::new(turns.sessions.open(&id).await?);
        let turn = Turn::begin(session, Prompt::text(task.prompt), &setup, stop).await?;
        let (color, agent) = (agent.color.clone(), agent.name.clone());
        Ok(Subagent { session: id, agent, color, run: Box::pin(turn.run(setup)) })
    }
}
