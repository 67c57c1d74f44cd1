//! Starts, crashes and ends.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use porthole_cdp::domains::page::{CloseParams, CrashParams};
use porthole_cdp::domains::system_info::{GetProcessInfoParams, GetProcessInfoReturns};
use porthole_protocol::BrowserCommand;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::assert_has;
use super::rig::{Rig, browser_in, eventually};
use super::site::Site;

const OWNER_FOLDER: &str = "PORTHOLE_TEST_OWNER_FOLDER";

/// Runs one test again in a process of its own.
fn rerun(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--nocapture"]).kill_on_drop(true);
    command
}

pub async fn kill_chromium(rig: &Rig) {
    let root = rig.context.store.read(|state| state.running.clone()).unwrap().root;
    let info: GetProcessInfoReturns = root.call(GetProcessInfoParams {}).await.unwrap();
    let main = info.process_info.iter().find(|process| process.r#type == "browser");
    let pid = Pid::from_raw(main.unwrap().id as i32).unwrap();
    kill_process(pid, Signal::KILL).unwrap();
    assert!(eventually(|| root.is_closed()).await);
}

#[tokio::test]
async fn sign_ins_are_kept_and_a_second_process_gets_a_temporary_profile() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let who = site.page("/who", "<script>hit('as ' + document.cookie)</script>");
    rig.open(&site.page("/in", "<script>document.cookie = 'ada'</script>")).await;

    let second = rig.with(browser_in(&rig.folder, &rig.agent).shared_context());
    assert_has(&second.open(&who).await, &["temporary profile"]);
    second.state(|state| state.temporary_profile).await;
    second.browser.close().await;
    rig.browser.close().await;

    // What a crash leaves. With another host's name in it, Chromium would refuse to start.
    symlink("another-host-1", rig.folder.join("profile/SingletonLock")).unwrap();
    rig.open(&who).await;
    site.expect_hits(&["as ", "as ada"]).await;
    assert_eq!(rig.state(|_| true).await.tabs.len(), 1);
    rig.browser.close().await;
}

#[tokio::test]
async fn chromium_comes_back_from_a_crash_with_its_tabs() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let urls = [site.page("/one", "First"), site.page("/two", "Second")];
    rig.open(&urls[0]).await;
    rig.tell(json!({ "action": "tabs", "url": urls[1] })).await;
    rig.tell(json!({ "action": "tabs", "tab": 1 })).await;
    let before = rig.state(|_| true).await.active;

    kill_chromium(&rig).await;
    rig.state(|state| state.active != before && state.tabs.iter().map(|tab| &tab.url).eq(&urls))
        .await;
    assert_has(&rig.just("snapshot").await, &["First", "crashed"]);

    rig.context.active_page().unwrap().session().send(CrashParams {});
    rig.state(|state| state.tabs[0].error.is_some()).await;
    assert_has(&rig.failure(json!({ "action": "snapshot" })).await, &["crashed", "Reload"]);
    assert_has(&rig.just("reload").await, &["First"]);
    rig.browser.close().await;
}

/// It runs itself a second time, as the owner that is killed.
#[tokio::test]
async fn no_chromium_is_left_when_its_owner_is_killed() {
    let rig = Rig::new();
    if let Some(folder) = std::env::var_os(OWNER_FOLDER) {
        let owner = browser_in(folder.as_ref(), &rig.agent);
        owner.command(BrowserCommand::NewTab { url: None }, None).await.unwrap();
        drop(rig);
        println!("\nstarted");
        return std::future::pending().await;
    }
    let mut owner = rerun("no_chromium_is_left_when_its_owner_is_killed")
        .env(OWNER_FOLDER, &rig.folder)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(owner.stdout.take().unwrap()).lines();
    while lines.next_line().await.unwrap().unwrap() != "started" {}

    let is_running = || {
        let listed = std::process::Command::new("ps").args(["axww", "-o", "args"]).output();
        String::from_utf8_lossy(&listed.unwrap().stdout).contains(rig.folder.to_str().unwrap())
    };
    assert!(is_running());
    owner.kill().await.unwrap();
    assert!(eventually(|| !is_running()).await);
}

/// It runs itself a second time, on a display of its own.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn tabs_and_sign_ins_move_to_a_real_window_and_back() {
    const ON_OWN_DISPLAY: &str = "PORTHOLE_TEST_OWN_DISPLAY";
    if std::env::var_os(ON_OWN_DISPLAY).is_none() {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        let mut xvfb = xvfb.spawn().expect("Xvfb is needed");
        let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let output = rerun("tabs_and_sign_ins_move_to_a_real_window_and_back")
            .env(ON_OWN_DISPLAY, "1")
            .env("DISPLAY", format!(":{}", number.unwrap()))
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .await
            .unwrap();
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<script>hit([/Headless/.test(navigator.userAgent), document.cookie.split(`; `).sort()])</script>\
        <button onclick='document.cookie = `more=1`'>More</button>";
    rig.open(&site.page("/", page)).await;
    rig.evaluate("document.cookie = 'user=ada'").await;

    rig.user(BrowserCommand::RealWindow { open: true }).await;
    site.expect_hits(&["true,", "false,user=ada"]).await;
    rig.click("button").await;
    assert!(rig.state(|_| true).await.real_window);

    // As when the user closes the window.
    rig.context.active_page().unwrap().session().send(CloseParams {});
    site.expect_hits(&["true,more=1,user=ada"]).await;
    rig.state(|state| !state.real_window && state.tabs.len() == 1).await;
    rig.browser.close().await;
}
