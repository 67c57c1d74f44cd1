//! All that a user does is recorded, and does the same in a replay on another layout.

use porthole_protocol::{
    BrowserCommand, BrowserUpdate, ChosenFile, Modifiers, PickCommand, PickUpdate, ProofAction,
    ProofEnding, ProofStep, Recording, Viewport,
};

use super::replays::recording;
use super::rig::{Rig, next_where};
use super::site::Site;
use super::user::{click_on, front, point_at, press, type_keys};
use crate::ReplayInputs;
use crate::page::{Button, Click, Point};

const GESTURES: &str = include_str!("pages/gestures.html");

#[tokio::test]
async fn every_gesture_is_replayed_and_finds_its_target_in_a_new_order() {
    let (rig, site) = (Rig::new(), Site::start().await);
    site.page("/popup", "<button onclick='hit(`popup`); window.close()'>Allow</button>");
    let viewport = Viewport { width: 700, height: 900, ..Viewport::default() };
    rig.user(BrowserCommand::Resize { viewport }).await;
    rig.user_opens(&site.page("/", GESTURES)).await;
    let (page, plain) = (front(&rig).await, Modifiers::default());

    let shift = Modifiers { shift: true, ..plain };
    for click in [
        Click { count: 2, ..Click::default() },
        Click { button: Button::Right, ..Click::default() },
        Click { modifiers: shift, ..Click::default() },
    ] {
        page.click_with(point_at(&rig, "li:nth-child(2) span").await, click).await.unwrap();
    }
    // The row's button shows by a style, the menu by a script, and the list at the press.
    for selector in ["li:nth-child(2) button", "#list", "[role=option]"] {
        click_on(&rig, selector).await;
    }
    point_at(&rig, "#more").await;
    click_on(&rig, "#menu a").await;
    for (source, destination) in [("[draggable]", "#bin"), ("#knob", "#bin")] {
        let to = point_at(&rig, destination).await;
        page.drag(point_at(&rig, source).await, &[to], plain).await.unwrap();
    }
    for (field, text, key) in [("textarea", "Hi", "Enter"), ("#editor", "ab", "Control+b")] {
        click_on(&rig, field).await;
        type_keys(&rig, text, plain).await;
        press(&rig, key).await;
    }
    click_on(&rig, "#attach").await;
    rig.state(|state| state.prompt.is_some()).await;
    let files = vec![ChosenFile { name: "a.txt".into(), base64: "VGVh".into() }];
    rig.user(BrowserCommand::AnswerFiles { files }).await;
    let first = ["double Sencha", "right Sencha", "shift Sencha", "delete Sencha", "option"];
    let second = ["menu", "dropped", "slid to bin", "sent Hi", "bold ab", "file Tea"];
    site.expect_hits(&[&first[..], &second].concat()).await;

    click_on(&rig, "#connect").await;
    rig.state(|state| state.tabs.iter().any(|tab| tab.url.ends_with("/popup"))).await;
    click_on(&rig, "button").await;
    rig.state(|state| state.tabs.len() == 1).await;
    page.wheel(point_at(&rig, "#pane").await, Point { x: 0.0, y: 900.0 }, plain).await.unwrap();
    site.expect_hits(&["popup", "end at 700"]).await;

    let proof = recording(&rig).await;
    let uploaded = proof.steps.iter().flat_map(|step| step.files.iter().flatten());
    let read = |path: &String| std::fs::read(rig.browser.recorded_upload(path).unwrap()).unwrap();
    let uploads = uploaded.map(|path| (path.clone(), read(path))).collect();
    let changed = GESTURES.replace("<ul>", "<h1>Teas</h1><div><ul><li><span>Assam</span></li>");
    site.page("/", &changed.replace("</ul>", "</ul></div>"));
    let words = proof.words().join("\n");
    let run = rig.replay_with(proof, ReplayInputs { uploads, ..ReplayInputs::default() }).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}\n{words}", run.message);
    site.expect_hits(&[&first[..], &second, &["popup", "end at 700"]].concat()).await;
    rig.browser.close().await;
}

async fn recording_at_pick(rig: &Rig, selector: &str, afterwards: &str) -> Recording {
    let Point { x, y } = point_at(rig, selector).await;
    let mut updates = rig.browser.updates();
    next_where(&mut updates, Some).await;
    for command in [PickCommand::Hover { x, y }, PickCommand::Take { ticket: "1".into() }] {
        rig.user(BrowserCommand::Pick { command }).await;
    }
    let taken = |update| match update {
        BrowserUpdate::Pick { update: PickUpdate::Taken { pick, .. } } => Some(pick),
        _ => None,
    };
    let pick = next_where(&mut updates, taken).await;
    rig.user_opens(afterwards).await;
    rig.browser.recording(Some((pick.url, pick.selector))).await.unwrap()
}

#[tokio::test]
async fn a_pick_keeps_its_page_and_names_an_element_apart_from_its_neighbours() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let list = |teas: &str| site.page("/", &format!("<h1>Teas</h1><div>{teas}</div>"));
    let url = list("<p>Assam</p><p>Sencha</p><p>Mate</p>");
    rig.user_opens(&url).await;
    let other = site.page("/other", "<h1>Other</h1>");
    let Recording { mut proof, picked, .. } = recording_at_pick(&rig, "p + p", &other).await;
    let picked = picked.unwrap();
    assert_eq!((&proof.url, picked.count, &*picked.sight.text), (&url, 3, "Sencha"));

    let identity = ProofStep::on(ProofAction::Expect, picked.identity.unwrap());
    proof.steps.push(ProofStep { absent: Some(true), ..identity });
    let run = rig.replay(proof.clone()).await;
    assert_eq!((run.ending, &run.stills[1].sight), (ProofEnding::Failed, &Some(picked.sight)));
    list("<p>Assam</p><p>Mate</p>");
    assert_eq!(rig.replay(proof).await.ending, ProofEnding::Passed);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_saved_record_is_found_by_its_value_once_the_list_has_grown() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let list = |rows: &str| {
        let page = format!(
            "<input id=query><input id=tea oninput='value = value.toUpperCase()'><button id=add>Add</button><table id=teas>{rows}</table>
            <script>add.onclick = () => fetch('/echo', {{ method: 'POST', body: tea.value }}).then(() => {{
              teas.insertRow().innerHTML = row(tea.value);
              hit('saved');
            }});
            teas.onclick = ({{ target }}) => target.closest('tr').cells[2].append('done');
            function row(name) {{ return `<td>${{name}}<td><i>Finish</i><td>:` }}</script>"
        );
        site.page("/", &page)
    };
    let url = list("");
    rig.user_opens(&url).await;
    for (field, text) in [("#query", "Assam"), ("#tea", "Sencha")] {
        click_on(&rig, field).await;
        type_keys(&rig, text, Modifiers::default()).await;
    }
    click_on(&rig, "#add").await;
    site.expect_hits(&["saved"]).await;
    click_on(&rig, "i").await;
    let Recording { mut proof, picked, saved_values, .. } =
        recording_at_pick(&rig, "td:nth-child(3)", &url).await;
    assert_eq!(saved_values, ["Sencha"]);

    let cell = ProofStep::on(ProofAction::Expect, picked.unwrap().target);
    proof.steps.push(ProofStep { text: Some(":done".into()), ..cell });
    list("<tr><td>Assam<td><i>Finish</i><td>:");
    let run = rig.replay(proof).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
    rig.browser.close().await;
}
