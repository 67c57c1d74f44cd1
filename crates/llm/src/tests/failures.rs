use porthole_protocol::{ErrorCode, Failure};

use super::*;
use crate::Problem;

/// The failure of a server that gives the same answer every time, and how often it was asked.
async fn failure_of(protocol: WireProtocol, step: impl Fn() -> Step) -> (Failure, usize) {
    let mut chat = Chat::new(protocol, Vec::from_iter((0..10).map(|_| step()))).await;
    let failure = chat.ask().await.unwrap_err().into();
    (failure, chat.server.requests().len())
}

#[tokio::test]
async fn refusals_are_named_and_only_passing_ones_are_retried() {
    use ErrorCode::{Auth, ContextOverflow, Model};
    #[rustfmt::skip]
    let cases = [
        (401, "Incorrect API key provided", Auth, "refused the key", 1),
        (400, "API key not valid. Please pass a valid API key.", Auth, "refused the key", 1),
        (400, "prompt is too long: 9 tokens > 8 maximum", ContextOverflow, "larger window", 1),
        (400, "This model's maximum context length is 8 tokens", ContextOverflow, "window", 1),
        (500, "Context size has been exceeded.", ContextOverflow, "window", 1),
        (413, "Too big", ContextOverflow, "window", 1),
        (400, "library/gemma does not support tools", Model, "can call tools", 1),
        (404, "model 'x' not found", Model, "porthole models", 1),
        (429, "insufficient_quota", Model, "Add credit", 1),
        (400, "temperature is out of range", Model, "refused the request", 1),
        (429, "Reduce the length of your prompts, or wait", Model, "limiting the rate", 9),
        (413, "Too large on tokens per minute: Limit 80, Requested 9000", Model, "higher plan", 1),
        (400, "anthropic-workspace-id is required", Model, "--workspace", 1),
        (400, "tool_use_failed", Model, "failed to answer", 7),
        (529, "Overloaded", Model, "failed to answer", 7),
    ];
    for (status, said, code, words, requests) in cases {
        let (failure, asked) = failure_of(OpenaiChat, || refusal(status, said)).await;
        assert_eq!((failure.code, asked), (code, requests), "{failure}");
        assert!(failure.message.contains(said) && failure.message.contains(words), "{failure}");
    }
}

