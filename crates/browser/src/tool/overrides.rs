//! The `resize`, `emulate` and `mock` actions, and the reminder that one is in force.

use std::time::Duration;

use porthole_protocol::{ColorScheme, Emulation, NetworkCondition, Viewport};

use super::call::Call;
use crate::interception::{EvaluatedDocument, Mock, MockResponse, MockRule};
use crate::state::{Device, State};
use crate::{BrowserError, Result, address};

const WORDS: &str = "phone, tablet, desktop, dark, light, slow, offline, online or reset";
const MOCK_USAGE: &str = "Give as url a part of the URLs to mock, such as /api/cart or \
    POST /api/*/pay. Give as value a delay, a status from 200 to 599 and a body, each optional, \
    such as 5s 500 {\"error\":\"down\"}. A delay alone holds up the real answer, and off ends it.";
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const WIDEST_PHONE: u32 = 480;
const MAX_MOCKS: usize = 20;
const MAX_PATTERN: usize = 300;
const MAX_BODY: usize = 1_000_000;
const MAX_DELAY: Duration = Duration::from_secs(120);

pub(super) enum Override {
    Emulate(Vec<Setting>),
    Mock(MockRule),
    /// Ends the mocks with this pattern, or all.
    EndMocks(Option<String>),
}

#[derive(Clone, Copy)]
pub(super) enum Setting {
    Device(Device),
    Network(NetworkCondition),
    Scheme(ColorScheme),
    Reset,
}

impl Override {
    pub fn emulate(words: &str) -> Result<Self> {
        let words = words.to_lowercase();
        let words = words.split([' ', ',', '+']).filter(|word| !word.is_empty());
        let settings: Option<Vec<Setting>> = words.map(Setting::named).collect();
        let settings = settings.filter(|settings| !settings.is_empty());
        settings
            .map(Self::Emulate)
            .ok_or_else(|| BrowserError::invalid(format!("Give as value one or more of {WORDS}.")))
    }

    pub fn mock(url: Option<&str>, value: Option<&str>) -> Result<Self> {
        let (method, pattern) = split_method(url.unwrap_or_default());
        let value = value.ok_or_else(|| BrowserError::invalid(MOCK_USAGE))?;
        if value == "off" {
            return Ok(Self::EndMocks(url.map(|_| pattern)));
        }
        let (delay, rest) = take_word(value, parse_delay);
        let (status, body) = take_word(rest, |word| word.parse::<u16>().ok());
        let response = (!rest.is_empty())
            .then(|| MockResponse { status: status.unwrap_or(200), body: body.to_owned() });
        let delay = delay.unwrap_or_default();
        let has_pattern = (1..=MAX_PATTERN).contains(&pattern.len());
        let has_effect = response.is_some() || !delay.is_zero();
        let is_status = status.is_none_or(|status| (200..600).contains(&status));
        if !(has_pattern && has_effect && is_status) {
            return Err(BrowserError::invalid(MOCK_USAGE));
        }
        if body.len() > MAX_BODY || delay > MAX_DELAY {
            return Err(BrowserError::invalid(
                "A mock takes a body of at most 1 MB, and a delay of at most 120 s.",
            ));
        }
        Ok(Self::Mock(MockRule { method, pattern, response, delay }))
    }
}

/// Reads a text's first word, and gives the rest. A word that cannot be read stays in the rest.
fn take_word<T>(text: &str, read: impl Fn(&str) -> Option<T>) -> (Option<T>, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    read(word).map_or((None, text), |read| (Some(read), rest.trim_start()))
}

fn parse_delay(word: &str) -> Option<Duration> {
    match word.strip_suffix("ms") {
        Some(number) => number.parse().ok().map(Duration::from_millis),
        None => Duration::try_from_secs_f64(word.strip_suffix('s')?.parse().ok()?).ok(),
    }
}

fn split_method(url: &str) -> (Option<String>, String) {
    match url.split_once(' ').map(|(method, rest)| (method.to_uppercase(), rest.trim())) {
        Some((method, rest)) if METHODS.contains(&method.as_str()) => (Some(method), rest.into()),
        _ => (None, url.to_owned()),
    }
}

impl Setting {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "phone" | "mobile" => Self::Device(Device::Phone),
            "tablet" => Self::Device(Device::Tablet),
            "desktop" => Self::Device(Device::Desktop),
            "dark" => Self::Scheme(ColorScheme::Dark),
            "light" => Self::Scheme(ColorScheme::Light),
            "slow" => Self::Network(NetworkCondition::Slow),
            "offline" => Self::Network(NetworkCondition::Offline),
            "online" => Self::Network(NetworkCondition::Online),
            "reset" => Self::Reset,
            _ => return None,
        })
    }
}

