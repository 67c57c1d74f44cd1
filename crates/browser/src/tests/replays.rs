//! A replay does what the user did and nothing else, and passes only on a page that works.

use futures::{StreamExt, stream};
use porthole_protocol::ProofEnding::{CouldNotRun, Failed, Passed};
use porthole_protocol::{BrowserCommand, Proof, ProofEnding};
use serde_json::{Value, from_value, json};

use super::assert_has;
use super::rig::Rig;
use super::site::Site;
use super::user::{ROWS, click_at, click_row};

pub async fn recording(rig: &Rig) -> Proof {
    let mut proof = rig.browser.recording(None).await.unwrap().proof;
    proof.steps.push(from_value(json!({ "action": "expect", "noConsoleErrors": true })).unwrap());
    proof
}

#[tokio::test]
async fn each_dialog_is_answered_as_it_was() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = format!(
        "{ROWS}<button onclick='hit(confirm(`Delete all?`))'>Delete</button>
        <button onclick='hit(prompt(`Name?`))'>Rename</button>"
    );
    rig.user_opens(&site.page("/", &page)).await;
    for (row, accept, value) in [(0, false, None), (1, true, Some("Ada")), (0, true, None)] {
        click_row(&rig, row).await;
        rig.state(|state| state.prompt.is_some()).await;
        rig.user(BrowserCommand::AnswerDialog { accept, value: value.map(Into::into) }).await;
        rig.state(|state| state.prompt.is_none()).await;
    }
    site.expect_hits(&["false", "Ada", "true"]).await;

    let mut proof = recording(&rig).await;
    let run = rig.replay(proof.clone()).await;
    assert_eq!(run.ending, Passed, "{}", run.message);
    site.expect_hits(&["false", "Ada", "true"]).await;

    // A dialog that the proof does not answer is never accepted.
    proof.steps.retain(|step| !step.is_dialog());
    let run = rig.replay(proof).await;
    assert_eq!(run.ending, CouldNotRun);
    assert_has(&run.message, &["Delete all?", "was dismissed", r#""action": "dialog""#]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_click_on_empty_space_does_not_press_the_button_in_its_middle() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<main style='height: 600px; display: grid; place-items: center'
        onclick='hit(event.target.localName)'><button>Delete</button></main>";
    rig.user_opens(&site.page("/", page)).await;
    click_at(&rig, 40.0, 40.0).await;
    site.expect_hits(&["main"]).await;

    let run = rig.replay(recording(&rig).await).await;
    assert_eq!(run.ending, Passed, "{}", run.message);
    site.expect_hits(&["main"]).await;
    rig.browser.close().await;
}

/// The page's script runs at a click on Save. `say` puts a text in `#note`, or takes it away.
fn verdicts() -> Vec<(&'static str, Value, ProofEnding, &'static str)> {
    let absent = || json!({ "selector": "#note", "absent": true });
    let saved = || json!({ "selector": "#note", "text": "Saved" });
    let toast = "say('Saved'); setTimeout(say, 1500)";
    let request = |status| json!({ "request": "POST /ech*", "status": status });
    vec![
        ("setTimeout(say, 1200, 'No')", absent(), Failed, "It is there"),
        ("say(missing)", absent(), Failed, "missing is not defined"),
        ("document.body.innerHTML = ''; missing", saved(), Failed, "crashed, and is blank"),
        ("say('Saved'); setTimeout(say, 2500, 'Lost')", saved(), Failed, "It says \"Lost\""),
        (toast, saved(), Passed, ""),
        (toast, json!({ "selector": "#note", "never": true }), Failed, "It is there"),
        ("fetch('/gone')", saved(), CouldNotRun, "/gone failed: 404"),
        ("fetch('/slow').then(() => say('Saved'))", saved(), Passed, ""),
        ("q.value = 'Ada'", json!({ "selector": "#q", "text": "Ada" }), Passed, ""),
        ("", json!({ "selector": "button, input", "count": 2 }), Passed, ""),
        ("history.pushState(0, '', '/orders/7')", json!({ "url": "/orders/*" }), Passed, ""),
        ("fetch('/echo', { method: 'POST' })", request(200), Passed, ""),
        ("fetch('/echo', { method: 'POST' })", request(201), Failed, "answered with 200"),
    ]
}

#[tokio::test]
async fn a_proof_passes_only_on_a_page_that_works_and_has_settled() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let cases = verdicts().into_iter().enumerate();
    let replays = cases.map(async |(number, (script, mut expectation, ending, words))| {
        let page = format!(
            "<input id=q><button id=save>Save</button><div id=out></div><script>
            const say = (text) => out.innerHTML = text ? `<p id=note>${{text}}</p>` : '';
            save.onclick = () => {{ {script} }}</script>"
        );
        expectation["action"] = "expect".into();
        let steps = json!([{ "action": "click", "selector": "#save" }, expectation]);
        let url = site.page(&format!("/{number}"), &page);
        let proof = Proof { url, steps: from_value(steps).unwrap(), ..Proof::default() };
        let run = rig.replay(proof).await;
        assert_eq!(run.ending, ending, "{script}: {}", run.message);
        assert_has(&run.message, &[words]);
    });
    stream::iter(replays).buffer_unordered(4).collect::<()>().await;
    rig.browser.close().await;
}

#[tokio::test]
async fn data_from_an_earlier_replay_does_not_pass_for_a_save_that_works() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let proof = |saves: &str, value: &str| {
        let page = format!(
            "<p id=names>Ada</p><input id=q><button
            onclick=\"fetch('/echo', {{ method: 'PUT' }}); names.append({saves})\">Save</button>"
        );
        let steps = json!([
            { "action": "fill", "selector": "#q", "value": value },
            { "action": "click", "selector": "button" },
            { "action": "expect", "selector": "#names", "contains": value },
        ]);
        Proof { url: site.page("/", &page), steps: from_value(steps).unwrap(), ..Proof::default() }
    };
    let run = rig.replay(proof("''", "Ada")).await;
    assert_eq!((run.ending, run.writes), (CouldNotRun, Some(vec!["PUT /echo".to_owned()])));
    assert_has(&run.message, &["held before step 1", "{unique}"]);
    let run = rig.replay(proof("q.value", "Ada{unique}")).await;
    assert_eq!((run.ending, run.writes), (Passed, None), "{}", run.message);
    rig.browser.close().await;
}

#[tokio::test]
async fn an_action_waits_for_the_short_delay_that_the_last_one_began() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<p id=log></p><button id=next onclick='log.append(`next;`)'>Next</button>
        <button id=save onclick='setTimeout(() => log.append(`saved;`), 1000)'>Save</button>";
    let steps = json!([
        { "action": "click", "selector": "#save" },
        { "action": "click", "selector": "#next" },
        { "action": "expect", "selector": "#log", "text": "saved;next;" },
    ]);
    let (url, steps) = (site.page("/", page), from_value(steps).unwrap());
    let run = rig.replay(Proof { url, steps, ..Proof::default() }).await;
    assert_eq!(run.ending, Passed, "{}", run.message);
    rig.browser.close().await;
}
