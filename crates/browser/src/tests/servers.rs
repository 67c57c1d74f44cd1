//! The browser on the servers that developers run.

use std::fs;

use porthole_protocol::{BrowserCommand, HttpLogin, PagePrompt, ProofEnding};
use serde_json::{from_value, json};

use super::rig::Rig;
use super::site::{LOGIN, Site};
use super::{assert_has, assert_lacks};

const CACHE_FIRST: &str = "
    oninstall = it => it.waitUntil(caches.open('all').then(all => all.addAll(['/', '/app.js'])));
    onactivate = it => it.waitUntil(clients.claim());
    onfetch = it => it.respondWith(it.request.url.endsWith('/own')
        ? new Response('from the worker')
        : caches.match(it.request).then(cached => cached ?? fetch(it.request)));";

#[tokio::test]
async fn no_cache_hides_an_edit() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let url = site.page("/", "<h1 id=price></h1><script src=/app.js></script>");
    let edit = |price: u8| site.script("/app.js", &format!("price.append('Costs {price}')"));
    site.script("/service.js", CACHE_FIRST);
    edit(1);
    rig.open(&url).await;
    edit(2);
    assert_has(&rig.just("reload").await, &["Costs 2"]);

    let register = "navigator.serviceWorker.register('/service.js');
        await new Promise(end => navigator.serviceWorker.oncontrollerchange = () => end())";
    rig.evaluate(register).await;
    edit(3);
    assert_has(&rig.open(&url).await, &["Costs 3"]);
    // The worker still works, and so does its cache where it is needed.
    assert_has(&rig.evaluate("await (await fetch('/own')).text()").await, &["from the worker"]);
    rig.tell(json!({ "action": "emulate", "value": "offline" })).await;
    assert_has(&rig.just("reload").await, &["Costs 2"]);
    rig.tell(json!({ "action": "emulate", "value": "online" })).await;

    // A route that takes longer to compile than other requests are waited for.
    site.script("/compiling.js", "document.body.append('The route')");
    let page = "<button onclick='import(`/compiling.js`)'>Go</button>
        <a href=# onclick='fetch(`/silent`)'>Ask</a>";
    rig.open(&site.page("/lazy", page)).await;
    assert_has(&rig.click("button").await, &["The route"]);
    let told = rig.tell(json!({ "action": "click", "selector": "a", "timeout": 500 })).await;
    assert_has(&told, &["still waits for", "/silent pending"]);

    let told = rig.open(&site.url("/report.csv")).await;
    assert_has(&told, &["No new page was loaded"]);
    assert_lacks(&told, "Opened");

    fs::write(rig.folder.join("app.js"), "document.write('From a file')").unwrap();
    fs::write(rig.folder.join("profile/key.js"), "document.write('The key')").unwrap();
    let page = "<script src=app.js></script><script src=profile/key.js></script>";
    fs::write(rig.folder.join("index.html"), page).unwrap();
    let told = rig.open("index.html").await;
    assert_has(&told, &["From a file", "was blocked"]);
    assert_lacks(&told, "The key");
    rig.user_opens(&format!("file://{}/index.html?mine", rig.folder.display())).await;
    assert_has(&rig.failure(json!({ "action": "snapshot" })).await, &["key.js"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn basic_authentication_works_for_the_agent_and_the_user() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let (username, password) = LOGIN;
    let page = "<h1>Staging</h1><script>fetch('/late').then(() => hit('fetched'))</script>";
    let url = site.page("/locked", page);
    let told = rig.failure(json!({ "action": "open", "url": url })).await;
    assert_has(&told, &["asks for a user name and password", "take_over"]);
    let with = |password: &str| url.replace("//", &format!("//{username}:{password}@"));
    let told = rig.failure(json!({ "action": "open", "url": with("wrong") })).await;
    assert_has(&told, &["refused the user name and password"]);
    let told = rig.open(&with(&password.replace('/', "%2F"))).await;
    assert_has(&told, &["# Staging", &format!("at {url}")]);
    site.expect_hits(&["fetched"]).await;

    let site = Site::start().await;
    let url = site.page("/locked", &format!("<h1>Signed in with {password}</h1>"));
    rig.user_opens(&url).await;
    for (password, was_refused) in [("mistyped-1", false), (password, true)] {
        let asking = PagePrompt::SignIn { origin: site.origin.clone(), was_refused };
        rig.state(|state| state.prompt.as_ref() == Some(&asking)).await;
        let login = Some(HttpLogin { username: username.into(), password: password.into() });
        rig.user(BrowserCommand::AnswerSignIn { login }).await;
    }
    assert_has(&rig.just("snapshot").await, &["Signed in with [hidden]"]);
    assert_has(&rig.with(rig.browser.context("card", "A card")).open(&url).await, &["Signed in"]);
    let steps = [json!({ "action": "expect", "selector": "h1", "contains": "Signed in" })];
    let proof = json!({ "url": url, "author": "agent", "steps": steps });
    let run = rig.replay(from_value(proof).unwrap()).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
    rig.browser.close().await;
}

#[tokio::test]
async fn the_list_of_requests_leads_with_calls_and_messages() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let imports = (0..30).map(|number| {
        site.script(&format!("/src/echo/{number}.js"), "");
        format!("import '/src/echo/{number}.js';")
    });
    let page = format!(
        "<img src=/gone.png><script type=module>{}
        await (await fetch('/echo', {{ method: 'POST', body: 'two cups' }})).text();
        const socket = new WebSocket('/live');
        socket.onopen = () => socket.send('stock?');
        socket.onmessage = () => document.body.append('Heard');
        new Worker('/src/echo/0.js')</script>",
        imports.collect::<String>()
    );
    assert_lacks(&rig.open(&site.page("/", &page)).await, "still waits");
    rig.wait_for("Heard").await;
    let told = rig.just("network").await;
    assert_has(&told, &["/echo 200", "two cups", "/live 101", "/gone.png 404", "script 3"]);
    assert_lacks(&told, "/src/echo/1.js");

    let detail = async |value| rig.tell(json!({ "action": "network", "value": value })).await;
    assert_has(&detail("/live").await, &["sent: stock?\nreceived: heard stock?"]);
    assert_has(&detail("/echo").await, &["Response body:\ntwo cups", "Others that match"]);
    rig.browser.close().await;
}
