//! The screen, the mouse and the keyboard, on an X server of each test's own.

use std::process::Stdio;
use std::time::Duration;

use porthole_testkit::{Fixture, Step};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{finish, set_up, start_with};

struct Display {
    name: String,
    programs: Vec<Child>,
}

impl Display {
    async fn start(size: &str) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0"])
            .arg(format!("{size}x24"))
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .expect("Xvfb is missing: run scripts/test");
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let name = format!(":{}", lines.next_line().await.unwrap().unwrap());
        Self { name, programs: vec![server] }
    }

    fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("DISPLAY", &self.name).env("LC_ALL", "C.UTF-8");
        command.kill_on_drop(true);
        command
    }

    async fn run(&self, line: &str) -> String {
        let output = self.shell(line).output().await.unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Opens a window that writes all input it gets to the project's file `events`.
    async fn open_recorder(&mut self, fixture: &Fixture, geometry: &str) {
        let line = format!("exec stdbuf -oL xev -name Recorder -geometry {geometry} > events");
        fixture.write("events", "");
        self.programs.push(self.shell(&line).current_dir(fixture.project()).spawn().unwrap());
        recorded(fixture, "Expose event").await;
    }

    fn porthole(&self, fixture: &Fixture) -> Child {
        fixture.config(json!({ "permission": { "computer": "allow", "screenshot": "allow" } }));
        start_with(fixture, &["run", "Use the desktop"], &[("DISPLAY", &self.name)])
    }
}

async fn recorded(fixture: &Fixture, words: &str) {
    let waiting = async {
        while !fixture.read("events").contains(words) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(90), waiting).await.expect(words);
}

/// Each event of this kind, as its place on the screen and its button or key.
fn events(fixture: &Fixture, kind: &str) -> Vec<String> {
    let describe = |event: &str| {
        let after = |mark: &str, end: char| event.split(mark).nth(1)?.split(end).next();
        let key = || after("(keysym ", ')')?.split(", ").nth(1);
        Some(format!("{} {}", after("root:(", ')')?, after("button ", ',').or_else(key)?))
    };
    let text = fixture.read("events");
    text.split("\n\n").filter(|event| event.starts_with(kind)).filter_map(describe).collect()
}

fn computer(arguments: Value) -> Step {
    Step::call("computer", arguments)
}

#[tokio::test]
async fn every_action_reaches_another_program() {
    let (model, fixture) = set_up(vec![
        computer(json!({ "action": "click", "x": 5, "y": 5 })),
        computer(json!({ "action": "screenshot" })),
        computer(json!({ "action": "click", "x": 900, "y": 5 })),
        computer(json!({ "action": "move", "x": 200, "y": 210 })),
        computer(json!({ "action": "click", "button": "right" })),
        computer(json!({ "action": "double_click", "x": 220, "y": 230 })),
        computer(json!({ "action": "drag", "x": 240, "y": 250, "toX": 300, "toY": 310 })),
        computer(json!({ "action": "scroll", "direction": "up", "amount": 2 })),
        computer(json!({ "action": "type", "text": "Té\n" })),
        computer(json!({ "action": "key", "key": "Ctrl+A" })),
        computer(json!({ "action": "wait", "amount": 0.1 })),
    ])
    .await;
    let mut display = Display::start("640x480").await;
    display.open_recorder(&fixture, "600x400+0+0").await;
    let ran = finish(display.porthole(&fixture)).await;
    assert_eq!(ran.code, Some(0), "{}", ran.err);

    let last = model.requests().pop().unwrap();
    assert!(last.results()[0].contains("Take a screenshot first"));
    assert!(last.results()[2].contains("off the last screenshot, which is 640×480"));
    assert_eq!(last.images(), 9);
    let pressed = ["200,210 3", "220,230 1", "220,230 1", "240,250 1", "300,310 4", "300,310 4"];
    assert_eq!(events(&fixture, "ButtonPress"), pressed);
    assert_eq!(events(&fixture, "ButtonRelease")[3], "300,310 1");
    let keys = ["T", "eacute", "Return", "Control_L", "a"].map(|key| format!("300,310 {key}"));
    assert_eq!(events(&fixture, "KeyPress"), keys);
    assert_eq!(events(&fixture, "KeyRelease").len(), keys.len());
}

