//! Starts and ends the Chromium process.
//!
//! Chromium is driven over a pipe. A debugging port would hand the user's sign-ins to every local
//! process, and Chromium ends when the pipe closes, however its owner died.

mod executable;
mod profile;

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs, io};

use command_fds::{CommandFdExt, FdMapping};
pub use executable::{find_executable, snap_profiles};
use porthole_cdp::domains::browser::{CloseParams, GetVersionParams};
use porthole_cdp::{Handler, Session};
use porthole_text::clip;
use profile::Profile;
use serde::Deserialize;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::{BrowserError, Options, Result};

/// Folders in the profile for downloads under way and for the user's uploads. A confined
/// Chromium can reach no other.
pub(crate) const INCOMING: &str = "Incoming";
pub(crate) const OUTGOING: &str = "Outgoing";

/// Chromium goes round a proxy for localhost, unless it is told not to.
pub(crate) const NO_BYPASS: &str = "<-loopback>";

const LOG: &str = "chromium.log";
const NO_SANDBOX: &str = "its sandbox needs user namespaces, which Ubuntu's AppArmor allows only \
    to a browser that was installed as a package or a snap";
const START_TIMEOUT: Duration = Duration::from_secs(45);
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    // Nothing calls home.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    // A page could send to any origin through this, and the request would not be held.
    "--disable-blink-features=BackgroundFetch",
    // Dev servers sign their own certificates. This holds for the loopback alone.
    "--allow-insecure-localhost",
    // A keyring may prompt, or hang.
    "--password-store=basic",
    "--use-mock-keychain",
    // Each page comes by a navigation that someone began, and that is checked.
    "--disable-auto-reload",
    "--disable-back-forward-cache",
    // Without this flag, input is dropped until a new page has painted.
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    // A screenshot then waits for one frame less.
    "--enable-features=CDPScreenshotNewSurface",
];

/// Chromium paints its unseen window with each frame, so that is kept low. Pages have their own size.
const HEADLESS_WINDOW: &str = "--window-size=780,200";

const UNWANTED_FEATURES: &str = "AutofillServerCommunication,HttpsUpgrades,MediaRouter,\
    NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,Translate,WebUIOmniboxAimPopup,\
    WebUIOmniboxFullPopup,WebUIOmniboxPopup";
/// Through these a page makes Chromium itself send requests, which are not held for the rules.
const UNCHECKED_FEATURES: &str = "FedCm,NetworkErrorLogging,Reporting,WebPayments";

/// Chromium gets only the variables that begin like this, so never a provider's key.
const INHERITED: &[&str] = &[
    "ALL_PROXY",
    "DBUS_",
    "DISPLAY",
    "FONTCONFIG_",
    "GTK_",
    "HOME",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "LC_",
    "LD_LIBRARY_PATH",
    "NO_PROXY",
    "PULSE_",
    "WAYLAND_",
    "XAUTHORITY",
    "XDG_",
    "XMODIFIERS",
];
const INHERITED_EXACTLY: &[&str] = &["LANG", "LANGUAGE", "PATH", "TMPDIR", "TZ", "USER"];

pub(crate) struct Chromium {
    pub root: Session,
    pub profile: Profile,
    /// Such as `140.0.7339.80`.
    pub version: String,
    child: Child,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    product: String,
}

impl Chromium {
    pub async fn launch(
        options: &Options,
        window: bool,
        proxy: &str,
        handler: impl Handler,
    ) -> Result<Self> {
        let executable = find_executable(options.executable.as_deref())?;
        let home = env::home_dir();
        let folder = executable::profile_for(&executable, &options.profile, home.as_deref());
        let (profile, lock) =
            Profile::acquire(&folder).await.map_err(BrowserError::folder(&folder))?;

        let failed = |cause| BrowserError::Launch { executable: executable.clone(), cause };
        let mut command = command(&executable, &profile.folder, window);
        command.arg(format!("--proxy-server={proxy}"));
        command.arg(format!("--proxy-bypass-list={NO_BYPASS}"));
        let (mut child, root) = spawn(command, &profile.folder, lock, handler)
            .map_err(|error| failed(error.to_string()))?;
        let Ok(Version { product }) = root.call_within(START_TIMEOUT, GetVersionParams {}).await
        else {
            let _ = child.kill().await;
            return Err(failed(stderr_tail(&profile.folder)));
        };
        let version = product.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Self { root, profile, version, child })
    }

    /// Ends Chromium, and lets it save its cookies first.
    pub async fn quit(mut self) {
        self.root.send(CloseParams {});
        if timeout(EXIT_TIMEOUT, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
    }
}

pub(crate) fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn command(executable: &Path, profile: &Path, window: bool) -> Command {
    let mut command = Command::new(executable);
    let mut profile_flag = OsStr::new("--user-data-dir=").to_owned();
    profile_flag.push(profile);
    command.args(FLAGS).arg(profile_flag);
    command.arg(format!("--disable-features={UNWANTED_FEATURES},{UNCHECKED_FEATURES}"));
    if !window {
        command.args(["--headless", "--force-device-scale-factor=1", HEADLESS_WINDOW]);
    }
    // Chromium's own sandbox refuses to run as root.
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    command.env_clear().envs(env::vars_os().filter(|(name, _)| is_inherited(name)));
    // In a group of its own, a Ctrl-C at the terminal does not look like a crash.
    command.process_group(0).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

fn is_inherited(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    INHERITED_EXACTLY.contains(&name.as_str())
        || INHERITED.iter().any(|start| name.starts_with(start))
}

fn spawn(
    mut command: Command,
    profile: &Path,
    lock: File,
    handler: impl Handler,
) -> io::Result<(Child, Session)> {
    let (their_input, our_output) = io::pipe()?;
    let (our_input, their_output) = io::pipe()?;
    let inherited: [(OwnedFd, i32); 3] =
        [(their_input.into(), 3), (their_output.into(), 4), (lock.into(), 5)];
    let mappings = inherited.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    command.fd_mappings(mappings.into()).map_err(io::Error::other)?;
    let child = command.stderr(File::create(profile.join(LOG))?).spawn()?;
    let reader = pipe::Receiver::from_owned_fd(our_input.into())?;
    let writer = pipe::Sender::from_owned_fd(our_output.into())?;
    Ok((child, porthole_cdp::connect(reader, writer, handler)))
}

fn stderr_tail(profile: &Path) -> String {
    let log = fs::read(profile.join(LOG)).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    // A stack trace follows this line.
    if log.contains("No usable sandbox") {
        return NO_SANDBOX.to_owned();
    }
    match log.lines().rfind(|line| !line.trim().is_empty()) {
        Some(line) => format!("it said \"{}\"", clip(line, 300)),
        None => "it gave no answer".to_owned(),
    }
}
