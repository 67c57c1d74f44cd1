//! What each release stored opens whole, and can be worked with. The folders in `tests/releases`
//! were written by those releases, and are never edited.

use std::fs;
use std::path::{Path, PathBuf};

use futures::StreamExt;
use porthole_protocol::request::*;
use porthole_protocol::*;
use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use crate::cards::shell_in;
use crate::desk::*;

fn releases() -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("releases").read_dir().unwrap();
    let folders: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

const KEY_SERVERS: &str = "data/keys/servers.json";

/// Today's engine, on the files of a release.
struct Upgraded {
    desk: Desk,
    release: PathBuf,
    project: PathBuf,
}

impl Upgraded {
    async fn from(release: PathBuf) -> Self {
        let desk = Desk::new([]).await;
        desk.engine.shutdown().await;
        let (root, home) = (desk.fixture.home().parent().unwrap(), desk.fixture.home().to_owned());
        let unpack = format!(
            "rm -r home; cp -R '{0}/home' .; git init -qb main shop; cd shop
             git fast-import --quiet < '{0}/shop.git-export'; git reset -q --hard",
            release.display()
        );
        shell_in(root, &unpack);
        let mut upgraded = Self { project: root.join("shop"), desk, release };

        fs::write(home.join("porthole.json"), upgraded.kept("home/porthole.json")).unwrap();
        // A key goes only to the server that it was saved for. The first release noted none.
        if home.join(KEY_SERVERS).exists() {
            let servers = upgraded.kept(&format!("home/{KEY_SERVERS}"));
            fs::write(home.join(KEY_SERVERS), servers).unwrap();
        }
        let file = SqliteConnectOptions::new().filename(home.join("data/store/porthole.db"));
        let mut database = file.create_if_missing(true).connect().await.unwrap();
        let dump = format!("PRAGMA journal_mode = WAL; {}", upgraded.kept("porthole.sql"));
        sqlx::raw_sql(AssertSqlSafe(dump)).execute(&mut database).await.unwrap();
        database.close().await.unwrap();
        upgraded.desk.restart(true).await;
        upgraded
    }

    /// The files that a kill left, with the database's log, in a place to which all has moved.
    async fn after_kill(release: PathBuf, old_project: PathBuf) -> Self {
        let desk = Desk::new([]).await;
        desk.engine.shutdown().await;
        let (root, home) = (desk.fixture.home().parent().unwrap(), desk.fixture.home().to_owned());
        shell_in(root, &format!("rm -r home; tar -xzf '{}/killed.tar.gz'", release.display()));
        assert!(fs::metadata(home.join("data/store/porthole.db-wal")).unwrap().len() > 0);
        let mut upgraded = Self { project: root.join("shop"), desk, release };
        fs::write(home.join("porthole.json"), upgraded.kept("home/porthole.json")).unwrap();
        upgraded.desk.restart(true).await;
        upgraded.call(MoveProject { from: old_project, to: upgraded.project.clone() }).await;
        upgraded
    }

    fn kept(&self, file: &str) -> String {
        let root = self.project.parent().unwrap().to_str().unwrap();
        let model = self.desk.model.base_url();
        let text = fs::read_to_string(self.release.join(file)).unwrap();
        text.replace("@ROOT@", root).replace("@MODEL@", model.trim_end_matches("/v1"))
    }

    async fn call<M: porthole_engine::Route>(&self, params: M) -> M::Reply {
        self.desk.engine.call(params).await.unwrap()
    }

    async fn chat(&self, title: &str) -> SessionId {
        let sessions = self.call(ListSessions { project: self.project.clone() }).await;
        sessions.into_iter().find(|it| it.title == title).unwrap().id
    }

    /// Takes one more turn, and gives what the model was sent.
    async fn go_on(&self, id: SessionId) -> porthole_testkit::ModelRequest {
        let after = self.call(GetRecords { session: id.clone() }).await.last().unwrap().seq;
        let (project, session) = (self.project.clone(), Some(id.clone()));
        self.call(SendPrompt { project, session, ..self.desk.request("Go on") }).await;
        let mut updates = self.desk.engine.subscribe(Topic::Session { id }, after).await.unwrap();
        loop {
            if let Update::Records { records } = next_of(&mut updates).await
                && let Some(Event::TurnEnded { outcome }) = records.last().map(|it| &it.event)
            {
                assert_eq!(outcome, &Outcome::Done);
                return self.desk.model.requests().pop().unwrap();
            }
        }
    }
}

/// A later version may add fields, and nothing else.
fn assert_still_says(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, field) in fields {
                assert_still_says(&now[key], field, &format!("{place}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_still_says(now, then, &format!("{place}[{index}]"));
            }
        }
        // JavaScript wrote them down, and has one kind of number.
        (Value::Number(now), Value::Number(then)) => {
            assert_eq!(now.as_f64(), then.as_f64(), "at {place}");
        }
        _ => assert_eq!(now, then, "at {place}"),
    }
}

