//! Input on X11 and macOS, where a program may send it to any other, and sees the pointer.

use std::sync::Arc;

use enigo::{
    Axis, Button, Coordinate, Direction, Enigo, InputResult, Key, Keyboard, Mouse, Settings,
};
use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager};
use parking_lot::Mutex;

use super::{Backend, main_thread};
use crate::frame::Point;
use crate::{DesktopError, Result};

/// A mouse drifts a little when the desk is knocked.
const TOLERANCE: i32 = 4;

pub struct NativeInput {
    enigo: Arc<Mutex<Enigo>>,
    left_at: Point,
    stop_key: Option<(GlobalHotKeyManager, HotKey)>,
    stop_key_name: String,
}

impl NativeInput {
    pub fn open(stop_key: HotKey, stop_key_name: &str) -> Result<Self> {
        let name = stop_key_name.to_owned();
        main_thread::run(move || {
            let enigo = Enigo::new(&Settings::default())?;
            let left_at = enigo.location()?;
            let manager = register(stop_key).map_err(|error| DesktopError::StopKey {
                key: name.clone(),
                cause: error.to_string(),
            })?;
            Ok(Self {
                enigo: Arc::new(Mutex::new(enigo)),
                left_at,
                stop_key: Some((manager, stop_key)),
                stop_key_name: name,
            })
        })
    }

    fn with_enigo<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Enigo) -> InputResult<T> + Send + 'static,
    ) -> Result<T> {
        let enigo = Arc::clone(&self.enigo);
        main_thread::run(move || Ok(work(&mut enigo.lock())?))
    }

    fn location(&self) -> Result<Point> {
        self.with_enigo(|enigo| enigo.location())
    }
}

impl Backend for NativeInput {
    fn move_to(&mut self, (x, y): Point) -> Result<()> {
        self.with_enigo(move |enigo| enigo.move_mouse(x, y, Coordinate::Abs))?;
        self.left_at = (x, y);
        Ok(())
    }

    fn button(&mut self, button: Button, direction: Direction) -> Result<()> {
        self.with_enigo(move |enigo| enigo.button(button, direction))
    }

    fn scroll(&mut self, axis: Axis, notches: i32) -> Result<()> {
        self.with_enigo(move |enigo| enigo.scroll(notches, axis))
    }

    fn key(&mut self, key: Key, direction: Direction) -> Result<()> {
        self.with_enigo(move |enigo| enigo.key(key, direction))
    }

    fn type_letter(&mut self, letter: char) -> Result<()> {
        self.with_enigo(move |enigo| enigo.text(&letter.to_string()))
    }

    fn can_type(&self, _: char) -> bool {
        true
    }

    fn pointer(&self) -> Option<Point> {
        Some(self.left_at)
    }

    fn has_moved(&mut self) -> Result<bool> {
        let now = self.location()?;
        Ok(std::mem::replace(&mut self.left_at, now) != now)
    }

    fn is_taken_back(&mut self) -> Result<bool> {
        let pressed = GlobalHotKeyEvent::receiver().try_recv().is_ok();
        Ok(pressed || is_apart(self.location()?, self.left_at))
    }

    fn how_to_stop(&self) -> String {
        format!("Move the mouse, or press {}, to stop it.", self.stop_key_name)
    }
}

impl Drop for NativeInput {
    fn drop(&mut self) {
        if let Some((manager, key)) = self.stop_key.take() {
            _ = main_thread::run(move || Ok(manager.unregister(key).is_ok()));
        }
    }
}

fn register(key: HotKey) -> global_hotkey::Result<GlobalHotKeyManager> {
    let manager = GlobalHotKeyManager::new()?;
    GlobalHotKeyEvent::receiver().try_iter().for_each(drop);
    manager.register(key)?;
    Ok(manager)
}

fn is_apart(one: Point, other: Point) -> bool {
    (one.0 - other.0).abs().max((one.1 - other.1).abs()) > TOLERANCE
}
