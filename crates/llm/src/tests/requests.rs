use porthole_protocol::{Finish, Image};

use super::*;

impl Chat {
    fn image(&mut self, size: usize) -> Content {
        let blob = BlobId::new(self.images.len().to_string());
        self.images.insert(blob.clone(), vec![0; size].into());
        Content::Image { image: Image { blob, media_type: "image/png".into() } }
    }

    fn set_last_result(&mut self, new_content: Vec<Content>) {
        let Some(Message::Result { content, .. }) = self.messages.last_mut() else {
            panic!("the conversation does not end with a result");
        };
        *content = new_content;
    }
}

#[tokio::test]
async fn each_protocol_carries_the_key_the_system_prompt_and_the_tools() {
    for protocol in PROTOCOLS {
        let mut chat = Chat::new(protocol, []).await;
        chat.endpoint.key = Some(format!(" {KEY}\r\n"));
        chat.endpoint.headers = vec![("X-Team".into(), "blue".into())];
        let request = chat.next_request().await;
        match protocol {
            Anthropic => assert_eq!(request.headers["x-api-key"], KEY),
            _ => assert_eq!(request.headers["authorization"], format!("Bearer {KEY}")),
        }
        assert_eq!(request.headers["x-team"], "blue");
        assert_eq!((request.system().as_str(), request.tools()), ("Be brief.", vec!["read"]));
    }
}

#[tokio::test]
async fn a_base_url_is_taken_as_people_paste_it() {
    for end in ["", "/", "/v1/ ", "/v1/chat/completions", "/v1?api-version=1"] {
        let mut chat = Chat::new(OpenaiChat, []).await;
        chat.endpoint.base_url = chat.endpoint.base_url.replace("/v1", end);
        assert_eq!(chat.ask().await.unwrap().text(), "Done.", "{end}");
    }
}

