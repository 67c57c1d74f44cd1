//! One step of a proof, and the words in which it is shown.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Viewport;

/// In a step's texts, this stands for a word that is new in each replay.
pub const UNIQUE: &str = "{unique}";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProofStep {
    pub action: ProofAction,
    #[serde(flatten)]
    pub locator: ProofTarget,
    /// To fill, type, select or expect. A secret is {env:PROOF_NAME}. {unique} is new in each run
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// For dialog, which follows the step that opens it. A prompt's text is the value
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accept: Option<bool>,
    /// To press, or to hold during a click
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<ProofButton>,
    /// Of clicks, or of expected matches
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// Where a drag ends
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Box<ProofTarget>>,
    /// Where a scroll ends: left and top, in pixels
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<[i32; 2]>,
    /// To upload, from the project
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<String>>,
    /// From 1, in the order of opening
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<u32>,
    /// For resize
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<ProofViewport>,
    /// To open, or to expect, as /orders/*
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// All of the target's text
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absent: Option<bool>,
    /// It does not appear even for a while, as a toast does
    #[serde(skip_serializing_if = "Option::is_none")]
    pub never: Option<bool>,
    /// CSS properties and their computed values
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<BTreeMap<String, String>>,
    /// Expects one such as POST /api/items/*
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_console_errors: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofAction {
    Open,
    Reload,
    Back,
    Forward,
    Click,
    Hover,
    Drag,
    Scroll,
    Fill,
    Type,
    Select,
    Press,
    Upload,
    Dialog,
    Tab,
    Resize,
    #[default]
    Expect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofButton {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProofTarget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// With role, as in a snapshot
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// CSS, where role and name will not do
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// CSS of a container, such as a row
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// A part of the container's text, or else of the target's
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_text: Option<String>,
    /// Fractions of the target's width and height
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProofViewport {
    pub width: u32,
    pub height: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mobile: Option<bool>,
}

impl From<Viewport> for ProofViewport {
    fn from(Viewport { width, height, mobile, .. }: Viewport) -> Self {
        Self { width, height, mobile: mobile.then_some(true) }
    }
}

impl From<ProofViewport> for Viewport {
    fn from(ProofViewport { width, height, mobile }: ProofViewport) -> Self {
        Self { width, height, mobile: mobile == Some(true), ..Self::default() }
    }
}

impl fmt::Display for ProofViewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = if self.mobile == Some(true) { " on a phone" } else { "" };
        write!(f, "{}×{}{device}", self.width, self.height)
    }
}

impl ProofTarget {
    pub fn is_named(&self) -> bool {
        self.role.is_some() || self.selector.is_some()
    }
}

impl fmt::Display for ProofTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.role.as_deref().or(self.selector.as_deref()).unwrap_or_default())?;
        if let Some(name) = &self.name {
            write!(f, " {name:?}")?;
        }
        if let Some(container) = &self.within {
            write!(f, " in {container}")?;
        }
        match &self.has_text {
            Some(text) => write!(f, " with {text:?}"),
            None => Ok(()),
        }
    }
}

impl ProofStep {
    pub fn of(action: ProofAction) -> Self {
        Self { action, ..Self::default() }
    }

    pub fn on(action: ProofAction, locator: ProofTarget) -> Self {
        Self { action, locator, ..Self::default() }
    }

    pub fn open(url: &str) -> Self {
        Self { url: Some(url.to_owned()), ..Self::of(ProofAction::Open) }
    }

    pub fn target(&self) -> Option<ProofTarget> {
        self.locator.is_named().then(|| self.locator.clone())
    }

    /// The variable that its value stands for.
    pub fn variable(&self) -> Option<&str> {
        self.value.as_deref()?.strip_prefix("{env:")?.strip_suffix('}')
    }

    /// Makes its value stand for a variable.
    pub fn set_variable(&mut self, name: &str) {
        self.value = Some(format!("{{env:{name}}}"));
    }

