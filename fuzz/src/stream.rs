//! The input is the body of a model's reply. It is served on loopback, to each wire protocol.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use axum::body::Body;
use bytes::Bytes;
use parking_lot::Mutex;
use porthole_llm::{ChatRequest, Endpoint, Model};
use porthole_protocol::WireProtocol::{Anthropic, OpenaiChat, OpenaiResponses};
use porthole_protocol::{CallId, Content, Live, Message, ModelInfo, Part, Reply, WireProtocol};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

/// Odd, so that letters of several bytes are split too.
const SMALL_CHUNK: usize = 37;

static CHUNKS: Mutex<Vec<Bytes>> = Mutex::new(Vec::new());
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap());
static MODELS: LazyLock<[Arc<dyn Model>; 3]> = LazyLock::new(|| {
    let url = RUNTIME.block_on(serve());
    [OpenaiChat, Anthropic, OpenaiResponses].map(|protocol| connect(protocol, &url))
});

pub fn check(input: &[u8]) {
    for model in MODELS.iter() {
        let [whole, in_pieces] = [usize::MAX, SMALL_CHUNK].map(|size| {
            *CHUNKS.lock() = input.chunks(size).map(Bytes::copy_from_slice).collect();
            RUNTIME.block_on(first_attempt(model.as_ref())).map(without_call_ids)
        });
        assert_eq!(whole, in_pieces);
    }
}

async fn first_attempt(model: &dyn Model) -> Option<Reply> {
    let failed = CancellationToken::new();
    let watch = |live| {
        if matches!(live, Live::Retrying { .. }) {
            failed.cancel();
        }
    };
    let messages = [Message::User(vec![Content::text("Hello")])];
    let request = ChatRequest::plain("", &messages);
    failed.run_until_cancelled(model.reply(&request, &watch)).await?.ok()
}

/// They have to be unique, and some are made up at random.
fn without_call_ids(mut reply: Reply) -> Reply {
    let mut seen = HashSet::new();
    for part in &mut reply.parts {
        if let Part::Call { call } = part {
            assert!(seen.insert(std::mem::replace(&mut call.id, CallId::new(""))));
        }
    }
    reply
}

async fn serve() -> String {
    use axum::serve::ListenerExt;

    let reply = async |_request: Bytes| {
        let chunks = CHUNKS.lock().clone().into_iter().map(Ok::<_, Infallible>);
        Body::from_stream(futures::stream::iter(chunks))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(reply)).into_future());
    url
}

fn connect(protocol: WireProtocol, url: &str) -> Arc<dyn Model> {
    let endpoint = Endpoint {
        id: "fuzz".to_owned(),
        name: "Fuzz".to_owned(),
        protocol,
        base_url: url.to_owned(),
        key: None,
        tokens: None,
        headers: Vec::new(),
        service: None,
    };
    let info = ModelInfo {
        id: "fuzz/model".parse().unwrap(),
        context: 100_000,
        output: 1000,
        vision: false,
        price: None,
        variants: Vec::new(),
    };
    porthole_llm::connect(endpoint, info).unwrap()
}
