//! Replays what llama.cpp b9222 answered while it served SmolLM2-1.7B-Instruct. The files are byte
//! for byte what it sent, but for `props.json`, which is cut down to a few of its fields.

use porthole_protocol::{ErrorCode, Finish, Usage};

use super::*;
use crate::Problem;

macro_rules! recorded {
    ($name:literal) => {
        include_str!(concat!("recorded/", $name))
    };
}

fn serve(server: &ModelServer, path: &str, status: u16, body: &str) {
    server.serve(path, status, serde_json::from_str(body).unwrap());
}

#[tokio::test]
async fn text() {
    let whole = reply_to(OpenaiChat, Step::raw(recorded!("chat-text.sse")).byte_by_byte()).await;
    assert_eq!((whole.text().as_str(), whole.finish), ("The café world.", Finish::Complete));
    let short = reply_to(OpenaiChat, Step::raw(recorded!("chat-length.sse"))).await;
    assert_eq!((short.text().as_str(), short.finish), ("1. One\n2", Finish::Length));
}

#[tokio::test]
async fn calls_in_each_protocol() {
    let (a, b) = (("read", r#"{"filePath": "a.txt"}"#), ("read", r#"{"filePath": "b.txt"}"#));
    let usage = |input, cache_read, output| Usage { input, cache_read, cache_write: 0, output };
    for (protocol, stream, calls, usage) in [
        (OpenaiChat, recorded!("chat-calls.sse"), vec![a, b], usage(281, 5, 51)),
        (Anthropic, recorded!("anthropic-call.sse"), vec![a], usage(7, 275, 32)),
        (OpenaiResponses, recorded!("responses-call.sse"), vec![a], usage(1, 281, 32)),
    ] {
        let reply = reply_to(protocol, Step::raw(stream)).await;
        assert_eq!((calls_of(&reply), reply.usage), (calls, usage));
    }
}

#[tokio::test]
async fn a_stream_cut_anywhere_before_its_end_gives_no_calls() {
    for (protocol, stream, end) in [
        (OpenaiChat, recorded!("chat-calls.sse"), r#""finish_reason":"tool_calls""#),
        (Anthropic, recorded!("anthropic-call.sse"), r#""stop_reason":"tool_use""#),
        (OpenaiResponses, recorded!("responses-call.sse"), "response.completed"),
    ] {
        let mut chat = Chat::new(protocol, []).await;
        for length in ("event:".len()..stream.find(end).unwrap()).step_by(61) {
            chat.messages.truncate(1);
            chat.server.push(Step::raw(&stream[..length]));
            assert_eq!(chat.ask().await.unwrap().text(), "Done.", "{protocol:?} at {length}");
        }
    }
}

#[tokio::test]
async fn an_overflow() {
    let mut chat = Chat::new(OpenaiChat, [Step::error(400, recorded!("overflow.json"))]).await;
    assert_eq!(chat.ask().await.unwrap_err().code(), ErrorCode::ContextOverflow);
}

#[tokio::test]
async fn the_window_it_was_started_with_and_a_wrong_key() {
    let Chat { server, endpoint, .. } = Chat::new(OpenaiChat, []).await;
    serve(&server, "/v1/models", 200, recorded!("models.json"));
    serve(&server, "/props", 200, recorded!("props.json"));
    let info = describe(&endpoint, "any-name").await;
    assert_eq!((info.context, info.output, info.vision), (2048, 512, false));

    serve(&server, "/props", 401, recorded!("wrong-key.json"));
    assert_eq!(list_models(&endpoint).await.unwrap_err().code(), ErrorCode::Auth);
}

#[tokio::test]
async fn a_template_that_drops_tools_is_found_out() {
    for supported in [true, false] {
        let step = Step::raw(recorded!("chat-text.sse")).header("server", "llama.cpp");
        let mut chat = Chat::new(OpenaiChat, [step]).await;
        let mut props: Value = serde_json::from_str(recorded!("props.json")).unwrap();
        props["chat_template_caps"]["supports_tools"] = supported.into();
        chat.server.serve("/props", 200, props);
        let problem = chat.ask().await.err().map(|error| error.problem);
        assert_eq!(matches!(problem, Some(Problem::NoTools { .. })), !supported);
    }
}
