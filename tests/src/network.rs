//! Commands that reach outside their workspace. A server on the real localhost stands for a host.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use porthole_protocol::request::AnswerAsk;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

/// Gives its port.
pub fn server_that_says(text: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut visitor in listener.incoming().flatten() {
            BufReader::new(&visitor).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(visitor, "HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n{text}");
        }
    });
    port
}

fn fetch(port: u16) -> String {
    format!("curl -fsS 127.0.0.1:{port}")
}

fn last_result(desk: &Desk) -> String {
    desk.model.requests().pop().unwrap().last_result()
}

async fn answer_in_inbox(desk: &Desk, answer: Answer) -> InboxItem {
    let mut inbox = desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
    loop {
        let Update::Inbox { mut items, .. } = next_of(&mut inbox).await else { panic!() };
        if let Some(item) = items.pop() {
            let (session, id) = (item.session.clone(), item.id.clone());
            desk.engine.call(AnswerAsk { session, id, answer }).await.unwrap();
            return item;
        }
    }
}

#[tokio::test]
async fn a_command_waits_for_one_answer_and_always_holds_for_later_ones() {
    let port = server_that_says("tea");
    let twice = format!("echo ran >> runs; {0} & {0}; wait", fetch(port));
    let mut desk = Desk::new([bash(&twice)]).await;
    desk.send("Go").await;
    let ask = desk.answer(Answer::Always).await;
    assert_eq!(ask.always()[0].pattern, format!("localhost:{port}"));
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_eq!((last_result(&desk), desk.fixture.read("runs")), ("teatea".into(), "ran\n".into()));

    desk.restart(false).await;
    desk.model.push(bash(&fetch(port)));
    desk.run("Again").await;
    assert_eq!(last_result(&desk), "tea");
}

#[tokio::test]
async fn a_refused_host_is_named_to_the_model() {
    let mut desk = Desk::new([bash("curl -s https://tea.example/; true")]).await;
    desk.send("Go").await;
    desk.answer(Answer::Refuse { reason: Some("Use the mock".to_owned()) }).await;
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_has(&last_result(&desk), "tea.example:443. The user refused, and said: Use the mock");
}

#[tokio::test]
async fn a_gate_and_a_job_ask_in_the_inbox() {
    let (for_gate, for_job) = (server_that_says("tea"), server_that_says("coffee"));
    let line = format!("until [ -e go ]; do sleep 0.1; done; {} -o got", fetch(for_job));
    let job = Step::call("bash", json!({ "command": line, "background": true, "timeout": 1 }));
    let mut desk = Desk::new([job]).await;
    desk.fixture.config(json!({ "gate": "sh check.sh" }));
    desk.fixture.write("check.sh", fetch(for_gate));
    desk.send("Go").await;
    let asked = answer_in_inbox(&desk, Answer::Allow).await;
    assert_has(&asked.ask.summary(), &format!("localhost:{for_gate}"));
    assert_eq!(desk.outcome().await, Outcome::Done);

    desk.fixture.write("go", "");
    assert_eq!(answer_in_inbox(&desk, Answer::Allow).await.session, None);
    desk.model.push(Step::call("job", json!({ "action": "wait" })));
    desk.choices.gate = Some(String::new());
    desk.run("Wait for it").await;
    assert_eq!(desk.fixture.read("got"), "coffee");
}

#[tokio::test]
async fn the_persons_settings_open_a_host_and_the_agents_do_not() {
    let [mine, agents, in_docs] = ["mine", "agents", "docs"].map(server_that_says);
    let setting = |port| format!("API_URL=http://localhost:{port}\n");
    let mut desk = Desk::new([write("config.yml", &setting(agents))]).await;
    desk.fixture.write("api/.env", setting(mine));
    desk.fixture.write("README.md", setting(in_docs));
    desk.run("Add a setting").await;

    desk.restart(false).await;
    desk.model.push(bash(&[mine, agents, in_docs].map(fetch).join(";")));
    desk.run("Fetch").await;
    let told = last_result(&desk);
    assert!(told.starts_with("mine"), "{told}");
    for port in [agents, in_docs] {
        assert_has(&told, &format!("refused the connection to localhost:{port}"));
    }
}
