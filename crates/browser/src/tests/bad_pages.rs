//! Each of these gives a bounded result that says what to do next.

use std::net::TcpListener;
use std::process::Stdio;

use porthole_cdp::domains::runtime::EvaluateParams;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::assert_has;
use super::rig::Rig;
use super::site::Site;
use crate::BrowserError;

#[tokio::test]
async fn a_page_that_hangs_is_reported_and_can_be_left() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<button onclick='for (;;);'>Spin</button>";
    rig.open(&site.page("/", page)).await;
    let told = rig.failure(json!({ "action": "click", "selector": "button" })).await;
    assert_has(&told, &["not responding", "Reload"]);
    assert_has(&rig.just("reload").await, &["Spin"]);

    // One that begins to hang between two calls.
    let spin = EvaluateParams::new("hit('spinning'); for (;;);");
    rig.context.active_page().unwrap().session().send(spin);
    site.expect_hits(&["spinning"]).await;
    assert_has(&rig.open(&site.page("/calm", "Calm")).await, &["Calm"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_page_with_endless_alerts_can_be_left() {
    let (rig, site) = (Rig::new(), Site::start().await);
    rig.open(&site.page("/", "<button onclick='for (;;) alert(1);'>Nag</button>")).await;
    assert_has(&rig.click("button").await, &["An alert is open"]);
    assert_has(&rig.just("reload").await, &["Nag"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_page_that_never_ends_loading_can_be_used() {
    let (rig, site) = (Rig::new(), Site::start().await);
    assert_has(&rig.open(&site.url("/endless")).await, &["# So far", "still loading"]);
    let silent = json!({ "action": "open", "url": site.url("/silent"), "timeout": 2000 });
    assert_has(&rig.failure(silent).await, &["/silent gave no answer in 2 s", "Check the server"]);
    assert_has(&rig.just("snapshot").await, &["# So far"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn floods_give_bounded_results() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let noisy = "<script>console.error('the cause');
        for (let i = 0; i < 3000; i++) console.error(i, 'x'.repeat(300))</script>";
    let told = rig.open(&site.page("/noisy", noisy)).await;
    assert_has(&told, &["the cause", "more; see console"]);
    assert!(told.len() < 2500, "{} bytes", told.len());
    let told = rig.just("console").await;
    assert_has(&told, &["2999 x", "left out"]);
    assert!(told.len() < 9000, "{} bytes", told.len());

    let chatty =
        "<script>for (let i = 0; i < 5000; i++) console.log(i); console.error('the needle');
        for (let i = 0; i < 5000; i++) console.log(i)</script>";
    assert_has(&rig.open(&site.page("/chatty", chatty)).await, &["the needle"]);

    let huge = "<p>row</p>".repeat(100_000) + "<button onclick='hit(`last`)'>Last</button>";
    let told = rig.open(&site.page("/huge", &huge)).await;
    assert!(told.len() < 6000, "{} bytes", told.len());
    assert_has(&rig.just("snapshot").await, &["too large to read whole", "selector"]);
    rig.click("button").await;
    site.expect_hits(&["last"]).await;
    rig.browser.close().await;
}

#[tokio::test]
async fn a_page_that_cannot_load_says_why() {
    let rig = Rig::new();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let told = rig.failure(json!({ "action": "open", "url": closed.to_string() })).await;
    assert_has(&told, &["ERR_CONNECTION_REFUSED", "Start the server"]);

    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command.args(arguments.split(' ')).current_dir(&rig.folder).kill_on_drop(true);
        command
    };
    let self_signed = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert";
    assert!(openssl(self_signed).output().await.expect("openssl is needed").status.success());
    let serve = "s_server -www -accept 127.0.0.1:0 -key key -cert cert";
    let mut server = openssl(serve).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let url = loop {
        if let Some(address) = lines.next_line().await.unwrap().unwrap().strip_prefix("ACCEPT ") {
            break format!("https://{address}/");
        }
    };
    assert_has(&rig.open(&url).await, &["s_server"]);
    // This address leads to the same server, and is not one that Chromium takes for the loopback.
    let url = url.replace("127.0.0.1", "0.0.0.0");
    let told = rig.failure(json!({ "action": "open", "url": url })).await;
    assert_has(&told, &["ERR_CERT_AUTHORITY_INVALID", "not trusted"]);
    // The warning page has a link that goes on regardless, which is not the agent's to click.
    let proceed = json!({ "action": "click", "selector": "#proceed-link" });
    assert_has(&rig.failure(proceed).await, &["not trusted"]);
    rig.browser.close().await;
}

#[test]
fn a_browser_that_is_not_there_is_named() {
    let is_overridden = ["PORTHOLE_CHROME", "TF_CHROME_PATH"].map(std::env::var_os) != [None, None];
    let found = crate::find_executable(Some("/no/such/chrome".as_ref()));
    assert_eq!(matches!(found, Err(BrowserError::NotAProgram { .. })), !is_overridden);
}
