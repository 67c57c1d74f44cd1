//! A trace names the line, the values and the functions behind a text.

use std::collections::HashMap;

use porthole_protocol::{OriginKind, Proof, SourcePlace, Trace, Variable};
use porthole_tool::ProjectFiles;
use serde_json::{Value, from_value, json};

use super::rig::Rig;
use super::site::Site;
use super::{assert_has, assert_lacks};
use crate::{Replay, ReplayInputs};

const CART: &str = "const rate = 0.5;
function subtotal(item) {
  return item.price + item.quantity;
}
function money(amount) {
  return `$${amount.toFixed(2)}`;
}
function unrelated() { return 7; }
function row(item) {
  const cell = document.createElement('li');
  cell.id = item.name;
  cell.textContent = money(subtotal(item));
  list.append(cell);
}
load.onclick = async () => {
  const typed = word.value;
  debugger;
  unrelated();
  const { items } = await (await fetch('/items.js')).json();
  items.forEach(row);
};
crash.onclick = () => {
  const order = { lines: null };
  list.title = order.lines.length;
};
";

async fn trace(rig: &Rig, url: &str, steps: Value, logpoints: &[(&str, u32)]) -> Trace {
    let proof =
        Proof { url: url.to_owned(), steps: from_value(steps).unwrap(), ..Proof::default() };
    let place =
        |(path, line): &(&str, u32)| SourcePlace { path: (*path).into(), line: Some(*line) };
    let files = ProjectFiles::new(rig.workspace());
    let tracer = rig.browser.tracer(files, logpoints.iter().map(place).collect());
    let replay = || Replay {
        recorded_at: proof.url.clone(),
        proof: proof.clone(),
        saved_secrets: HashMap::new(),
        permissions: rig.agent.clone(),
        workspace: rig.workspace(),
        network: None,
        before: None,
        inputs: ReplayInputs { tracer: Some(tracer.clone()), ..ReplayInputs::default() },
    };
    let run = rig.browser.replay(replay()).await;
    assert!(tracer.needs_second_replay().await, "{:?}", tracer.finish(run).await);
    rig.browser.replay(replay()).await;
    tracer.finish(run).await.unwrap()
}

fn listed(values: &[Variable]) -> String {
    values.iter().map(|it| format!("{} = {}\n", it.name, it.value)).collect()
}

#[tokio::test]
async fn a_text_is_followed_to_its_line_its_function_and_its_response() {
    let (rig, site) = (Rig::new(), Site::start().await);
    std::fs::write(rig.folder.join("cart.js"), format!("\u{feff}{}", CART.replace('\n', "\r\n")))
        .unwrap();
    // A dev server changes a line in place, and gives no map.
    site.script("/cart.js", &format!("/* served */ {CART}"));
    let item = |name, price| json!({ "name": name, "price": price, "quantity": 3 });
    let items = [item("green", 100), item("black", 712), item("white", 300)];
    site.script("/items.js", &json!({ "items": items, "note": "715" }).to_string());
    let page = "<input id=word type=password><button id=load>Load</button>
        <button id=crash>Crash</button><ul id=list></ul><script src=/cart.js></script>";
    let url = site.page("/", page);
    rig.browser.secrets.remember("correct-horse-42", false);

    let steps = json!([
        { "action": "fill", "selector": "#word", "value": "correct-horse-42" },
        { "action": "click", "selector": "#load" },
        { "action": "expect", "selector": "#black", "contains": "$" },
    ]);
    let logpoints = [("cart.js", 18), ("cart.js", 3), ("cart.js", 23), ("gone.js", 1)];
    let found = trace(&rig, &url, steps, &logpoints).await;
    let origin = found.origin.clone().unwrap();
    assert_eq!((origin.kind, origin.place.to_string()), (OriginKind::Write, "cart.js:12".into()));
    assert_eq!((origin.function.as_deref(), origin.hits), (Some("row"), 3));
    assert_has(&listed(&origin.values), &["price: 712"]);
    assert_eq!((found.text.as_deref(), found.step.as_str()), (Some("$715.00"), "Click #load"));
    let first = found.functions.iter().take(2).map(|it| (it.name.as_str(), it.returned.as_deref()));
    let expected = [("subtotal", Some("715")), ("money", Some("\"$715.00\""))];
    assert_eq!(first.collect::<Vec<_>>(), expected);
    assert_eq!(found.responses[0].path.as_deref(), Some("note"));
    let counts = found.logpoints.iter().map(|it| (it.count, it.problem.is_some()));
    assert_eq!(counts.collect::<Vec<_>>(), [(1, false), (3, false), (0, false), (0, true)]);
    assert_has(&listed(&found.logpoints[0].hits[0].values), &["typed = \"[hidden]\""]);
    assert_lacks(&format!("{found:?}"), "horse");

    let steps = json!([
        { "action": "click", "selector": "#crash" },
        { "action": "expect", "noConsoleErrors": true },
    ]);
    let origin = trace(&rig, &url, steps, &[]).await.origin.unwrap();
    assert_eq!((origin.kind, origin.place.to_string()), (OriginKind::Throw, "cart.js:24".into()));
    assert_has(&listed(&origin.values), &["order.lines = null"]);
    rig.browser.close().await;
}
