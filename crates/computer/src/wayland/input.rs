//! Input on Wayland. The portals' sessions last as long as the lease, and so does the desktop's own
//! sign that it is being controlled.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ashpd::desktop::remote_desktop::KeyState;
use ashpd::zbus::Connection;
use enigo::{Axis, Button, Direction, Key};
use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use global_hotkey::hotkey::HotKey;
use parking_lot::Mutex;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use xkbcommon::xkb::Keysym;

use super::activity::{self, Activity, LastInput};
use super::monitor::SharedMonitor;
use super::remote_desktop::RemoteSession;
use super::stop_key::StopKey;
use super::{compositor, portal};
use crate::error::Portal;
use crate::frame::Point;
use crate::input::Backend;
use crate::{DesktopError, Result};

/// The name of the package's menu entry, by which the desktop knows Porthole.
const APP_ID: &str = "dev.porthole.Porthole";

/// The agent's own keystrokes hide the user's input, so typing pauses this often.
const TYPING_STRETCH: Duration = Duration::from_millis(400);
const TYPING_PAUSE: Duration = activity::LATENCY.saturating_add(Duration::from_millis(60));
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What the user answered in the desktop's dialogs, which holds for this process.
struct Consent {
    /// The portal remembers an answer for as long as its connection lives.
    connection: Option<Connection>,
    restore_token: Option<String>,
    declined_stop_key: bool,
}

static CONSENT: Mutex<Consent> =
    Mutex::new(Consent { connection: None, restore_token: None, declined_stop_key: false });

struct PortalInput {
    runtime: Runtime,
    connection: Connection,
    remote: RemoteSession,
    monitors: Vec<SharedMonitor>,
    keysyms: Option<HashSet<Keysym>>,
    pointer: Option<Point>,
    is_button_down: bool,
    stop_key: Option<StopKey>,
    stop_key_name: Option<String>,
    /// Presses of the stop key, and the end of the session from the desktop's own button.
    stops: SelectAll<BoxStream<'static, ()>>,
    /// None on a desktop that does not report input.
    activity: Option<Activity>,
    last_pause: Instant,
    is_taken_back: bool,
}

/// Blocks while the desktop asks the user.
pub fn open_input(stop_key: HotKey, cancel: &CancellationToken) -> Result<Box<dyn Backend>> {
    compositor::monitors()?;
    let mut consent = CONSENT.lock();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| DesktopError::Input(error.to_string()))?;
    let connection = match &consent.connection {
        Some(connection) => connection.clone(),
        None => ask(&runtime, Portal::RemoteDesktop, cancel, connect())?,
    };
    consent.connection = Some(connection.clone());
    let remote = ask(&runtime, Portal::RemoteDesktop, cancel, RemoteSession::create(&connection))?;
    let reports_input = runtime.block_on(activity::last_input(&connection)).is_ok();

    // From here on, a failure closes the sessions, and their dialogs with them.
    let mut input = PortalInput {
        runtime,
        connection,
        remote,
        monitors: Vec::new(),
        keysyms: None,
        pointer: None,
        is_button_down: false,
        stop_key: None,
        stop_key_name: None,
        stops: SelectAll::new(),
        activity: reports_input.then(|| Activity::new(Instant::now())),
        last_pause: Instant::now(),
        is_taken_back: false,
    };
    if !(consent.declined_stop_key && reports_input) {
        match input.bind_stop_key(stop_key, cancel) {
            Err(DesktopError::Cancelled) => return Err(DesktopError::Cancelled),
            Err(error) => tracing::info!(%error, "there is no stop key"),
            Ok(()) => {}
        }
        consent.declined_stop_key = input.stop_key.is_some() && input.stop_key_name.is_none();
    }
    if input.stop_key_name.is_none() && !reports_input {
        return Err(DesktopError::NoWayToStop);
    }
    // A token is good for one session.
    consent.restore_token = input.start(consent.restore_token.take().as_deref(), cancel)?;
    Ok(Box::new(input))
}

async fn connect() -> ashpd::Result<Connection> {
    let connection = portal::connect().await?;
    // An older portal has no registry, and a clone has no menu entry.
    let named = ashpd::register_host_app_with_connection(connection.clone(), APP_ID.parse()?).await;
    if let Err(error) = named {
        tracing::info!(%error, "the portals do not know Porthole by name");
    }
    Ok(connection)
}

fn ask<T>(
    runtime: &Runtime,
    portal: Portal,
    cancel: &CancellationToken,
    request: impl Future<Output = ashpd::Result<T>>,
) -> Result<T> {
    runtime
        .block_on(cancel.run_until_cancelled(portal.ask(request)))
        .ok_or(DesktopError::Cancelled)?
}

impl PortalInput {
    fn bind_stop_key(&mut self, key: HotKey, cancel: &CancellationToken) -> Result<()> {
        let (runtime, portal) = (&self.runtime, Portal::GlobalShortcuts);
        let created = ask(runtime, portal, cancel, StopKey::create(&self.connection))?;
        let binding = self.stop_key.insert(created).bind(key);
        if let Some((name, presses)) = ask(runtime, portal, cancel, binding)? {
            self.stop_key_name = Some(name);
            self.stops.push(presses);
        }
        Ok(())
    }

