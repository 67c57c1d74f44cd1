//! Finds the element that the agent means, and the point at which the mouse reaches it.

use std::fmt;

use porthole_protocol::PageRect;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Element, Frame, Point};
use crate::{BrowserError, Result};

/// Steps into a shadow root or a frame.
pub(crate) const INTO: &str = " >>> ";

pub(crate) enum Target {
    Ref(String),
    Selector(String),
}

/// What an action needs of its target, besides being visible and uncovered.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Needs {
    pub enabled: bool,
    /// The spot has to be its own, and not that of a control in it.
    pub itself: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Aim {
    Free(Spot),
    /// Such as "is disabled".
    Blocked {
        obstacle: String,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub point: Point,
    pub rect: PageRect,
}

impl Target {
    /// Takes a ref as it stands in a snapshot, with or without what surrounds it there.
    pub fn reference(text: &str) -> Option<Self> {
        let bare = text.trim().trim_matches(['[', ']', '@']).trim_start_matches("ref=");
        let is_ref = bare.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok());
        is_ref.then(|| Self::Ref(bare.to_owned()))
    }

    pub fn parse(text: &str) -> Self {
        Self::reference(text).unwrap_or_else(|| Self::Selector(text.to_owned()))
    }

    pub async fn find_in(&self, frame: &Frame) -> Result<Option<Element>> {
        match self {
            Self::Ref(name) => frame.find(&format!("porthole.byRef({})", json!(name))).await,
            Self::Selector(selector) => match follow(frame, selector).await {
                Err(BrowserError::Script(_)) => Err(BrowserError::invalid(format!(
                    "{selector:?} is not a valid selector. Give CSS, text=Words, or a ref."
                ))),
                found => found,
            },
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Ref(text) | Self::Selector(text)) = self;
        f.write_str(text)
    }
}

async fn follow(frame: &Frame, selector: &str) -> Result<Option<Element>> {
    let in_document = |step: &str| format!("porthole.bySelector({})", json!(step));
    let mut steps = selector.split(INTO);
    let mut found = frame.find(&in_document(steps.next().unwrap_or_default())).await?;
    for step in steps {
        let Some(outer) = found else { break };
        found = match outer.content_frame().await? {
            Some(inner) => inner.find(&in_document(step)).await?,
            None => {
                let in_shadow = "function (step) { return porthole.bySelector(step, this) }";
                outer.find(in_shadow, &[json!(step)]).await?
            }
        };
    }
    Ok(found)
}

impl Frame {
    /// A frame from another site is not even laid out before it has been in view.
    async fn reveal(&self) -> Result<()> {
        let mut frame = self.clone();
        while let Some(owner) = frame.owner().await? {
            owner.call("function () { this.scrollIntoViewIfNeeded() }", &[]).await?;
            frame = owner.frame;
        }
        Ok(())
    }
}

impl Element {
    /// A spot in the tab's viewport, with each frame on the way checked for what covers it.
    pub async fn aim(&self, needs: Needs) -> Result<Aim> {
        let mut aim = self.run("aim", &[json!(needs)]).await?;
        if matches!(aim, Aim::Blocked { .. }) {
            self.frame.reveal().await?;
        }
        let mut frame = self.frame.clone();
        while let Aim::Free(spot) = aim
            && let Some(owner) = frame.owner().await?
        {
            aim = owner.run("aimThrough", &[json!(spot)]).await?;
            frame = owner.frame;
        }
        Ok(aim)
    }

    /// Scrolls it into view, and gives its place in the tab's viewport.
    pub async fn reveal(&self) -> Result<PageRect> {
        let node = json!({ "objectId": self.object });
        self.frame.session.call("DOM.scrollIntoViewIfNeeded", node).await?;
        self.frame.calm().await;
        let rect: PageRect = self.run("boundsOf", &[]).await?;
        let (left, top) = self.frame.offset().await?;
        Ok(PageRect { x: rect.x + left, y: rect.y + top, ..rect })
    }
}
