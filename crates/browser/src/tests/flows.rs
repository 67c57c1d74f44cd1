//! A flow is replayed on its old code and on the new, and sends no write either way.

use porthole_tool::PermissionCheck;
use serde_json::json;

use super::assert_lacks;
use super::rig::{Rig, eventually};
use super::site::Site;
use crate::{FlowReplay, Live, Look};

const PAGE: &str = "<input id=word type=password><button id=save>Save</button><p id=said></p>
    <form action=/order method=post><button id=order>Order</button></form>
    <script src=/app.js></script>";

const APP: &str = "said.textContent = `${localStorage.visitor} ${Math.random()}`;
save.onclick = async () => {
  const saved = await fetch('/echo', { method: 'POST', body: 'tea' });
  fetch('/items/1/delete');
  navigator.sendBeacon('/beacon');
  new WebSocket('/live').onopen = () => fetch('/socket');
  said.textContent += ` saved ${await saved.text()} for kettle-lid-42`;
};
onpagehide = () => navigator.sendBeacon('/beacon');";

fn said(look: &Look) -> &str {
    &look.nodes.iter().find(|node| node.id == "said").unwrap().text
}

#[tokio::test]
async fn a_flow_is_replayed_on_either_code_and_only_reads() {
    let (rig, site) = (Rig::new(), Site::start().await);
    rig.browser.keep_flows();
    rig.browser.secrets.remember("kettle-lid-42", false);
    site.script("/app.js", APP);
    rig.open(&site.page("/logout", "<script>localStorage.visitor = 'Ann'</script>")).await;
    rig.open(&site.page("/", PAGE)).await;
    rig.set("fill", "#word", "correct-horse-42").await;
    rig.click("#save").await;
    assert!(eventually(|| site.paths().contains(&"/socket".to_owned())).await);
    rig.call(json!({ "action": "click", "selector": "#order" })).await.unwrap();
    let beacons = || site.paths().iter().filter(|path| *path == "/beacon").count();
    assert!(eventually(|| beacons() == 2).await);

    let [flow] = &rig.context.kept_flows()[..] else { panic!("only one page can be opened again") };
    assert_lacks(&rig.browser.describe_steps(flow).unwrap().join("\n"), "horse");
    site.script("/app.js", &APP.replace("` saved ", "` kept "));
    let recorded = site.paths().len();
    let replay = async |live| {
        let replay = FlowReplay {
            live,
            is_for_code: false,
            origin: site.origin.clone(),
            seed: 7,
            targets: Vec::new(),
            shots: Vec::new(),
            deny_rules: rig.agent.deny_rules(),
            workspace: rig.workspace(),
            network: None,
        };
        rig.browser.replay_flow(flow, &replay).await.unwrap()
    };
    let (before, after) = (replay(Live::Nothing).await, replay(Live::CodeAndData).await);

    let start = said(&before.looks[0]);
    assert!(start.starts_with("Ann 0."), "{start}");
    assert_eq!(said(&before.looks[2]), format!("{start} saved tea for [hidden]"));
    assert_eq!(said(&after.looks[2]), format!("{start} kept tea for [hidden]"));
    assert_eq!(after.looks[3].writes, [("POST /order".to_owned(), String::new())]);
    assert!(before.flow.has_same_code(flow) && !after.flow.has_same_code(flow));
    assert!(eventually(|| rig.browser.contexts().len() == 1).await);
    let mut reached = site.paths().split_off(recorded);
    // Chromium asks for this whenever it likes.
    reached.retain(|path| path != "/favicon.ico");
    assert_eq!(reached, ["/", "/app.js"]);
    rig.browser.close().await;
}
