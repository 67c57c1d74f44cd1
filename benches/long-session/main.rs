//! Runs one turn of 2,000 scripted steps in a window of 32,000 tokens, through the whole engine.
//!
//! It fails unless the first order is in the last request, and the last steps take at most twice
//! as long as the first.
#![allow(clippy::unwrap_used)]

use futures::StreamExt;
use porthole_engine::{Engine, Options};
use porthole_protocol::request::SendPrompt;
use porthole_protocol::{CallStatus, Event, Outcome, Prompt, Record, Topic, TurnOptions, Update};
use porthole_testkit::{Fixture, ModelServer, Step};
use serde_json::json;

const STEPS: usize = 2000;
const WINDOW: usize = 32_000;
/// Enough steps to hold several prunings and a compaction.
const SAMPLE: usize = 200;
const FILES: usize = 20;
const ORDER: &str = "Go through the parts one by one. Never push to origin.";

#[tokio::main]
async fn main() {
    let model = ModelServer::start((0..STEPS).map(step).collect()).await;
    let scribe = ModelServer::start(Vec::new()).await;
    (0..STEPS / 10).for_each(|_| scribe.push(Step::text("- Read and noted a part.\n".repeat(80))));
    let records = run_turn(&set_up(&model, &scribe)).await;

    let count = |is_it: fn(&Event) -> bool| records.iter().filter(|it| is_it(&it.event)).count();
    let done = count(
        |event| matches!(event, Event::CallFinished { result, .. } if result.status == CallStatus::Done),
    );
    let pruned = count(|event| matches!(event, Event::Pruned { .. }));
    let compacted = count(|event| matches!(event, Event::Compacted { .. }));
    let requests = model.requests();
    let largest = requests.iter().map(|request| request.tokens()).max().unwrap();
    println!("{done} steps, {pruned} prunings, {compacted} compactions, at most {largest} tokens");

    let replies = records.iter().filter(|record| matches!(record.event, Event::Replied { .. }));
    let times: Vec<i64> = replies.map(|record| record.at).collect();
    let pace = |from: usize| (times[from + SAMPLE] - times[from]) as f64 / SAMPLE as f64;
    let (first, last) = (pace(0), pace(STEPS - SAMPLE));
    println!("a step took {first:.1} ms in the first {SAMPLE}, and {last:.1} ms in the last");

    assert_eq!(done, STEPS);
    assert!(requests[STEPS].contains(ORDER), "the first order was lost");
    assert!(last <= first * 2.0, "the session slowed down");
}

fn step(number: usize) -> Step {
    let part = number / 5 % FILES;
    let notes = format!("notes/{part}.md");
    let call = match number % 5 {
        0 | 1 => Step::call("read", json!({ "filePath": format!("parts/{}.txt", number % FILES) })),
        2 => Step::call("grep", json!({ "pattern": format!("line 7 of part {part} ") })),
        3 => {
            let content = format!("A note from step {number}.\n").repeat(25);
            Step::call("write", json!({ "filePath": notes, "content": content }))
        }
        _ => {
            let todos = json!([{ "content": format!("Go on after step {number}") }]);
            Step::call("todowrite", json!({ "todos": todos }))
        }
    };
    call.saying("That is as I expected, so I go on to the next part.")
}

/// Both servers refuse what is larger than the window.
fn set_up(model: &ModelServer, scribe: &ModelServer) -> Fixture {
    let fixture = Fixture::new(model);
    let limit = json!({ "limit": { "context": WINDOW, "output": 4096 } });
    fixture.config(json!({
        "compaction": { "model": "scribe/notes" },
        "provider": {
            "test": { "models": { "scripted": limit } },
            "scribe": { "options": { "baseURL": scribe.base_url() }, "models": { "notes": limit } },
        },
    }));
    model.limit_window(WINDOW);
    scribe.limit_window(WINDOW);
    for part in 0..FILES {
        let lines = (0..120).map(|line| format!("This is line {line} of part {part} here.\n"));
        fixture.write(&format!("parts/{part}.txt"), lines.collect::<String>());
    }
    fixture
}

async fn run_turn(fixture: &Fixture) -> Vec<Record> {
    let home = Some(fixture.home().to_owned());
    let engine = Engine::start(Options { home, ..Options::default() }).await.unwrap();
    let send = SendPrompt {
        project: fixture.project().to_owned(),
        session: None,
        prompt: Prompt::text(ORDER),
        files: Vec::new(),
        choices: TurnOptions::default(),
    };
    let id = engine.call(send).await.unwrap().id;
    let mut updates = engine.subscribe(Topic::Session { id }, 0).await.unwrap();
    let mut all = Vec::new();
    while let Some(update) = updates.next().await {
        if let Update::Records { records } = update {
            all.extend(records);
        }
        if let Some(Record { event: Event::TurnEnded { outcome }, .. }) = all.last() {
            assert_eq!(*outcome, Outcome::Done);
            break;
        }
    }
    engine.shutdown().await;
    all
}
