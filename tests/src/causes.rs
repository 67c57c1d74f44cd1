//! Traces and bisects, with real servers, git and Chromium.

use porthole_protocol::request::{BisectProof, ConfirmFix, RevertHunks, RunProof, StopBisect};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

const SERVER: &str = "require('http').createServer((request, response) => {
  const name = request.url === '/' ? 'index.html' : request.url.slice(1);
  response.setHeader('content-type', name.endsWith('.js') ? 'text/javascript' : 'text/html');
  require('fs').readFile(name, (_, bytes) => response.end(bytes));
}).listen(PORT, () => console.log('http://localhost:PORT/'));
";

const CART: &str = "const currency = '$';
function sum(items) {
  return items.reduce((all, item) => all + item.price * item.quantity, 0);
}
total.textContent = currency + sum([{ price: 12, quantity: 2 }]);
";

/// Tests run side by side, so each has a port of its own.
async fn shop(port: u16, steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::with_git(steps).await;
    desk.fixture.config(json!({ "dev": "node server.cjs" }));
    desk.fixture.write("server.cjs", SERVER.replace("PORT", &port.to_string()));
    desk.fixture.write("index.html", "<p id=total></p><script src=cart.js></script>\n");
    desk.fixture.write("cart.js", CART);
    let step = json!({ "action": "expect", "selector": "#total", "text": "$24" });
    let proof = json!({ "url": format!("http://localhost:{port}/"), "steps": [step] });
    desk.fixture.write(".porthole/proofs/total.json", proof.to_string());
    desk.shell("git add .; git commit -qm 'Add the cart'");
    desk
}

fn traces_left(desk: &Desk) -> String {
    desk.shell("git status --porcelain; git worktree list; git for-each-ref; git count-objects")
}

#[tokio::test]
async fn a_bisect_finds_the_hunk_past_a_version_that_cannot_run_and_leaves_nothing() {
    let desk = shop(8741, []).await;
    desk.shell(
        "perl -pi -e 's/ \\* item.quantity//; s/^const currency/let currency/' cart.js
        echo 'throw 1' >> server.cjs; git commit -qam 'Tidy the cart'
        git checkout -q HEAD~ server.cjs; git commit -qam 'Fix the server'
        echo '// Mine' >> cart.js; echo new > notes.txt",
    );
    let (project, name) = (desk.fixture.project().to_owned(), "total".to_owned());
    let bisect = || desk.engine.call(BisectProof { project: project.clone(), name: name.clone() });
    let before = traces_left(&desk);

    let topic = Topic::Bisect { project: project.clone() };
    let mut updates = desk.engine.subscribe(topic, 0).await.unwrap();
    let stopping = async {
        while next_of(&mut updates).await == (Update::Bisect { trials: Vec::new() }) {}
        desk.engine.call(StopBisect { project: project.clone() }).await.unwrap();
    };
    assert_has(&tokio::join!(bisect(), stopping).0.unwrap_err().message, "stopped");
    assert_eq!(traces_left(&desk), before);

    let found = bisect().await.unwrap();
    assert_eq!(traces_left(&desk), before);
    let subjects: Vec<&str> = found.changes.iter().map(|it| it.subject.as_str()).collect();
    assert_eq!((subjects, found.revert), (vec!["Tidy the cart"], RevertOutcome::Passes));
    assert_eq!(found.hunks.iter().map(|it| (it.added, it.removed)).collect::<Vec<_>>(), [(1, 1)]);
    assert!(found.before.image.is_some() && found.before.image != found.after.image);

    desk.engine.call(RevertHunks { project, name }).await.unwrap();
    assert_eq!(desk.fixture.read("cart.js"), CART.replace("const", "let") + "// Mine\n");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_agent_traces_a_value_and_finds_the_turn_that_broke_it() {
    let breaking = [read("cart.js"), edit("cart.js", " * item.", " + item."), Step::text("Done")];
    let mut desk = shop(8742, breaking).await;
    desk.run("Simplify the sum").await;
    desk.new_chat();
    let trace = json!({ "action": "trace", "name": "total", "logpoints": ["./cart.js:3"] });
    let bisect = json!({ "action": "bisect", "name": "total" });
    [write("notes.txt", "Tea"), Step::call("diagnose", trace), Step::call("diagnose", bisect)]
        .into_iter()
        .for_each(|step| desk.model.push(step));
    desk.run("Why is the total wrong?").await;

    let results = desk.model.requests().pop().unwrap().results();
    assert_has(&results[1], "Written at cart.js:5");
    assert_has(&results[1], "sum at cart.js:2, returned 14 (the value shown)");
    assert_has(&results[1], "Step 0: items = [{price: 12, quantity: 2}]");
    assert_has(&results[2], "It broke with a turn of the chat");
    assert!(results[2].ends_with(": Simplify the sum"), "{}", results[2]);
    desk.engine.shutdown().await;
}

/// The shop with its quantity in a file that git ignores, as a database would be.
async fn shop_with_data() -> Desk {
    let desk = shop(8743, []).await;
    let cart =
        "fetch('quantity').then((it) => it.json()).then((it) => total.append('$', 12 + it));";
    desk.fixture.write("cart.js", cart);
    desk.fixture.write("quantity", "2");
    desk.fixture.write(".gitignore", "quantity\n");
    desk.fixture.config(json!({ "dev": "node server.cjs", "kanban": { "copy": ["quantity"] } }));
    desk
}

#[tokio::test]
async fn a_pass_counts_as_a_fix_only_if_the_old_code_fails_on_the_same_data() {
    let mut desk = shop_with_data().await;
    let (project, name) = (desk.fixture.project().to_owned(), "total".to_owned());
    let run = RunProof { project: project.clone(), name: name.clone(), base: None };
    let report = desk.engine.call(run).await.unwrap();
    assert_eq!(report.ending(), Some(ProofEnding::Failed), "{report}");

    let around_the_bug = bash("echo 12 > quantity; echo '// Fixed' >> cart.js");
    [around_the_bug, Step::text("Fixed"), Step::text("I only changed the data")]
        .into_iter()
        .for_each(|step| desk.model.push(step));
    let mut request = desk.request("Fix it");
    request.prompt.attachments.push(Attachment::Proof { report: Box::new(report) });
    desk.submit(request).await;
    assert_eq!(desk.outcome().await, Outcome::Done);
    let requests = desk.model.requests();
    assert_eq!(requests.len(), 3);
    assert_has(&requests[2].user_texts().pop().unwrap(), "so that shows no fix");

    desk.shell("echo 2 > quantity; perl -pi -e 's/12 \\+/12 */' cart.js");
    let before = traces_left(&desk);
    let report = desk.engine.call(ConfirmFix { project, name }).await.unwrap();
    assert_eq!((report.old_code, traces_left(&desk)), (Some(OldCodeResult::Fails), before));
    desk.engine.shutdown().await;
}
