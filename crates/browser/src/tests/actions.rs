//! The agent's actions on pages that behave.

use std::fs;

use porthole_protocol::{DownloadStatus, View};
use serde_json::json;

use super::rig::{Rig, ref_of};
use super::site::Site;
use super::{assert_has, assert_lacks};

const SAMPLER: &str = r#"<h1>Shop <small>beta</small></h1>
<p>Read the <a href=/terms>  terms
  </a> <b>fir</b>st.</p>
<p hidden>Hidden</p>
<label>Name <input value=Ada></label>
<input type=password aria-label=Secret value=sesame>
<label><input type=checkbox checked style="display:none"> Gift wrap</label>
<select aria-label=Size><option>S<option selected>M</select>
<button disabled>Pay</button>
<div style="cursor:pointer"><span>More</span></div>
<table><tr><th>Tea<th>Price<tr><td>Sencha<td><button>Add</button></table>
<details><summary>Notes</summary>Folded</details>
<img alt=Leaf><pre>one
two</pre>
<div id=host>slotted</div>
<script>host.attachShadow({ mode: 'open' }).innerHTML = '<button><slot></slot></button>'</script>"#;

const SAMPLER_AS_TEXT: &str = r#"# Shop beta
Read the
link "terms" [ref=e1]
first.
textbox "Name" [ref=e2]: "Ada"
textbox "Secret" [ref=e3] [password]: (filled)
checkbox "Gift wrap" [ref=e4] [checked]
combobox "Size" [ref=e5]: "M" (options: S | M)
button "Pay" [ref=e6] [disabled]
clickable "More" [ref=e7]
- Tea | Price
- Sencha
  button "Add" [ref=e8]
button "Notes" [ref=e9]
img "Leaf"
one
two
button "slotted" [ref=e10]"#;

#[tokio::test]
async fn a_snapshot_keeps_the_text_and_a_ref_keeps_its_element() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let url = site.page("/", SAMPLER);
    rig.open(&url).await;
    assert_eq!(rig.just("snapshot").await, format!("Page \"Test\" at {url}\n{SAMPLER_AS_TEXT}"));

    let told = rig.tell(json!({ "action": "click", "ref": "e4" })).await;
    assert_eq!(
        told,
        "Clicked checkbox \"Gift wrap\".\nNew or changed:\ncheckbox \"Gift wrap\" [ref=e4]"
    );
    assert_has(&rig.tell(json!({ "action": "click", "ref": "e9" })).await, &["[expanded]\nFolded"]);
    assert_has(&rig.tell(json!({ "action": "click", "ref": "e10" })).await, &["as before"]);

    assert_eq!(ref_of(&rig.just("reload").await, "terms"), "e11");
    let stale = rig.failure(json!({ "action": "click", "ref": "e1" })).await;
    assert_has(&stale, &["stale", "snapshot"]);
    let invalid = rig.failure(json!({ "action": "click", "selector": "a[" })).await;
    assert_has(&invalid, &["not a valid selector"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn input_arrives_as_real_events() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<form onsubmit='hit(`sent ${n.value}`); return false'>
        <input id=n value=old onkeyup='if (event.key.length == 1) hit(`${event.isTrusted} ${value}`)'>
        </form>
        <select onchange='hit(`${event.isTrusted} ${value}`)'><option>S<option value=m>Medium<option>L</select>
        <input type=date onchange='hit(value)'><div contenteditable>old</div>
        <p id=tip onmouseenter='this.append(` shown`)'>Tip</p>
        <div id=card draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</div>
        <div id=lane ondragover='return false' ondrop='hit(event.dataTransfer.getData(`text`))'>Lane</div>
        <div id=pane style='height:100px;overflow:auto'><div style='height:900px'></div></div>
        <div style='height:3000px'></div><button onclick='hit(event.isTrusted)'>Far down</button>";
    rig.open(&site.page("/", page)).await;

    rig.set("fill", "#n", "Zoë b").await;
    rig.tell(json!({ "action": "press", "key": "Enter" })).await;
    site.expect_hits(&["true Zoë b", "sent Zoë b"]).await;
    rig.set("fill", "#n", "").await;
    assert_eq!(rig.evaluate("n.value").await, "\"\"");
    assert_has(&rig.set("fill", "[contenteditable]", "new").await, &[": \"new\""]);

    for option in ["L", "medium", "S"] {
        rig.set("select", "select", option).await;
    }
    rig.set("fill", "[type=date]", "2030-12-31").await;
    let chosen = ["L", "m", "S"].map(|value| format!("{} {value}", !cfg!(target_os = "macos")));
    site.expect_hits(&[&chosen[0], &chosen[1], &chosen[2], "2030-12-31"]).await;
    let unknown = json!({ "action": "select", "selector": "select", "value": "XL" });
    assert_has(&rig.failure(unknown).await, &["no option \"XL\"", "S | Medium | L"]);
    assert_has(&rig.click("select").await, &["select action"]);

    assert_has(&rig.tell(json!({ "action": "hover", "selector": "#tip" })).await, &["Tip shown"]);
    rig.tell(json!({ "action": "drag", "selector": "#card", "to": "#lane" })).await;
    site.expect_hits(&["card"]).await;

    assert_has(&rig.set("scroll", "#pane", "bottom").await, &["800 of 800"]);
    assert_has(&rig.tell(json!({ "action": "scroll", "value": "500" })).await, &["to 500 of"]);
    rig.click("text=Far down").await;
    site.expect_hits(&["true"]).await;

    rig.tell(json!({ "action": "resize", "width": 400, "height": 600 })).await;
    assert_eq!(rig.evaluate("[innerWidth, innerHeight]").await, "[400,600]");
    rig.browser.close().await;
}

#[tokio::test]
async fn an_action_waits_for_its_target_and_for_the_reaction() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<button id=load onclick='fetch(`/late`).then(r => r.text()).then(t => out.append(t));
            setTimeout(() => next.disabled = false, 1000)'>Load</button><p id=out></p>
        <button id=next disabled onclick='history.pushState(0, ``, `/step2`); out.append(` two`)'>Next</button>
        <a href=/other>Other</a>
        <button id=ask onclick='hit(prompt(`Your name?`, `Ada`))'>Ask</button>
        <button id=cover onclick='wall.hidden = false'>Cover</button>
        <div id=wall hidden style='position:fixed;inset:0' onclick='hit(`wall`)'>Cookies?</div>";
    site.page(
        "/other",
        "<h1>Elsewhere</h1><script>setTimeout(() => document.body.append('Ready'), 500)</script>",
    );
    rig.open(&site.page("/", page)).await;

    assert_has(&rig.click("#load").await, &["late answer"]);
    assert_has(&rig.click("#next").await, &["/step2", "late answer two"]);
    assert_has(&rig.just("back").await, &[&format!("at {}", site.url("/"))]);
    assert_has(&rig.click("a").await, &["/other", "# Elsewhere"]);
    rig.wait_for("ready").await;
    let never = json!({ "action": "wait", "text": "Never", "timeout": 100 });
    assert_has(&rig.failure(never).await, &["did not appear"]);
    rig.just("back").await;

    assert_has(&rig.click("#ask").await, &["Your name?", "dialog action"]);
    assert_has(&rig.failure(json!({ "action": "snapshot" })).await, &["Your name?"]);
    rig.tell(json!({ "action": "dialog", "accept": true, "value": "Grace" })).await;

    rig.click("#cover").await;
    let covered = rig.failure(json!({ "action": "click", "selector": "#ask" })).await;
    assert_has(&covered, &["covered by <div id=\"wall\"> \"Cookies?\""]);
    site.expect_hits(&["Grace"]).await;
    rig.browser.close().await;
}

