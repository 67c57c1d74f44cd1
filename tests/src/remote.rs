//! A chat whose project is on another machine, reached through a real sshd.

use std::path::PathBuf;
use std::time::Duration;

use porthole_protocol::request::{AddProof, Doctor, GetProject, RunProof, TrustProject, Undo};
use porthole_protocol::*;
use porthole_testkit::{SshHost, Step};
use serde_json::json;

use crate::desk::*;

const SERVER: &str = r#"
require("http").createServer((request, response) => {
  response.setHeader("Content-Type", "text/html");
  response.end(`<h1>Served by ${process.env.TEST_HOST}</h1><p id=said></p>
    <input type=file onchange="files[0].text().then((text) => said.textContent = text)">`);
}).listen(0, "127.0.0.1", function () {
  console.log(`http://127.0.0.1:${this.address().port}/`);
});
"#;

/// Gives the project's folder there too. The one here stays empty.
async fn on_a_host(steps: impl IntoIterator<Item = Step>) -> (Desk, SshHost, PathBuf) {
    let (desk, host) = (Desk::new(steps).await, SshHost::start("box"));
    let there = host.data().with_file_name("app");
    std::fs::create_dir(&there).unwrap();
    desk.fixture.config(json!({ "workspace": host.workspace() }));
    desk.fixture.config(json!({ "workspace": { "path": "~/app" } }));
    (desk, host, there)
}

fn names_in(folder: &std::path::Path) -> Vec<String> {
    let names = folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.collect();
    names.sort();
    names
}

