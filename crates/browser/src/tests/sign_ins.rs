//! A proof that starts from a sign-in.

use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Modifiers, Proof, ProofEnding, ProofNeed, Recording};
use serde_json::{from_value, json};

use super::rig::Rig;
use super::site::Site;
use super::user::{click_on, front, type_keys};
use crate::ReplayInputs;

/// Serves a site that takes only sessions of this generation, in a cookie and in storage.
fn serve(site: &Site, generation: u8) {
    site.page(
        "/login",
        &format!(
            "<form onsubmit=\"hit('tried'); if (word.value !== 'Kettle-7') return false;
                document.cookie = 'sid={generation}'; localStorage.token = {generation};
                location = '/'; return false\">
            <input id=word type=password><button>Sign in</button></form>"
        ),
    );
    site.page(
        "/",
        &format!(
            "<h1>Orders</h1><script>if (document.cookie !== 'sid={generation}' ||
                localStorage.token !== '{generation}') location = '/login'</script>"
        ),
    );
}

#[tokio::test]
async fn a_sign_in_is_kept_and_renewed_without_the_mistyped_password() {
    let (rig, site) = (Rig::new(), Site::start().await);
    serve(&site, 1);
    rig.user_opens(&site.url("/login")).await;
    for part in ["Kettle-", "7"] {
        click_on(&rig, "#word").await;
        type_keys(&rig, part, Modifiers::default()).await;
        click_on(&rig, "button").await;
    }
    site.expect_hits(&["tried", "tried"]).await;
    rig.state(|state| state.tabs[0].url == site.url("/") && !state.tabs[0].loading).await;

    rig.user_opens(&site.url("/")).await;
    front(&rig).await;
    let Recording { proof, is_signed_in, .. } = rig.browser.recording(None).await.unwrap();
    assert!(is_signed_in && proof.steps.is_empty());
    let steps = from_value(json!([{ "action": "expect", "selector": "#error", "absent": true }]));
    let proof = Proof { sign_in: Some("ada".into()), steps: steps.unwrap(), ..proof };
    let sign_in = rig.browser.recorded_sign_in("ada", &proof.url).await.unwrap();
    let kept = json!(sign_in).to_string();
    assert!(kept.contains("sid") && kept.contains("token") && !kept.contains("Kettle"), "{kept}");
    let sign_in = Arc::new(Mutex::new(sign_in));
    let inputs = ReplayInputs { sign_in: Some(sign_in.clone()), ..ReplayInputs::default() };

    // Only the replay that finds the session expired signs in.
    for (generation, hits) in [(1, &[][..]), (2, &["tried"]), (2, &[])] {
        serve(&site, generation);
        let run = rig.replay_with(proof.clone(), inputs.clone()).await;
        assert_eq!(run.ending, ProofEnding::Passed, "{}", run.message);
        site.expect_hits(hits).await;
    }

    serve(&site, 3);
    sign_in.lock().steps = None;
    let run = rig.replay_with(proof, inputs).await;
    let need = Some(ProofNeed::SignIn { name: "ada".into() });
    assert_eq!((run.ending, run.need), (ProofEnding::CouldNotRun, need));
    rig.browser.close().await;
}
