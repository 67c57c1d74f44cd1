mod moves;

use std::path::Path;

use porthole_protocol::{Attachment, BlobId, Event, Image, Prompt, Remembered, SessionId};

use crate::schema::MIGRATIONS;
use crate::{Store, StoreError};

async fn open(folder: &Path) -> crate::Result<Store> {
    Store::open(folder, &folder.join("outputs")).await
}

async fn new_session(store: &Store) -> SessionId {
    let id = SessionId::generate();
    store.create_session(&id, Path::new("/shop"), "Cart", false).await.unwrap();
    id
}

fn showing(blob: &BlobId) -> Event {
    let image = Image { blob: blob.clone(), media_type: "image/png".to_owned() };
    let attachments = vec![Attachment::Image { image }];
    Event::PromptQueued { prompt: Prompt { text: "Look".to_owned(), attachments }, mode: None }
}

#[tokio::test]
async fn events_survive_a_restart_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let id = new_session(&store).await;
    let first = store.append(&id, showing(&BlobId::new("ab"))).await.unwrap();
    let second = store.append(&id, Event::PromptsDelivered).await.unwrap();
    store.close().await;

    let store = open(folder.path()).await.unwrap();
    assert_eq!((first.seq, second.seq), (1, 2));
    assert_eq!(store.records(&id, 0).await.unwrap(), [first, second.clone()]);
    assert_eq!(store.records(&id, 1).await.unwrap(), [second]);
}

#[tokio::test(flavor = "multi_thread")]
async fn several_writers_start_and_write_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut writers = tokio::task::JoinSet::new();
    for _ in 0..4 {
        let folder = folder.path().to_owned();
        writers.spawn(async move {
            let store = open(&folder).await.unwrap();
            let id = new_session(&store).await;
            for _ in 0..30 {
                store.append(&id, Event::PromptsDelivered).await.unwrap();
            }
            store.records(&id, 0).await.unwrap().len()
        });
    }
    assert_eq!(writers.join_all().await, [30; 4]);
}

#[tokio::test]
async fn a_migration_is_backed_up_and_an_older_porthole_leaves_its_result_alone() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let id = new_session(&store).await;
    let later = [MIGRATIONS, &["CREATE TABLE later (x INTEGER)"]].concat();
    store.migrate(&later).await.unwrap();
    assert_eq!(store.session(&id).await.unwrap().title, "Cart");
    store.close().await;

    let database = folder.path().join("porthole.db");
    let before = std::fs::read(&database).unwrap();
    assert!(matches!(open(folder.path()).await, Err(StoreError::Newer { .. })));
    assert_eq!(std::fs::read(&database).unwrap(), before);

    let restored = tempfile::tempdir().unwrap();
    let backup = folder.path().join(format!("porthole-format-{}.db", MIGRATIONS.len()));
    std::fs::copy(backup, restored.path().join("porthole.db")).unwrap();
    let store = open(restored.path()).await.unwrap();
    assert_eq!(store.session(&id).await.unwrap().title, "Cart");
}

#[tokio::test]
async fn a_damaged_database_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("porthole.db"), "not a database ".repeat(100)).unwrap();
    let error = open(folder.path()).await.err().unwrap().to_string();
    assert!(error.contains("porthole.db") && error.contains("move it aside"), "{error}");
}

#[tokio::test]
async fn a_session_has_one_owner() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let id = new_session(&store).await;
    let lock = store.lock_session(&id).await.unwrap();
    assert!(matches!(store.lock_session(&id).await, Err(StoreError::Locked(_))));
    assert!(matches!(store.delete_session(&id).await, Err(StoreError::Locked(_))));
    drop(lock);
    assert!(store.lock_session(&id).await.is_ok());
}

