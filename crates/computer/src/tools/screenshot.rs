use porthole_protocol::{Label, ScreenSource, SessionId};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Desktop;
use crate::frame::Area;
use crate::screen::{Subject, take_screenshot};

pub struct ScreenshotTool {
    pub desktop: Desktop,
    pub session: SessionId,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// From 1, the main one
    monitor: Option<usize>,
    /// A part of its title, or its program's name
    window: Option<String>,
    /// Zooms in on this part of the last screenshot
    region: Option<Area>,
}

impl Tool for ScreenshotTool {
    type Args = Args;
    type Prepared = (Option<ScreenSource>, Option<Area>);

    const SPEC: Spec<'static> = Spec::new(
        "screenshot",
        "See the user's desktop: a monitor, a window or a region. For web \
         pages, use browser.",
    )
    .kind(ToolKind::Desktop)
    .risk(ToolRisk::Desktop)
    .question("Show the model your screen?");

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Self::Prepared>> {
        super::check_usable(cx)?;
        let window = args.window.filter(|title| !title.trim().is_empty());
        let (source, shown) = match (args.monitor, window) {
            (Some(_), Some(_)) => {
                return Err(ToolError::invalid("Give a monitor or a window, not both."));
            }
            (Some(number), None) => {
                (Some(ScreenSource::Monitor { number }), format!("monitor {number}"))
            }
            (None, Some(title)) => {
                let shown = format!("the window {title:?}");
                (Some(ScreenSource::Window { title }), shown)
            }
            (None, None) => (None, "the screen".to_owned()),
        };
        let access = Self::SPEC.access("");
        let label = Label::new("Looking at", "Looked at", shown);
        Ok(Plan::new((source, args.region), label).needs(access))
    }

    async fn run(&self, (source, region): Self::Prepared, cx: &RunContext) -> Result<Output> {
        let last = self.desktop.last_frame(&self.session).filter(|_| source.is_none());
        let subject = source.map_or(Subject::Around(None), Subject::Source);
        self.desktop.show(&self.session, take_screenshot(subject, region, last), cx).await
    }
}
