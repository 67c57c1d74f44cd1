//! An app of several services, in a chat and in cards.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use porthole_protocol::request::{
    AnswerAsk, CommandBrowser, GetProject, RestartService, StartDevServer,
};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

/// It reads its price once, as a server that does not reload its code would.
const API: &str = r#"
const price = require("fs").readFileSync("price.txt", "utf8");
require("http").createServer((request, response) => {
  if (request.url === "/broken") console.error(new TypeError("no kettle"));
  response.writeHead(request.url === "/broken" ? 500 : 200, { "Access-Control-Allow-Origin": "*" });
  response.end(`h.textContent = "${price.trim()}"`);
}).listen(process.env.PORT || API_PORT, () => console.log("The API is up"));
"#;

const WEB: &str = r#"
require("http").createServer((request, response) => {
  response.writeHead(200, { "Content-Type": "text/html" });
  const script = request.url === "/bad" ? "broken" : "price.js";
  response.end(`<h1 id=h></h1><script src="http://localhost:API_PORT/${script}"></script>`);
}).listen(process.env.PORT || WEB_PORT);
"#;

struct Shop {
    desk: Desk,
    api: u16,
    web: u16,
}

/// A server that the person started, outside of Porthole.
struct OwnServer(Child);

impl Drop for OwnServer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Shop {
    /// Its services are there to be detected. The back end's set-up leaves `installed`.
    async fn new() -> Self {
        let desk = Desk::with_git([]).await;
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [api, web] = free.map(|listener| listener.local_addr().unwrap().port());
        for (folder, code, port) in [("backend", API, api), ("frontend", WEB, web)] {
            let code =
                code.replace("API_PORT", &api.to_string()).replace("WEB_PORT", &web.to_string());
            desk.fixture.write(&format!("{folder}/server.js"), code);
            let scripts = json!({ "dev": format!("PORT=${{PORT:-{port}}} node server.js") });
            let mut package = json!({ "scripts": scripts });
            if folder == "backend" {
                package["dependencies"] = json!({});
                package["scripts"]["prepare"] = json!("touch installed");
            }
            desk.fixture.write(&format!("{folder}/package.json"), package.to_string());
        }
        desk.fixture.write("backend/price.txt", "Old price");
        desk.fixture.write("backend/.npmrc", "offline=true\naudit=false\nupdate-notifier=false\n");
        desk.fixture.write(".gitignore", "installed\n");
        desk.shell("git add .; git commit -qm Shop");
        Self { desk, api, web }
    }

    /// `api` is added to the API's settings.
    fn declare(&self, api: Value) {
        let mut services = json!({
            "web": { "command": "node server.js", "cwd": "frontend", "port": self.web, "after": "api" },
            "api": { "command": "node server.js", "cwd": "./backend/", "port": self.api },
        });
        services["api"].as_object_mut().unwrap().extend(api.as_object().unwrap().clone());
        self.desk.fixture.config(json!({ "services": services, "kanban": { "setup": "" } }));
    }

    fn will_open(&self, path: &str) {
        let url = format!("http://localhost:{}{path}", self.web);
        self.desk.model.push(Step::call("browser", json!({ "action": "open", "url": url })));
    }

    fn results(&self) -> Vec<String> {
        self.desk.model.requests().pop().unwrap().results()
    }

