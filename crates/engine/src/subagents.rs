//! Sets a subagent up in its parent's place, with its own agent's prompt, model and rules.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_agent::{Child, Session, Subagents, Turn, TurnSetup};
use porthole_protocol::TurnOptions;
use porthole_tool::SubagentTask;

use crate::project::LoadedProject;
use crate::steering::ProjectModels;
use crate::{Engine, Result};

/// The tools that steer the parent's turn.
const PARENTS_OWN: [&str; 8] =
    ["check", "loop_done", "loop_next", "plan_enter", "plan_exit", "proof", "task", "worktree"];

pub(crate) struct ProjectSubagents {
    pub engine: Engine,
    pub project: LoadedProject,
}

#[async_trait]
impl Subagents for ProjectSubagents {
    async fn set_up(&self, task: &SubagentTask, parent: &Turn) -> Result<Child> {
        let Self { engine, project } = self;
        let agent = project.agent(Some(&task.agent))?;
        let inherited = parent.setup();
        let model = match &agent.model {
            Some(own) => engine.model(&project.settings.config, Some(own)).await?,
            None => Arc::clone(&inherited.model),
        };
        let choices = TurnOptions {
            agent: Some(agent.name.clone()),
            preset: Some(inherited.preset),
            // The gate judges the parent's work as a whole.
            gate: Some(String::new()),
            ..TurnOptions::default()
        };
        // Long outputs are saved under the parent, whose rules open only that folder.
        let setup = engine.set_up_turn(project, parent.session_id(), &choices, model).await?;
        let mut tools = inherited.tools.as_ref().clone();
        PARENTS_OWN.iter().for_each(|name| tools.remove(name));

        let id = engine.store.create_child(parent.session_id(), &task.title).await?;
        tools.add(engine.recall(&id));
        let models = ProjectModels { engine: engine.clone(), project: project.clone() };
        Arc::new(models).equip(&mut tools, agent);
        let session = Session::open(engine.store.clone(), id, engine.feed.clone()).await?;
        let setup = TurnSetup {
            tools: Arc::new(tools),
            subagents: None,
            course: None,
            prover: None,
            ..setup
        };
        Ok(Child { session, setup, color: agent.color.clone() })
    }
}
