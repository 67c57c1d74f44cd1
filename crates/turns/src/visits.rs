//! The calls of agents that run outside Porthole, through `porthole mcp serve`.
//!
//! Each such agent has a chat, which shows its calls and its asks. A turn lasts while calls come.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use porthole_protocol::{
    CallId, Content, ErrorCode, Event, Finish, Message, ModelRef, Part, Prompt, Reply, SessionId,
    ToolOffer, TurnOptions, Usage, failure,
};
use porthole_session::{AgentBackend, StopReason};
use porthole_toolrun::ToolRunner;
use porthole_toolserver::{Door, ToolReply, ToolRequest, ToolServer, Visit, picture_of, run_tool};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Mutex, mpsc};

use crate::Result;
use crate::setup::TurnSetup;
use crate::start::Turns;
use crate::worker::Worker;

/// The provider in the model name of a visitor's turns.
pub(crate) const VISITOR_PROVIDER: &str = "mcp";
/// Porthole cannot see such an agent think, so its turn ends this long after a call.
const IDLE_TIME: Duration = Duration::from_secs(60);
const MAX_NAME_BYTES: usize = 40;

#[derive(Clone)]
pub struct Visitor {
    pub(crate) id: ModelRef,
    inbox: Arc<Mutex<Inbox>>,
}

struct Inbox {
    /// The call that a turn is being started for.
    first: Option<ToolRequest>,
    calls: mpsc::UnboundedReceiver<ToolRequest>,
}

impl Inbox {
    fn new(calls: mpsc::UnboundedReceiver<ToolRequest>) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { first: None, calls }))
    }

    async fn next(&mut self) -> Option<ToolRequest> {
        match self.first.take() {
            Some(first) => Some(first),
            None => self.calls.recv().await,
        }
    }
}

impl Turns {
    /// Speaks MCP until the input ends. A call runs in the window if one is open, and otherwise here.
    pub async fn serve_mcp(
        &self,
        folder: &Path,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<()> {
        let project = self.projects.load(folder).await?;
        // Each process has a chat of its own, since only one can hold a chat's lock.
        let [here, in_window] =
            [(); 2].map(|()| Visit { project: project.root.clone(), chat: SessionId::generate() });
        let (local, calls) = mpsc::unbounded_channel();
        let inbox = Inbox::new(calls);
        let (server, mut requests) = ToolServer::new(self.served_tools(&here, &inbox).await?);
        let door = self.door().map_err(failure(ErrorCode::Storage))?;
        let routing = async move {
            while let Some(request) = requests.recv().await {
                match door.forward(&in_window, &request).await {
                    Some(reply) => request.answer(reply),
                    // The request is dropped with the error, which tells its agent.
                    None => drop(local.send(request)),
                }
            }
        };
        let hosting = tokio::spawn(self.clone().host(here, inbox));
        let served = tokio::select! {
            served = server.serve_lines(input, output) => served,
            () = routing => Ok(()),
        };
        // An idle turn now ends as done. Any other is stopped with the engine.
        let _ = tokio::time::timeout(Duration::from_secs(1), hosting).await;
        served.map_err(failure(ErrorCode::BadRequest))
    }

    /// Takes the calls that `porthole mcp serve` forwards, until Porthole closes.
    pub async fn receive_visits(self) {
        let (sender, mut calls) = mpsc::channel::<(Visit, ToolRequest)>(1);
        let answering = async { self.door()?.answer(sender).await };
        let sorting = async {
            let mut visits = HashMap::new();
            while let Some((visit, request)) = calls.recv().await {
                let chat = visits.entry(visit.chat.clone()).or_insert_with(|| {
                    let (chat, calls) = mpsc::unbounded_channel();
                    tokio::spawn(self.clone().host(visit, Inbox::new(calls)));
                    chat
                });
                // The request is dropped with the error, which tells its agent.
                drop(chat.send(request));
            }
        };
        let receiving =
            self.projects.closing.run_until_cancelled(async { tokio::join!(answering, sorting) });
        if let Some((Err(error), ())) = receiving.await {
            tracing::warn!(%error, "other agents cannot reach this window's browser");
        }
    }

    /// The store is hidden from every sandbox, so no command can make calls.
    fn door(&self) -> io::Result<Door> {
        Door::new(&self.projects.folders.store())
    }

    async fn served_tools(
        &self,
        visit: &Visit,
        inbox: &Arc<Mutex<Inbox>>,
    ) -> Result<Vec<ToolOffer>> {
        let setup = self.set_up_visit(visit, "", inbox).await?.tools;
        let allowed = setup.tools.all().into_iter().filter(|tool| setup.rules.offers(tool.spec()));
        Ok(allowed.map(|tool| tool.offer()).collect())
    }

    /// Starts a turn whenever a call comes and none runs.
    async fn host(self, visit: Visit, inbox: Arc<Mutex<Inbox>>) {
        loop {
            let mut waiting = inbox.lock().await;
            let Some(first) = waiting.next().await else { return };
            let name = porthole_text::clip(first.client.trim(), MAX_NAME_BYTES).into_owned();
            let name = if name.is_empty() { "An agent".to_owned() } else { name };
            waiting.first = Some(first);
            drop(waiting);
            let started = self.start_visit(&visit, &name, &inbox).await;
            if started.is_ok() {
                self.sessions.wait_for(&visit.chat).await;
            }
            if let Some(unserved) = inbox.lock().await.first.take() {
                let why = started.err().map(|failure| failure.message);
                unserved.answer(ToolReply::failure(
                    why.as_deref().unwrap_or("The user stopped this call."),
                ));
            }
        }
    }

    async fn start_visit(
        &self,
        visit: &Visit,
        name: &str,
        inbox: &Arc<Mutex<Inbox>>,
    ) -> Result<()> {
        let Visit { project, chat } = visit;
        let setup = self.set_up_visit(visit, name, inbox).await?;
        let _lock = self.sessions.locks.lock(chat).await;
        if self.sessions.store.session(chat).await.is_err() {
            self.sessions
                .store
                .create_session(chat, project, &format!("{name}, over MCP"), false)
                .await?;
        }
        let prompt = format!("{name} runs outside Porthole, and is calling its tools over MCP.");
        self.start(chat, Prompt::text(prompt), setup).await
    }

    async fn set_up_visit(
        &self,
        visit: &Visit,
        name: &str,
        inbox: &Arc<Mutex<Inbox>>,
    ) -> Result<TurnSetup> {
        let project = self.projects.load(&visit.project).await?;
        let id = ModelRef { provider: VISITOR_PROVIDER.to_owned(), model: name.to_owned() };
        let visitor = Worker::Visitor(Visitor { id, inbox: Arc::clone(inbox) });
        // Porthole is not told when such an agent is done, so it has no gate.
        let options = TurnOptions { gate: Some(String::new()), ..TurnOptions::default() };
        let mut setup = self.set_up(&project, &visit.chat, &options, visitor).await?;
        setup.replays_proofs = false;
        Ok(setup)
    }
}

pub(crate) struct VisitorBackend {
    runner: Arc<ToolRunner>,
    visitor: Visitor,
}

impl VisitorBackend {
    pub fn new(runner: Arc<ToolRunner>, visitor: Visitor) -> Self {
        runner.send_images();
        Self { runner, visitor }
    }

