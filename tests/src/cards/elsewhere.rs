//! Cards on other machines, each a real sshd.

use porthole_protocol::request::{
    DiscardCardWork, EditBoard, GetCardDiff, LocateSession, Rehearse, ResolveCardConflict,
    UpdateCard,
};
use porthole_testkit::SshHost;
use serde_json::json;

use super::*;
use crate::desk::*;

async fn with_hosts() -> (Desk, [SshHost; 2]) {
    let (desk, hosts) = (Desk::with_git([]).await, ["north", "south"].map(SshHost::start));
    let [north, south] = hosts.each_ref().map(SshHost::workspace);
    desk.fixture.config(json!({ "workspaces": { "north": north, "south": south } }));
    (desk, hosts)
}

fn on(name: &str, fields: CardFields) -> CardFields {
    CardFields { workspace: Some(name.to_owned()), ..fields }
}

#[tokio::test]
async fn a_board_spreads_two_cards_over_two_hosts_and_both_are_merged() {
    let (desk, hosts) = with_hosts().await;
    desk.shell("git config user.name Ada; git config user.email ada@example.com");
    desk.shell("echo .env >.gitignore; git add .; git commit -qm Ignore; echo KEY=1 >.env");
    let gate = || gated("test -n \"$TEST_HOST\" && test -f .env");
    let cards = [desk.write_card("One", gate()).await, desk.write_card("Two", gate()).await];
    let edit = BoardEdit::Spread { workspaces: vec!["North".into(), "south".into()] };
    desk.engine.call(EditBoard { board: cards[0].board.clone(), edit }).await.unwrap();

    // Neither gets its first reply until both have asked for one.
    let releases = [(); 2].map(|()| {
        let (step, release) = bash("echo made on $TEST_HOST >$TEST_HOST.txt").held();
        desk.model.push(step);
        release
    });
    for card in &cards {
        desk.start_card(card).await;
    }
    while desk.model.requests().len() < 2 {
        desk.card_when(&cards[1], |run| run.status.is_busy() || run.status == CardStatus::Queued)
            .await;
        tokio::time::sleep(Duration::from_millis(30)).await;
    }
    releases.into_iter().for_each(porthole_testkit::Release::release);
    for card in &cards {
        let card = desk.at_rest(card).await;
        assert_eq!(card.run.status, CardStatus::Review);
        let host = hosts.iter().find(|it| Some(&it.name) == card.run.workspace.as_ref()).unwrap();
        assert!(card.run.worktree.as_ref().unwrap().starts_with(host.data()));
        let session = card.run.session.unwrap();
        let location = desk.engine.call(LocateSession { session }).await.unwrap();
        assert_eq!(location, Some(format!("ssh {}", host.name)));
    }
    let project = desk.fixture.project().to_owned();
    let rehearsal = desk.engine.call(Rehearse { project, board: None }).await.unwrap();
    assert!(rehearsal.passed() && rehearsal.cards.len() == 2, "{rehearsal:?}");
    for card in &cards {
        let worktree = desk.card_now(card).await.run.worktree.unwrap();
        desk.land(card).await;
        assert!(!worktree.exists());
    }

    let seen =
        desk.shell("git log -2 --format='%s by %an'; git status -s; git branch; git ls-files");
    assert_eq!(seen, "Two by Ada\nOne by Ada\n* main\n.gitignore\nf.txt\nnorth.txt\nsouth.txt\n");
    assert_eq!(desk.shell("git fsck --no-dangling; cat south.txt"), "made on south\n");
    desk.engine.shutdown().await;
    assert!(hosts.iter().all(|host| host.workers().is_empty()));
}

#[tokio::test]
async fn a_conflict_is_resolved_there() {
    let (desk, _hosts) = with_hosts().await;
    desk.model.push(bash("echo two > f.txt; git commit -qam 'Its own'"));
    desk.shell("git config user.name Ada; git config user.email ada@example.com");
    let card = desk.work("Two", on("south", plain())).await;
    desk.shell("echo three > f.txt; git commit -qam Three");
    let files = vec!["f.txt".to_owned()];
    assert_eq!(desk.merge_card(&card).await, Ok(MergeResult::Conflict { files }));

    desk.model.push(bash("grep -c '^<<<<<<<' f.txt && echo five > f.txt"));
    desk.engine.call(ResolveCardConflict { card: card.id.clone() }).await.unwrap();
    assert_eq!(desk.at_rest(&card).await.run.status, CardStatus::Review);
    desk.land(&card).await;
    assert_eq!(desk.shell("cat f.txt; git log -1 --format=%b"), "five\nIts own\n\n");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_host_that_is_down_is_named_and_its_work_can_still_be_read_and_discarded() {
    let (mut desk, [north, _south]) = with_hosts().await;
    north.go_down();
    let card = desk.work("Add a", on("north", plain())).await;
    assert_has(fault_of(&card), "Cannot reach ssh north");
    assert!(desk.model.requests().is_empty() && card.run.worktree.is_none());

    north.come_up();
    desk.restart(true).await;
    desk.model.push(write("a.txt", "a\n"));
    assert_eq!(desk.go_on(&card).await.run.status, CardStatus::Review);
    let moving = UpdateCard { card: card.id.clone(), fields: on("south", plain()) };
    assert_has(&desk.engine.call(moving).await.unwrap_err().message, "has begun");

    desk.restart(true).await;
    north.go_down();
    let diff = desk.engine.call(GetCardDiff { card: card.id.clone() }).await.unwrap();
    assert_eq!(diff[0].path, "a.txt");
    assert_eq!(desk.merge_card(&card).await.unwrap_err().code, ErrorCode::Workspace);
    let card = desk.engine.call(DiscardCardWork { card: card.id }).await.unwrap();
    assert_has(&card.comments[0].text, "was left there");

    north.come_up();
    desk.restart(true).await;
    assert_eq!(in_worktree(&desk.go_on(&card).await, "ls"), "f.txt\n");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_commit_that_the_person_adds_to_the_branch_is_never_overwritten() {
    let (desk, _hosts) = with_hosts().await;
    desk.model.push(write("a.txt", "a\n"));
    let card = desk.work("Add a", on("north", plain())).await;
    let branch = card.run.branch.clone().unwrap();
    desk.shell(&format!(
        "git switch -q {branch}; git commit -q --allow-empty -m Mine; git switch -q -"
    ));
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "has commits here");
    assert_eq!(desk.shell(&format!("git log -1 --format=%s {branch}")), "Mine\n");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_workspace_needs_a_known_name_and_a_repository() {
    let desk = Desk::new([]).await;
    desk.fixture.config(json!({ "workspaces": { "box": { "type": "ssh", "host": "unused" } } }));
    let (project, fields) = (desk.fixture.project().to_owned(), on("boks", plain()));
    let refusal = desk.engine.call(AddCard { project, column: None, lane: None, fields }).await;
    assert_has(&refusal.unwrap_err().message, "Choose one of: local, default, box");
    assert_has(fault_of(&desk.work("Try", on("box", plain())).await), "no git repository");
}
