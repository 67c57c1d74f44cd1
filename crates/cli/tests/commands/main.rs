//! The built program, as a script would use it.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod board;
#[cfg(all(target_os = "linux", feature = "desktop"))]
mod desktop;
mod manual;
mod proofs;
mod providers;
mod toothfairy;

use std::process::Stdio;

use porthole_testkit::{Fixture, ModelServer, Step};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

async fn set_up(steps: Vec<Step>) -> (ModelServer, Fixture) {
    let model = ModelServer::start(steps).await;
    let fixture = Fixture::new(&model);
    // Keeps the search for local servers away from the ports of whoever runs the tests.
    let nowhere = json!({ "options": { "baseURL": format!("{}/nowhere", model.base_url()) } });
    for local in ["ollama", "lmstudio", "llamacpp", "vllm"] {
        fixture.config(json!({ "provider": { local: nowhere } }));
    }
    (model, fixture)
}

fn start(fixture: &Fixture, words: &[&str]) -> Child {
    start_with(fixture, words, &[])
}

fn start_with(fixture: &Fixture, words: &[&str], variables: &[(&str, &str)]) -> Child {
    Command::new(env!("CARGO_BIN_EXE_porthole"))
        .args(words)
        .current_dir(fixture.project())
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", fixture.home().join("user"))
        .env("PORTHOLE_HOME", fixture.home())
        .envs(variables.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

async fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().await.unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code(), out, err }
}

async fn porthole(fixture: &Fixture, words: &[&str]) -> Ran {
    finish(start(fixture, words)).await
}

