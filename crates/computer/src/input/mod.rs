//! Drives the mouse and the keyboard. Between movements it checks whether the user has taken over.

mod main_thread;
mod native;

use std::thread::sleep;
use std::time::{Duration, Instant};

use enigo::{Axis, Button, Direction, Key};
use global_hotkey::hotkey::HotKey;
use tokio_util::sync::CancellationToken;

pub use self::main_thread::set_main_thread;
use self::native::NativeInput;
use crate::frame::Point;
use crate::{DesktopError, Result, screen, wayland};

pub const TICK: Duration = Duration::from_millis(20);
/// The user's hand is still on the mouse when they have just clicked Allow.
const STILLNESS: Duration = Duration::from_millis(400);
const MAX_WAIT_FOR_STILLNESS: Duration = Duration::from_secs(10);
/// Programs take a jump for no drag at all.
const DRAG_STEPS: i32 = 12;
/// On macOS enigo counts 20 ms for each event, and sleeps for what is left when it is dropped.
const KEYSTROKE_DELAY: Duration =
    Duration::from_millis(if cfg!(target_os = "macos") { 20 } else { 8 });

#[derive(Clone)]
pub enum Gesture {
    Move,
    Click { button: Button, times: u8 },
    Drag { to: Point },
    Scroll { axis: Axis, notches: i32 },
    Type(String),
    Chord(Vec<Key>),
}

/// One kind of desktop's mouse, keyboard and stop key.
pub trait Backend {
    fn move_to(&mut self, point: Point) -> Result<()>;

    fn button(&mut self, button: Button, direction: Direction) -> Result<()>;

    fn scroll(&mut self, axis: Axis, notches: i32) -> Result<()>;

    fn key(&mut self, key: Key, direction: Direction) -> Result<()>;

    fn type_letter(&mut self, letter: char) -> Result<()>;

    fn can_type(&self, letter: char) -> bool;

    /// None until the agent has moved it, on a desktop that does not tell.
    fn pointer(&self) -> Option<Point>;

    /// Whether the user has moved the mouse since the last call.
    fn has_moved(&mut self) -> Result<bool>;

    fn is_taken_back(&mut self) -> Result<bool>;

    fn how_to_stop(&self) -> String;
}

/// Dropping this releases every key and button, and unregisters the stop key.
pub struct InputDevice {
    backend: Box<dyn Backend>,
    held_keys: Vec<Key>,
    is_dragging: bool,
}

impl InputDevice {
    pub fn take(stop_key: &str, cancel: &CancellationToken) -> Result<Self> {
        screen::check_display()?;
        let hotkey = stop_key.parse::<HotKey>().map_err(|error| DesktopError::StopKey {
            key: stop_key.to_owned(),
            cause: error.to_string(),
        })?;
        let mut backend = match screen::is_wayland() {
            true => wayland::open_input(hotkey, cancel)?,
            false => Box::new(NativeInput::open(hotkey, stop_key)?),
        };
        wait_for_stillness(backend.as_mut(), cancel)?;
        Ok(Self { backend, held_keys: Vec::new(), is_dragging: false })
    }

    pub fn how_to_stop(&self) -> String {
        self.backend.how_to_stop()
    }

    /// Fails once the user has moved the mouse or pressed the stop key.
    pub fn check(&mut self) -> Result<()> {
        if self.backend.is_taken_back()? {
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
        self.check_letters(gesture)?;
        self.pause(Duration::ZERO, cancel)?;
        let performed = self.send(at, gesture, cancel);
        // Input fails once the user has ended a Wayland session, and that stops the turn too.
        if performed.is_err() && self.backend.is_taken_back().unwrap_or_default() {
            return Err(DesktopError::TakenBack);
        }
        performed
    }

    fn send(
        &mut self,
        at: Option<Point>,
        gesture: &Gesture,
        cancel: &CancellationToken,
    ) -> Result<()> {
        if let Some(point) = at {
            self.backend.move_to(point)?;
            self.pause(TICK, cancel)?;
        }
        match gesture {
            Gesture::Move => Ok(()),
            Gesture::Click { button, times } => {
                (0..*times).try_for_each(|_| self.backend.button(*button, Direction::Click))
            }
            Gesture::Drag { to } => self.drag(*to, cancel),
            Gesture::Scroll { axis, notches } => self.backend.scroll(*axis, *notches),
            Gesture::Type(text) => self.type_text(text, cancel),
            Gesture::Chord(keys) => self.press(keys),
        }
    }

    fn check_letters(&self, gesture: &Gesture) -> Result<()> {
        let letter_of = |key: &Key| match key {
            Key::Unicode(letter) => Some(*letter),
            _ => None,
        };
        let letters: Vec<char> = match gesture {
            Gesture::Type(text) => text.chars().filter(|it| !"\r\n\t".contains(*it)).collect(),
            Gesture::Chord(keys) => keys.iter().filter_map(letter_of).collect(),
            _ => Vec::new(),
        };
        match letters.into_iter().find(|letter| !self.backend.can_type(*letter)) {
            Some(letter) => Err(DesktopError::NotOnKeyboard(letter)),
            None => Ok(()),
        }
    }

    fn pause(&mut self, length: Duration, cancel: &CancellationToken) -> Result<()> {
        sleep(length);
        if cancel.is_cancelled() {
            return Err(DesktopError::Cancelled);
        }
        self.check()
    }

    fn drag(&mut self, to: Point, cancel: &CancellationToken) -> Result<()> {
        let from = self.backend.pointer().ok_or(DesktopError::UnknownPointer)?;
        self.is_dragging = true;
        self.backend.button(Button::Left, Direction::Press)?;
        for step in 1..=DRAG_STEPS {
            let along = |from: i32, to: i32| from + (to - from) * step / DRAG_STEPS;
            self.backend.move_to((along(from.0, to.0), along(from.1, to.1)))?;
            self.pause(TICK, cancel)?;
        }
        self.backend.button(Button::Left, Direction::Release)?;
        self.is_dragging = false;
        Ok(())
    }

    fn type_text(&mut self, text: &str, cancel: &CancellationToken) -> Result<()> {
        for letter in text.replace("\r\n", "\n").chars() {
            match letter {
                '\n' | '\r' => self.press(&[Key::Return])?,
                '\t' => self.press(&[Key::Tab])?,
                letter => self.backend.type_letter(letter)?,
            }
            self.pause(KEYSTROKE_DELAY, cancel)?;
        }
        Ok(())
    }

    fn press(&mut self, keys: &[Key]) -> Result<()> {
        for key in keys {
            self.backend.key(*key, Direction::Press)?;
            self.held_keys.push(*key);
        }
        self.release_keys()
    }

    fn release_keys(&mut self) -> Result<()> {
        while let Some(key) = self.held_keys.pop() {
            self.backend.key(key, Direction::Release)?;
        }
        Ok(())
    }
}

impl Drop for InputDevice {
    fn drop(&mut self) {
        _ = self.release_keys();
        if self.is_dragging {
            _ = self.backend.button(Button::Left, Direction::Release);
        }
    }
}

fn wait_for_stillness(backend: &mut dyn Backend, cancel: &CancellationToken) -> Result<()> {
    let began = Instant::now();
    let mut since = began;
    while since.elapsed() < STILLNESS {
        sleep(TICK);
        if backend.has_moved()? {
            since = Instant::now();
        }
        if cancel.is_cancelled() {
            return Err(DesktopError::Cancelled);
        }
        if began.elapsed() > MAX_WAIT_FOR_STILLNESS {
            return Err(DesktopError::InUse);
        }
    }
    Ok(())
}
