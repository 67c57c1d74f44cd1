use porthole_protocol::{Finish, Usage};

use super::*;

#[tokio::test]
async fn a_reply_split_inside_characters_arrives_whole() {
    for protocol in PROTOCOLS {
        let calls = [("read", json!({ "path": "世界 🙂" })), ("read", json!({ "path": "b" }))];
        let step = Step::calls(calls).saying("Voilà.").reasoning("Both.").byte_by_byte();
        let mut chat = Chat::new(protocol, [step]).await;
        let reply = chat.ask().await.unwrap();

        let expected = [("read", r#"{"path":"世界 🙂"}"#), ("read", r#"{"path":"b"}"#)];
        assert_eq!(calls_of(&reply), expected, "{protocol:?}");
        assert_eq!((reasoning_of(&reply), reply.text()), ("Both.".into(), "Voilà.".into()));
        assert_eq!(reply.usage.input as usize, chat.server.requests()[0].tokens());
        let writing = Live::WritingCall { tool: "read".into() };
        let thought = Live::Reasoning { delta: "Both.".into() };
        let text = Live::Text { delta: "Voilà.".into() };
        assert_eq!(*chat.seen.lock(), [thought, text, writing.clone(), writing]);
    }
}

#[tokio::test]
async fn the_token_limit_is_told_apart_from_an_end() {
    for protocol in PROTOCOLS {
        let step = Step::call("read", json!(r#"{"path": "a"#)).hitting_the_limit();
        let reply = reply_to(protocol, step).await;
        assert_eq!(reply.finish, Finish::Length, "{protocol:?}");
        assert_eq!(calls_of(&reply), [("read", r#"{"path": "a"#)]);
    }
}

#[tokio::test]
async fn calls_are_told_apart_however_they_are_marked() {
    const A: &str = r#"{"p":"a"}"#;
    const B: &str = r#"{"p":"b"}"#;
    let (start, end_a, end_b) = (r#"{"p":"#, r#""a"}"#, r#""b"}"#);
    // Index, id, name and arguments of each piece.
    type Pieces<'a> = &'a [(Option<u8>, &'a str, &'a str, &'a str)];
    let (zero, one) = (Some(0), Some(1));
    #[rustfmt::skip]
    let cases: &[(&str, Pieces<'_>)] = &[
        ("no ids", &[(zero, "", "read", A), (one, "", "read", B)]),
        ("no indexes", &[(None, "x", "read", start), (None, "", "", end_a), (None, "y", "read", B)]),
        ("neither", &[(None, "", "read", A), (None, "", "read", start), (None, "", "", end_b)]),
        ("one index", &[(zero, "x", "read", A), (zero, "y", "read", B)]),
        ("one id", &[(zero, "x", "read", A), (one, "x", "read", B)]),
        ("one id and index", &[(zero, "x", "read", A), (zero, "x", "read", B)]),
        ("interleaved", &[(zero, "x", "read", start), (one, "y", "read", start), (zero, "", "", end_a), (one, "", "", end_b)]),
        ("interleaved by id", &[(None, "x", "read", start), (None, "y", "read", B), (None, "x", "", end_a)]),
        ("repeated heads", &[(zero, "x", "read", start), (zero, "x", "read", end_a), (zero, "x", "read", ""), (one, "y", "read", B)]),
        ("an id for each piece", &[(zero, "x", "read", start), (zero, "z", "", end_a), (one, "y", "read", B)]),
        ("late and split names", &[(zero, "x", "", A), (zero, "", "read", ""), (one, "y", "re", ""), (one, "", "ad", B)]),
    ];
    for (case, pieces) in cases {
        let pieces = pieces.iter().map(|(index, id, name, arguments)| {
            let function = json!({ "name": name, "arguments": arguments });
            json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] })
        });
        let mut chat = Chat::new(OpenaiChat, [deltas(pieces)]).await;
        let reply = chat.ask().await.unwrap();
        assert_eq!(calls_of(&reply), [("read", A), ("read", B)], "{case}");
        assert_eq!(chat.next_request().await.results().len(), 2, "{case}");
    }
}

#[tokio::test]
async fn an_id_is_kept_only_the_first_time() {
    const ID: &str = "call_0123456789abcdefghij";
    let step = || deltas([json!({ "tool_calls": [{ "id": ID, "function": { "name": "read" } }] })]);
    let mut chat = Chat::new(OpenaiChat, [step(), step()]).await;
    assert_eq!(chat.ask().await.unwrap().calls().next().unwrap().id.as_str(), ID);
    assert_ne!(chat.ask().await.unwrap().calls().next().unwrap().id.as_str(), ID);
}

#[tokio::test]
async fn arguments_may_be_parsed_already_or_missing() {
    let parsed = json!({ "index": 0, "function": { "name": "read", "arguments": { "p": 1 } } });
    let missing = json!({ "index": 1, "function": { "name": "list" } });
    let reply = reply_to(OpenaiChat, deltas([json!({ "tool_calls": [parsed, missing] })])).await;
    assert_eq!(calls_of(&reply), [("read", r#"{"p":1}"#), ("list", "{}")]);
}

#[tokio::test]
async fn loose_framing_gives_the_same_reply() {
    let first = r#"{"choices":[{"delta":{"content":"Hel"}}]}"#;
    let last = r#"{"choices":[{"delta":{"content":"lo"},"finish_reason":"eos"}]}"#;
    for body in [
        format!("\u{feff}data: {first}\r\n\r\ndata: {last}\r\n\r\ndata: [DONE]\r\n\r\n"),
        format!(": wait\n\ndata:{first}\n\ndata: ping\n\ndata:\n\nid: 4\ndata:{last}\n\n"),
        format!("data: {first}\ndata: {last}"),
        format!("data: {}\n\ndata: {last}\n\n", first.replace('[', "[\ndata: ")),
        format!("data: {{\"choices\":[]}}\n\ndata: null\n\ndata: {first}\n\ndata: {last}\n\n"),
    ] {
        assert_eq!(reply_to(OpenaiChat, Step::raw(body.clone())).await.text(), "Hello", "{body}");
    }
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let function = json!({ "name": "read", "arguments": "{}" });
    let message = json!({ "content": "Hi", "tool_calls": [{ "function": function }] });
    let blocks = json!([{ "type": "text", "text": "Hi" }, { "type": "tool_use", "name": "read", "input": {} }]);
    let items = json!([
        { "type": "message", "content": [{ "text": "Hi" }] },
        { "type": "function_call", "name": "read", "arguments": "{}" },
    ]);
    for (protocol, body) in [
        (OpenaiChat, json!({ "choices": [{ "message": message }] })),
        (Anthropic, json!({ "type": "message", "content": blocks })),
        (OpenaiResponses, json!({ "output": items })),
    ] {
        let reply = reply_to(protocol, Step::raw(format!("{body:#}"))).await;
        assert_eq!((reply.text().as_str(), calls_of(&reply)), ("Hi", vec![("read", "{}")]));
    }
}

#[tokio::test]
async fn a_finished_reply_does_not_wait_for_the_connection_to_close() {
    let last = json!({ "choices": [{ "delta": { "content": "Hi" }, "finish_reason": "stop" }] });
    let mut chat = Chat::new(OpenaiChat, [Step::raw(events([last])).left_open()]).await;
    chat.timeouts.usage_timeout = Duration::from_millis(10);
    assert_eq!(chat.ask().await.unwrap().text(), "Hi");
}

#[tokio::test]
async fn think_tags_count_only_at_the_start() {
    for (content, reasoning, text) in [
        ("\n<think>is 1 < 2?</think>\n\nYes. <think>", "is 1 < 2?", "Yes. <think>"),
        ("<thin> is no tag", "", "<thin> is no tag"),
        ("Write <think>x</think>", "", "Write <think>x</think>"),
        ("<", "", "<"),
    ] {
        let by_letter = deltas(content.chars().map(|letter| json!({ "content": letter })));
        for step in [by_letter, deltas([json!({ "content": content })])] {
            let reply = reply_to(OpenaiChat, step).await;
            assert_eq!((reasoning_of(&reply).as_str(), reply.text().as_str()), (reasoning, text));
        }
    }
}

#[tokio::test]
async fn content_may_be_a_list_with_thoughts() {
    let thought = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
    let content = json!([thought, { "type": "text", "text": "Oui." }]);
    let reply = reply_to(OpenaiChat, deltas([json!({ "content": content })])).await;
    assert_eq!((reasoning_of(&reply), reply.text()), ("Hm.".into(), "Oui.".into()));
}

#[tokio::test]
async fn items_that_close_only_at_the_end_are_not_doubled() {
    let done = |item| json!({ "type": "response.output_item.done", "item": item });
    let stream = events([
        json!({ "type": "response.reasoning_text.delta", "delta": "Hm." }),
        json!({ "type": "response.output_text.delta", "delta": "Hi" }),
        done(json!({ "type": "reasoning", "summary": [{ "text": "Hm." }] })),
        done(json!({ "type": "message", "content": [{ "text": "Hi" }] })),
        json!({ "type": "response.completed", "response": {} }),
    ]);
    let parts = [Part::Reasoning { text: "Hm.".into(), signature: None }, Part::text("Hi")];
    assert_eq!(reply_to(OpenaiResponses, Step::raw(stream)).await.parts, parts);
}

#[tokio::test]
async fn cached_and_reasoning_tokens_are_counted_once() {
    let usage = json!({
        "prompt_tokens": 100,
        "prompt_tokens_details": { "cached_tokens": 70, "cache_write_tokens": 20 },
        "completion_tokens": 5,
        "total_tokens": 145,
    });
    let choice = json!({ "delta": { "content": "Hi" }, "finish_reason": "stop" });
    let stream = events([json!({ "choices": [choice], "usage": usage })]);
    let expected = Usage { input: 10, cache_read: 70, cache_write: 20, output: 45 };
    assert_eq!(reply_to(OpenaiChat, Step::raw(stream)).await.usage, expected);
}
