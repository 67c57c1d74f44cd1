//! Fixes the environment that a desktop gives a program, before anything reads it.

use std::env;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

const LOGIN_SHELL_TIMEOUT: Duration = Duration::from_secs(5);

/// Sets the shell's answer apart from whatever its start-up files print.
const PATH_FOLLOWS: &str = "porthole-path-follows";

pub fn has_display() -> bool {
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Must be called while the process has one thread.
#[expect(unsafe_code, reason = "WebKit and child processes read only the environment")]
pub fn prepare(safe_mode: bool) {
    let switches = webkit_switches(safe_mode).iter().filter(|name| !is_set(name));
    let switches = switches.map(|&name| (name, "1".to_owned()));
    for (name, value) in switches.chain(fuller_path().map(|path| ("PATH", path))) {
        // SAFETY: no other thread exists yet that could be reading the environment.
        unsafe { env::set_var(name, value) };
    }
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

fn webkit_switches(safe_mode: bool) -> &'static [&'static str] {
    const NO_SHARED_BUFFERS: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    const NO_COMPOSITING: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

    if !cfg!(target_os = "linux") {
        &[]
    } else if safe_mode || env::var_os("PORTHOLE_SAFE_MODE").is_some_and(|value| value == "1") {
        &[NO_SHARED_BUFFERS, NO_COMPOSITING]
    } else if Path::new("/proc/driver/nvidia").exists() {
        // With NVIDIA's own driver, these buffers often leave the window blank.
        &[NO_SHARED_BUFFERS]
    } else if !Path::new("/dev/dri").exists() {
        // Without a graphics card, compositing only costs frames and memory.
        &[NO_COMPOSITING]
    } else {
        &[]
    }
}

/// A program started from a menu lacks the login shell's `PATH`, and so finds neither node nor
/// cargo. One started from a terminal has it already.
fn fuller_path() -> Option<String> {
    if env::var("TERM").is_ok_and(|terminal| terminal != "dumb") {
        return None;
    }
    let shell = env::var("SHELL").ok()?;
    // This runtime starts no thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    let asking = async { tokio::time::timeout(LOGIN_SHELL_TIMEOUT, login_path(&shell)).await };
    let Ok(Some(path)) = runtime.block_on(asking) else {
        tracing::warn!("{shell} did not tell its PATH. Start Porthole from a terminal to get it.");
        return None;
    };
    Some(match env::var("PATH") {
        Ok(inherited) if !inherited.is_empty() => format!("{path}:{inherited}"),
        _ => path,
    })
}

async fn login_path(shell: &str) -> Option<String> {
    // Interactive too, since version managers such as nvm are set up only then.
    let mut child = Command::new(shell)
        .args(["-l", "-i", "-c", &format!("echo {PATH_FOLLOWS}; printenv PATH")])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .ok()?;
    // Not read to its end: a daemon that the shell starts can hold the pipe open.
    let mut lines = BufReader::new(child.stdout.take()?).lines();
    while !lines.next_line().await.ok()??.ends_with(PATH_FOLLOWS) {}
    let path = lines.next_line().await.ok()?.filter(|path| !path.is_empty());
    _ = child.kill().await;
    path
}
