//! A replay does what the user did, and nothing else.

use porthole_protocol::{BrowserCommand, Proof, ProofEnding};
use serde_json::{from_value, json};

use super::assert_has;
use super::rig::Rig;
use super::site::Site;
use super::user::{ROWS, click_at, click_row};

fn recording(rig: &Rig) -> Proof {
    let mut proof = rig.browser.recording().unwrap();
    proof.steps.push(from_value(json!({ "action": "expect", "noConsoleErrors": true })).unwrap());
    proof
}

#[tokio::test]
async fn each_dialog_is_answered_as_it_was() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = format!(
        "{ROWS}<button onclick='hit(confirm(`Delete all?`))'>Delete</button>
        <button onclick='hit(prompt(`Name?`))'>Rename</button>"
    );
    rig.user_opens(&site.page("/", &page)).await;
    for (row, accept, value) in [(0, false, None), (1, true, Some("Ada")), (0, true, None)] {
        click_row(&rig, row).await;
        rig.state(|state| state.prompt.is_some()).await;
        rig.user(BrowserCommand::AnswerDialog { accept, value: value.map(Into::into) }).await;
        rig.state(|state| state.prompt.is_none()).await;
    }
    site.expect_hits(&["false", "Ada", "true"]).await;

    let mut proof = recording(&rig);
    let run = rig.replay(proof.clone()).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
    site.expect_hits(&["false", "Ada", "true"]).await;

    // A dialog that the proof does not answer is never accepted.
    assert!(proof.steps.remove(1).dismisses());
    let run = rig.replay(proof).await;
    assert_eq!(run.ending, ProofEnding::CouldNotRun);
    assert_has(&run.message, &["Delete all?", "was dismissed"]);
    rig.browser.close().await;
}

#[tokio::test]
async fn a_click_on_empty_space_does_not_press_the_button_in_its_middle() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<main style='height: 600px; display: grid; place-items: center'
        onclick='hit(event.target.localName)'><button>Delete</button></main>";
    rig.user_opens(&site.page("/", page)).await;
    click_at(&rig, 40.0, 40.0).await;
    site.expect_hits(&["main"]).await;

    let run = rig.replay(recording(&rig)).await;
    assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
    site.expect_hits(&["main"]).await;
    rig.browser.close().await;
}
