//! Sets a turn up again when its mode, its loop's step, its folder or its settings have changed.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use porthole_agent::{Course, Stage, TurnSetup};
use porthole_config::PLAN_AGENT;
use porthole_llm::Model;
use porthole_protocol::{Mode, SessionId, TurnOptions};

use crate::{Engine, Result};

/// What a turn began with.
pub(crate) struct TurnCourse {
    pub engine: Engine,
    pub project: PathBuf,
    pub session: SessionId,
    pub choices: TurnOptions,
    pub model: Arc<dyn Model>,
    /// The mode that it is in now.
    pub mode: Mode,
    pub changes: Arc<Changed>,
}

/// Set by the tools that make these changes.
#[derive(Default)]
pub(crate) struct Changed {
    folder: AtomicBool,
    settings: AtomicBool,
}

impl Changed {
    pub fn note_move(&self) {
        self.folder.store(true, Ordering::Relaxed);
    }

    pub fn note_settings(&self) {
        self.settings.store(true, Ordering::Relaxed);
    }
}

#[async_trait]
impl Course for TurnCourse {
    fn has_moved(&self) -> bool {
        self.changes.folder.load(Ordering::Relaxed)
    }

    fn has_new_settings(&self) -> bool {
        self.changes.settings.load(Ordering::Relaxed)
    }

    async fn set_up(&self, stage: Stage) -> Result<TurnSetup> {
        let Self { engine, session, model, .. } = self;
        let project = engine.load_project(&self.project).await?;
        let project = engine.as_session_has_it(project, session).await?;
        engine.check_has_worktree(&project, session).await?;
        let mut choices = self.choices.clone();
        // The agent that only plans hands an accepted plan to the one that builds.
        let was_accepted = (self.mode, stage.mode) == (Mode::Plan, Mode::Edit);
        if was_accepted && project.agent(choices.agent.as_deref())?.name == PLAN_AGENT {
            choices.agent = Some(porthole_config::DEFAULT_AGENT.to_owned());
        }
        engine.set_up_stage(&project, session, &choices, Arc::clone(model), stage).await
    }
}
