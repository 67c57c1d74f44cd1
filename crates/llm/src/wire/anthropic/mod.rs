//! Anthropic's Messages API.

mod request;
mod stream;

pub(super) use request::encode;
pub(super) use stream::Stream;
