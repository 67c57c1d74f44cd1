//! Who works a turn, and the back end that each has.

use std::sync::Arc;

use porthole_acp::{Guest, GuestBackend, GuestSetup, Guests};
use porthole_agent::{AgentLoop, AgentSetup};
use porthole_llm::Model;
use porthole_project::LoadedProject;
use porthole_protocol::{ErrorCode, GUEST_PROVIDER, ModelRef, bad_request};
use porthole_session::AgentBackend;
use porthole_toolrun::ToolRunner;

use crate::Result;
use crate::start::Turns;
use crate::visits::{VISITOR_PROVIDER, Visitor, VisitorBackend};

#[derive(Clone)]
pub enum Worker {
    /// Porthole's own agent, with this model.
    Model(Arc<dyn Model>),
    /// Another agent, which Porthole starts.
    Guest(Box<Guest>),
    /// Another agent, which runs by itself and calls our tools over MCP.
    Visitor(Visitor),
}

pub(crate) enum BackendSetup {
    Own(Box<AgentSetup>),
    Guest(Box<GuestSetup>),
    Visitor(Visitor),
}

impl Turns {
    /// Without a name, the first model that answers, or else the first guest that is installed.
    pub async fn worker(
        &self,
        project: &LoadedProject,
        named: Option<&ModelRef>,
    ) -> Result<Worker> {
        let config = &project.settings.config;
        let guests = Guests::new(&self.projects.folders.dirs.data);
        let is_of = |provider: &str| {
            named.is_some_and(|id| id.provider == provider)
                && !config.provider.contains_key(provider)
        };
        if is_of(VISITOR_PROVIDER) {
            return Err(bad_request(
                "The agent of this chat runs outside Porthole. Write to it there, or choose a model",
            ));
        }
        let id = match named.filter(|_| is_of(GUEST_PROVIDER)) {
            Some(id) => id.clone(),
            None => match self.models.model(config, named).await {
                Err(failure) if named.is_none() && failure.code == ErrorCode::NoModel => {
                    guests.installed(config).into_iter().next().ok_or(failure)?
                }
                model => return model.map(Worker::Model),
            },
        };
        let guest = guests.find(config, &id, project.workspace.as_ref()).await?;
        Ok(Worker::Guest(Box::new(guest)))
    }
}

impl Worker {
    pub fn model(&self) -> Option<&Arc<dyn Model>> {
        match self {
            Self::Model(model) => Some(model),
            Self::Guest(_) | Self::Visitor(_) => None,
        }
    }
}

impl BackendSetup {
    /// Its name in the log, and its context window. That of another agent is not known.
    pub fn model(&self) -> (ModelRef, u32) {
        match self {
            Self::Own(setup) => {
                let info = setup.model.model.info();
                (info.id.clone(), info.context)
            }
            Self::Guest(setup) => (setup.guest.id.clone(), 0),
            Self::Visitor(visitor) => (visitor.id.clone(), 0),
        }
    }

    pub fn start(self, runner: Arc<ToolRunner>) -> Box<dyn AgentBackend> {
        match self {
            Self::Own(setup) => Box::new(AgentLoop::new(runner, *setup)),
            Self::Guest(setup) => Box::new(GuestBackend::new(runner, *setup)),
            Self::Visitor(visitor) => Box::new(VisitorBackend::new(runner, visitor)),
        }
    }
}