impl Call<'_> {
    pub async fn apply_override(&self, change: Override) -> Result<String> {
        match change {
            Override::Emulate(settings) => self.emulate(&settings),
            Override::Mock(rule) => self.add_mock(rule).await,
            Override::EndMocks(pattern) => self.end_mocks(pattern),
        }
    }

    fn emulate(&self, settings: &[Setting]) -> Result<String> {
        let store = &self.context.store;
        let (before, mut emulation) = store.read(|state| (state.device(), state.emulation));
        let mut viewport = None;
        for setting in settings {
            match *setting {
                Setting::Device(device) => viewport = Some(viewport_of(device)),
                Setting::Network(network) => emulation.network = network,
                Setting::Scheme(scheme) => emulation.scheme = Some(scheme),
                Setting::Reset => {
                    emulation = Emulation::default();
                    viewport = store.read(|state| state.emulated().and(Some(state.panel_viewport)));
                }
            }
        }
        if let Some(viewport) = viewport {
            self.resize(viewport)?;
        }
        store.update(|state| state.change_conditions(|state| state.emulation = emulation));
        let mut said = store.read(describe_emulation) + &format!(" (Values: {WORDS}.)");
        if store.read(State::device) != before && self.context.active_page().is_ok() {
            said += " Reload, for the server and the page's scripts to see the new device.";
        }
        Ok(said)
    }

    pub fn resize_desktop(&self, width: u32, height: u32) -> Result<String> {
        let now = self.context.store.read(|state| state.viewport);
        let scale = if now.mobile { 1.0 } else { now.scale };
        self.resize(Viewport { width, height, scale, mobile: false })?;
        let hint = " It has a mouse and a desktop's user agent: for a phone's, emulate phone.";
        let hint = if width <= WIDEST_PHONE || now.mobile { hint } else { "" };
        Ok(format!("Resized the viewport to {width}×{height}.{hint}"))
    }

    fn resize(&self, viewport: Viewport) -> Result<()> {
        if self.context.store.read(|state| state.real_window) {
            return Err(BrowserError::invalid(
                "The tabs are in a real window, whose size and device are the user's. Ask them to \
                 bring the tabs back into the panel.",
            ));
        }
        self.context.resize(viewport)
    }

    async fn add_mock(&self, rule: MockRule) -> Result<String> {
        let page = self.permitted_page().await?;
        let origin = address::origin(&page.url());
        let document = page.read(|tab| EvaluatedDocument::of(tab, &self.guard))?;
        self.context.store.update(|state| {
            let key = (&origin, &rule.method, &rule.pattern);
            state.mocks.retain(|old| (&old.origin, &old.rule.method, &old.rule.pattern) != key);
            if state.mocks.len() == MAX_MOCKS {
                return Err(BrowserError::invalid(format!(
                    "There are {MAX_MOCKS} mocks. End some first, with the value off."
                )));
            }
            let said = format!(
                "From now on, the fetch and XHR calls of {origin} get this mock. A value may begin \
                 with a delay, such as 5s."
            );
            state.mocks.push(Mock { id: state.clock, rule, uses: 0, origin, document });
            Ok(said)
        })
    }

    fn end_mocks(&self, pattern: Option<String>) -> Result<String> {
        let ended = self.context.store.update(|state| {
            let fits = |mock: &mut Mock| pattern.as_ref().is_none_or(|it| *it == mock.rule.pattern);
            state.mocks.extract_if(.., fits).map(|mock| mock.rule.summary()).collect::<Vec<_>>()
        });
        match (ended.is_empty(), pattern) {
            (false, _) => Ok(format!("Ended: {}.", ended.join("; "))),
            (true, None) => Ok("There were no mocks.".to_owned()),
            (true, Some(pattern)) => Err(BrowserError::invalid(format!(
                "There is no mock of {pattern}. Give no url to end them all."
            ))),
        }
    }
}

fn viewport_of(device: Device) -> Viewport {
    let mobile = |width, height| Viewport { width, height, mobile: true, ..Viewport::default() };
    match device {
        Device::Desktop => Viewport::default(),
        Device::Phone => mobile(390, 844),
        Device::Tablet => mobile(820, 1180),
    }
}

fn describe_emulation(state: &State) -> String {
    let device = match state.device() {
        Device::Desktop => "a desktop",
        Device::Phone => "a phone with touch",
        Device::Tablet => "a tablet with touch",
    };
    let size = state.emulated().map(|it| format!(", {}×{}", it.width, it.height));
    let network = match state.emulation.network {
        NetworkCondition::Online => "online",
        NetworkCondition::Slow => "on a slow network",
        NetworkCondition::Offline => "offline",
    };
    let scheme = match state.emulation.scheme {
        Some(ColorScheme::Dark) => ", and prefers dark",
        Some(ColorScheme::Light) => ", and prefers light",
        None => "",
    };
    format!("The browser is {device}{}, {network}{scheme}.", size.unwrap_or_default())
}

/// Every result says what keeps the page from its real server, so that nobody takes it for real.
pub(super) fn reminders(state: &State) -> Vec<String> {
    let network = match state.emulation.network {
        NetworkCondition::Online => None,
        NetworkCondition::Slow => Some("The network is slowed, until you emulate online."),
        NetworkCondition::Offline => Some("The network is off, until you emulate online."),
    };
    let describe = |mock: &Mock| format!("{} (used {}×)", mock.rule.summary(), mock.uses);
    let mocks: Vec<String> = state.mocks.iter().map(describe).collect();
    let mocks = (!mocks.is_empty())
        .then(|| format!("Mocked, until you mock with the value off: {}.", mocks.join("; ")));
    network.map(str::to_owned).into_iter().chain(mocks).collect()
}