#[tokio::test]
async fn the_session_goes_on_after_a_cut_in_mid_command_and_can_be_undone() {
    let command = "echo ran >>runs; echo before; until [ -e go ]; do sleep 0.02; done
        rm go; echo after; : >done";
    let (mut desk, host, there) = on_a_host([bash(command), write("note.txt", "later\n")]).await;
    desk.send("Go").await;
    desk.hear("before").await;
    host.go_down();
    std::fs::write(there.join("go"), "").unwrap();
    while !there.join("done").exists() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    host.come_up();
    assert_eq!(desk.outcome().await, Outcome::Done);

    assert_eq!(desk.statuses().await, [CallStatus::Done; 2]);
    assert_eq!(desk.model.requests()[1].last_result().trim(), "before\nafter");
    assert_has(&desk.model.requests()[0].system(), &format!("The project is {}", there.display()));
    assert_eq!(std::fs::read_to_string(there.join("runs")).unwrap(), "ran\n");
    assert_eq!(names_in(&there), ["done", "note.txt", "runs"]);
    assert_eq!(names_in(desk.fixture.project()), [""; 0]);

    // With a new worker, since the checkpoints are kept there.
    desk.restart(true).await;
    assert_eq!(host.workers(), [0; 0]);
    let undo = Undo { session: desk.session(), turn: None, scope: UndoScope::Both };
    desk.engine.call(undo).await.unwrap();
    // The user wrote that file, and the command removed it.
    assert_eq!(names_in(&there), ["go"]);
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn its_dev_server_shows_in_the_browser_here_and_its_proofs_replay() {
    let open_served = Step::from_request(|request| {
        let told = request.last_result();
        let url = told.split("is running at ").nth(1).unwrap().split_whitespace().next().unwrap();
        Step::call("browser", json!({ "action": "open", "url": url }))
    });
    let browser = |arguments| Step::call("browser", arguments);
    let steps = [
        bash("node server.js"),
        open_served,
        browser(json!({ "action": "upload", "selector": "input", "files": ["tea.txt"] })),
        browser(json!({ "action": "wait", "text": "Sencha" })),
    ];
    let (mut desk, _host, there) = on_a_host(steps).await;
    std::fs::write(there.join("server.js"), SERVER).unwrap();
    std::fs::write(there.join("tea.txt"), "Sencha").unwrap();
    desk.fixture.config(json!({ "dev": "node server.js" }));
    desk.run("Look").await;
    let results = desk.model.requests().pop().unwrap().results();
    assert_eq!(desk.statuses().await, [CallStatus::Done; 4], "{results:#?}");
    assert_has(&results[1], "Served by box");

    let (project, name) = (desk.fixture.project().to_owned(), "heading".to_owned());
    let steps = json!([{ "action": "expect", "selector": "h1", "text": "Served by box" }]);
    let proof = json!({ "url": "http://localhost:1/", "author": "person", "steps": steps });
    let proof = serde_json::from_value(proof);
    let adding = AddProof { project: project.clone(), name: name.clone(), proof: proof.unwrap() };
    desk.engine.call(adding).await.unwrap();
    assert!(there.join(".porthole/proofs/heading.json").exists());
    let report = desk.engine.call(RunProof { project, name, base: None }).await.unwrap();
    assert!(report.passed(), "{report:?}");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_language_server_runs_there_and_a_long_output_is_read_here() {
    let read_saved = Step::from_request(|request| {
        let told = request.last_result();
        let path = told.split_whitespace().find(|word| word.contains("/outputs/")).unwrap();
        let path = path.trim_end_matches(['.', ',', ']', ';']);
        Step::call("read", json!({ "filePath": path, "offset": 25_000, "limit": 1 }))
    });
    let define = json!({ "action": "context", "filePath": "tea.c", "symbol": "brew" });
    let (mut desk, _host, there) =
        on_a_host([Step::call("lsp", define), bash("seq 50000"), read_saved]).await;
    std::fs::write(there.join("tea.c"), "int brew(int cups) { return cups; }\n").unwrap();
    desk.run("Go").await;
    let results = desk.model.requests().pop().unwrap().results();
    assert_eq!(desk.statuses().await, [CallStatus::Done; 3], "{results:#?}");
    assert_has(&results[0], "int brew(int cups)");
    assert_has(&results[2], "25000");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn nothing_runs_here_in_place_of_a_workspace_that_cannot_be_used() {
    let (desk, host, _) = on_a_host([]).await;
    let refusal = async || desk.engine.call(desk.request("Go")).await.unwrap_err();
    let project = || desk.fixture.project().to_owned();
    host.go_down();
    assert_has(&refusal().await.message, "Cannot reach ssh box");
    let checks = desk.engine.call(Doctor { project: Some(project()) }).await.unwrap();
    assert!(checks.iter().any(|check| check.name == "workspace default" && !check.ok));

    let worker = porthole_testkit::worker_program();
    let pod =
        json!({ "type": "Kubernetes", "pod": "p", "program": "no-kubectl", "worker": worker });
    for (settings, cause) in [
        (json!({ "host": "box" }), "has no \"type\""),
        (json!({ "type": "ssh", "host": " " }), "needs a \"host\""),
        (json!({ "type": "ssh", "host": "-oProxyCommand=x" }), "begins with a dash"),
        (json!({ "type": "docker" }), "either an \"image\" or a \"container\""),
        (pod, "`no-kubectl`"),
    ] {
        desk.fixture.config(json!({ "workspace": null }));
        desk.fixture.config(json!({ "workspace": settings }));
        let failure = refusal().await;
        assert_eq!(failure.code, ErrorCode::Workspace);
        assert_has(&failure.message, cause);
    }

    desk.fixture.config(json!({ "workspace": null }));
    desk.fixture.write("porthole.json", json!({ "workspace": host.workspace() }).to_string());
    assert_has(&refusal().await.message, "wait for your trust");
    let Trust::Untrusted { fingerprint, .. } =
        desk.engine.call(GetProject { path: project() }).await.unwrap().trust
    else {
        panic!("it needs no trust")
    };
    let trusting = TrustProject { path: project(), fingerprint: Some(fingerprint) };
    assert_eq!(desk.engine.call(trusting).await.unwrap().location.unwrap(), "ssh box");
    assert!(desk.model.requests().is_empty());
}
