//! What the user sees and does.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{
    BrowserCommand as Command, BrowserUpdate, ChosenFile, Control, FrameHeader, Modifiers,
    PagePrompt, Viewport,
};
use serde_json::json;
use tokio::time::timeout;

use super::rig::{Rig, TIMEOUT, eventually, next_where};
use super::site::Site;
use super::user::{ROWS, click_row, type_keys};
use super::{assert_has, assert_lacks};

/// The header, and the width of the JPEG.
async fn frame(rig: &Rig, after: u64) -> (FrameHeader, u16) {
    let bytes = timeout(TIMEOUT, rig.browser.next_frame(after)).await.unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, jpeg) = rest.split_at(u32::from_be_bytes(*length) as usize);
    let start_of_frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    let width = u16::from_be_bytes([jpeg[start_of_frame + 7], jpeg[start_of_frame + 8]]);
    (serde_json::from_slice(header).unwrap(), width)
}

#[tokio::test]
async fn frames_are_sharp_and_come_only_while_someone_watches() {
    let (rig, site, other) = (Rig::new(), Site::start().await, Site::elsewhere().await);
    let viewport = Viewport { width: 600, height: 400, scale: 2.0, mobile: false };
    rig.user(Command::Resize { viewport }).await;
    let inner =
        other.page("/", "<body onclick='hit([event.clientX, event.clientY])' style='height:90px'>");
    let page = format!(
        "{ROWS}<div onclick='hit([event.clientX, event.clientY, devicePixelRatio])'></div>
        <iframe src={inner}></iframe>
        <script>document.onvisibilitychange = () => hit(document.visibilityState)</script>"
    );
    rig.user(Command::Open { url: site.page("/", &page) }).await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.title == "Test" && !tab.loading)).await;

    let (still, width) = frame(&rig, 0).await;
    assert_eq!((still.width, still.height, width), (600.0, 400.0, 1200));
    let watcher = rig.clone();
    let watching = tokio::spawn(async move {
        let mut newest = still.number;
        loop {
            newest = frame(&watcher, newest).await.0.number;
        }
    });
    click_row(&rig, 0).await;
    site.expect_hits(&["40,20,2"]).await;
    click_row(&rig, 1).await;
    other.expect_hits(&["40,20"]).await;

    watching.abort();
    site.expect_hits(&["hidden"]).await;
    assert!(!rig.context.screencast.is_running());
    assert_eq!(frame(&rig, 0).await.1, 1200);
    site.expect_hits(&["visible"]).await;

    rig.click("iframe >>> body").await;
    assert!(eventually(|| other.paths().iter().filter(|path| *path == "/hit").count() == 2).await);

    // A picture of a part is no frame.
    let whole = frame(&rig, 0).await.0;
    rig.tell(json!({ "action": "screenshot", "selector": "div" })).await;
    let (after, width) = frame(&rig, 0).await;
    assert_eq!((after.width, after.height, width), (whole.width, whole.height, 1200));

    // A phone shrinks a page that is not made for it, and clicks are mapped by the header.
    let viewport = Viewport { width: 490, mobile: true, ..viewport };
    rig.user(Command::Resize { viewport }).await;
    let mut header = frame(&rig, 0).await.0;
    while header.width != 980.0 {
        header = frame(&rig, header.number).await.0;
    }
    click_row(&rig, 0).await;
    site.expect_hits(&["40,20,2"]).await;
    rig.browser.close().await;
}