    async fn persons_api(&self) -> OwnServer {
        let mut node = Command::new("node");
        node.arg("server.js").current_dir(self.desk.fixture.project().join("backend"));
        let mut child = node.env_remove("PORT").stdout(Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        OwnServer(child)
    }

    async fn statuses(&self) -> Vec<ServiceStatus> {
        let topic = Topic::Project { path: self.desk.fixture.project().to_owned() };
        let mut updates = self.desk.engine.subscribe(topic, 0).await.unwrap();
        loop {
            if let Update::Jobs { mut services, .. } = next_of(&mut updates).await {
                services.sort_by(|one, other| one.name.cmp(&other.name));
                return services;
            }
        }
    }

    async fn start(&self) -> Result<(), Failure> {
        let project = self.desk.fixture.project().to_owned();
        self.desk.engine.call(StartDevServer { project, session: None }).await
    }
}

#[tokio::test]
async fn one_yes_sets_up_and_starts_the_app_in_the_chat_and_in_a_card() {
    let mut shop = Shop::new().await;
    shop.will_open("/");
    shop.desk.model.push(bash("cd backend && npm run dev"));
    shop.desk.send("Look").await;
    let Ask::Approval { approval } = shop.desk.answer(Answer::Allow).await else { panic!() };
    let confirmed: Vec<&str> = approval.always.iter().map(|it| it.pattern.as_str()).collect();
    let install = "cd backend && npm install --no-package-lock";
    assert_eq!(confirmed, [install, "cd frontend && npm run dev", "cd backend && npm run dev"]);
    assert_eq!(shop.desk.outcome().await, Outcome::Done);
    assert_has(&shop.results()[0], "Old price");
    assert_has(&shop.results()[1], &format!("is running at http://localhost:{}/", shop.api));
    assert!(shop.desk.fixture.has("backend/installed"));

    shop.desk.restart(false).await;
    let card = shop.desk.work("Look again", CardFields::default()).await;
    let evidence = card.run.evidence.unwrap();
    assert!(evidence.before.is_some() && evidence.after.is_some(), "{evidence:#?}");
    assert!(card.run.worktree.unwrap().join("backend/installed").exists());
    shop.desk.engine.shutdown().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_command_that_connects_to_a_service_starts_it() {
    let mut shop = Shop::new().await;
    shop.declare(json!({}));
    let fetching =
        format!("fetch('http://localhost:{}/').then(it => it.text()).then(console.log)", shop.api);
    shop.desk.fixture.write("fetch.js", fetching);
    shop.desk.model.push(bash("node fetch.js"));
    shop.desk.run("Fetch").await;
    assert_has(&shop.results()[0], "Old price");
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_first_card_asks_before_its_work_and_so_has_both_pictures() {
    let shop = Shop::new().await;
    let answering = async {
        let mut inbox = shop.desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
        let InboxItem { id, session, .. } = loop {
            let Update::Inbox { mut items, .. } = next_of(&mut inbox).await else { continue };
            if let Some(item) = items.pop() {
                break item;
            }
        };
        let answer = Answer::Allow;
        shop.desk.engine.call(AnswerAsk { session, id, answer }).await.unwrap();
    };
    let (card, ()) = tokio::join!(shop.desk.work("Look", CardFields::default()), answering);
    let evidence = card.run.evidence.unwrap();
    assert!(evidence.before.is_some() && evidence.after.is_some(), "{evidence:#?}");
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_rest_of_the_app_is_asked_about_where_the_person_runs_a_part() {
    let mut shop = Shop::new().await;
    let _own = shop.persons_api().await;
    let url = format!("http://localhost:{}/", shop.api);
    for _ in 0..2 {
        shop.desk.model.push(Step::call("browser", json!({ "action": "open", "url": url })));
    }
    shop.desk.send("Look").await;
    shop.desk.answer(Answer::Refuse { reason: None }).await;
    assert_eq!(shop.desk.outcome().await, Outcome::Done, "a no is not asked about again");
    assert_has(&shop.results()[1], "Old price");
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn after_a_no_nothing_is_run() {
    let mut shop = Shop::new().await;
    shop.desk.model.push(bash("cd frontend && npm run dev"));
    shop.desk.send("Look").await;
    shop.desk.answer(Answer::Refuse { reason: None }).await;
    assert_eq!(shop.desk.outcome().await, Outcome::Done);
    assert_eq!(shop.desk.statuses().await, [CallStatus::Refused]);
    assert!(!shop.desk.fixture.has("backend/installed"));
    assert!(shop.statuses().await.iter().all(|status| status.job.is_none()));
}

#[tokio::test]
async fn the_agent_sees_fresh_code_and_each_new_error_once() {
    let mut shop = Shop::new().await;
    shop.declare(json!({ "ready": "/health" }));
    shop.will_open("/");
    shop.desk.model.push(bash("echo New price > backend/price.txt"));
    shop.will_open("/?again");
    shop.will_open("/bad");
    shop.will_open("/");
    shop.desk.run("Look").await;

    let results = shop.results();
    assert_has(&results[0], "Old price");
    assert_has(&results[2], "New price");
    assert_has(&results[2], "The service api was restarted");
    assert!(!results[2].contains("web was restarted"), "{}", results[2]);
    assert_has(&results[3], "logged errors:\nTypeError: no kettle");
    assert!(!results[4].contains("no kettle"), "{}", results[4]);
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_service_that_does_not_come_up_is_named_with_its_last_lines() {
    let shop = Shop::new().await;
    let listen = "require('net').createServer().listen(process.env.PORT)";
    for (command, told) in [
        (
            "echo no database; exit 3".to_owned(),
            "api ended with exit code 3. Its last lines:\nno database",
        ),
        (
            "echo 'SyntaxError: tea'; sleep 600".to_owned(),
            "api is running, but does not listen on port",
        ),
        (format!("node -e \"{listen}; {listen}\""), "taken"),
    ] {
        shop.declare(json!({ "command": command, "ready": "/" }));
        let failure = shop.start().await.unwrap_err();
        assert_has(&failure.message, told);
        assert_has(&failure.message, "web was not started, since it comes after api");
    }
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_service_that_was_given_up_shows_as_running_once_it_listens() {
    let shop = Shop::new().await;
    let late = "echo 'SyntaxError: tea'; until [ -e go ]; do sleep 0.1; done; node server.js";
    shop.declare(json!({ "command": late }));
    assert_has(&shop.start().await.unwrap_err().message, "does not listen on port");

    let topic = Topic::Project { path: shop.desk.fixture.project().to_owned() };
    let mut updates = shop.desk.engine.subscribe(topic, 0).await.unwrap();
    shop.desk.fixture.write("backend/go", "");
    let is_up =
        |it: &ServiceStatus| it.name == "api" && matches!(it.state, ServiceState::Running { .. });
    loop {
        if let Update::Jobs { services, .. } = next_of(&mut updates).await
            && services.iter().any(is_up)
        {
            break;
        }
    }
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_server_that_prints_no_address_is_found_by_the_port_that_it_opens() {
    let shop = Shop::new().await;
    let serve = format!("require('http').createServer((_, r) => r.end()).listen({})", shop.web);
    shop.desk.fixture.write("quiet.js", serve);
    shop.desk.fixture.config(json!({ "dev": "node quiet.js", "kanban": { "setup": "" } }));
    shop.start().await.unwrap();
    let statuses = shop.statuses().await;
    assert_has(&format!("{:?}", statuses[0].state), &format!("localhost:{}", shop.web));
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_person_starts_them_by_opening_a_page_and_restarts_one() {
    let shop = Shop::new().await;
    shop.declare(json!({ "ready": "is up" }));
    let project = shop.desk.fixture.project().to_owned();
    let command = BrowserCommand::Open { url: format!("localhost:{}", shop.web) };
    shop.desk
        .engine
        .call(CommandBrowser { project: Some(project.clone()), session: None, command })
        .await
        .unwrap();
    let jobs = async || {
        let statuses = shop.statuses().await;
        assert!(statuses.iter().all(|it| matches!(it.state, ServiceState::Running { .. })));
        statuses.into_iter().map(|it| it.job.unwrap().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(jobs().await, ["1", "2"], "the API comes first");

    shop.desk
        .engine
        .call(RestartService { project, session: None, name: "api".to_owned() })
        .await
        .unwrap();
    assert_eq!(jobs().await, ["3", "2"]);
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_persons_own_server_is_used_in_a_chat_and_never_in_a_card() {
    let mut shop = Shop::new().await;
    shop.declare(json!({}));
    let _own = shop.persons_api().await;
    shop.will_open("/");
    shop.desk.run("Look").await;
    assert_has(&shop.results()[0], "Old price");
    assert!(matches!(shop.statuses().await[0].state, ServiceState::External { .. }));

    shop.desk.model.push(bash("echo New price > backend/price.txt"));
    shop.desk.model.push(bash("cd backend && node server.js"));
    shop.desk.model.push(Step::from_request(|request| {
        let told = request.last_result();
        let url = told.split("is running at ").nth(1).unwrap().split_whitespace().next().unwrap();
        Step::call("browser", json!({ "action": "open", "url": url }))
    }));
    shop.desk.work("Change the price", CardFields::default()).await;
    assert_has(&shop.results()[2], "New price");
    shop.desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_projects_own_services_wait_for_trust() {
    let desk = Desk::new([]).await;
    desk.fixture.write("porthole.json", json!({ "services": { "web": "./serve" } }).to_string());
    let path = desk.fixture.project().to_owned();
    let project = desk.engine.call(GetProject { path }).await.unwrap();
    assert!(matches!(project.trust, Trust::Untrusted { .. }));
    assert_eq!(project.services, []);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_changed_env_file_restarts_a_watcher_and_a_crash_is_run_once_for_a_client() {
    let mut shop = Shop::new().await;
    let line = "echo >> ../starts.log; . ./.env; test $TEA = green && node --watch server.js";
    shop.declare(json!({ "command": line }));
    shop.desk.shell("echo .env >> .gitignore; echo TEA=green > backend/.env");
    shop.start().await.unwrap();

    shop.desk.shell("echo TEA=spoilt > backend/.env");
    let ask = format!("curl -s localhost:{}", shop.api);
    shop.desk.model.push(bash(&format!("{ask}; {ask}")));
    shop.desk.run("Ask the API").await;
    assert_has(&shop.results()[0], "was restarted, as a .env file changed");
    assert_has(&shop.results()[0], "ended with exit code 1");
    assert_eq!(shop.desk.fixture.read("starts.log"), "\n\n");
    shop.desk.engine.shutdown().await;
}
