//! The agent reaches and reads only the origins that it may.

use std::fs;

use porthole_protocol::{BrowserCommand, ProofEnding};
use serde_json::{from_value, json};

use super::rig::{Rig, eventually};
use super::site::Site;
use super::user::click_row;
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
    rig.agent.checked.lock().clear();
    rig.evaluate(&format!("setTimeout(() => location = '{away}', 1000); 0")).await;
    assert!(eventually(|| rig.agent.checked.lock().contains(&denied.origin)).await);
    assert_eq!(denied.paths(), [""; 0]);

    rig.user(BrowserCommand::Open { url: away.clone() }).await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.url == away && !tab.loading)).await;
    for action in ["snapshot", "screenshot", "console", "network", "reload"] {
        assert_has(&rig.failure(json!({ "action": action })).await, &["A rule denies"]);
    }

    // Nor is a frame read that the user loaded.
    rig.agent.denied.lock().clear();
    rig.agent.refused.lock().push(denied.origin.clone());
    rig.user(BrowserCommand::Open { url: site.url("/") }).await;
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

/// Defines `send(origin, name)`, which fetches `/NAME` and opens a WebSocket to `/NAME-socket`.
const SEND: &str = "const send = (origin, name) => Promise.allSettled([
    fetch(`${origin}/${name}`, { mode: 'no-cors' }),
    new Promise(end => new WebSocket(`${origin.replace('http', 'ws')}/${name}-socket`).onclose = end),
]);";

/// The paths that the page of `chatty_page` asks for.
const CHATTER: [&str; 14] = [
    "/beacon",
    "/events",
    "/image",
    "/page",
    "/page-socket",
    "/redirected",
    "/script",
    "/service",
    "/service-socket",
    "/shared",
    "/shared-socket",
    "/style",
    "/worker",
    "/worker-socket",
];

/// A page that sends to `to` in each way, and shows "Sent" when all of those have ended.
fn chatty_page(site: &Site, to: &Site) -> String {
    let to = &to.origin;
    let worker = |path, name, handler: &str| {
        site.script(path, &format!("{SEND} const run = () => send('{to}', '{name}'); {handler}"));
    };
    worker("/worker.js", "worker", "run().then(() => postMessage(0))");
    worker(
        "/shared.js",
        "shared",
        "onconnect = it => run().then(() => it.ports[0].postMessage(0))",
    );
    worker(
        "/service.js",
        "service",
        "onmessage = it => run().then(() => it.source.postMessage(0))",
    );
    let page = format!(
        "<body><script type=module>{SEND}
        const load = (tag, fields) => new Promise(end => document.head.append(
            Object.assign(document.createElement(tag), fields, {{ onload: end, onerror: end }})));
        const answer = from => new Promise(end => from.onmessage = end);
        navigator.sendBeacon('{to}/beacon');
        await navigator.serviceWorker.register('/service.js');
        (await navigator.serviceWorker.ready).active.postMessage(0);
        await Promise.allSettled([
            send('{to}', 'page'),
            fetch('/redirect?{to}/redirected', {{ mode: 'no-cors' }}),
            load('img', {{ src: '{to}/image' }}),
            load('script', {{ src: '{to}/script' }}),
            load('link', {{ rel: 'stylesheet', href: '{to}/style' }}),
            new Promise(end => new EventSource('{to}/events').onerror = it => end(it.target.close())),
            answer(new Worker('/worker.js')),
            answer(new SharedWorker('/shared.js').port),
            answer(navigator.serviceWorker),
        ]);
        document.body.append('Sent'); hit('sent')</script>"
    );
    site.page("/", &page)
}

#[tokio::test]
async fn a_deny_rule_holds_for_every_request_in_every_context() {
    let (rig, denied, allowed) = (Rig::new(), Site::elsewhere().await, Site::elsewhere().await);
    rig.agent.denied.lock().push(denied.origin.clone());

    let site = Site::start().await;
    rig.open(&chatty_page(&site, &allowed)).await;
    site.expect_hits(&["sent"]).await;
    let has_all = || CHATTER.iter().all(|path| allowed.paths().iter().any(|it| it == path));
    assert!(eventually(has_all).await, "{:?}", allowed.paths());

    // Each has an origin of its own, so that none gets the service worker of the one before.
    let site = Site::start().await;
    let told = rig.open(&chatty_page(&site, &denied)).await + &rig.wait_for("Sent").await;
    assert_has(&told, &["was blocked", "A rule denies"]);

    let site = Site::start().await;
    rig.user_opens(&chatty_page(&site, &denied)).await;
    site.expect_hits(&["sent"]).await;

    let site = Site::start().await;
    rig.with(rig.browser.context("card", "A card")).open(&chatty_page(&site, &denied)).await;
    site.expect_hits(&["sent"]).await;

    let url = chatty_page(&Site::start().await, &denied);
    let steps = [json!({ "action": "expect", "selector": "body", "contains": "Sent" })];
    let run = rig
        .replay(from_value(json!({ "url": url, "author": "agent", "steps": steps })).unwrap())
        .await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);

    assert_eq!(denied.paths(), [""; 0]);
    rig.browser.close().await;
}

#[tokio::test]
async fn what_a_script_of_the_agents_sends_is_judged_by_its_origin() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let (api, refused) = (Site::elsewhere().await, Site::elsewhere().await);
    rig.agent.refused.lock().extend([api.origin.clone(), refused.origin.clone()]);
    let away = &refused.origin;
    rig.open(&site.page("/", &format!("<img src={}/logo><script>{SEND}</script>", api.origin)))
        .await;

    // The origins that the page uses by itself need no answer.
    rig.evaluate(&format!("await send(origin, 'own'); await send('{}', 'api')", api.origin)).await;
    assert!(site.paths().contains(&"/own-socket".to_owned()));
    assert_eq!(api.paths().len(), 3);

    let told = rig.evaluate(&format!("await send('{away}', 'page')")).await;
    assert_has(&told, &["was blocked", "The user refused"]);
    let code = json!(format!("{SEND} send('{away}', 'worker').then(() => postMessage(0))"));
    let worker = format!("new Worker(URL.createObjectURL(new Blob([{code}])))");
    rig.evaluate(&format!("await new Promise(end => {worker}.onmessage = () => end())")).await;

    // The user's click does not make a script that waited for it the page's own.
    rig.evaluate(&format!(
        "setTimeout(() => send('{away}', 'timer').then(() => hit('timer')), 1000);
        onclick = () => send('{away}', 'click').then(() => hit('click'));
        onpagehide = () => navigator.sendBeacon('{away}/leaving'); 0"
    ))
    .await;
    site.expect_hits(&["timer"]).await;
    click_row(&rig, 0).await;
    site.expect_hits(&["click"]).await;

    // The next document is free again.
    let next =
        format!("<script>{SEND} send('{}', 'next').then(() => hit('next'))</script>", api.origin);
    rig.open(&site.page("/next", &next)).await;
    site.expect_hits(&["next"]).await;
    assert_eq!(api.paths().len(), 5);
    assert_eq!(refused.paths(), [""; 0]);
    rig.browser.close().await;
}
