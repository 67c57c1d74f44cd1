//! What a property sets, and how much that matters to someone who points at an element.

use std::collections::HashMap;

use porthole_cdp::Element;
use serde_json::json;

use super::matched::Matched;
use crate::Result;
use crate::scripts::STYLES;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// Size, colour and spacing.
    Look,
    /// Position, alignment and visibility, and the rest of typography.
    Layout,
    Other,
}

/// The physical longhands of each property. With them `padding-inline` overrides `padding`.
pub struct Longhands(HashMap<String, Vec<String>>);

impl Longhands {
    /// Chromium's reply has no longhands for a value with `var()` or `inherit`, so the page is asked.
    pub async fn of(matched: &Matched, element: &Element) -> Result<Self> {
        Ok(Self(STYLES.call(element, "longhands", &[json!(matched.property_names())]).await?))
    }

    pub fn get(&self, property: &str) -> impl Iterator<Item = &str> {
        self.0.get(property).into_iter().flatten().map(String::as_str)
    }
}

pub fn relevance(longhand: &str) -> Relevance {
    let first_word = longhand.split('-').next().unwrap_or_default();
    let last_word = longhand.rsplit('-').next().unwrap_or_default();
    match (first_word, last_word) {
        ("width" | "height" | "min" | "max" | "aspect" | "padding" | "margin", _)
        | ("color" | "fill" | "stroke", "color" | "fill" | "stroke")
        | ("background", "color" | "image")
        | ("font", "size" | "weight")
        | ("line", "height")
        | ("row" | "column", "gap") => Relevance::Look,
        ("border", "color" | "width" | "radius") if !longhand.contains("image") => Relevance::Look,
        ("display" | "position" | "top" | "right" | "bottom" | "left" | "float" | "order", _)
        | ("flex" | "grid" | "align" | "justify" | "overflow" | "object" | "z", _)
        | ("opacity" | "visibility" | "pointer" | "letter", _)
        | ("font", "family" | "style")
        | ("text", "align" | "transform" | "line") => Relevance::Layout,
        _ => Relevance::Other,
    }
}

/// The inherited properties that people ask about when they point at text.
pub fn is_inherited(longhand: &str) -> bool {
    matches!(
        longhand,
        "color" | "font-family" | "font-size" | "font-weight" | "line-height" | "text-align"
    )
}
