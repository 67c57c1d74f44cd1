//! OpenAI's Responses API, with nothing stored on the server.

mod request;
mod stream;

pub(super) use request::encode;
pub(super) use stream::Stream;
