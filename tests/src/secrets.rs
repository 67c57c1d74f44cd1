//! The secrets of `.env` files reach the commands that need them, and neither a model nor the store.

use std::path::Path;

use porthole_protocol::request::SendPrompt;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

const KEY: &str = "q7Zp2mXv9Lk4Rt8wB3nY";
const LABEL: &str = "[secret:PAY_KEY]";

async fn desk_with_a_key(steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::new(steps).await;
    desk.fixture.write(".env", format!("CURRENCY=SEK\nPAY_KEY={KEY}\n"));
    desk
}

/// Checkpoints hold the project's files as they are.
fn is_stored_in(path: &Path) -> bool {
    match path.read_dir() {
        Ok(_) if path.ends_with("checkpoints") => false,
        Ok(entries) => entries.flatten().any(|entry| is_stored_in(&entry.path())),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains(KEY),
    }
}

fn assert_kept(desk: &Desk) {
    assert!(!desk.model.requests().iter().any(|request| request.contains(KEY)));
    assert!(!is_stored_in(desk.fixture.home()));
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn tests_get_them_and_a_build_is_told_how_to_ask() {
    let asking = Step::call("bash", json!({ "command": "sh build.sh", "secrets": true }));
    let steps = [bash("sh test.sh"), bash("sh build.sh"), asking, bash("sh build.sh")];
    let mut desk = desk_with_a_key(steps).await;
    for script in ["test.sh", "build.sh"] {
        desk.fixture.write(script, ". ./.env; echo $CURRENCY $PAY_KEY");
    }
    desk.send("Go").await;
    desk.answer(Answer::Always).await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let told: Vec<String> = desk.results().await.iter().map(CallResult::text).collect();
    assert_has(&told[1], "SEK withheld");
    assert_has(
        &told[1],
        "PAY_KEY in .env. If it needs their real values, run it with secrets: true",
    );
    assert_eq!([&told[0], &told[2], &told[3]], [&format!("SEK {LABEL}\n"); 3]);
    assert_kept(&desk);
}

#[tokio::test]
async fn no_prompt_result_preview_or_saved_output_holds_one() {
    let steps = [
        read("old.log"),
        Step::call("grep", json!({ "pattern": "key" })),
        edit("old.log", "end", ""),
        Step::call("check", json!({})),
    ];
    let mut desk = desk_with_a_key(steps).await;
    desk.fixture.write("AGENTS.md", format!("Pay with {KEY}."));
    desk.fixture.write("old.log", format!("key {KEY}\n").repeat(3000) + "end\n");
    desk.choices.gate = Some("cat .env; test -e ran || { touch ran; false; }".to_owned());
    let prompt =
        SendPrompt { files: vec![".env".to_owned()], ..desk.request(&format!("Why {KEY}?")) };
    desk.submit(prompt).await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let results = desk.results().await;
    assert_has(&results[1].text(), "Use read or grep on the whole output");
    assert_has(&results[3].text(), &format!("PAY_KEY={LABEL}"));
    assert_kept(&desk);
}

#[tokio::test]
async fn a_file_that_holds_one_is_edited_through_its_label_which_is_never_written() {
    let (old, new) = (format!("a = '{LABEL}'"), format!("b = '{LABEL}'"));
    let patch =
        format!("*** Begin Patch\n*** Update File: pay.py\n@@\n {new}\n+c = 1\n*** End Patch");
    let steps = [
        read("pay.py"),
        edit("pay.py", &old, &new),
        Step::call("apply_patch", json!({ "patchText": patch })),
        write("pay.py", &format!("{new}\nc = 2\n")),
        write("copy.py", &new),
        bash(&format!("echo \"{new}\" >copy.py")),
    ];
    let mut desk = desk_with_a_key(steps).await;
    desk.fixture.write("pay.py", format!("a = '{KEY}'\n"));
    desk.run("Go").await;

    assert_eq!(
        desk.statuses().await,
        [[CallStatus::Done; 4].as_slice(), &[CallStatus::Failed; 2]].concat()
    );
    assert_eq!(desk.fixture.read("pay.py"), format!("b = '{KEY}'\nc = 2\n"));
    assert!(!desk.fixture.has("copy.py"));
    assert_kept(&desk);
}