#[tokio::test]
async fn the_database_gives_all_that_it_gave_then() {
    for release in releases() {
        let old = Upgraded::from(release).await;
        for line in old.kept("exchanges.jsonl").lines() {
            let exchange: Value = serde_json::from_str(line).unwrap();
            let request = serde_json::from_value(exchange["request"].clone()).unwrap();
            let reply = old.desk.engine.handle(request).await.unwrap();
            assert_still_says(&reply, &exchange["reply"], &exchange["request"].to_string());
        }
        for file in old.release.join("home/data/store/blobs").read_dir().unwrap() {
            let blob = BlobId::new(file.unwrap().file_name().into_string().unwrap());
            old.call(GetBlob { blob }).await;
        }
        let channels = Topic::Channels { project: old.project.clone() };
        let posts = old.desk.engine.subscribe(channels, 0).await.unwrap().next().await;
        assert!(matches!(posts, Some(Update::Posts { posts }) if posts.len() == 3));
    }
}

#[tokio::test]
async fn the_config_loads_with_its_trust_its_answers_and_its_keys() {
    for release in releases() {
        let old = Upgraded::from(release).await;
        let project = old.call(GetProject { path: old.project.clone() }).await;
        assert_eq!((project.broken, project.warnings), (None, Vec::new()));
        assert!(matches!(project.trust, Trust::Trusted { .. }), "{:?}", project.trust);
        assert!(project.loops.iter().any(|it| it.name == "tea"));

        let rules = old.call(ListRules { project: old.project.clone() }).await;
        assert_eq!(rules.remembered[0].pattern, "uname *");
        assert!(rules.rules.iter().any(|it| it.pattern == "curl *" && it.action == Action::Deny));
        let providers = old.call(ListProviders { project: None }).await;
        assert_eq!(providers.iter().find(|it| it.id == "big").unwrap().key, KeySource::File);
    }
}

#[tokio::test]
async fn each_chat_goes_on_and_an_old_turn_can_be_undone() {
    for release in releases() {
        let old = Upgraded::from(release).await;
        let session = old.chat("Edit the teas").await;
        // 0.1.0 did not record who wrote a file during a command, so the user chooses.
        let (turn, scope) = (None, UndoScope::Both);
        let uncertain =
            old.call(ListUncertainChanges { session: session.clone(), turn, scope }).await;
        let chosen = uncertain.into_iter().map(|file| file.path).collect();
        old.call(UndoChosen { session, turn, scope, chosen }).await;
        let teas = fs::read_to_string(old.project.join("teas.txt")).unwrap();
        assert_eq!(teas, "sencha\ndarjeeling\n");

        for (title, remembered) in [
            ("The menu", "Once is enough"),
            ("Think", "idea 2."),
            ("Make tea", "Steep the leaves"),
            ("Fail", "Wait"),
        ] {
            assert!(old.go_on(old.chat(title).await).await.contains(remembered), "{title}");
        }
    }
}

#[tokio::test]
async fn a_card_in_review_lands_and_the_proof_passes() {
    for release in releases() {
        let old = Upgraded::from(release).await;
        let project = old.project.clone();
        let cards = old.call(ListBoards { project: project.clone() }).await.cards;
        let card = cards.into_iter().find(|it| it.title == "Add prices").unwrap().id;
        old.call(MergeCard { card, override_gate: false }).await;
        assert_eq!(fs::read_to_string(project.join("prices.txt")).unwrap(), "sencha 12\n");

        let report = old.call(RunProof { project, name: "total".to_owned(), base: None }).await;
        assert!(report.passed(), "{report}");
        old.desk.engine.shutdown().await;
    }
}

#[tokio::test]
async fn what_a_kill_left_opens_and_the_work_goes_on() {
    // The first release was recorded only at rest.
    for release in releases().into_iter().filter(|it| !it.ends_with("0.1.0")) {
        let then: Value =
            serde_json::from_slice(&fs::read(release.join("killed.json")).unwrap()).unwrap();
        let old = Upgraded::after_kill(release, then["project"].as_str().unwrap().into()).await;
        let board = old.call(ListBoards { project: old.project.clone() }).await;
        let card_that_was = |status: &str| {
            board.cards.iter().find(|card| then["statuses"][status] == card.title).unwrap()
        };
        for status in then["statuses"].as_object().unwrap().keys() {
            let now = serde_json::to_value(&card_that_was(status).run.status).unwrap();
            match status.as_str() {
                "setting_up" | "working" | "waiting" | "checking" | "merging" => {
                    assert_has(now["message"].as_str().unwrap(), "Nothing is lost");
                }
                at_rest => assert_eq!(now["type"], at_rest),
            }
        }
        let half_done = old.call(GetCardDiff { card: card_that_was("working").id.clone() }).await;
        assert_eq!(half_done[0].path, "half.txt");

        let kept = old.call(KeepAttempt { attempt: board.attempts[1].id.clone() }).await;
        for card in [kept.id, card_that_was("review").id.clone()] {
            old.call(MergeCard { card, override_gate: false }).await;
        }
        let merged = shell_in(&old.project, "cat name.txt prices.txt unsaved.txt");
        assert_eq!(merged, "name\nsencha 12\nby hand\n");

        let session = SessionId::new(then["chat"].as_str().unwrap());
        let outputs = old.desk.engine.app.store.outputs_folder(&session);
        assert_eq!(shell_in(&outputs, "cat * | wc -l").trim(), "30000");
        let records = old.call(GetRecords { session: session.clone() }).await;
        assert!(records.len() as u64 >= then["records"].as_u64().unwrap());
        old.go_on(session.clone()).await;
        let interrupted = Event::TurnEnded { outcome: Outcome::Interrupted };
        assert!(old.call(GetRecords { session }).await.iter().any(|it| it.event == interrupted));
        old.desk.engine.shutdown().await;
    }
}
