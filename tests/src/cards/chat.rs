//! The `worktree` tool.

use porthole_protocol::request::{DeleteSession, ForkSession};
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

fn worktree(action: &str) -> Step {
    Step::call("worktree", json!({ "action": action }))
}

#[tokio::test]
async fn a_chat_moves_into_a_worktree_and_back() {
    let too_early = json!({ "filePath": "early.txt", "content": "x" });
    let enter = Step::calls([("worktree", json!({ "action": "enter" })), ("write", too_early)]);
    let mut desk = Desk::with_git([enter, write("a.txt", "a\n")]).await;
    desk.run("Try it apart").await;
    desk.restart(true).await;
    for step in [bash("touch b.txt"), worktree("exit"), write("home.txt", "x")] {
        desk.model.push(step);
    }
    desk.run("Go on").await;

    assert_eq!(desk.shell("git status -s; git worktree list | wc -l"), "?? home.txt\n1\n");
    let files = desk.shell("git ls-tree --name-only $(git branch --list 'porthole/*')");
    assert_eq!(files, "a.txt\nb.txt\nf.txt\n");
}

#[tokio::test]
async fn it_says_why_it_cannot_move() {
    let mut desk = Desk::new([worktree("enter"), worktree("exit")]).await;
    desk.run("Go").await;
    let results = desk.results().await;
    assert_has(&results[0].text(), "needs a git repository");
    assert_has(&results[1].text(), "in no worktree");
}

#[tokio::test]
async fn a_fork_gets_a_worktree_and_a_deleted_chat_leaves_its_work_on_a_branch() {
    let mut desk = Desk::with_git([worktree("enter"), write("a.txt", "a\n")]).await;
    desk.run("Try it apart").await;
    let session = desk.session();
    let fork = desk.engine.call(ForkSession { session: session.clone(), before: None }).await;
    assert_eq!(desk.shell("git worktree list | wc -l"), "3\n");

    for session in [session, fork.unwrap().id] {
        desk.engine.call(DeleteSession { session }).await.unwrap();
    }
    let left = "git status -s; git worktree list | wc -l
        for branch in $(git branch --list 'porthole/*'); do git show $branch:a.txt; done";
    assert_eq!(desk.shell(left), "1\na\na\n");
}