#[tokio::test]
async fn a_frame_with_no_doctype_takes_a_click() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<iframe></iframe><script>
        frames[0].document.write('<button onclick=parent.hit(`pressed`)>Old</button>');
        frames[0].document.close()</script>";
    let told = rig.open(&site.page("/", page)).await;
    rig.tell(json!({ "action": "click", "ref": ref_of(&told, "Old") })).await;
    site.expect_hits(&["pressed"]).await;
    rig.browser.close().await;
}

#[tokio::test]
async fn a_pop_up_of_the_same_origin_has_its_title() {
    let (rig, site) = (Rig::new(), Site::start().await);
    site.page("/help", "<script>document.title = 'Brewing'</script>");
    rig.open(&site.page("/", "<button onclick='window.open(`/help`)'>Help</button>")).await;
    rig.click("button").await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.title == "Brewing")).await;
    rig.browser.close().await;
}

#[tokio::test]
async fn frames_pop_ups_and_files_work() {
    let (rig, site, bank) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    let deepest = site.page("/deep", "<button onclick='hit(`deep`)'>Deep</button>");
    let frame = format!(
        "<input aria-label=Card><button onclick='hit(document.querySelector(`input`).value)'>Pay</button><iframe src={deepest}></iframe>"
    );
    let frame = bank.page("/frame", &frame);
    let sign_in = bank.page(
        "/in",
        "<button onclick='opener.postMessage(`Welcome`, `*`); window.close()'>Allow</button>",
    );
    let page = format!(
        "<script>onmessage = event => document.body.append(event.data)</script>
        <button id=in onclick='window.open(`{sign_in}`, ``, `width=400`)'>Sign in</button>
        <input id=file type=file hidden onchange='files[0].text().then(hit)'>
        <button id=choose onclick='file.click()'>Choose</button><a href=/report.csv>Report</a>
        <div id=host></div><iframe sandbox srcdoc='<button>Inert</button>'></iframe>
        <script>host.attachShadow({{ mode: 'closed' }}).innerHTML = '<button onclick=hit(0)>Shut</button>'</script>
        <iframe src={frame} style='display:block;margin:1500px 90px;border:9px solid' height=300></iframe>"
    );
    let told = rig.open(&site.page("/", &page)).await;

    rig.tell(json!({ "action": "fill", "ref": ref_of(&told, "Card"), "value": "4242" })).await;
    rig.tell(json!({ "action": "click", "ref": ref_of(&told, "Pay") })).await;
    bank.expect_hits(&["4242"]).await;
    rig.click("iframe[src] >>> iframe >>> button").await;
    rig.tell(json!({ "action": "click", "ref": ref_of(&told, "Shut") })).await;
    site.expect_hits(&["deep", "0"]).await;
    assert_lacks(&rig.click("text=Inert").await, "errors");

    assert_has(&rig.click("#in").await, &["button \"Allow\"", "/in (in front)"]);
    rig.click("button").await;
    rig.wait_for("Welcome").await;

    fs::write(rig.folder.join("a.txt"), "first").unwrap();
    fs::write(rig.folder.join("b.txt"), "second").unwrap();
    rig.tell(json!({ "action": "upload", "selector": "#file", "files": ["a.txt"] })).await;
    site.expect_hits(&["first"]).await;
    rig.tell(json!({ "action": "upload", "selector": "#choose", "files": ["b.txt"] })).await;
    site.expect_hits(&["second"]).await;

    let mut told = rig.click("a").await + &rig.click("a").await;
    let done = |download: &porthole_protocol::Download| download.status == DownloadStatus::Done;
    rig.state(|state| state.downloads.iter().filter(|it| done(it)).count() == 2).await;
    told += &rig.just("tabs").await;
    for name in ["report.csv", "report (2).csv"] {
        let path = rig.folder.join("downloads").join(name);
        assert_has(&told, &[&format!("Downloaded {}", path.display())]);
        assert_eq!(fs::read_to_string(path).unwrap(), "a,b");
    }

    rig.tell(json!({ "action": "tabs", "url": deepest })).await;
    assert_has(&rig.tell(json!({ "action": "tabs", "tab": 1 })).await, &["Sign in"]);
    assert_lacks(&rig.tell(json!({ "action": "close", "tab": 2 })).await, "/deep");
    rig.just("close").await;
    assert_has(&rig.failure(json!({ "action": "snapshot" })).await, &["Open a URL"]);
}