async fn signal_once_it_exists(fixture: &Fixture, file: &str, child: &mut Child, signal: Signal) {
    while !fixture.has(file) {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before it made {file}");
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    kill_process(Pid::from_raw(child.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
}

fn write(path: &str) -> Step {
    Step::call("write", json!({ "filePath": path, "content": "tea\n" }))
}

#[tokio::test]
async fn the_answer_goes_to_stdout_and_progress_to_stderr() {
    let steps = vec![write("a.txt").saying("Writing it."), Step::text("Written.")];
    let (_model, fixture) = set_up(steps).await;
    let ran = porthole(&fixture, &["run", "Write a file"]).await;
    assert_eq!((ran.code, ran.out.as_str()), (Some(0), "Written.\n"), "{}", ran.err);
    assert!(ran.err.contains("Writing it.") && ran.err.contains("a.txt"), "{}", ran.err);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn the_profile_of_a_browser_that_is_a_snap_stays_hidden_where_its_folder_is_allowed() {
    let folder = "snap/chromium/common";
    let command = format!("cd ~/{folder}; cat */Cookies");
    let steps = vec![
        Step::call("bash", json!({ "command": command })),
        Step::call("read", json!({ "filePath": format!("~/{folder}/porthole/Cookies") })),
    ];
    let (model, fixture) = set_up(steps).await;
    for (name, text) in [("porthole", "signed-in"), ("other", "readable")] {
        let profile = fixture.home().join("user").join(folder).join(name);
        std::fs::create_dir_all(&profile).unwrap();
        std::fs::write(profile.join("Cookies"), text).unwrap();
    }
    fixture.config(json!({ "permission": { "external_directory": { "~/snap/*": "allow" } } }));
    let ran = porthole(&fixture, &["run", "Look around"]).await;
    let results = model.requests().pop().unwrap().results().concat();
    assert!(results.contains("readable") && !results.contains("signed-in"), "{results}{}", ran.err);
}

#[tokio::test]
async fn a_prompt_on_stdin_gives_events_as_json() {
    let (model, fixture) = set_up(vec![write("a.txt")]).await;
    let mut child = start(&fixture, &["run", "--json"]);
    child.stdin.take().unwrap().write_all("\u{feff}Café".as_bytes()).await.unwrap();
    let ran = finish(child).await;

    let kind = |line| serde_json::from_str::<Value>(line).unwrap()["type"].clone();
    let kinds: Vec<Value> = ran.out.lines().map(kind).collect();
    let expected =
        ["turn_started", "replied", "call_started", "call_finished", "replied", "turn_ended"];
    assert_eq!(kinds, expected);
    assert_eq!(model.requests()[0].user_texts(), ["Café"]);
}

#[tokio::test]
async fn with_no_sandbox_an_undo_takes_back_the_files_that_are_chosen_and_they_can_be_restored() {
    let command = Step::call("bash", json!({ "command": "echo 1 > a.txt; echo 2 > b.txt" }));
    let (_model, fixture) = set_up(vec![command, Step::text("Made.")]).await;
    fixture.config(json!({ "sandbox": { "enabled": false }, "permission": { "bash": "allow" } }));
    porthole(&fixture, &["run", "Make two files"]).await;

    let unchosen = porthole(&fixture, &["session", "undo"]).await;
    assert!(
        unchosen.out.contains("left a.txt") && unchosen.err.contains("--all"),
        "{}",
        unchosen.err
    );
    porthole(&fixture, &["session", "redo"]).await;
    assert_eq!(porthole(&fixture, &["session", "undo", "--include", "c.txt"]).await.code, Some(2));
    porthole(&fixture, &["session", "undo", "--include", "./a.txt"]).await;
    assert!(!fixture.has("a.txt") && fixture.has("b.txt"));

    let listed = porthole(&fixture, &["session", "restore"]).await.out;
    let number = listed.split_whitespace().nth(1).unwrap();
    porthole(&fixture, &["session", "restore", "--from", number]).await;
    assert_eq!(fixture.read("a.txt"), "1\n");
}

#[tokio::test]
async fn a_session_is_listed_shown_undone_and_redone() {
    let (_model, fixture) = set_up(vec![write("a.txt"), Step::text("Written.")]).await;
    porthole(&fixture, &["run", "Write a file"]).await;

    let listed = porthole(&fixture, &["session", "list", "--json"]).await.out;
    assert_eq!(serde_json::from_str::<Value>(&listed).unwrap()[0]["title"], "Write a file");
    let shown = porthole(&fixture, &["session", "show"]).await.out;
    assert!(shown.contains("> Write a file") && shown.contains("Written."), "{shown}");
    assert!(porthole(&fixture, &["session", "undo"]).await.out.contains("removed a.txt"));
    assert!(!fixture.has("a.txt"));
    porthole(&fixture, &["session", "redo"]).await;
    assert_eq!(fixture.read("a.txt"), "tea\n");
}

#[tokio::test]
async fn ctrl_c_stops_the_turn() {
    let slow = Step::call("bash", json!({ "command": "touch began; sleep 600" }));
    let (_model, fixture) = set_up(vec![slow]).await;
    let mut child = start(&fixture, &["run", "Work"]);
    signal_once_it_exists(&fixture, "began", &mut child, Signal::INT).await;
    assert_eq!(finish(child).await.code, Some(130));
}

#[tokio::test]
async fn after_a_kill_the_session_goes_on_and_the_command_is_not_run_again() {
    let slow = Step::call("bash", json!({ "command": "echo ran >> log; touch began; sleep 600" }));
    let (model, fixture) = set_up(vec![slow]).await;
    let mut child = start(&fixture, &["run", "Work"]);
    signal_once_it_exists(&fixture, "began", &mut child, Signal::KILL).await;
    finish(child).await;

    let ran = porthole(&fixture, &["run", "--continue", "Go on"]).await;
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    assert!(model.requests()[1].results()[0].contains("cut off"));
    assert_eq!(fixture.read("log"), "ran\n");
}

#[tokio::test]
async fn exit_codes_tell_wrong_use_from_failure() {
    let (_model, fixture) = set_up(vec![Step::error(401, "no")]).await;
    assert_eq!(porthole(&fixture, &["run", "Hello"]).await.code, Some(1));
    for words in [&["run", "--approval", "yolo", "Hi"][..], &["session", "show", "x"], &["docter"]]
    {
        assert_eq!(porthole(&fixture, words).await.code, Some(2), "{words:?}");
    }
    fixture.config(json!({ "model": null, "provider": { "test": null } }));
    let ran = porthole(&fixture, &["run", "Hello"]).await;
    assert_eq!(ran.code, Some(2));
    assert!(ran.err.contains("porthole auth login"), "{}", ran.err);
}

#[tokio::test]
async fn the_trust_flag_holds_for_one_run() {
    let steps = vec![write("a.txt"), Step::text("Done."), write("b.txt")];
    let (_model, fixture) = set_up(steps).await;
    fixture.config(json!({ "approval": "auto-read" }));
    fixture.write("porthole.json", r#"{"permission": {"edit": "allow"}}"#);
    porthole(&fixture, &["run", "--trust", "Write"]).await;
    let second = porthole(&fixture, &["run", "Write"]).await;
    assert!(fixture.has("a.txt") && !fixture.has("b.txt"));
    assert!(second.err.contains("porthole trust"), "{}", second.err);

    porthole(&fixture, &["trust"]).await;
    assert!(porthole(&fixture, &["explain", "edit", "b.txt"]).await.out.starts_with("allow"));
}

#[tokio::test]
async fn doctor_gives_a_remedy_for_all_that_is_missing() {
    let (_model, fixture) = set_up(Vec::new()).await;
    let report = porthole(&fixture, &["doctor", "--json"]).await.out;
    let checks: Vec<Value> = serde_json::from_str(&report).unwrap();
    let names: Vec<&Value> = checks.iter().map(|check| &check["name"]).collect();
    assert_eq!(names, ["config", "model", "browser", "sandbox", "display", "sound", "data"]);
    assert_eq!(checks[1]["detail"], "test/scripted");
    assert!(checks.iter().all(|check| check["ok"] == check["remedy"].is_null()), "{report}");
    assert!(porthole(&fixture, &["models"]).await.out.starts_with("test/scripted"));
}

/// A mount, since permissions do not bind root.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_read_only_data_folder_is_named_as_such() {
    let (_model, fixture) = set_up(Vec::new()).await;
    assert_eq!(porthole(&fixture, &["session", "list"]).await.code, Some(0));
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--dev-bind", "/", "/", "--ro-bind"]).args([fixture.home(); 2]);
    bwrap.args([env!("CARGO_BIN_EXE_porthole"), "session", "list"]).stderr(Stdio::piped());
    bwrap.current_dir(fixture.project()).env("PORTHOLE_HOME", fixture.home());
    let ran = finish(bwrap.spawn().unwrap()).await;
    assert_eq!(ran.code, Some(1));
    assert!(ran.err.contains("is read-only") && !ran.err.contains("damage"), "{}", ran.err);
}
