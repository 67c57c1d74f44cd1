//! Clouds' sign-ins, and what is learned of hosted models.

use std::os::unix::fs::PermissionsExt;

use porthole_testkit::{Fixture, ModelServer, Step};
use serde_json::{Value, json};

use super::{Ran, finish, set_up, start_with};

/// Puts a shell script on a `PATH` of its own, which it gives.
fn install(fixture: &Fixture, program: &str, script: &str) -> String {
    let folder = fixture.home().join("bin");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(program), format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(folder.join(program), PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

async fn run_with(fixture: &Fixture, line: &str, variables: &[(&str, &str)]) -> Ran {
    let mut child = start_with(fixture, &Vec::from_iter(line.split(' ')), variables);
    drop(child.stdin.take());
    finish(child).await
}

fn saved_config(fixture: &Fixture) -> Value {
    serde_json::from_slice(&std::fs::read(fixture.home().join("porthole.json")).unwrap()).unwrap()
}

#[tokio::test]
async fn each_cloud_signs_in_through_its_cli_and_the_first_model_that_answers_is_the_default() {
    let credentials = r#"{"AccessKeyId": "AKIDEXAMPLE", "SecretAccessKey": "example"}"#;
    let of_profile = format!(r#"[ "$5" = --profile=work ] && echo '{credentials}'"#);
    for (login, path, program, script, header, token) in [
        ("azure", "/openai/v1", "az", "echo entra-token", "authorization", "Bearer entra-token"),
        (
            "amazon-bedrock --profile work",
            "/openai/v1",
            "aws",
            &of_profile,
            "x-api-key",
            "bedrock-api-key-",
        ),
        (
            "google-vertex",
            "/v1/p/endpoints/openapi",
            "gcloud",
            r#"[ "$2" = print-access-token ] && echo user-token"#,
            "authorization",
            "Bearer user-token",
        ),
    ] {
        let (model, fixture) = set_up(vec![Step::error(404, "No access to that model")]).await;
        fixture.config(json!({ "model": null }));
        let url = model.base_url().replace("/v1", path);
        let login = format!("auth login {login} --url {url}");

        let search_path = install(&fixture, program, "echo Please log in. >&2; exit 1");
        let variables = [("PATH", search_path.as_str())];
        let refused = run_with(&fixture, &login, &variables).await;
        assert!(refused.err.contains(&format!("{program}: Please log in.")), "{}", refused.err);

        install(&fixture, program, script);
        let ran = run_with(&fixture, &login, &variables).await;
        assert!(ran.out.contains("works (signed in through"), "{}", ran.err);
        let second = ["azure/claude-opus-5-5", "claude-sonnet-5-5"];
        let default = saved_config(&fixture)["model"].to_string();
        assert!(second.iter().any(|name| default.contains(name)), "{default}");

        assert_eq!(run_with(&fixture, "run Hello", &variables).await.out, "Done.\n");
        let sent = model.requests().pop().unwrap();
        assert!(sent.headers[header].to_str().unwrap().starts_with(token), "{login}");
    }
}

#[tokio::test]
async fn a_clouds_sign_in_is_left_alone_until_the_user_chooses_that_cloud() {
    let (model, fixture) = set_up(Vec::new()).await;
    let used = fixture.project().join("used");
    let search_path = install(&fixture, "gcloud", &format!("touch {}; echo token", used.display()));
    let variables = [("PATH", search_path.as_str()), ("GOOGLE_CLOUD_PROJECT", "tea")];
    assert!(!run_with(&fixture, "models", &variables).await.out.contains("vertex"));

    let options = json!({ "options": { "baseURL": model.base_url() } });
    fixture.write("porthole.json", json!({ "provider": { "google-vertex": options } }).to_string());
    run_with(&fixture, "run --trust --model google-vertex/any Hello", &variables).await;
    assert!(!model.requests()[0].headers.contains_key("authorization") && !used.exists());
}

/// The scripted server stands in as the proxy, so that the provider's address need not be local.
async fn hosted(steps: Vec<Step>) -> (ModelServer, Fixture, String) {
    let (model, fixture) = set_up(steps).await;
    let options = json!({ "baseURL": "http://provider.test/v1", "apiKey": "key-of-the-test" });
    fixture.config(json!({
        "provider": { "cerebras": { "options": options } },
        "catalogue": { "url": "http://catalogue.test/api.json" },
    }));
    let proxy = model.base_url().replace("/v1", "");
    (model, fixture, proxy)
}

#[tokio::test]
async fn what_the_list_and_the_catalogue_said_serves_a_later_turn_without_them() {
    let (model, fixture, proxy) = hosted(Vec::new()).await;
    let variables = [("HTTP_PROXY", proxy.as_str())];
    let listed = json!([{ "id": "fresh", "context_length": 40_000 }, { "id": "unheard-of" }]);
    model.serve("/v1/models", 200, json!({ "data": listed }));
    let fresh = json!({
        "tool_call": true,
        "limit": { "context": 900_000, "output": 7000 },
        "modalities": { "input": ["text"] },
        "cost": { "input": 1000, "output": 1000 },
    });
    model.serve("/api.json", 200, json!({ "cerebras": { "models": { "fresh": fresh } } }));
    let table = run_with(&fixture, "models", &variables).await.out;
    let rows: Vec<String> =
        table.lines().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect();
    for row in ["cerebras/fresh 40000 tokens", "cerebras/unheard-of 128000 tokens images"] {
        assert!(rows.iter().any(|it| it == row), "{table}");
    }

    ["/v1/models", "/api.json"].into_iter().for_each(|path| model.serve(path, 500, json!({})));
    model.push(Step::call("list", json!({})));
    let ran = run_with(&fixture, "run --model cerebras/fresh --max-cost 0.01 Go", &variables).await;
    assert!(ran.err.contains("$0.01"), "{}", ran.err);
    assert_eq!(model.requests()[0].body["max_tokens"], 7000);

    fixture.config(json!({ "catalogue": { "enabled": false } }));
    run_with(&fixture, "run --model cerebras/fresh Go", &variables).await;
    assert_eq!(model.requests()[1].body["max_tokens"], 10_000);
}

#[tokio::test]
async fn a_catalogue_that_never_answers_holds_no_turn_up() {
    let (step, release) = Step::text("Done.").held();
    let (model, fixture, proxy) = hosted(vec![step]).await;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api.json", silent.local_addr().unwrap());
    fixture.config(json!({ "catalogue": { "url": url } }));
    let variables = [("HTTP_PROXY", proxy.as_str())];
    let meanwhile = async {
        let (download, _) = silent.accept().await.unwrap();
        model.request(0).await;
        release.release();
        download
    };
    let running = run_with(&fixture, "run --model cerebras/scripted Go", &variables);
    assert_eq!(tokio::join!(running, meanwhile).0.out, "Done.\n");
}
