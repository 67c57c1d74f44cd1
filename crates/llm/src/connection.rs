//! A model behind a server: sends a request, reads the stream, and tries again where that helps.

use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::{Live, ModelInfo, Reply};
use reqwest::Response;
use reqwest::header::SERVER;
use tokio::sync::OnceCell;

use crate::discovery::llama_cpp_drops_tools;
use crate::error_response::ErrorResponse;
use crate::http::Server;
use crate::quirks::Quirks;
use crate::retry::Timeouts;
use crate::sse::{Event, Events, MAX_HELD, MAX_HELD_MB};
use crate::wire::{self, Draft, Flow, OutgoingRequest};
use crate::{ChatRequest, ImageLimit, Model, ModelError, OnProgress, Problem, reply_limit};

pub(crate) struct Connection {
    server: Server,
    info: ModelInfo,
    timeouts: Timeouts,
    /// The provider's known quirks, and those learned from its refusals.
    quirks: Mutex<Quirks>,
    drops_tools: OnceCell<bool>,
}

#[async_trait]
impl Model for Connection {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn image_limit(&self) -> ImageLimit {
        ImageLimit { count: self.quirks.lock().most_images, ..ImageLimit::USUAL }
    }

    fn sees_images(&self) -> bool {
        let quirks = self.quirks.lock();
        self.info().vision && quirks.sees && quirks.most_images > 0
    }

    async fn reply(
        &self,
        request: &ChatRequest<'_>,
        watch: &(dyn Fn(Live) + Send + Sync),
    ) -> Result<Reply, ModelError> {
        let mut quirks = *self.quirks.lock();
        let mut outgoing = self.encode(request, quirks);
        let mut retries = 0;
        loop {
            let problem = match self.attempt(request, &outgoing, watch).await {
                Ok(reply) => {
                    self.quirks.lock().learn(quirks);
                    return Ok(reply);
                }
                Err(problem) => problem,
            };
            let wait = match self.apply_workaround(request, quirks, &outgoing, &problem) {
                Some(changed) => {
                    (quirks, outgoing) = changed;
                    Some(Duration::ZERO)
                }
                None => self.timeouts.wait(&problem, retries),
            };
            let Some(wait) = wait else { return Err(self.server.error(problem)) };
            retries += 1;
            let reason = format!("{} {problem}", self.server.endpoint.name);
            tracing::debug!(retries, ?wait, reason, "asking the model again");
            let wait_ms = u64::try_from(wait.as_millis()).unwrap_or(u64::MAX);
            watch(Live::Retrying { attempt: retries, wait_ms, reason });
            tokio::time::sleep(wait).await;
        }
    }
}

impl Connection {
    pub fn new(server: Server, info: ModelInfo, timeouts: Timeouts) -> Self {
        let quirks = Mutex::new(server.quirks);
        Self { server, info, timeouts, quirks, drops_tools: OnceCell::new() }
    }

    fn encode(&self, request: &ChatRequest<'_>, quirks: Quirks) -> OutgoingRequest {
        let mut outgoing = wire::encode(self.server.endpoint.protocol, request, &self.info, quirks);
        if let Some(workspace) = self.server.endpoint.workspace() {
            outgoing.body["workspaceid"] = workspace.into();
        }
        outgoing
    }

    /// The request without what the server objected to, if it held any such thing.
    fn apply_workaround(
        &self,
        request: &ChatRequest<'_>,
        quirks: Quirks,
        sent: &OutgoingRequest,
        problem: &Problem,
    ) -> Option<(Quirks, OutgoingRequest)> {
        let (Problem::Refused { said } | Problem::NoCredit { said } | Problem::PlanLimit { said }) =
            problem
        else {
            return None;
        };
        let lowered = reply_limit::lowered(said, self.info.output.min(quirks.most_reply_tokens));
        let lowered = lowered.map(|most_reply_tokens| Quirks { most_reply_tokens, ..quirks });
        let is_about_request = matches!(problem, Problem::Refused { .. });
        let others = quirks.workarounds(said).filter(|_| is_about_request);
        let mut candidates =
            lowered.into_iter().chain(others).map(|quirks| (quirks, self.encode(request, quirks)));
        candidates.find(|(_, outgoing)| outgoing != sent)
    }

    async fn attempt(
        &self,
        request: &ChatRequest<'_>,
        outgoing: &OutgoingRequest,
        watch: &(dyn Fn(Live) + Send + Sync),
    ) -> Result<Reply, Problem> {
        let post = self.server.post_reply(outgoing);
        let idle_timeout = self.timeouts.idle_timeout;
        let response = tokio::time::timeout(idle_timeout, self.server.send(post)).await;
        let response = response.map_err(|_| Problem::Stalled(idle_timeout))??;
        if !request.tools.is_empty() && self.drops_tools(&response).await {
            return Err(Problem::NoTools { said: "its chat template cannot show tools".into() });
        }
        let mut draft = Draft::new(watch);
        self.read(response, &mut draft, request.peek).await?;
        draft.into_reply(self.info.id.clone(), request)
    }

    /// llama.cpp says nothing when its template leaves the tools out of the prompt.
    async fn drops_tools(&self, response: &Response) -> bool {
        response.headers().get(SERVER).is_some_and(|name| name == "llama.cpp")
            && *self.drops_tools.get_or_init(|| llama_cpp_drops_tools(&self.server)).await
    }

    async fn read(
        &self,
        response: Response,
        draft: &mut Draft<'_>,
        peek: Option<OnProgress<'_>>,
    ) -> Result<(), Problem> {
        let mut decoder = wire::decoder(self.server.endpoint.protocol);
        let mut events = Events::new(&self.server, response);
        let (mut understood, mut foreign) = (false, false);
        loop {
            let finished = draft.ending.is_some();
            let idle_timeout =
                if finished { self.timeouts.usage_timeout } else { self.timeouts.idle_timeout };
            let event = match events.next(idle_timeout).await {
                Ok(Some(Event::Json(event))) => event,
                Ok(Some(Event::Done)) => break,
                // Only the usage can be missing by now.
                Ok(None) | Err(_) if finished => break,
                Ok(None) if foreign && !understood => {
                    return Err(Problem::Garbled("no part of a reply".into()));
                }
                Ok(None) => return Err(Problem::Cut),
                Err(problem) => return Err(problem),
            };
            match decoder.take(&event, draft) {
                Flow::More => understood = true,
                Flow::Unknown => foreign = true,
                Flow::Done => break,
                Flow::Error => {
                    let refusal =
                        ErrorResponse { status: None, body: &event.to_string(), wait: None };
                    return Err(refusal.problem(&self.server.endpoint));
                }
            }
            if draft.size() > MAX_HELD {
                return Err(Problem::TooLong(MAX_HELD_MB));
            }
            if let Some(peek) = peek {
                peek(draft.parts());
            }
        }
        decoder.finish(draft);
        Ok(())
    }
}
