use std::sync::Arc;
use std::time::Duration;

use enigo::{Axis, Button};
use porthole_protocol::{Label, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::frame::Point;
use crate::input::Gesture;
use crate::screen::{Subject, take_screenshot};
use crate::{Desktop, DesktopError, Driver, keys};

const MAX_CHARS: usize = 5000;
const MAX_NOTCHES: u16 = 100;
const MAX_WAIT_SECONDS: f64 = 30.0;

pub struct ComputerTool {
    pub desktop: Desktop,
    pub driver: Arc<dyn Driver>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    action: Action,
    x: Option<f64>,
    y: Option<f64>,
    /// Where a drag ends
    to_x: Option<f64>,
    to_y: Option<f64>,
    button: Option<MouseButton>,
    /// To scroll; down by default
    direction: Option<Direction>,
    /// Notches to scroll, or seconds to wait
    amount: Option<f64>,
    text: Option<String>,
    /// Such as Enter or Ctrl+S
    key: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Screenshot,
    Move,
    Click,
    DoubleClick,
    Drag,
    Scroll,
    Type,
    Key,
    Wait,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MouseButton {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

pub enum Operation {
    Look { after: Duration },
    Act { at: Option<Point>, gesture: Gesture },
}

impl Tool for ComputerTool {
    type Args = Args;
    type Prepared = Operation;

    const SPEC: Spec<'static> = Spec::new(
        "computer",
        "Use the user's mouse and keyboard. x and y are pixels of the last \
         screenshot, and each action gives a new one. For web pages, use browser.",
    )
    .kind(ToolKind::Desktop)
    .risk(ToolRisk::Desktop)
    .question("Let the agent see your screen, and use your mouse and keyboard?");

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Operation>> {
        super::check_usable(cx)?;
        let access = Self::SPEC.access("");
        let plan = Plan::new(self.operation(&args)?, label(&args)).needs(access);
        Ok(match (args.action, args.text) {
            (Action::Type, Some(code)) => {
                plan.preview(View::Code { language: String::new(), code })
            }
            (Action::Wait, _) => plan.waiting(),
            _ => plan,
        })
    }

    async fn run(&self, operation: Operation, cx: &RunContext) -> Result<Output> {
        let Self { desktop, driver } = self;
        match operation {
            Operation::Look { after } => {
                let waited = cx.cancelled().run_until_cancelled(tokio::time::sleep(after)).await;
                waited.ok_or(ToolError::Cancelled)?;
            }
            Operation::Act { at, gesture } => {
                desktop.perform(driver, at, &gesture, cx.cancelled()).await?;
            }
        }
        let last = desktop.last_frame(driver.session());
        let screenshot = take_screenshot(Subject::Around(last.map(|frame| frame.area)), None, None);
        desktop.show(driver.session(), screenshot, cx).await
    }
}

impl ComputerTool {
    fn operation(&self, args: &Args) -> Result<Operation> {
        let needs = |names: &str| ToolError::invalid(format!("This action needs {names}."));
        let at = self.point(args.x, args.y)?;
        let button = match args.button {
            None | Some(MouseButton::Left) => Button::Left,
            Some(MouseButton::Right) => Button::Right,
            Some(MouseButton::Middle) => Button::Middle,
        };
        let gesture = match args.action {
            Action::Screenshot => return Ok(Operation::Look { after: Duration::ZERO }),
            Action::Wait => {
                return Ok(Operation::Look { after: wait(args.amount.unwrap_or(1.0))? });
            }
            Action::Move => at.map(|_| Gesture::Move).ok_or_else(|| needs("x and y"))?,
            Action::Click => Gesture::Click { button, times: 1 },
            Action::DoubleClick => Gesture::Click { button, times: 2 },
            Action::Drag => {
                let to = self.point(args.to_x, args.to_y)?;
                Gesture::Drag { to: to.ok_or_else(|| needs("toX and toY"))? }
            }
            Action::Scroll => scroll(args.direction, args.amount.unwrap_or(3.0)),
            Action::Type => typing(args.text.as_deref().ok_or_else(|| needs("text"))?)?,
            Action::Key => {
                let written = args.key.as_ref().or(args.text.as_ref());
                Gesture::Chord(keys::chord(written.ok_or_else(|| needs("key"))?)?)
            }
        };
        Ok(Operation::Act { at, gesture })
    }

    fn point(&self, x: Option<f64>, y: Option<f64>) -> Result<Option<Point>> {
        let (x, y) = match (x, y) {
            (None, None) => return Ok(None),
            (Some(x), Some(y)) => (x, y),
            _ => return Err(ToolError::invalid("Give both coordinates of a point.")),
        };
        let frame = self.desktop.last_frame(self.driver.session());
        Ok(Some(frame.ok_or(DesktopError::NoScreenshot)?.point(x, y)?))
    }
}

fn wait(seconds: f64) -> Result<Duration> {
    if !(0.0..=MAX_WAIT_SECONDS).contains(&seconds) {
        return Err(ToolError::invalid(format!("Wait for 0 to {MAX_WAIT_SECONDS} seconds.")));
    }
    Ok(Duration::from_secs_f64(seconds))
}

fn scroll(direction: Option<Direction>, amount: f64) -> Gesture {
    let (axis, sign) = match direction {
        None | Some(Direction::Down) => (Axis::Vertical, 1),
        Some(Direction::Up) => (Axis::Vertical, -1),
        Some(Direction::Right) => (Axis::Horizontal, 1),
        Some(Direction::Left) => (Axis::Horizontal, -1),
    };
    let most = f64::from(MAX_NOTCHES);
    Gesture::Scroll { axis, notches: sign * amount.clamp(-most, most).round() as i32 }
}

fn typing(text: &str) -> Result<Gesture> {
    if text.chars().count() > MAX_CHARS {
        return Err(ToolError::invalid(format!("Type at most {MAX_CHARS} letters at a time.")));
    }
    Ok(Gesture::Type(text.to_owned()))
}

fn label(args: &Args) -> Label {
    let place = |x: Option<f64>, y: Option<f64>| match x.zip(y) {
        Some((x, y)) => format!("({x}, {y}) on the desktop"),
        None => "the pointer".to_owned(),
    };
    let at = place(args.x, args.y);
    match args.action {
        Action::Screenshot => Label::new("Looking at", "Looked at", "the screen"),
        Action::Wait => Label::new("Waiting for", "Waited for", "the screen"),
        Action::Move => Label::new("Pointing at", "Pointed at", at),
        Action::Click => Label::new("Clicking at", "Clicked at", at),
        Action::DoubleClick => Label::new("Double-clicking at", "Double-clicked at", at),
        Action::Drag => Label::new("Dragging to", "Dragged to", place(args.to_x, args.to_y)),
        Action::Scroll => Label::new("Scrolling at", "Scrolled at", at),
        Action::Type => Label::new("Typing", "Typed", "on the desktop"),
        Action::Key => {
            let key = args.key.as_ref().or(args.text.as_ref());
            Label::new("Pressing", "Pressed", key.cloned().unwrap_or_default())
        }
    }
}
