//! Real input events, the same for the user and for the agent.

use porthole_cdp::CdpError;
use porthole_cdp::domains::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    ImeSetCompositionParams, InsertTextParams, MouseButton,
};
use porthole_protocol::{KeyInput, Modifiers, MouseAction, MouseInput};
use serde_json::{Value, json};

use super::{Page, Point, keys};
use crate::Result;

impl Page {
    pub async fn mouse(&self, input: MouseInput) -> Result<()> {
        if let Some(data) = self.read(|tab| tab.drag.clone())? {
            return self.continue_drag(data, input).await;
        }
        if self.has_touch() && input.button == 0 {
            return self.touch(input).await;
        }
        let (kind, button) = match input.action {
            MouseAction::Down => (DispatchMouseEventType::MousePressed, button_of(input.button)),
            MouseAction::Up => (DispatchMouseEventType::MouseReleased, button_of(input.button)),
            MouseAction::Move if input.buttons & 1 == 1 => {
                (DispatchMouseEventType::MouseMoved, MouseButton::Left)
            }
            MouseAction::Move => (DispatchMouseEventType::MouseMoved, MouseButton::None),
        };
        let event = DispatchMouseEventParams {
            button: Some(button),
            buttons: Some(input.buttons.into()),
            click_count: Some(input.clicks.into()),
            ..self.mouse_event(kind, Point { x: input.x, y: input.y }, input.modifiers)
        };
        self.acknowledged(self.session.execute(event).await)
    }

    /// An HTML drag belongs to the operating system, so Chromium hands it to us to carry out.
    async fn continue_drag(&self, data: Value, input: MouseInput) -> Result<()> {
        let ending = match input.action {
            MouseAction::Up => Some("drop"),
            MouseAction::Move if input.buttons != 0 => None,
            MouseAction::Move | MouseAction::Down => Some("dragCancel"),
        };
        if ending.is_some() {
            self.change(|tab, _| tab.drag = None);
        }
        let Point { x, y } = self.in_view_pixels(Point { x: input.x, y: input.y });
        let modifiers = bits(input.modifiers);
        for kind in ["dragEnter", "dragOver"].into_iter().chain(ending) {
            // The data goes back untyped, so that none of its fields is lost.
            let event =
                json!({ "type": kind, "x": x, "y": y, "modifiers": modifiers, "data": data });
            self.acknowledged(self.session.execute_raw("Input.dispatchDragEvent", event).await)?;
        }
        Ok(())
    }

    pub async fn wheel(&self, at: Point, by: Point, modifiers: Modifiers) -> Result<()> {
        let event = DispatchMouseEventParams {
            delta_x: Some(by.x),
            delta_y: Some(by.y),
            ..self.mouse_event(DispatchMouseEventType::MouseWheel, at, modifiers)
        };
        self.acknowledged(self.session.execute(event).await)
    }

    pub async fn key(&self, input: &KeyInput) -> Result<()> {
        let text = keys::text(input).filter(|_| input.down);
        let kind = match (input.down, text) {
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (false, _) => DispatchKeyEventType::KeyUp,
        };
        let command = keys::editing_command(input).filter(|_| input.down);
        let event = DispatchKeyEventParams {
            key: Some(input.key.clone()),
            code: Some(input.code.clone()),
            windows_virtual_key_code: Some(keys::codes(&input.key).1.into()),
            text: text.map(str::to_owned),
            auto_repeat: Some(input.repeat),
            modifiers: Some(bits(input.modifiers)),
            commands: command.map(|command| vec![command.to_owned()]),
            ..DispatchKeyEventParams::new(kind)
        };
        self.acknowledged(self.session.execute(event).await)
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.acknowledged(self.session.execute(InsertTextParams::new(text)).await)
    }

    pub async fn compose(&self, text: &str) -> Result<()> {
        let end = text.encode_utf16().count() as i64;
        self.acknowledged(self.session.execute(ImeSetCompositionParams::new(text, end, end)).await)
    }

    pub async fn press(&self, key: KeyInput) -> Result<()> {
        self.key(&key).await?;
        self.key(&KeyInput { down: false, ..key }).await
    }

    /// Replaces the selection. The last character comes as a key, for pages that listen to keys.
    pub async fn type_text(&self, text: &str) -> Result<()> {
        let Some(last) = text.chars().next_back() else {
            return self.press(keys::plain("Delete")).await;
        };
        if !last.is_ascii_graphic() {
            return self.insert_text(text).await;
        }
        let (start, last) = text.split_at(text.len() - 1);
        if !start.is_empty() {
            self.insert_text(start).await?;
        }
        self.press(keys::plain(last)).await
    }

    /// Types key by key, wherever the focus is. The page draws between keys, since a mask or a row
    /// of one-digit boxes moves the caret only then.
    pub async fn type_keys(&self, text: &str) -> Result<()> {
        for character in text.replace("\r\n", "\n").chars() {
            match keys::for_character(character) {
                Some(key) => self.press(key).await?,
                None => self.insert_text(&character.to_string()).await?,
            }
            self.wait_for_frame().await;
        }
        Ok(())
    }

    pub async fn select_all(&self) -> Result<()> {
        let chord = if cfg!(target_os = "macos") { "Meta+a" } else { "Control+a" };
        self.press(keys::parse_chord(chord)?).await
    }

    pub(super) async fn wait_for_frame(&self) {
        self.unless_leaving(self.main().evaluate::<Value>("porthole.nextFrame()")).await;
    }

    fn mouse_event(
        &self,
        kind: DispatchMouseEventType,
        at: Point,
        modifiers: Modifiers,
    ) -> DispatchMouseEventParams {
        let Point { x, y } = self.in_view_pixels(at);
        DispatchMouseEventParams {
            modifiers: Some(bits(modifiers)),
            ..DispatchMouseEventParams::new(kind, x, y)
        }
    }

    /// Input is placed in the view's pixels, of which a high-density view has more than the page.
    pub(super) fn in_view_pixels(&self, at: Point) -> Point {
        let scale = self.store.read(|state| state.emulated().map_or(1.0, |view| view.scale));
        Point { x: at.x * scale, y: at.y * scale }
    }

    /// Input that closes its tab is never acknowledged, and has done its work.
    pub(super) fn acknowledged(&self, reply: Result<(), CdpError>) -> Result<()> {
        let closed_the_tab = self.read(|_| ()).is_err() && !self.session.is_closed();
        if closed_the_tab { Ok(()) } else { Ok(reply?) }
    }
}

/// The number is that of the DOM's `MouseEvent.button`.
fn button_of(number: u8) -> MouseButton {
    match number {
        0 => MouseButton::Left,
        1 => MouseButton::Middle,
        2 => MouseButton::Right,
        3 => MouseButton::Back,
        4 => MouseButton::Forward,
        _ => MouseButton::None,
    }
}

fn bits(Modifiers { alt, ctrl, meta, shift }: Modifiers) -> i64 {
    i64::from(alt) | i64::from(ctrl) << 1 | i64::from(meta) << 2 | i64::from(shift) << 3
}
