use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Image;

/// An element, or a region, that the person or the agent pointed at. A region is described by the
/// smallest element that holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Pick {
    pub url: String,
    pub role: String,
    pub text: String,
    /// ` >>> ` steps into a shadow root or a frame.
    pub selector: String,
    pub html: String,
    pub bounds: PageRect,
    /// The line to edit: the first link of the chain, unless the user chose another.
    pub source: Option<SourcePlace>,
    /// The places that have a part in the element, the likeliest to be edited first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<ChainLink>>", optional)]
    pub chain: Vec<ChainLink>,
    /// The components around it, innermost first.
    pub components: Vec<PickedComponent>,
    pub styles: Vec<CssValue>,
    /// The rules that decide some property of the element. Size, colour and spacing come first.
    pub rules: Vec<WinningRule>,
    /// The CSS variables that those rules use, directly or through other variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<CssVariable>>", optional)]
    pub variables: Vec<CssVariable>,
    /// For a region, the elements inside it.
    pub region: Option<Vec<PickTarget>>,
    pub picture: Option<Image>,
}

/// A place in the project's source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourcePlace {
    /// Relative to the project.
    pub path: String,
    /// From 1. Absent where only the file is known.
    pub line: Option<u32>,
}

/// One of the places that have a part in an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChainLink {
    pub place: SourcePlace,
    pub role: LinkRole,
    /// How the line began when it was picked, by which it is found again after an edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub code: Option<String>,
}

impl ChainLink {
    pub fn new(place: SourcePlace, role: LinkRole) -> Self {
        Self { place, role, code: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LinkRole {
    /// The element's own text and props are written here.
    Source,
    /// The place fits the element, but nothing proves that it is the source.
    Candidate,
    /// The tag in a component that passes on what it is given. `uses` counts its call sites.
    Wrapper { name: String, uses: u32 },
    /// The element's text, in a translation or data file.
    Text,
    /// A call site of a component around the element.
    Usage { name: String },
}

/// In CSS pixels, from the top left of the page's viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct PageRect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PickedComponent {
    pub name: String,
    pub used_at: Option<SourcePlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CssValue {
    pub property: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WinningRule {
    pub selector: String,
    /// Only those that no other rule overrides.
    pub declarations: Vec<CssValue>,
    pub source: Option<SourcePlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CssVariable {
    pub name: String,
    /// Absent where the variable is not set.
    pub value: Option<String>,
    /// The selector of the rule that sets it.
    pub selector: Option<String>,
    pub source: Option<SourcePlace>,
}

/// An element in brief: enough to highlight it and to name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PickTarget {
    pub bounds: PageRect,
    /// Such as `button.pay`.
    pub element: String,
    pub text: String,
    pub component: Option<String>,
    pub source: Option<SourcePlace>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<ChainLink>>", optional)]
    pub chain: Vec<ChainLink>,
}

/// What the person does while picking. The panel draws the highlight, so the page is not touched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PickCommand {
    /// Highlights the element at this point of the viewport.
    Hover {
        x: f64,
        y: f64,
    },
    Parent,
    /// Goes back down the way that `Parent` came, or else to the first child.
    Child,
    NextSibling,
    PreviousSibling,
    /// Picks the highlighted element. The ticket tells the window that asked from the others.
    Take {
        ticket: String,
    },
    TakeRegion {
        ticket: String,
        bounds: PageRect,
    },
    Leave,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PickUpdate {
    Highlighted { target: Option<PickTarget> },
    Taken { ticket: String, pick: Box<Pick> },
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.path),
            None => write!(f, "{} (file only)", self.path),
        }
    }
}

impl fmt::Display for PageRect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}×{:.0} at {:.0},{:.0}", self.width, self.height, self.x, self.y)
    }
}

impl fmt::Display for CssValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.property, self.value)
    }
}

impl fmt::Display for CssVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = &self.value else { return write!(f, "{} is not set", self.name) };
        write!(f, "{}: {value}", self.name)?;
        if let Some(selector) = &self.selector {
            write!(f, " in {selector}")?;
        }
        match &self.source {
            Some(place) => write!(f, " at {place}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for PickedComponent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.used_at {
            Some(place) => write!(f, "{} (used at {place})", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}

impl fmt::Display for WinningRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {{ {} }}", self.selector, joined(&self.declarations, "; "))?;
        match &self.source {
            Some(place) => write!(f, " at {place}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for PickTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.element, self.text)?;
        let is_unsure = self.chain.first().is_some_and(|link| link.role == LinkRole::Candidate);
        match &self.source {
            Some(place) if is_unsure => write!(f, " perhaps at {place}"),
            Some(place) => write!(f, " at {place}"),
            None => Ok(()),
        }
    }
}

/// The pick as a model reads it.
impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.region {
            Some(inside) => {
                writeln!(f, "A region on {} ({})", self.url, self.bounds)?;
                write_list(f, "It holds", inside)?;
                writeln!(f, "The element around it: {}", self.role)?;
            }
            None => writeln!(f, "{} {:?} on {} ({})", self.role, self.text, self.url, self.bounds)?,
        }
        self.write_sources(f)?;
        if !self.components.is_empty() {
            writeln!(f, "Components, innermost first: {}", joined(&self.components, ", "))?;
        }
        let link = self.chain.iter().find(|link| Some(&link.place) == self.source.as_ref());
        if let Some(code) = link.and_then(|link| link.code.as_ref()) {
            writeln!(f, "Code of the source line: {code}")?;
        }
        writeln!(f, "Selector: {}", self.selector)?;
        write_list(f, "CSS rules that win", &self.rules)?;
        write_list(f, "CSS variables", &self.variables)?;
        if !self.styles.is_empty() {
            writeln!(f, "Computed: {}", joined(&self.styles, "; "))?;
        }
        write!(f, "HTML: {}", self.html)
    }
}

impl Pick {
    fn write_sources(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(source) = &self.source else { return writeln!(f, "Source: unknown") };
        let candidates = self.chain.iter().filter(|link| link.role == LinkRole::Candidate);
        let candidates: Vec<_> = candidates.map(|link| &link.place).collect();
        let is_chosen = self.chain.first().is_some_and(|link| link.place != *source);
        if is_chosen {
            writeln!(f, "Source: {source} (chosen by the user)")?;
        } else if candidates.is_empty() {
            writeln!(f, "Source: {source}")?;
        } else {
            writeln!(
                f,
                "Source: not certain. Candidates, best first: {}",
                joined(&candidates, ", ")
            )?;
        }
        for ChainLink { place, role, .. } in &self.chain {
            match role {
                LinkRole::Source if is_chosen => writeln!(f, "Its text and props: {place}")?,
                LinkRole::Wrapper { name, uses: 0 | 1 } => {
                    writeln!(f, "Wrapper: {name} at {place}")?;
                }
                LinkRole::Wrapper { name, uses } => {
                    writeln!(f, "Shared wrapper: {name} at {place}, used in {uses} places")?;
                }
                LinkRole::Text => writeln!(f, "Text: {place}")?,
                LinkRole::Source | LinkRole::Candidate | LinkRole::Usage { .. } => {}
            }
        }
        Ok(())
    }
}

fn joined(items: &[impl fmt::Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

fn write_list(f: &mut fmt::Formatter<'_>, title: &str, items: &[impl fmt::Display]) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(f, "{title}:\n  {}", joined(items, "\n  "))
}
