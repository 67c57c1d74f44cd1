//! Wire protocols, retries, and what each model can do.
//!
//! [`connect`] gives a [`Model`], which turns a context into one reply. This crate knows nothing of
//! sessions, config files or where keys are kept.

mod address;
mod catalogue;
mod connection;
mod discovery;
mod endpoint;
mod error;
mod error_response;
mod http;
mod providers;
mod quirks;
mod reply_limit;
mod retry;
mod routes;
mod sse;
#[cfg(test)]
mod tests;
mod tokens;
mod wire;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use connection::Connection;
pub use discovery::{
    ListedModel, ModelFacts, ask_about, check_key, is_catalogued, list_models, model_info,
    sort_by_preference,
};
pub use endpoint::{Endpoint, Service};
pub use error::{ModelError, Problem};
use http::Server;
pub use http::{client_builder, client_for, root_cause};
use porthole_protocol::{BlobId, Effort, Live, Message, ModelInfo, Part, Reply, ToolOffer};
pub use providers::{Access, KNOWN_PROVIDERS, KnownProvider};
use retry::Timeouts;
pub use tokens::{TokenSource, Tokens};

#[async_trait]
pub trait Model: Send + Sync {
    fn info(&self) -> &ModelInfo;

    fn image_limit(&self) -> ImageLimit {
        ImageLimit::USUAL
    }

    /// False too once its server has refused a request for its images.
    fn sees_images(&self) -> bool {
        self.info().vision
    }

    /// Streams one reply, with retries. To cancel it, drop the future.
    ///
    /// `watch` is given `Text`, `Reasoning`, `WritingCall` and `Retrying`. The reply's call ids are
    /// unique. If it finished with `Length`, its last call may be cut short and must not be run.
    async fn reply(
        &self,
        request: &ChatRequest<'_>,
        watch: &(dyn Fn(Live) + Send + Sync),
    ) -> Result<Reply, ModelError>;
}

/// What one request may hold. Past it, the oldest images are left out.
#[derive(Clone, Copy, Debug)]
pub struct ImageLimit {
    pub count: usize,
    pub bytes: usize,
}

impl ImageLimit {
    /// Anthropic's count, and what leaves room in base64 under Gemini's 20 MB for a request.
    const USUAL: Self = Self { count: 100, bytes: 12 * 1024 * 1024 };
}

#[derive(Clone, Copy)]
pub struct ChatRequest<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    /// An image that is missing here, or that the model cannot see, becomes a short note.
    pub images: &'a HashMap<BlobId, Arc<[u8]>>,
    pub tools: &'a [ToolOffer],
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub reasoning: Reasoning,
    pub peek: Option<OnProgress<'a>>,
}

/// A callback that gets the reply so far each time it grows. The stream may still break off.
pub type OnProgress<'a> = &'a (dyn Fn(&[Part]) + Send + Sync);

/// How hard the model is asked to think. By default that is left to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reasoning {
    pub effort: Option<Effort>,
    /// The thinking budget in tokens, for models that take a budget and no effort.
    pub budget: Option<u32>,
}

impl<'a> ChatRequest<'a> {
    /// A side request, such as for a title: text only, with no tools.
    pub fn plain(system: &'a str, messages: &'a [Message]) -> Self {
        static NO_IMAGES: LazyLock<HashMap<BlobId, Arc<[u8]>>> = LazyLock::new(HashMap::new);
        Self {
            system,
            messages,
            images: &NO_IMAGES,
            tools: &[],
            temperature: None,
            top_p: None,
            reasoning: Reasoning::default(),
            peek: None,
        }
    }
}

/// Checks the endpoint's settings and sends nothing. Keep the model: it holds open connections,
/// and what it has learned of its server.
pub fn connect(endpoint: Endpoint, info: ModelInfo) -> Result<Arc<dyn Model>, ModelError> {
    let server = Server::for_model(&endpoint, &info.id.model)?;
    let timeouts = if server.local { Timeouts::LOCAL } else { Timeouts::HOSTED };
    Ok(Arc::new(Connection::new(server, info, timeouts)))
}
