//! Tools that are loaded in mid-conversation.

use super::*;

/// A chat whose first call has loaded `stock`.
async fn after_a_search(protocol: WireProtocol, later: impl IntoIterator<Item = Step>) -> Chat {
    let steps: Vec<_> = std::iter::once(read_call()).chain(later).collect();
    let mut chat = Chat::new(protocol, steps).await;
    let search = chat.ask().await.unwrap();
    chat.loaded.push(ToolOffer {
        name: "stock".to_owned(),
        description: "Counts tea.".to_owned(),
        parameters: json!({ "properties": { "tea": { "type": "string" } } }),
        loaded_by: search.calls().next().map(|call| call.id.clone()),
    });
    chat
}

#[tokio::test]
async fn responses_adds_the_tool_after_the_search_and_leaves_the_start_alone() {
    let mut chat = after_a_search(OpenaiResponses, []).await;
    let body = chat.next_request().await.body;
    assert_eq!(body["tools"], chat.server.requests()[0].body["tools"]);
    let added = body["input"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&added["type"], &added["tools"][0]["name"]),
        (&json!("additional_tools"), &json!("stock"))
    );

    chat.messages = vec![user("A summary.")];
    assert_eq!(chat.next_request().await.body["tools"][1]["name"], "stock");
}

#[tokio::test]
async fn anthropic_defers_the_tool_and_refers_to_it_in_a_result_of_its_own() {
    let body = after_a_search(Anthropic, []).await.next_request().await.body;
    assert_eq!(body["tools"][1]["defer_loading"], true);
    let blocks = &body["messages"][2]["content"];
    assert_eq!(blocks[0]["content"], json!([{ "type": "tool_reference", "tool_name": "stock" }]));
    assert_eq!(blocks[1]["text"], "inside");
}

#[tokio::test]
async fn a_server_that_knows_neither_way_gets_a_plain_tool() {
    for protocol in [Anthropic, OpenaiResponses] {
        let mut chat = after_a_search(protocol, [refusal(400, "Unknown type")]).await;
        let tool = &chat.next_request().await.body["tools"][1];
        assert_eq!((&tool["name"], tool.get("defer_loading")), (&json!("stock"), None));
    }
}

#[tokio::test]
async fn a_schema_that_is_refused_moves_into_its_tools_description() {
    let mut chat = after_a_search(OpenaiChat, [refusal(400, "Invalid schema for 'stock'")]).await;
    let tools = &chat.next_request().await.body["tools"];
    assert_eq!(tools[1]["function"]["parameters"]["properties"], json!({}));
    assert!(tools[1]["function"]["description"].as_str().unwrap().contains(r#""tea""#));
    assert_eq!(tools[0]["function"]["parameters"], chat.schema);
}
