//! Proofs, replayed in a real Chromium.

use porthole_protocol::request::{AddProof, GetRecording, ListProofs, ProvideForProof, RunProof};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

const TILL: &str = "<label>Quantity <input id=q></label><p id=total></p>\
    <button onclick='total.textContent = q.value * 13'>Update</button><b>Tea</b><b>Tea</b>";

/// Serves the project's `page.html`.
async fn shop() -> (Desk, String) {
    let desk = Desk::new([]).await;
    desk.fixture.write("page.html", TILL);
    let file = desk.fixture.project().join("page.html");
    let page = async move || axum::response::Html(std::fs::read(&file).unwrap());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let site = axum::Router::new().route("/", axum::routing::get(page));
    tokio::spawn(axum::serve(listener, site).into_future());
    (desk, url)
}

fn total_steps() -> Value {
    json!([
        { "action": "fill", "role": "textbox", "name": "Quantity", "value": "2" },
        { "action": "click", "role": "button", "name": "Update" },
        { "action": "expect", "selector": "#total", "text": "24" },
    ])
}

async fn replay(desk: &Desk, name: &str, text: impl ToString) -> ProofReport {
    desk.fixture.write(&format!(".porthole/proofs/{name}.json"), text.to_string());
    let project = desk.fixture.project().to_owned();
    desk.engine.call(RunProof { project, name: name.to_owned(), base: None }).await.unwrap()
}

fn fix_total() -> Step {
    bash("sed -i.old s/13/12/ page.html")
}

