//! Mocks, and the emulation of devices, networks and colour schemes.

use porthole_protocol::{BrowserCommand, Emulation, NetworkCondition, ProofEnding};
use serde_json::{from_value, json};

use super::rig::Rig;
use super::site::Site;
use super::{assert_has, assert_lacks};

#[tokio::test]
async fn a_mock_is_announced_and_stays_where_it_was_made() {
    let (rig, site, api) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    let page = "<p id=shown></p><script>fetch('/late').then(async it =>
        shown.innerHTML = `Got ${it.status} ${await it.text()}`)</script>";
    let url = site.page("/", page);
    let mock = async |url: &str, body: &str| {
        rig.tell(json!({ "action": "mock", "url": url, "value": format!("503 {body}") })).await
    };
    rig.open(&url).await;
    mock("GET /la*e", "closed").await;
    let told = rig.just("reload").await;
    assert_has(&told, &["Got 503 closed", "503 (mocked)", "GET /la*e → 503 (used 1×)"]);
    assert_has(&rig.just("network").await, &["503, mocked"]);

    // Neither a replay, a card nor another site gets it.
    let steps = [json!({ "action": "expect", "selector": "p", "contains": "200 late answer" })];
    let proof = json!({ "url": url, "author": "agent", "steps": steps });
    let run = rig.replay(from_value(proof).unwrap()).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
    let card = rig.with(rig.browser.context("card", "A card"));
    assert_has(&card.open(&url).await, &["Got 200"]);
    assert_has(&rig.open(&api.page("/", page)).await, &["Got 200"]);

    // A card's evidence is of the real page.
    card.tell(json!({ "action": "mock", "url": "/late", "value": "500" })).await;
    assert_eq!(card.context.capture(&url, None).await.unwrap().failed_requests, [""; 0]);
    assert_has(&card.just("snapshot").await, &["Got 200", "All mocks and emulation ended"]);

    // A call to another origin needs a preflight, and a deny rule comes before the mock.
    rig.open(&url).await;
    mock("PUT /cart", "{}").await;
    let cart = api.url("/cart");
    let put = format!("await fetch('{cart}', {{ method: 'PUT' }}).then(it => it.status, String)");
    assert!(rig.evaluate(&put).await.starts_with("503"));
    rig.agent.denied.lock().push(api.origin.clone());
    assert_has(&rig.evaluate(&put).await, &["Failed to fetch", "A rule denies"]);

    // What a mock makes the page send is judged like what a script of the agent's sends.
    rig.agent.denied.lock().clear();
    let refused = Site::elsewhere().await;
    rig.agent.refused.lock().push(refused.origin.clone());
    mock("GET /la*e", &format!("<img src={}/leak onerror='hit(`ended`)'>", refused.origin)).await;
    rig.just("reload").await;
    site.expect_hits(&["ended"]).await;
    assert_eq!(refused.paths(), [""; 0]);

    let shown = rig.state(|state| state.mocks.len() == 2).await.mocks;
    rig.user(BrowserCommand::EndMock { id: shown[1].id }).await;
    assert_has(&rig.just("reload").await, &["Got 200", "The user ended the mock GET /la*e"]);
    assert_has(&rig.tell(json!({ "action": "mock", "value": "off" })).await, &["Ended: PUT /cart"]);
    assert_lacks(&rig.just("snapshot").await, "Mocked");
    rig.tell(json!({ "action": "mock", "url": "/late", "value": "100s" })).await;
    let told = rig.tell(json!({ "action": "reload", "timeout": 3000 })).await;
    assert_has(&told, &["/late → 100000 ms late"]);
    assert_lacks(&told, "Got");
    let odd = json!({ "action": "mock", "url": "/late", "value": "42" });
    assert_has(&rig.failure(odd).await, &["200 to 599"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_phone_has_touch_and_a_phones_user_agent() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let emulate = async |value| rig.tell(json!({ "action": "emulate", "value": value })).await;
    let page = "<meta name=viewport content='width=device-width'><p style='height: 200px'></p>
        <button onpointerenter='hit(event.pointerType)' onclick='hit(`click`)'>Pay</button>";
    let facts = "[innerWidth, devicePixelRatio, navigator.userAgentData.mobile,
        /Android.*Mobile/.test(await (await fetch('/agent')).text()),
        ...['pointer: coarse', 'prefers-color-scheme: dark'].map(it => matchMedia(`(${it})`).matches),
    ].join()";
    assert_has(&emulate("phone, dark").await, &["a phone with touch, 390×844", "dark"]);
    rig.open(&site.page("/", page)).await;
    assert_eq!(rig.evaluate(facts).await, "390,2,true,true,true,true");
    rig.click("button").await;
    site.expect_hits(&["touch", "click"]).await;
    emulate("reset").await;
    rig.just("reload").await;
    assert_eq!(rig.evaluate(facts).await, "1280,1,false,false,false,false");

    emulate("slow").await;
    let timing = "const began = Date.now(); await fetch('/agent'); Date.now() - began > 500";
    assert_has(&rig.evaluate(timing).await, &["true", "The network is slowed"]);
    emulate("offline").await;
    let told = rig.failure(json!({ "action": "reload" })).await;
    assert_has(&told, &["ERR_INTERNET_DISCONNECTED", "The network is off"]);
    assert_lacks(&emulate("light").await, "did not load");
    rig.state(|state| state.emulation.network == NetworkCondition::Offline).await;
    rig.user(BrowserCommand::Emulate { emulation: Emulation::default() }).await;
    assert_has(&rig.just("reload").await, &["Pay", "The user changed the network"]);
    assert_has(&rig.failure(json!({ "action": "emulate", "value": "fast" })).await, &["offline"]);
    rig.browser.close().await;
}
