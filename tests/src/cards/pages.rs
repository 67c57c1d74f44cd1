//! A card's own dev server and browser.

use porthole_protocol::request::{DeleteSession, ListProofs, PreviewCard, Rehearse};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

/// It reads its page once, as a server that does not reload its code would.
const SERVER: &str = r#"
const page = require("fs").readFileSync("page.html");
require("http").createServer((request, response) => {
  if (request.url === "/login") response.setHeader("Set-Cookie", "user=ada");
  response.writeHead(request.url.endsWith(".png") ? 404 : 200, { "Content-Type": "text/html" });
  response.end(`${page}<p>Cookie: ${request.headers.cookie}</p>`);
}).listen(process.env.PORT ?? 0, "127.0.0.1", function () {
  console.log(`http://127.0.0.1:${this.address().port}/`);
});
"#;

const OLD_PAGE: &str = "<script>console.error('old trouble')</script>";

async fn shop() -> Desk {
    let desk = Desk::with_git([]).await;
    desk.fixture.write("server.js", SERVER);
    desk.fixture.write("page.html", OLD_PAGE);
    desk.shell("git add .; git commit -qm Shop");
    desk.fixture.config(json!({ "dev": "node server.js" }));
    desk
}

fn open_served(path: &'static str) -> Step {
    Step::from_request(move |request| {
        let told = request.last_result();
        let address = told.split("http://").nth(1).unwrap().split('/').next().unwrap();
        Step::call("browser", json!({ "action": "open", "url": format!("http://{address}{path}") }))
    })
}

