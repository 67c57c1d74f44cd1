use porthole_protocol::Answer;
use porthole_tool::Registry;
use serde_json::json;

use crate::testing::{Project, assert_has};

const SERVER: &str = "echo ready at http://localhost:4321/; sleep 600";

#[test]
fn bash_is_described_in_few_tokens() {
    let mut registry = Registry::default();
    crate::register(&mut registry);
    let offer = registry.find("bash").unwrap().offer();
    let bytes = offer.description.len() + offer.parameters.to_string().len();
    assert!(bytes < 900, "{bytes} bytes");
}

#[tokio::test]
async fn a_command_runs_in_its_workdir_and_shows_its_output_live() {
    let project = Project::new();
    project.write("sub/a.txt", "tea\n");
    let told = project.text("bash", json!({ "command": "cat a.txt", "workdir": "sub" })).await;
    assert_eq!((told.as_str(), project.session.live_output.lock().as_str()), ("tea\n", "tea\n"));
}

#[tokio::test]
async fn a_failure_gives_its_exit_code_and_no_guess_at_the_cause() {
    let project = Project::new();
    project.write("fail.sh", "echo broke; exit 3");
    let output = project.call("bash", json!({ "command": "sh fail.sh" })).await.unwrap();
    assert_eq!((output.failed, output.text.as_str()), (true, "broke\n\nExit code 3."));
}

#[tokio::test]
async fn a_blocked_write_names_the_way_out_which_asks() {
    let project = Project::new();
    project.write("porthole.json", "{}");
    project.write("change.sh", "echo changed >porthole.json");
    assert_has(&project.text("bash", json!({ "command": "sh change.sh" })).await, "unsandboxed");

    let outside = json!({ "command": "sh change.sh", "unsandboxed": true });
    project.error("bash", outside.clone()).await;
    assert_eq!(project.content("porthole.json"), "{}");
    *project.session.answer.lock() = Some(Answer::Allow);
    project.text("bash", outside).await;
    assert_eq!(project.content("porthole.json"), "changed\n");
}

#[tokio::test]
async fn a_timeout_says_what_to_do() {
    let told = Project::new().text("bash", json!({ "command": "sleep 600", "timeout": 50 })).await;
    assert_has(&told, "timed out after 50 ms");
    assert_has(&told, "background: true");
}

#[tokio::test]
async fn a_job_is_listed_and_killed() {
    let project = Project::new();
    let told = project.text("bash", json!({ "command": SERVER, "background": true })).await;
    assert_has(&told, "Job 1 is running");
    assert_has(&project.text("job", json!({ "action": "list" })).await, "Job 1 is running");
    // The URL was printed already, so this does not wait for its hour.
    let waiting = project.text("job", json!({ "action": "wait", "timeout": 3_600_000 }));
    assert_has(&waiting.await, "Job 1 is running");
    let killed = project.text("job", json!({ "action": "kill", "id": "job_1" })).await;
    assert_eq!(killed, "Job 1 was killed.");
    assert_has(&project.error("job", json!({ "action": "output", "id": "2" })).await, "no job 2");
}

#[tokio::test]
async fn waiting_gives_the_end_of_a_job_from_a_position() {
    let project = Project::new();
    assert_has(&project.error("job", json!({ "action": "wait" })).await, "There are no jobs");
    let command = "echo one; until [ -e go ]; do sleep 0.02; done; echo two";
    project.text("bash", json!({ "command": command, "background": true, "timeout": 1 })).await;
    project.write("go", "");
    let told = project.text("job", json!({ "action": "wait", "from": 4 })).await;
    assert_eq!(told, "two\n\nJob 1 ended with exit code 0.");
}
