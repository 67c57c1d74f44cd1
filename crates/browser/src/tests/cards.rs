//! A card's own context, and the evidence taken in it.

use porthole_protocol::{BrowserCommand, BrowserUpdate};
use serde_json::json;

use super::assert_has;
use super::life::kill_chromium;
use super::rig::{Rig, next_where};
use super::site::Site;

#[tokio::test]
async fn a_card_inherits_sign_ins_and_keeps_its_own_to_itself() {
    let (rig, site, denied) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    let who = site.page("/who", "<script>hit(document.cookie)</script>");
    let signed_in = site.page("/in", "<script>document.cookie = 'user=ada'</script>Shared");
    rig.open(&signed_in).await;

    let [one, two] = ["one", "two"].map(|id| rig.with(rig.browser.context(id, "A card")));
    one.open(&who).await;
    one.evaluate("document.cookie = 'user=bob'").await;
    two.open(&who).await;
    one.just("close").await;
    rig.with(rig.browser.context("one", "A card")).open(&who).await;
    site.expect_hits(&["user=ada", "user=ada", "user=bob"]).await;
    assert_eq!(rig.evaluate("document.cookie").await, "user=ada");

    rig.agent.denied.lock().push(denied.origin.clone());
    let hop = site.url(&format!("/redirect?{}", denied.origin));
    assert_has(&one.failure(json!({ "action": "open", "url": hop })).await, &["was blocked"]);
    assert_eq!(denied.paths(), [""; 0]);

    rig.user(BrowserCommand::Show { context: Some("one".into()) }).await;
    assert_eq!(rig.state(|_| true).await.tabs[0].url, who);
    rig.browser.next_frame(0).await;
    let mut updates = rig.browser.updates();
    one.context.close().await;
    let without_it = |update| match update {
        BrowserUpdate::Contexts { contexts, shown: None } => Some(contexts),
        _ => None,
    };
    assert_eq!(next_where(&mut updates, without_it).await.len(), 1);
    assert_eq!(rig.state(|_| true).await.tabs[0].url, signed_in);

    rig.just("close").await;
    assert_has(&two.just("snapshot").await, &["/who"]);
    kill_chromium(&two).await;
    assert_has(&two.just("snapshot").await, &["/who", "crashed"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_card_starts_with_the_users_local_storage_and_keeps_its_own() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let who = site.page("/who", "<script>hit(localStorage.token)</script>");
    rig.open(&site.page("/in", "<script>localStorage.token = 'ada'</script>")).await;

    let card = rig.with(rig.browser.context("one", "A card"));
    card.open(&who).await;
    card.evaluate("localStorage.token = 'bob'").await;
    card.just("reload").await;
    site.expect_hits(&["ada", "bob"]).await;
    assert_eq!(rig.evaluate("localStorage.token").await, "ada");
    assert!(!site.paths().contains(&"/".to_owned()));
    rig.browser.close().await;
}

#[tokio::test]
async fn evidence_tells_of_the_page_as_it_is_now() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let card = rig.browser.context("card", "A card");
    let broken = "<img src=/gone.png><script>alert('Hello');
        fetch('/late').then(() => console.error('total is NaN'))</script>";
    let url = site.page("/", broken);
    let before = card.capture(&url, None).await.unwrap();
    assert_eq!(before.console_errors, ["total is NaN"]);
    assert_eq!(before.failed_requests, [format!("GET {} failed: 404", site.url("/gone.png"))]);

    site.page("/", "<h1>Fixed</h1>");
    let after = card.capture(&url, None).await.unwrap();
    assert!(after.console_errors.is_empty() && after.failed_requests.is_empty(), "{after:?}");
    let pictures = rig.agent.pictures.lock().clone();
    assert!(pictures.len() == 2 && pictures[0] != pictures[1]);
    rig.browser.close().await;
}
