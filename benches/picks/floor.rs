//! The least that a label and a pick can cost: bare DevTools calls, in a Chromium of their own.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use porthole_browser::find_executable;
use porthole_cdp::domains::browser::CloseParams;
use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::domains::target::{AttachToTargetParams, CreateTargetParams};
use porthole_cdp::{CdpError, Event, Handler, Session};
use serde_json::{Value, json};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::TIMEOUT;
use crate::app::{DRAWN_TITLE, Spot};

pub struct Floor {
    pub elements: u64,
    pub evaluations: Vec<Duration>,
    /// Each includes its evaluation.
    pub screenshots: Vec<Duration>,
}

pub async fn measure(url: &str, spots: &[Spot], profile: &Path) -> Floor {
    let (mut chromium, root) = launch(profile);
    let page = open(&root, url).await;
    let elements = evaluate(&page, "document.querySelectorAll('*').length").await.as_u64().unwrap();
    let mut floor = Floor { elements, evaluations: Vec::new(), screenshots: Vec::new() };
    for Spot { x, y, .. } in spots {
        let start = Instant::now();
        let bounds =
            format!("document.elementFromPoint({x}, {y}).getBoundingClientRect().toJSON()");
        let mut clip = evaluate(&page, &bounds).await;
        floor.evaluations.push(start.elapsed());
        clip["scale"] = json!(1);
        let options = json!({ "format": "jpeg", "clip": clip });
        page.execute_raw("Page.captureScreenshot", options).await.unwrap();
        floor.screenshots.push(start.elapsed());
    }
    root.send(CloseParams {});
    chromium.wait().await.unwrap();
    floor
}

fn launch(profile: &Path) -> (Child, Session) {
    let (their_input, our_output) = io::pipe().unwrap();
    let (our_input, their_output) = io::pipe().unwrap();
    let pipes = vec![
        FdMapping { parent_fd: their_input.into(), child_fd: 3 },
        FdMapping { parent_fd: their_output.into(), child_fd: 4 },
    ];
    let chromium = Command::new(find_executable(None).unwrap())
        .args(["--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .fd_mappings(pipes)
        .unwrap()
        .spawn()
        .unwrap();
    let reader = pipe::Receiver::from_owned_fd(our_input.into()).unwrap();
    let writer = pipe::Sender::from_owned_fd(our_output.into()).unwrap();
    (chromium, porthole_cdp::connect(reader, writer, IgnoreEvents))
}

async fn open(root: &Session, url: &str) -> Session {
    let target: Value = root.call_within(TIMEOUT, CreateTargetParams::new(url)).await.unwrap();
    let target_id = target["targetId"].as_str().unwrap().to_owned().into();
    let attach = AttachToTargetParams { target_id, flatten: Some(true) };
    let attached: Value = root.call(attach).await.unwrap();
    let page = root.sibling(attached["sessionId"].as_str().unwrap());
    let size = json!({ "width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false });
    page.execute_raw("Emulation.setDeviceMetricsOverride", size).await.unwrap();
    let start = Instant::now();
    while evaluate(&page, "document.title").await != DRAWN_TITLE {
        assert!(start.elapsed() < TIMEOUT, "the page was not drawn");
        sleep(Duration::from_millis(200)).await;
    }
    sleep(Duration::from_secs(1)).await;
    page
}

/// Gives null while the page is between two documents.
async fn evaluate(page: &Session, expression: &str) -> Value {
    let command = EvaluateParams { return_by_value: Some(true), ..EvaluateParams::new(expression) };
    let reply: Value = page.call(command).await.unwrap_or_default();
    reply["result"]["value"].clone()
}

struct IgnoreEvents;

impl Handler for IgnoreEvents {
    fn event(&self, _: &Event) -> Result<(), CdpError> {
        Ok(())
    }

    fn closed(&self) {}
}
