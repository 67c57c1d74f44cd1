//! Finds the elements that listen for the mouse, which nothing in their markup need show.

use porthole_cdp::Frame;
use porthole_cdp::domains::runtime::EvaluateParams;

use super::{Page, script};
use crate::Result;

impl Page {
    /// Has the listening elements of a frame's process announce themselves to the injected scripts.
    ///
    /// `DOMDebugger.getEventListeners` would take two commands for each element, and with `pierce`
    /// it can crash the page.
    pub(super) async fn find_listeners(&self, frame: &Frame) -> Result<()> {
        if !frame.is_main() && frame.session == self.session {
            return Ok(());
        }
        let expression = format!("({})(document, getEventListeners)", script::listener_search());
        let command = EvaluateParams {
            include_command_line_api: Some(true),
            silent: Some(true),
            ..EvaluateParams::new(expression)
        };
        Ok(frame.session.execute(command).await?)
    }
}
