mod computer;
mod screenshot;

pub use computer::ComputerTool;
use porthole_protocol::{SessionId, View};
use porthole_tool::{Output, PrepareContext, Result, RunContext, ToolError};
pub use screenshot::ScreenshotTool;

use crate::Desktop;
use crate::frame::Frame;
use crate::screen::{Screenshot, check_display};

/// Fails before the user is asked for something that could not work.
fn check_usable(cx: &PrepareContext) -> Result<()> {
    if !cx.turn_context().vision {
        return Err(ToolError::invalid("This model cannot see images, so it cannot use a screen."));
    }
    Ok(check_display()?)
}

impl Desktop {
    fn last_frame(&self, session: &SessionId) -> Option<Frame> {
        self.frames.lock().get(session).copied()
    }

    /// From now on, the session's coordinates are this picture's.
    async fn show(
        &self,
        session: &SessionId,
        screenshot: impl Future<Output = crate::Result<Screenshot>>,
        cx: &RunContext,
    ) -> Result<Output> {
        // A Wayland desktop may be asking the user.
        let taken = cx.cancelled().run_until_cancelled(Box::pin(screenshot)).await;
        let Screenshot { png, frame, name } = taken.ok_or(ToolError::Cancelled)??;
        let image = cx.ports().pictures.keep(png, "image/png").await?;
        self.frames.lock().insert(session.clone(), frame);
        let text = format!("This is {name}, at {}×{} pixels.", frame.width, frame.height);
        Ok(Output { images: vec![image.clone()], ..Output::text(text) }.view(View::Image { image }))
    }
}