    async fn serve(&self, request: ToolRequest) -> Result<()> {
        let ToolRunner { session, cancel, .. } = self.runner.as_ref();
        let id = CallId::generate();
        let parts = vec![Part::Call { call: request.to_record(id.clone(), session) }];
        let model = self.visitor.id.clone();
        let reply = Reply { model, parts, finish: Finish::Complete, usage: Usage::default() };
        session.record(Event::Replied { reply, cost: None }).await?;
        let mut result = run_tool(&self.runner, id, &request, cancel).await?;
        let is_heard = !request.abandoned.is_cancelled();
        if is_heard
            && session.record_if(|now| !now.queued.is_empty(), Event::PromptsDelivered).await?
        {
            self.add_users_words(&mut result).await;
        }
        request.answer(result);
        Ok(())
    }

    /// What the user wrote or picked in the chat can reach the agent only with a result.
    async fn add_users_words(&self, result: &mut ToolReply) {
        let session = &self.runner.session;
        let said = session.conversation().context.unanswered().to_vec();
        result.text += "\n\nThe user wrote to you in Porthole:";
        for message in said {
            let Message::User(content) = message else { continue };
            for part in content {
                match part {
                    Content::Text { text } => result.text += &format!("\n{text}"),
                    Content::Image { image } => {
                        result.pictures.extend(picture_of(session, &image).await)
                    }
                }
            }
        }
    }
}

#[async_trait]
impl AgentBackend for VisitorBackend {
    async fn run(&mut self) -> Result<StopReason> {
        let ToolRunner { session, cancel, .. } = self.runner.as_ref();
        let mut inbox = self.visitor.inbox.lock().await;
        loop {
            if self.runner.needs_new_setup() {
                return Ok(StopReason::Reconfigure);
            }
            let next =
                cancel.run_until_cancelled(tokio::time::timeout(IDLE_TIME, inbox.next())).await;
            let has_words = !session.conversation().queued.is_empty();
            match next {
                Some(Ok(Some(request))) => Box::pin(self.serve(request)).await?,
                Some(Err(_)) if has_words => {}
                Some(Ok(None)) if has_words => return Ok(StopReason::Cancelled),
                Some(_) => return Ok(StopReason::Done),
                None => return Ok(StopReason::Cancelled),
            }
        }
    }
}
