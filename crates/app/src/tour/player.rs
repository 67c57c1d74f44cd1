//! Stands in for a model, and plays the tour's script.

use std::time::Duration;

use async_trait::async_trait;
use porthole_llm::{ChatRequest, Model, ModelError};
use porthole_protocol::{
    CallId, Content, Finish, Live, Message, ModelInfo, ModelRef, Part, Reply, ToolCall, Usage,
};
use serde::Deserialize;
use serde_json::Value;

/// Slow enough to follow what is going on.
const PAUSE_BEFORE_STEP: Duration = Duration::from_millis(500);
const PAUSE_AFTER_WORD: Duration = Duration::from_millis(25);

#[derive(Deserialize)]
struct Script {
    prompt: String,
    steps: Vec<Step>,
    /// Said in place of the next step when one has gone wrong.
    derailed: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Step {
    /// The last results must hold this, so that the script never claims what did not happen.
    after: String,
    say: String,
    calls: Vec<ScriptedCall>,
}

#[derive(Deserialize)]
struct ScriptedCall {
    tool: String,
    /// `{url}` stands for the address that the dev server printed.
    arguments: Value,
}

pub(super) struct Player {
    script: Script,
    info: ModelInfo,
}

impl Player {
    pub fn load() -> serde_json::Result<Self> {
        let id = ModelRef { provider: "tour".to_owned(), model: "played-from-a-file".to_owned() };
        let info = ModelInfo {
            id,
            context: 200_000,
            output: 4000,
            vision: false,
            price: None,
            variants: Vec::new(),
        };
        Ok(Self { script: serde_json::from_str(include_str!("script.json"))?, info })
    }

    pub fn prompt(&self) -> &str {
        &self.script.prompt
    }

    fn next_step(&self, messages: &[Message], told: Option<&str>) -> Option<&Step> {
        let played = messages.iter().filter(|m| matches!(m, Message::Assistant(_))).count();
        self.script.steps.get(played).filter(|step| told.is_some_and(|t| t.contains(&step.after)))
    }
}

#[async_trait]
impl Model for Player {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn reply(
        &self,
        request: &ChatRequest<'_>,
        watch: &(dyn Fn(Live) + Send + Sync),
    ) -> Result<Reply, ModelError> {
        let told = last_results(request.messages);
        let derailed = Step { say: self.script.derailed.clone(), ..Step::default() };
        let step = self.next_step(request.messages, told.as_deref()).unwrap_or(&derailed);

        tokio::time::sleep(PAUSE_BEFORE_STEP).await;
        for word in step.say.split_inclusive(' ') {
            watch(Live::Text { delta: word.to_owned() });
            tokio::time::sleep(PAUSE_AFTER_WORD).await;
        }
        let url =
            request.messages.iter().filter_map(result_text).find_map(local_url).unwrap_or_default();
        let said = (!step.say.is_empty()).then(|| Part::text(&step.say));
        let parts = said.into_iter().chain(step.calls.iter().map(|call| call.part(url))).collect();
        let model = self.info.id.clone();
        Ok(Reply { model, parts, finish: Finish::Complete, usage: Usage::default() })
    }
}

impl ScriptedCall {
    fn part(&self, url: &str) -> Part {
        let arguments = self.arguments.to_string().replace("{url}", url);
        let name = self.tool.clone();
        Part::Call { call: ToolCall::new(CallId::generate(), name, arguments) }
    }
}

/// The text of the last reply's results. Gives none where one of them failed.
fn last_results(messages: &[Message]) -> Option<String> {
    let mut told = String::new();
    for message in messages.iter().rev() {
        match message {
            Message::Result { failed: true, .. } => return None,
            Message::Result { .. } => told.extend(result_text(message)),
            _ => break,
        }
    }
    Some(told)
}

fn result_text(message: &Message) -> Option<&str> {
    let Message::Result { content, .. } = message else { return None };
    match content.first()? {
        Content::Text { text } => Some(text),
        _ => None,
    }
}

fn local_url(text: &str) -> Option<&str> {
    const START: &str = "http://localhost:";
    let url = &text[text.find(START)?..];
    let digits = url[START.len()..].bytes().take_while(u8::is_ascii_digit).count();
    Some(&url[..START.len() + digits])
}
