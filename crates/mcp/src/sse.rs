//! MCP's older HTTP transport, which the client library no longer has. The server's messages come
//! as one stream of events, whose first names the address that ours are posted to.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::stream::BoxStream;
use futures::{Sink, StreamExt, TryStreamExt, future, sink};
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, Response};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use sse_stream::{Sse, SseStream};
use url::Url;

type Outgoing = Pin<Box<dyn Sink<ClientJsonRpcMessage, Error = reqwest::Error> + Send>>;
type Incoming = BoxStream<'static, ServerJsonRpcMessage>;
pub(crate) type Transport = (Outgoing, Incoming);

/// None for a server that does not speak it.
pub(crate) async fn open(http: Client, url: &Url, headers: HeaderMap) -> Option<Transport> {
    let request =
        http.get(url.clone()).headers(headers.clone()).header(ACCEPT, "text/event-stream");
    let mut events = events(request.send().await.and_then(Response::error_for_status).ok()?);
    let first = events.next().await.filter(|it| it.event.as_deref() == Some("endpoint"))?;
    // The headers hold a key, which is for this server alone.
    let endpoint = url.join(first.data?.trim()).ok().filter(|it| it.origin() == url.origin())?;

    let outgoing = sink::unfold((), move |(), message: ClientJsonRpcMessage| {
        let post = http.post(endpoint.clone()).headers(headers.clone()).json(&message);
        async move {
            let sent = post.send().await.and_then(Response::error_for_status);
            sent.map(drop).map_err(reqwest::Error::without_url)
        }
    });
    let message_in = |event: Sse| {
        serde_json::from_value(porthole_protocol::json::parse(event.data?.as_bytes()).ok()?).ok()
    };
    let incoming = events.filter_map(move |event| future::ready(message_in(event)));
    Some((Box::pin(outgoing), incoming.boxed()))
}

/// The stream ends at an error, and at an event that is larger than a message may be.
fn events(response: Response) -> BoxStream<'static, Sse> {
    let unparsed = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&unparsed);
    let bytes = response.bytes_stream().map_err(io::Error::other).and_then(move |chunk| {
        let fits = counted.fetch_add(chunk.len(), Ordering::Relaxed) < DEFAULT_MAX_LINE_LENGTH;
        future::ready(if fits { Ok(chunk) } else { Err(io::ErrorKind::FileTooLarge.into()) })
    });
    let events = SseStream::from_bytes_stream(bytes).scan((), move |(), event| {
        unparsed.store(0, Ordering::Relaxed);
        future::ready(event.ok())
    });
    events.filter(|event| future::ready(event.data.is_some())).boxed()
}