    /// The texts in which [`UNIQUE`] may stand.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { locator, value, url, text, contains, request, to, .. } = self;
        let targets = [locator].into_iter().chain(to.as_deref_mut());
        let of_targets = targets.flat_map(|it| [&mut it.name, &mut it.has_text]);
        of_targets.chain([value, url, text, contains, request]).flatten()
    }

    pub fn is_dialog(&self) -> bool {
        self.action == ProofAction::Dialog
    }

    pub fn is_expectation(&self) -> bool {
        self.action == ProofAction::Expect
    }

    pub fn dismisses(&self) -> bool {
        self.accept == Some(false)
    }

    pub fn expects_absence(&self) -> bool {
        self.absent == Some(true) || self.never == Some(true) || self.count == Some(0)
    }

    /// What it expects of its target or its request, in words.
    pub fn expectations(&self) -> Vec<String> {
        let mut all = Vec::new();
        all.extend(self.visible.map(|_| "to be visible".to_owned()));
        all.extend(self.absent.map(|_| "to be absent".to_owned()));
        all.extend(self.never.map(|_| "never to appear".to_owned()));
        all.extend(self.count.map(|count| format!("to have a count of {count}")));
        all.extend(self.text.iter().map(|text| format!("to say {text:?}")));
        all.extend(self.contains.iter().map(|text| format!("to contain {text:?}")));
        all.extend(self.value.iter().map(|value| format!("to hold {value:?}")));
        all.extend(self.checked.map(|is| format!("to be {}checked", if is { "" } else { "un" })));
        all.extend(self.status.map(|status| format!("to be answered with {status}")));
        let styles = self.style.iter().flatten();
        all.extend(styles.map(|(property, value)| format!("to have {property}: {value}")));
        all
    }

    fn write_click(&self, f: &mut fmt::Formatter<'_>, target: &str) -> fmt::Result {
        let verb = match (self.button, self.count) {
            (Some(ProofButton::Right), _) => "Right-click",
            (Some(ProofButton::Middle), _) => "Middle-click",
            (_, Some(2)) => "Double-click",
            (_, Some(3)) => "Triple-click",
            _ => "Click",
        };
        write!(f, "{verb} {target}")?;
        self.key.iter().try_for_each(|key| write!(f, ", holding {key}"))
    }

    fn write_expectation(&self, f: &mut fmt::Formatter<'_>, target: &str) -> fmt::Result {
        let expected = self.expectations().join(" and ");
        match (&self.request, &self.url) {
            (Some(request), _) if expected.is_empty() => write!(f, "Expect {request} to succeed"),
            (Some(request), _) => write!(f, "Expect {request} {expected}"),
            (None, Some(url)) => write!(f, "Expect the address to be {url}"),
            (None, None) if target.is_empty() => f.write_str("Expect no console errors"),
            (None, None) => write!(f, "Expect {target} {expected}"),
        }
    }
}

impl fmt::Display for ProofStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target().map(|target| target.to_string()).unwrap_or_default();
        let place = if target.is_empty() { String::new() } else { format!(" in {target}") };
        let [value, key, url] =
            [&self.value, &self.key, &self.url].map(|it| it.as_deref().unwrap_or_default());
        match self.action {
            ProofAction::Open => write!(f, "Open {url}"),
            ProofAction::Reload => f.write_str("Reload"),
            ProofAction::Back => f.write_str("Go back"),
            ProofAction::Forward => f.write_str("Go forward"),
            ProofAction::Click => self.write_click(f, &target),
            ProofAction::Hover => write!(f, "Hover over {target}"),
            ProofAction::Drag => {
                write!(f, "Drag {target} to {}", self.to.clone().unwrap_or_default())
            }
            ProofAction::Scroll => match self.offset.unwrap_or_default() {
                [0, top] => write!(f, "Scroll to {top} px{place}"),
                [left, top] => write!(f, "Scroll to {left} px across and {top} px down{place}"),
            },
            ProofAction::Fill => write!(f, "Fill {target} with {value:?}"),
            ProofAction::Type => write!(f, "Type {value:?}{place}"),
            ProofAction::Select => write!(f, "Select {value:?}{place}"),
            ProofAction::Press => write!(f, "Press {key}{place}"),
            ProofAction::Upload => {
                write!(f, "Upload {}{place}", self.files.as_deref().unwrap_or_default().join(", "))
            }
            ProofAction::Dialog if self.dismisses() => f.write_str("Dismiss the dialog"),
            ProofAction::Dialog if self.value.is_none() => f.write_str("Accept the dialog"),
            ProofAction::Dialog => write!(f, "Answer the dialog with {value:?}"),
            ProofAction::Tab => write!(f, "Go to tab {}", self.tab.unwrap_or_default()),
            ProofAction::Resize => {
                f.write_str("Resize")?;
                self.viewport.iter().try_for_each(|size| write!(f, " to {size}"))
            }
            ProofAction::Expect => self.write_expectation(f, &target),
        }
    }
}
