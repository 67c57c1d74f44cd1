//! The project's rules and the secret filter, from the browser to the model, the store and proofs.

use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::http::Uri;
use axum::response::Html;
use porthole_protocol::request::{AddProof, CommandBrowser, GetRecording, RunProof};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

const PASSWORD: &str = "plum-Kettle-42";

/// Answers each request with one page, and keeps its path and query.
struct Site {
    origin: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    async fn start(page: String) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        let app = axum::Router::new().fallback(async move |uri: Uri| {
            log.lock().unwrap().push(uri.to_string());
            Html(page)
        });
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { origin, requests }
    }

    fn count(&self, part: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|request| request.contains(part)).count()
    }
}

async fn command(desk: &Desk, command: BrowserCommand) {
    let project = Some(desk.fixture.project().to_owned());
    desk.engine.call(CommandBrowser { project, session: None, command }).await.unwrap();
}

async fn console_row(desk: &Desk, start: &str) -> ConsoleEntry {
    let mut updates = desk.engine.subscribe(Topic::Browser, 0).await.unwrap();
    loop {
        if let Update::Browser { update: BrowserUpdate::Console { entries, .. } } =
            next_of(&mut updates).await
            && let Some(entry) = entries.into_iter().find(|entry| entry.text.starts_with(start))
        {
            return entry;
        }
    }
}

async fn run_proof(desk: &Desk, name: &str) -> ProofReport {
    let project = desk.fixture.project().to_owned();
    desk.engine.call(RunProof { project, name: name.to_owned(), base: None }).await.unwrap()
}

/// Chromium's own profile keeps a history, and is hidden from the agent.
fn holds_password(path: &Path) -> bool {
    match path.read_dir() {
        Ok(_) if path.ends_with("browser") => false,
        Ok(entries) => entries.flatten().any(|entry| holds_password(&entry.path())),
        Err(_) => {
            String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains(PASSWORD)
        }
    }
}

#[tokio::test]
async fn a_deny_rule_holds_for_the_persons_page_the_agents_and_a_replay() {
    let (denied, allowed) = (Site::start(String::new()).await, Site::start(String::new()).await);
    let site = Site::start(format!(
        "<body><script>Promise.allSettled({}.map(to => fetch(to + '/data', {{ mode: 'no-cors' }})))
            .then(() => {{ document.body.append('Sent'); console.log('Sent') }})</script>",
        json!([denied.origin, allowed.origin])
    ))
    .await;
    let mut desk = Desk::new([
        Step::call("browser", json!({ "action": "open", "url": site.origin })),
        Step::call("browser", json!({ "action": "wait", "text": "Sent" })),
    ])
    .await;
    desk.fixture.config(json!({ "permission": { "browser": { &denied.origin: "deny" } } }));

    command(&desk, BrowserCommand::Open { url: site.origin.clone() }).await;
    console_row(&desk, "Sent").await;
    desk.run("Open it").await;
    assert_has(&desk.model.requests().pop().unwrap().results().concat(), "was blocked");
    let steps = [json!({ "action": "expect", "selector": "body", "contains": "Sent" })];
    let proof = json!({ "url": site.origin, "steps": steps });
    desk.fixture.write(".porthole/proofs/sent.json", proof.to_string());
    assert!(run_proof(&desk, "sent").await.passed());

    assert_eq!((denied.count("/"), allowed.count("/data")), (0, 3));
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_persons_password_reaches_no_model_store_or_proof() {
    let page = "<input type=password id=word autofocus onfocus='console.log(`Ready`)'
        oninput='fetch(`/in?word=${value}`).then(() => console.log(`Tried`, value))'>";
    let site = Site::start(page.to_owned()).await;
    let look = |action| Step::call("browser", json!({ "action": action }));
    let mut desk = Desk::new([look("network"), look("console")]).await;
    command(&desk, BrowserCommand::Open { url: site.origin.clone() }).await;
    console_row(&desk, "Ready").await;
    command(&desk, BrowserCommand::InsertText { text: PASSWORD.to_owned() }).await;

    let mut request = desk.request("Why is this logged?");
    let entry = console_row(&desk, "Tried").await;
    request.prompt.attachments.push(Attachment::Console { entry });
    desk.submit(request).await;
    assert_eq!(desk.outcome().await, Outcome::Done);
    let told = desk.model.requests().pop().unwrap();
    assert_has(&told.results()[0], "/in?word=[hidden]");
    assert!(!told.contains(PASSWORD));

    desk.fixture.write(".gitignore", "*.log\n");
    desk.fixture.write("app.log", format!("POST /in with {PASSWORD}\n"));
    desk.model.push(bash("cat app.log"));
    desk.model.push(read("app.log"));
    desk.run("And the server's log?").await;
    let in_project = |name| desk.fixture.project().join(name);
    let (log, unignored) = (in_project("app.log"), in_project("requests.txt"));
    std::fs::rename(log, &unignored).unwrap();
    desk.model.push(Step::call("grep", json!({ "pattern": "POST" })));
    desk.run("And by a search?").await;
    std::fs::remove_file(unignored).unwrap();
    let told = desk.model.requests().pop().unwrap();
    assert_has(&told.last_result(), "POST /in with [hidden]");
    assert!(!told.contains(PASSWORD));

    let mut proof = desk.engine.call(GetRecording::default()).await.unwrap().proof;
    let expectation = json!({ "action": "expect", "noConsoleErrors": true });
    proof.steps.push(serde_json::from_value(expectation).unwrap());
    let project = desk.fixture.project().to_owned();
    desk.engine.call(AddProof { project, name: "in".to_owned(), proof }).await.unwrap();
    let before = site.count(PASSWORD);
    assert!(run_proof(&desk, "in").await.passed());
    assert!(site.count(PASSWORD) > before);

    desk.engine.shutdown().await;
    assert!(!holds_password(desk.fixture.home()) && !holds_password(desk.fixture.project()));
}

#[tokio::test]
async fn a_literal_password_in_the_agents_proof_becomes_a_variable_that_still_replays() {
    let page = "<input id=user><input id=word type=password><input id=password type=password>
        <button onclick='out.append(user.value, word.value.length, password.value.length)'>Go</button>
        <p id=out>Hello </p>";
    let site = Site::start(page.to_owned()).await;
    let steps = json!([
        { "action": "fill", "selector": "#user", "value": "ada" },
        { "action": "fill", "selector": "#word", "value": PASSWORD },
        { "action": "fill", "selector": "#password", "value": "other-Kettle-7" },
        { "action": "click", "selector": "button" },
        { "action": "expect", "selector": "#out", "text": "Hello ada1414" },
    ]);
    let save = json!({ "action": "save", "name": "sign-in", "url": site.origin, "steps": steps });
    let mut desk = Desk::new([Step::call("proof", save)]).await;
    desk.run("Prove the sign-in").await;

    let file = desk.fixture.read(".porthole/proofs/sign-in.json");
    assert!(!file.contains("Kettle"), "{file}");
    for kept in ["\"ada\"", "{env:PROOF_SIGN_IN_PASSWORD}", "{env:PROOF_SIGN_IN_PASSWORD_2}"] {
        assert_has(&file, kept);
    }
    desk.restart(true).await;
    let report = run_proof(&desk, "sign-in").await;
    assert!(report.passed(), "{report}");
    desk.engine.shutdown().await;
}
