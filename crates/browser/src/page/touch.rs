//! On a phone or a tablet, the mouse's left button is a finger.

use porthole_protocol::{MouseAction, MouseInput};
use serde_json::json;

use super::{Page, Point};
use crate::Result;
use crate::state::Device;

impl Page {
    pub fn has_touch(&self) -> bool {
        self.store.read(|state| state.device() != Device::Desktop)
    }

    /// A move with no finger down is dropped, since a touch screen knows no hovering.
    pub(super) async fn touch(&self, input: MouseInput) -> Result<()> {
        let is_down = match input.action {
            MouseAction::Down => true,
            MouseAction::Move => self.read(|tab| tab.is_touched)?,
            MouseAction::Up => false,
        };
        let was_down = self.take(|tab, _| Some(std::mem::replace(&mut tab.is_touched, is_down)));
        let point = self.in_view_pixels(Point { x: input.x, y: input.y });
        let (kind, points) = match (was_down.unwrap_or(false), is_down) {
            (false, true) => ("touchStart", vec![point]),
            (true, true) => ("touchMove", vec![point]),
            (true, false) => ("touchEnd", Vec::new()),
            (false, false) => return Ok(()),
        };
        // The generated type leaves out an empty list, which Chromium needs.
        let event = json!({ "type": kind, "touchPoints": points });
        self.acknowledged(self.session.execute_raw("Input.dispatchTouchEvent", event).await)
    }
}
