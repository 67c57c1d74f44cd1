use porthole_protocol::request::{DeleteCard, DiscardCardWork, GetCardDiff, ResolveCardConflict};

use super::*;
use crate::desk::*;

#[tokio::test]
async fn it_lands_beside_unsaved_work_and_leaves_nothing_behind() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("test -f a.txt")).await;
    desk.shell("echo b > b.txt; git add .; git commit -qm Later; echo mine > f.txt");
    desk.land(&card).await;

    let seen = desk.shell("git log --format=%s; git status -s; git branch; cat a.txt f.txt");
    assert_eq!(seen, "Add a\nLater\nStart\n M f.txt\n* main\na\nmine\n");
    assert!(!card.run.worktree.as_ref().unwrap().exists());
    let card = desk.card_now(&card).await;
    assert_eq!((card.role, &card.run.worktree), (ColumnRole::Done, &None));
    assert_eq!(desk.engine.call(GetCardDiff { card: card.id }).await.unwrap().len(), 1);
}

#[tokio::test]
async fn it_waits_while_the_persons_own_changes_are_in_the_way() {
    let desk = Desk::with_git([bash("echo two > f.txt")]).await;
    let card = desk.work("Two", plain()).await;
    desk.fixture.write("f.txt", "mine\n");
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "f.txt");
    assert_has(fault_of(&desk.card_now(&card).await), "in the way");
    assert_eq!(desk.fixture.read("f.txt"), "mine\n");

    desk.fixture.write("f.txt", "one\n");
    desk.land(&card).await;
    assert_eq!(desk.fixture.read("f.txt"), "two\n");
}

#[tokio::test]
async fn a_gate_that_never_passes_merges_only_on_override() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Hopeless", gated("false")).await;
    assert_has(fault_of(&card), "`false` still fails");
    assert!(matches!(desk.merge_card(&card).await, Ok(MergeResult::GateFailed { .. })));
    assert!(!desk.fixture.has("a.txt"));

    desk.engine.call(MergeCard { card: card.id.clone(), override_gate: true }).await.unwrap();
    assert!(desk.fixture.has("a.txt"));
    assert!(!desk.card_now(&card).await.run.evidence.unwrap().gate.unwrap().passed);
}

#[tokio::test]
async fn a_conflict_leaves_both_sides_whole_until_the_agent_resolves_it() {
    let desk = Desk::with_git([bash("echo two > f.txt")]).await;
    let card = desk.work("Two", plain()).await;
    desk.shell("echo three > f.txt; git commit -qam Three");
    let files = vec!["f.txt".to_owned()];
    assert_eq!(desk.merge_card(&card).await, Ok(MergeResult::Conflict { files }));
    assert_eq!(desk.fixture.read("f.txt") + &in_worktree(&card, "cat f.txt"), "three\ntwo\n");

    desk.engine.call(ResolveCardConflict { card: card.id.clone() }).await.unwrap();
    assert_has(fault_of(&desk.at_rest(&card).await), "markers are still in f.txt");
    desk.model.push(bash("echo five > f.txt"));
    desk.go_on(&card).await;
    assert_has(&desk.last_prompt(), "conflict markers, with your side first: f.txt");
    desk.land(&card).await;
    assert_eq!(desk.shell("cat f.txt; git log --format=%s"), "five\nTwo\nThree\nStart\n");
}

#[tokio::test]
async fn two_merges_at_once_both_land() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let first = desk.work("A", gated("true")).await;
    desk.model.push(write("b", "b"));
    let second = desk.work("B", gated("true")).await;
    tokio::join!(desk.land(&first), desk.land(&second));
    assert_eq!(desk.shell("git ls-files; git status -s"), "a\nb\nf.txt\n");
}

#[tokio::test]
async fn work_goes_only_when_it_is_discarded() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let card = desk.work("A", plain()).await;
    let delete = || desk.engine.call(DeleteCard { card: card.id.clone() });
    assert_has(&delete().await.unwrap_err().message, "not merged");

    let discarded = desk.engine.call(DiscardCardWork { card: card.id.clone() }).await.unwrap();
    assert_eq!((discarded.role, discarded.run), (ColumnRole::Backlog, CardRun::default()));
    assert_eq!(desk.shell("git branch; git worktree list | wc -l"), "* main\n1\n");
    delete().await.unwrap();
}

#[tokio::test]
async fn nothing_lands_during_the_persons_rebase() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let card = desk.work("A", plain()).await;
    desk.shell(
        "git switch -qc up; echo up > f.txt; git commit -qam Up; git switch -q main
         echo mine > f.txt; git commit -qam Mine; ! git rebase up",
    );
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "rebase of main is in progress");
    desk.shell("git rebase --abort");
    desk.land(&card).await;
}

#[tokio::test]
async fn a_card_whose_commits_are_lost_is_not_done() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let card = desk.work("A", plain()).await;
    desk.shell("rm -rf .git; git init -qb main; git add .; git commit -qm Anew");
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "lost its commits");
    assert_eq!(desk.card_now(&card).await.role, ColumnRole::Review);
}

#[tokio::test]
async fn a_card_with_no_changes_says_so() {
    let desk = Desk::with_git([]).await;
    let card = desk.work("Nothing", plain()).await;
    assert_eq!(desk.merge_card(&card).await, Ok(MergeResult::NoChanges));
    let card = desk.card_now(&card).await;
    assert_eq!((card.role, card.run.changed.files), (ColumnRole::Done, 0));
}
