//! A card's own database, and the one that it shares.

use porthole_protocol::request::DiscardCardWork;
use serde_json::json;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{ConnectOptions, SqliteConnection};

use super::*;
use crate::desk::*;

async fn open(file: &Path) -> SqliteConnection {
    let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
    options.journal_mode(SqliteJournalMode::Wal).connect().await.unwrap()
}

async fn teas(database: &mut SqliteConnection) -> Vec<String> {
    sqlx::query_scalar("SELECT name FROM teas").fetch_all(database).await.unwrap()
}

#[tokio::test]
async fn an_ignored_sqlite_file_is_copied_with_what_is_only_in_its_log() {
    let desk = Desk::with_git([write("a.txt", "a")]).await;
    desk.shell("mkdir instance; echo instance/ > .gitignore; git add .; git commit -qm Ignore");
    let mut persons = open(&desk.fixture.project().join("instance/shop.db")).await;
    let fill = "CREATE TABLE teas (name); INSERT INTO teas VALUES ('Sencha')";
    sqlx::raw_sql(fill).execute(&mut persons).await.unwrap();
    let card = desk.work("Add a", plain()).await;

    let mut own = open(&card.run.worktree.as_ref().unwrap().join("instance/shop.db")).await;
    sqlx::raw_sql("INSERT INTO teas VALUES ('Assam')").execute(&mut own).await.unwrap();
    assert_eq!(teas(&mut own).await, ["Sencha", "Assam"]);
    assert_eq!(teas(&mut persons).await, ["Sencha"]);
    assert_eq!(notes(&card), "It has its own copies of your SQLite files: instance/shop.db");
    sqlx::Connection::close(own).await.unwrap();
    desk.land(&card).await;
    assert!(!card.run.worktree.unwrap().exists());
}

#[tokio::test]
async fn the_evidence_names_a_shared_database_without_its_password() {
    let desk = Desk::with_git([write("a.txt", "a")]).await;
    desk.fixture.write(".env", "DATABASE_URL=postgres://ada:heron-51@localhost/shop\n");
    let notes = notes(&desk.work("Add a", plain()).await);
    assert_has(&notes, "It shares your database: DATABASE_URL in .env names a database server");
    assert!(!notes.contains("heron"), "{notes}");
}

#[tokio::test]
async fn a_scheme_with_no_host_is_no_shared_database() {
    let desk = Desk::with_git([write("a.txt", "a")]).await;
    desk.fixture
        .write("config.py", "URL = os.environ['URL'].replace('postgres://', 'postgresql://')");
    desk.shell("git add .; git commit -qm Config");
    assert_eq!(notes(&desk.work("Add a", plain()).await), "");
}

#[tokio::test]
async fn a_command_makes_its_database_once_and_drops_it() {
    let desk = Desk::with_git([bash("cat $SHOP_DB > seen.txt")]).await;
    let server = desk.fixture.project().with_file_name("server");
    std::fs::create_dir(&server).unwrap();
    let file = format!("{}/$PORTHOLE_DATABASE", server.display());
    let database = |create: &str| json!({ "create": create, "drop": format!("rm {file}"), "env": { "SHOP_DB": file } });
    desk.fixture.config(json!({
        "kanban": { "database": database("echo no server; exit 3") },
        "sandbox": { "writable": [server] },
    }));
    let card = desk.work("Look", plain()).await;
    assert_has(fault_of(&card), "no server");

    desk.fixture.config(json!({ "kanban": { "database": database("echo made >> $SHOP_DB") } }));
    desk.go_on(&card).await;
    desk.model.push(bash("cat $SHOP_DB >> seen.txt"));
    let card = desk.go_on(&card).await;
    assert_eq!(in_worktree(&card, "cat seen.txt"), "made\nmade\n");
    assert_has(&notes(&card), "It has a database of its own, porthole_");
    desk.engine.call(DiscardCardWork { card: card.id }).await.unwrap();
    assert_eq!(server.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn what_the_agent_writes_to_a_tracked_file_that_is_held_open_lands() {
    let insert = "import sqlite3; it = sqlite3.connect('shop.db'); \
        it.execute('INSERT INTO teas VALUES (char(65))'); it.commit()";
    let desk = Desk::with_git([]).await;
    let file = desk.fixture.project().join("shop.db");
    let mut persons = open(&file).await;
    sqlx::raw_sql("CREATE TABLE teas (name)").execute(&mut persons).await.unwrap();
    sqlx::Connection::close(persons).await.unwrap();
    desk.shell("git add .; git commit -qm Teas");
    let card = desk.work("Add a tea", plain()).await;

    let mut app = open(&card.run.worktree.as_ref().unwrap().join("shop.db")).await;
    assert_eq!(teas(&mut app).await, [""; 0]);
    desk.model.push(bash(&format!("python3 -c \"{insert}\"")));
    desk.land(&desk.go_on(&card).await).await;
    assert_eq!(teas(&mut open(&file).await).await, ["A"]);
}
