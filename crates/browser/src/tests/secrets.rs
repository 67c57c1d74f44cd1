//! Passwords and the secrets of `.env` files, on each way out of the browser.

use std::fs;

use porthole_protocol::{
    BrowserCommand as Command, BrowserUpdate, Image, Modifiers, Pick, PickCommand, PickUpdate,
    ProofEnding, ProofStep,
};
use serde_json::{from_value, json};

use super::rig::{Rig, next_where};
use super::site::Site;
use super::user::{ROWS, click_row, type_keys};
use super::{assert_has, assert_lacks};

const PASSWORD: &str = "open&sesame 42";
const TELLING_PART: &str = "sesame";

async fn pick_row(rig: &Rig, row: u8) -> Pick {
    let mut updates = rig.browser.updates();
    let hover = PickCommand::Hover { x: 40.0, y: f64::from(row) * 50.0 + 20.0 };
    for command in [hover, PickCommand::Take { ticket: String::new() }] {
        rig.user(Command::Pick { command }).await;
    }
    let taken = |update| match update {
        BrowserUpdate::Pick { update: PickUpdate::Taken { pick, .. } } => Some(*pick),
        _ => None,
    };
    next_where(&mut updates, taken).await
}

/// The test pages draw their secrets in red, and nothing else.
fn shows_red(rig: &Rig, image: &Image) -> bool {
    let index = image.blob.as_str().parse::<usize>().unwrap() - 1;
    let picture = image::load_from_memory(&rig.agent.pictures.lock()[index]).unwrap().into_rgb8();
    picture.pixels().any(|pixel| i16::from(pixel[0]) - i16::from(pixel[1]) > 100)
}

async fn screenshot(rig: &Rig) -> Image {
    rig.call(json!({ "action": "screenshot" })).await.unwrap().images.remove(0)
}