#[tokio::test]
async fn the_page_can_be_inspected() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<img src=/logo.png width=9 height=9><input><p style='color:#ccc'>Faint</p><script>
        console.log('%s has %d items', 'cart', 2, { open: true });
        console.error('cart is empty');
        fetch('/echo', { method: 'POST', body: 'ping', headers: { authorization: 'Bearer token-secret' } })
          .then(answer => answer.text());
        nothing.here</script>";
    let opened = rig.call(json!({ "action": "open", "url": site.page("/", page) })).await.unwrap();
    assert_has(&opened.text, &["cart is empty", "nothing is not defined", "logo.png failed: 404"]);
    assert_eq!(opened.note.unwrap().text, "3 page errors");
    assert!(opened.images.is_empty());
    assert_lacks(&rig.just("snapshot").await, "cart is empty");

    assert_has(&rig.just("console").await, &["log: cart has 2 items {open: true}", "error: cart"]);
    assert_has(&rig.just("network").await, &["/echo 200 (fetch, ", " ms, ", "\n  ping"]);
    let detail = rig.tell(json!({ "action": "network", "value": "/echo" })).await;
    assert_has(
        &detail,
        &["authorization: [hidden]", "Request body:\nping", "Response body:\nping"],
    );
    assert_lacks(&detail, "-secret");
    let findings =
        ["cart is empty", "logo.png 404", "no alt text", "textbox has no label", "Faint"];
    assert_has(&rig.just("diagnostics").await, &findings);

    let expressions = [
        ("await Promise.resolve(6 * 7)", "42"),
        ("Promise.resolve('text')", "text"),
        ("() => document.title", "Test"),
        ("const a = 1; return { a }", r#"{"a":1}"#),
        (
            "const loop = { set: new Set([1]) }; loop.self = loop",
            r#"{"set":[1],"self":"[circular]"}"#,
        ),
        ("typeof porthole + typeof portholeReport", "undefinedundefined"),
    ];
    for (expression, result) in expressions {
        assert_eq!(rig.evaluate(expression).await, result);
    }
    let thrown = rig.failure(json!({ "action": "evaluate", "expression": "missing()" })).await;
    assert_has(&thrown, &["ReferenceError"]);

    let seeing = Rig { vision: true, ..rig.clone() };
    let fill = json!({ "action": "fill", "selector": "input", "value": "tea" });
    assert!(seeing.call(fill).await.unwrap().images.is_empty(), "the text tells what changed");
    assert_eq!(seeing.call(json!({ "action": "reload" })).await.unwrap().images.len(), 1);
    let click = json!({ "action": "click", "selector": "input" });
    seeing.call(click.clone()).await.unwrap();
    let clicked = seeing.call(click).await.unwrap();
    assert_has(&clicked.text, &["are as before"]);
    assert_eq!(clicked.view, Some(View::Image { image: clicked.images[0].clone() }));
    assert_eq!(clicked.label.unwrap().subject, "textbox");
    assert!(rig.agent.pictures.lock()[0].starts_with(&[0xff, 0xd8]));
    rig.browser.close().await;
}