#[tokio::test]
async fn the_user_operates_what_a_screencast_does_not_show() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = format!(
        "{ROWS}<input onfocus='addEventListener(`compositionend`, () => hit(value), {{ once: true }})'>
        <select onchange='hit(value)'><option>S<optgroup label=Big><option>L</select>
        <input type=file onchange='files[0].text().then(text => hit(files[0].name + text))'>
        <button onclick='hit(confirm(`Sure?`)); console.warn(`asked`)'>Ask</button>
        <a href=/next>Next</a>"
    );
    site.page("/next", "<script>document.title = 'Next'</script>");
    let mut updates = rig.browser.updates();
    rig.user(Command::Open { url: site.page("/", &page) }).await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.title == "Test" && !tab.loading)).await;

    click_row(&rig, 0).await;
    type_keys(&rig, "a b", Modifiers::default()).await;
    rig.user(Command::Compose { text: "にほ".into() }).await;
    rig.user(Command::InsertText { text: "日本".into() }).await;
    site.expect_hits(&["a b日本"]).await;
    type_keys(&rig, "a", Modifiers { meta: true, ..Modifiers::default() }).await;
    rig.user(Command::Copy { cut: false }).await;
    let copied =
        |update| if let BrowserUpdate::Copied { text } = update { Some(text) } else { None };
    assert_eq!(next_where(&mut updates, copied).await, "a b日本");

    click_row(&rig, 1).await;
    let Some(PagePrompt::Select { rect, options }) =
        rig.state(|it| it.prompt.is_some()).await.prompt
    else {
        panic!("no list was shown");
    };
    assert_eq!((rect.y, options[1].group.as_deref()), (50.0, Some("Big")));
    rig.user(Command::AnswerSelect { index: Some(1) }).await;
    site.expect_hits(&["L"]).await;

    click_row(&rig, 2).await;
    rig.state(|state| state.prompt == Some(PagePrompt::Files { multiple: false })).await;
    let file = ChosenFile { name: "../a.txt".into(), base64: BASE64_STANDARD.encode(" text") };
    rig.user(Command::AnswerFiles { files: vec![file] }).await;
    site.expect_hits(&["a.txt text"]).await;

    click_row(&rig, 3).await;
    rig.state(|state| matches!(state.prompt, Some(PagePrompt::Dialog { .. }))).await;
    rig.user(Command::AnswerDialog { accept: true, value: None }).await;
    site.expect_hits(&["true"]).await;
    let logged = |update| match update {
        BrowserUpdate::Console { mut entries, .. } => entries.pop(),
        _ => None,
    };
    assert_eq!(next_where(&mut updates, logged).await.text, "asked");

    click_row(&rig, 4).await;
    rig.state(|state| state.tabs[0].title == "Next" && state.tabs[0].can_go_back).await;
    rig.user(Command::Back).await;
    rig.state(|state| state.tabs[0].can_go_forward && !state.tabs[0].can_go_back).await;
    assert_eq!(*rig.agent.checked.lock(), [""; 0]);
    rig.browser.close().await;
}

#[tokio::test]
async fn the_agent_waits_for_a_sign_in_and_never_sees_the_password() {
    let (rig, site) = (Rig { vision: true, ..Rig::new() }, Site::start().await);
    let page = format!(
        "{ROWS}<input id=secret type=password>
        <button onclick='secret.type = `text`; console.error(secret.value); out.append(secret.value);
          fetch(`/echo?${{encodeURIComponent(secret.value)}}`, {{ method: `POST`, body: secret.value }})
            .then(answer => answer.text()).then(() => hit(secret.value))'>Sign in</button><p id=out></p>"
    );
    rig.open(&site.page("/", &page)).await;
    rig.set("fill", "#secret", "the agent's own").await;
    assert_eq!(
        rig.evaluate("const own = secret.value; secret.value = ''; own").await.lines().next(),
        Some("the agent's own")
    );

    let agent = rig.clone();
    let ask = json!({ "action": "take_over", "text": "Sign in" });
    let asking = tokio::spawn(async move { agent.call(ask).await.unwrap() });
    let asked = Control::Person { reason: Some("Sign in".into()), agent_waiting: true };
    rig.state(|state| state.control == asked).await;
    click_row(&rig, 0).await;
    type_keys(&rig, "open sesame!", Modifiers::default()).await;
    click_row(&rig, 1).await;
    site.expect_hits(&["open sesame!"]).await;
    rig.user(Command::HandBack).await;
    let handed_back = asking.await.unwrap();
    assert_has(&handed_back.text, &["handed the browser back", "[hidden]"]);

    let mut seen = handed_back.text;
    for action in ["snapshot", "console", "network", "diagnostics"] {
        seen += &rig.just(action).await;
    }
    seen += &rig.tell(json!({ "action": "network", "value": "/echo" })).await;
    seen += &rig.tell(json!({ "action": "pick", "selector": "#out" })).await;
    assert_lacks(&seen, "sesame");
    let spell = json!({ "action": "evaluate", "expression": "[...secret.value]" });
    assert_has(&rig.failure(spell).await, &["typed a password"]);

    rig.user(Command::TakeOver).await;
    let agent = rig.clone();
    let reloading = tokio::spawn(async move { agent.just("reload").await });
    rig.state(|state| state.control == Control::Person { reason: None, agent_waiting: true }).await;
    assert_eq!(site.paths().iter().filter(|path| *path == "/").count(), 1);
    rig.user(Command::HandBack).await;
    assert_has(&reloading.await.unwrap(), &["handed it back"]);
    assert_eq!(rig.evaluate("secret.value.length").await, "0");
    rig.browser.close().await;
}
