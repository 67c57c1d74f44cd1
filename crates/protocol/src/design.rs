//! Design by hand: what an element offers to adjust, and the live preview of adjustments. The
//! window keeps the adjustments themselves, and sends them as a prompt with picks and proofs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{Image, PageRect, Pick, ProofTarget, SessionId};

/// An element as the code gives it, with no preview on the page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InspectedElement {
    /// None where it has no text of its own to edit.
    pub text: Option<String>,
    /// The computed values of the properties that were asked for.
    pub values: BTreeMap<String, String>,
    /// It names neither a class nor a text, so it outlasts any adjustment.
    pub selector: String,
    /// The ways in which a proof can name it, the most lasting first. None names a class.
    pub targets: Vec<ProofTarget>,
    pub tokens: Vec<DesignToken>,
    /// The page has light text on a dark ground.
    pub is_dark: bool,
    /// The indexes of the known targets that mean this element.
    #[serde(default)]
    pub matches: Vec<u32>,
}

/// A value that the project has a name for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DesignToken {
    pub name: String,
    pub origin: TokenOrigin,
    pub kind: TokenKind,
    /// As CSS that is valid at the element.
    pub value: String,
    /// The same without variables, and a length in pixels.
    pub resolved: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TokenOrigin {
    Variable,
    Tailwind,
    /// A utility class of another framework.
    Class,
    /// A font that the page uses.
    Font,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    Color,
    FontFamily,
    FontSize,
    FontWeight,
    LineHeight,
    Spacing,
    Radius,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PreviewEdit {
    pub id: String,
    pub selector: String,
    /// An element with another text has only taken this one's place, and is left alone.
    pub old_text: Option<String>,
    pub text: Option<String>,
    pub style: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// The agent, or a pick, is looking at the real page.
    pub is_paused: bool,
    /// An element that is not on the page is left out.
    pub shown: Vec<PreviewedElement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PreviewedElement {
    pub id: String,
    pub bounds: PageRect,
    /// What the browser computes for each adjusted property. One whose value it refuses is left out.
    pub values: BTreeMap<String, String>,
}

/// What lies under a drawing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Backdrop {
    /// The viewport as the user sees it, with the preview.
    pub picture: Image,
    pub region: Option<Pick>,
}

parameters! {
    /// Reads an element of the page that the panel shows.
    pub struct InspectElement {
        pub selector: String,
        pub properties: Vec<String>,
        /// The tokens of the project's files, which come back resolved.
        pub declared: Vec<DesignToken>,
        /// The targets of earlier proofs.
        pub known: Vec<ProofTarget>,
    }

    /// Replaces the preview. The page takes it off by itself unless it is renewed within seconds.
    pub struct PreviewDesign {
        pub edits: Vec<PreviewEdit>,
    }

    pub struct TakeBackdrop {
        /// The part of the viewport that was drawn on.
        pub bounds: PageRect,
    }

    /// Replays a proof against the workspace of a session, such as a card's.
    pub struct ProveDesign {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub name: String,
    }
}