#[tokio::test]
async fn an_attached_proof_holds_the_turn_until_it_passes_and_shows_what_changed() {
    let (mut desk, url) = shop().await;
    let report = replay(&desk, "total", json!({ "url": url, "steps": total_steps() })).await;
    desk.model.push(Step::text("It should work now."));
    desk.model.push(fix_total());
    let mut request = desk.request("Fix it");
    request.prompt.attachments.push(Attachment::Proof { report: Box::new(report) });
    desk.submit(request).await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let told = desk.model.requests()[1].user_texts().pop().unwrap();
    assert_has(&told, "Step 3: Expect #total to say \"24\". It says \"26\".");
    let mut events = desk.records().await.into_iter().rev().map(|record| record.event);
    let Some(Event::ProofsFinished { reports }) = events.nth(1) else { panic!("no evidence") };
    let (before, last) = (reports[0].before.clone().unwrap(), reports[0].last.clone().unwrap());
    assert_eq!([before.ending, last.ending], [ProofEnding::Failed, ProofEnding::Passed]);
    for still in before.stills.iter().chain(&last.stills) {
        let blob = still.image.clone().unwrap().blob;
        desk.engine.call(request::GetBlob { blob }).await.unwrap();
    }
    assert_eq!(last.regions.iter().map(|it| it.element.as_str()).collect::<Vec<_>>(), ["p#total"]);
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_agent_keeps_its_own_proofs_unasked_and_cannot_change_the_persons() {
    let (mut desk, url) = shop().await;
    let kept = json!({ "url": url, "steps": total_steps() }).to_string();
    desk.fixture.write(".porthole/proofs/total.json", &kept);
    let save = |name| json!({ "action": "save", "name": name, "url": url, "steps": total_steps() });
    let hidden_removal = bash("node -e \"fs.rmSync('.porthole/' + 'proofs/total.json')\"");
    let steps = [Step::call("proof", save("Total")), Step::call("proof", save("mine"))];
    let attempts = [hidden_removal, fix_total(), bash("rm .porthole/proofs/total.json")];
    steps.into_iter().chain(attempts).for_each(|step| desk.model.push(step));
    desk.choices.preset = Some(Preset::AutoAll);
    desk.send("Fix it").await;
    let ask = desk.answer(Answer::Refuse { reason: None }).await;
    assert_has(&format!("{ask:?}"), "how their work is checked");
    assert_eq!(desk.outcome().await, Outcome::Done);

    let results = desk.model.requests().pop().unwrap().results();
    assert_has(&results[0], "is the user's");
    assert_has(&results[1], "The agent's proof mine fails.");
    let project = desk.fixture.project().to_owned();
    let reports = desk.engine.call(ListProofs { project }).await.unwrap();
    assert_eq!(reports[0].to_string(), "The agent's proof mine passes, and failed before.");
    assert_eq!((reports[1].steps.len(), &reports[1].change), (4, &Some(ProofChange::Deleted)));
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_agents_steps_are_recorded_and_a_password_only_by_its_name() {
    let (mut desk, url) = shop().await;
    let form = "<form onsubmit='return false'><label>Word <input type=password></label>\
        <label><input type=checkbox> Keep</label><select id=size><option>S<option>L</select>\
        <button>Go</button><button type=button id=twin>Go</button></form>";
    desk.fixture.write("page.html", form);
    let actions = [
        json!({ "action": "open", "url": url }),
        json!({ "action": "click", "selector": "[type=password]" }),
        json!({ "action": "fill", "selector": "[type=password]", "value": "hunter22" }),
        json!({ "action": "press", "key": "Enter" }),
        json!({ "action": "click", "selector": "label + label" }),
        json!({ "action": "select", "selector": "#size", "value": "L" }),
        json!({ "action": "click", "selector": "#twin" }),
        json!({ "action": "reload" }),
    ];
    actions.into_iter().for_each(|action| desk.model.push(Step::call("browser", action)));
    desk.run("Try the form").await;

    let Recording { proof, words, .. } = desk.engine.call(GetRecording::default()).await.unwrap();
    let expected = [
        "Fill textbox \"Word\" with \"{env:PROOF_PASSWORD}\"",
        "Press Enter in textbox \"Word\"",
        "Click checkbox \"Keep\"",
        "Select \"L\" in #size",
        "Click #twin",
        "Reload",
    ];
    assert_eq!((proof.url.as_str(), words), (url.as_str(), expected.map(String::from).to_vec()));
    for (name, cause) in [("../out", "cannot name a proof"), ("form", "expects nothing")] {
        let (project, proof) = (desk.fixture.project().to_owned(), proof.clone());
        let refusal = desk.engine.call(AddProof { project, name: name.to_owned(), proof }).await;
        assert_has(&refusal.unwrap_err().message, cause);
    }
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn what_cannot_run_is_named_and_is_neither_a_pass_nor_a_failure() {
    let (desk, url) = shop().await;
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let absent = json!({ "action": "expect", "selector": "#error", "absent": true });
    let at = |url: &str, step: Value| json!({ "url": url, "steps": [step, absent] }).to_string();
    let cases = [
        (
            at(&url, json!({ "action": "click", "role": "button", "name": "Save" })),
            "Step 1: Click button \"Save\". Nothing visible on",
        ),
        (
            at(&url, json!({ "action": "expect", "selector": "#sum", "text": "" })),
            "It says \"Quantity",
        ),
        (at(&url, json!({ "action": "click", "selector": "b" })), "2 elements match"),
        (at(&url, json!({ "action": "click", "selector": "b[" })), "no CSS selector"),
        (at(&format!("http://{closed}/"), absent.clone()), "listening"),
        (
            at(&url, json!({ "action": "fill", "selector": "#q", "value": "{env:PROOF_UNSET}" })),
            "Set PROOF_UNSET",
        ),
        (
            at(&url, json!({ "action": "fill", "selector": "#q", "value": "{env:HOME}" })),
            "start with PROOF_",
        ),
        (
            at(&url, json!({ "action": "expect", "selector": "b", "txet": "Tea" })),
            "Step 1: unknown field `txet`",
        ),
        (at(&url, json!({ "action": "expect", "selector": "b" })), "Step 1: expect either"),
        (at("file:///tmp/page.html", absent.clone()), "no http or https address"),
        ("{ \"url\": ".to_owned(), "not JSON"),
        ("[".repeat(100_000), "nesting"),
    ];
    let replays = cases.iter().zip(0..).map(async |((text, cause), number)| {
        let report = replay(&desk, &format!("case-{number}"), text).await;
        assert_has(&report.to_string(), cause);
        assert_eq!((report.ending(), report.before), (Some(ProofEnding::CouldNotRun), None));
    });
    futures::future::join_all(replays).await;
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_file_as_people_type_it_is_the_same_proof() {
    let (desk, url) = shop().await;
    let failing = replay(&desk, "total", json!({ "url": url, "steps": total_steps() })).await;
    desk.fixture.write("page.html", TILL.replace("13", "12"));
    let typed = format!(
        "\u{feff}{{ // The till\r\n\r\n\"URL\": \" {url}\", \"Steps\": [\r\n\
         {{ \"Action\": \"Fill\", \"role\": \"TextBox\", \"name\": \"Quantity\", \"value\": 2 }},\r\n\
         {{ \"action\": \"click\", \"role\": \"button\", \"name\": \"Update\", }},\r\n\
         {{ \"action\": \"expect\", \"selector\": \"#total\", \"text\": 24 }},\r\n], }}\r\n"
    );
    let passing = replay(&desk, "total", typed).await;
    assert!(passing.passed(), "{passing}");
    assert_eq!(passing.before, failing.last);
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_proof_asks_for_its_reset_and_its_secret_and_keeps_them_from_the_agents() {
    let (desk, url) = shop().await;
    let steps = json!([
        { "action": "fill", "selector": "#q", "value": "{env:PROOF_PIN}" },
        { "action": "expect", "selector": "#q", "value": "{env:PROOF_PIN}" },
    ]);
    let proof = json!({ "url": url, "reset": "echo again >> resets.log", "steps": steps });
    let (project, name) = (desk.fixture.project().to_owned(), "pin".to_owned());
    let needs = [
        ProofNeed::Reset { command: "echo again >> resets.log".to_owned() },
        ProofNeed::Secret { variable: "PROOF_PIN".to_owned() },
    ];
    for need in needs {
        assert_eq!(replay(&desk, &name, &proof).await.last.unwrap().need, Some(need.clone()));
        let (project, name, value) = (project.clone(), name.clone(), Some("Kettle-7".to_owned()));
        desk.engine.call(ProvideForProof { project, name, need, value }).await.unwrap();
    }
    assert!(replay(&desk, &name, &proof).await.passed());
    assert_eq!(std::fs::read_to_string(project.join("resets.log")).unwrap(), "again\nagain\n");

    let agents = json!({ "url": url, "author": "agent", "steps": steps });
    assert_has(&replay(&desk, "mine", agents).await.to_string(), "Set PROOF_PIN");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_agent_deletes_its_own_broken_proof_and_no_other() {
    let (mut desk, url) = shop().await;
    let kept = json!({ "url": url, "steps": total_steps() }).to_string();
    desk.fixture.write(".porthole/proofs/total.json", &kept);
    let steps = json!([{ "action": "expect", "selector": "#q", "value": "{env:PROOF_UNSET}" }]);
    for call in [
        json!({ "action": "save", "name": "broken", "url": url, "steps": steps }),
        json!({ "action": "delete", "name": "total" }),
        json!({ "action": "delete", "name": "broken" }),
    ] {
        desk.model.push(Step::call("proof", call));
    }
    desk.choices.preset = Some(Preset::AutoAll);
    desk.send("Prove it").await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let project = desk.fixture.project().to_owned();
    let reports = desk.engine.call(ListProofs { project }).await.unwrap();
    assert_eq!(reports.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["total"]);
    desk.engine.shutdown().await;
}
