//! The first run: a key or a server is tested before it is kept.

use porthole_protocol::request::*;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

fn connect(desk: &Desk) -> ConnectProvider {
    let (key, base_url) =
        (Some(" sk-pasted\n".to_owned()), Some(desk.model.base_url().to_string()));
    ConnectProvider { id: "mine".to_owned(), key, base_url, account: None }
}

#[tokio::test]
async fn a_server_that_works_becomes_the_default_and_its_key_stays_out_of_the_config() {
    let mut desk = Desk::new([Step::text("Hello.")]).await;
    let config = desk.fixture.home().join("porthole.json");
    std::fs::write(&config, "{\n  // My own words\n}\n").unwrap();
    let provider = desk.engine.call(connect(&desk)).await.unwrap();
    assert_eq!(provider.key, KeySource::File);

    desk.run("Hello").await;
    assert_eq!(desk.model.requests()[0].headers["authorization"], "Bearer sk-pasted");
    let written = std::fs::read_to_string(config).unwrap();
    assert_has(&written, "// My own words");
    assert!(!written.contains("sk-pasted"));
}

#[tokio::test]
async fn a_refused_key_is_not_kept() {
    let desk = Desk::new([]).await;
    desk.model.serve("/v1/models", 401, json!({ "error": { "message": "Wrong key" } }));
    let config = desk.fixture.home().join("porthole.json");
    let before = std::fs::read_to_string(&config).unwrap();

    assert_eq!(desk.engine.call(connect(&desk)).await.unwrap_err().code, ErrorCode::Auth);
    assert_eq!(std::fs::read_to_string(&config).unwrap(), before);
}

#[tokio::test]
async fn a_key_goes_only_to_the_server_that_it_was_given_for() {
    let desk = Desk::new([]).await;
    desk.engine.call(connect(&desk)).await.unwrap();
    let other = porthole_testkit::ModelServer::start(vec![Step::text("Hello.")]).await;
    let moved = ConnectProvider {
        key: None,
        base_url: Some(other.base_url().to_string()),
        ..connect(&desk)
    };
    assert_eq!(desk.engine.call(moved).await.unwrap().key, KeySource::None);

    let back = ConnectProvider { key: None, ..connect(&desk) };
    assert_eq!(desk.engine.call(back).await.unwrap().key, KeySource::File);
}

#[tokio::test]
async fn a_key_in_the_user_s_config_does_not_follow_a_name_to_another_server() {
    let mut desk = Desk::new([]).await;
    let other = porthole_testkit::ModelServer::start(vec![Step::text("Hello.")]).await;
    let options = json!({ "baseURL": desk.model.base_url(), "apiKey": "sk-own", "headers": { "x-key": "own" } });
    let config =
        json!({ "model": "mine/scripted", "provider": { "mine": { "options": options } } });
    std::fs::write(desk.fixture.home().join("porthole.json"), config.to_string()).unwrap();
    let moved = ConnectProvider {
        key: None,
        base_url: Some(other.base_url().to_string()),
        ..connect(&desk)
    };
    assert_has(&desk.engine.call(moved).await.unwrap_err().message, "another name");

    let of_project =
        json!({ "provider": { "mine": { "options": { "baseURL": other.base_url() } } } });
    desk.fixture.write("porthole.json", of_project.to_string());
    let path = desk.fixture.project().to_owned();
    let project = desk.engine.call(GetProject { path: path.clone() }).await.unwrap();
    let Trust::Untrusted { fingerprint, .. } = project.trust else { panic!("it needs no trust") };
    desk.engine.call(TrustProject { path, fingerprint: Some(fingerprint) }).await.unwrap();
    desk.run("Hello").await;
    let headers = &other.requests()[0].headers;
    assert!(
        !headers.contains_key("authorization") && !headers.contains_key("x-key"),
        "{headers:?}"
    );
}
