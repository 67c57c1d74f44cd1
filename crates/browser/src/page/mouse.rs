//! Clicks and drags, made of the events that a hand on a mouse would give.

use std::task::Poll;

use porthole_protocol::{KeyInput, Modifiers, MouseAction, MouseInput};

use super::{Page, Point, keys};
use crate::Result;

const DRAG_STEPS: u8 = 5;

/// The numbers are those of the DOM's `MouseEvent.button`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Button {
    #[default]
    Left = 0,
    Middle = 1,
    Right = 2,
}

#[derive(Clone, Copy)]
pub(crate) struct Click {
    pub button: Button,
    /// Two for a double click.
    pub count: u8,
    pub modifiers: Modifiers,
}

impl Default for Click {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, modifiers: Modifiers::default() }
    }
}

impl Button {
    /// The button's bit in the DOM's `MouseEvent.buttons`.
    fn bit(self) -> u8 {
        match self {
            Self::Left => 1,
            Self::Right => 2,
            Self::Middle => 4,
        }
    }
}

impl Page {
    pub async fn move_to(&self, point: Point) -> Result<()> {
        self.mouse(event(MouseAction::Move, point)).await
    }

    /// Returns once a move with no button held is sent. Chromium holds it back until the next frame
    /// unless a press comes behind it, so that press must not wait. The next move does.
    pub async fn send_move(&self, input: MouseInput) -> Result<()> {
        let move_lock = self.read(|tab| tab.move_lock.clone())?.lock_owned().await;
        let page = self.clone();
        let mut moving = Box::pin(async move {
            let _move_lock = move_lock;
            page.mouse(input).await
        });
        if let Poll::Ready(outcome) = futures::poll!(&mut moving) {
            return outcome;
        }
        tokio::spawn(moving);
        Ok(())
    }

    pub async fn click(&self, point: Point) -> Result<()> {
        self.click_with(point, Click::default()).await
    }

    pub async fn click_with(&self, point: Point, click: Click) -> Result<()> {
        let Click { button, count, modifiers } = click;
        let clicking = async {
            for clicks in 1..=count {
                let up = event(MouseAction::Up, point);
                let up = MouseInput { button: button as u8, clicks, modifiers, ..up };
                self.mouse(MouseInput { action: MouseAction::Down, buttons: button.bit(), ..up })
                    .await?;
                self.mouse(up).await?;
            }
            Ok(())
        };
        self.holding(modifiers, clicking).await
    }

    /// A move is held back until the next frame, unless a press comes right behind it.
    pub async fn move_and_click(&self, point: Point, click: Click) -> Result<()> {
        tokio::try_join!(biased; self.move_to(point), self.click_with(point, click)).map(drop)
    }

    /// Presses at `from`, moves through each point of `path`, and lets go at the last.
    pub async fn drag(&self, from: Point, path: &[Point], modifiers: Modifiers) -> Result<()> {
        let held = |action, at| MouseInput { buttons: 1, modifiers, ..event(action, at) };
        let dragging = async {
            self.move_to(from).await?;
            self.mouse(held(MouseAction::Down, from)).await?;
            let mut at = from;
            for &to in path {
                self.move_held(at, to, modifiers).await?;
                at = to;
            }
            self.mouse(MouseInput { buttons: 0, ..held(MouseAction::Up, at) }).await
        };
        self.holding(modifiers, dragging).await
    }

    /// Presses the button and moves a little, which is what begins a drag.
    pub async fn grab(&self, at: Point) -> Result<()> {
        let aside = Point { x: at.x + 6.0, y: at.y + 6.0 };
        self.mouse(MouseInput { buttons: 1, ..event(MouseAction::Down, at) }).await?;
        self.mouse(MouseInput { buttons: 1, ..event(MouseAction::Move, aside) }).await?;
        self.wait_until_stable(&self.main()).await;
        Ok(())
    }

    /// Ends a drag that [`Self::grab`] began.
    pub async fn drop_at(&self, from: Point, to: Point) -> Result<()> {
        self.move_held(from, to, Modifiers::default()).await?;
        self.mouse(event(MouseAction::Up, to)).await
    }

    /// Moves in steps, since drag libraries follow the way.
    async fn move_held(&self, from: Point, to: Point, modifiers: Modifiers) -> Result<()> {
        for step in 1..=DRAG_STEPS {
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            let point =
                Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
            self.mouse(MouseInput { buttons: 1, modifiers, ..event(MouseAction::Move, point) })
                .await?;
            self.wait_until_stable(&self.main()).await;
        }
        Ok(())
    }

    /// Some pages follow the modifier keys themselves, and not a mouse event's flags.
    async fn holding(
        &self,
        modifiers: Modifiers,
        gesture: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let held = keys::held_for(modifiers);
        for key in &held {
            self.key(key).await?;
        }
        let outcome = gesture.await;
        for key in held.into_iter().rev() {
            self.key(&KeyInput { down: false, modifiers: Modifiers::default(), ..key }).await?;
        }
        outcome
    }
}

/// An event of the left button, with nothing held.
fn event(action: MouseAction, Point { x, y }: Point) -> MouseInput {
    let clicks = (action != MouseAction::Move).into();
    MouseInput { action, x, y, button: 0, buttons: 0, clicks, modifiers: Modifiers::default() }
}
