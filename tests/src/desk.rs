//! A person at the window: one engine, one project, one chat.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_engine::{Engine, Options};
use porthole_protocol::request::{AnswerAsk, GetRecords, SendPrompt};
use porthole_protocol::*;
use porthole_testkit::{Fixture, ModelServer, Step};
use serde_json::json;

/// Long enough for a loaded machine. It bounds a hang, and measures nothing.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Desk {
    pub model: ModelServer,
    pub fixture: Fixture,
    pub engine: Engine,
    pub choices: TurnOptions,
    session: Option<SessionId>,
    updates: Option<BoxStream<'static, Update>>,
    unread: Vec<Record>,
    last_read: Seq,
}

impl Desk {
    pub async fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        let model = ModelServer::start(steps.into_iter().collect::<Vec<_>>()).await;
        let fixture = Fixture::new(&model);
        let engine = start_engine(&fixture, true).await;
        let choices = TurnOptions::default();
        let (session, updates, unread) = (None, None, Vec::new());
        Self { model, fixture, engine, choices, session, updates, unread, last_read: 0 }
    }

    pub async fn restart(&mut self, attended: bool) {
        self.engine.shutdown().await;
        self.engine = start_engine(&self.fixture, attended).await;
        self.updates = None;
        self.unread.clear();
    }

    pub fn new_chat(&mut self) {
        (self.session, self.updates, self.last_read) = (None, None, 0);
        self.unread.clear();
    }

    pub fn session(&self) -> SessionId {
        self.session.clone().expect("a prompt was sent")
    }

    pub fn request(&self, text: &str) -> SendPrompt {
        SendPrompt {
            project: self.fixture.project().to_owned(),
            session: self.session.clone(),
            prompt: Prompt::text(text),
            files: Vec::new(),
            choices: self.choices.clone(),
        }
    }

    pub async fn submit(&mut self, request: SendPrompt) {
        self.session = Some(self.engine.call(request).await.unwrap().id);
    }

    pub async fn send(&mut self, text: &str) {
        self.submit(self.request(text)).await;
    }

    /// Sends a prompt and waits for its turn to end well.
    pub async fn run(&mut self, text: &str) {
        self.send(text).await;
        assert_eq!(self.outcome().await, Outcome::Done);
    }

    pub async fn outcome(&mut self) -> Outcome {
        self.next(|event| match event {
            Event::TurnEnded { outcome } => Some(outcome),
            Event::Asked { ask, .. } => panic!("it asked: {ask:#?}"),
            _ => None,
        })
        .await
    }

    pub async fn failure(&mut self) -> Failure {
        match self.outcome().await {
            Outcome::Failed { failure } => failure,
            other => panic!("the turn ended as {other:?}"),
        }
    }

    pub async fn asked(&mut self) -> (AskId, Ask) {
        self.next(|event| match event {
            Event::Asked { id, ask, .. } => Some((id, ask)),
            Event::TurnEnded { outcome } => panic!("the turn ended unasked: {outcome:?}"),
            _ => None,
        })
        .await
    }

    /// Answers the next ask, and gives it.
    pub async fn answer(&mut self, answer: Answer) -> Ask {
        let (id, ask) = self.asked().await;
        self.engine.call(AnswerAsk { session: Some(self.session()), id, answer }).await.unwrap();
        ask
    }

    /// Reads events until `wanted` gives something.
    pub async fn next<T>(&mut self, wanted: impl Fn(Event) -> Option<T>) -> T {
        loop {
            while !self.unread.is_empty() {
                let record = self.unread.remove(0);
                assert_eq!(record.seq, self.last_read + 1, "an event was skipped or repeated");
                self.last_read = record.seq;
                if let Some(found) = wanted(record.event) {
                    return found;
                }
            }
            self.next_update().await;
        }
    }

    /// Reads what is live until some of it holds `words`.
    pub async fn hear(&mut self, words: &str) {
        let mut heard = String::new();
        while !heard.contains(words) {
            if let Some(Live::Text { delta } | Live::Output { delta, .. }) =
                self.next_update().await
            {
                heard += &delta;
            }
        }
    }

    pub async fn records(&self) -> Vec<Record> {
        self.engine.call(GetRecords { session: self.session() }).await.unwrap()
    }

    pub async fn results(&self) -> Vec<CallResult> {
        let result = |record: Record| match record.event {
            Event::CallFinished { result, .. } => Some(*result),
            _ => None,
        };
        self.records().await.into_iter().filter_map(result).collect()
    }

    pub async fn statuses(&self) -> Vec<CallStatus> {
        self.results().await.iter().map(|result| result.status).collect()
    }

    async fn next_update(&mut self) -> Option<Live> {
        if self.updates.is_none() {
            let topic = Topic::Session { id: self.session() };
            self.updates = Some(self.engine.subscribe(topic, self.last_read).await.unwrap());
        }
        match next_of(self.updates.as_mut().unwrap()).await {
            Update::Live { live } => return Some(live),
            Update::Records { records } => self.unread.extend(records),
            other => panic!("a session gave {other:?}"),
        }
        None
    }
}

pub async fn start_engine(fixture: &Fixture, attended: bool) -> Engine {
    let home = Some(fixture.home().to_owned());
    Engine::start(Options { attended, home, ..Options::default() }).await.unwrap()
}

pub async fn next_of(updates: &mut BoxStream<'static, Update>) -> Update {
    let next = tokio::time::timeout(PATIENCE, updates.next()).await;
    next.expect("nothing more happened").expect("the subscription ended")
}

/// A program that `npm ci` installs for the tests.
pub fn node_program(name: &str) -> std::path::PathBuf {
    let link = format!("{}/../node_modules/.bin/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::canonicalize(link).unwrap_or_else(|_| panic!("{name} is missing: run scripts/test"))
}

pub fn bash(command: &str) -> Step {
    Step::call("bash", json!({ "command": command }))
}

pub fn read(path: &str) -> Step {
    Step::call("read", json!({ "filePath": path }))
}

pub fn write(path: &str, content: &str) -> Step {
    Step::call("write", json!({ "filePath": path, "content": content }))
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    Step::call("edit", json!({ "filePath": path, "oldString": old, "newString": new }))
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}
