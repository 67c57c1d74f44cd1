use porthole_protocol::{Board, Changes, SkippedFile};

use super::*;
use crate::{FolderIdentity, PathMove};

fn moved(from: &str, to: &str) -> PathMove {
    PathMove { from: from.into(), to: to.into() }
}

fn naming(paths: &[&str]) -> Event {
    let reason = r#"/shop/a is in {"path":"/shop/a"}"#;
    let skip = |path: &&str| SkippedFile { path: path.into(), reason: reason.to_owned() };
    let changes = Changes { files: Vec::new(), skipped: paths.iter().map(skip).collect() };
    Event::FilesRestored { changes }
}

#[tokio::test]
async fn a_move_rewrites_the_paths_in_the_folder_and_no_text() {
    for to in ["/tea \"room\" é", "/shop/web"] {
        let folder = tempfile::tempdir().unwrap();
        let store = open(folder.path()).await.unwrap();
        let id = new_session(&store).await;
        let before = ["/shop", "/shop/a", "/shop-2/a", "/old/shop/a", "/shop/trees/a"];
        store.append(&id, naming(&before)).await.unwrap();
        store.set_trust(Path::new("/shop"), Some("f1")).await.unwrap();
        store.set_recent(Path::new(to), true).await.unwrap();

        let others = [moved("/shop/trees", "/trees")];
        store.begin_move(&moved("/shop", to), &others).await.unwrap().commit().await.unwrap();
        let after = [to, &format!("{to}/a"), "/shop-2/a", "/old/shop/a", "/trees/a"];
        assert_eq!(store.records(&id, 0).await.unwrap()[0].event, naming(&after));
        assert_eq!(store.known_projects().await.unwrap(), [Path::new(to)]);
        assert_eq!(store.recent_projects().await.unwrap().len(), 1);
        let trust = store.consent(Path::new(to)).await.unwrap().trusted_fingerprint;
        assert_eq!(trust.as_deref(), Some("f1"));
    }
}

#[tokio::test]
async fn a_move_waits_for_a_running_turn_and_is_whole_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let (id, project) = (new_session(&store).await, moved("/shop", "/store"));
    let turn = store.lock_session(&id).await.unwrap();
    assert!(matches!(store.begin_move(&project, &[]).await, Err(StoreError::Locked(_))));
    drop(turn);
    drop(store.begin_move(&project, &[]).await.unwrap());
    assert_eq!(store.known_projects().await.unwrap(), [Path::new("/shop")]);
}

#[tokio::test]
async fn the_empty_board_of_the_new_folder_makes_way() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let boards = [("/shop", "Main"), ("/store", "Main"), ("/store", "Ideas")]
        .map(|(project, name)| Board::new(project.into(), name.to_owned()));
    let mut write = store.write_boards().await.unwrap();
    for board in &boards {
        write.put_board(board).await.unwrap();
    }
    write.commit().await.unwrap();

    store.begin_move(&moved("/shop", "/store"), &[]).await.unwrap().commit().await.unwrap();
    let [old, _, ideas] = boards;
    let expected = [Board { project: "/store".into(), ..old }, ideas];
    assert_eq!(store.boards(Path::new("/store")).await.unwrap(), expected);
}

#[test]
fn a_folder_keeps_its_identity_through_a_rename() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    std::fs::create_dir(&old).unwrap();
    let identity = FolderIdentity::of(&old).unwrap();
    std::fs::rename(&old, &new).unwrap();
    std::fs::create_dir(&old).unwrap();
    assert_eq!(FolderIdentity::of(&new), Some(identity));
    assert_ne!(FolderIdentity::of(&old), Some(identity));
}
