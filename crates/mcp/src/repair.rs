//! Repairs the text of a server's messages. The client library silently drops a message that it
//! cannot parse, and the call would wait until it timed out.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::sync::Arc;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use porthole_protocol::json::without_lone_surrogates;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::Sse;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

type Events = BoxStream<'static, Result<Sse, sse_stream::Error>>;
type HttpResult<T> = Result<T, StreamableHttpError<reqwest::Error>>;

/// A line that is too long passes in pieces, and the library then refuses it.
pub(crate) fn repaired_lines(
    output: impl AsyncRead + Send + Unpin + 'static,
) -> impl AsyncRead + Send + Unpin + 'static {
    let lines = stream::try_unfold(BufReader::new(output), |mut output| async move {
        let mut line = Vec::new();
        (&mut output).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await?;
        io::Result::Ok((!line.is_empty()).then(|| (Cursor::new(repaired(line)), output)))
    });
    StreamReader::new(lines.fuse().boxed())
}

fn repaired(message: Vec<u8>) -> String {
    String::from_utf8(without_lone_surrogates(message))
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn repaired_events(events: Events) -> Events {
    let repair = |mut event: Sse| {
        event.data = event.data.map(|data| repaired(data.into_bytes()));
        event
    };
    events.map_ok(repair).boxed()
}

#[derive(Clone)]
pub(crate) struct RepairingClient(pub reqwest::Client);

impl StreamableHttpClient for RepairingClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> HttpResult<StreamableHttpPostResponse> {
        Ok(match self.0.post_message(uri, message, session, token, headers).await? {
            StreamableHttpPostResponse::Sse(events, session) => {
                StreamableHttpPostResponse::Sse(repaired_events(events), session)
            }
            other => other,
        })
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> HttpResult<Events> {
        self.0.get_stream(uri, session, last_event, token, headers).await.map(repaired_events)
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> HttpResult<()> {
        self.0.delete_session(uri, session, token, headers).await
    }
}