/// What the panel's drawers hold, each row of which has a "Send to agent".
async fn drawer_rows(rig: &Rig) -> String {
    let mut updates = rig.browser.updates();
    let mut rows = String::new();
    loop {
        match next_where(&mut updates, Some).await {
            BrowserUpdate::Console { entries, .. } => rows += &json!(entries).to_string(),
            BrowserUpdate::Network { entries, .. } => rows += &json!(entries).to_string(),
            BrowserUpdate::Contexts { .. } => return rows,
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_password_that_is_typed_after_show_password_takes_no_way_out() {
    let rig = Rig { vision: true, ..Rig::new() };
    // One button changes the field's type, and the other puts a new field in its place.
    for (path, show) in
        [("/type", "word.type = `text`"), ("/swap", "word.outerHTML = `<input id=word>`")]
    {
        let page = format!(
            "{ROWS}<button onclick='{show}'>Show</button><input id=word type=password>
            <button onclick='signIn(word.value)'>Sign in</button><p id=out></p>
            <style>#word, #out {{ color: red; font: bold 30px sans-serif; margin: 0 }}</style>
            <script>async function signIn(word) {{
                console.error('Tried', word, {{ word }}, btoa(word));
                await fetch(`/echo?${{new URLSearchParams({{ word }})}}`, {{ method: 'POST', body: word }})
                    .then(answer => answer.text());
                out.textContent = word;
                hit(word)
            }}</script>"
        );
        let site = Site::start().await;
        let password = format!("{PASSWORD}{path}");
        rig.user_opens(&site.page(path, &page)).await;
        click_row(&rig, 0).await;
        click_row(&rig, 1).await;
        type_keys(&rig, &password, Modifiers::default()).await;
        click_row(&rig, 2).await;
        site.expect_hits(&[&password]).await;

        let mut proof = rig.browser.recording(None).await.unwrap().proof;
        let mut seen = drawer_rows(&rig).await;
        assert_has(&seen, &["Tried [hidden] {word: [hidden]} [hidden]", "/echo?word=[hidden]"]);
        for pick in [pick_row(&rig, 1).await, pick_row(&rig, 3).await] {
            seen += &json!(pick).to_string();
            assert!(!shows_red(&rig, &pick.picture.unwrap()));
        }
        for action in ["snapshot", "console", "network", "diagnostics"] {
            seen += &rig.just(action).await;
        }
        seen += &rig.tell(json!({ "action": "network", "value": "/echo" })).await;
        assert!(!shows_red(&rig, &screenshot(&rig).await));

        assert!(proof.steps.iter().any(|step| step.variable() == Some("PROOF_PASSWORD")));
        seen += &json!(proof).to_string();
        proof
            .steps
            .push(from_value(json!({ "action": "expect", "noConsoleErrors": true })).unwrap());
        let run = rig.replay(proof).await;
        site.expect_hits(&[&password]).await;
        assert_eq!(run.ending, ProofEnding::Failed, "{}", run.message);
        assert!(!run.stills.iter().any(|still| shows_red(&rig, still.image.as_ref().unwrap())));
        assert_lacks(&(seen + &run.message), TELLING_PART);
    }
    rig.browser.close().await;
}

#[tokio::test]
async fn a_password_stays_hidden_on_the_page_that_a_get_form_leads_to() {
    let (rig, site) = (Rig::new(), Site::start().await);
    site.page(
        "/in",
        &format!("{ROWS}<h1 style='margin: 0'>Welcome</h1><script>hit('in')</script>"),
    );
    let form = format!(
        "{ROWS}<input type=password name=word form=form><button form=form>Sign in</button>
        <form id=form action=/in></form>"
    );
    rig.user_opens(&site.page("/", &form)).await;
    click_row(&rig, 0).await;
    type_keys(&rig, PASSWORD, Modifiers::default()).await;
    click_row(&rig, 1).await;
    site.expect_hits(&["in"]).await;

    assert_eq!(pick_row(&rig, 0).await.url, site.url("/in?word=[hidden]"));
    let seen = drawer_rows(&rig).await + &rig.just("tabs").await + &rig.just("snapshot").await;
    assert_lacks(&(seen + &rig.evaluate("location.href").await), TELLING_PART);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_script_runs_again_once_the_password_field_has_gone() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = format!(
        "{ROWS}<input id=word type=password><button onclick='word.hidden = true'>Hide</button>
        <button onclick='kept = word; state = word.value; word.remove()'>Sign in</button>"
    );
    rig.user_opens(&site.page("/", &page)).await;
    click_row(&rig, 0).await;
    type_keys(&rig, PASSWORD, Modifiers::default()).await;
    click_row(&rig, 1).await;
    let script = |expression| json!({ "action": "evaluate", "expression": expression });
    assert_has(&rig.failure(script("1 + 1")).await, &["typed a password"]);

    rig.click("text=Sign in").await;
    assert_eq!(rig.evaluate("[kept.value, state]").await, r#"["","[hidden]"]"#);
    for spelling in [
        "[...state]",
        "state.toUpperCase()",
        "[...state].reverse().join('')",
        "[...state].map(letter => letter.charCodeAt())",
        "throw [...state].join(' ')",
    ] {
        assert_has(&rig.failure(script(spelling)).await, &["withheld"]);
    }
    rig.browser.close().await;
}

#[tokio::test]
async fn a_secret_of_an_env_file_is_covered_in_pictures_and_named_in_a_recording() {
    const KEY: &str = "q7Zp2mXv9Lk4Rt8wB3nY";
    let (rig, site, other) =
        (Rig { vision: true, ..Rig::new() }, Site::start().await, Site::elsewhere().await);
    let (start, end) = KEY.split_at(8);
    let red = "style='color: red; font: bold 20px monospace'";
    let inner = other.page("/", &format!("<b {red}>{KEY}</b>"));
    let page =
        format!("{ROWS}<input><p {red}>{start}<i>{end}</i></p><iframe src={inner}></iframe>");
    rig.open(&site.page("/", &page)).await;
    assert!(shows_red(&rig, &screenshot(&rig).await));

    fs::write(rig.folder.join(".env"), format!("PAY_KEY={KEY}\n")).unwrap();
    assert!(!shows_red(&rig, &screenshot(&rig).await));
    assert_has(&rig.just("snapshot").await, &["[secret:PAY_KEY]"]);

    click_row(&rig, 0).await;
    rig.user(Command::InsertText { text: KEY.to_owned() }).await;
    rig.just("snapshot").await;
    let proof = rig.browser.recording(None).await.unwrap().proof;
    assert_eq!(proof.steps.last().and_then(ProofStep::variable), Some("PROOF_SECRET_1"));
    rig.browser.close().await;
}
