//! The user's mouse and keyboard.

use porthole_protocol::{BrowserCommand as Command, KeyInput, Modifiers, MouseAction, MouseInput};

use super::rig::Rig;
use crate::page::{Page, Point, parse_chord};

/// Each child of the body is a row of 50 pixels.
pub const ROWS: &str = "<style>body { margin: 0 } body > :not(script) \
    { display: block; box-sizing: border-box; width: 300px; height: 50px; border: 0 }</style><body>";

pub async fn click_row(rig: &Rig, row: u8) {
    click_at(rig, 40.0, f64::from(row) * 50.0 + 20.0).await;
}

pub async fn click_at(rig: &Rig, x: f64, y: f64) {
    for (action, buttons) in [(MouseAction::Move, 0), (MouseAction::Down, 1), (MouseAction::Up, 0)]
    {
        let modifiers = Modifiers::default();
        let mouse = MouseInput { action, x, y, button: 0, buttons, clicks: 1, modifiers };
        rig.user(Command::Mouse { mouse }).await;
    }
}

pub async fn type_keys(rig: &Rig, text: &str, modifiers: Modifiers) {
    for character in text.chars() {
        for down in [true, false] {
            let (key, code) = (character.to_string(), String::new());
            rig.user(Command::Key { key: KeyInput { down, key, code, repeat: false, modifiers } })
                .await;
        }
    }
}

/// The tab in front, once it has stopped changing.
pub async fn front(rig: &Rig) -> Page {
    rig.context.settle(0).await.unwrap();
    rig.context.active_page().unwrap()
}

/// Moves the mouse to the middle of an element, when that is there.
pub async fn point_at(rig: &Rig, selector: &str) -> Point {
    let middle = format!(
        "(async () => {{
            const find = () => document.querySelector({selector:?});
            while (!find()?.checkVisibility()) await porthole.nextFrame();
            const {{ x, y, width, height }} = find().getBoundingClientRect();
            return {{ x: x + width / 2, y: y + height / 2 }};
        }})()"
    );
    let page = front(rig).await;
    let point = page.main().evaluate(&middle).await.expect(selector);
    page.move_to(point).await.unwrap();
    point
}

pub async fn click_on(rig: &Rig, selector: &str) {
    let Point { x, y } = point_at(rig, selector).await;
    click_at(rig, x, y).await;
}

pub async fn press(rig: &Rig, chord: &str) {
    front(rig).await.press(parse_chord(chord).unwrap()).await.unwrap();
}
