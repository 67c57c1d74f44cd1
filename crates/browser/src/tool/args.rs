//! The arguments as a model writes them, and the action that they come to.

use std::path::PathBuf;
use std::time::Duration;

use porthole_protocol::{KeyInput, Label, Modifiers};
use porthole_text::clip;
use schemars::JsonSchema;
use serde::Deserialize;

use super::fill::Entry;
use super::input_args::{InputArgs, parse_route, typed_text};
use super::overrides::Override;
use super::pointer::{Place, Route};
use crate::page::{Click, Navigation, Target, parse_chord};
use crate::{BrowserError, Result, address};

const DEFAULT_WAIT: Duration = Duration::from_secs(15);
const MAX_WAIT: Duration = Duration::from_secs(120);
const MAX_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Name,
    url: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// CSS or text=Words
    selector: Option<String>,
    value: Option<String>,
    key: Option<String>,
    text: Option<String>,
    expression: Option<String>,
    accept: Option<bool>,
    to: Option<String>,
    #[serde(flatten)]
    input: InputArgs,
    #[serde(default)]
    files: Vec<String>,
    tab: Option<usize>,
    width: Option<u32>,
    height: Option<u32>,
    /// ms
    timeout: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Name {
    #[serde(alias = "navigate", alias = "goto")]
    Open,
    Back,
    Forward,
    Reload,
    Snapshot,
    Screenshot,
    Click,
    Hover,
    Fill,
    Type,
    Select,
    Press,
    Scroll,
    Drag,
    Upload,
    Dialog,
    Wait,
    Tabs,
    Resize,
    Console,
    Network,
    Evaluate,
    Pick,
    Diagnostics,
    TakeOver,
    Close,
    Emulate,
    Mock,
}

pub(super) enum Action {
    /// An action that may change the page, so its result tells what changed.
    Act(Act),
    /// An action that only reads.
    Query(Query),
    /// The next two actions wait for the user.
    AskPick {
        reason: String,
    },
    AskTakeOver {
        reason: String,
    },
    /// Closes a tab by its number, or else the browser.
    Close {
        tab: Option<usize>,
    },
}

pub(super) enum Act {
    Go(Navigation),
    Click(Place, Click),
    Hover(Place),
    Fill(Vec<(Target, String)>, Entry),
    TypeAtFocus(String),
    Press(Option<Target>, KeyInput, u8),
    Scroll(Option<Target>, Option<String>),
    Drag(Place, Route, Modifiers),
    Upload(Option<Target>, Vec<PathBuf>),
    Dialog { accept: bool, value: Option<String> },
    Wait { until: Until, time: Duration },
    NewTab(url::Url),
    SwitchTab(usize),
    Resize { width: u32, height: u32 },
    Evaluate(String),
    Override(Override),
}

impl Act {
    /// Whether the action is about how the page looks, so that its text tells too little.
    pub fn is_visual(&self) -> bool {
        match self {
            Self::Go(Navigation::To(_) | Navigation::Reload)
            | Self::NewTab(_)
            | Self::Click(Place::Viewport(_) | Place::In(_, Some(_)), _)
            | Self::Hover(_)
            | Self::Scroll(..)
            | Self::Drag(..)
            | Self::Resize { .. }
            | Self::Override(_) => true,
            Self::Go(Navigation::Back | Navigation::Forward)
            | Self::SwitchTab(_)
            | Self::Click(Place::In(_, None), _)
            | Self::Fill(..)
            | Self::TypeAtFocus(_)
            | Self::Press(..)
            | Self::Upload(..)
            | Self::Dialog { .. }
            | Self::Wait { .. }
            | Self::Evaluate(_) => false,
        }
    }
}

pub(super) enum Until {
    Text(String),
    Visible(Target),
    TimeIsUp,
}

pub(super) enum Query {
    Snapshot(Option<Target>),
    Screenshot(Option<Target>),
    Tabs,
    Console,
    Network { filter: Option<String> },
    Diagnostics,
    Pick(Target),
}

impl Args {
    /// The paths to upload, as they were written.
    pub(super) fn uploads(&self) -> Vec<String> {
        match self.action {
            Name::Upload if self.files.is_empty() => self.value.iter().cloned().collect(),
            Name::Upload => self.files.clone(),
            _ => Vec::new(),
        }
    }