#[tokio::test]
async fn an_untidy_history_is_valid_in_every_protocol() {
    for protocol in PROTOCOLS {
        let broken = [("no such.tool", json!(r#"{"path": "#)), ("read", json!([1]))];
        let thought_only = Step::text("").reasoning("Hm.").hitting_the_limit();
        let mut chat = Chat::new(protocol, [thought_only, Step::calls(broken)]).await;
        assert_eq!(chat.ask().await.unwrap().finish, Finish::Length);
        chat.messages.extend([user("One."), user(" ")]);
        chat.ask().await.unwrap();
        chat.set_last_result(vec![Content::text("")]);
        chat.messages.extend([user("Two."), user("Three.")]);

        let request = chat.next_request().await;
        assert_eq!(request.results(), ["inside", "(no output)"], "{protocol:?}");
        assert_eq!(request.user_texts().join("\n\n"), "Begin.\n\nOne.\n\nTwo.\n\nThree.");
        assert!(!request.contains("Hm."));
    }
}

#[tokio::test]
async fn reasoning_goes_back_only_to_the_model_that_wrote_it() {
    for first in PROTOCOLS {
        for second in PROTOCOLS {
            let steps = [read_call().reasoning("Look first."), read_call()];
            let mut chat = Chat::new(first, steps).await;
            chat.ask().await.unwrap();
            let own = chat.next_request().await;
            assert!(own.contains("Look first."), "{first:?}");
            assert_eq!(own.contains("scripted-seal"), first != OpenaiChat);

            chat.switch_to("test", second, "other");
            let other = chat.next_request().await;
            assert!(!other.contains("Look first.") && !other.contains("scripted-seal"));
            assert_eq!(other.results().len(), 2);
        }
    }
}

#[tokio::test]
async fn reasoning_details_go_back_joined_up() {
    let piece = |text, signature| {
        let detail = json!({ "type": "reasoning.text", "text": text, "signature": signature });
        json!({ "reasoning": text, "reasoning_details": [detail] })
    };
    let answer = json!({ "content": "Hi" });
    let step = deltas([piece("Lo", ""), piece("ok.", ""), piece("", "sig"), answer]);
    let mut chat = Chat::new(OpenaiChat, [step]).await;
    chat.ask().await.unwrap();
    chat.messages.push(user("More."));
    let expected = json!({
        "role": "assistant",
        "content": "Hi",
        "reasoning": "Look.",
        "reasoning_details": [{ "type": "reasoning.text", "text": "Look.", "signature": "sig" }],
    });
    assert_eq!(chat.next_request().await.body["messages"][2], expected);
}

#[tokio::test]
async fn images_reach_a_model_that_sees_and_become_notes_otherwise() {
    for protocol in PROTOCOLS {
        let mut chat = Chat::new(protocol, [read_call()]).await;
        chat.ask().await.unwrap();
        let (shown, attached, lost) = (chat.image(3), chat.image(3), chat.image(3));
        let huge = chat.image(4_000_000);
        chat.images.remove(&BlobId::new("2"));
        chat.set_last_result(vec![Content::text("A page"), shown]);
        chat.messages.push(Message::User(vec![attached, lost, huge]));
        let request = chat.next_request().await;
        assert_eq!(request.images(), 2, "{protocol:?}");
        assert!(request.contains("AAAA"));
        assert!(request.contains("no longer available") && request.contains("too large"));

        chat.info.vision = false;
        chat.switch_to("test", protocol, "blind");
        chat.messages.push(user("Again."));
        let request = chat.next_request().await;
        assert_eq!(request.images(), 0);
        assert!(request.last_result().contains("cannot see images"));
    }
}

#[tokio::test]
async fn old_images_go_in_batches_so_that_the_cache_lasts() {
    let mut chat = Chat::new(OpenaiChat, []).await;
    chat.switch_to("groq", OpenaiChat, "sees-five");
    let mut counts = Vec::new();
    for _ in 0..9 {
        let image = chat.image(3);
        chat.messages.push(Message::User(vec![image]));
        counts.push(chat.next_request().await.images());
    }
    assert_eq!(counts, [1, 2, 3, 4, 5, 3, 4, 5, 3]);
}

#[tokio::test]
async fn a_refused_image_blocks_neither_the_session_nor_the_next_image() {
    let refusal = || Step::error(400, "Could not process image");
    let mut chat = Chat::new(Anthropic, [refusal(), refusal(), Step::text("No."), refusal()]).await;
    for _ in 0..2 {
        let images = vec![chat.image(3), chat.image(3)];
        chat.messages.push(Message::User(images));
        chat.ask().await.unwrap();
    }
    let counts: Vec<_> = chat.server.requests().iter().map(ModelRequest::images).collect();
    assert_eq!(counts, [2, 1, 0, 4, 1]);
}

#[tokio::test]
async fn a_model_that_turns_out_blind_is_not_shown_images_again() {
    let mut chat = Chat::new(OpenaiChat, [refusal(400, "unknown variant `image_url`")]).await;
    for _ in 0..2 {
        let image = chat.image(3);
        chat.messages.push(Message::User(vec![image]));
        chat.ask().await.unwrap();
    }
    let counts: Vec<_> = chat.server.requests().iter().map(ModelRequest::images).collect();
    assert_eq!(counts, [1, 0, 0]);
}

#[tokio::test]
async fn a_request_begins_with_the_one_before_it() {
    for (protocol, field) in [(OpenaiChat, "messages"), (OpenaiResponses, "input")] {
        let steps = [read_call().reasoning("Hm."), read_call().saying("And."), read_call()];
        let mut chat = Chat::new(protocol, steps).await;
        let mut before = chat.next_request().await.body;
        for _ in 0..3 {
            let after = chat.next_request().await.body;
            assert!(
                after[field].as_array().unwrap().starts_with(before[field].as_array().unwrap())
            );
            assert_eq!(after["tools"], before["tools"]);
            before = after;
        }
    }
}

#[tokio::test]
async fn anthropic_caches_the_system_prompt_and_the_last_two_turns() {
    let mut chat = Chat::new(Anthropic, [read_call(), read_call()]).await;
    chat.ask().await.unwrap();
    chat.ask().await.unwrap();
    let body = chat.next_request().await.body;
    let messages = body["messages"].as_array().unwrap().iter();
    let marked: Vec<_> =
        messages.map(|turn| turn["content"][0]["cache_control"].is_object()).collect();
    assert_eq!(marked, [false, false, true, false, true]);
    assert!(body["system"][0]["cache_control"].is_object());
}

#[tokio::test]
async fn thoughts_that_are_bound_to_their_prompt_may_be_dropped() {
    let mut chat = Chat::new(Anthropic, []).await;
    chat.reasoning.effort = Some(porthole_protocol::Effort::None);
    for model in ["claude-opus-5-5", "claude-opus-9", "global.anthropic.claude-opus-5-5@default"] {
        chat.switch_to("anthropic", Anthropic, model);
        let request = chat.next_request().await;
        let binding = &request.body["thinking"]["block_binding"];
        assert_eq!(binding["prefix_mismatch_behavior"], "drop_block", "{model}");
        assert!(request.headers.contains_key("anthropic-beta"));
        chat.messages.push(user("Go on."));
    }
    chat.switch_to("anthropic", Anthropic, "claude-3-7-sonnet-20250219");
    assert_eq!(chat.next_request().await.body.get("thinking"), None);
}

#[tokio::test]
async fn responses_are_not_stored_and_tools_are_not_strict() {
    let body = Chat::new(OpenaiResponses, []).await.next_request().await.body;
    assert_eq!((&body["store"], &body["tools"][0]["strict"]), (&json!(false), &json!(false)));
}

/// The request that a provider gets after another model's call and a word from the user.
async fn taken_over_by(provider: &str) -> Value {
    let mut chat = Chat::new(OpenaiChat, [read_call()]).await;
    chat.schema = json!({
        "additionalProperties": false,
        "properties": { "const": { "type": ["string", "null"], "const": "a", "format": "uri" } },
    });
    chat.ask().await.unwrap();
    chat.messages.push(user("Go on."));
    chat.switch_to(provider, OpenaiChat, "anthropic/any");
    chat.next_request().await.body
}

#[tokio::test]
async fn known_providers_get_what_they_insist_on() {
    let mistral = taken_over_by("mistral").await;
    assert_eq!(mistral["messages"][3]["tool_call_id"].as_str().unwrap().len(), 9);
    assert_eq!(mistral["messages"][4]["role"], "assistant");
    assert_eq!(mistral.get("stream_options"), None);

    let gemini = taken_over_by("google").await;
    let extra = &gemini["messages"][2]["tool_calls"][0]["extra_content"];
    assert_eq!(extra["google"]["thought_signature"], "skip_thought_signature_validator");
    let properties = json!({ "const": { "type": "string", "enum": ["a"] } });
    let schema = &gemini["tools"][0]["function"]["parameters"];
    assert_eq!(*schema, json!({ "type": "object", "properties": properties }));

    assert_eq!(taken_over_by("deepseek").await["messages"][2]["reasoning_content"], "");
    assert_eq!(taken_over_by("openai").await["max_completion_tokens"], 1000);
    assert_eq!(taken_over_by("openrouter").await["cache_control"]["type"], "ephemeral");
}

#[tokio::test]
async fn a_thought_signature_goes_back_with_its_call() {
    let extra = json!({ "google": { "thought_signature": "sig" } });
    let call = json!({ "function": { "name": "read" }, "extra_content": extra });
    let mut chat = Chat::new(OpenaiChat, [deltas([json!({ "tool_calls": [call] })])]).await;
    chat.ask().await.unwrap();
    let body = chat.next_request().await.body;
    assert_eq!(body["messages"][2]["tool_calls"][0]["extra_content"], extra);
}

#[tokio::test]
async fn a_servers_own_id_goes_back_once_and_only_to_its_model() {
    let call = json!({ "id": "call_7", "function": { "name": "read<|channel|>commentary" } });
    let step = || deltas([json!({ "tool_calls": [call] })]);
    let mut chat = Chat::new(OpenaiChat, [step(), step()]).await;
    assert_eq!(calls_of(&chat.ask().await.unwrap()), [("read", "{}")]);
    chat.ask().await.unwrap();
    let times = |request: ModelRequest| request.body.to_string().matches("\"call_7\"").count();
    assert_eq!(times(chat.next_request().await), 2);
    chat.messages.push(user("Go on."));
    chat.switch_to("other", OpenaiChat, "model");
    assert_eq!(times(chat.next_request().await), 0);
}

#[tokio::test]
async fn each_message_goes_back_with_its_phase() {
    let phases = ["commentary", "final_answer"];
    let output =
        phases.map(|it| json!({ "type": "message", "phase": it, "content": [{ "text": "Hi" }] }));
    let whole = json!({ "type": "response.completed", "response": { "output": output } });
    let mut chat = Chat::new(OpenaiResponses, [Step::raw(events([whole]))]).await;
    chat.ask().await.unwrap();
    chat.messages.push(user("Go on."));
    let input = &chat.next_request().await.body["input"];
    assert_eq!([&input[1]["phase"], &input[2]["phase"]], phases);
}

#[tokio::test]
async fn mistral_gets_its_thinking_back_in_the_content() {
    let mut chat = Chat::new(OpenaiChat, [read_call().reasoning("Hm.")]).await;
    chat.switch_to("mistral", OpenaiChat, "mistral-large-latest");
    chat.ask().await.unwrap();
    let body = chat.next_request().await.body;
    assert_eq!(body["messages"][2]["content"][0]["thinking"][0]["text"], "Hm.");
}