#[tokio::test]
async fn a_click_lands_right_on_a_scaled_monitor_in_a_region_and_in_a_window() {
    let click = || computer(json!({ "action": "click", "x": 100, "y": 100 }));
    let region = json!({ "x": 150, "y": 100, "width": 200, "height": 200 });
    let (model, fixture) = set_up(vec![
        Step::call("screenshot", json!({ "monitor": 7 })),
        Step::call("screenshot", json!({ "monitor": 1 })),
        click(),
        Step::call("screenshot", json!({ "region": region })),
        click(),
        Step::call("screenshot", json!({ "window": "record" })),
        click(),
    ])
    .await;
    let mut display = Display::start("2048x1536").await;
    display.run("xrandr --setmonitor '*right' 1024/270x1536/400+1024+0 screen").await;
    display.run("echo 'Xft.dpi: 192' | xrdb -nocpp").await;
    display.programs.push(display.shell("exec openbox").stderr(Stdio::null()).spawn().unwrap());
    display.run("until xprop -root _NET_CLIENT_LIST | grep -q WINDOW; do sleep 0.1; done").await;
    display.open_recorder(&fixture, "700x600+1100+100").await;
    // Only a window that names its process is listed. Toolkits do that, and xev does not.
    display.run("xprop -name Recorder -f _NET_WM_PID 32c -set _NET_WM_PID $$").await;
    let ran = finish(display.porthole(&fixture)).await;
    assert_eq!(ran.code, Some(0), "{}", ran.err);

    let results = model.requests().pop().unwrap().results();
    assert!(results[0].contains("There is no monitor 7"), "{}", results[0]);
    assert!(results[1].contains("768×1152"), "{}", results[1]);
    let corner = "xwininfo -name Recorder | awk '/Absolute/ { print $NF + 100 }' | paste -sd,";
    let in_window = format!("{} 1", display.run(corner).await.trim());
    assert_eq!(events(&fixture, "ButtonPress"), ["1158,134 1", "1324,233 1", &in_window]);
}

#[tokio::test]
async fn the_stop_key_and_the_mouse_each_stop_the_turn() {
    for taking_back in ["xdotool key ctrl+alt+s", "xdotool mousemove 500 300"] {
        let typing = json!({ "action": "type", "text": "x".repeat(4000) });
        let (model, fixture) = set_up(vec![computer(typing)]).await;
        let mut display = Display::start("640x480").await;
        display.open_recorder(&fixture, "600x400+0+0").await;
        let running = display.porthole(&fixture);
        recorded(&fixture, "KeyPress").await;
        display.run(taking_back).await;

        let ran = finish(running).await;
        assert_eq!((ran.code, model.requests().len()), (Some(130), 1), "{}", ran.err);
        assert!(events(&fixture, "KeyPress").len() < 4000, "{taking_back}");
    }
}

#[tokio::test]
async fn without_a_display_it_says_what_is_needed() {
    let typing = || computer(json!({ "action": "type", "text": "x" }));
    let (model, fixture) = set_up(vec![typing(), Step::text("No."), typing()]).await;
    fixture.config(json!({ "permission": { "computer": "allow" } }));
    for (variables, remedy) in [
        (&[][..], "Start Porthole on a desktop"),
        (&[("WAYLAND_DISPLAY", "absent")], "does not answer"),
    ] {
        let ran = finish(start_with(&fixture, &["run", "Type"], variables)).await;
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        assert!(model.requests().pop().unwrap().last_result().contains(remedy));
    }
}
