//! The agent reaches and reads only the origins that it may.

use std::fs;

use porthole_protocol::BrowserCommand;
use serde_json::json;

use super::rig::{Rig, eventually};
use super::site::Site;
use super::{assert_has, assert_lacks};

#[tokio::test]
async fn no_navigation_reaches_a_denied_origin() {
    let (rig, site, denied) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    rig.agent.denied.lock().push(denied.origin.clone());
    let away = denied.page("/", "<h1>Private</h1>");
    let page = format!(
        "<a id=link href={away}>Link</a> <a id=hop href='/redirect?{away}'>Hop</a>
        <a id=tab href={away} target=_blank>Tab</a>
        <form action={away} method=post><button id=form>Post</button></form>
        <button id=script onclick='location = `{away}`'>Script</button>
        <button id=popup onclick='window.open(`{away}`)'>Pop-up</button>
        <iframe src={away}></iframe>"
    );
    assert_has(&rig.open(&site.page("/", &page)).await, &["A frame from", "was blocked"]);
    for way in ["#link", "#hop", "#tab", "#form", "#script", "#popup"] {
        let told = rig.failure(json!({ "action": "click", "selector": way })).await;
        assert_has(&told, &["was blocked", "A rule denies"]);
    }

    // A script that waits until the call has ended is still the agent's doing.
    rig.agent.judged.lock().clear();
    rig.evaluate(&format!("setTimeout(() => location = '{away}', 1000); 0")).await;
    assert!(eventually(|| rig.agent.judged.lock().contains(&denied.origin)).await);
    assert_eq!(denied.paths(), [""; 0]);

    rig.person(BrowserCommand::Open { url: away.clone() }).await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.url == away && !tab.loading)).await;
    for action in ["snapshot", "screenshot", "console", "network", "reload"] {
        assert_has(&rig.failure(json!({ "action": action })).await, &["A rule denies"]);
    }

    // Nor is a frame read that the person loaded.
    rig.person(BrowserCommand::Open { url: site.url("/") }).await;
    rig.state(|state| state.tabs.iter().all(|tab| tab.url != away && !tab.loading)).await;
    let told = rig.call(json!({ "action": "snapshot" })).await.unwrap().text;
    assert_has(&told, &["no permission for"]);
    assert_lacks(&told, "Private");

    fs::write(rig.folder.join("page.html"), "<h1>On disk</h1><input type=file>").unwrap();
    assert_has(
        &rig.open(&format!("file://{}/page.html", rig.folder.display())).await,
        &["On disk"],
    );
    let own = format!("file://{}/profile/Default/Preferences", rig.folder.display());
    assert_has(&rig.failure(json!({ "action": "open", "url": own })).await, &["was blocked"]);
    let upload =
        json!({ "action": "upload", "selector": "input", "files": ["profile/chromium.log"] });
    assert_has(&rig.failure(upload).await, &["chromium.log"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn what_a_script_of_the_agents_sends_is_judged() {
    let (rig, site, denied) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    rig.agent.denied.lock().push(denied.origin.clone());
    let (own, away) = (site.page("/", "<h1>App</h1>"), denied.page("/", "Private"));
    rig.open(&own).await;
    let send = |url| {
        format!("await fetch('{url}', {{ mode: 'no-cors' }}).then(() => 'sent', () => 'held')")
    };
    assert_has(&rig.evaluate(&send(&own)).await, &["sent"]);
    assert_has(&rig.evaluate(&send(&away)).await, &["held"]);

    let late = "setTimeout(() => Object.assign(new Image(), { onerror: () => hit('late') }).src";
    rig.evaluate(&format!("{late} = '{away}', 1000); 0")).await;
    site.expect_hits(&["late"]).await;
    assert_eq!(denied.paths(), [""; 0]);
    rig.browser.close().await;
}
