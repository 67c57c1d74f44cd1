//! Drives the mouse and the keyboard. Between movements it checks whether the user has taken over.

use std::thread::sleep;
use std::time::{Duration, Instant};

use enigo::{Axis, Button, Coordinate, Direction, Enigo, Key, Keyboard, Mouse, Settings};
use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager};
use tokio_util::sync::CancellationToken;

use crate::frame::Point;
use crate::{DesktopError, Result, screen};

pub const TICK: Duration = Duration::from_millis(20);
/// A mouse drifts a little when the desk is knocked.
const TOLERANCE: i32 = 4;
/// The user's hand is still on the mouse when they have just clicked Allow.
const STILLNESS: Duration = Duration::from_millis(400);
const MAX_WAIT_FOR_STILLNESS: Duration = Duration::from_secs(10);
/// Programs take a jump for no drag at all.
const DRAG_STEPS: i32 = 12;
const KEYSTROKE_DELAY: Duration = Duration::from_millis(8);

#[derive(Clone)]
pub enum Gesture {
    Move,
    Click { button: Button, times: u8 },
    Drag { to: Point },
    Scroll { axis: Axis, notches: i32 },
    Type(String),
    Chord(Vec<Key>),
}

/// Dropping this releases every key and button, and unregisters the stop key.
pub struct InputDevice {
    enigo: Enigo,
    left_at: Point,
    is_dragging: bool,
    stop_key: (GlobalHotKeyManager, HotKey),
}

impl InputDevice {
    pub fn take(stop_key: &str, cancel: &CancellationToken) -> Result<Self> {
        screen::check_display()?;
        if screen::is_wayland() {
            return Err(DesktopError::WaylandInput);
        }
        let enigo = Enigo::new(&Settings::default())?;
        let left_at = wait_for_stillness(&enigo, cancel)?;
        let stop_key = register(stop_key)
            .map_err(|cause| DesktopError::StopKey { key: stop_key.to_owned(), cause })?;
        Ok(Self { enigo, left_at, is_dragging: false, stop_key })
    }

    /// Fails once the user has moved the mouse or pressed the stop key.
    pub fn check(&self) -> Result<()> {
        let pressed = GlobalHotKeyEvent::receiver().try_recv().is_ok();
        if pressed || is_apart(self.enigo.location()?, self.left_at) {
            return Err(DesktopError::TakenBack);
        }
        Ok(())
    }

    pub fn perform(
        &mut self,
        at: Option<Point>,
        gesture: &Gesture,
        cancel: &CancellationToken,
    ) -> Result<()> {
        self.pause(Duration::ZERO, cancel)?;
        if let Some(point) = at {
            self.move_to(point)?;
            self.pause(TICK, cancel)?;
        }
        match gesture {
            Gesture::Move => Ok(()),
            Gesture::Click { button, times } => {
                Ok((0..*times).try_for_each(|_| self.enigo.button(*button, Direction::Click))?)
            }
            Gesture::Drag { to } => self.drag(*to, cancel),
            Gesture::Scroll { axis, notches } => Ok(self.enigo.scroll(*notches, *axis)?),
            Gesture::Type(text) => self.type_text(text, cancel),
            Gesture::Chord(keys) => self.press(keys),
        }
    }

    fn pause(&self, length: Duration, cancel: &CancellationToken) -> Result<()> {
        sleep(length);
        if cancel.is_cancelled() {
            return Err(DesktopError::Cancelled);
        }
        self.check()
    }

    fn move_to(&mut self, (x, y): Point) -> Result<()> {
        self.enigo.move_mouse(x, y, Coordinate::Abs)?;
        self.left_at = (x, y);
        Ok(())
    }

    fn drag(&mut self, to: Point, cancel: &CancellationToken) -> Result<()> {
        let from = self.left_at;
        self.is_dragging = true;
        self.enigo.button(Button::Left, Direction::Press)?;
        for step in 1..=DRAG_STEPS {
            let along = |from: i32, to: i32| from + (to - from) * step / DRAG_STEPS;
            self.move_to((along(from.0, to.0), along(from.1, to.1)))?;
            self.pause(TICK, cancel)?;
        }
        self.enigo.button(Button::Left, Direction::Release)?;
        self.is_dragging = false;
        Ok(())
    }

    fn type_text(&mut self, text: &str, cancel: &CancellationToken) -> Result<()> {
        for letter in text.replace("\r\n", "\n").chars() {
            match letter {
                '\n' | '\r' => self.enigo.key(Key::Return, Direction::Click)?,
                '\t' => self.enigo.key(Key::Tab, Direction::Click)?,
                letter => self.enigo.text(&letter.to_string())?,
            }
            self.pause(KEYSTROKE_DELAY, cancel)?;
        }
        Ok(())
    }

    fn press(&mut self, keys: &[Key]) -> Result<()> {
        keys.iter().try_for_each(|key| self.enigo.key(*key, Direction::Press))?;
        Ok(keys.iter().rev().try_for_each(|key| self.enigo.key(*key, Direction::Release))?)
    }
}

impl Drop for InputDevice {
    /// Enigo itself releases the keys.
    fn drop(&mut self) {
        if self.is_dragging {
            _ = self.enigo.button(Button::Left, Direction::Release);
        }
        let (manager, key) = &self.stop_key;
        _ = manager.unregister(*key);
    }
}

fn register(written: &str) -> std::result::Result<(GlobalHotKeyManager, HotKey), String> {
    let key = written.parse::<HotKey>().map_err(|error| error.to_string())?;
    let manager = GlobalHotKeyManager::new().map_err(|error| error.to_string())?;
    GlobalHotKeyEvent::receiver().try_iter().for_each(drop);
    manager.register(key).map_err(|error| error.to_string())?;
    Ok((manager, key))
}

fn wait_for_stillness(enigo: &Enigo, cancel: &CancellationToken) -> Result<Point> {
    let began = Instant::now();
    let (mut place, mut since) = (enigo.location()?, began);
    while since.elapsed() < STILLNESS {
        sleep(TICK);
        let now = enigo.location()?;
        if now != place {
            (place, since) = (now, Instant::now());
        }
        if cancel.is_cancelled() {
            return Err(DesktopError::Cancelled);
        }
        if began.elapsed() > MAX_WAIT_FOR_STILLNESS {
            return Err(DesktopError::InUse);
        }
    }
    Ok(place)
}

fn is_apart(one: Point, other: Point) -> bool {
    (one.0 - other.0).abs().max((one.1 - other.1).abs()) > TOLERANCE
}
