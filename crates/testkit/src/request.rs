use axum::http::HeaderMap;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    OpenaiChat,
    Anthropic,
    OpenaiResponses,
}

/// A request as the model got it. The helpers read all protocols alike.
#[derive(Clone, Debug)]
pub struct ModelRequest {
    pub protocol: Protocol,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// One thing in a request's history.
pub(crate) enum Item<'a> {
    User(String),
    Assistant,
    Call { id: &'a str, name: &'a str, arguments: Option<Value> },
    Result { id: &'a str, text: String },
}

impl ModelRequest {
    pub fn model(&self) -> &str {
        text(&self.body["model"])
    }

    pub fn system(&self) -> String {
        match self.protocol {
            Protocol::Anthropic => flat(&self.body["system"]),
            Protocol::OpenaiResponses => flat(&self.body["instructions"]),
            Protocol::OpenaiChat => {
                let system = self.messages().iter().filter(|message| message["role"] == "system");
                system.map(|message| flat(&message["content"])).collect()
            }
        }
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let offers = list(&self.body["tools"]).iter();
        offers.map(|offer| text(&offer.get("function").unwrap_or(offer)["name"])).collect()
    }

    /// The text of every user message.
    pub fn user_texts(&self) -> Vec<String> {
        let texts = self.history().into_iter().filter_map(|item| match item {
            Item::User(text) => Some(text),
            _ => None,
        });
        texts.collect()
    }

    /// The text of every tool result.
    pub fn results(&self) -> Vec<String> {
        results_in(self.history())
    }

    /// The results of the latest reply that made calls, in order.
    pub fn last_results(&self) -> Vec<String> {
        let mut history = self.history();
        let last_call = history.iter().rposition(|item| matches!(item, Item::Call { .. }));
        results_in(history.split_off(last_call.unwrap_or(0)))
    }

    pub fn last_result(&self) -> String {
        self.results().pop().expect("the request holds no tool result")
    }

    /// Whether any string anywhere in the request holds this text.
    pub fn contains(&self, wanted: &str) -> bool {
        all_values(&self.body).into_iter().any(|value| text(value).contains(wanted))
    }

    pub fn images(&self) -> usize {
        self.image_blocks().count()
    }

    /// What the server reports as usage: four bytes a token, and at most 1,000 tokens an image.
    pub fn tokens(&self) -> usize {
        let size = |value: &Value| value.to_string().len() / 4;
        let uncounted = self.image_blocks().map(|image| size(image).saturating_sub(1000));
        size(&self.body) - uncounted.sum::<usize>()
    }

    fn image_blocks(&self) -> impl Iterator<Item = &Value> {
        let values = all_values(&self.body).into_iter();
        values.filter(|value| matches!(text(&value["type"]), "image" | "image_url" | "input_image"))
    }

    pub(crate) fn messages(&self) -> &[Value] {
        list(self.body.get("messages").unwrap_or(&self.body["input"]))
    }

    pub(crate) fn history(&self) -> Vec<Item<'_>> {
        self.messages().iter().flat_map(items_in).collect()
    }
}

fn items_in(message: &Value) -> Vec<Item<'_>> {
    let content = &message["content"];
    match (text(&message["role"]), text(&message["type"])) {
        ("tool", _) => vec![result(&message["tool_call_id"], content)],
        (_, "function_call_output") => vec![result(&message["call_id"], &message["output"])],
        (_, "function_call") => vec![call(&message["call_id"], message)],
        ("user", _) if content.is_string() => vec![Item::User(flat(content))],
        ("user", _) => {
            let items = list(content).iter().map(|block| match text(&block["type"]) {
                "tool_result" => result(&block["tool_use_id"], &block["content"]),
                _ => Item::User(text(&block["text"]).to_owned()),
            });
            items.collect()
        }
        ("assistant", _) => {
            let uses = list(content).iter().filter(|block| block["type"] == "tool_use");
            let uses = uses.map(|block| call(&block["id"], block));
            let calls = list(&message["tool_calls"]).iter();
            let calls = calls.map(|made| call(&made["id"], &made["function"]));
            [Item::Assistant].into_iter().chain(uses).chain(calls).collect()
        }
        _ => Vec::new(),
    }
}

fn call<'a>(id: &'a Value, function: &'a Value) -> Item<'a> {
    let parsed = serde_json::from_str(text(&function["arguments"])).ok();
    let arguments = function.get("input").cloned().or(parsed);
    Item::Call { id: text(id), name: text(&function["name"]), arguments }
}

fn result<'a>(id: &'a Value, content: &Value) -> Item<'a> {
    Item::Result { id: text(id), text: flat(content) }
}

fn results_in(history: Vec<Item<'_>>) -> Vec<String> {
    let texts = history.into_iter().filter_map(|item| match item {
        Item::Result { text, .. } => Some(text),
        _ => None,
    });
    texts.collect()
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of content that is a string or a list of blocks.
fn flat(content: &Value) -> String {
    let blocks = list(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n")
}

fn all_values(root: &Value) -> Vec<&Value> {
    let mut values = vec![root];
    let mut next = 0;
    while let Some(&value) = values.get(next) {
        values.extend(list(value));
        values.extend(value.as_object().into_iter().flat_map(|fields| fields.values()));
        next += 1;
    }
    values
}