#[tokio::test]
async fn deleting_a_session_removes_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let (gone, kept) = (new_session(&store).await, new_session(&store).await);
    let own = store.put_blob(b"own".to_vec()).await.unwrap();
    let shared = store.put_blob(b"shared".to_vec()).await.unwrap();
    for (session, blob) in [(&gone, &own), (&gone, &shared), (&kept, &shared)] {
        store.append(session, showing(blob)).await.unwrap();
    }
    let output = store.save_output(&gone, "long".to_owned()).await.unwrap();

    store.delete_session(&gone).await.unwrap();
    assert!(matches!(store.blob(&own).await, Err(StoreError::NoBlob(_))));
    assert_eq!(store.blob(&shared).await.unwrap(), b"shared");
    assert!(!output.exists());
    assert_eq!(store.records(&gone, 0).await.unwrap(), []);
}

#[tokio::test]
async fn an_id_is_never_a_path() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    store.put_blob(b"any".to_vec()).await.unwrap();
    let blob = store.blob(&BlobId::new("../porthole.db")).await;
    assert!(matches!(blob, Err(StoreError::NoBlob(_))));
    let lock = store.lock_session(&SessionId::new("../porthole.db")).await;
    assert!(matches!(lock, Err(StoreError::NoSession(_))));
}

#[tokio::test]
async fn consent_is_kept_for_one_project_also_off_the_recent_list() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let shop = Path::new("/shop");
    let answer = Remembered { key: "bash".to_owned(), pattern: "npm install *".to_owned() };
    store.set_recent(shop, true).await.unwrap();
    store.set_trust(shop, Some("f1")).await.unwrap();
    store.remember(shop, &answer).await.unwrap();
    store.set_recent(shop, false).await.unwrap();

    let consent = store.consent(shop).await.unwrap();
    assert_eq!(consent.trusted_fingerprint.as_deref(), Some("f1"));
    assert_eq!(consent.remembered, [answer]);
    assert_eq!(store.consent(Path::new("/other")).await.unwrap(), Default::default());
    assert_eq!(store.recent_projects().await.unwrap(), []);
}

#[tokio::test]
async fn damage_within_is_named_and_nothing_is_written_over_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    let id = new_session(&store).await;
    store.append(&id, Event::Reported { text: "tea ".repeat(20_000) }).await.unwrap();
    store.close().await;
    let mut bytes = std::fs::read(store.file()).unwrap();
    let last_pages = bytes.len() - 5 * 4096;
    bytes[last_pages..].fill(0xaa);
    std::fs::write(store.file(), &bytes).unwrap();

    let store = open(folder.path()).await.unwrap();
    assert_eq!(store.session(&id).await.unwrap().title, "Cart");
    let unread = store.records(&id, 0).await.unwrap_err().to_string();
    let unwritten = store.rename_session(&id, "Basket").await.unwrap_err().to_string();
    for error in [unread, unwritten, store.check().await.unwrap_err().to_string()] {
        assert!(error.contains("porthole.db is damaged"), "{error}");
    }
    store.close().await;
    assert!(std::fs::read(store.file()).unwrap() == bytes);
}

#[tokio::test]
async fn an_emptied_database_is_no_fresh_start_until_it_is_moved_aside() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    store.close().await;
    std::fs::write(store.file(), "").unwrap();
    assert!(matches!(open(folder.path()).await, Err(StoreError::Damaged { .. })));
    std::fs::remove_file(store.file()).unwrap();
    new_session(&open(folder.path()).await.unwrap()).await;
}

#[tokio::test]
async fn a_large_database_is_checked_when_something_else_has_changed_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).await.unwrap();
    store.close().await;
    let file = std::fs::File::options().write(true).open(store.file()).unwrap();
    file.set_len(20 << 20).unwrap();
    assert!(crate::damage::needs_check(folder.path()));
    crate::damage::note_closed(folder.path());
    assert!(!crate::damage::needs_check(folder.path()));
}

#[tokio::test]
async fn a_watcher_hears_of_another_process_s_write() {
    let folder = tempfile::tempdir().unwrap();
    let (watching, other) =
        (open(folder.path()).await.unwrap(), open(folder.path()).await.unwrap());
    drop(watching.changes());
    let mut changes = watching.changes();
    changes.changed().await.unwrap();
    new_session(&other).await;
    let heard = tokio::time::timeout(std::time::Duration::from_secs(60), changes.changed()).await;
    assert!(heard.is_ok());
}