    /// Gives the token with which the next session starts unasked.
    fn start(&mut self, token: Option<&str>, cancel: &CancellationToken) -> Result<Option<String>> {
        let starting = async {
            let closed = self.remote.closed().await?;
            Ok((closed, self.remote.start(token).await?))
        };
        let (closed, granted) = ask(&self.runtime, Portal::RemoteDesktop, cancel, starting)?;
        self.stops.push(closed);
        let is_gnome = self.activity.is_some();
        let scaled = if is_gnome { compositor::outputs()? } else { Vec::new() };
        let monitors = granted.streams().iter().filter_map(|it| SharedMonitor::of(it, &scaled));
        self.monitors = monitors.collect();
        self.keysyms = compositor::keysyms();
        Ok(granted.restore_token().map(str::to_owned))
    }

    fn send(&mut self, event: impl AsyncFnOnce(&RemoteSession) -> ashpd::Result<()>) -> Result<()> {
        let sent = self.runtime.block_on(event(&self.remote));
        if let Some(activity) = &mut self.activity {
            activity.note_own_input(Instant::now());
        }
        sent.map_err(|error| Portal::RemoteDesktop.error(error))
    }

    fn judge_activity(&mut self, judge: fn(&mut Activity, LastInput) -> bool) -> Result<bool> {
        let Some(activity) = &mut self.activity else { return Ok(false) };
        let input = self.runtime.block_on(activity::last_input(&self.connection));
        Ok(judge(activity, input.map_err(|error| DesktopError::Input(error.to_string()))?))
    }

    fn pause_for_user(&mut self) -> Result<()> {
        if self.activity.is_none() || self.last_pause.elapsed() < TYPING_STRETCH {
            return Ok(());
        }
        let began = Instant::now();
        while began.elapsed() < TYPING_PAUSE && !self.is_taken_back()? {
            sleep(POLL_INTERVAL);
        }
        self.last_pause = Instant::now();
        Ok(())
    }
}

impl Backend for PortalInput {
    fn move_to(&mut self, point: Point) -> Result<()> {
        let place = (point.0.into(), point.1.into());
        let monitor = self.monitors.iter().copied().find(|monitor| monitor.area.contains(place));
        let Some(monitor) = monitor else {
            // With its token, the next session would get the same monitors.
            CONSENT.lock().restore_token = None;
            return Err(DesktopError::MonitorNotShared);
        };
        match self.pointer.filter(|_| self.is_button_down && monitor.is_scaled()) {
            // A drag cannot take the detour.
            Some(from) => {
                let distance = ((point.0 - from.0).into(), (point.1 - from.1).into());
                self.send(async |remote| remote.move_by(distance).await)?;
            }
            None => self.send(async |remote| remote.move_to(&monitor, place).await)?,
        }
        self.pointer = Some(point);
        Ok(())
    }

    fn button(&mut self, button: Button, direction: Direction) -> Result<()> {
        self.is_button_down = direction == Direction::Press;
        let send = |state: &KeyState| self.send(async |remote| remote.button(button, *state).await);
        states(direction).iter().try_for_each(send)
    }

    fn scroll(&mut self, axis: Axis, notches: i32) -> Result<()> {
        self.send(async |remote| remote.scroll(axis, notches).await)
    }

    fn key(&mut self, key: Key, direction: Direction) -> Result<()> {
        let send =
            |state: &KeyState| self.send(async |remote| remote.key(key.into(), *state).await);
        states(direction).iter().try_for_each(send)
    }

    fn type_letter(&mut self, letter: char) -> Result<()> {
        self.key(Key::Unicode(letter), Direction::Click)?;
        self.pause_for_user()
    }

    /// GNOME drops a keysym that no key has, and reports nothing.
    fn can_type(&self, letter: char) -> bool {
        self.keysyms.as_ref().is_none_or(|keysyms| keysyms.contains(&Key::Unicode(letter).into()))
    }

    fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    fn has_moved(&mut self) -> Result<bool> {
        self.judge_activity(Activity::is_new)
    }

    fn is_taken_back(&mut self) -> Result<bool> {
        // The streams end when the bus is gone, and then no stop could arrive.
        let is_stopped = self.is_taken_back || self.stops.next().now_or_never().is_some();
        self.is_taken_back = is_stopped || self.judge_activity(Activity::is_users)?;
        Ok(self.is_taken_back)
    }

    fn how_to_stop(&self) -> String {
        match (&self.stop_key_name, &self.activity) {
            (Some(key), Some(_)) => format!("Move the mouse, or press {key}, to stop it."),
            (Some(key), None) => format!("Press {key} to stop it."),
            (None, _) => "Move the mouse to stop it.".to_owned(),
        }
    }
}

impl Drop for PortalInput {
    fn drop(&mut self) {
        // A signal that nobody reads would hold up the connection.
        self.stops.clear();
        _ = self.runtime.block_on(self.remote.session.close());
        if let Some(stop_key) = &self.stop_key {
            _ = self.runtime.block_on(stop_key.session.close());
        }
    }
}

fn states(direction: Direction) -> &'static [KeyState] {
    match direction {
        Direction::Press => &[KeyState::Pressed],
        Direction::Release => &[KeyState::Released],
        Direction::Click => &[KeyState::Pressed, KeyState::Released],
    }
}