#[tokio::test]
async fn porthole_sees_what_the_model_does_not_mention() {
    let desk = shop().await;
    desk.model
        .push(bash("echo '<h1>New</h1><img src=gone.png><script>heron()</script>' >> page.html"));
    let card = desk.work("Break it", plain()).await;

    let evidence = card.run.evidence.clone().unwrap();
    assert_eq!(evidence.notes, [""; 0]);
    assert_ne!(evidence.before.unwrap(), evidence.after.unwrap());
    let errors = evidence.console_errors.join("\n");
    assert!(errors.contains("heron") && !errors.contains("old trouble"), "{errors}");
    assert_has(&evidence.failed_requests.join("\n"), "gone.png");
    let url = desk.engine.call(PreviewCard { card: card.id.clone() }).await.unwrap();
    let served = tokio::process::Command::new("curl").args(["-s", &url]).output().await.unwrap();
    assert_has(&String::from_utf8_lossy(&served.stdout), "<h1>New</h1>");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_card_inherits_the_sign_in_and_has_a_server_of_its_own() {
    let mut desk = shop().await;
    desk.model.push(bash("node server.js"));
    desk.model.push(open_served("/login"));
    desk.run("Sign in").await;

    desk.model.push(bash("node server.js"));
    desk.model.push(open_served("/"));
    let card = desk.work("Look", plain()).await;
    let results = desk.model.requests().pop().unwrap().results();
    assert_has(&results[1], "Cookie: user=ada");
    assert_has(&results[1], &format!(":{}/", card.run.port.unwrap()));
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn its_proof_is_replayed_on_its_own_server_and_again_before_it_lands() {
    let desk = shop().await;
    let expectation =
        json!({ "action": "expect", "role": "heading", "name": "Tea", "visible": true });
    let proof = json!({ "url": "http://localhost:5173/", "steps": [expectation] });
    desk.fixture.write(".porthole/proofs/title.json", proof.to_string());
    let project = desk.fixture.project().to_owned();
    let report = desk.engine.call(ListProofs { project: project.clone() }).await.unwrap().remove(0);
    let attachments = Some(vec![Attachment::Proof { report: Box::new(report) }]);
    desk.model.push(Step::text("Done."));
    desk.model.push(bash("echo '<h1>Tea</h1>' >> page.html"));
    let card = desk.work("Add a title", CardFields { attachments, ..plain() }).await;

    let evidence = card.run.evidence.clone().unwrap();
    assert!(evidence.proofs[0].passed() && evidence.proofs[0].before.is_some(), "{evidence:#?}");
    assert!(!evidence.regions.is_empty());

    desk.fixture.write("server.js", SERVER.replace("${page}", "<div hidden>${page}</div>"));
    desk.shell("git commit -qam 'Hide it all'");
    let rehearsal = desk.engine.call(Rehearse { project, board: None }).await.unwrap();
    assert_eq!(rehearsal.proofs[0].ending(), Some(ProofEnding::Failed));
    assert!(matches!(desk.merge_card(&card).await.unwrap(), MergeResult::Unproved { .. }));
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_proof_at_a_development_host_checks_the_card_also_once_its_chat_is_deleted() {
    let desk = shop().await;
    let steps = [json!({ "action": "expect", "role": "heading", "name": "Tea", "visible": true })];
    let proof = json!({ "url": "http://app.localhost:5173/", "steps": steps });
    desk.fixture.write(".porthole/proofs/title.json", proof.to_string());
    let project = desk.fixture.project().to_owned();
    let report = desk.engine.call(ListProofs { project }).await.unwrap().remove(0);
    let attachments = Some(vec![Attachment::Proof { report: Box::new(report) }]);
    desk.model.push(bash("echo '<h1>Tea</h1>' >> page.html"));
    let card = desk.work("Add a title", CardFields { attachments, ..plain() }).await;
    assert_eq!(card.run.status, CardStatus::Review);

    desk.engine.call(DeleteSession { session: card.run.session.clone().unwrap() }).await.unwrap();
    in_worktree(&card, "echo '<h1>Coffee</h1>' > page.html");
    let Ok(MergeResult::Unproved { proofs }) = desk.merge_card(&card).await else { panic!() };
    assert_eq!(proofs[0].ending(), Some(ProofEnding::Failed));
    desk.engine.shutdown().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn its_browser_sees_its_own_port_and_the_persons_other_ones() {
    use crate::network::server_that_says;

    let (taken, other) = (server_that_says("The person's app"), server_that_says("Their mail"));
    let desk = Desk::with_git([]).await;
    let line = format!("echo The card >index.html; python3 -um http.server -b 127.0.0.1 {taken}");
    let open = |port| json!({ "action": "open", "url": format!("http://localhost:{port}/") });
    desk.model.push(Step::call("bash", json!({ "command": line, "background": true })));
    desk.model.push(Step::call("job", json!({ "action": "wait" })));
    desk.model.push(Step::call("browser", open(taken)));
    desk.model.push(Step::call("browser", open(other)));
    desk.work("Look", plain()).await;

    let results = desk.model.requests().pop().unwrap().results();
    assert_has(&results[2], "The card");
    assert_has(&results[3], "Their mail");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn its_chat_has_its_own_jobs_which_end_when_another_process_merges_it() {
    let desk = shop().await;
    desk.model.push(bash("echo '<h1>New</h1>' >> page.html"));
    let card = desk.work("Add a title", plain()).await;
    let topic = Topic::Jobs { session: card.run.session.clone().unwrap() };
    let mut updates = desk.engine.subscribe(topic, 0).await.unwrap();
    let mut is_serving = async || match next_of(&mut updates).await {
        Update::Jobs { jobs, .. } => jobs.iter().any(|job| job.state == JobState::Running),
        other => panic!("it gave {other:?}"),
    };
    assert!(is_serving().await);

    let other = start_engine(&desk.fixture, true).await;
    other.call(MergeCard { card: card.id.clone(), override_gate: false }).await.unwrap();
    while is_serving().await {}
    other.shutdown().await;
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn its_address_goes_with_the_process_that_served_it() {
    let desk = shop().await;
    let card = desk.write_card("Look", plain()).await;
    let process = tokio::runtime::Runtime::new().unwrap();
    let (home, run) = (Some(desk.fixture.home().to_owned()), RunCard { card: card.id.clone() });
    let starting = process.spawn(async move {
        let options = porthole_engine::Options { home, ..Default::default() };
        let engine = porthole_engine::Engine::start(options).await.unwrap();
        engine.call(run).await.unwrap();
    });
    starting.await.unwrap();
    desk.card_when(&card, |run| run.status == CardStatus::Review && run.url.is_some()).await;
    process.shutdown_background();
    desk.card_when(&card, |run| run.url.is_none()).await;
}

#[tokio::test]
async fn a_proof_that_fails_on_the_target_too_is_blamed_on_no_card() {
    let desk = shop().await;
    let steps = [json!({ "action": "expect", "role": "heading", "name": "Tea", "visible": true })];
    let proof = json!({ "url": "http://localhost:5173/", "steps": steps });
    desk.fixture.write(".porthole/proofs/title.json", proof.to_string());
    desk.model.push(write("README", "Tea"));
    desk.work("Explain", gated("true")).await;
    let rehearsal = desk.rehearse().await;
    assert_eq!((rehearsal.clashes, rehearsal.failing_before), (vec![], vec!["title".to_owned()]));
    desk.engine.shutdown().await;
}