    /// `wait` keeps to its time by itself, and the user takes as long as they need.
    pub(super) fn timeout(&self) -> Option<Duration> {
        let has_own_time = matches!(self.action, Name::Wait | Name::TakeOver);
        let given = self.timeout.filter(|ms| *ms > 0 && !has_own_time);
        given.map(|ms| Duration::from_millis(ms).min(MAX_TIMEOUT))
    }

    pub(super) fn url_to_open(&mut self) -> Option<&mut String> {
        self.url.as_mut().filter(|_| matches!(self.action, Name::Open | Name::Tabs))
    }

    pub(super) fn action(&self, uploads: Vec<PathBuf>) -> Result<Action> {
        let target = self.target()?;
        let reason = |usual: &str| given(&self.text).unwrap_or(usual).to_owned();
        let query = match self.action {
            Name::Snapshot => Query::Snapshot(target),
            Name::Screenshot => Query::Screenshot(target),
            Name::Tabs if self.tab.is_none() && given(&self.url).is_none() => Query::Tabs,
            Name::Console => Query::Console,
            Name::Network => {
                let filter = [&self.value, &self.url, &self.text].into_iter().find_map(given);
                Query::Network { filter: filter.map(str::to_owned) }
            }
            Name::Diagnostics => Query::Diagnostics,
            Name::Pick => match target {
                Some(target) => Query::Pick(target),
                None => return Ok(Action::AskPick { reason: reason("Point at what you mean.") }),
            },
            Name::TakeOver => {
                return Ok(Action::AskTakeOver { reason: reason("Take over in the browser.") });
            }
            Name::Close => return Ok(Action::Close { tab: self.tab }),
            _ => return self.act(target, uploads).map(Action::Act),
        };
        Ok(Action::Query(query))
    }

    fn act(&self, target: Option<Target>, uploads: Vec<PathBuf>) -> Result<Act> {
        let needed = |target: Option<Target>| target.ok_or_else(|| missing("a ref or a selector"));
        let url = || address::complete(given(&self.url).ok_or_else(|| missing("a url"))?);
        let value = || self.value.clone().or(self.text.clone()).ok_or_else(|| missing("a value"));
        Ok(match self.action {
            Name::Back => Act::Go(Navigation::Back),
            Name::Forward => Act::Go(Navigation::Forward),
            Name::Reload => Act::Go(Navigation::Reload),
            Name::Click => Act::Click(self.input.place(target)?, self.input.click()?),
            Name::Hover => Act::Hover(self.input.place(target)?),
            Name::Fill if self.input.has_fields() => Act::Fill(self.input.fields()?, Entry::InForm),
            Name::Fill => Act::Fill(vec![(needed(target)?, value()?)], Entry::Fill),
            Name::Select => Act::Fill(vec![(needed(target)?, value()?)], Entry::Select),
            Name::Type => match target {
                Some(target) => Act::Fill(vec![(target, typed_text(value()?)?)], Entry::Type),
                None => Act::TypeAtFocus(typed_text(value()?)?),
            },
            Name::Press => {
                let key = self.key.as_ref().or(self.value.as_ref());
                let chord = self.input.chord(key.ok_or_else(|| missing("a key"))?);
                Act::Press(target, parse_chord(&chord)?, self.input.presses()?)
            }
            Name::Scroll => Act::Scroll(target, given(&self.value).map(str::to_lowercase)),
            Name::Drag => {
                let to = given(&self.to).or(given(&self.value));
                let to = to.ok_or_else(|| missing("to, the ref, selector or x,y to drop on"))?;
                Act::Drag(self.input.place(target)?, parse_route(to)?, self.input.modifiers()?)
            }
            Name::Upload if uploads.is_empty() => return Err(missing("files")),
            Name::Upload => Act::Upload(target, uploads),
            Name::Dialog => {
                Act::Dialog { accept: self.accept.unwrap_or(true), value: value().ok() }
            }
            Name::Wait => self.wait(target)?,
            Name::Tabs => match self.tab {
                Some(tab) => Act::SwitchTab(tab),
                None => Act::NewTab(url()?),
            },
            Name::Resize => match (self.width, self.height) {
                (Some(width), Some(height)) => Act::Resize { width, height },
                _ => return Err(missing("a width and a height")),
            },
            Name::Evaluate => Act::Evaluate(
                given(&self.expression).ok_or_else(|| missing("an expression"))?.into(),
            ),
            Name::Emulate => Act::Override(Override::emulate(&value().unwrap_or_default())?),
            Name::Mock => Act::Override(Override::mock(given(&self.url), given(&self.value))?),
            _ => Act::Go(Navigation::To(url()?)),
        })
    }