#[tokio::test]
async fn answers_that_are_no_reply_are_named() {
    const PAGE: &str = "<!DOCTYPE html>\n<html><body>Sign in</body></html>";
    type Case = (fn() -> Step, &'static str, usize);
    let cases: [Case; 9] = [
        (|| Step::raw(PAGE), "HTML page", 1),
        (|| Step::error(404, PAGE), "HTML page", 1),
        (|| Step::error(502, PAGE), "HTTP 502: an HTML page", 7),
        (|| Step::raw("It works!"), "It works!", 1),
        (|| Step::raw(r#"{"ok":true}"#), "protocol", 1),
        (|| Step::raw(""), "empty reply", 3),
        (|| Step::text(" \n").reasoning("Hm."), "empty reply", 3),
        (|| read_call().cut(), "broke off", 5),
        (|| Step::error(307, "").header("location", "/elsewhere"), "moved to /elsewhere", 1),
    ];
    for protocol in PROTOCOLS {
        for (step, words, requests) in cases {
            let (failure, asked) = failure_of(protocol, step).await;
            assert!(failure.message.contains(words), "{protocol:?}: {failure}");
            assert_eq!((failure.code, asked), (ErrorCode::Model, requests), "{failure}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_ends_after_a_whole_call_still_gives_no_call() {
    let call = json!({ "function": { "name": "write", "arguments": "{}" } });
    let unfinished = events([json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })]);
    let damaged = format!("{unfinished}data: {{\"choi\n\ndata: [DONE]\n\n");
    let mut chat = Chat::new(OpenaiChat, [Step::raw(unfinished), Step::raw(damaged)]).await;
    assert_eq!(chat.ask().await.unwrap().parts, [Part::text("Done.")]);
    assert_eq!(chat.waits().len(), 2);
}

#[tokio::test]
async fn an_error_in_mid_stream_is_judged_as_any_other() {
    let wrap = |protocol, message: &str| {
        let error = json!({ "message": message });
        Step::raw(events([match protocol {
            OpenaiChat => json!({ "error": error, "choices": [{ "finish_reason": "error" }] }),
            Anthropic => json!({ "type": "error", "error": error }),
            OpenaiResponses => json!({ "type": "response.failed", "response": { "error": error } }),
        }]))
    };
    for protocol in PROTOCOLS {
        let steps = [wrap(protocol, "Overloaded"), wrap(protocol, "Past the context window")];
        let error = Chat::new(protocol, steps).await.ask().await.unwrap_err();
        let said = "Past the context window".to_owned();
        assert_eq!(error.problem, Problem::ContextOverflow { said });
    }
}

#[tokio::test]
async fn a_filtered_reply_is_not_taken_for_an_answer() {
    let choice = json!({ "delta": { "content": "First," }, "finish_reason": "content_filter" });
    let step = Step::raw(events([json!({ "choices": [choice] })]));
    let error = Chat::new(OpenaiChat, [step]).await.ask().await.unwrap_err();
    assert_eq!(error.problem, Problem::Declined(None));
}

#[tokio::test]
async fn silence_before_or_during_a_reply_is_a_stall() {
    let mut chat = Chat::new(OpenaiChat, [Step::hang(), read_call().stalled()]).await;
    chat.timeouts.idle_timeout = Duration::from_secs(1);
    assert_eq!(chat.ask().await.unwrap_err().problem, Problem::Stalled(Duration::from_secs(1)));
    assert_eq!(chat.waits().len(), 1);
}

#[tokio::test]
async fn it_waits_as_told_unless_that_is_very_long() {
    let busy = |name, value| refusal(429, "Slow down").header(name, value);
    let steps = [
        busy("retry-after", "0.05"),
        busy("retry-after-ms", "20"),
        busy("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
    ];
    let mut chat = Chat::new(OpenaiChat, steps).await;
    assert!(chat.ask().await.unwrap_err().to_string().contains("Try again in"));
    assert_eq!(chat.waits(), [50, 20]);
}

#[test]
fn waits_grow_and_a_server_that_is_down_is_given_up_within_seconds() {
    let waits = |problem: &Problem| -> Vec<_> {
        (0..).map_while(|retries| Timeouts::HOSTED.wait(problem, retries)).collect()
    };
    let busy = waits(&Problem::Failed { said: String::new(), wait: None });
    assert!(busy.len() == 6 && busy.is_sorted_by(|before, after| before < after), "{busy:?}");
    let down = Problem::Unreachable { address: String::new(), cause: String::new(), local: true };
    assert!(waits(&down).into_iter().sum::<Duration>() <= Duration::from_secs(2));
}

#[tokio::test]
async fn a_server_that_is_down_is_named_without_the_secrets_in_its_address() {
    // Bound and not listening: the port is ours, and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    let mut chat = Chat::new(OpenaiChat, []).await;
    chat.endpoint.base_url = format!("http://me:hunter2@{address}/v1?key=hunter2");
    let failure = Failure::from(chat.ask().await.unwrap_err());
    assert_eq!(failure.code, ErrorCode::Unreachable);
    assert!(failure.message.contains(&format!("at http://{address}/v1 (")), "{failure}");
    assert!(!failure.message.contains("hunter2"));
}

#[tokio::test]
async fn a_key_that_the_server_quotes_reaches_no_one() {
    let said = format!("\u{1b}[31m{KEY} or team-secret is wrong{}", "!".repeat(5000));
    let mut chat = Chat::new(OpenaiChat, [refusal(500, &said), refusal(401, &said)]).await;
    chat.endpoint.headers = vec![("x-team".into(), "Token team-secret".into())];
    let error = chat.ask().await.unwrap_err();
    let everything = format!("{error} {error:?} {:?} {:?}", chat.seen.lock(), chat.endpoint);
    assert!(everything.contains("[hidden] or [hidden] is wrong"));
    assert!(!everything.contains(KEY) && !everything.contains("team-secret"));
    assert!(!everything.contains('\u{1b}') && error.to_string().len() < 600);
}

#[tokio::test]
async fn settings_that_cannot_work_fail_before_any_request() {
    let chat = Chat::new(OpenaiChat, []).await;
    let with_url = |url: &str| Endpoint { base_url: url.into(), ..chat.endpoint.clone() };
    let with_bad_key = Endpoint { key: Some("two\nlines".into()), ..chat.endpoint.clone() };
    for endpoint in [with_url(""), with_url("localhost:1/v1"), with_bad_key] {
        let error = crate::connect(endpoint, chat.info.clone()).err().unwrap();
        assert_eq!(error.code(), ErrorCode::Config, "{error}");
    }
}

#[tokio::test]
async fn what_a_server_objects_to_is_left_out_from_then_on() {
    for (protocol, said, field) in [
        (OpenaiChat, "stream_options: Extra inputs are not permitted", "stream_options"),
        (OpenaiChat, "Use 'max_completion_tokens' instead.", "\"max_tokens"),
        (OpenaiChat, "property 'reasoning_content' is unsupported", "reasoning_content"),
        (Anthropic, "`temperature` is deprecated for this model.", "temperature"),
        (Anthropic, "Invalid `signature` in `thinking` block", "signature"),
        (OpenaiResponses, "You must be verified to generate reasoning summaries", "auto"),
        (OpenaiResponses, "Encrypted content is not supported with this model", "encrypted"),
    ] {
        let steps = [read_call().reasoning("Hm."), refusal(400, said), read_call()];
        let mut chat = Chat::new(protocol, steps).await;
        chat.temperature = Some(0.2);
        for _ in 0..3 {
            chat.ask().await.unwrap();
        }
        let requests = chat.server.requests();
        let held = requests[1..].iter().map(|request| request.body.to_string().contains(field));
        assert_eq!(Vec::from_iter(held), [true, false, false], "{said}");
    }
}

#[tokio::test]
async fn a_reply_that_never_ends_is_refused_once() {
    let piece = json!({ "choices": [{ "delta": { "content": "tea ".repeat(25_000) } }] });
    for body in [format!("data: {piece}\n\n").repeat(90), "tea ".repeat(2_200_000)] {
        let (failure, asked) = failure_of(OpenaiChat, || Step::raw(body.as_str())).await;
        assert!(failure.message.contains("more than 8 MB") && asked == 1, "{failure}");
    }
}

#[tokio::test]
async fn a_wait_in_the_body_is_obeyed_and_a_limit_that_costs_too_much_is_lowered() {
    let quota =
        json!([{ "error": { "message": "Quota", "details": [{ "retryDelay": "0.02s" }] } }]);
    let steps = [Step::error(429, quota), refusal(402, "You can only afford 1500.")];
    let mut chat = Chat::new(OpenaiChat, steps).await;
    chat.info.output = 32_000;
    assert_eq!(chat.next_request().await.body["max_tokens"], 1500);
    assert_eq!(chat.waits(), [20, 0]);
}

#[tokio::test]
async fn roles_alternate_after_a_templates_exception() {
    let exception = refusal(500, "Jinja Exception: conversation roles must alternate");
    let mut chat = Chat::new(OpenaiChat, [read_call(), exception]).await;
    chat.ask().await.unwrap();
    chat.messages.push(user("Go on."));
    assert_eq!(chat.next_request().await.body["messages"][4]["role"], "assistant");
}
