//! A committed proof among git, formatters and cards.

use porthole_protocol::request::{AcceptProof, ListProofs, RestoreProof};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

const FILE: &str = ".porthole/proofs/title.json";

/// The rules see no path in it.
const WEAKEN: &str = "sh rewrite.sh Teas Tees";

async fn proved(steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::with_git(steps).await;
    let step = json!({ "action": "expect", "role": "heading", "text": "Teas" });
    desk.fixture
        .write(FILE, json!({ "url": "http://localhost:5173/", "steps": [step] }).to_string());
    desk.fixture.write("rewrite.sh", format!("perl -pi -e \"s/$1/$2/\" {FILE}"));
    desk.shell("git branch older; git add .; git commit -qm Proof");
    desk
}

/// Each proof's expectation, with what a command did to its file.
async fn holding(desk: &Desk) -> Vec<String> {
    let project = desk.fixture.project().to_owned();
    let describe = |report: ProofReport| {
        let text = report.steps[1].split('"').nth(1).unwrap().to_owned();
        report.change.map_or(text.clone(), |change| format!("{text}, {}", change.verb()))
    };
    desk.engine.call(ListProofs { project }).await.unwrap().into_iter().map(describe).collect()
}

#[tokio::test]
async fn git_and_a_formatter_work_as_usual_and_the_persons_changes_hold_at_once() {
    let prettier = node_program("prettier").canonicalize().unwrap();
    let format = bash(&format!("{} --write .", prettier.display()));
    let mut desk = proved([bash("git switch older"), bash("git switch main"), format]).await;
    let package = format!("{}/*", prettier.ancestors().nth(2).unwrap().display());
    desk.fixture.config(json!({ "permission": { "external_directory": { package: "allow" } } }));
    desk.run("Tidy up").await;
    assert_eq!(desk.shell("git status --porcelain"), format!(" M {FILE}\n"));
    assert_eq!(holding(&desk).await, ["Teas"]);

    desk.shell("sh rewrite.sh Teas Coffees");
    assert_eq!(holding(&desk).await, ["Coffees"]);
    desk.shell("git switch -qf older");
    assert_eq!(holding(&desk).await, [""; 0]);
}

#[tokio::test]
async fn the_accepted_version_holds_until_the_person_accepts_or_restores() {
    let mut desk = proved([bash(WEAKEN), bash("sh rewrite.sh Tees T")]).await;
    desk.run("Make it pass").await;
    desk.restart(true).await;
    // As the person's lint-staged would.
    desk.shell("sh rewrite.sh ':\\[' ': ['");
    assert_eq!(holding(&desk).await, ["Teas, changed"]);
    let (project, name) = (desk.fixture.project().to_owned(), "title".to_owned());
    desk.engine.call(AcceptProof { project: project.clone(), name: name.clone() }).await.unwrap();
    assert_eq!(holding(&desk).await, ["T"]);

    for (command, held) in
        [("sh rewrite.sh steps x", "T, broke"), ("git stash && git switch older", "T, deleted")]
    {
        desk.model.push(bash(command));
        desk.run("Again").await;
        assert_eq!(holding(&desk).await, [held]);
        let restore = RestoreProof { project: project.clone(), name: name.clone() };
        desk.engine.call(restore).await.unwrap();
        assert_eq!(holding(&desk).await, ["T"]);
    }
}

#[tokio::test]
async fn merging_a_card_does_not_accept_its_change_to_a_proof() {
    let desk = proved([bash(WEAKEN)]).await;
    let card = desk.work("Make it pass", plain()).await;
    assert_has(&notes(&card), "until you accept the new ones: title");
    desk.land(&card).await;
    assert_has(&desk.fixture.read(FILE), "Tees");
    assert_eq!(holding(&desk).await, ["Teas, changed"]);
}

#[tokio::test]
async fn a_visit_to_a_branch_with_a_proof_leaves_nothing_to_accept() {
    let mut desk = proved([bash("git switch main"), bash("git switch older")]).await;
    desk.shell("git switch -q older");
    desk.run("Look at main").await;
    assert_eq!(holding(&desk).await, [""; 0]);

    desk.model.push(bash("git switch main"));
    desk.model.push(bash(WEAKEN));
    desk.run("Make it pass").await;
    assert_eq!(holding(&desk).await, ["Teas, changed"]);
}