    fn wait(&self, target: Option<Target>) -> Result<Act> {
        let until = match (given(&self.text).or(given(&self.value)), target) {
            (Some(text), _) => Until::Text(text.to_owned()),
            (None, Some(target)) => Until::Visible(target),
            (None, None) if self.timeout.is_some() => Until::TimeIsUp,
            (None, None) => return Err(missing("a text or a selector to wait for")),
        };
        let time = self.timeout.map_or(DEFAULT_WAIT, Duration::from_millis).min(MAX_WAIT);
        Ok(Act::Wait { until, time })
    }

    fn target(&self) -> Result<Option<Target>> {
        let Some(reference) = given(&self.reference) else {
            return Ok(given(&self.selector).map(Target::parse));
        };
        Target::reference(reference).map(Some).ok_or_else(|| {
            BrowserError::invalid(format!(
                "{reference:?} is not a ref. Take one such as e5 from a snapshot, or give a selector."
            ))
        })
    }

    pub(super) fn label(&self) -> Label {
        let (doing, done, usual) = match self.action {
            Name::Open => ("Opening", "Opened", ""),
            Name::Back => ("Going", "Went", "back"),
            Name::Forward => ("Going", "Went", "forward"),
            Name::Reload => ("Reloading", "Reloaded", "the page"),
            Name::Snapshot => ("Reading", "Read", "the page"),
            Name::Screenshot => ("Looking at", "Looked at", "the page"),
            Name::Click => {
                let (doing, done) = self.input.click_verbs();
                (doing, done, "a point")
            }
            Name::Hover => ("Hovering over", "Hovered over", "a point"),
            Name::Fill => ("Filling", "Filled", "a form"),
            Name::Type => ("Typing into", "Typed into", "the page"),
            Name::Select => ("Choosing in", "Chose in", ""),
            Name::Press => ("Pressing", "Pressed", ""),
            Name::Scroll => ("Scrolling", "Scrolled", "the page"),
            Name::Drag => ("Dragging", "Dragged", ""),
            Name::Upload => ("Uploading to", "Uploaded to", "the page"),
            Name::Dialog => ("Answering", "Answered", "the dialog"),
            Name::Wait => ("Waiting for", "Waited for", "the page"),
            Name::Tabs => ("Looking at", "Looked at", "the tabs"),
            Name::Resize => ("Resizing", "Resized", "the page"),
            Name::Console => ("Reading", "Read", "the console"),
            Name::Network => ("Reading", "Read", "the requests"),
            Name::Evaluate => ("Running a script in", "Ran a script in", "the page"),
            Name::Pick => ("Picking", "Picked", "an element"),
            Name::Diagnostics => ("Checking", "Checked", "the page"),
            Name::TakeOver => ("Waiting for", "Waited for", "you to take over"),
            Name::Close if self.tab.is_some() => ("Closing", "Closed", "a tab"),
            Name::Close => ("Closing", "Closed", "the browser"),
            Name::Emulate => ("Emulating", "Emulated", given(&self.value).unwrap_or_default()),
            Name::Mock if given(&self.value) == Some("off") => ("Unmocking", "Unmocked", "all"),
            Name::Mock => ("Mocking", "Mocked", ""),
        };
        let awaited = given(&self.text).filter(|_| self.action == Name::Wait);
        let named = [&self.url, &self.key, &self.selector, &self.reference];
        let subject = awaited.or(named.into_iter().find_map(given)).unwrap_or(usual);
        Label::new(doing, done, clip(subject, 200))
    }
}

/// Some models fill every argument, the unused ones with empty text.
pub(super) fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn missing(what: &str) -> BrowserError {
    BrowserError::invalid(format!("This action needs {what}. Call it again with that."))
}
