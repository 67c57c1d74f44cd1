//! Tests a key where the list of models cannot, since it is public or absent.

use std::time::Duration;

use porthole_protocol::{Content, Message, ModelInfo};

use super::fetch;
use crate::http::Server;
use crate::{ChatRequest, Endpoint, ModelError, Problem, wire};

/// An account may lack a model, so one refusal says little of its key.
const MAX_TRIES: usize = 4;
/// The lowest limit that OpenAI accepts.
const REPLY_TOKENS: u32 = 16;
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Asks for a reply of a few tokens, unless listing the models has tested the key. Gives the place
/// of the first model that is known to work.
pub async fn check_key(endpoint: &Endpoint, models: &[ModelInfo]) -> Result<usize, ModelError> {
    let has_own_check = endpoint.known().is_some_and(|known| known.key_check.is_some())
        || endpoint.service.as_ref().is_some_and(|service| service.key_check_url.is_some());
    if has_own_check || endpoint.clean_key().is_none() && endpoint.tokens.is_none() {
        return Ok(0);
    }
    let anonymous = Endpoint { key: None, tokens: None, headers: Vec::new(), ..endpoint.clone() };
    let has_list = matches!(fetch(&Server::new(endpoint)?).await, Ok(Some(_)));
    if has_list && matches!(fetch(&Server::new(&anonymous)?).await, Err(Problem::NoKey { .. })) {
        return Ok(0);
    }
    let mut refusal = None;
    for (place, model) in models.iter().enumerate().take(MAX_TRIES) {
        let server = Server::for_model(endpoint, &model.id.model)?;
        match ask_briefly(&server, model).await {
            Ok(()) | Err(Problem::RateLimited { .. }) => return Ok(place),
            Err(problem @ Problem::Unreachable { .. }) => return Err(server.error(problem)),
            // The listed model exists, and the server got past the key to another complaint.
            Err(problem) if has_list && !problem.is_about_access() => return Ok(place),
            Err(problem) => refusal = refusal.or(Some(server.error(problem))),
        }
    }
    refusal.map_or(Ok(0), Err)
}

async fn ask_briefly(server: &Server, model: &ModelInfo) -> Result<(), Problem> {
    let messages = [Message::User(vec![Content::text("Say OK.")])];
    let request = ChatRequest::plain("", &messages);
    let info = ModelInfo { output: REPLY_TOKENS, ..model.clone() };
    let outgoing = wire::encode(server.endpoint.protocol, &request, &info, server.quirks);
    let answer = tokio::time::timeout(TIME_LIMIT, server.send(server.post_reply(&outgoing))).await;
    answer.map_err(|_| Problem::Stalled(TIME_LIMIT))?.map(drop)
}
