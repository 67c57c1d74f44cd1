//! Real input events, the same for the person and for the agent.

use porthole_protocol::{KeyInput, Modifiers, MouseAction, MouseInput};
use serde_json::{Value, json};

use super::{Page, Point, keys};
use crate::Result;

const DRAG_STEPS: u8 = 5;

impl Page {
    pub async fn mouse(&self, input: MouseInput) -> Result<()> {
        let mut event = self.pointer_event(Point { x: input.x, y: input.y }, input.modifiers);
        if let Some(data) = self.read(|tab| tab.drag.clone())? {
            event["data"] = data;
            return self.continue_drag(event, input).await;
        }
        let (kind, button) = match input.action {
            MouseAction::Down => ("mousePressed", Some(input.button)),
            MouseAction::Up => ("mouseReleased", Some(input.button)),
            MouseAction::Move => ("mouseMoved", (input.buttons & 1 == 1).then_some(0)),
        };
        let names = ["left", "middle", "right", "back", "forward"];
        event["type"] = json!(kind);
        event["button"] =
            json!(button.and_then(|it| names.get(usize::from(it))).unwrap_or(&"none"));
        event["buttons"] = json!(input.buttons);
        event["clickCount"] = json!(input.clicks);
        self.dispatch("dispatchMouseEvent", event).await
    }

    /// An HTML drag belongs to the operating system, so Chromium hands it to us to carry out.
    async fn continue_drag(&self, mut event: Value, input: MouseInput) -> Result<()> {
        let ending = match input.action {
            MouseAction::Up => Some("drop"),
            MouseAction::Move if input.buttons != 0 => None,
            MouseAction::Move | MouseAction::Down => Some("dragCancel"),
        };
        if ending.is_some() {
            self.change(|tab, _| tab.drag = None);
        }
        for kind in ["dragEnter", "dragOver"].into_iter().chain(ending) {
            event["type"] = json!(kind);
            self.dispatch("dispatchDragEvent", event.clone()).await?;
        }
        Ok(())
    }

    pub async fn wheel(&self, at: Point, by: Point, modifiers: Modifiers) -> Result<()> {
        let mut event = self.pointer_event(at, modifiers);
        event["type"] = json!("mouseWheel");
        event["deltaX"] = json!(by.x);
        event["deltaY"] = json!(by.y);
        self.dispatch("dispatchMouseEvent", event).await
    }

    pub async fn key(&self, input: &KeyInput) -> Result<()> {
        let text = keys::text(input).filter(|_| input.down);
        let kind = match (input.down, text) {
            (true, Some(_)) => "keyDown",
            (true, None) => "rawKeyDown",
            (false, _) => "keyUp",
        };
        let command = keys::editing_command(input).filter(|_| input.down);
        let event = json!({
            "type": kind,
            "key": input.key,
            "code": input.code,
            "windowsVirtualKeyCode": keys::codes(&input.key).1,
            "text": text.unwrap_or_default(),
            "autoRepeat": input.repeat,
            "modifiers": bits(input.modifiers),
            "commands": command.as_slice(),
        });
        self.dispatch("dispatchKeyEvent", event).await
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.dispatch("insertText", json!({ "text": text })).await
    }

    pub async fn compose(&self, text: &str) -> Result<()> {
        let end = text.encode_utf16().count();
        let composition = json!({ "text": text, "selectionStart": end, "selectionEnd": end });
        self.dispatch("imeSetComposition", composition).await
    }

    pub async fn move_to(&self, point: Point) -> Result<()> {
        self.left_button(MouseAction::Move, point, false).await
    }

    pub async fn click(&self, point: Point) -> Result<()> {
        self.left_button(MouseAction::Down, point, true).await?;
        self.left_button(MouseAction::Up, point, false).await
    }

    /// A move is held back until the next frame, unless a press comes right behind it.
    pub async fn move_and_click(&self, point: Point) -> Result<()> {
        tokio::try_join!(biased; self.move_to(point), self.click(point)).map(drop)
    }

    /// Presses the button and moves a little, which is what begins a drag.
    pub async fn grab(&self, at: Point) -> Result<()> {
        self.left_button(MouseAction::Down, at, true).await?;
        self.left_button(MouseAction::Move, Point { x: at.x + 6.0, y: at.y + 6.0 }, true).await?;
        self.main().calm().await;
        Ok(())
    }

    /// Moves in steps, since drag libraries follow the way, and lets go.
    pub async fn drop_at(&self, from: Point, to: Point) -> Result<()> {
        for step in 1..=DRAG_STEPS {
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            let point =
                Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
            self.left_button(MouseAction::Move, point, true).await?;
            self.main().calm().await;
        }
        self.left_button(MouseAction::Up, to, false).await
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

    async fn left_button(&self, action: MouseAction, at: Point, held: bool) -> Result<()> {
        let (x, y, modifiers) = (at.x, at.y, Modifiers::default());
        let (buttons, clicks) = (held.into(), (action != MouseAction::Move).into());
        self.mouse(MouseInput { action, x, y, button: 0, buttons, clicks, modifiers }).await
    }

    /// Input is placed in the view's pixels, of which a sharp view has more than the page.
    fn pointer_event(&self, at: Point, modifiers: Modifiers) -> Value {
        let scale = self.store.read(|state| state.emulated().map_or(1.0, |view| view.scale));
        json!({ "x": at.x * scale, "y": at.y * scale, "modifiers": bits(modifiers) })
    }

    /// Input that closes its tab is never acknowledged, and has done its work.
    async fn dispatch(&self, method: &str, event: Value) -> Result<()> {
        let dispatched = self.session.call(&format!("Input.{method}"), event).await;
        let closed_the_tab = self.read(|_| ()).is_err() && !self.session.is_closed();
        if closed_the_tab { Ok(()) } else { dispatched.map(drop) }
    }
}

fn bits(Modifiers { alt, ctrl, meta, shift }: Modifiers) -> u8 {
    u8::from(alt) | u8::from(ctrl) << 1 | u8::from(meta) << 2 | u8::from(shift) << 3
}
