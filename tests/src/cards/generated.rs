//! What a card's services write is no part of it.

use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

/// It writes two files as it starts, a route tree at each request, and an order at `/order`.
const SERVER: &str = r#"
const fs = require("fs");
for (const name of ["stamp.txt", "types.txt"]) fs.writeFileSync(name, `${Math.random()}`);
require("http").createServer((request, response) => {
  if (request.url === "/order") fs.appendFileSync("orders.json", "order\n");
  fs.writeFileSync("tree.js", fs.readdirSync("routes").map((it) => `import "./routes/${it}";\n`).join(""));
  response.end("Teas");
}).listen(process.env.PORT, "127.0.0.1", () => console.log(`http://127.0.0.1:${process.env.PORT}/`));
"#;

async fn shop(steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::with_git(steps).await;
    desk.fixture.write("server.js", SERVER);
    desk.shell(
        "mkdir routes; touch routes/home.js orders.json; echo old | tee stamp.txt types.txt tree.js
         git add .; git commit -qm Shop",
    );
    desk.fixture.config(json!({ "dev": "node server.js" }));
    desk
}

fn landed(desk: &Desk) -> String {
    desk.shell("git show --format= --name-only main")
}

#[tokio::test]
async fn only_what_the_calls_changed_lands_even_if_the_agent_commits_the_rest() {
    let order = Step::from_request(|request| {
        let port = request.last_result().lines().next().unwrap().trim().to_owned();
        let url = format!("http://127.0.0.1:{port}/order");
        Step::call("browser", json!({ "action": "open", "url": url }))
    });
    let commit =
        bash("echo mine > types.txt; git -c user.name=A -c user.email=a@b commit -qam All");
    let desk = shop([bash("echo $PORT"), order, commit]).await;
    let card = desk.work("Order", plain()).await;
    let notes = notes(&card);
    assert_has(&notes, "only a service changed them: orders.json, stamp.txt, tree.js.");
    let show = notes.split('`').nth(1).unwrap().replace("FILE", "orders.json");
    assert_eq!(desk.shell(&show), "order\n");

    desk.fixture.write("stamp.txt", "from the person's own server");
    in_worktree(&card, "echo by hand > f.txt");
    desk.land(&card).await;
    assert_eq!(landed(&desk), "f.txt\ntypes.txt\n");
    assert!(!card.run.worktree.unwrap().exists());
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_route_tree_lands_with_the_route_that_it_imports() {
    let desk = shop([write("routes/about.js", "")]).await;
    let card = desk.work("Add a page", plain()).await;
    desk.land(&card).await;
    assert_eq!(landed(&desk), "routes/about.js\ntree.js\n");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn what_the_agents_own_job_writes_is_work() {
    let line = "until [ -e go ]; do sleep 0.1; done; echo late > late.txt";
    let job = Step::call("bash", json!({ "command": line, "background": true }));
    // No checkpoint credits a file to a command that only waits.
    let wait = bash("sleep 2");
    let desk = shop([job, write("go", ""), wait]).await;
    let card = desk.work("Generate", gated("until [ -e late.txt ]; do sleep 0.1; done")).await;
    desk.land(&card).await;
    assert_eq!(landed(&desk), "go\nlate.txt\n");
    desk.engine.shutdown().await;
}
